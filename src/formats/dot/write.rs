//! From a profile, or two, to the graph that is drawn.

use std::io::Write;

use super::arrows::{self, Route};
use super::boxes::{self, Side};
use super::draw::Graph;
use crate::base::error::Result;
use crate::formats::api::{DiffJob, Job, WriteOptions};
use crate::formats::shared::heading::{Heading, amount, share};
use crate::model::{FunctionId, Metric, Profile, Table};

const USUAL_NODES: usize = 80;

pub(super) fn write(job: &mut Job<'_>) -> Result<()> {
    let profile = job.profile;
    let drawing = Drawing {
        profile,
        metric: profile.default_metric(),
        new: Side::of(profile, profile.default_metric)?,
        old: None,
        beyond_noise: None,
        heading: Heading::of_profile(job),
    };
    drawing.draw("Call graph", job.options, job.out)
}

pub(super) fn write_diff(job: &mut DiffJob<'_>) -> Result<()> {
    let overlay = job.overlay;
    let drawing = Drawing {
        profile: &overlay.profile,
        metric: &overlay.metric,
        new: Side::of(&overlay.profile, overlay.after)?,
        old: Some(Side::of(&overlay.profile, overlay.before)?),
        beyond_noise: overlay.beyond_noise.as_ref(),
        heading: Heading::of_diff(job),
    };
    drawing.draw("Differential call graph", job.options, job.out)
}

/// What both kinds of graph start from.
pub(super) struct Drawing<'a> {
    pub(super) profile: &'a Profile,
    /// The name and the unit of every figure.
    pub(super) metric: &'a Metric,
    pub(super) new: Side,
    /// Present in a differential graph.
    pub(super) old: Option<Side>,
    /// In a comparison of several runs, the only functions whose change is coloured.
    pub(super) beyond_noise: Option<&'a Table<FunctionId, bool>>,
    pub(super) heading: Heading,
}

impl Drawing<'_> {
    fn draw(self, kind: &str, options: &WriteOptions, out: &mut dyn Write) -> Result<()> {
        let nodes = options.nodes.unwrap_or(USUAL_NODES);
        let functions = boxes::choose(&self.new, self.old.as_ref(), nodes);
        let mut arrows = arrows::between(self.profile, &functions, &self.new, self.old.as_ref())?;
        let all_arrows = arrows.len();
        if nodes != 0 {
            arrows::drop_minor(&mut arrows, functions.len(), self.new.magnitude);
        }
        let mut key = self.omissions(&functions, all_arrows - arrows.len());
        if arrows.iter().any(|arrow| arrow.route != Route::Direct) {
            key.push("A dashed arrow passes through functions that are left out".to_owned());
        }
        if arrows.iter().any(|arrow| arrow.route == Route::Estimated) {
            key.push("A cost with ≈ is estimated from the input's call graph".to_owned());
        }
        key.extend(self.colour_key().map(str::to_owned));
        let title = options.title().map_or_else(|| self.heading.title(kind), str::to_owned);
        Ok(Graph { drawing: &self, title, key, functions, arrows }.write(out)?)
    }

    fn omissions(&self, shown: &[FunctionId], dropped_arrows: usize) -> Vec<String> {
        let mut lines = Vec::new();
        let all = boxes::with_weight(&self.new, self.old.as_ref()).count();
        if shown.len() < all {
            let shown_cost: i64 = shown.iter().map(|&function| self.new.own(function)).sum();
            let rest = self.new.total - shown_cost;
            lines.push(format!(
                "Showing {} of {all} functions; the self cost of the others is {} ({})",
                shown.len(),
                amount(rest, self.metric),
                share(rest, self.new.magnitude)
            ));
        }
        if dropped_arrows > 0 {
            lines.push(format!("Minor calls among them that are left out: {dropped_arrows}"));
        }
        lines
    }

    /// The heading of a difference has explained its colours already.
    fn colour_key(&self) -> Option<&'static str> {
        match self.old {
            None => Some("Redder is more total cost, and larger text more self cost"),
            Some(_) => self.beyond_noise.map(|_| "Only changes beyond noise are coloured"),
        }
    }
}
