//! Making the tables of a pprof file: strings, mappings, functions and locations.

use hashbrown::HashMap;

use super::{mapping_of_module, proto, threads};
use crate::formats::shared::locations::is_nameless;
use crate::model::{
    FrameId, FunctionId, Label, LabelValue, Mapping, MappingRole, Metric, Profile, Thread,
};

pub(super) struct TableWriter<'a> {
    profile: &'a Profile,
    tables: proto::Tables,
    strings: HashMap<String, u64>,
    mappings: HashMap<Mapping, u64>,
    /// The mapping for each module's frames that have none of their own.
    modules: HashMap<&'a str, u64>,
    /// A pprof function has one file and one linkage name, so a function is repeated for each.
    functions: HashMap<(FunctionId, &'a str, &'a str), u64>,
}

impl<'a> TableWriter<'a> {
    pub(super) fn new(profile: &'a Profile) -> Self {
        let mut writer = Self {
            profile,
            tables: proto::Tables::default(),
            strings: HashMap::new(),
            mappings: HashMap::new(),
            modules: HashMap::new(),
            functions: HashMap::new(),
        };
        writer.string("");
        // pprof takes the first mapping for the program, and would look for a file of its name.
        let has_program = profile.mappings.values().any(|it| it.role == MappingRole::Program);
        let has_mappings = profile.mappings.len() > 0
            || profile.frames.ids().any(|frame| !is_unmapped(profile, frame));
        if has_mappings && !has_program {
            writer.module("");
        }
        for mapping in profile.mappings.values() {
            writer.mapping(mapping);
        }
        writer
    }

    pub(super) fn finish(mut self, caveats: &[String]) -> proto::Tables {
        let profile = self.profile;
        let about = &profile.about;
        self.tables.sample_types = profile.metrics().map(|it| self.sample_type(it)).collect();
        self.tables.default_sample_type = self.string(&profile.default_metric().name);
        self.tables.time_nanos = about.start.unwrap_or(0);
        self.tables.duration_nanos = about.duration.unwrap_or(0);
        self.tables.doc_url = self.string(&about.documentation);
        if let Some(period) = &about.period {
            self.tables.period = period.value;
            self.tables.period_type = Some(proto::ValueType {
                name: self.string(&period.event),
                unit: self.string(period.unit.name()),
                ..proto::ValueType::default()
            });
        }
        let has_threads = profile.threads.values().any(|thread| *thread != Thread::default());
        let comments = about.comments.iter().chain(caveats).map(String::as_str);
        let comments = comments.chain(has_threads.then(|| threads::comment(about.thread_roots)));
        self.tables.comments = comments.map(|comment| self.string(comment)).collect();
        self.tables
    }

    pub(super) fn labels(&mut self, labels: &[Label]) -> Vec<proto::Label> {
        let encode = |label: &Label| {
            let (text, number, unit) = match &label.value {
                LabelValue::Text(text) => (self.string(text), 0, 0),
                LabelValue::Number { value, unit } => (0, *value, self.string(unit)),
            };
            proto::Label { key: self.string(&label.key), text, number, unit }
        };
        labels.iter().map(encode).collect()
    }

    fn string(&mut self, text: &str) -> u64 {
        *self.strings.entry_ref(text).or_insert_with(|| {
            self.tables.strings.push(text.into());
            self.tables.strings.len() as u64 - 1
        })
    }

    fn sample_type(&mut self, metric: &Metric) -> proto::ValueType {
        proto::ValueType {
            name: self.string(&metric.name),
            unit: self.string(metric.unit.name()),
            measure: Some(proto::Measure::from(metric.measure).into()),
            event: self.string(metric.event.as_deref().unwrap_or_default()),
        }
    }

    fn module(&mut self, module: &'a str) -> u64 {
        if !self.modules.contains_key(module) {
            let id = self.mapping(&mapping_of_module(module));
            self.modules.insert(module, id);
        }
        self.modules[module]
    }

    fn mapping(&mut self, mapping: &Mapping) -> u64 {
        if let Some(&id) = self.mappings.get(mapping) {
            return id;
        }
        let id = self.tables.mappings.len() as u64 + 1;
        let entry = proto::Mapping {
            id,
            start: mapping.start,
            limit: mapping.limit,
            offset: mapping.offset,
            file: self.string(&mapping.file),
            build_id: self.string(&mapping.build_id),
            has_functions: mapping.resolved.functions,
            has_filenames: mapping.resolved.files,
            has_line_numbers: mapping.resolved.lines,
            has_inline_frames: mapping.resolved.inlined_frames,
        };
        self.tables.mappings.push(entry);
        self.mappings.insert(mapping.clone(), id);
        id
    }

    /// Adds the location of some frames, each of which is inlined into the next.
    pub(super) fn location(&mut self, frames: &[FrameId]) -> u32 {
        let profile = self.profile;
        let outermost = frames[frames.len() - 1];
        let frame = profile.frames[outermost];
        let address = profile.address(outermost).unwrap_or_default();
        let symbol = profile.symbol(frame.function);
        let frames = if is_nameless(profile, frames) { &[] } else { frames };
        let lines = frames.iter().map(|&id| self.line(id)).collect();
        let id = self.tables.locations.len() as u32 + 1;
        let location = proto::Location {
            id: id.into(),
            mapping: match address.mapping {
                Some(mapping) => self.mapping(mapping),
                None if is_unmapped(profile, outermost) => 0,
                None => self.module(symbol.module),
            },
            address: address.value,
            lines,
            is_folded: address.is_folded,
            inlined: frame.inlined,
            kind: Some(proto::Kind::from(frame.kind).into()),
        };
        self.tables.locations.push(location);
        id
    }

    fn line(&mut self, id: FrameId) -> proto::Line {
        let frame = self.profile.frames[id];
        let address = self.profile.address(id).unwrap_or_default();
        let file = self.profile.running_file(id);
        proto::Line {
            function: self.function(frame.function, file, address.linkage_name),
            line: frame.line.into(),
            column: address.column.into(),
        }
    }

    fn function(&mut self, function: FunctionId, file: &'a str, linkage_name: &'a str) -> u64 {
        if let Some(&id) = self.functions.get(&(function, file, linkage_name)) {
            return id;
        }
        let id = self.tables.functions.len() as u64 + 1;
        let symbol = self.profile.symbol(function);
        let entry = proto::Function {
            id,
            name: self.string(&symbol.display_name()),
            // None is made up, since pprof strips `<...>` and `(...)` from a name that equals it.
            system_name: self.string(linkage_name),
            file: self.string(file),
            start_line: if file == symbol.file { symbol.line.into() } else { 0 },
            definition: Some(proto::Definition {
                origin: proto::Origin::from(symbol.origin).into(),
                file: self.string(symbol.file),
                line: symbol.line,
                column: symbol.column,
            }),
        };
        self.tables.functions.push(entry);
        self.functions.insert((function, file, linkage_name), id);
        id
    }
}

/// Whether the frame has an address and nothing is known of its module.
fn is_unmapped(profile: &Profile, frame: FrameId) -> bool {
    profile.address(frame).is_some_and(|address| address.mapping.is_none() && address.value != 0)
        && profile.symbol(profile.frames[frame].function).module.is_empty()
}
