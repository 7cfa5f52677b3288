//! JSON, whole or streamed. serde_json parses every value that is used; the code here finds where
//! values end, so that no large document has to be in memory.

mod abridge;
mod document;
mod integers;
mod members;
mod mend;
mod outline;
mod scan;
mod stream;
mod trailer;

pub(crate) use document::{Document, most_objects};
pub(crate) use members::for_each_member;
pub(crate) use mend::as_text;
pub(crate) use outline::Outline;
pub(crate) use scan::value_length;
pub(crate) use stream::{Json, Record};
