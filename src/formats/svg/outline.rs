//! The frames that are wide enough to draw, from left to right. The weight of the others stays in
//! their parent, so inferno never sees the many thousands that it would only throw away.

use crate::analysis::sequence::Sequence;
use crate::analysis::{LabelId, LabelTree, Labels, NodeId};
use crate::base::error::Result;
use crate::base::limits;
use crate::model::{Children, Profile, StackId, Table, ThreadId};

/// A stretch of the graph's width over which one frame is on top.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    /// The number of frames below it, which are those of the stretches before.
    pub(super) depth: usize,
    /// `None` where not even a root is wide enough.
    pub(super) label: Option<LabelId>,
    pub(super) width: i64,
    /// In a differential graph, the weight that it had before.
    pub(super) before: i64,
}

/// The tree's first metric gives the widths, and its second, if any, the weights before.
pub(super) fn merged(tree: &LabelTree, least: i64) -> Result<Vec<Stretch>> {
    let own_weights = |node| {
        let mut weights = tree.weights(node);
        [(); 2].map(|()| weights.next().unwrap_or(0))
    };
    let mut totals: Table<NodeId, [i64; 2]> = tree.nodes().map(own_weights).collect();
    for (parent, child) in tree.links().rev() {
        // What is gone was no cost of its caller's own, and must not colour it.
        if totals[child][0] != 0 {
            totals[parent] = [0, 1].map(|metric| totals[parent][metric] + totals[child][metric]);
        }
    }
    let children =
        Children::new(tree.len(), tree.links().filter(|&(_, child)| totals[child][0] >= least));
    let (mut stretches, mut pending) = (Vec::new(), vec![(NodeId::ROOT, 0_usize)]);
    while let Some((node, level)) = pending.pop() {
        let drawn = children.of(node);
        let [width, before] = [0, 1].map(|metric| {
            totals[node][metric] - drawn.iter().map(|&child| totals[child][metric]).sum::<i64>()
        });
        let label = (node != NodeId::ROOT).then(|| tree.label_id(node));
        stretches.push(Stretch { depth: level.saturating_sub(1), label, width, before });
        limits::DRAWN_FRAMES.check(stretches.len())?;
        let first = pending.len();
        pending.extend(drawn.iter().map(|&child| (child, level + 1)));
        pending[first..].sort_unstable_by(|a, b| tree.label(b.0).cmp(tree.label(a.0)));
    }
    // What is too narrow at the root goes last, out of the way.
    stretches.rotate_left(1);
    Ok(stretches)
}

/// Each thread's samples in turn, merged only where neighbours agree.
pub(super) fn in_time_order(
    profile: &Profile,
    labels: &Labels,
    sequences: &Table<ThreadId, Sequence>,
    least: i64,
) -> Result<Vec<Stretch>> {
    check_walked_frames(profile, sequences)?;
    let mut chart = Chart { least, ..Chart::default() };
    let (mut path, mut previous) = (Vec::new(), None);
    for (thread, sequence) in sequences.iter() {
        for (stack, weight) in sequence.iter() {
            if previous.replace((thread, stack)) != Some::<(ThreadId, StackId)>((thread, stack)) {
                path.clear();
                path.extend(
                    profile.stacks.frames_leaf_first(stack).map(|frame| labels.of_frames[frame]),
                );
                path.extend(labels.of_threads[thread]);
                let shared = chart
                    .open
                    .iter()
                    .zip(path.iter().rev())
                    .take_while(|(open, label)| open.label == **label)
                    .count();
                chart.close_down_to(shared);
                path.iter().rev().skip(shared).for_each(|&label| chart.enter(label));
            }
            chart.now += weight;
            chart.widen(weight);
            limits::DRAWN_FRAMES.check(chart.stretches.len())?;
        }
    }
    chart.close_down_to(0);
    Ok(chart.stretches)
}

/// A chart walks the whole stack of each sample that differs from the one before.
fn check_walked_frames(profile: &Profile, sequences: &Table<ThreadId, Sequence>) -> Result<()> {
    let mut previous = None;
    let stacks = sequences.values().flat_map(Sequence::iter).map(|(stack, _)| stack);
    let changes = stacks.filter(|&stack| previous.replace(stack) != Some(stack));
    profile.stacks.check_frames_of(changes)
}

#[derive(Default)]
struct Chart {
    least: i64,
    stretches: Vec<Stretch>,
    open: Vec<OpenFrame>,
    now: i64,
}

struct OpenFrame {
    label: LabelId,
    start: i64,
    first_stretch: usize,
}

impl Chart {
    fn enter(&mut self, label: LabelId) {
        self.open.push(OpenFrame { label, start: self.now, first_stretch: self.stretches.len() });
        self.stretches.push(Stretch {
            depth: self.open.len() - 1,
            label: Some(label),
            width: 0,
            before: 0,
        });
    }

    fn close_down_to(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some(closed) = self.open.pop()
        {
            let width = self.now - closed.start;
            if width < self.least {
                self.stretches.truncate(closed.first_stretch);
                self.widen(width);
            }
        }
    }

    /// Gives more width to the innermost open frame.
    fn widen(&mut self, width: i64) {
        let (depth, label) =
            (self.open.len().saturating_sub(1), self.open.last().map(|open| open.label));
        match self.stretches.last_mut() {
            Some(last) if (last.depth, last.label) == (depth, label) => last.width += width,
            _ => self.stretches.push(Stretch { depth, label, width, before: 0 }),
        }
    }
}
