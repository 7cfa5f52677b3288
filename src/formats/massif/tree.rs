//! The tree of one snapshot. It is inverted: the root is the allocator, and a row's children are
//! its callers. Each row says how many children follow, and has their bytes too.

use std::ops::Range;

use bstr::ByteSlice;

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::text::from_bytes;
use crate::formats::shared::valgrind_stack::{self, Location};
use crate::input::number;
use crate::model::{MetricId, ProfileBuilder, StackId, Symbol, UNLISTED};

/// One line: `n2: 20200 0x1091D2: report (store.c:11)`.
pub(super) struct Row<'a> {
    children: u64,
    bytes: i64,
    label: &'a [u8],
}

impl<'a> Row<'a> {
    pub(super) fn parse(line: &'a [u8]) -> Result<Option<Self>> {
        let fields = || {
            let (children, rest) = line.strip_prefix(b"n")?.split_once_str(": ")?;
            let (bytes, label) = rest.split_once_str(" ")?;
            Some((number::integer(children)?, bytes, label))
        };
        let Some((children, bytes, label)) = fields() else { return Ok(None) };
        Ok(number::weight(bytes)?.map(|bytes| Self { children, bytes, label }))
    }

    /// Whether the label ends as labels do, for a line that may be cut.
    pub(super) fn has_whole_label(&self) -> bool {
        [")", "???", "etc.", "Bytes", "Blocks"].iter().any(|end| self.label.ends_with_str(end))
    }
}

struct Node {
    /// The root's is zero.
    depth: usize,
    /// Its bytes, less those of its children so far.
    own_bytes: i64,
    missing_children: u64,
    label: Range<usize>,
}

/// Labels stay text until a tree is chosen, since most trees never are.
#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    labels: String,
    /// The nodes that have children still to come, outermost first.
    open: Vec<usize>,
}

impl Tree {
    pub(super) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub(super) fn is_whole(&self) -> bool {
        !self.is_empty() && self.open.is_empty()
    }

    /// The label of the root, which says what the bytes are.
    pub(super) fn title(&self) -> &str {
        self.nodes.first().map_or("", |root| &self.labels[root.label.clone()])
    }

    /// Whether a row can be the next. One that is not shows that another is lost.
    pub(super) fn has_room_for(&self, row: &Row<'_>) -> bool {
        let parent = self.open.last().map(|&parent| &self.nodes[parent]);
        parent.map_or(self.is_empty(), |parent| row.bytes <= parent.own_bytes)
    }

    pub(super) fn push(&mut self, row: &Row<'_>, budget: &Budget) -> Result<()> {
        let mut depth = 0;
        if let Some(&parent) = self.open.last() {
            let parent = &mut self.nodes[parent];
            depth = parent.depth + 1;
            parent.own_bytes -= row.bytes;
            parent.missing_children -= 1;
            if parent.missing_children == 0 {
                self.open.pop();
            }
        }
        if row.children > 0 {
            self.open.push(self.nodes.len());
        }
        let start = self.labels.len();
        self.labels.push_str(&from_bytes(row.label));
        let label = start..self.labels.len();
        budget.hold(size_of::<Node>() + label.len())?;
        self.nodes.push(Node {
            depth,
            own_bytes: row.bytes,
            missing_children: row.children,
            label,
        });
        Ok(())
    }

    /// Adds each row's own bytes to the stack that runs from that row to the root.
    pub(super) fn add_to(&self, metric: MetricId, profile: &mut ProfileBuilder) -> Result<()> {
        let unlisted = profile.frame(Symbol::native(UNLISTED));
        let unlisted = profile.stack(StackId::ROOT, unlisted);
        let mut path: Vec<Location> = Vec::new();
        for node in &self.nodes {
            let label = &self.labels[node.label.clone()];
            let is_below_threshold = label.starts_with("in ") && label.contains(" threshold");
            path.truncate(node.depth.saturating_sub(1));
            if node.depth > 0 && !is_below_threshold {
                path.push(Location::parse(label, profile));
            }
            if node.own_bytes > 0 {
                let has_lost_callers = is_below_threshold || node.missing_children > 0;
                let base = if has_lost_callers { unlisted } else { StackId::ROOT };
                profile.budget().hold(size_of_val(&path[..]))?;
                let stack = valgrind_stack::stack(base, &path, profile);
                profile.add(stack, &[(metric, node.own_bytes)])?;
            }
        }
        Ok(())
    }
}
