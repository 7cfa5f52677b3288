//! The bars of a flame graph: which frames are wide enough to draw, and where.

use std::collections::BTreeSet;

use crate::analysis::{LabelId, LabelTree, NodeId};
use crate::base::error::Result;
use crate::base::text::printable;
use crate::base::{limits, redact};
use crate::model::{Children, FrameKind, Table};

/// What frames must share to be drawn as one bar.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Label {
    pub(super) text: String,
    pub(super) role: Role,
}

/// Keeps the kernel's `read` apart from the library's, and a thread from a function of its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Role {
    Thread,
    Kernel,
    Function,
}

impl Label {
    /// A thread's root has no kind.
    pub(super) fn new(text: &str, kind: Option<FrameKind>) -> Self {
        let (text, role) = match kind {
            None => (redact::thread_name(text), Role::Thread),
            Some(FrameKind::Kernel) => (redact::name(text), Role::Kernel),
            Some(_) => (redact::name(text), Role::Function),
        };
        Self { text: printable(&text).into_owned(), role }
    }
}

/// What a bar stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    /// The whole profile.
    All,
    /// The roots that are each too narrow to draw.
    NarrowRoots,
    Frame(LabelId),
}

/// One rectangle. In a list of them, each comes before those that stand on it.
#[derive(Clone, Copy)]
pub(super) struct Bar {
    pub(super) subject: Subject,
    /// The number of bars between it and the base. The bar of the whole profile has none.
    pub(super) row: usize,
    /// The weight to the left of it.
    pub(super) start: i64,
    pub(super) weight: i64,
    pub(super) change: Option<Change>,
}

/// The bars of a picture.
pub(super) struct Bars {
    pub(super) list: Vec<Bar>,
    /// Some frames were too narrow to draw, and their weight is in their parents.
    pub(super) omits_frames: bool,
}

impl Bars {
    /// Leaves the colour of a change to the bars with these labels alone.
    pub(super) fn show_change_of(&mut self, labels: &BTreeSet<LabelId>) {
        for bar in &mut self.list {
            let is_shown = matches!(bar.subject, Subject::Frame(label) if labels.contains(&label));
            if let Some(change) = &mut bar.change {
                change.is_noise = !is_shown;
            }
        }
    }
}

/// How a bar of a differential graph differs from the old profile.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub(super) old_weight: i64,
    /// The growth of the part that no drawn callee covers.
    pub(super) own_growth: i64,
    /// Several runs have shown that noise explains it.
    is_noise: bool,
}

impl Change {
    /// The growth that its colour shows.
    pub(super) fn coloured_growth(self) -> i64 {
        if self.is_noise { 0 } else { self.own_growth }
    }
}

/// The order of the bars that stand on one bar.
#[derive(Clone, Copy)]
pub(super) enum Order {
    /// A function keeps its place from one profile to the next.
    ByName,
    HeaviestFirst,
}

/// The inclusive weights of a node.
#[derive(Clone, Copy)]
struct Totals {
    new: i64,
    old: Option<i64>,
    /// The old weight without callees that are gone, which were no cost of the node's own.
    old_that_remains: i64,
}

/// The tree's first metric gives the widths, and its second, if any, the old weights. A frame under
/// `least_weight` is left out, and its weight stays in its parent.
pub(super) fn merged(tree: &LabelTree<Label>, least_weight: i64, order: Order) -> Result<Bars> {
    let totals = totals(tree);
    let wide_links = tree.links().filter(|&(_, child)| totals[child].new >= least_weight);
    let children = Children::new(tree.len(), wide_links);
    let mut bars = Vec::new();
    let mut pending = vec![(NodeId::ROOT, 0, 0)];
    let mut callees = Vec::new();
    while let Some((node, row, start)) = pending.pop() {
        callees.clear();
        callees.extend_from_slice(children.of(node));
        callees.sort_unstable_by_key(|&callee| match order {
            Order::ByName => (0, tree.label(callee)),
            Order::HeaviestFirst => (-totals[callee].new, tree.label(callee)),
        });
        let growth = |node: NodeId| totals[node].new - totals[node].old_that_remains;
        let change = totals[node].old.map(|old_weight| Change {
            old_weight,
            is_noise: false,
            own_growth: growth(node) - callees.iter().map(|&callee| growth(callee)).sum::<i64>(),
        });
        let subject =
            if node == NodeId::ROOT { Subject::All } else { Subject::Frame(tree.label_id(node)) };
        bars.push(Bar { subject, row, start, weight: totals[node].new, change });
        limits::DRAWN_FRAMES.check(bars.len())?;
        let mut end = start + callees.iter().map(|&callee| totals[callee].new).sum::<i64>();
        for &callee in callees.iter().rev() {
            end -= totals[callee].new;
            pending.push((callee, row + 1, end));
        }
    }
    let covered: i64 = children.of(NodeId::ROOT).iter().map(|&root| totals[root].new).sum();
    let weight = totals[NodeId::ROOT].new - covered;
    if weight >= least_weight {
        bars.push(Bar {
            subject: Subject::NarrowRoots,
            row: 1,
            start: covered,
            weight,
            change: None,
        });
    }
    let omits_frames = totals.values().any(|totals| (1..least_weight).contains(&totals.new));
    Ok(Bars { list: bars, omits_frames })
}

fn totals(tree: &LabelTree<Label>) -> Table<NodeId, Totals> {
    let own = |node| {
        let mut weights = tree.weights(node);
        let new = weights.next().unwrap_or(0);
        let old = weights.next();
        Totals { new, old, old_that_remains: old.unwrap_or(0) }
    };
    let mut totals: Table<NodeId, Totals> = tree.nodes().map(own).collect();
    for (parent, child) in tree.links().rev() {
        let callee = totals[child];
        let caller = &mut totals[parent];
        caller.new += callee.new;
        caller.old = caller.old.zip(callee.old).map(|(own, more)| own + more);
        if callee.new != 0 {
            caller.old_that_remains += callee.old_that_remains;
        }
    }
    totals
}
