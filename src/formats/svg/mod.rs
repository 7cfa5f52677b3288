#[cfg(feature = "svg")]
mod colors;
#[cfg(feature = "svg")]
mod outline;
#[cfg(feature = "svg")]
mod write;

#[cfg(feature = "svg")]
pub(crate) use self::write::write;
#[cfg(feature = "cli")]
pub(crate) use self::write::write_differential;
#[cfg(feature = "svg")]
pub use self::{colors::Palette, write::FlameGraph};
use super::{Detail, Format};

pub(super) const FORMAT: Format = Format {
    name: "svg",
    summary: "interactive flame graphs and flame charts",
    page: include_str!("../../../formats/svg.md"),
    keeps: &[Detail::Stacks, Detail::Threads, Detail::TimeOrder],
    reader: None,
};
