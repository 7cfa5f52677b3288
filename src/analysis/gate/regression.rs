//! Finding what is slower by more than noise explains, from several runs of each side.
//!
//! The total and each function's self and inclusive cost get Welch's t-test. The tests share one
//! allowance of false alarms, each in proportion to its cost (a weighted Bonferroni correction).
//! `docs/regressions.md` explains the method.

use hashbrown::{HashMap, HashSet};
use statrs::statistics::{Data, Median};

use super::statistics::Difference;
use super::{Doubt, Finding, Scope, TOTAL, Verdict};
use crate::analysis::Cost;
use crate::model::{FunctionId, Profile, StackId, Symbol, Table};
use crate::transform::Runs;

/// The chances of a false alarm that the three kinds of test may take. They add up to 5%.
const TOTAL_ALLOWANCE: f64 = 0.01;
const OWN_ALLOWANCE: f64 = 0.03;
const INCLUSIVE_ALLOWANCE: f64 = 0.01;
/// With fewer functions, one that changes would move the median that gives a machine's speed.
const FEWEST_FOR_SPEED: usize = 5;
/// Noise must not be able to hide growth of this many percentage points beyond the limit.
const MOST_HIDDEN_GROWTH: f64 = 30.0;
/// That holds for the total, and for a function whose growth is this share of the total.
const LARGE_GROWTH: f64 = 0.03;

/// One cost in each old run and in each new run.
#[derive(Clone)]
struct Series([Vec<f64>; 2]);

impl Series {
    fn difference(&self) -> Difference {
        Difference::between(&self.0[0], &self.0[1])
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flatten().copied()
    }

    fn means(&self) -> [f64; 2] {
        self.0.each_ref().map(|side| side.iter().sum::<f64>() / side.len() as f64)
    }

    /// The mean over both sides.
    fn size(&self) -> f64 {
        self.means().iter().map(|mean| mean.abs()).sum::<f64>() / 2.0
    }

    /// Each run's value, combined with the other series' value for that run.
    fn zip_with(&self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self([0, 1].map(|side| {
            let pairs = self.0[side].iter().zip(&other.0[side]);
            pairs.map(|(&own, &others)| combine(own, others)).collect()
        }))
    }
}

/// The result of testing one cost.
struct Test {
    finding: Finding,
    is_beyond_noise: bool,
    is_regression: bool,
}

struct Judge<'a> {
    profile: &'a Profile,
    limit: f64,
    /// How slow each run's machine was, where that can be told.
    slowness: Option<Series>,
}

/// Adds what the runs show to the verdict.
pub(super) fn judge(runs: &Runs, limit: f64, min_share: f64, verdict: &mut Verdict) {
    let profile = &runs.profile;
    let total = Series(
        runs.metrics
            .each_ref()
            .map(|side| side.iter().map(|&metric| profile.metrics[metric].total as f64).collect()),
    );
    let costs = runs.metrics.each_ref().map(|side| side.iter().map(|&it| profile.costs(it)));
    let costs: [Vec<Table<FunctionId, Cost>>; 2] = costs.map(Iterator::collect);
    let least = total.means().map(|mean| mean.abs() * min_share / 100.0);
    let matters = |series: &Series| {
        let mut sides = series.means().into_iter().zip(least);
        sides.any(|(mean, least)| mean != 0.0 && mean.abs() >= least)
    };

    let mut own = Vec::new();
    let mut inclusive = Vec::new();
    // The cost of the functions that only one side has.
    let mut replaced = total.zip_with(&total, |_, _| 0.0);
    for (function, _) in profile.symbols() {
        let own_cost = series_of(&costs, |costs| costs[function].own);
        let whole_cost = series_of(&costs, |costs| costs[function].inclusive);
        if own_cost.means().contains(&0.0) {
            replaced = replaced.zip_with(&own_cost, |sum, cost| sum + cost);
        }
        // A new wrapper has a large inclusive cost, and makes nothing slower.
        let is_on_both_sides = !whole_cost.means().contains(&0.0);
        if matters(&whole_cost) && is_on_both_sides && whole_cost.size() > own_cost.size() {
            inclusive.push((function, whole_cost));
        }
        if matters(&own_cost) {
            own.push((function, own_cost));
        }
    }

    let judge = Judge { profile, limit, slowness: slowness_of(&own) };
    let mut own_tests = judge.test_all(&own, Scope::Own, OWN_ALLOWANCE);
    // A renamed or inlined function is new, but only takes the place of one that is gone.
    if !replaced.difference().exceeds(limit) {
        for (_, test) in own_tests.iter_mut().filter(|(_, test)| test.finding.old == 0.0) {
            test.is_regression = false;
        }
    }
    let inclusive_tests = judge.test_all(&inclusive, Scope::Inclusive, INCLUSIVE_ALLOWANCE);
    let inclusive_tests = innermost_regressions(profile, &own_tests, inclusive_tests);
    let total_test =
        judge.test(Symbol::native(TOTAL), Scope::Total, &total.difference(), TOTAL_ALLOWANCE);

    let tests = own_tests.into_iter().chain(inclusive_tests).map(|(_, test)| test);
    for test in std::iter::once(total_test).chain(tests) {
        if test.is_regression {
            verdict.regressions.push(test.finding);
        } else if test.is_beyond_noise {
            verdict.beyond_noise.push(test.finding);
        } else {
            verdict.doubts.extend(judge.lack_of_evidence(&test.finding, total.size()));
            verdict.within_noise.push(test.finding);
        }
    }
    for findings in [&mut verdict.regressions, &mut verdict.beyond_noise, &mut verdict.within_noise]
    {
        let size = |finding: &Finding| (finding.new - finding.old).abs();
        findings.sort_by(|a, b| size(b).total_cmp(&size(a)));
    }
}

/// A cost that a run does not give counts as zero, as it is for a function that never ran.
fn series_of(
    costs: &[Vec<Table<FunctionId, Cost>>; 2],
    pick: impl Fn(&Table<FunctionId, Cost>) -> Option<i64>,
) -> Series {
    Series(
        costs.each_ref().map(|side| side.iter().map(|it| pick(it).unwrap_or(0) as f64).collect()),
    )
}

/// How slow each run was: the median, over the functions, of its cost relative to their usual one.
/// There is none if the sides differ in that by more than chance, since the code is then the cause.
fn slowness_of(functions: &[(FunctionId, Series)]) -> Option<Series> {
    let always_run = functions.iter().filter(|(_, series)| series.values().all(|cost| cost > 0.0));
    let references: Vec<(&Series, f64)> = always_run.map(|(_, it)| (it, it.size())).collect();
    if references.len() < FEWEST_FOR_SPEED {
        return None;
    }
    let of_run = |side: usize, run: usize| {
        let ratios = references.iter().map(|(series, usual)| series.0[side][run] / usual);
        Data::new(ratios.collect::<Vec<f64>>()).median()
    };
    let runs = |side: usize| 0..references[0].0.0[side].len();
    let slowness = Series([0, 1].map(|side| runs(side).map(|run| of_run(side, run)).collect()));
    (slowness.difference().p_value > 0.025).then_some(slowness)
}

impl Judge<'_> {
    /// Tests each function, with a part of `allowance` that follows its cost.
    fn test_all(
        &self,
        functions: &[(FunctionId, Series)],
        scope: Scope,
        allowance: f64,
    ) -> Vec<(FunctionId, Test)> {
        let all: f64 = functions.iter().map(|(_, series)| series.size()).sum();
        let test = |(function, series): &(FunctionId, Series)| {
            let symbol = self.profile.symbol(*function);
            (*function, self.test_function(symbol, scope, series, allowance * series.size() / all))
        };
        functions.iter().map(test).collect()
    }

    /// Tests the cost as measured, and failing that the cost on a machine of the usual speed.
    fn test_function(&self, symbol: Symbol<'_>, scope: Scope, series: &Series, level: f64) -> Test {
        let measured = series.difference();
        let Some(slowness) = &self.slowness else {
            return self.test(symbol, scope, &measured, level);
        };
        let plain = self.test(symbol, scope, &measured, level / 2.0);
        let adjusted = series.zip_with(slowness, |cost, slowness| cost / slowness).difference();
        let mut test = self.test(symbol, scope, &adjusted, level / 2.0);
        let agree = (measured.new > measured.old) == (adjusted.new > adjusted.old);
        if plain.is_beyond_noise || !test.is_beyond_noise || !agree {
            return plain;
        }
        // Other functions getting faster must not make this one fail.
        if test.is_regression && !measured.exceeds(self.limit) {
            return Test { is_beyond_noise: true, ..plain };
        }
        test.finding.is_speed_adjusted = true;
        test.finding.old = measured.old;
        test.finding.new = measured.new;
        test
    }

    fn test(&self, symbol: Symbol<'_>, scope: Scope, difference: &Difference, level: f64) -> Test {
        let is_beyond_noise = difference.p_value < level;
        Test {
            finding: Finding::new(symbol, scope, difference),
            is_beyond_noise,
            is_regression: is_beyond_noise && difference.exceeds(self.limit),
        }
    }

    /// The doubt about a change that is within noise, if the noise could hide a large regression.
    fn lack_of_evidence(&self, finding: &Finding, total: f64) -> Option<Doubt> {
        let growth = finding.percent?;
        let worst = match finding.scope {
            Scope::Total => growth + finding.margin?,
            _ if finding.new - finding.old >= LARGE_GROWTH * total => growth,
            _ => return None,
        };
        (worst > self.limit + MOST_HIDDEN_GROWTH).then(|| {
            Doubt::new(format!(
                "the runs vary too much to judge {}, which changed by {}; record more or longer runs",
                finding.name,
                finding.change()
            ))
        })
    }
}

/// The regressions in inclusive cost that no regression of a callee accounts for.
fn innermost_regressions(
    profile: &Profile,
    own: &[(FunctionId, Test)],
    mut inclusive: Vec<(FunctionId, Test)>,
) -> Vec<(FunctionId, Test)> {
    inclusive.retain(|(_, test)| test.is_regression);
    if inclusive.is_empty() {
        return inclusive;
    }
    let callers = callers_of(profile);
    let mut accounted_for = HashSet::new();
    for &(function, _) in own.iter().filter(|(_, test)| test.is_regression) {
        add_with_callers(function, &callers, &mut accounted_for);
    }
    inclusive.sort_by(|a, b| a.1.finding.new.total_cmp(&b.1.finding.new));
    let mut innermost: Vec<(FunctionId, Test)> = Vec::new();
    for (function, test) in inclusive {
        if !accounted_for.contains(&function) {
            // A caller that costs just as much may have come first.
            let mut above = HashSet::new();
            add_with_callers(function, &callers, &mut above);
            innermost.retain(|(earlier, _)| !above.contains(earlier));
            innermost.push((function, test));
            accounted_for.extend(above);
        }
    }
    innermost
}

type Callers = HashMap<FunctionId, HashSet<FunctionId>>;

fn callers_of(profile: &Profile) -> Callers {
    let mut callers = Callers::new();
    for (stack, node) in profile.stacks.iter().filter(|(_, node)| node.parent != StackId::ROOT) {
        let caller = profile.leaf_function(node.parent);
        callers.entry(profile.leaf_function(stack)).or_default().insert(caller);
    }
    for call in profile.graph.calls.keys() {
        callers.entry(call.callee).or_default().insert(profile.frames[call.site].function);
    }
    callers
}

/// Adds a function to `found`, with everything from which it can be reached.
fn add_with_callers(function: FunctionId, callers: &Callers, found: &mut HashSet<FunctionId>) {
    let mut pending = vec![function];
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(callers.get(&function).into_iter().flatten());
        }
    }
}
