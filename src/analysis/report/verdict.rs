//! A gate's verdict in words and tables.

use super::{Column, Grid, Page, position};
use crate::analysis::gate::{Finding, Outcome, Scope, Verdict};
use crate::base::amount::readable;
use crate::base::redact;
use crate::base::text::in_a_sentence;
use crate::model::Unit;
use crate::symbols::short_name;

/// The most regressions that the summary names.
const MOST_NAMED: usize = 3;

impl Finding {
    /// The change and its interval, such as `+15% ±3%`.
    pub fn change(&self) -> String {
        match (self.percent, self.margin) {
            (None, _) => "added".to_owned(),
            (Some(percent), None) => format!("{percent:+.2}%"),
            (Some(percent), Some(margin)) if margin < 1.0 || percent.abs() <= 0.5 => {
                format!("{percent:+.1}% ±{margin:.1}%")
            }
            (Some(percent), Some(margin)) => format!("{percent:+.0}% ±{margin:.0}%"),
        }
    }
}

impl Verdict {
    /// Why it passed or did not, in one line.
    pub fn summary(&self) -> String {
        if let Some(doubt) = self.doubts.first() {
            return doubt.message.clone();
        }
        let is_by_total_limit = self.regressions.iter().any(|found| {
            found.scope == Scope::Total && found.margin.is_none() && self.regressions.len() == 1
        });
        match (self.limits.regression_limit, self.limits.total_limit) {
            (Some(limit), _) if self.regressions.is_empty() => {
                format!("nothing is slower by over the limit of {limit}% and by more than noise")
            }
            (Some(limit), _) if !is_by_total_limit => {
                format!("{}; the limit is {limit}%", self.named_regressions())
            }
            (_, limit) => {
                let change = match self.total.percent {
                    None => "grew from nothing".to_owned(),
                    Some(0.0) => "is unchanged".to_owned(),
                    Some(percent) if percent < 0.0 => format!("fell by {:.2}%", -percent),
                    Some(percent) => format!("grew by {percent:.2}%"),
                };
                format!("the total, idle aside, {change}; the limit is {}%", limit.unwrap_or(0.0))
            }
        }
    }

    fn named_regressions(&self) -> String {
        let named = self.regressions.iter().take(MOST_NAMED);
        let mut parts: Vec<String> = named
            .map(|found| format!("{} {}", short_name(&redact::name(&found.name)), found.change()))
            .collect();
        if self.regressions.len() > MOST_NAMED {
            parts.push(format!("{} more", self.regressions.len() - MOST_NAMED));
        }
        in_a_sentence(&parts.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// The outcome, and why.
    pub(crate) fn headline(&self) -> String {
        let word = match self.outcome {
            Outcome::Passed => "Passed",
            Outcome::Failed => "Failed",
            Outcome::Inconclusive => "Inconclusive",
        };
        format!("{word}: {}", self.summary())
    }

    /// The start of a report. `limit` is the most rows in a table of what did not fail.
    pub(super) fn page(&self, unit: Unit, limit: usize) -> Page {
        let mut lines: Vec<String> =
            self.doubts.iter().skip(1).map(|doubt| format!("Also: {}", doubt.message)).collect();
        lines.extend(self.limits.total_limit.map(|it| format!("Limit: {it}% on the total")));
        lines.extend(self.limits.regression_limit.map(|it| {
            let share = self.limits.min_share;
            format!("Limit: {it}% on the total and on each function with {share}% of it")
        }));
        lines.push(format!("Runs: {} old, {} new", self.runs.old, self.runs.new));
        if !self.filters.is_empty() {
            lines.push(format!("Filters: {}", self.filters.join(", ")));
        }
        let mut grids = Vec::new();
        if self.limits.regression_limit.is_some() {
            grids.push(grid("Regressions", &self.regressions, unit, usize::MAX));
            grids.push(grid("Other changes beyond noise", &self.beyond_noise, unit, limit));
            grids.push(grid("Within noise", &self.within_noise, unit, limit));
        }
        Page { headline: Some(self.headline()), lines, hint: None, grids }
    }
}

fn grid(title: &str, findings: &[Finding], unit: Unit, limit: usize) -> Grid {
    let row = |finding: &Finding| {
        let notes = [
            (finding.scope == Scope::Inclusive).then_some("with callees"),
            finding.is_speed_adjusted.then_some("at equal machine speed"),
        ];
        vec![
            finding.name.clone(),
            finding.change(),
            readable(finding.old.round() as i64, unit),
            readable(finding.new.round() as i64, unit),
            position(&finding.symbol()),
            notes.into_iter().flatten().collect::<Vec<_>>().join(", "),
        ]
    };
    Grid {
        title: title.to_owned(),
        columns: vec![
            Column::Function("Function"),
            Column::Number("Change"),
            Column::Number("Old mean"),
            Column::Number("New mean"),
            Column::Path("Position"),
            Column::Text("Note"),
        ],
        rows: findings.iter().take(limit).map(row).collect(),
    }
}
