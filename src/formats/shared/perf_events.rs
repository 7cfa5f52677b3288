//! How perf's events become metrics, for both `perf script` text and `perf.data`.
//!
//! A reader counts each spelling of an event apart, under interim metrics. Which spellings are one
//! event can only be told once the whole input has been seen.

use std::ops::Range;

use crate::base::error::Result;
use crate::model::{Measure, Metric, MetricId, MetricSum, Privilege, ProfileBuilder, Unit};

const MODIFIERS: &[u8] = b"ukhIGHpPSDWebRX";
/// Terms between slashes that say how to sample, not what.
const SAMPLING_TERMS: &[&str] = &[
    "freq",
    "period",
    "time",
    "call-graph",
    "stack-size",
    "max-stack",
    "inherit",
    "no-inherit",
    "overwrite",
    "no-overwrite",
];

/// How the names of the counting units start, where a processor has several kinds of core.
const CORE_KINDS: &[&str] =
    &["cpu_core", "cpu_atom", "cpu_lowpower", "armv7_", "armv8_", "armv9_", "apple_"];

/// An event as perf names it, such as `cycles:ppp`, and what the input has of it.
#[derive(Clone)]
pub(crate) struct Spelling {
    pub(crate) text: String,
    pub(crate) has_periods: bool,
    pub(crate) samples: u64,
    /// The positions in the input of its first and last samples.
    pub(crate) stretch: Range<u64>,
}

/// The metrics for a spelling's periods and for its samples.
pub(crate) fn interim_metrics(spelling: &str, profile: &mut ProfileBuilder) -> [MetricId; 2] {
    ["periods", "samples"].map(|part| profile.metric(&format!("{part} of {spelling}"), Unit::Count))
}

/// Whether it is like `sched:sched_switch`, and not like `cycles:u`.
pub(crate) fn is_tracepoint(event: &[u8]) -> bool {
    let after_colon = event.split(|&byte| byte == b':').nth(1);
    after_colon.is_some_and(|part| !is_modifiers(part.strip_suffix(b"/").unwrap_or(part)))
}

fn is_modifiers(text: &[u8]) -> bool {
    text.iter().all(|byte| MODIFIERS.contains(byte))
}

/// A spelling, taken apart.
struct Event<'a> {
    spelling: &'a Spelling,
    /// `cycles:ppp`, `cycles/freq=99/u`, `cpu/cycles/` and `cpu_atom/cycles/` are all `cycles`.
    name: String,
    /// The kind of core that counted it, on a hybrid processor.
    core: Option<&'a str>,
    privilege: Privilege,
}

/// Splits off the modifiers after the last colon or slash.
fn split_modifiers(text: &str) -> (&str, &str) {
    let parts = text.rsplit_once([':', '/']).filter(|(_, last)| is_modifiers(last.as_bytes()));
    parts.unwrap_or((text, ""))
}

impl<'a> Event<'a> {
    fn of(spelling: &'a Spelling) -> Self {
        // Some versions print the modifiers within the slashes, as in `cpu_core/cycles:u/`.
        let (text, modifiers) = match split_modifiers(&spelling.text) {
            (text, "") => split_modifiers(text),
            parts => parts,
        };
        let (unit, terms) = text.split_once('/').unwrap_or((text, ""));
        let selects = |term: &&str| {
            !term.is_empty() && !SAMPLING_TERMS.contains(&term.split('=').next().unwrap_or(term))
        };
        let terms: Vec<&str> = terms.trim_end_matches('/').split(',').filter(selects).collect();
        let is_core = CORE_KINDS.iter().any(|kind| unit.starts_with(kind));
        let (name, core) = match terms[..] {
            [] => (unit.to_owned(), None),
            // A raw code can mean something else on each kind of core.
            [event] if (unit == "cpu" || is_core) && !event.contains('=') => {
                (event.to_owned(), is_core.then_some(unit))
            }
            _ => (format!("{unit}/{}/", terms.join(",")), None),
        };
        let privilege = match (modifiers.contains('u'), modifiers.contains('k')) {
            (true, false) => Privilege::User,
            (false, true) => Privilege::Kernel,
            _ => Privilege::Any,
        };
        Self { spelling, name, core, privilege }
    }

    /// Whether both watched the same code at the same time, so that their sum would count it twice.
    /// A lone sample shows nothing. `:u` and `:k` share a run between them, as do two kinds of core.
    fn doubles(&self, other: &Self) -> bool {
        let ours = self.spelling;
        let theirs = other.spelling;
        let privileges = [self.privilege, other.privilege];
        self.name == other.name
            && ours.text != theirs.text
            && self.core == other.core
            && (self.privilege == other.privilege || privileges.contains(&Privilege::Any))
            && ours.samples.min(theirs.samples) > 1
            && ours.stretch.start < theirs.stretch.end
            && theirs.stretch.start < ours.stretch.end
    }
}

/// The spellings that add up to one metric.
struct Group<'a> {
    name: String,
    members: Vec<&'a Event<'a>>,
}

/// Groups the events that `name_of` gives a name, in the order in which they first come.
fn group_by<'a>(
    events: &'a [Event<'a>],
    name_of: impl Fn(&Event<'_>) -> Option<String>,
) -> Vec<Group<'a>> {
    let mut groups: Vec<Group<'a>> = Vec::new();
    for event in events {
        let Some(name) = name_of(event) else { continue };
        match groups.iter_mut().find(|group| group.name == name) {
            Some(group) => group.members.push(event),
            None => groups.push(Group { name, members: vec![event] }),
        }
    }
    groups
}

impl Group<'_> {
    fn has_periods(&self) -> bool {
        self.members.iter().any(|event| event.spelling.has_periods)
    }

    /// What its periods are nanoseconds of, if they are time.
    fn clock(&self) -> Option<Measure> {
        match self.members[0].name.as_str() {
            "cpu-clock" | "task-clock" => Some(Measure::CpuTime),
            "offcpu-time" => Some(Measure::Waiting),
            _ => None,
        }
    }

    /// The sums of its periods and of its samples. Those of the first event are plainly `samples`.
    fn sums(&self, rank: usize, profile: &mut ProfileBuilder) -> [MetricSum; 2] {
        let name = if self.name.is_empty() { "period" } else { &self.name };
        // Without periods, a clock's samples say nothing of time.
        let weight = match self.clock().filter(|_| self.has_periods()) {
            Some(measure) => Metric::new(name, Unit::Nanoseconds, measure),
            None => Metric::new(name, Unit::Count, Measure::Event),
        };
        let counter =
            if rank == 0 { Metric::samples_of_first(name) } else { Metric::samples_of(name) };
        let first = self.members[0].privilege;
        let is_uniform = self.members.iter().all(|event| event.privilege == first);
        let privilege = Some(if is_uniform { first } else { Privilege::Any });
        let privilege = privilege.filter(|_| !self.name.is_empty());
        let (periods, samples) = self
            .members
            .iter()
            .map(|event| interim_metrics(&event.spelling.text, profile).into())
            .unzip();
        [
            MetricSum { metric: Metric { privilege, ..weight }, sources: periods },
            MetricSum { metric: Metric { privilege, ..counter }, sources: samples },
        ]
    }
}

/// Replaces the interim metrics by one for each event, and one for each event's samples.
/// The first spelling's event becomes the default. On a hybrid processor an event is the sum over
/// the kinds of core, each of which has a metric too.
pub(crate) fn name_metrics(spellings: &[Spelling], profile: &mut ProfileBuilder) -> Result<()> {
    profile.check_limits()?;
    let events: Vec<Event<'_>> = spellings.iter().map(Event::of).collect();
    let is_doubled = |event: &Event<'_>| events.iter().any(|other| event.doubles(other));
    let groups = group_by(&events, |event| {
        Some(if is_doubled(event) { &event.spelling.text } else { &event.name }.clone())
    });
    let are_several = groups.len() > 1;
    let mut sums = Vec::new();
    for (rank, group) in groups.iter().enumerate() {
        let [weight, samples] = group.sums(rank, profile);
        match group.has_periods() {
            true => sums.extend([weight, samples]),
            false if are_several && rank == 0 => sums.extend([weight, samples]),
            false if are_several => sums.push(weight),
            false if group.clock().is_some() || group.name.is_empty() => sums.push(samples),
            false => sums.extend([samples, weight]),
        }
    }
    let by_core = group_by(&events, |event| {
        let core = event.core.filter(|_| !is_doubled(event))?;
        Some(format!("{core}/{}/", event.name))
    });
    for group in by_core {
        let [weight, _] = group.sums(groups.len(), profile);
        sums.push(weight);
    }
    if are_several {
        profile.about().events = groups.into_iter().map(|group| group.name).collect();
    }
    profile.redefine_metrics(&sums)
}
