//! Making the dictionary of a file: each string, attribute, mapping, function and location once.

use std::hash::Hash;

use hashbrown::HashMap;

use super::keys;
use super::proto::{self, Value};
use crate::formats::shared::locations::is_nameless;
use crate::model::{FrameId, FrameKind, Label, LabelValue, Mapping, Profile, Symbol, Thread};

/// A table whose entries are distinct, and whose first is the empty one.
struct Distinct<T>(HashMap<T, u32>);

impl<T: Default + Eq + Hash> Default for Distinct<T> {
    fn default() -> Self {
        Self(HashMap::from_iter([(T::default(), 0)]))
    }
}

impl<T: Eq + Hash> Distinct<T> {
    fn index(&mut self, entry: T) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(entry).or_insert(next)
    }

    fn into_entries(self) -> Vec<T> {
        let mut entries: Vec<(T, u32)> = self.0.into_iter().collect();
        entries.sort_unstable_by_key(|&(_, index)| index);
        entries.into_iter().map(|(entry, _)| entry).collect()
    }
}

/// Everything in the dictionary but its stacks, which are written as they are spelled out.
#[derive(Default)]
pub(super) struct DictionaryWriter {
    strings: Distinct<String>,
    attributes: Distinct<proto::Attribute>,
    mappings: Distinct<proto::Mapping>,
    functions: Distinct<proto::Function>,
    locations: Distinct<proto::Location>,
}

pub(super) fn text(text: &str) -> Value {
    Value { string_value: Some(text.to_owned()), ..Value::default() }
}

pub(super) fn array(values: impl IntoIterator<Item = Value>) -> Value {
    let values = values.into_iter().collect();
    Value { array_value: Some(proto::Array { values }), ..Value::default() }
}

/// An attribute that is false is left out.
pub(super) fn flag(is_set: bool) -> Option<Value> {
    is_set.then(|| Value { bool_value: Some(true), ..Value::default() })
}

fn number(number: i64) -> Value {
    Value { int_value: Some(number), ..Value::default() }
}

fn text_unless_empty(value: &str) -> Option<Value> {
    (!value.is_empty()).then(|| text(value))
}

impl DictionaryWriter {
    pub(super) fn string(&mut self, text: &str) -> u32 {
        self.strings.0.get(text).copied().unwrap_or_else(|| self.strings.index(text.to_owned()))
    }

    /// The indices of those attributes that have a value.
    pub(super) fn attributes<const N: usize>(
        &mut self,
        pairs: [(&str, Option<Value>); N],
    ) -> Vec<u32> {
        pairs.into_iter().filter_map(|(key, value)| Some(self.attribute(key, value?, ""))).collect()
    }

    fn attribute(&mut self, key: &str, value: Value, unit: &str) -> u32 {
        let key_strindex = self.string(key);
        let unit_strindex = self.string(unit);
        self.attributes.index(proto::Attribute { key_strindex, value: Some(value), unit_strindex })
    }

    /// The attributes of a sample. A key occurs once, so a label with several values is an array.
    pub(super) fn thread_and_labels(&mut self, thread: &Thread, labels: &[Label]) -> Vec<u32> {
        let of_thread = [
            (keys::THREAD_ID, thread.tid.map(number)),
            (keys::THREAD_NAME, text_unless_empty(&thread.name)),
            (keys::PROCESS_ID, thread.pid.map(number)),
            (keys::PROCESS_NAME, text_unless_empty(&thread.process)),
        ];
        let is_taken =
            |key: &str| of_thread.iter().any(|(own, value)| *own == key && value.is_some());
        let mut indices = self.attributes(of_thread.clone());
        for same_key in labels.chunk_by(|a, b| a.key == b.key).filter(|it| !is_taken(&it[0].key)) {
            let mut unit = "";
            let mut values = Vec::new();
            for label in same_key {
                values.push(match &label.value {
                    LabelValue::Text(value) => text(value),
                    LabelValue::Number { value, unit: own } => {
                        unit = own;
                        number(*value)
                    }
                });
            }
            let value = if values.len() == 1 { values.remove(0) } else { array(values) };
            indices.push(self.attribute(&same_key[0].key, value, unit));
        }
        indices
    }

    /// The location of some frames, each of which is inlined into the next.
    pub(super) fn location(&mut self, profile: &Profile, frames: &[FrameId]) -> u32 {
        let outermost = frames[frames.len() - 1];
        let frame = profile.frames[outermost];
        let symbol = profile.symbol(frame.function);
        let address = profile.address(outermost).unwrap_or_default();
        let module = Mapping { file: symbol.module.to_owned(), ..Mapping::default() };
        let frames = if is_nameless(profile, frames) { &[] } else { frames };
        let frame_type = match frame.kind {
            FrameKind::Kernel => Some("kernel"),
            _ => keys::frame_type(symbol.file),
        };
        let location = proto::Location {
            mapping_index: self.mapping(address.mapping.unwrap_or(&module)),
            address: address.value,
            lines: frames.iter().map(|&frame| self.line(profile, frame)).collect(),
            attribute_indices: self.attributes([
                (keys::FRAME_TYPE, frame_type.map(text)),
                (keys::FRAME_KIND, keys::FRAME_KINDS.word(frame.kind).map(text)),
                (keys::IS_INLINED, flag(frame.inlined)),
                (keys::IS_FOLDED, flag(address.is_folded)),
                (keys::DEFINITIONS, definitions(profile, frames)),
            ]),
        };
        self.locations.index(location)
    }

    fn mapping(&mut self, mapping: &Mapping) -> u32 {
        let entry = proto::Mapping {
            memory_start: mapping.start,
            memory_limit: mapping.limit,
            file_offset: mapping.offset,
            filename_strindex: self.string(&mapping.file),
            attribute_indices: self.attributes([
                (keys::BUILD_ID, text_unless_empty(&mapping.build_id)),
                (keys::HAS_FUNCTIONS, flag(mapping.resolved.functions)),
                (keys::HAS_FILES, flag(mapping.resolved.files)),
                (keys::HAS_LINES, flag(mapping.resolved.lines)),
                (keys::HAS_INLINED_FRAMES, flag(mapping.resolved.inlined_frames)),
            ]),
        };
        self.mappings.index(entry)
    }

    fn line(&mut self, profile: &Profile, frame: FrameId) -> proto::Line {
        let address = profile.address(frame).unwrap_or_default();
        let (name, file, start_line) = function_entry(profile, frame);
        let function = proto::Function {
            name_strindex: self.string(name),
            system_name_strindex: self.string(address.linkage_name),
            filename_strindex: self.string(file),
            start_line: start_line.into(),
        };
        proto::Line {
            function_index: self.functions.index(function),
            line: profile.frames[frame].line.into(),
            column: address.column.into(),
        }
    }

    /// The dictionary, with only the empty first entry of its table of stacks.
    pub(super) fn finish(self) -> proto::Dictionary {
        proto::Dictionary {
            mapping_table: self.mappings.into_entries(),
            location_table: self.locations.into_entries(),
            function_table: self.functions.into_entries(),
            link_table: vec![proto::Link::default()],
            string_table: self.strings.into_entries(),
            attribute_table: self.attributes.into_entries(),
            stack_table: vec![proto::Stack::default()],
        }
    }
}

/// A function's entry has its name, the file of the running line, and its first line in that file.
fn function_entry(profile: &Profile, frame: FrameId) -> (&str, &str, u32) {
    let symbol = profile.symbol(profile.frames[frame].function);
    let file = profile.running_file(frame);
    (symbol.name, file, if file == symbol.file { symbol.line } else { 0 })
}

/// The value of [`keys::DEFINITIONS`], if a reader could not work it out from the entries.
fn definitions(profile: &Profile, frames: &[FrameId]) -> Option<Value> {
    let symbol_of = |&frame: &FrameId| profile.symbol(profile.frames[frame].function).in_module("");
    let is_implied = |frame: &FrameId| {
        let (name, file, line) = function_entry(profile, *frame);
        Symbol::of_any_language(name, file, line) == symbol_of(frame)
    };
    let definition = |symbol: Symbol<'_>| {
        let origin = keys::ORIGINS.word(symbol.origin).unwrap_or_default();
        array([
            text(symbol.file),
            number(symbol.line.into()),
            number(symbol.column.into()),
            text(origin),
        ])
    };
    (!frames.iter().all(is_implied)).then(|| array(frames.iter().map(symbol_of).map(definition)))
}
