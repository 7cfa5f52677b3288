//! The bars of a flame chart: each thread's samples in turn, merged only where neighbours agree.

use super::bars::{Bar, Bars, Label, Subject};
use crate::analysis::{LabelId, Labels};
use crate::base::error::Result;
use crate::base::limits;
use crate::model::{Clock, Profile, StackId, Table, ThreadId};

/// A sample with weight in the default metric.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// In nanoseconds.
    pub(super) time: i64,
    /// In nanoseconds, where the input has spans rather than instants.
    pub(super) length: Option<i64>,
    pub(super) weight: i64,
    stack: StackId,
}

/// Each thread's samples in time order. `None` if the order is not known.
pub(super) fn samples(profile: &Profile) -> Option<Table<ThreadId, Vec<Sample>>> {
    let mut threads = Table::filled(Vec::new(), profile.threads.len());
    profile.timeline.as_ref()?.for_each(|moment| {
        let key = profile.samples.key(moment.row);
        let length = match profile.about.clock {
            Clock::Intervals(metric) => {
                let unit = profile.metrics[metric].unit.nanoseconds();
                // A trace can have samples, which are instants, beside its spans.
                let unit = unit.filter(|_| moment.values.iter().any(|&(id, _)| id == metric));
                unit.map(|unit| moment.value(metric).saturating_mul(unit))
            }
            Clock::Instants | Clock::OrderOnly => None,
        };
        let weight = moment.value(profile.default_metric);
        if weight != 0 {
            threads[key.thread].push(Sample {
                time: moment.time,
                length,
                weight,
                stack: key.stack,
            });
        }
    });
    if profile.about.clock != Clock::OrderOnly {
        threads.values_mut().for_each(|samples| samples.sort_by_key(|sample| sample.time));
    }
    Some(threads)
}

/// A frame under `least_weight` is left out, and its weight stays in its parent.
pub(super) fn bars(
    profile: &Profile,
    labels: &Labels<Label>,
    threads: &Table<ThreadId, Vec<Sample>>,
    least_weight: i64,
) -> Result<Bars> {
    let runs = threads.iter().flat_map(|(thread, samples)| {
        samples.chunk_by(|a, b| a.stack == b.stack).map(move |run| (thread, run))
    });
    profile.stacks.check_frames_of(runs.clone().map(|(_, run)| run[0].stack))?;

    let mut chart = Chart { least_weight, ..Chart::default() };
    chart.enter(Subject::All);
    let mut path: Vec<LabelId> = Vec::new();
    let mut previous_thread = None;
    for (thread, run) in runs {
        path.clear();
        let frames = profile.stacks.frames_leaf_first(run[0].stack);
        path.extend(frames.map(|frame| labels.of_frames[frame]).chain(labels.of_threads[thread]));
        path.reverse();
        // Threads may share a name, but a call never goes on from one into the next.
        let is_same_thread = previous_thread.replace(thread) == Some(thread);
        let shared = if is_same_thread { chart.shared_frames(&path) } else { 0 };
        chart.leave_all_but(1 + shared);
        path[shared..].iter().for_each(|&label| chart.enter(Subject::Frame(label)));
        chart.now += run.iter().map(|sample| sample.weight).sum::<i64>();
        limits::DRAWN_FRAMES.check(chart.bars.len())?;
    }
    chart.leave_all_but(0);
    Ok(Bars { list: chart.bars, omits_frames: chart.omits_frames })
}

/// A chart that grows from left to right.
#[derive(Default)]
struct Chart {
    least_weight: i64,
    bars: Vec<Bar>,
    /// The places in `bars` of those that have not ended, from the base up.
    open: Vec<usize>,
    /// The weight so far.
    now: i64,
    omits_frames: bool,
}

impl Chart {
    fn enter(&mut self, subject: Subject) {
        let row = self.open.len();
        self.open.push(self.bars.len());
        self.bars.push(Bar { subject, row, start: self.now, weight: 0, change: None });
    }

    /// How many frames at the start of a stack are open already.
    fn shared_frames(&self, path: &[LabelId]) -> usize {
        let open = self.open[1..].iter().map(|&at| self.bars[at].subject);
        open.zip(path).take_while(|&(open, &label)| open == Subject::Frame(label)).count()
    }

    fn leave_all_but(&mut self, count: usize) {
        for at in self.open.drain(count..).rev() {
            let bar = &mut self.bars[at];
            bar.weight = self.now - bar.start;
            if bar.weight < self.least_weight && bar.subject != Subject::All {
                self.bars.truncate(at);
                self.omits_frames = true;
            }
        }
    }
}
