//! The call tree of a report. It is nested as deeply as the stacks are, so nothing here recurses.
//!
//! ```text
//! {"function": "main", "file_path": "app.py", "line_no": 1, "time": 0.250000, "children": [...]}
//! {"identifier": "main\u0000app.py\u00001", "time": 0.250000, "children": [...]}
//! ```

use super::entry::Entry;
use super::seconds;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::shared::idle_stacks::IdleStacks;
use crate::input::json::Json;
use crate::input::number;
use crate::model::{Measure, Metric, ProfileBuilder, SampleKey, StackId, Unit};

/// A node, in a list that has parents first.
struct Node {
    parent: Option<usize>,
    entry: Entry,
    /// With its children at first, and without them once they have taken their shares.
    microseconds: i64,
    /// By how much the rounding of its time, and of its children's so far, can be off.
    rounding: i64,
    key: SampleKey,
}

/// A node whose object has not ended. Its members may come in any order.
#[derive(Default)]
struct OpenNode {
    index: usize,
    identifier: Option<String>,
    function: Option<String>,
    file: Option<String>,
    line: u32,
    microseconds: Option<i64>,
    is_among_children: bool,
}

pub(super) fn read(json: &mut Json<'_>, profile: &mut ProfileBuilder) -> Result<()> {
    let time = profile.declare(Metric::time(Unit::Microseconds, Measure::WallTime));
    if json.peek()? == Some(b'n') {
        return json.parse::<()>();
    }
    let mut nodes = parse(json, profile)?;
    let mut idle_stacks = IdleStacks::default();
    for index in 0..nodes.len() {
        let (earlier, [node, ..]) = nodes.split_at_mut(index) else { break };
        if let Some(parent) = node.parent.map(|parent| &mut earlier[parent]) {
            parent.rounding = parent.rounding.saturating_add(1);
            if node.microseconds - parent.microseconds > parent.rounding {
                profile.warn(Warning::repaired("shortened a call that outlasts its caller"));
            }
            let share = node.microseconds.min(parent.microseconds);
            node.rounding += node.microseconds - share;
            node.microseconds = share;
            parent.microseconds -= share;
            node.key = parent.key;
        }
        node.key = node.entry.on_top_of(node.key, &mut idle_stacks, profile);
    }
    let mut running = nodes.iter().filter(|node| node.microseconds > 0);
    running.try_for_each(|node| profile.add(node.key, &[(time, node.microseconds)]))
}

fn parse(json: &mut Json<'_>, profile: &mut ProfileBuilder) -> Result<Vec<Node>> {
    let mut nodes = Vec::new();
    let mut path = Vec::new();
    open(json, &mut nodes, &mut path, profile)?;
    while let Some(node) = path.last_mut() {
        if node.is_among_children {
            node.is_among_children = json.next_element()?;
            if node.is_among_children {
                open(json, &mut nodes, &mut path, profile)?;
            }
            continue;
        }
        match json.next_key()?.as_deref() {
            Some("identifier") => node.identifier = json.parse()?,
            Some("function") => node.function = json.parse()?,
            Some("file_path") => node.file = json.parse()?,
            // The node of a thread has the thread's address for a line.
            Some("line_no") => {
                let line = json.with_record(|record| Ok(number::decimal(record.bytes, 0)))?;
                node.line = line.and_then(|line| line.try_into().ok()).unwrap_or(0);
            }
            Some("time") => node.microseconds = Some(seconds(json, 6)?),
            Some("children") => {
                json.expect(b'[')?;
                node.is_among_children = true;
            }
            Some(_) => json.skip()?,
            None => {
                let (entry, microseconds) = (node.entry(profile).zip(node.microseconds))
                    .ok_or_else(|| {
                        json.expected("a function and a time in the frame before this")
                    })?;
                nodes[node.index].entry = entry;
                nodes[node.index].microseconds = microseconds;
                path.pop();
            }
        }
    }
    Ok(nodes)
}

/// Starts a child of the last node of `path`.
fn open(
    json: &mut Json<'_>,
    nodes: &mut Vec<Node>,
    path: &mut Vec<OpenNode>,
    profile: &ProfileBuilder,
) -> Result<()> {
    json.expect(b'{')?;
    limits::STACK_DEPTH.check(path.len())?;
    profile.budget().reserve(nodes, 1)?;
    let parent = path.last().map(|parent| parent.index);
    path.push(OpenNode { index: nodes.len(), ..OpenNode::default() });
    let key = StackId::ROOT.into();
    nodes.push(Node { parent, entry: Entry::Nothing, microseconds: 0, rounding: 0, key });
    Ok(())
}

impl OpenNode {
    fn entry(&self, profile: &mut ProfileBuilder) -> Option<Entry> {
        if let Some(identifier) = &self.identifier {
            return Some(Entry::parse(identifier, profile));
        }
        let file = self.file.as_deref().unwrap_or_default();
        Some(Entry::new(self.function.as_ref()?, file, self.line, 0, profile))
    }
}
