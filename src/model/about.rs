//! What is known of a recording beside its weights.

use super::history::History;
use super::named_range::NamedRange;
use super::timeline::Clock;
use crate::base::unit::Unit;

/// When folded stacks and flame graphs begin with a frame for the thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ThreadRoots {
    /// One root per thread, if there are several.
    #[default]
    IfSeveral,
    /// Always, one root per command name, which is what `stackcollapse-perf.pl` gives.
    ByCommand,
}

/// How often the profiler took a sample: once for each `value` `unit`s of `event`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Period {
    /// What was counted, such as `cpu` or `cycles`.
    pub(crate) event: String,
    pub(crate) unit: Unit,
    pub(crate) value: i64,
}

/// What is known of a profile beside its weights.
#[derive(Clone, Debug, Default)]
pub(crate) struct About {
    /// The names of the formats that it was read from, sorted.
    pub(crate) formats: Vec<&'static str>,
    /// When the recording began, in nanoseconds since 1970.
    pub(crate) start: Option<i64>,
    pub(crate) period: Option<Period>,
    /// Remarks that the producer left for people.
    pub(crate) comments: Vec<String>,
    /// The address of the producer's page on this kind of profile, or empty.
    pub(crate) documentation: String,
    /// The length of the recording in nanoseconds.
    pub(crate) duration: Option<i64>,
    pub(crate) thread_roots: ThreadRoots,
    pub(crate) clock: Clock,
    pub(crate) named_ranges: Vec<NamedRange>,
    /// The metrics that were sampled apart from each other, if there are several and none has been
    /// chosen.
    pub(crate) events: Vec<String>,
    /// The name of the input's own default metric, if that is zero throughout and so was given up.
    pub(crate) empty_default: Option<String>,
    /// The input did not say what its counts are, so they may be of anything.
    pub(crate) has_no_unit: bool,
    /// All that the input says of functions and threads is the label that a picture gives them.
    pub(crate) has_labels_only: bool,
    pub(crate) history: History,
    /// The producer records one thread alone, so a profile that names none is of its main thread.
    pub(crate) is_of_one_thread: bool,
}

impl About {
    /// Takes in the facts of another recording whose weight is being added. The clock is left to
    /// the caller, since it refers to a metric.
    pub(crate) fn merge(&mut self, other: &Self) {
        unite(&mut self.formats, &other.formats);
        unite(&mut self.events, &other.events);
        self.named_ranges.extend_from_slice(&other.named_ranges);
        for comment in &other.comments {
            if !self.comments.contains(comment) {
                self.comments.push(comment.clone());
            }
        }
        if self.documentation != other.documentation {
            self.documentation.clear();
        }
        self.start = self.start.into_iter().chain(other.start).min();
        self.period = self.period.take().zip(other.period.as_ref()).and_then(Period::coarser);
        self.duration =
            self.duration.zip(other.duration).map(|(own, more)| own.saturating_add(more));
        self.thread_roots = self.thread_roots.max(other.thread_roots);
        self.is_of_one_thread &= other.is_of_one_thread;
        self.has_no_unit &= other.has_no_unit;
        self.has_labels_only &= other.has_labels_only;
    }
}

impl Period {
    /// The period that pprof gives a sum: the longer of two, if they are of one thing.
    fn coarser((own, other): (Self, &Self)) -> Option<Self> {
        let are_alike = own.event == other.event && own.unit == other.unit;
        are_alike.then(|| Self { value: own.value.max(other.value), ..own })
    }
}

fn unite<T: Clone + Ord>(sorted: &mut Vec<T>, more: &[T]) {
    sorted.extend_from_slice(more);
    sorted.sort_unstable();
    sorted.dedup();
}
