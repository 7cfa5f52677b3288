//! The tree that folded text and flame graphs show: stacks merged wherever their labels agree.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::limits;
use crate::model::labels;
use crate::model::{
    FrameId, FrameKind, Id, Interner, MetricId, Profile, StackId, Table, ThreadId, id,
};

id!(pub(crate) NodeId);
id!(pub(crate) LabelId);

impl NodeId {
    pub(crate) const ROOT: Self = Self(0);
}

/// The labels of a profile's frames and thread roots.
pub(crate) struct Labels<T = String> {
    pub(crate) texts: Table<LabelId, T>,
    pub(crate) of_frames: Table<FrameId, LabelId>,
    pub(crate) of_threads: Table<ThreadId, Option<LabelId>>,
}

impl<T: Hash + Eq> Labels<T> {
    /// `render` makes a label fit the format. It gets no kind for a thread's root.
    pub(crate) fn new(
        profile: &Profile,
        mut render: impl FnMut(&str, Option<FrameKind>) -> T,
    ) -> Self {
        let mut texts = Table::default();
        let mut interner = Interner::default();
        let mut intern = |label: &str, kind| interner.intern(&mut texts, render(label, kind));
        let functions = labels::of_functions(profile);
        let of_frames = profile
            .frames
            .values()
            .map(|frame| intern(&functions[frame.function], Some(frame.kind)))
            .collect();
        let roots = labels::thread_roots(profile);
        let of_threads =
            roots.values().map(|root| root.as_deref().map(|root| intern(root, None))).collect();
        Self { texts, of_frames, of_threads }
    }
}

/// A node for each distinct path of labels, under a root that has no label.
pub(crate) struct LabelTree<T = String> {
    pub(crate) labels: Labels<T>,
    /// Each node's parent and label, parents first.
    nodes: Table<NodeId, (NodeId, LabelId)>,
    /// Self weights, for each metric that was asked for.
    columns: Vec<Table<NodeId, i64>>,
}

impl<T: Hash + Eq> LabelTree<T> {
    /// The tree of the samples that have weight in any of these metrics. See [`Labels::new`].
    pub(crate) fn merged(
        profile: &Profile,
        metrics: &[MetricId],
        render: impl FnMut(&str, Option<FrameKind>) -> T,
    ) -> Result<Self> {
        let labels = Labels::new(profile, render);
        let mut grower = Grower::new(profile, &labels.of_frames);
        let mut columns = vec![Table::<NodeId, i64>::default(); metrics.len()];
        let has_weight =
            |row| metrics.iter().any(|&metric| profile.samples.value(row, metric) != 0);
        let mut rows: Vec<_> = profile.samples.rows().filter(|&(row, _)| has_weight(row)).collect();
        rows.sort_by_key(|(_, key)| labels.of_threads[key.thread]);
        for (row, key) in rows {
            let node = grower.node_for(labels.of_threads[key.thread], key.stack);
            limits::ROOTED_NODES.check(grower.nodes.len())?;
            for (column, &metric) in columns.iter_mut().zip(metrics) {
                *column.grown_to(node) += profile.samples.value(row, metric);
            }
        }
        let nodes = grower.nodes;
        for column in &mut columns {
            column.grown_to(NodeId::from_index(nodes.len() - 1));
        }
        Ok(Self { labels, nodes, columns })
    }

    /// The number of nodes, the root included.
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    #[cfg(feature = "svg")]
    pub(crate) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.ids()
    }

    #[cfg(feature = "svg")]
    pub(crate) fn label_id(&self, node: NodeId) -> LabelId {
        self.nodes[node].1
    }

    /// Every (parent, child) pair, parents first.
    pub(crate) fn links(&self) -> impl DoubleEndedIterator<Item = (NodeId, NodeId)> + Clone {
        (1..self.len()).map(NodeId::from_index).map(|node| (self.nodes[node].0, node))
    }

    #[inline]
    pub(crate) fn label(&self, node: NodeId) -> &T {
        &self.labels.texts[self.nodes[node].1]
    }

    /// The node's self weight in each metric.
    #[inline]
    pub(crate) fn weights(&self, node: NodeId) -> impl Iterator<Item = i64> {
        self.columns.iter().map(move |column| column[node])
    }
}

impl LabelTree {
    /// A line per node makes the text of a deep chain grow with the square of its depth.
    pub(crate) fn check_spelled_out_size(&self) -> Result<()> {
        let mut lines: Table<NodeId, (u32, u32)> = Table::filled((0, 0), self.len());
        let mut frames = 0_u64;
        for (parent, node) in self.links() {
            let (depth, bytes) = lines[parent];
            let bytes = bytes as usize + self.label(node).len() + 1;
            limits::RECORD_BYTES.check(bytes)?;
            lines[node] = (depth + 1, bytes as u32);
            frames += u64::from(depth + 1) * u64::from(self.weights(node).any(|it| it != 0));
        }
        limits::OUTPUT_FRAMES.check(frames)
    }
}

/// Adds stacks to the tree, one thread root after another.
struct Grower<'a> {
    profile: &'a Profile,
    labels_of_frames: &'a Table<FrameId, LabelId>,
    nodes: Table<NodeId, (NodeId, LabelId)>,
    /// Most nodes have one child, which this finds without hashing. The root stands for none.
    first_child: Table<NodeId, NodeId>,
    later_children: HashMap<(NodeId, LabelId), NodeId>,
    /// The node of each stack, and the thread root under which that holds.
    known: Table<StackId, Option<(NodeId, NodeId)>>,
    /// The part of the current stack that has no nodes yet, innermost first.
    unplaced: Vec<StackId>,
}

impl<'a> Grower<'a> {
    fn new(profile: &'a Profile, labels_of_frames: &'a Table<FrameId, LabelId>) -> Self {
        Self {
            profile,
            labels_of_frames,
            nodes: Table::filled(Default::default(), 1),
            first_child: Table::filled(NodeId::ROOT, 1),
            later_children: HashMap::new(),
            known: Table::filled(None, profile.stacks.len()),
            unplaced: Vec::new(),
        }
    }

    fn node_for(&mut self, root: Option<LabelId>, mut stack: StackId) -> NodeId {
        let base = root.map_or(NodeId::ROOT, |label| self.child(NodeId::ROOT, label));
        let mut node = loop {
            match self.known[stack] {
                _ if stack == StackId::ROOT => break base,
                Some((node, under)) if under == base => break node,
                _ => self.unplaced.push(stack),
            }
            stack = self.profile.stacks.node(stack).parent;
        };
        while let Some(stack) = self.unplaced.pop() {
            node = self.child(node, self.labels_of_frames[self.profile.stacks.node(stack).frame]);
            self.known[stack] = Some((node, base));
        }
        node
    }

    fn child(&mut self, parent: NodeId, label: LabelId) -> NodeId {
        let first = self.first_child[parent];
        let new = NodeId::from_index(self.nodes.len());
        let child = if first == NodeId::ROOT {
            self.first_child[parent] = new;
            new
        } else if self.nodes[first].1 == label {
            first
        } else {
            *self.later_children.entry((parent, label)).or_insert(new)
        };
        if child == new {
            self.nodes.push((parent, label));
            self.first_child.push(NodeId::ROOT);
        }
        child
    }
}
