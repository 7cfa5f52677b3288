//! Reasons why a gate has not measured what it is asked to judge. With any, it does not pass.

use std::cmp::Ordering;

use super::side::{self, Side};
use crate::analysis::gate::{Doubt, FEWEST_RUNS, Gate};
use crate::base::advice::Advice;
use crate::base::amount::percent;
use crate::base::redact;
use crate::base::warning::WarningKind;
use crate::model::{Measure, Metric, Period, Profile};

/// The share of its samples that a recorder may have lost.
const MOST_LOST: f64 = 0.01;
/// Counts whose total is this many times off are taken to be in another unit.
const MOST_UNIT_RATIO: f64 = 100.0;
/// Counts of samples are comparable if their periods differ by no more than this factor.
const MOST_PERIOD_RATIO: f64 = 1.05;

/// What one file says of how it was recorded. A sum of files no longer shows it.
pub(super) struct Recording {
    /// The metric that would be judged.
    metric: Metric,
    has_unit: bool,
    period: Option<Period>,
    /// What makes this file alone unfit to be judged.
    doubts: Vec<Doubt>,
}

impl Recording {
    /// `is_metric_chosen` says that the user named the metric.
    pub(super) fn of(profile: &Profile, is_metric_chosen: bool) -> Self {
        let metric = profile.default_metric().blank();
        let mut doubts = Vec::from_iter(lost_samples(profile));
        if let Some(empty) = profile.about.empty_default.as_ref().filter(|_| !is_metric_chosen) {
            let message = format!(
                "`{empty}` is zero throughout a profile, so `{}` would be judged in its place",
                metric.name
            );
            doubts.push(Doubt::new(message).advise(Advice::PickMetric));
        }
        let about = &profile.about;
        Self { metric, has_unit: !about.has_no_unit, period: about.period.clone(), doubts }
    }

    /// An order that does not depend on which file was read first.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let key = |it: &Self| {
            let doubts: Vec<String> = it.doubts.iter().map(|doubt| doubt.message.clone()).collect();
            (it.metric.name.clone(), it.period.as_ref().map(|period| period.value), doubts)
        };
        key(self).cmp(&key(other))
    }

    /// Why its figures cannot stand beside the other's, if they cannot.
    fn mismatch(&self, other: &Self) -> Option<Doubt> {
        let own = &self.metric;
        let others = &other.metric;
        let is_one_kind_of_time = own.measure == others.measure
            && matches!(own.measure, Measure::CpuTime | Measure::WallTime);
        if own.name != others.name && !is_one_kind_of_time {
            let message = format!("one profile measures {own} and another {others}");
            return Some(Doubt::new(message).advise(Advice::PickMetric));
        }
        let (own_period, other_period) = self.period.as_ref().zip(other.period.as_ref())?;
        let [shorter, longer] = sorted(
            [own_period, other_period]
                .map(|period| period.value as f64 * period.unit.nanoseconds().unwrap_or(1) as f64),
        );
        (own.measure == Measure::Samples && longer > shorter * MOST_PERIOD_RATIO).then(|| {
            Doubt::new("the profiles were sampled at different rates, so their counts are unlike")
                .advise(Advice::PickMetric)
        })
    }
}

fn sorted([a, b]: [f64; 2]) -> [f64; 2] {
    [a.min(b), a.max(b)]
}

fn lost_samples(profile: &Profile) -> Option<Doubt> {
    let notices = || profile.warnings().iter().filter(|it| it.kind == WarningKind::Lost);
    let first = notices().next()?;
    let lost = notices().fold(0, |sum: i64, notice| sum.saturating_add_unsigned(notice.count));
    let counts = profile.metrics().filter(|metric| metric.measure == Measure::Samples);
    // The samples of several events may be summed in a further metric, so only the largest counts.
    let kept = counts.map(|metric| metric.total).max();
    let kept = kept.or(profile.about.has_no_unit.then(|| profile.default_metric().total));
    let all = lost.saturating_add(kept.unwrap_or(0));
    let share = match kept {
        Some(_) => format!("{} of its samples are", percent(lost, all)),
        None => "an unknown part of its samples is".to_owned(),
    };
    (lost as f64 > MOST_LOST * all as f64)
        .then(|| Doubt::new(format!("{}, so {share} missing", redact::warning(first))))
}

/// The doubts that the sides raise as they were read.
pub(super) fn of_recordings(sides: [&Side; 2], gate: &Gate) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for warning in sides.iter().flat_map(|side| side.sum.warnings()) {
        if matches!(warning.kind, WarningKind::CutOff | WarningKind::Skipped) {
            doubts.push(Doubt::new(format!("weight may be missing: {}", redact::warning(warning))));
        }
    }
    let recordings = || sides.iter().flat_map(|side| &side.recordings);
    doubts.extend(recordings().flat_map(|recording| recording.doubts.clone()));
    let mut with_units = recordings().filter(|recording| recording.has_unit);
    if let Some(first) = with_units.next() {
        doubts.extend(with_units.find_map(|other| first.mismatch(other)));
    }
    doubts.extend(of_guessed_unit(sides));
    doubts.extend(of_uneven_sums(sides));
    let [old, new] = sides.map(Side::run_count);
    if gate.regression_limit.is_some() && old.min(new) < FEWEST_RUNS {
        doubts.push(Doubt::new(format!(
            "too few runs to tell a change from noise: there are {old} old and {new} new, \
             and each side needs {FEWEST_RUNS}"
        )));
    }
    doubts.dedup();
    doubts
}

fn of_guessed_unit(sides: [&Side; 2]) -> Option<Doubt> {
    let [old, new] =
        sides.map(|side| side.sum.default_metric().magnitude as f64 / side.run_count() as f64);
    let has_shrunk = old > new * MOST_UNIT_RATIO;
    let has_grown = new > old * MOST_UNIT_RATIO;
    let is_doubtful = match sides.map(|side| side.sum.about.has_no_unit) {
        [false, false] => false,
        // Growth fails the gate in any case.
        [true, true] => has_shrunk,
        _ => has_shrunk || has_grown,
    };
    is_doubtful.then(|| {
        Doubt::new(format!(
            "one side has counts with no unit, and the totals of {old:.0} and {new:.0} are over \
             {MOST_UNIT_RATIO} times apart; a baseline in pprof's format keeps its unit"
        ))
    })
}

/// A folder's files may be runs or the parts of one run. A lone old file may be the sum of such
/// parts, and if it is not, the new side can only look too slow.
fn of_uneven_sums([old, new]: [&Side; 2]) -> Option<Doubt> {
    let message = side::uneven_sums([old, new]).filter(|_| old.recordings.len() > 1)?;
    Some(Doubt::new(message).advise(Advice::Average))
}

pub(super) fn of_normalizing() -> Doubt {
    Doubt::new(
        "the sides are normalized to one total, and no filter picks a part of it that could grow",
    )
}

pub(super) fn of_empty_side(side: &Side) -> Option<Doubt> {
    let name = side.name.to_string_lossy();
    let metric = &side.sum.default_metric().name;
    let message = format!("{}: no `{metric}` is left to judge, idle aside", redact::path(&name));
    (side.busy_total() == 0).then(|| Doubt::new(message))
}
