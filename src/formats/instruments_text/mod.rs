mod amount;

use self::amount::{Amount, Quantity};
use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::shared::indented_tree::{IndentedTree, Node, Row};
use crate::base::error::{Error, Result};
use crate::base::limits::NameBudget;
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::input::lines::{Line, Lines};
use crate::model::{Metric, ProfileBuilder, Symbol, Thread, ThreadRole, Unit};

pub(super) const FORMAT: Format = Format {
    name: "instruments-text",
    summary: "an Instruments call tree, from Edit > Deep Copy",
    page: include_str!("../../../formats/instruments-text.md"),
    keeps: &[Detail::Stacks, Detail::Threads],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

const WEIGHT_HEADINGS: [&str; 4] = ["Weight", "Running Time", "Bytes Used", "Cycles"];

/// Where the weights are among a row's cells.
#[derive(Clone, Copy)]
struct Columns {
    inclusive: usize,
    /// With the unit that its heading gives, if any.
    own: Option<(usize, &'static str)>,
}

impl Columns {
    /// `Weight⇥Self Weight⇥⇥Symbol Name`
    fn of_heading(line: &str) -> Option<Self> {
        let (cells, symbol) = line.trim().rsplit_once('\t')?;
        let cells =
            symbol.trim().starts_with("Symbol Name").then(|| cells.split('\t').map(str::trim))?;
        let inclusive = cells.clone().position(|cell| WEIGHT_HEADINGS.contains(&cell))?;
        let own = cells.enumerate().find_map(|(at, cell)| match cell {
            "Self (ms)" => Some((at, "ms")),
            "Self" if line.contains("Running Time") => Some((at, "ms")),
            "Self" | "Self Weight" | "Self Bytes" | "Self Cycles" => Some((at, "")),
            _ => None,
        });
        Some(Self { inclusive, own })
    }

    /// `17.0ms    0.3%⇥1⇥ ⇥    parse()` gives both weights and the indented name.
    fn split(self, line: &str) -> Option<(Amount, Option<Amount>, &str)> {
        let (cells, symbol) = line.trim_start().rsplit_once('\t')?;
        let amount = |(at, unit)| Amount::parse(cells.split('\t').nth(at)?, unit);
        let own = match self.own {
            Some(column) => Some(amount(column)?),
            None => None,
        };
        Some((amount((self.inclusive, ""))?, own, symbol))
    }
}

fn detect(probe: &Probe<'_>) -> Match {
    let mut lines = probe.lines().filter(|line| line.contains(&b'\t')).flat_map(str::from_utf8);
    Match::Certain.when(lines.any(|line| Columns::of_heading(line).is_some()))
}

#[derive(Default)]
struct Parser {
    columns: Option<Columns>,
    quantity: Option<Quantity>,
    tree: IndentedTree,
    process: Thread,
    names: NameBudget,
    /// The indentation of the outermost open function, below which no row is a thread.
    outermost_frame: Option<usize>,
    /// The indentation and rounding of the previous row, if it is outermost and owns all its weight.
    previous_leaf: Option<(usize, i64)>,
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let (mut lines, mut parser) = (Lines::new(input), Parser::default());
    while let Some(line) = lines.next_line()? {
        parser.read_line(line, profile).map_err(|error| error.at(line.position))?;
    }
    let weights = parser.tree.finish(profile);
    let size = |unit: Unit| unit.nanoseconds().unwrap_or(1);
    let fits = |&unit: &Unit| weights.iter().all(|(_, weight)| weight % size(unit) == 0);
    let (name, unit) = match parser.quantity {
        Some(Quantity::Nanoseconds) | None => {
            let coarser = [Unit::Milliseconds, Unit::Microseconds].into_iter().find(fits);
            (Metric::TIME, coarser.unwrap_or(Unit::Nanoseconds))
        }
        Some(Quantity::Bytes) => ("size", Unit::Bytes),
        Some(Quantity::Cycles) => ("cycles", Unit::Count),
    };
    let metric = profile.metric(name, unit);
    weights.iter().try_for_each(|&(key, weight)| profile.add(key, &[(metric, weight / size(unit))]))
}

impl Parser {
    fn read_line(&mut self, line: Line<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        let text = line.text();
        if let Some(columns) = Columns::of_heading(&text) {
            self.columns = Some(columns);
            return Ok(());
        }
        if text.is_empty() {
            return Ok(());
        }
        let row = self.columns.and_then(|columns| columns.split(&text));
        let row = row.filter(|&(inclusive, own, _)| {
            let mut quantities =
                [Some(inclusive), own].into_iter().flat_map(|amount| amount?.quantity);
            quantities.all(|quantity| *self.quantity.get_or_insert(quantity) == quantity)
        });
        let Some((inclusive, own, symbol)) = row else {
            let warning = if line.terminated {
                Warning::skipped("skipped a line that is not a row of the call tree")
            } else {
                Warning::cut_off("skipped the last line, which is cut off")
            };
            self.tree.lose_line(warning.at(line.position), profile);
            return Ok(());
        };
        let label = symbol.trim_start();
        let indent = symbol.chars().take_while(|c| c.is_whitespace()).count();
        self.names.spend(self.process.process.len())?;
        let row = Row {
            indent,
            node: self.node(label, indent, profile),
            inclusive: inclusive.value,
            own: own.map(|own| own.value),
            rounding: inclusive.rounding + own.map_or(0, |own| own.rounding),
            position: line.position,
        };
        self.refuse_inverted(&row)?;
        self.tree.push(row, profile)
    }

    /// In an inverted tree an outermost function owns all its weight, yet has its callers
    /// beneath it. Read as callees, they would count it twice.
    fn refuse_inverted(&mut self, row: &Row) -> Result<()> {
        let is_beneath = self
            .previous_leaf
            .take()
            .is_some_and(|(indent, rounding)| indent < row.indent && row.inclusive > rounding);
        if is_beneath {
            return Err(Error::unsupported(
                "the call tree is inverted; turn off Invert Call Tree and copy it again",
            ));
        }
        if self.outermost_frame == Some(row.indent) && row.own == Some(row.inclusive) {
            self.previous_leaf = Some((row.indent, row.rounding));
        }
        Ok(())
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
