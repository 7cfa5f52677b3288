//! The markup of a picture. It is complete as it stands; the script only zooms and searches.

use std::io::{self, Write};

use quick_xml::escape::{escape, partial_escape};

use super::axis::Axis;
use super::banner::Banner;
use super::bars::{Bar, Bars};
use super::faces::Faces;
use super::rows::{Direction, Rows};
use crate::base::amount::readable;
use crate::base::text::printable;
use crate::formats::shared::captions::Caption;
use crate::formats::shared::heading::{Heading, amount, share};
use crate::model::{Metric, Profile};

/// The attribute of the root element that tells our pictures from those of other tools.
pub(super) const MARK: &str = "data-generator=\"profconv\"";
/// The namespace of `fg:x` and `fg:w`, in which tools look for a bar's exact start and weight.
const WEIGHTS_NAMESPACE: &str = "http://github.com/jonhoo/inferno";

// Sizes in pixels. `flame.js` has the same figures.
pub(super) const MARGIN: f64 = 10.0;
const DEFAULT_WIDTH: u32 = 1200;
const ROW_HEIGHT: i64 = 17;
const AXIS_HEIGHT: i64 = 18;
/// How much of the first hidden row shows, to mark the bars on which more stand.
const STUB_HEIGHT: i64 = 5;
const TEXT_INDENT: f64 = 3.0;
/// The width of a character of a caption, in any of the usual monospaced fonts.
const CHARACTER_WIDTH: f64 = 6.65;
const FEWEST_COLUMNS: usize = 3;

/// Everything that is drawn.
pub(super) struct Picture<'a> {
    pub(super) title: String,
    pub(super) heading: Heading,
    pub(super) profile: &'a Profile,
    pub(super) metric: &'a Metric,
    /// `None` lets the script follow the window.
    pub(super) width: Option<u32>,
    pub(super) bars: &'a Bars,
    pub(super) faces: Faces<'a>,
    pub(super) rows: Rows,
    pub(super) axis: Option<Axis>,
}

impl Picture<'_> {
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let width = self.width.unwrap_or(DEFAULT_WIDTH).max(100);
        let span = f64::from(width) - 2.0 * MARGIN;
        let banner = Banner::new(self, span);
        let top = banner.height() as i64 + if self.axis.is_some() { AXIS_HEIGHT } else { 0 };
        let stub = if self.rows.hidden > 0 { STUB_HEIGHT } else { 0 };
        let rows_height = self.rows.shown as i64 * ROW_HEIGHT + stub;
        let height = top + rows_height + MARGIN as i64;
        write!(
            out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:fg=\"{WEIGHTS_NAMESPACE}\" {MARK} \
             width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\""
        )?;
        self.write_facts_for_programs(out)?;
        writeln!(out, ">\n<style>\n{}</style>", include_str!("flame.css"))?;
        writeln!(out, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}", banner.markup)?;
        if let Some(axis) = &self.axis {
            self.write_axis(axis, top, span, out)?;
        }
        writeln!(
            out,
            "<svg id=\"window\" x=\"{MARGIN}\" y=\"{top}\" width=\"{span}\" \
             height=\"{rows_height}\"><g id=\"frames\">"
        )?;
        for bar in &self.bars.list {
            let y = match self.rows.direction {
                Direction::Up => rows_height - (bar.row as i64 + 1) * ROW_HEIGHT,
                Direction::Down => bar.row as i64 * ROW_HEIGHT,
            };
            self.write_bar(bar, y, span / self.metric.total as f64, out)?;
        }
        writeln!(out, "</g></svg>\n<script><![CDATA[\n{}]]></script>", include_str!("flame.js"))?;
        writeln!(out, "</svg>")
    }

    /// What the reader and the script need to know, as attributes of the root element.
    fn write_facts_for_programs(&self, out: &mut dyn Write) -> io::Result<()> {
        let about = &self.profile.about;
        write!(out, " data-metric=\"{}\"", escape(printable(&self.metric.name)))?;
        if !about.has_no_unit {
            let Metric { unit, measure, .. } = self.metric;
            write!(out, " data-unit=\"{unit}\" data-measure=\"{measure}\"")?;
        }
        let flags = [
            ("data-inverted", about.history.is_inverted),
            ("data-downwards", self.rows.direction == Direction::Down),
            ("data-omits-frames", self.bars.omits_frames),
            ("data-fluid", self.width.is_none()),
        ];
        for (name, _) in flags.iter().filter(|(_, is_set)| *is_set) {
            write!(out, " {name}=\"true\"")?;
        }
        write!(out, " data-rows=\"{}\" data-bars=\"{}\"", self.rows.shown, self.bars.list.len())
    }

    fn write_axis(&self, axis: &Axis, top: i64, span: f64, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "<g id=\"axis\" transform=\"translate({MARGIN} {})\">", top - AXIS_HEIGHT)?;
        for (tick, is_shown) in axis.ticks.iter().zip(axis.shown(self.metric.total, span)) {
            let x = tick.place * span / self.metric.total as f64;
            writeln!(
                out,
                "<g data-place=\"{:.2}\" data-number=\"{}\" transform=\"translate({x:.1})\"{}>\
                 <line y2=\"100%\"/><text x=\"3\" y=\"11\">{}</text></g>",
                tick.place,
                tick.number,
                if is_shown { "" } else { " display=\"none\"" },
                tick.text
            )?;
        }
        writeln!(out, "</g>")
    }

    /// `scale` is the width in pixels of one unit of weight.
    fn write_bar(&self, bar: &Bar, y: i64, scale: f64, out: &mut dyn Write) -> io::Result<()> {
        let face = self.faces.of(bar);
        let Caption { text, bare } = &face.caption;
        write!(out, "<g class=\"{}\"", face.category.class())?;
        if text != face.name {
            write!(out, " data-caption=\"{}\"", escape(text))?;
        }
        if bare != text {
            write!(out, " data-bare=\"{}\"", escape(bare))?;
        }
        let x = bar.start as f64 * scale;
        let room = bar.weight as f64 * scale;
        // The gap keeps neighbours of one colour from merging.
        let width = room - (room / 4.0).min(1.0);
        write!(
            out,
            "><title>{} ({})</title><rect x=\"{x:.2}\" y=\"{y}\" width=\"{width:.2}\" \
             height=\"{}\" fill=\"{}\" fg:x=\"{}\" fg:w=\"{}\"/>",
            partial_escape(face.name),
            partial_escape(self.cost(bar)),
            ROW_HEIGHT - 1,
            self.faces.color(bar),
            bar.start,
            bar.weight
        )?;
        if let Some(caption) = fitted(&face.caption, width) {
            let caption = partial_escape(caption);
            write!(out, "<text x=\"{:.1}\" y=\"{}\">{caption}</text>", x + TEXT_INDENT, y + 12)?;
        }
        writeln!(out, "</g>")
    }

    /// Such as `1.05 s, 12.3%`. It has no round brackets, so the last ` (` of a tooltip ends the name.
    fn cost(&self, bar: &Bar) -> String {
        let metric = self.metric;
        let amount = amount(bar.weight, metric).replace('(', "[").replace(')', "]");
        let cost = format!("{amount}, {}", share(bar.weight, metric.total));
        let Some(change) = bar.change else { return cost };
        let old = readable(change.old_weight, metric.unit);
        let sign = if change.own_growth > 0 { "+" } else { "" };
        format!("{cost}; was {old}; self {sign}{}", readable(change.own_growth, metric.unit))
    }
}

/// As much of a caption as a bar of this width holds.
fn fitted(caption: &Caption, width: f64) -> Option<String> {
    let columns = ((width - TEXT_INDENT - 1.0) / CHARACTER_WIDTH) as usize;
    (columns >= FEWEST_COLUMNS).then(|| caption.fitted(columns))
}
