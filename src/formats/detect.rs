//! Choosing the reader for an input, by its content alone.

use super::{FORMATS, Format, Match, Reader, refusal};
use crate::error::{Error, ErrorKind, Position, Result};
use crate::input::{Input, Probe};
use crate::model::ProfileBuilder;
use crate::warning::Warning;

struct Verdict {
    format: &'static Format,
    reader: &'static Reader,
    /// The length of other output before a JSON document.
    banner: usize,
    /// The format that would have been chosen in place of the forced one.
    rival: Option<Rival>,
}

struct Rival {
    format: &'static Format,
    is_surer: bool,
}

/// Reads `input` as the format that it is, or as the one that is forced.
pub(crate) fn read(
    input: &mut Input,
    forced: Option<&'static Format>,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let Verdict { format, reader, banner, rival } = judge(input, forced)?;
    if !input.advance(banner).trim_ascii().is_empty() {
        profile.warn(Warning::skipped("skipped text before the JSON").at(Position::Line(1)));
    }
    profile.about().formats = vec![format.name];
    let outcome = (reader.read)(input, profile);
    let found_nothing = match &outcome {
        Ok(()) => profile.so_far().metrics().all(|metric| metric.magnitude == 0),
        Err(error) => matches!(error.kind(), ErrorKind::Malformed | ErrorKind::NotAProfile),
    };
    match rival {
        Some(rival) if found_nothing => Err(wrongly_forced(format, rival.format)),
        Some(Rival { format: rival, is_surer: true }) => {
            profile.warn(Warning::note(format!(
                "read as {}, though it looks like {}",
                format.name, rival.name
            )));
            outcome
        }
        _ => outcome,
    }
}

#[cfg(feature = "cli")]
pub(crate) fn recognises(input: &mut Input, forced: Option<&'static Format>) -> bool {
    judge(input, forced).is_ok()
}

fn judge(input: &mut Input, forced: Option<&'static Format>) -> Result<Verdict> {
    loop {
        let probe = input.probe()?;
        if let Some(error) = refusal::by_signature(&probe) {
            return Err(error);
        }
        let best = best_match(&probe);
        let is_settled = best.is_some_and(|(_, sureness)| sureness >= Match::Likely);
        let is_final = is_settled || probe.is_whole;
        let verdict = verdict(&probe, best, forced);
        if is_final || !input.widen_probe() {
            return verdict;
        }
    }
}

fn best_match(probe: &Probe<'_>) -> Option<(&'static Format, Match)> {
    let mut best = None;
    for format in FORMATS {
        let sureness = format.reader.as_ref().map_or(Match::No, |reader| (reader.detect)(probe));
        if sureness > best.map_or(Match::No, |(_, sureness)| sureness) {
            best = Some((format, sureness));
        }
        if sureness == Match::Certain {
            break;
        }
    }
    best
}

fn verdict(
    probe: &Probe<'_>,
    best: Option<(&'static Format, Match)>,
    forced: Option<&'static Format>,
) -> Result<Verdict> {
    let format =
        forced.or(best.map(|(format, _)| format)).ok_or_else(|| refusal::of_unknown(probe))?;
    let Some(reader) = &format.reader else {
        return Err(Error::unsupported(format!("{} can be written, but not read", format.name)));
    };
    let rival = best.filter(|(best, _)| best.name != format.name);
    let own = if rival.is_some() { (reader.detect)(probe) } else { Match::Certain };
    // A lenient reader would find weights in another format's text, and they would be wrong.
    if let Some((rival, sureness @ (Match::Likely | Match::Certain))) = rival
        && (own == Match::No || sureness == Match::Certain && own < sureness)
    {
        return Err(wrongly_forced(format, rival));
    }
    let banner = probe.json.as_ref().filter(|_| reader.is_json).map_or(0, |json| json.start);
    Ok(Verdict {
        format,
        reader,
        banner,
        rival: rival.map(|(format, sureness)| Rival { format, is_surer: sureness > own }),
    })
}

fn wrongly_forced(forced: &Format, rival: &Format) -> Error {
    Error::malformed(format!(
        "this is not {}; it looks like {} ({})",
        forced.name, rival.name, rival.summary
    ))
}
