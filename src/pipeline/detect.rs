//! Choosing the reader for an input, by its content alone.

use memchr::memmem::Finder;

use super::prepare::prepare;
use crate::base::advice::Advice;
use crate::base::error::{Error, ErrorKind, Position, Result};
use crate::base::warning::Warning;
use crate::formats::api::{Context, Format, Match, Reader, Syntax};
use crate::formats::refusal;
use crate::input::{Input, Probe};
use crate::model::Profile;

/// The format that an input will be read as.
pub(super) struct Verdict {
    pub(super) format: &'static Format,
    reader: &'static Reader,
    /// The length of other output before a JSON document.
    banner: usize,
    /// The format that detection would have chosen in place of a forced one.
    rival: Option<Rival>,
}

struct Rival {
    format: &'static Format,
    is_surer: bool,
}

/// The formats that are surest of an input. With [`Match::No`] there are none.
struct Claims {
    formats: Vec<&'static Format>,
    sureness: Match,
}

impl Verdict {
    /// Probes more and more of the input, until a format is sure enough or there is no more.
    pub(super) fn of(input: &mut Input, forced: Option<&'static Format>) -> Result<Self> {
        prepare(input, forced)?;
        loop {
            let probe = input.probe()?;
            let claims = Claims::on(&probe);
            if let Some(error) = refusal::by_signature(&probe, claims.sureness) {
                return Err(error);
            }
            let is_final = claims.sureness >= Match::Plausible || probe.is_whole;
            let verdict = claims.verdict(&probe, forced);
            if is_final || !input.widen_probe() {
                return verdict;
            }
        }
    }

    /// Runs the chosen reader.
    pub(super) fn read(self, Context { input, profile, options }: Context<'_>) -> Result<()> {
        if !input.advance(self.banner).trim_ascii().is_empty() {
            profile
                .warn(Warning::surrounding("skipped text before the JSON").at(Position::Line(1)));
        }
        profile.about().formats = vec![self.format.name];
        let outcome = (self.reader.read)(Context { input, profile, options });
        profile.warn(overwritten_names(profile.so_far()));
        let found_nothing = match &outcome {
            Ok(()) => profile.so_far().metrics().all(|metric| metric.magnitude == 0),
            Err(error) => matches!(error.kind(), ErrorKind::Malformed | ErrorKind::NotAProfile),
        };
        match self.rival {
            Some(rival) if found_nothing => Err(wrongly_forced(self.format, rival.format)),
            Some(Rival { format: rival, is_surer: true }) => {
                profile.warn(Warning::note(format!(
                    "read as {}, though it looks like {}",
                    self.format.name, rival.name
                )));
                outcome
            }
            _ => outcome,
        }
    }
}

impl Claims {
    fn on(probe: &Probe<'_>) -> Self {
        let mut claims = Self { formats: Vec::new(), sureness: Match::No };
        for format in Format::all() {
            let reader = format.reader.as_ref().filter(|reader| !reader.is_forced_only);
            let sureness = reader.map_or(Match::No, |reader| (reader.detect)(probe));
            if sureness > claims.sureness {
                claims = Self { formats: vec![format], sureness };
            } else if sureness == claims.sureness && sureness != Match::No {
                claims.formats.push(format);
            }
        }
        claims
    }

    /// A tie is refused, so that the order of the registry decides nothing.
    fn winner(&self, probe: &Probe<'_>) -> Result<&'static Format> {
        match self.formats[..] {
            [] => Err(refusal::of_unknown(probe)),
            [only] => Ok(only),
            [first, second, ..] => {
                let cause = format!("this could be {} or {}", first.name, second.name);
                Err(Error::malformed(cause).advise(Advice::ForceFormat))
            }
        }
    }

    fn verdict(&self, probe: &Probe<'_>, forced: Option<&'static Format>) -> Result<Verdict> {
        let format = forced.map_or_else(|| self.winner(probe), Ok)?;
        let Some(reader) = &format.reader else {
            let cause = format!("{} can be written, but not read", format.name);
            return Err(Error::unsupported(cause));
        };
        let is_claimant = self.formats.iter().any(|claimant| claimant.name == format.name);
        let rival = self.formats.first().copied().filter(|_| !is_claimant);
        let own = if rival.is_some() { (reader.detect)(probe) } else { self.sureness };
        // A lenient reader would find weights in another format's text, and they would be wrong.
        let is_outclaimed = match self.sureness {
            Match::Certain => own < Match::Certain,
            sureness => sureness >= Match::Plausible && own == Match::No,
        };
        if let Some(rival) = rival.filter(|_| is_outclaimed) {
            return Err(wrongly_forced(format, rival));
        }
        let document = probe.json.as_ref().filter(|_| reader.syntax == Syntax::Json);
        Ok(Verdict {
            format,
            reader,
            banner: document.map_or(0, |document| document.start),
            rival: rival.map(|format| Rival { format, is_surer: self.sureness > own }),
        })
    }
}

/// Erased flash memory reads as 0xFF, which in a name would pass for another encoding.
fn overwritten_names(profile: &Profile) -> Warning {
    let erased = Finder::new(r"\xff\xff\xff\xff");
    let is_erased = |text: &str| erased.find(text.as_bytes()).is_some();
    let symbols = profile.symbols().flat_map(|(_, it)| [it.name, it.file, it.module]);
    let threads = profile.threads.values().map(|thread| thread.name.as_str());
    let count = symbols.chain(threads).filter(|text| is_erased(text)).count();
    Warning::skipped("skipped text that is overwritten with 0xFF bytes").times(count as u64)
}

fn wrongly_forced(forced: &Format, rival: &Format) -> Error {
    Error::malformed(format!(
        "this is not {}; it looks like {} ({})",
        forced.name, rival.name, rival.summary
    ))
}
