//! From a file or a pipe to the bytes that a reader parses, and the ways of walking them.

pub(crate) mod blocks;
mod clean;
mod damage;
mod decode;
mod decompress;
pub(crate) mod json;
pub(crate) mod lines;
pub(crate) mod log_prefix;
pub(crate) mod memo;
pub(crate) mod number;
mod probe;
pub(crate) mod protobuf;
pub(crate) mod records;
mod stream;

pub use damage::Tolerance;
pub(crate) use probe::Probe;
pub(crate) use stream::{Input, Settings, Source};
