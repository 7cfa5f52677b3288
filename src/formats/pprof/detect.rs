//! Recognising a pprof file, and one of our own, by the shape of its fields.

use crate::formats::api::Match;
use crate::input::Probe;
use crate::input::protobuf::{Field, Fields, Flaw};

/// Detection trusts a file after this many well-formed messages, whatever follows.
const CONVINCING_MESSAGES: usize = 4;

/// There is no magic number and fields come in any order, so each must have the right shape.
pub(super) fn detect(probe: &Probe<'_>) -> Match {
    let mut fields = Fields::of(probe.bytes);
    let mut messages = 0;
    let mut has_strings = false;
    for field in fields.by_ref() {
        match (field.number, field.content) {
            (1..=5 | 11, Some([])) | (7..=10 | 12..=15, None) | (13, Some(_)) => {}
            (1..=5 | 11, Some(message)) if is_message(field.number, message) => messages += 1,
            (6, Some(text)) if has_strings || text.is_empty() => has_strings = true,
            _ => return Match::No,
        }
        if messages == CONVINCING_MESSAGES {
            return Match::Likely;
        }
    }
    match (messages, fields.flaw) {
        (_, Some(Flaw::NoField)) => Match::No,
        (0, _) => Match::Maybe.when(has_strings && !probe.is_whole),
        _ => Match::Likely,
    }
}

/// Our sample types and locations have fields of our own, and they come first in the file.
pub(super) fn has_mark(probe: &Probe<'_>) -> bool {
    let entries = Fields::of(probe.bytes).filter(|field| matches!(field.number, 1 | 4));
    let mut inner_fields = entries.filter_map(|field| field.content).flat_map(Fields::of);
    inner_fields.any(|field| field.number >= 1000)
}

/// Whether a field of a profile holds the message that belongs there.
fn is_message(number: u64, message: &[u8]) -> bool {
    let fits = |field: Field<'_>| match (number, field.number) {
        // Numbers alone are told from text by the first key, which is a control character.
        (_, inner) if field.offset == 0 && inner > 3 => false,
        (2, 1..=2) => true,
        (2, 3) | (4, 4) => field.content.is_some(),
        (1 | 11, 1..=3) | (3..=5, 1..=15) => field.content.is_none() && field.encoded[0] & 7 == 0,
        (_, inner) => inner >= 1000,
    };
    let mut fields = Fields::of(message);
    fields.all(fits) && fields.flaw.is_none()
}
