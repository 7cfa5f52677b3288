//! Making the tables of a pprof file: strings, mappings, functions and locations.

use hashbrown::HashMap;
use prost::Message;

use super::{mapping_of_module, proto, threads};
use crate::formats::shared::locations::is_nameless;
use crate::input::protobuf::start_field;
use crate::model::{
    FrameId, FunctionId, Id, Label, LabelValue, Mapping, MappingRole, Metric, Profile,
    StringInterner, Strings, Thread,
};

const HAS_ROOM: &str = "a vector takes any bytes";

pub(super) struct TableWriter<'a> {
    profile: &'a Profile,
    tables: proto::Tables,
    /// These two tables can be large, so each entry is encoded as it comes.
    locations: Encoded,
    functions: Encoded,
    strings: Strings,
    interner: StringInterner,
    mappings: HashMap<Mapping, u64>,
    /// The mapping for each module's frames that have none of their own.
    modules: HashMap<&'a str, u64>,
    /// A pprof function has one file and one linkage name, so a function is repeated for each.
    /// Locations come in the order of their functions, so most repeat the last one.
    last_function: Option<(FunctionKey<'a>, u64)>,
    function_ids: HashMap<FunctionKey<'a>, u64>,
}

type FunctionKey<'a> = (FunctionId, &'a str, &'a str);

/// The entries of one repeated field.
#[derive(Default)]
struct Encoded {
    bytes: Vec<u8>,
    count: u64,
}

impl Encoded {
    fn push(&mut self, field: u8, entry: &impl Message) {
        start_field(field, entry.encoded_len(), &mut self.bytes).expect(HAS_ROOM);
        entry.encode(&mut self.bytes).expect(HAS_ROOM);
        self.count += 1;
    }
}

impl<'a> TableWriter<'a> {
    pub(super) fn new(profile: &'a Profile) -> Self {
        let mut writer = Self {
            profile,
            tables: proto::Tables::default(),
            locations: Encoded::default(),
            functions: Encoded::default(),
            strings: Strings::default(),
            interner: StringInterner::default(),
            mappings: HashMap::new(),
            modules: HashMap::new(),
            last_function: None,
            function_ids: HashMap::with_capacity(profile.function_count()),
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

    /// The encoded tables, in parts that are to be written one after another.
    pub(super) fn finish(mut self, caveats: &[String]) -> [Vec<u8>; 5] {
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
        let mut strings = Vec::new();
        for text in self.strings.iter() {
            start_field(proto::STRING_FIELD, text.len(), &mut strings).expect(HAS_ROOM);
            strings.extend_from_slice(text.as_bytes());
        }
        let first = proto::Tables {
            sample_types: std::mem::take(&mut self.tables.sample_types),
            mappings: std::mem::take(&mut self.tables.mappings),
            ..proto::Tables::default()
        };
        let last = self.tables.encode_to_vec();
        [first.encode_to_vec(), self.locations.bytes, self.functions.bytes, strings, last]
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
        self.interner.intern(&mut self.strings, text).index() as u64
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
        let frame = profile.frames[outermost];
        let address = profile.address(outermost).unwrap_or_default();
        let symbol = profile.symbol(frame.function);
        let frames = if is_nameless(profile, frames) { &[] } else { frames };
        let lines = frames.iter().map(|&id| self.line(id)).collect();
        let id = self.locations.count as u32 + 1;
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
        self.locations.push(proto::LOCATION_FIELD, &location);
        id
    }

    fn line(&mut self, id: FrameId) -> proto::Line {
        let frame = self.profile.frames[id];
        let address = self.profile.address(id).unwrap_or_default();
        let file = self.profile.running_file(id);
        let key = (frame.function, file, address.linkage_name);
        let known = self.last_function.filter(|(last, _)| *last == key);
        let function = known.map_or_else(|| self.function(key), |(_, id)| id);
        self.last_function = Some((key, function));
        proto::Line { function, line: frame.line.into(), column: address.column.into() }
    }

    fn function(&mut self, key: FunctionKey<'a>) -> u64 {
        let next = self.functions.count + 1;
        let id = *self.function_ids.entry(key).or_insert(next);
        if id != next {
            return id;
        }
        let (function, file, linkage_name) = key;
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
        self.functions.push(proto::FUNCTION_FIELD, &entry);
        id
    }
}

/// Whether the frame has an address and nothing is known of its module.
fn is_unmapped(profile: &Profile, frame: FrameId) -> bool {
    profile.address(frame).is_some_and(|address| address.mapping.is_none() && address.value != 0)
        && profile.symbol(profile.frames[frame].function).module.is_empty()
}
