//! Handing the outline to inferno.

use std::fmt::Write as _;
use std::io::{self, Write};

use bstr::ByteSlice;
use hashbrown::HashMap;
use inferno::flamegraph::color::{BackgroundColor, Color, PaletteMap};
use inferno::flamegraph::{self, Direction, Options, TextTruncateDirection};

use super::colors::{self, Palette};
use super::outline::{self, Stretch};
use crate::analysis::report::Diff;
use crate::analysis::{LabelTree, Labels, sequence};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::printable;
use crate::base::{limits, redact};
use crate::formats::api::{DiffJob, Job};
use crate::model::labels::safe_label;
use crate::model::{FrameKind, Metric};

/// Stands for roots that are each too narrow to draw.
const NARROW_FRAMES: &str = "[narrow frames]";

/// How a flame graph looks. Start from the default and set what should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FlameGraph {
    /// The heading, in place of the kind of graph.
    pub title: Option<String>,
    /// The width in pixels, in place of that of the window. At least 100 are drawn.
    pub width: Option<u32>,
    /// The colour scheme.
    pub colors: Palette,
    /// Grow downwards from the top.
    pub icicle: bool,
    /// Draw samples in time order without merging. The profile must have been read with
    /// [`time_order`](crate::ReadOptions::time_order).
    pub chart: bool,
    /// Leave out frames under this percentage of the width. Their weight stays in the parent.
    pub min_width: f64,
}

impl Default for FlameGraph {
    fn default() -> Self {
        Self {
            title: None,
            width: None,
            colors: Palette::default(),
            icicle: false,
            chart: false,
            min_width: 0.01,
        }
    }
}

pub(crate) fn write(job: &mut Job<'_>) -> Result<()> {
    let (profile, look) = (job.profile, &job.options.flame_graph);
    let mut drawing = Drawing::new(look, profile.default_metric());
    let warnings = profile.warnings().iter().chain(job.warnings.as_slice());
    drawing.caveats = warnings.map(redact::warning).collect();
    let least = drawing.least_width();
    if look.chart {
        let sequences = sequence::in_time_order(profile).ok_or_else(|| {
            Error::unsupported(
                "a flame chart needs the order of the samples, and this profile has none",
            )
        })?;
        let labels = Labels::new(profile, |label, kind| drawing.label(label, kind));
        drawing.draw(
            &outline::in_time_order(profile, &labels, &sequences, least)?,
            &labels,
            job.out,
        )
    } else {
        let tree = LabelTree::merged(profile, &[profile.default_metric], |label, kind| {
            drawing.label(label, kind)
        })?;
        drawing.draw(&outline::merged(&tree, least)?, &tree.labels, job.out)
    }
}

/// Draws the new profile, red where it is above the old one and blue where it is below.
pub(super) fn write_diff(job: &mut DiffJob<'_>) -> Result<()> {
    let overlay = job.overlay;
    let mut metric = overlay.profile.default_metric().clone();
    metric.name.clone_from(&overlay.metric.name);
    let subtitle = Diff::new(overlay, usize::MAX).subtitle();
    let mut drawing =
        Drawing { comparison: Some(subtitle), ..Drawing::new(&job.options.flame_graph, &metric) };
    let tree =
        LabelTree::merged(&overlay.profile, &[overlay.after, overlay.before], |label, kind| {
            drawing.label(label, kind)
        })?;
    drawing.draw(&outline::merged(&tree, drawing.least_width())?, &tree.labels, job.out)
}

struct Drawing<'a> {
    look: &'a FlameGraph,
    metric: &'a Metric,
    kinds: HashMap<String, Option<FrameKind>>,
    /// The subtitle of a differential graph.
    comparison: Option<String>,
    caveats: Vec<String>,
}

impl<'a> Drawing<'a> {
    fn new(look: &'a FlameGraph, metric: &'a Metric) -> Self {
        Self { look, metric, kinds: HashMap::new(), comparison: None, caveats: Vec::new() }
    }

    fn least_width(&self) -> i64 {
        // The slack keeps a frame of exactly the minimum width, which a float may put just under it.
        ((self.metric.total as f64 * self.look.min_width / 100.0 - 1e-9).ceil() as i64).max(1)
    }

    /// inferno hides the final marks, which keep the kernel's `read` apart from the library's.
    fn label(&mut self, label: &str, kind: Option<FrameKind>) -> String {
        let shared = if kind.is_some() { redact::name(label) } else { redact::thread_name(label) };
        let mut label = safe_label(&shared);
        let mark = match kind {
            Some(FrameKind::Kernel) => "_[k]",
            Some(FrameKind::Jit) => "_[j]",
            _ => "",
        };
        if !label.ends_with(mark) {
            label += mark;
        }
        self.kinds.entry_ref(label.as_str()).or_insert(kind);
        label
    }

    fn draw(&self, stretches: &[Stretch], labels: &Labels, out: &mut dyn Write) -> Result<()> {
        if self.metric.total == 0 {
            return Err(Error::new(ErrorKind::Empty, "there is no weight to draw"));
        }
        let (mut text, mut path, mut ends, mut palette) =
            (String::new(), String::new(), vec![0], PaletteMap::default());
        for stretch in stretches {
            let label = stretch.label.map_or(NARROW_FRAMES, |label| &labels.texts[label]);
            if palette.get(label).is_none() {
                palette.insert(
                    label,
                    colors::by_kind(label, self.kinds.get(label).copied().flatten()),
                );
            }
            ends.truncate(stretch.depth + 1);
            path.truncate(ends[stretch.depth]);
            path.extend([if stretch.depth == 0 { "" } else { ";" }, label]);
            ends.push(path.len());
            limits::FLAME_GRAPH_BYTES.check(text.len() + path.len())?;
            // Writing to a string cannot fail.
            let _ = match (stretch.width, stretch.before) {
                (0, 0) => continue,
                (width, before) if self.comparison.is_some() => {
                    writeln!(text, "{path} {before} {width}")
                }
                (width, _) => writeln!(text, "{path} {width}"),
            };
        }
        palette.insert("", colors::by_kind("", None));
        let mut options = self.options();
        options.palette_map = self.look.colors.0.is_none().then_some(&mut palette);
        // inferno's own sort can split one frame in two. As a chart it takes the lines as they
        // come, but last first.
        options.flame_chart = true;
        let out = ClearerSearchButton { out, is_done: false };
        Ok(flamegraph::from_lines(&mut options, text.lines().rev(), out)?)
    }

    fn options<'b>(&self) -> Options<'b> {
        let (look, metric) = (self.look, self.metric);
        let kind = match (look.chart, look.icicle) {
            _ if self.comparison.is_some() => "Differential Flame Graph",
            (true, _) => "Flame Chart",
            (_, true) => "Icicle Graph",
            _ => "Flame Graph",
        };
        let mut options = Options::default();
        options.title = printable(look.title.as_deref().unwrap_or(kind)).into_owned();
        let total = || {
            format!("{}: {}", metric.name, crate::base::amount::readable(metric.total, metric.unit))
        };
        let mut facts = vec![self.comparison.clone().unwrap_or_else(total)];
        facts.extend_from_slice(&self.caveats);
        options.subtitle = Some(printable(&facts.join("; ")).into_owned());
        options.count_name = printable(metric.noun()).into_owned();
        options.image_width = look.width.map(|width| width.max(100) as usize);
        options.direction = if look.icicle { Direction::Inverted } else { Direction::Straight };
        // Only the stand-in for narrow roots can still be too narrow.
        options.min_width = look.min_width.min(100.0) * 0.999;
        options.deterministic = true;
        // With inferno's own figure, a label spills out of its frame where no script refits it.
        options.font_width = 0.64;
        options.text_truncate_direction = TextTruncateDirection::Right;
        match look.colors.0 {
            Some(colors) => options.colors = colors,
            None => options.bgcolors = Some(BackgroundColor::Flat(Color::new(250, 250, 247))),
        }
        options
    }
}

/// inferno draws its search button all but invisible. It writes its style sheet in one piece.
struct ClearerSearchButton<'a> {
    out: &'a mut dyn Write,
    is_done: bool,
}

impl Write for ClearerSearchButton<'_> {
    fn write(&mut self, svg: &[u8]) -> io::Result<usize> {
        const FAINT: &str = "end; opacity:0.1;";
        if self.is_done || !svg.contains_str(FAINT) {
            return self.out.write(svg);
        }
        self.is_done = true;
        self.out.write_all(&svg.replacen(FAINT, "end; opacity:0.6;", 1)).map(|()| svg.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
