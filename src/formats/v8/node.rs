//! A node of a V8 profile as JSON has it.

use std::borrow::Cow;

use serde::Deserialize;

use crate::model::{FrameId, ProfileBuilder, Symbol};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::formats) struct Node<'a> {
    pub(super) id: i64,
    #[serde(borrow, default)]
    pub(super) call_frame: CallFrame<'a>,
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
pub(super) struct CallFrame<'a> {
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
    pub(super) fn intern(&self, profile: &mut ProfileBuilder) -> Option<FrameId> {
        let from_one = |number: Option<i64>| {
            number.and_then(|number| u32::try_from(number).ok()?.checked_add(1)).unwrap_or(0)
        };
        let (name, url) = (or_empty(&self.function_name), or_empty(&self.url));
        let symbol = Symbol {
            column: from_one(self.column_number),
            ..Symbol::script(name, url, from_one(self.line_number))
        };
        (name != "(root)" || !url.is_empty()).then(|| profile.frame(symbol))
    }
}
