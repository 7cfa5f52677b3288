//! The XML as a stream of starts, texts and ends.

use std::io::{Read, Take};

use bstr::ByteSlice;
use quick_xml::events::{BytesStart, Event};

use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::text::from_bytes;
use crate::input::{Input, number};

/// The elements that are read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Tag {
    Root,
    Schema,
    Row,
    SampleTime,
    Weight,
    CycleWeight,
    PmcEvent,
    Thread,
    ThreadState,
    Tid,
    Process,
    Pid,
    Backtrace,
    TextAddresses,
    Frame,
    Binary,
    Source,
    Path,
    #[default]
    Other,
}

impl Tag {
    pub(super) fn named(name: &[u8]) -> Self {
        match name {
            b"trace-query-result" => Self::Root,
            b"schema" => Self::Schema,
            b"row" => Self::Row,
            b"sample-time" => Self::SampleTime,
            b"weight" => Self::Weight,
            b"cycle-weight" => Self::CycleWeight,
            b"pmc-event" => Self::PmcEvent,
            b"thread" => Self::Thread,
            b"thread-state" => Self::ThreadState,
            b"tid" => Self::Tid,
            b"process" => Self::Process,
            b"pid" => Self::Pid,
            b"backtrace" | b"tagged-backtrace" => Self::Backtrace,
            b"text-addresses" => Self::TextAddresses,
            b"frame" => Self::Frame,
            b"binary" => Self::Binary,
            b"source" => Self::Source,
            b"path" => Self::Path,
            _ => Self::Other,
        }
    }
}

/// A start tag, with the attributes that are read.
#[derive(Default)]
pub(super) struct Element {
    pub(super) tag: Tag,
    pub(super) id: Option<u64>,
    /// The id of an earlier element that this one stands for.
    pub(super) reference: Option<u64>,
    /// The `name`, or else the text that Instruments displays.
    pub(super) name: String,
    pub(super) path: String,
    pub(super) line: u32,
}

impl Element {
    fn new(start: &BytesStart<'_>) -> Self {
        let mut element = Self { tag: Tag::named(start.name().as_ref()), ..Self::default() };
        for attribute in start.attributes().with_checks(false).map_while(Result::ok) {
            let value = &*attribute.value;
            match attribute.key.as_ref() {
                b"id" => element.id = number::integer(value),
                b"ref" => element.reference = number::integer(value),
                b"name" => element.name = unescaped(value),
                b"fmt" if element.name.is_empty() => element.name = unescaped(value),
                b"path" => element.path = unescaped(value),
                b"line" => element.line = number::integer(value).unwrap_or(0),
                _ => {}
            }
        }
        element
    }
}

pub(super) enum Item {
    Start(Element),
    Text(String),
    End(Tag),
    /// Markup that is never closed or makes no sense, and may have swallowed rows.
    Damage,
}

pub(super) struct Xml<'a> {
    /// The `Take` bounds what one event may buffer.
    reader: quick_xml::Reader<Take<&'a mut Input>>,
    buffer: Vec<u8>,
}

impl<'a> Xml<'a> {
    pub(super) fn new(input: &'a mut Input) -> Self {
        let mut reader = quick_xml::Reader::from_reader(input.take(0));
        let config = reader.config_mut();
        config.expand_empty_elements = true;
        // Damage is found row by row, so that the rows after it can still be read.
        config.check_end_names = false;
        config.allow_unmatched_ends = true;
        config.allow_dangling_amp = true;
        Self { reader, buffer: Vec::new() }
    }

    pub(super) fn position(&mut self) -> Position {
        let (line, column) = self.reader.get_mut().get_mut().line_and_column();
        Position::LineColumn(line, column)
    }

    /// `None` at the end, and at a last tag that is cut off.
    pub(super) fn next(&mut self) -> Result<Option<Item>> {
        loop {
            self.buffer.clear();
            self.reader.get_mut().set_limit(limits::RECORD_BYTES.most);
            let event = self.reader.read_event_into(&mut self.buffer);
            if self.reader.get_ref().limit() == 0 {
                return Err(limits::RECORD_BYTES.error());
            }
            return Ok(Some(match event {
                Ok(Event::Start(start)) if start.contains(&b'<') => Item::Damage,
                Ok(Event::Start(start)) => Item::Start(Element::new(&start)),
                Ok(Event::End(end)) => Item::End(Tag::named(end.name().as_ref())),
                Ok(Event::Text(text)) => Item::Text(from_bytes(&text).into_owned()),
                Ok(Event::GeneralRef(name)) => {
                    Item::Text(unescaped(&[b"&", &*name, b";"].concat()))
                }
                Err(quick_xml::Error::Io(error)) => {
                    return Err(Error::from(std::io::Error::new(error.kind(), error)));
                }
                Ok(Event::Eof) => return Ok(None),
                Ok(Event::Decl(_)) => continue,
                // xctrace writes no comments or other such markup.
                Ok(_) => Item::Damage,
                Err(_) => {
                    let has_more = !self.reader.get_mut().get_mut().peek(1)?.is_empty();
                    let is_damage = has_more || self.buffer.contains_str("</row>");
                    return Ok(is_damage.then_some(Item::Damage));
                }
            }));
        }
    }
}

fn unescaped(bytes: &[u8]) -> String {
    let text = from_bytes(bytes);
    quick_xml::escape::unescape(&text).map_or_else(|_| text.to_string(), Into::into)
}
