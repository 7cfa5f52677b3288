//! What DTrace and the DTraceToolkit's scripts print around the data.
//!
//! ```text
//! dtrace: description 'profile-97 ' matched 2 probes
//! CPU     ID                    FUNCTION:NAME
//!   1  71402                        :tick-10s
//! ```

use bstr::ByteSlice;

use crate::input::number::{self, is_digits};

pub(super) fn is_from_dtrace(line: &[u8]) -> bool {
    let text = line.trim_ascii();
    text.starts_with(b"dtrace: ") || text.starts_with(b"CPU ") && text.ends_with(b"FUNCTION:NAME")
}

/// Whether a line without its indentation is DTrace's own, or a heading of a histogram.
pub(super) fn is_notice(text: &[u8]) -> bool {
    is_from_dtrace(text) || is_probe_firing(text) || text.starts_with(b"value  --")
}

/// The lines with which the DTraceToolkit's samplers start, end and head their stacks.
pub(super) fn is_script_banner(text: &[u8]) -> bool {
    text.starts_with(b"^C")
        || text.contains_str("Ctrl-C")
        || text.ends_with(b" most frequently sampled stacks,")
}

/// `0  64091   :tick-60s`, under the heading `CPU ID FUNCTION:NAME`.
fn is_probe_firing(text: &[u8]) -> bool {
    let mut fields = text.fields_with(|c| c == ' ');
    text.first().is_some_and(u8::is_ascii_digit)
        && fields.by_ref().take(2).all(is_digits)
        && fields.next().is_some_and(|probe| probe.contains(&b':'))
}

/// How many firings a notice says were lost, as in `dtrace: 9 aggregation drops on CPU 0`.
/// An error in an action loses the firing too.
pub(super) fn lost_firings(line: &[u8]) -> u64 {
    let Some(message) = line.trim_ascii().strip_prefix(b"dtrace: ") else { return 0 };
    if message.starts_with(b"error on enabled probe") {
        return 1;
    }
    let (count, what) = message.split_once_str(" ").unwrap_or_default();
    let is_loss = what.contains_str("drop") || what.starts_with(b"error");
    number::integer(count).filter(|_| is_loss).unwrap_or(0)
}
