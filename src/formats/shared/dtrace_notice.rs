//! The messages of `dtrace` itself, which land among the output of any script.
//!
//! ```text
//! dtrace: script 'py_flow.d' matched 3 probes
//! dtrace: 1207 dynamic variable drops with non-empty dirty list
//! ```

use bstr::ByteSlice;

use crate::base::error::Position;
use crate::base::warning::{Warning, WarningKind};
use crate::input::number;
use crate::model::ProfileBuilder;

/// Returns whether the line is such a message, and warns if it tells of lost records.
pub(crate) fn read(line: &[u8], position: Position, profile: &mut ProfileBuilder) -> bool {
    let Some(message) = line.trim_ascii_start().strip_prefix(b"dtrace: ") else { return false };
    let count = message.split_once_str(" ").and_then(|(count, _)| number::integer(count));
    if let Some(count) = count.filter(|_| message.contains_str(" drop")) {
        let warning = Warning::new(WarningKind::Lost, "DTrace dropped a record");
        profile.warn(warning.at(position).times(count));
    }
    true
}
