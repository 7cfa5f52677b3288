//! The text of a graph, in Graphviz's language.

use std::io::{self, Write};

use thousands::Separable;

use super::arrows::{Arrow, Route};
use super::write::Drawing;
use crate::base::amount::readable;
use crate::base::redact;
use crate::base::text::{base_name, printable};
use crate::formats::shared::captions::{self, cut_to};
use crate::formats::shared::heading::{CAVEAT_START, amount, share, wrap};
use crate::model::{FunctionId, Origin, Unit, labels};

/// The first line of every file.
pub(super) const MARK: &str = "// A call graph, written by profconv.";

const CAPTION_COLUMNS: usize = 48;
const HEADING_COLUMNS: usize = 110;
/// Graphviz refuses a string of 16 KiB.
const TOOLTIP_COLUMNS: usize = 2_000;
/// From this total on, counts are too long to compare at a glance, and arrows give shares.
const LONG_COUNT: i64 = 1_000_000;

/// Everything that is drawn.
pub(super) struct Graph<'a> {
    pub(super) drawing: &'a Drawing<'a>,
    pub(super) title: String,
    /// What was left out, and how to read the rest.
    pub(super) key: Vec<String>,
    pub(super) functions: Vec<FunctionId>,
    pub(super) arrows: Vec<Arrow>,
}

/// How one box looks.
struct Look {
    lines: Vec<String>,
    /// From 0 to 1, for the size of the text.
    emphasis: f64,
    color: Color,
}

impl Graph<'_> {
    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{MARK}\ndigraph profile {{")?;
        self.write_heading(out)?;
        writeln!(out, "node [shape=box style=\"filled,rounded\" fontname=Helvetica]")?;
        writeln!(out, "edge [fontname=Helvetica fontsize=11 arrowsize=0.7]")?;
        self.write_boxes(out)?;
        self.arrows.iter().try_for_each(|arrow| self.write_arrow(arrow, out))?;
        writeln!(out, "}}")
    }

    fn write_heading(&self, out: &mut dyn Write) -> io::Result<()> {
        let Drawing { heading, metric, new, .. } = self.drawing;
        let mut paragraphs = vec![printable(&self.title).into_owned(), heading.facts.join(" · ")];
        paragraphs
            .extend(heading.caveats.iter().map(|caveat| format!("{CAVEAT_START}{}", caveat.text)));
        paragraphs.extend_from_slice(&self.key);
        let lines = paragraphs.iter().flat_map(|text| wrap(text, HEADING_COLUMNS));
        let label: String = lines.map(|line| escaped(&line) + "\\l").collect();
        writeln!(
            out,
            "graph [label=\"{label}\\l\" labelloc=t labeljust=l fontname=Helvetica fontsize=14 \
             nodesep=0.2 ranksep=0.25 pad=0.2 tooltip=\" \" total={} unit={}]",
            new.total, metric.unit
        )?;
        if self.arrows.is_empty() {
            // Boxes with no arrows would otherwise stand in one endless row.
            writeln!(out, "graph [packmode=array_i]")?;
        }
        Ok(())
    }

    fn write_boxes(&self, out: &mut dyn Write) -> io::Result<()> {
        let Drawing { profile, new, old, .. } = self.drawing;
        let labels = labels::of_functions(profile);
        let label =
            |&function: &FunctionId| printable(&redact::name(&labels[function])).into_owned();
        let names: Vec<String> = self.functions.iter().map(label).collect();
        let captions =
            captions::of_functions(&names.iter().map(String::as_str).collect::<Vec<_>>());
        let calls = profile.calls_metric().filter(|&calls| calls != new.metric && old.is_none());
        let calls = calls.map(|metric| profile.costs(metric));
        let largest =
            self.functions.iter().map(|&function| self.focus(function)).max().unwrap_or(0);
        let has_several_homes =
            self.functions.windows(2).any(|it| self.home(it[0]) != self.home(it[1]));
        for (place, &function) in self.functions.iter().enumerate() {
            let emphasis = (self.focus(function) as f64 / largest.max(1) as f64).sqrt();
            let look = self.look(function, emphasis);
            let mut lines = vec![captions[place].fitted(CAPTION_COLUMNS)];
            let is_telling = |home: &String| has_several_homes && !lines[0].contains(home);
            let home = self.home(function).filter(is_telling);
            lines.extend(home);
            lines.extend(look.lines);
            let count = calls.as_ref().and_then(|calls| calls[function].own);
            lines.extend(count.map(call_count));
            let label: Vec<String> = lines.iter().map(|line| escaped(line)).collect();
            write!(
                out,
                "n{place} [label=\"{}\" tooltip=\"{}\" fontsize={:.0} fillcolor=\"{}\" color=\"{}\"",
                label.join("\\n"),
                escaped(&cut_to(&names[place], TOOLTIP_COLUMNS)),
                11.0 + 9.0 * look.emphasis,
                look.color.fill(),
                look.color.line()
            )?;
            let old = old.as_ref().map(|old| old.costs[function]).unwrap_or_default();
            let figures = [
                ("self", new.costs[function].own),
                ("inclusive", new.costs[function].inclusive),
                ("old_self", old.own),
                ("old_inclusive", old.inclusive),
                ("calls", count),
            ];
            end_with_figures(&figures, out)?;
        }
        Ok(())
    }

    /// The figure that the reader is looking for: self cost or, in a comparison, its change.
    fn focus(&self, function: FunctionId) -> u64 {
        let Drawing { new, old, beyond_noise, .. } = self.drawing;
        match old {
            Some(_) if beyond_noise.is_some_and(|functions| !functions[function]) => 0,
            Some(old) => new.own(function).abs_diff(old.own(function)),
            None => new.own(function).unsigned_abs(),
        }
    }

    /// The binary or else the file of compiled code. A script's caption has its file already.
    fn home(&self, function: FunctionId) -> Option<String> {
        let symbol = self.drawing.profile.symbol(function);
        let path = [symbol.module, symbol.file].into_iter().find(|path| !path.is_empty());
        let path = path.filter(|_| symbol.origin == Origin::Native)?;
        Some(cut_to(&printable(base_name(&redact::path(path))), CAPTION_COLUMNS))
    }

    fn look(&self, function: FunctionId, emphasis: f64) -> Look {
        let Drawing { new, old, metric, .. } = self.drawing;
        let cost = new.costs[function];
        let Some(old) = old else {
            let line = |name: &str, value: i64| {
                format!("{name} {} ({})", readable(value, metric.unit), share(value, new.magnitude))
            };
            let own = cost.own.filter(|&own| own != 0).map(|own| line("self", own));
            let inclusive = cost.inclusive.map(|inclusive| line("total", inclusive));
            let color = Color::heat(new.size(function) / new.magnitude as f64);
            return Look { lines: own.into_iter().chain(inclusive).collect(), emphasis, color };
        };
        let line = |name: &str, old: i64, new: i64| format!("{name} {}", self.change(old, new));
        let [old_own, own] = [old, new].map(|side| side.own(function));
        let mut lines = Vec::new();
        lines.extend((old_own != 0 || own != 0).then(|| line("self", old_own, own)));
        let inclusive = old.costs[function].inclusive.zip(cost.inclusive);
        lines.extend(inclusive.map(|(old, new)| line("total", old, new)));
        Look { lines, emphasis, color: Color::of_change(own > old_own, emphasis) }
    }

    /// Such as `1.05 s (+20.00 ms)`.
    fn change(&self, old: i64, new: i64) -> String {
        let unit = self.drawing.metric.unit;
        match new.saturating_sub(old) {
            0 => readable(new, unit),
            fall @ ..0 => format!("{} ({})", readable(new, unit), readable(fall, unit)),
            growth => format!("{} (+{})", readable(new, unit), readable(growth, unit)),
        }
    }

    fn write_arrow(&self, arrow: &Arrow, out: &mut dyn Write) -> io::Result<()> {
        let Drawing { new, old, metric, .. } = self.drawing;
        let whole = new.magnitude.max(old.as_ref().map_or(1, |old| old.magnitude));
        let part = (arrow.size() as f64 / whole as f64).min(1.0);
        let cost = match (old, arrow.weight.or(arrow.old_weight)) {
            // All the cost of such a call is on the arrow that first entered the function.
            _ if arrow.is_recursive && arrow.size() == 0 => Some("recursive".to_owned()),
            (_, None) => None,
            (None, Some(weight)) if metric.unit == Unit::Count && whole >= LONG_COUNT => {
                Some(share(weight, whole))
            }
            (None, Some(weight)) => Some(readable(weight, metric.unit)),
            (Some(_), Some(_)) => {
                Some(self.change(arrow.old_weight.unwrap_or(0), arrow.weight.unwrap_or(0)))
            }
        };
        let mark = if arrow.route == Route::Estimated && arrow.size() > 0 { "≈" } else { "" };
        let lines = cost.map(|cost| format!("{mark}{cost}")).into_iter();
        let lines = lines.chain(arrow.calls.map(call_count));
        let label: String = lines.map(|line| format!(" {line}\\l")).collect();
        let tooltip =
            arrow.weight.map(|it| format!("{}, {}", amount(it, metric), share(it, whole)));
        let color = if old.is_some() { Color::GREY } else { Color::heat(part) };
        let [caller, callee] = arrow.ends;
        write!(
            out,
            "n{caller} -> n{callee} [label=\"{label}\" tooltip=\"{}\" color=\"{}\" penwidth={:.1} \
             weight={:.0}{}",
            escaped(tooltip.as_deref().unwrap_or(" ")),
            color.line(),
            0.8 + 4.0 * part.sqrt(),
            // Graphviz keeps an arrow of more weight shorter and straighter.
            1.0 + 50.0 * part,
            if arrow.route == Route::Direct { "" } else { " style=dashed" }
        )?;
        let figures =
            [("cost", arrow.weight), ("old_cost", arrow.old_weight), ("calls", arrow.calls)];
        end_with_figures(&figures, out)
    }
}

/// Ends a statement with exact figures for programs, in attributes that Graphviz passes on.
fn end_with_figures(figures: &[(&str, Option<i64>)], out: &mut dyn Write) -> io::Result<()> {
    for (name, value) in figures {
        if let Some(value) = value {
            write!(out, " {name}={value}")?;
        }
    }
    writeln!(out, "]")
}

fn call_count(count: i64) -> String {
    if count == 1 { "1 call".to_owned() } else { format!("{} calls", count.separate_with_commas()) }
}

/// Within quotes, Graphviz gives a meaning to backslashes and to entities such as `&lt;`.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// A hue, and how strongly it shows. Both are from 0 to 1.
#[derive(Clone, Copy)]
struct Color {
    hue: f64,
    strength: f64,
}

impl Color {
    const GREY: Self = Self { hue: 0.0, strength: 0.0 };

    /// From nearly white through yellow and orange to red, for a share of the total.
    fn heat(share: f64) -> Self {
        let strength = share.min(1.0).sqrt();
        Self { hue: 0.14 - 0.13 * strength, strength }
    }

    fn of_change(has_grown: bool, strength: f64) -> Self {
        Self { hue: if has_grown { 0.01 } else { 0.6 }, strength }
    }

    /// Light enough for black text.
    fn fill(self) -> String {
        let value = if self.strength == 0.0 { 0.95 } else { 1.0 };
        format!("{:.3} {:.3} {value:.3}", self.hue, 0.6 * self.strength)
    }

    fn line(self) -> String {
        format!("{:.3} {:.3} {:.3}", self.hue, self.strength, 0.55 + 0.2 * self.strength)
    }
}
