//! Making the tables of a pprof file: strings, mappings, functions and locations.

use hashbrown::HashMap;
use prost::Message;

use super::code_tables::{CodeTables, EntryId, FunctionEntry};
use super::{mapping_of_module, proto, threads};
use crate::formats::shared::locations::is_nameless;
use crate::model::{
    ChainedInterner, FrameId, FunctionId, Id, Label, LabelValue, Mapping, MappingRole, Metric,
    Profile, StringId, StringInterner, Thread,
};

pub(super) struct TableWriter<'a> {
    profile: &'a Profile,
    tables: proto::Tables,
    code: CodeTables<'a>,
    interner: StringInterner,
    mappings: HashMap<Mapping, u64>,
    /// The mapping for each module's frames that have none of their own.
    modules: HashMap<&'a str, u64>,
    function_ids: ChainedInterner<FunctionId, EntryId>,
    /// Locations come in the order of their functions, so most have the function of the last one.
    last_function: Option<(FunctionKey<'a>, EntryId)>,
    last_module: Option<(FunctionId, u64)>,
}

/// A pprof function has one file and one linkage name, so a function is repeated for each.
type FunctionKey<'a> = (FunctionId, &'a str, &'a str);

/// The tables, in the order in which they are written.
pub(super) struct Tables<'a> {
    pub(super) first: Vec<u8>,
    pub(super) code: CodeTables<'a>,
    pub(super) last: Vec<u8>,
}

impl<'a> TableWriter<'a> {
    pub(super) fn new(profile: &'a Profile) -> Self {
        let mut writer = Self {
            profile,
            tables: proto::Tables::default(),
            code: CodeTables::new(profile),
            interner: StringInterner::default(),
            mappings: HashMap::new(),
            modules: HashMap::new(),
            last_function: None,
            last_module: None,
            function_ids: ChainedInterner::default(),
        };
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

    pub(super) fn finish(mut self, caveats: &[String]) -> Tables<'a> {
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
        let first = proto::Tables {
            sample_types: std::mem::take(&mut self.tables.sample_types),
            mappings: std::mem::take(&mut self.tables.mappings),
            ..proto::Tables::default()
        };
        Tables { first: first.encode_to_vec(), code: self.code, last: self.tables.encode_to_vec() }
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
        self.string_id(text).index() as u64
    }

    fn string_id(&mut self, text: &str) -> StringId {
        self.interner.intern(&mut self.code.strings, text)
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
        if let Some(&id) = self.modules.get(module) {
            return id;
        }
        let id = self.mapping(&mapping_of_module(module));
        self.modules.insert(module, id);
        id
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
        if !is_nameless(profile, frames) {
            for &frame in frames {
                let function = self.function_of(frame);
                self.code.add_line(frame, function);
            }
        }
        let function = profile.frames[outermost].function;
        let mapping = match profile.address(outermost).and_then(|address| address.mapping) {
            Some(mapping) => self.mapping(mapping),
            None if is_unmapped(profile, outermost) => 0,
            None => {
                let known = self.last_module.filter(|&(last, _)| last == function);
                let module = || self.module(profile.symbol(function).module);
                let id = known.map_or_else(module, |(_, id)| id);
                self.last_module = Some((function, id));
                id
            }
        };
        self.code.add_location(outermost, mapping)
    }

    fn function_of(&mut self, frame: FrameId) -> EntryId {
        let profile = self.profile;
        let linkage_name = profile.address(frame).map_or("", |address| address.linkage_name);
        let key = (profile.frames[frame].function, profile.running_file(frame), linkage_name);
        let known = self.last_function.filter(|(last, _)| *last == key);
        let id = known.map_or_else(|| self.function(key), |(_, id)| id);
        self.last_function = Some((key, id));
        id
    }

    fn function(&mut self, (function, file, linkage_name): FunctionKey<'a>) -> EntryId {
        let symbol = self.profile.symbol(function);
        let name = self.string_id(&symbol.display_name());
        // None is made up, since pprof strips `<...>` and `(...)` from a name that equals it.
        let system_name = self.string_id(linkage_name);
        let is_at_home = file == symbol.file;
        let file = self.string_id(file);
        let home = if is_at_home { file } else { self.string_id(symbol.file) };
        let entry = FunctionEntry { function, name, system_name, file, home };
        self.function_ids.intern(&mut self.code.functions, function, entry)
    }
}

/// Whether the frame has an address and nothing is known of its module.
fn is_unmapped(profile: &Profile, frame: FrameId) -> bool {
    profile.address(frame).is_some_and(|address| address.mapping.is_none() && address.value != 0)
        && profile.symbol(profile.frames[frame].function).module.is_empty()
}
