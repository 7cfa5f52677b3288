//! The layouts that pprof read before protobuf: a binary one for CPU profiles, and text for the
//! rest. Both hold stacks of addresses, leaf first, and then say what was at those addresses.
//!
//! ```text
//! heap profile:  8: 8000 [ 13: 9000] @ heapprofile
//!      8: 8000 [ 13: 9000] @ 0x00401195 0x004011f8
//!
//! MAPPED_LIBRARIES:
//! 00401000-00402000 r-xp 00001000 00:00 15294533    /srv/shop
//! ```

mod address_space;
mod cpu;
mod stacks;
mod text;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::shared::pprof_heading::{Heading, has_named_frames};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::input::Probe;

pub(super) const FORMAT: Format = Format {
    name: "gperftools",
    summary: "gperftools CPU, heap, growth and contention profiles",
    page: include_str!("../../../formats/gperftools.md"),
    keeps: &[Detail::Stacks],
    reader: Some(Reader::new(Syntax::Binary, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    let has_heading =
        || probe.lines().any(|line| Heading::parse(line).is_some()) && !has_named_frames(probe);
    Match::Certain.when(cpu::WordLayout::of_header(probe.bytes).is_some() || has_heading())
}

fn read(context: Context<'_>) -> Result<()> {
    match cpu::WordLayout::of_header(context.input.probe()?.bytes) {
        Some(layout) => cpu::read(context, layout),
        None => text::read(context),
    }
}

/// Each profile has a memory map of its own, so the addresses of two cannot be summed.
fn second_profile() -> Error {
    Error::malformed("a second profile follows; pass each as a file of its own")
}

fn cut_last_line() -> Warning {
    Warning::cut_off("skipped the last line, which has no line break and may be cut off")
}
