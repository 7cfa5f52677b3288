//! Finding the labelled rectangles in the XML of a flame graph.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};

use crate::base::error::{Error, ErrorKind, Position, Result};
use crate::base::text::from_bytes;
use crate::base::warning::Warning;
use crate::formats::shared::heading::CAVEAT_START;
use crate::formats::svg::colors::Category;
use crate::input::number;
use crate::model::ProfileBuilder;

/// A rectangle that stands for a frame, or for the whole profile.
pub(super) struct Rect {
    pub(super) name: String,
    /// Inclusive.
    pub(super) weight: i64,
    /// The word after the count, such as `samples` or `ms`.
    pub(super) noun: String,
    /// Its share is `100%`, as FlameGraph and inferno write that of the root alone.
    pub(super) is_marked_whole: bool,
    /// The edges, in any unit that the whole picture shares.
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) y: f64,
    /// Only our pictures say.
    pub(super) category: Option<Category>,
    pub(super) position: Position,
}

/// All that is read of a picture.
#[derive(Default)]
pub(super) struct Drawing {
    pub(super) rects: Vec<Rect>,
    pub(super) subtitle: String,
    /// What one of our pictures says of estimates and damage.
    pub(super) caveats: Vec<String>,
    /// The `data-` attributes of the root element.
    facts: BTreeMap<String, String>,
}

impl Drawing {
    pub(super) fn fact(&self, name: &str) -> Option<&str> {
        self.facts.get(name).map(String::as_str)
    }

    /// Whether the tooltips are rounded for people, and the attributes exact.
    pub(super) fn has_exact_attributes(&self) -> bool {
        self.fact("generator") == Some("profconv")
    }
}

pub(super) fn scan(bytes: &[u8], profile: &mut ProfileBuilder) -> Result<Drawing> {
    let start = bytes.find("<?xml ").into_iter().chain(bytes.find("<svg")).min().unwrap_or(0);
    if !bytes[..start].trim_ascii().is_empty() {
        profile.warn(Warning::surrounding("skipped text before the picture").at(Position::Line(1)));
    }
    let mut xml = quick_xml::Reader::from_reader(&bytes[start..]);
    xml.config_mut().allow_dangling_amp = true;
    let mut scanner = Scanner::default();
    let position =
        |xml: &quick_xml::Reader<_>| Position::Byte(start as u64 + xml.buffer_position());
    loop {
        let at = position(&xml);
        let outcome = match xml.read_event() {
            Ok(Event::Start(tag)) => scanner.open(&tag, &mut xml, at, profile),
            Ok(Event::Empty(tag)) => scanner.add_if_frame(&tag, at, profile),
            Ok(Event::End(tag)) => {
                scanner.close(tag.name().as_ref());
                if scanner.depth == 0 {
                    break;
                }
                Ok(())
            }
            // The frames come in no order, so those that are missing may be from anywhere.
            Ok(Event::Eof) => Err(Error::malformed("the picture breaks off")),
            Ok(_) => Ok(()),
            Err(error) => Err(Error::malformed(format!("bad XML: {error}"))),
        };
        if let Err(error) = outcome {
            if error.kind() != ErrorKind::Malformed {
                return Err(error.at(at));
            }
            profile.warn(Warning::skipped(format!("skipped the rest: {error}")).at(at));
            return Ok(scanner.drawing);
        }
    }
    let rest = &bytes[start + xml.buffer_position() as usize..];
    if rest.contains_str("<svg") {
        profile.warn(Warning::skipped("skipped a second picture").at(position(&xml)));
    } else if !rest.trim_ascii().is_empty() {
        profile.warn(Warning::surrounding("skipped text after the picture").at(position(&xml)));
    }
    let drawing = scanner.drawing;
    if drawing.fact("bars").is_some_and(|count| count != drawing.rects.len().to_string()) {
        profile.warn(Warning::skipped("skipped frames that the picture has lost"));
    }
    Ok(drawing)
}

#[derive(Default)]
struct Scanner {
    drawing: Drawing,
    /// The number of open elements.
    depth: usize,
    /// The text of a `<title>` that waits for its rectangle.
    tooltip: Option<String>,
    /// The `class` of the open group.
    class: String,
}

impl Scanner {
    fn open(
        &mut self,
        tag: &BytesStart<'_>,
        xml: &mut quick_xml::Reader<&[u8]>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let mut content = || match xml.read_text(tag.name()) {
            Ok(text) => Ok(unescaped(&text)),
            Err(error) => Err(Error::malformed(format!("bad XML: {error}"))),
        };
        match tag.name().as_ref() {
            b"title" if self.depth > 1 => self.tooltip = Some(content()?),
            b"text" if attribute(tag, "id").as_deref() == Some("subtitle") => {
                self.drawing.subtitle = content()?;
            }
            b"text" if matches!(&*self.class, "caveat estimate" | "caveat damage") => {
                self.add_caveat_line(&content()?);
            }
            name => {
                match name {
                    b"svg" if self.depth == 0 => self.drawing.facts = data_attributes(tag),
                    b"g" => self.class = attribute(tag, "class").unwrap_or_default(),
                    _ => self.add_if_frame(tag, position, profile)?,
                }
                self.depth += 1;
            }
        }
        Ok(())
    }

    fn close(&mut self, name: &[u8]) {
        self.depth = self.depth.saturating_sub(1);
        if name == b"g" {
            self.tooltip = None;
            self.class.clear();
        }
    }

    fn add_caveat_line(&mut self, line: &str) {
        match (line.strip_prefix(CAVEAT_START.trim_end()), self.drawing.caveats.last_mut()) {
            (Some(first), _) => self.drawing.caveats.push(first.trim_start().to_owned()),
            (None, Some(caveat)) => caveat.extend([" ", line]),
            (None, None) => {}
        }
    }

    fn add_if_frame(
        &mut self,
        tag: &BytesStart<'_>,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if tag.name().as_ref() != b"rect" {
            return Ok(());
        }
        // The oldest pictures have no titles, and pass the text to a script: `s('main (1 ...)')`.
        let handler = || {
            let call = attribute(tag, "onmouseover")?;
            Some(call.strip_prefix("s('")?.strip_suffix("')")?.to_owned())
        };
        // The background has neither.
        let Some(tooltip) = self.tooltip.take().or_else(handler) else { return Ok(()) };
        match self.rect(tag, &tooltip, position) {
            Some(rect) => {
                profile.budget().hold(tooltip.len())?;
                profile.budget().reserve(&mut self.drawing.rects, 1)?;
                self.drawing.rects.push(rect);
            }
            None => profile.warn(Warning::skipped("skipped an unreadable frame").at(position)),
        }
        Ok(())
    }

    /// A tooltip is `NAME (1,234 samples, 5.67%)`, and a differential graph adds `; +4.87%`.
    fn rect(&self, tag: &BytesStart<'_>, tooltip: &str, position: Position) -> Option<Rect> {
        let (name, cost) = tooltip.strip_suffix(')')?.rsplit_once(" (")?;
        let (amount, share) = cost.split("%; ").next()?.rsplit_once(", ")?;
        let (count, noun) = amount.split_once(' ').unwrap_or((amount, ""));
        let coordinate = |name| {
            let value: f64 = attribute(tag, name)?.trim_end_matches('%').parse().ok()?;
            value.is_finite().then_some(value)
        };
        let exact = coordinate("fg:x").zip(coordinate("fg:w"));
        let (left, width) = exact.or_else(|| coordinate("x").zip(coordinate("width")))?;
        let is_own = self.drawing.has_exact_attributes();
        let count = if is_own { attribute(tag, "fg:w")? } else { count.replace(',', "") };
        Some(Rect {
            // Version 0.1 wrote `worker 7` with a space that does not break.
            name: if is_own { name.to_owned() } else { name.replace(['\u{a0}', '\u{2800}'], " ") },
            weight: number::integer(count.as_bytes()).filter(|&weight: &i64| weight >= 0)?,
            noun: noun.to_owned(),
            is_marked_whole: share == "100%",
            left,
            right: left + width,
            y: coordinate("y")?,
            category: Category::of_class(&self.class).filter(|_| is_own),
            position,
        })
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    Some(unescaped(&tag.try_get_attribute(name).ok()??.value))
}

fn data_attributes(tag: &BytesStart<'_>) -> BTreeMap<String, String> {
    let fact = |attribute: Attribute<'_>| {
        let name = attribute.key.as_ref().strip_prefix(b"data-")?;
        Some((from_bytes(name).into_owned(), unescaped(&attribute.value)))
    };
    tag.attributes().with_checks(false).map_while(Result::ok).filter_map(fact).collect()
}

/// Early versions of FlameGraph left a `&` as it was, so text that will not unescape is kept.
fn unescaped(bytes: &[u8]) -> String {
    let text = from_bytes(bytes);
    quick_xml::escape::unescape(&text).map_or_else(|_| text.to_string(), Into::into)
}
