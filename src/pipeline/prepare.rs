//! Making text look as its producer wrote it, before any format is asked about it.

use crate::base::error::{Error, Result};
use crate::formats::api::{Format, Match, Syntax};
use crate::input::log_prefix::{self, Prefix};
use crate::input::{Input, Probe};

/// Has the input cleaned unless it is in a binary format, and refuses it if its lines are prefixed.
pub(super) fn prepare(input: &mut Input, forced: Option<&Format>) -> Result<()> {
    if is_in_binary_format(input, forced)? {
        return Ok(());
    }
    input.treat_as_text();
    let probe = input.probe()?;
    if let Some(prefix) = prefix_of_logged_profile(&probe) {
        return Err(Error::malformed(prefix.complaint()));
    }
    let prefix = log_prefix::of_all(probe.lines().filter(|line| !line.is_empty()));
    prefix.map_or(Ok(()), |prefix| Err(Error::not_a_profile(prefix.complaint())))
}

/// Cleaning would change binary data, so all that detection may come to see is looked at first.
fn is_in_binary_format(input: &mut Input, forced: Option<&Format>) -> Result<bool> {
    let forced_syntax = forced.and_then(|format| Some(format.reader.as_ref()?.syntax));
    loop {
        let raw = input.probe()?;
        let is_claimed = |syntax| sureness(&raw, syntax) > Match::No;
        if is_claimed(Syntax::BinaryAfterText) {
            return Ok(true);
        }
        if !raw.looks_binary() {
            return Ok(false);
        }
        if forced_syntax == Some(Syntax::Binary) || is_claimed(Syntax::Binary) {
            return Ok(true);
        }
        if raw.is_whole || !input.widen_probe() {
            return Ok(false);
        }
    }
}

/// The best claim on the input among the formats of one syntax.
fn sureness(probe: &Probe<'_>, syntax: Syntax) -> Match {
    let readers = Format::all().filter_map(|format| format.reader.as_ref());
    let claims = readers.filter(|reader| reader.syntax == syntax).map(|it| (it.detect)(probe));
    claims.max().unwrap_or(Match::No)
}

/// The prefix of those lines that a log has stamped, if they are a profile without it. This finds
/// the data in an excerpt of a log, and lets a program's own log lines stand around other data.
fn prefix_of_logged_profile(probe: &Probe<'_>) -> Option<Prefix> {
    let (prefixes, contents): (Vec<Prefix>, Vec<&[u8]>) =
        probe.lines().filter_map(log_prefix::split_logged).unzip();
    let &[prefix, _, ..] = &prefixes[..] else { return None };
    let contents = contents.join(&b'\n');
    (sureness(&Probe::new(&contents, true), Syntax::Text) >= Match::Plausible).then_some(prefix)
}
