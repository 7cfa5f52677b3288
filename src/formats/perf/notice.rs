//! What perf says beside its samples: side-band records, and its own messages where stderr went to
//! the same file.
//!
//! ```text
//! app 41 9.500000: PERF_RECORD_LOST lost 90
//! Warning:
//! Processed 8000 samples and lost 12.50%!
//! ```

use bstr::ByteSlice;

use crate::base::error::Position;
use crate::base::warning::{Warning, WarningKind};
use crate::input::number;
use crate::model::ProfileBuilder;

const MESSAGE_STARTS: &[&str] = &[
    "[ perf record: ",
    "Check IO/CPU overload!",
    "Failed to open ",
    "no symbols found in ",
    "addr2line ",
    "addr2line: ",
    "BFD: ",
    "libtraceevent: ",
];
const MESSAGE_ENDS: &[&str] = &[" out of order events recorded.", ", continuing without symbols"];

/// Whether a line is one of perf's own messages.
pub(super) fn is_message(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    line == b"Warning:"
        || line.starts_with(b"Processed ") && line.contains_str(" and lost ")
        || line.starts_with(b"[") && line.ends_with(b" not defined")
        || MESSAGE_STARTS.iter().any(|start| line.starts_with_str(start))
        || MESSAGE_ENDS.iter().any(|end| line.ends_with_str(end))
}

/// Warns if a message or a side-band record says that samples were lost.
pub(super) fn report_loss(
    line: &[u8],
    position: impl Fn() -> Position,
    profile: &mut ProfileBuilder,
) {
    let line = line.trim_ascii();
    let lost = |count| {
        Warning::new(WarningKind::Lost, "perf lost a sample while recording")
            .times(count)
            .at(position())
    };
    if let Some((_, record)) = line.split_once_str("PERF_RECORD_LOST") {
        let count = record.rsplit(|&byte| byte == b' ' || byte == b':').next();
        profile.warn(lost(count.and_then(number::integer).unwrap_or(1)));
    } else if let Some(summary) = line.strip_prefix(b"Processed ") {
        if let Some(count) = lost_by_share(summary) {
            profile.warn(lost(count));
        } else if summary.ends_with(b" chunks!") {
            // A chunk holds any number of samples, so no share of the run is known to be whole.
            let message = "perf lost chunks of the recording, and does not say how many samples";
            profile.warn(Warning::cut_off(message).at(position()));
        }
    }
}

/// From `8000 samples and lost 12.50%!`, where the first number includes those that were lost.
fn lost_by_share(summary: &[u8]) -> Option<u64> {
    let (samples, percent) = summary.strip_suffix(b"%!")?.split_once_str(" samples and lost ")?;
    let hundredths = u64::try_from(number::decimal(percent, 2)?).ok()?;
    Some(number::integer::<u64>(samples)?.checked_mul(hundredths)?.div_ceil(10_000))
}
