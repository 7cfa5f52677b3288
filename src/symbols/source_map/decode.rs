//! From the JSON of a source map to its segments, as ECMA-426 defines them.

use std::rc::Rc;

use serde::Deserialize;

use super::{Original, Place, Segment, Source, SourceMap};
use crate::base::error::{Error, Result};

/// A map has `mappings`, or `sections` that each have a map.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    file: Option<String>,
    source_root: Option<String>,
    #[serde(default)]
    sources: Vec<Option<String>>,
    #[serde(default)]
    names: Vec<String>,
    mappings: Option<String>,
    sections: Option<Vec<Section>>,
}

#[derive(Deserialize)]
struct Section {
    offset: Offset,
    map: Document,
}

#[derive(Deserialize)]
struct Offset {
    line: u32,
    column: u32,
}

fn not_a_map(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!("not a source map: {cause}"))
}

impl SourceMap {
    pub(super) fn decode(json: &[u8]) -> Result<Self> {
        // A server may put `)]}'` first, so that the map cannot be run as a script.
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let json = json.strip_prefix(b")]}'").unwrap_or(json);
        let mut document: Document = serde_json::from_slice(json).map_err(not_a_map)?;
        let mut map = Self { script_name: document.file.take(), ..Self::default() };
        map.append(document, Place::default())?;
        map.segments.sort_by_key(|segment| segment.generated);
        Ok(map)
    }

    /// Adds a map whose generated code starts at `start`. serde_json bounds how deep they nest.
    fn append(&mut self, document: Document, start: Place) -> Result<()> {
        if let Some(sections) = document.sections {
            return sections.into_iter().try_for_each(|Section { offset, map }| {
                self.append(map, shifted(Place { line: offset.line, column: offset.column }, start))
            });
        }
        let mappings = document.mappings.ok_or_else(|| not_a_map("it has no `mappings`"))?;
        let mut cursor = Cursor {
            source: self.sources.len() as i64,
            name: self.names.len() as i64,
            ..Cursor::default()
        };
        for (line, segments) in (0..).zip(mappings.split(';')) {
            cursor.generated_column = 0;
            for text in segments.split(',').filter(|text| !text.is_empty()) {
                let bad_segment =
                    || not_a_map(format!("the mappings of line {} are invalid", line + 1));
                let segment = cursor.step(line, text).ok_or_else(bad_segment)?;
                self.segments
                    .push(Segment { generated: shifted(segment.generated, start), ..segment });
            }
        }
        let root: Rc<str> = document.source_root.unwrap_or_default().into();
        let sources = document.sources.into_iter();
        self.sources.extend(sources.map(|path| Source { root: Rc::clone(&root), path }));
        self.names.extend(document.names);
        Ok(())
    }
}

/// A place within a section, as a place in the whole. Only the first line starts mid-line.
fn shifted(place: Place, section_start: Place) -> Place {
    let indent = if place.line == 0 { section_start.column } else { 0 };
    Place {
        line: place.line.saturating_add(section_start.line),
        column: place.column.saturating_add(indent),
    }
}

/// Each field of a segment is written as its difference from the one before. These are the sums.
#[derive(Default)]
struct Cursor {
    generated_column: i64,
    source: i64,
    line: i64,
    column: i64,
    name: i64,
}

impl Cursor {
    /// Decodes a segment, which has one, four or five fields.
    fn step(&mut self, generated_line: u32, text: &str) -> Option<Segment> {
        let mut digits = text.bytes();
        let generated_column = add_field(&mut self.generated_column, &mut digits)?;
        let generated = Place { line: generated_line, column: generated_column };
        if digits.len() == 0 {
            return Some(Segment { generated, original: None });
        }
        let source = add_field(&mut self.source, &mut digits)?;
        let line = add_field(&mut self.line, &mut digits)?;
        let column = add_field(&mut self.column, &mut digits)?;
        let name = match digits.len() {
            0 => None,
            _ => Some(add_field(&mut self.name, &mut digits)?),
        };
        let original = Original { source, place: Place { line, column }, name };
        Some(Segment { generated, original: Some(original) })
    }
}

fn add_field(sum: &mut i64, digits: &mut std::str::Bytes<'_>) -> Option<u32> {
    *sum = sum.checked_add(vlq::decode(digits).ok()?)?;
    u32::try_from(*sum).ok()
}
