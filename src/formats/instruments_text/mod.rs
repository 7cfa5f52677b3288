//! A call tree that was copied from Instruments. Tabs separate the columns, and spaces before a
//! name give its depth.
//!
//! ```text
//! Weight          Self Weight   Symbol Name
//! 9.00 ms 100.0%  2.00 ms       main
//! 7.00 ms  77.7%  7.00 ms        parse
//! ```

mod amount;
mod columns;
mod shape;

use self::amount::Quantity;
use self::columns::{Cells, Columns};
use self::shape::ShapeCheck;
use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::shared::indented_tree::{IndentedTree, Node, Row, skip_line, text_of};
use crate::base::error::Result;
use crate::input::Probe;
use crate::input::lines::{Line, Lines};
use crate::model::{Measure, Metric, ProfileBuilder, SampleKey, Symbol, Thread, ThreadRole, Unit};

pub(super) const FORMAT: Format = Format {
    name: "instruments-text",
    summary: "an Instruments call tree, from Edit > Deep Copy",
    page: include_str!("../../../formats/instruments-text.md"),
    keeps: &[Detail::Stacks, Detail::Threads],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    let mut lines = probe.lines().filter(|line| line.contains(&b'\t')).flat_map(str::from_utf8);
    Match::Certain.when(lines.any(|line| Columns::of_heading(line).is_some()))
}

#[derive(Default)]
struct Parser {
    columns: Option<Columns>,
    /// What the rows so far are weighed in. All rows must agree.
    quantity: Option<Quantity>,
    tree: IndentedTree,
    shape: ShapeCheck,
    process: Thread,
    /// The indentation of the outermost open function, below which no row is a thread.
    outermost_frame: Option<usize>,
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut lines = Lines::new(input);
    let mut parser = Parser::default();
    while let Some(line) = lines.next_line()? {
        parser.read_line(line, profile).map_err(|error| error.at(line.position))?;
    }
    let weights = parser.tree.finish(profile);
    let metric = match parser.quantity {
        // The text does not say whether waiting threads were recorded.
        Some(Quantity::Nanoseconds) | None => {
            Metric::time(coarsest_unit(&weights), Measure::Unstated)
        }
        Some(Quantity::Bytes) => Metric::new("size", Unit::Bytes, Measure::Allocation),
        Some(Quantity::Cycles) => Metric::new("cycles", Unit::Count, Measure::Event),
    };
    let divisor = metric.unit.factor_to(Unit::Nanoseconds);
    let metric = profile.declare(metric);
    weights.iter().try_for_each(|&(key, weight)| profile.add(key, &[(metric, weight / divisor)]))
}

/// The coarsest unit in which all these numbers of nanoseconds are whole.
fn coarsest_unit(weights: &[(SampleKey, i64)]) -> Unit {
    let fits = |unit: &Unit| {
        let length = unit.factor_to(Unit::Nanoseconds);
        weights.iter().all(|(_, weight)| weight % length == 0)
    };
    [Unit::Milliseconds, Unit::Microseconds].into_iter().find(fits).unwrap_or(Unit::Nanoseconds)
}

impl Parser {
    fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = text_of(line);
        if let Some(columns) = Columns::of_heading(&text) {
            self.columns = Some(columns);
            self.shape = ShapeCheck::default();
            profile.note_record();
            return Ok(());
        }
        if text.is_empty() {
            return Ok(());
        }
        let cells = self.columns.and_then(|columns| columns.split(&text));
        let Some(cells) = cells.filter(|cells| self.has_usual_quantity(cells)) else {
            skip_line(line, profile);
            return Ok(());
        };
        let indent = cells.symbol.chars().take_while(|letter| letter.is_whitespace()).count();
        let row = Row {
            indent,
            node: self.node(cells.symbol.trim_start(), indent, profile),
            inclusive: cells.inclusive.value,
            own: cells.own.map(|own| own.value),
            rounding: cells.inclusive.rounding + cells.own.map_or(0, |own| own.rounding),
            position: line.position,
        };
        self.shape.check(&row, cells.percent, self.outermost_frame == Some(indent))?;
        self.tree.push(row, profile)
    }

    /// Whether a row is weighed in the same thing as the rows before it.
    fn has_usual_quantity(&mut self, cells: &Cells<'_>) -> bool {
        let quantities = [cells.inclusive.quantity, cells.own.and_then(|own| own.quantity)];
        quantities.into_iter().flatten().all(|it| *self.quantity.get_or_insert(it) == it)
    }

    fn node(&mut self, label: &str, indent: usize, profile: &mut ProfileBuilder) -> Node {
        if self.outermost_frame.is_none_or(|outermost| indent <= outermost) {
            self.outermost_frame = None;
            if let Some(thread) = thread(label, &self.process) {
                return Node::Thread(profile.thread(thread));
            }
            if let Some(process) = process(label) {
                self.process = process.clone();
                return Node::Thread(profile.thread(process));
            }
            self.outermost_frame = Some(indent);
        }
        Node::Frame(profile.frame(Symbol::native(label)))
    }
}

/// `app (41)`
fn process(label: &str) -> Option<Thread> {
    let (name, pid) = label.strip_suffix(')')?.rsplit_once(" (")?;
    Some(Thread { pid: Some(pid.parse().ok()?), process: name.to_owned(), ..Thread::default() })
}

/// `Main Thread  0x2b`; later versions put the id in brackets.
fn thread(label: &str, process: &Thread) -> Option<Thread> {
    let (name, id) = label.rsplit_once(' ')?;
    let tid = i64::from_str_radix(id.trim_matches(['(', ')']).strip_prefix("0x")?, 16).ok()?;
    let name = name.trim_end().to_owned();
    let role = if name == "Main Thread" { ThreadRole::Main } else { ThreadRole::Unstated };
    Some(Thread { tid: Some(tid), name, role, ..process.clone() })
}
