//! Making the tables of a pprof file: strings, mappings, functions and locations.

use hashbrown::HashMap;
use prost::Message;

use super::code_tables::{CodeTables, EntryId, FunctionEntry};
use super::string_table::StringTable;
use super::{mapping_of_module, proto, threads};
use crate::formats::shared::locations::is_nameless;
use crate::model::{
    ChainedInterner, FrameId, FunctionId, Label, LabelValue, Mapping, MappingRole, Metric, Profile,
    StringId, Thread, UNKNOWN,
};

pub(super) struct TableWriter<'a> {
    profile: &'a Profile,
    tables: proto::Tables,
    code: CodeTables<'a>,
    strings: StringTable<'a>,
    mappings: HashMap<Mapping, u32>,
    /// The mapping for each module's frames that have none of their own.
    modules: HashMap<StringId, u32>,
    function_ids: ChainedInterner<FunctionId, EntryId>,
}

/// The tables, in the order in which they are written.
pub(super) struct Tables<'a> {
    pub(super) first: Vec<u8>,
    pub(super) code: CodeTables<'a>,
    pub(super) strings: StringTable<'a>,
    pub(super) last: Vec<u8>,
}

impl<'a> TableWriter<'a> {
    pub(super) fn new(profile: &'a Profile) -> Self {
        let mut writer = Self {
            profile,
            tables: proto::Tables::default(),
            code: CodeTables::new(profile),
            strings: StringTable::new(profile),
            mappings: HashMap::new(),
            modules: HashMap::new(),
            function_ids: ChainedInterner::default(),
        };
        // pprof takes the first mapping for the program, and would look for a file of its name.
        let has_program = profile.mappings.values().any(|it| it.role == MappingRole::Program);
        let has_mappings = profile.mappings.len() > 0
            || profile.frames.ids().any(|frame| !is_unmapped(profile, frame));
        if has_mappings && !has_program {
            writer.module(StringId::default());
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
        Tables {
            first: first.encode_to_vec(),
            code: self.code,
            strings: self.strings,
            last: self.tables.encode_to_vec(),
        }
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
        self.strings.of_text(text).into()
    }

    fn sample_type(&mut self, metric: &Metric) -> proto::ValueType {
        proto::ValueType {
            name: self.string(&metric.name),
            unit: self.string(metric.unit.name()),
            measure: Some(proto::Measure::from(metric.measure).into()),
            event: self.string(metric.event.as_deref().unwrap_or_default()),
        }
    }

    fn module(&mut self, module: StringId) -> u32 {
        if let Some(&id) = self.modules.get(&module) {
            return id;
        }
        let id = self.mapping(&mapping_of_module(&self.profile.strings[module]));
        self.modules.insert(module, id);
        id
    }

    fn mapping(&mut self, mapping: &Mapping) -> u32 {
        if let Some(&id) = self.mappings.get(mapping) {
            return id;
        }
        let id = self.tables.mappings.len() as u32 + 1;
        let entry = proto::Mapping {
            id: id.into(),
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
        let mapping = match profile.address(outermost).and_then(|address| address.mapping) {
            Some(mapping) => self.mapping(mapping),
            None if is_unmapped(profile, outermost) => 0,
            None => self.module(profile.text_ids(outermost).module),
        };
        self.code.add_location(outermost, mapping)
    }

    /// A pprof function has one file and one linkage name, so a function is repeated for each.
    fn function_of(&mut self, frame: FrameId) -> EntryId {
        let Self { profile, strings, .. } = self;
        let function = profile.frames[frame].function;
        let texts = profile.text_ids(frame);
        let entry = FunctionEntry {
            function,
            name: match &profile.strings[texts.name] {
                UNKNOWN => strings.of_text(&profile.symbol(function).display_name()),
                _ => strings.of_id(texts.name),
            },
            // None is made up, since pprof strips `<...>` and `(...)` from a name that equals it.
            system_name: strings.of_id(texts.linkage_name),
            file: strings.of_id(texts.running_file),
            home: strings.of_id(texts.home),
        };
        self.function_ids.intern(&mut self.code.functions, function, entry)
    }
}

/// Whether the frame has an address and nothing is known of its module.
fn is_unmapped(profile: &Profile, frame: FrameId) -> bool {
    profile.address(frame).is_some_and(|address| address.mapping.is_none() && address.value != 0)
        && profile.symbol(profile.frames[frame].function).module.is_empty()
}
