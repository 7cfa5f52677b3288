//! Each thread's stacks and weights in turn, in time order where that is known.

use crate::model::{
    Clock, Id, Profile, RowId, SampleKey, StackId, Table, ThreadId, Timeline, Varints,
};

/// The samples of one thread in the default metric. None has a weight of zero.
#[derive(Clone, Default)]
pub(crate) struct Sequence {
    numbers: Varints,
    last: Option<(StackId, i64)>,
    pub(crate) total: i64,
}

impl Sequence {
    fn push(&mut self, stack: StackId, weight: i64, joins_equal_stacks: bool) {
        self.total += weight;
        match &mut self.last {
            Some((last, sum)) if *last == stack && joins_equal_stacks => *sum += weight,
            last => {
                if let Some((stack, weight)) = last.replace((stack, weight)) {
                    self.numbers.push(stack.index() as i64);
                    self.numbers.push(weight);
                }
            }
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (StackId, i64)> {
        let mut numbers = self.numbers.iter();
        let packed = std::iter::from_fn(move || {
            Some((StackId::from_index(numbers.next()? as usize), numbers.next()?))
        });
        packed.chain(self.last)
    }
}

/// One entry per distinct stack of each thread.
pub(crate) fn aggregated(profile: &Profile) -> Table<ThreadId, Sequence> {
    let mut sequences = Table::filled(Sequence::default(), profile.threads.len());
    for (key, weight) in profile.samples.weights(profile.default_metric) {
        sequences[key.thread].push(key.stack, weight, true);
    }
    sequences
}

/// One entry per sample, or per stretch of time on one stack. `None` if the order is not known.
pub(crate) fn in_time_order(profile: &Profile) -> Option<Table<ThreadId, Sequence>> {
    let timeline = profile.timeline.as_ref()?;
    let joins = matches!(profile.about.clock, Clock::Intervals(_));
    let mut sequences = Table::filled(Sequence::default(), profile.threads.len());
    visit_in_time_order(profile, timeline, |key, _, weight| {
        sequences[key.thread].push(key.stack, weight, joins);
    });
    Some(sequences)
}

/// Visits each sample that has weight in the default metric, with its time in nanoseconds and that
/// weight. The samples of each thread come in time order.
pub(crate) fn visit_in_time_order(
    profile: &Profile,
    timeline: &Timeline,
    mut visit: impl FnMut(SampleKey, i64, i64),
) {
    // Only a thread whose samples came out of order is unpacked for sorting.
    let mut unsorted = unsorted_threads(profile, timeline);
    timeline.for_each(|moment| {
        let key = profile.samples.key(moment.row);
        let weight = moment.value(profile.default_metric);
        match &mut unsorted[key.thread] {
            _ if weight == 0 => {}
            Some(samples) => samples.push((moment.time, moment.row, weight)),
            None => visit(key, moment.time, weight),
        }
    });
    for mut samples in unsorted.into_values().flatten() {
        samples.sort_by_key(|&(time, ..)| time);
        for (time, row, weight) in samples {
            visit(profile.samples.key(row), time, weight);
        }
    }
}

/// The time, the row and the weight of each sample.
type Unpacked = Vec<(i64, RowId, i64)>;

fn unsorted_threads(profile: &Profile, timeline: &Timeline) -> Table<ThreadId, Option<Unpacked>> {
    let mut unsorted = Table::filled(None, profile.threads.len());
    if profile.about.clock != Clock::OrderOnly {
        let mut latest: Table<ThreadId, i64> = Table::filled(i64::MIN, profile.threads.len());
        timeline.for_each(|moment| {
            let thread = profile.samples.key(moment.row).thread;
            if std::mem::replace(&mut latest[thread], moment.time) > moment.time {
                unsorted[thread] = Some(Vec::new());
            }
        });
    }
    unsorted
}
