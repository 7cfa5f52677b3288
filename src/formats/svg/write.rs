//! From a profile, or two, to the picture that is drawn.

use std::io::Write;

use super::axis::Axis;
use super::bars::{self, Bars, Label, Order};
use super::chart;
use super::draw::Picture;
use super::faces::Faces;
use super::look::FlameGraph;
use super::rows::{Direction, Rows};
use crate::analysis::{LabelTree, Labels};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits;
use crate::base::warning::WarningKind;
use crate::formats::api::{DiffJob, Job};
use crate::formats::shared::heading::{Caveat, Heading};
use crate::model::{FunctionId, Metric, MetricId, Profile, StackId, Table};

pub(super) fn write(job: &mut Job<'_>) -> Result<()> {
    let drawing = Drawing {
        profile: job.profile,
        metric: job.profile.default_metric(),
        look: &job.options.flame_graph,
        heading: Heading::of_profile(job),
        beyond_noise: None,
    };
    if drawing.look.chart {
        drawing.draw_chart(job.out)
    } else {
        drawing.draw_graph("Flame graph", &[job.profile.default_metric], job.out)
    }
}

/// Draws the new profile, red where it is above the old one and blue where it is below.
pub(super) fn write_diff(job: &mut DiffJob<'_>) -> Result<()> {
    let overlay = job.overlay;
    let mut metric = overlay.metric.clone();
    metric.total = overlay.profile.metrics[overlay.after].total;
    let drawing = Drawing {
        profile: &overlay.profile,
        metric: &metric,
        look: &job.options.flame_graph,
        heading: Heading::of_diff(job),
        beyond_noise: overlay.beyond_noise.as_ref(),
    };
    drawing.draw_graph("Differential flame graph", &[overlay.after, overlay.before], job.out)
}

/// What every kind of picture starts from.
struct Drawing<'a> {
    profile: &'a Profile,
    metric: &'a Metric,
    look: &'a FlameGraph,
    heading: Heading,
    /// In a comparison of several runs, the only functions whose change is coloured.
    beyond_noise: Option<&'a Table<FunctionId, bool>>,
}

impl Drawing<'_> {
    fn draw_graph(mut self, kind: &str, metrics: &[MetricId], out: &mut dyn Write) -> Result<()> {
        let tree = LabelTree::merged(self.profile, metrics, Label::new)?;
        // These two are read as a ranking of the functions by their self cost.
        let is_ranking = self.profile.about.history.is_inverted || is_flat(self.profile);
        let order = if is_ranking { Order::HeaviestFirst } else { Order::ByName };
        let mut bars = bars::merged(&tree, self.look.least_weight(self.metric.total), order)?;
        if let Some(functions) = self.beyond_noise {
            let frames = self.profile.frames.iter().filter(|(_, frame)| functions[frame.function]);
            bars.show_change_of(&frames.map(|(id, _)| tree.labels.of_frames[id]).collect());
            self.heading.facts.push("only changes beyond noise are coloured".to_owned());
        }
        self.draw(kind, &bars, &tree.labels, None, out)
    }

    fn draw_chart(mut self, out: &mut dyn Write) -> Result<()> {
        let threads = chart::samples(self.profile).ok_or_else(|| {
            Error::unsupported(
                "a flame chart needs the order of the samples, and this profile has none",
            )
        })?;
        let labels = Labels::new(self.profile, Label::new);
        let least_weight = self.look.least_weight(self.metric.total);
        let bars = chart::bars(self.profile, &labels, &threads, least_weight)?;
        let axis = Axis::new(self.profile, &threads);
        if threads.values().filter(|samples| !samples.is_empty()).count() > 1 {
            self.heading.facts.push("one thread after another".to_owned());
        }
        self.heading.facts.push(axis.legend.to_owned());
        self.draw("Flame chart", &bars, &labels, Some(axis), out)
    }

    fn draw(
        mut self,
        kind: &str,
        bars: &Bars,
        labels: &Labels<Label>,
        axis: Option<Axis>,
        out: &mut dyn Write,
    ) -> Result<()> {
        if self.metric.total == 0 {
            return Err(Error::new(ErrorKind::Empty, "there is no weight to draw"));
        }
        if is_flat(self.profile) {
            // The note that a flat table brings along would say the same again.
            self.heading.caveats.retain(|caveat| !caveat.text.contains("self time only"));
            let cost = if self.metric.unit.nanoseconds().is_some() { "time" } else { "cost" };
            let text = format!("there are no call stacks, so each bar shows self {cost} only");
            self.heading.caveats.push(Caveat { kind: WarningKind::Note, text });
        }
        let wanted = if self.look.icicle { Direction::Down } else { Direction::Up };
        let faces = Faces::new(self.profile, labels, &bars.list, self.look.colors);
        // Each bar spells out its name, so a long name deep in recursion makes a huge file.
        let name_bytes: usize = bars.list.iter().map(|bar| faces.of(bar).name.len()).sum();
        limits::FLAME_GRAPH_BYTES.check(name_bytes)?;
        let picture = Picture {
            title: self.look.title.clone().unwrap_or_else(|| self.heading.title(kind)),
            heading: self.heading,
            profile: self.profile,
            metric: self.metric,
            width: self.look.width,
            bars,
            faces,
            rows: Rows::new(&bars.list, wanted),
            axis,
        };
        Ok(picture.write(out)?)
    }
}

/// Whether no function has a caller, as in a table of functions.
fn is_flat(profile: &Profile) -> bool {
    profile.stacks.iter().all(|(_, node)| node.parent == StackId::ROOT)
}
