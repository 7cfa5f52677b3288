//! The block of each function, as text.
//!
//! ```text
//! fl=(1) shop.py
//! fn=(1) order
//! 4 20
//! cfi=(1)
//! cfn=(2) price
//! calls=3 9
//! 6 70
//! ```

use std::io::{self, Write};

use hashbrown::HashMap;

use super::dictionary::{Dictionary, NameEntry, push_number};
use super::figures::Figures;
use super::names::Names;
use crate::analysis::{CallEdges, CallId, EdgeCosts};
use crate::formats::callgrind::marks::{FIRST_ENTRY, IDLE_FRAME, IDLE_SECTION};
use crate::model::{FrameId, FunctionId, Id, MetricId, Profile, SampleKey, StackId, Table};

const CHUNK_BYTES: usize = 32 << 10;
const HEADING_KEYS: [&str; 3] = ["ob=", "fl=", "fn="];
const CALLEE_KEYS: [&str; 3] = ["cob=", "cfi=", "cfn="];

pub(super) struct Body<'a> {
    profile: &'a Profile,
    edges: &'a CallEdges<'a>,
    names: Names,
    /// What has not been handed to the output yet.
    text: Vec<u8>,
}

impl<'a> Body<'a> {
    pub(super) fn new(profile: &'a Profile, edges: &'a CallEdges<'a>) -> Self {
        Self { profile, edges, names: Names::of(profile), text: Vec::new() }
    }

    pub(super) fn has_names_like_levels(&self) -> bool {
        self.names.has_names_like_levels
    }

    /// Writes the added functions. With `graph_totals`, the root calls the unknown caller at that
    /// cost; without, it makes that function's calls itself.
    pub(super) fn roots(&mut self, figures: &Figures, graph_totals: Option<&Vec<i64>>) {
        let unknown = |column: &EdgeCosts, id| column.from_unknown.get(id).copied().unwrap_or(0);
        self.heading(self.names.root());
        let Some(totals) = graph_totals else {
            return self.entries(figures, |column, id| column.from_root[id] + unknown(column, id));
        };
        self.entries(figures, |column, id| column.from_root[id]);
        self.callee(self.names.unknown_caller(), None, 1);
        self.costs(0, totals.iter().copied());
        self.heading(self.names.unknown_caller());
        self.entries(figures, unknown);
    }

    /// Writes the calls that an added function makes.
    fn entries(&mut self, figures: &Figures, cost: impl Fn(&EdgeCosts, FunctionId) -> i64) {
        for function in (0..self.profile.function_count()).map(FunctionId::from_index) {
            if figures.has_any(|column| cost(column, function)) {
                self.callee(function, None, figures.counts().map_or(0, |it| cost(it, function)));
                self.costs(0, figures.columns.iter().map(|column| cost(column, function)));
            }
        }
    }

    pub(super) fn functions(&mut self, figures: &Figures, out: &mut dyn Write) -> io::Result<()> {
        let profile = self.profile;
        let calls = &self.edges.calls;
        // Frames and calls are both sorted by the function that they are in.
        let frames: Vec<FrameId> = profile.frames.ids().collect();
        let function_of = |frame: FrameId| profile.frames[frame].function;
        let mut unwritten = calls.ids().peekable();
        for frames in frames.chunk_by(|&a, &b| function_of(a) == function_of(b)) {
            let function = function_of(frames[0]);
            // Viewers show no source for a function that has no line at all.
            let has_lines = frames.iter().any(|&frame| self.names.lines[frame] != 0);
            let definition = self.names.places[function].line;
            // The idle section has no block for a function that is not in it, and the other way round.
            let mut heading = Some(function);
            for &frame in frames {
                let line = if has_lines { self.names.lines[frame] } else { definition };
                if figures.has_any(|column| column.own[frame]) {
                    heading.take().into_iter().for_each(|function| self.heading(function));
                    self.costs(line, figures.columns.iter().map(|column| column.own[frame]));
                }
                while let Some(call) = unwritten.next_if(|&call| calls[call].site == frame) {
                    if figures.has_any(|column| column.calls[call]) {
                        heading.take().into_iter().for_each(|function| self.heading(function));
                        self.call(line, call, figures);
                    }
                }
            }
            self.flush_if_full(out)?;
        }
        self.cycle_closer(figures);
        self.flush(out)
    }

    fn cycle_closer(&mut self, figures: &Figures) {
        if figures.closing.is_empty() {
            return;
        }
        // Viewers would sum its calls if it had no caller. With this one, they show it at no cost.
        self.heading(self.names.cycle_closer());
        self.callee(self.names.cycle_closer(), None, 1);
        self.costs(0, figures.columns.iter().map(|_| 0));
        for &call in &figures.closing {
            self.call_at_level(0, call, None, figures);
        }
    }

    pub(super) fn idle_section(
        &mut self,
        figures: &Figures,
        events: &[MetricId],
        is_idle: impl Fn(SampleKey) -> bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        writeln!(self.text, "\n{IDLE_SECTION}")?;
        self.roots(figures, None);
        self.functions(figures, out)?;

        let profile = self.profile;
        let mut weights: HashMap<StackId, Vec<i64>> = HashMap::new();
        for (column, &metric) in events.iter().enumerate() {
            for (key, weight) in profile.samples.weights(metric).filter(|&(key, _)| is_idle(key)) {
                let sums = weights.entry(key.stack).or_default();
                sums.resize(column + 1, 0);
                sums[column] += weight;
            }
        }
        let mut leaves = Table::filled(0, profile.stacks.len());
        weights.keys().for_each(|&stack| leaves[stack] = 1);
        let leaves_below = profile.stacks.roll_up(leaves);
        let depths = profile.stacks.depths();
        for (stack, node) in profile.stacks.iter().filter(|&(stack, _)| leaves_below[stack] > 0) {
            self.identify(HEADING_KEYS, profile.leaf_function(stack), None);
            write!(self.text, "{IDLE_FRAME} {} ", depths[stack])?;
            self.costs(self.names.lines[node.frame], weights.remove(&stack).unwrap_or_default());
            self.flush_if_full(out)?;
        }
        self.flush(out)
    }

    fn heading(&mut self, function: FunctionId) {
        self.text.push(b'\n');
        self.identify(HEADING_KEYS, function, None);
    }

    fn call(&mut self, line: u32, call: CallId, figures: &Figures) {
        if figures.closing.contains(&call) {
            self.text.extend_from_slice(FIRST_ENTRY.as_bytes());
            self.text.push(b'\n');
        }
        self.call_at_level(line, call, figures.levels.get(&call).copied(), figures);
    }

    fn call_at_level(&mut self, line: u32, call: CallId, level: Option<u32>, figures: &Figures) {
        let count = figures.counts().map_or(0, |counts| counts.calls[call]);
        self.callee(self.edges.calls[call].callee, level, count);
        self.costs(line, figures.columns.iter().map(|column| column.calls[call]));
    }

    fn callee(&mut self, function: FunctionId, level: Option<u32>, count: i64) {
        self.identify(CALLEE_KEYS, function, level);
        self.text.extend_from_slice(b"calls=");
        // With `calls=0`, viewers take the cost of the call for the caller's own.
        push_number(&mut self.text, count.max(1));
        self.text.push(b' ');
        push_number(&mut self.text, self.names.places[function].line);
        self.text.push(b'\n');
    }

    /// Names a function, or with a level the stand-in for its recursive calls.
    fn identify(&mut self, keys: [&str; 3], function: FunctionId, level: Option<u32>) {
        let [object_key, file_key, name_key] = keys;
        let name = self.names.entry(function, level);
        let Names { objects, files, functions, places, has_objects, .. } = &mut self.names;
        let mut line = |key: &str, dictionary: &mut Dictionary, entry: NameEntry| {
            self.text.extend_from_slice(key.as_bytes());
            dictionary.push_reference(entry, &mut self.text);
            self.text.push(b'\n');
        };
        if *has_objects {
            line(object_key, objects, places[function].object);
        }
        line(file_key, files, places[function].file);
        line(name_key, functions, name);
    }

    fn costs(&mut self, line: u32, costs: impl IntoIterator<Item = i64>) {
        push_number(&mut self.text, line);
        for cost in costs {
            self.text.push(b' ');
            push_number(&mut self.text, cost);
        }
        self.text.push(b'\n');
    }

    fn flush_if_full(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.text.len() >= CHUNK_BYTES { self.flush(out) } else { Ok(()) }
    }

    fn flush(&mut self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.text)?;
        self.text.clear();
        Ok(())
    }
}
