//! A node of a V8 profile as JSON has it.
//!
//! ```text
//! {"id":2,"callFrame":{"functionName":"load","url":"file:///app.js","lineNumber":4,"columnNumber":13},
//!  "hitCount":3,"children":[5],"positionTicks":[{"line":6,"ticks":3}]}
//! ```

use std::borrow::Cow;

use memchr::memmem::Finder;
use serde::Deserialize;

use crate::input::json::{Record, value_length};
use crate::input::memo::{Digest, Memo};
use crate::model::{FrameId, ProfileBuilder, Symbol};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::formats) struct Node<'a> {
    pub(super) id: i64,
    #[serde(borrow, default)]
    pub(in crate::formats) call_frame: CallFrame<'a>,
    pub(super) parent: Option<i64>,
    pub(super) children: Option<Vec<i64>>,
    pub(super) hit_count: Option<i64>,
    pub(super) position_ticks: Option<Vec<Ticks>>,
}

/// How many of a node's samples were on one line, which is counted from 1.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Ticks {
    pub(super) line: i64,
    pub(super) ticks: i64,
}

/// A function. Its line and column are counted from 0, and are -1 if unknown.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(in crate::formats) struct CallFrame<'a> {
    #[serde(borrow)]
    pub(super) function_name: Option<Text<'a>>,
    #[serde(borrow)]
    pub(super) url: Option<Text<'a>>,
    pub(super) line_number: Option<i64>,
    pub(super) column_number: Option<i64>,
}

/// serde borrows for a `Cow` that is a field, but not for one within an `Option`.
#[derive(Deserialize)]
pub(in crate::formats) struct Text<'a>(#[serde(borrow)] pub(in crate::formats) Cow<'a, str>);

pub(in crate::formats) fn or_empty<'a>(text: &'a Option<Text<'_>>) -> &'a str {
    text.as_ref().map_or("", |text| &text.0)
}

impl CallFrame<'_> {
    /// `None` for `(root)`, which is no function.
    pub(in crate::formats) fn intern(&self, profile: &mut ProfileBuilder) -> Option<FrameId> {
        let from_one = |number: Option<i64>| {
            number.and_then(|number| u32::try_from(number).ok()?.checked_add(1)).unwrap_or(0)
        };
        let name = or_empty(&self.function_name);
        let url = or_empty(&self.url);
        let symbol = Symbol {
            column: from_one(self.column_number),
            ..Symbol::script(name, url, from_one(self.line_number))
        };
        (name != "(root)" || !url.is_empty()).then(|| profile.frame(symbol))
    }
}

/// Parses nodes. Most of a node is its call frame, which is parsed only when it is new.
pub(super) struct NodeParser {
    frame_key: Finder<'static>,
    frames: Memo<Option<FrameId>>,
    /// The text of the node without its call frame.
    remainder: Vec<u8>,
}

impl Default for NodeParser {
    fn default() -> Self {
        Self {
            frame_key: Finder::new("\"callFrame\":"),
            frames: Memo::default(),
            remainder: Vec::new(),
        }
    }
}

impl NodeParser {
    /// The node without its call frame, and the frame that stands for that.
    pub(super) fn parse(
        &mut self,
        record: &Record<'_>,
        profile: &mut ProfileBuilder,
    ) -> serde_json::Result<(Node<'static>, Option<FrameId>)> {
        let parts = self.frame_key.find(record.bytes).and_then(|key| {
            let (before, rest) = record.bytes.split_at(key + self.frame_key.needle().len());
            let (frame, after) =
                rest.trim_ascii_start().split_at(value_length(rest.trim_ascii_start())?);
            Some((before, Digest::of(frame), after))
        });
        if let Some((before, digest, after)) = parts
            && let Some(frame) = self.frames.get(digest)
        {
            self.remainder.clear();
            [before, b"{}", after].iter().for_each(|part| self.remainder.extend_from_slice(part));
            // An error is left to the parse below, which has its true position.
            if let Ok(node) = serde_json::from_slice::<Node<'_>>(&self.remainder) {
                return Ok((node.without_frame(), frame));
            }
        }
        let text = record.text();
        let node: Node<'_> = serde_json::from_str(&text)?;
        let frame = node.call_frame.intern(profile);
        if let Some((_, digest, _)) = parts {
            self.frames.insert(digest, frame);
        }
        Ok((node.without_frame(), frame))
    }
}

impl Node<'_> {
    fn without_frame(self) -> Node<'static> {
        let Self { id, parent, children, hit_count, position_ticks, .. } = self;
        Node { id, call_frame: CallFrame::default(), parent, children, hit_count, position_ticks }
    }
}
