//! JSON, whole or streamed. serde_json parses every value that is used; the code here finds where
//! values end, so that the others are skipped and no large document has to be in memory.

mod abridge;
mod document;
mod integers;
mod outline;
mod scan;
mod stream;

pub(crate) use document::{Document, most_objects};
pub(crate) use outline::Outline;
pub(crate) use scan::value_length;
pub(crate) use stream::{Json, Record};
