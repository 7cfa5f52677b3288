use super::trace::{self, Weights};
use super::{Detail, Format, Reader};
use crate::error::Result;
use crate::input::Input;
use crate::model::ProfileBuilder;

pub(super) const FORMAT: Format = Format {
    name: "trace-event",
    summary: "Trace Event spans and samples: chrome://tracing, Hermes, Clang",
    page: include_str!("../../formats/trace-event.md"),
    keeps: &[Detail::Stacks, Detail::Threads, Detail::TimeOrder],
    reader: Reader::json(trace::detect, read),
};

fn read(input: &mut Input, profile: &mut ProfileBuilder) -> Result<()> {
    trace::read(input, Weights::WithoutV8, profile)
}
