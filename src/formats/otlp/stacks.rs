//! Looking things up in the dictionary of a file that is being read, up to whole stacks.

use super::decode::unreadable;
use super::keys;
use super::proto::{Dictionary, Line, Location, Value};
use crate::base::error::Result;
use crate::base::limits::NameBudget;
use crate::model::{
    Address, FrameId, FrameKind, Mapping, ProfileBuilder, Resolved, Site, StackId, Symbol, UNKNOWN,
};

/// One attribute, with its key and its unit looked up.
#[derive(Clone, Copy)]
pub(super) struct Attribute<'a> {
    pub(super) key: &'a str,
    pub(super) value: &'a Value,
    pub(super) unit: &'a str,
}

pub(super) struct Tables<'a> {
    dictionary: &'a Dictionary,
    names: NameBudget,
}

/// An entry of a table. Index 0 may be given though the table lacks even its empty first entry.
fn entry<'a, T>(table: &'a [T], index: u32, what: &str) -> Result<Option<&'a T>> {
    match table.get(index as usize) {
        None if index != 0 => Err(unreadable(&format!("the dictionary has no {what} {index}"))),
        found => Ok(found),
    }
}

impl<'a> Tables<'a> {
    pub(super) fn new(dictionary: &'a Dictionary) -> Self {
        Self { dictionary, names: NameBudget::default() }
    }

    pub(super) fn string(&self, index: u32) -> Result<&'a str> {
        let text =
            entry(&self.dictionary.string_table, index, "string")?.map_or("", String::as_str);
        self.names.spend(text.len()).map(|()| text)
    }

    /// The text of a value, if it is text.
    pub(super) fn text(&self, value: &'a Value) -> Result<Option<&'a str>> {
        match value.string_value_strindex {
            Some(index) => self.string(index).map(Some),
            None => Ok(value.string_value.as_deref()),
        }
    }

    pub(super) fn attributes(&self, indices: &[u32]) -> Result<Vec<Attribute<'a>>> {
        let mut attributes = Vec::new();
        for &index in indices {
            let Some(found) = entry(&self.dictionary.attribute_table, index, "attribute")? else {
                continue;
            };
            let key = self.string(found.key_strindex)?;
            let unit = self.string(found.unit_strindex)?;
            attributes.extend(found.value.as_ref().map(|value| Attribute { key, value, unit }));
        }
        Ok(attributes)
    }

    /// The text of the attribute with this key, or nothing.
    pub(super) fn text_of(&self, attributes: &[Attribute<'a>], key: &str) -> Result<&'a str> {
        let text = find(attributes, key).map(|value| self.text(value)).transpose()?;
        Ok(text.flatten().unwrap_or_default())
    }

    fn mapping(&self, index: u32) -> Result<Mapping> {
        let Some(found) = entry(&self.dictionary.mapping_table, index, "mapping")? else {
            return Ok(Mapping::default());
        };
        let attributes = self.attributes(&found.attribute_indices)?;
        Ok(Mapping {
            start: found.memory_start,
            limit: found.memory_limit,
            offset: found.file_offset,
            file: self.string(found.filename_strindex)?.to_owned(),
            build_id: self.text_of(&attributes, keys::BUILD_ID)?.to_owned(),
            resolved: Resolved {
                functions: is_set(&attributes, keys::HAS_FUNCTIONS),
                files: is_set(&attributes, keys::HAS_FILES),
                lines: is_set(&attributes, keys::HAS_LINES),
                inlined_frames: is_set(&attributes, keys::HAS_INLINED_FRAMES),
            },
            ..Mapping::default()
        })
    }
}

pub(super) fn find<'a>(attributes: &[Attribute<'a>], key: &str) -> Option<&'a Value> {
    attributes.iter().find(|attribute| attribute.key == key).map(|attribute| attribute.value)
}

pub(super) fn is_set(attributes: &[Attribute<'_>], key: &str) -> bool {
    find(attributes, key).is_some_and(|value| value.bool_value == Some(true))
}

/// The elements of a value, if it is an array.
pub(super) fn elements(value: Option<&Value>) -> &[Value] {
    value.and_then(|value| value.array_value.as_ref()).map_or(&[], |array| &array.values)
}

/// The builder's stack for each entry of the dictionary's table of stacks.
pub(super) fn build(
    tables: &Tables<'_>,
    keeps_addresses: bool,
    profile: &mut ProfileBuilder,
) -> Result<Vec<StackId>> {
    let mut locations = Vec::new();
    for location in &tables.dictionary.location_table {
        locations.push(frames_of(location, tables, keeps_addresses, profile)?);
    }
    let mut stacks = Vec::new();
    for listed in &tables.dictionary.stack_table {
        let mut stack = StackId::ROOT;
        for &index in listed.location_indices.iter().rev() {
            let frames = entry(&locations, index, "location")?.map_or(&[][..], Vec::as_slice);
            // A short index can stand for many inlined frames.
            profile.budget().hold(frames.len().saturating_sub(1))?;
            stack = profile.extend_stack(stack, frames.iter().copied());
        }
        stacks.push(stack);
    }
    Ok(stacks)
}

pub(super) fn stack_at(stacks: &[StackId], index: u32) -> Result<StackId> {
    Ok(entry(stacks, index, "stack")?.copied().unwrap_or(StackId::ROOT))
}

/// The frames of a location, outermost first. Code without a function is named by its address.
fn frames_of(
    location: &Location,
    tables: &Tables<'_>,
    keeps_addresses: bool,
    profile: &mut ProfileBuilder,
) -> Result<Vec<FrameId>> {
    let attributes = tables.attributes(&location.attribute_indices)?;
    let mapping = tables.mapping(location.mapping_index)?;
    let is_kernel = tables.text_of(&attributes, keys::FRAME_TYPE)? == "kernel";
    let kind = keys::FRAME_KINDS.value(tables.text_of(&attributes, keys::FRAME_KIND)?);
    let address = (keeps_addresses && location.address != 0).then_some(Address {
        mapping: (location.mapping_index != 0).then_some(&mapping),
        value: location.address,
        is_folded: is_set(&attributes, keys::IS_FOLDED),
        ..Address::default()
    });
    let mut site = Site {
        kind: kind.or(is_kernel.then_some(FrameKind::Kernel)),
        inlined: is_set(&attributes, keys::IS_INLINED),
        address,
        ..Site::default()
    };
    let definitions = elements(find(&attributes, keys::DEFINITIONS));
    let nameless = match location.address {
        0 => UNKNOWN.to_owned(),
        address => format!("{address:#x}"),
    };
    let no_lines = [Line::default()];
    let lines = if location.lines.is_empty() { &no_lines } else { &location.lines[..] };
    let mut frames = Vec::new();
    for (at, line) in lines.iter().enumerate().rev() {
        let function = entry(&tables.dictionary.function_table, line.function_index, "function")?;
        let function = function.cloned().unwrap_or_default();
        let linkage_name = tables.string(function.system_name_strindex)?;
        site.file = tables.string(function.filename_strindex)?;
        site.line = line.line.try_into().unwrap_or(0);
        let column = line.column.try_into().unwrap_or(0);
        site.address = address.map(|address| Address { column, linkage_name, ..address });
        let name = match tables.string(function.name_strindex)? {
            "" if linkage_name.is_empty() && site.file.is_empty() => &nameless,
            "" => linkage_name,
            name => name,
        };
        let start_line = function.start_line.try_into().unwrap_or(0);
        let symbol = defined(name, elements(definitions.get(at)))
            .unwrap_or_else(|| Symbol::of_any_language(name, site.file, start_line));
        let function = profile.function(symbol.in_module(&mapping.file));
        frames.push(profile.frame_at(function, site));
        site.inlined = true;
    }
    Ok(frames)
}

/// The function that one element of [`keys::DEFINITIONS`] describes.
fn defined<'a>(name: &'a str, definition: &'a [Value]) -> Option<Symbol<'a>> {
    let [file, line, column, origin] = definition else { return None };
    let mut symbol = Symbol::native(name)
        .defined_at(file.string_value.as_deref()?, line.int_value?.try_into().ok()?);
    symbol.column = column.int_value?.try_into().ok()?;
    symbol.origin = keys::ORIGINS.value(origin.string_value.as_deref()?)?;
    Some(symbol)
}
