//! The call tree, heaviest branch first.
//!
//! ```text
//! main
//! serve             an only child is not indented
//! ├─ parse
//! │  lex
//! ├─ render
//! └─ [3 small branches of serve]
//! ```

use std::cmp::Reverse;
use std::io::{self, Write};

use hashbrown::HashMap;
use serde::Serialize;

use super::{Column, Costs, Grid, Layout, Page, Report, Style};
use super::{amount_cells, json, page_of_totals, position};
use crate::analysis::Cost;
use crate::base::error::{Error, Result};
use crate::base::redact;
use crate::base::warning::Warning;
use crate::model::{Children, FunctionId, Id, Profile, Symbol, Table, id};
use crate::symbols::brief_name;

/// The name of a node that sums small branches.
const SMALL_BRANCHES: &str = "[small branches]";
/// Deeper forks are indented no further, so that the text grows no faster than the tree.
const MOST_INDENTS: usize = 64;

/// What a [`Tree`] shows. Start from the default and set what should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TreeOptions {
    /// The branches of a node that are under this percentage of the total are summed in one.
    pub min_percent: f64,
}

impl Default for TreeOptions {
    fn default() -> Self {
        Self { min_percent: 1.0 }
    }
}

/// The call tree of one profile, over all its threads and in its default metric.
#[derive(Serialize)]
pub struct Tree<'a> {
    #[serde(flatten, serialize_with = "json::heading")]
    profile: &'a Profile,
    nodes: Vec<TreeNode<'a>>,
}

/// A function as it is reached by one path of calls, or the sum of some small branches.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct TreeNode<'a> {
    /// The function. A sum of small branches is named `[small branches]`.
    #[serde(flatten, serialize_with = "json::symbol")]
    pub symbol: Symbol<'a>,
    /// The number of nodes above it.
    pub depth: usize,
    /// Where its caller is among [`Tree::nodes`]. A root has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    /// The number of small branches that it is the sum of, if it is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branches: Option<usize>,
    /// Its costs. All the weight of small branches is their self cost, so self costs add up.
    #[serde(flatten)]
    pub costs: Costs<'a>,
}

id!(
    /// A node of the whole tree. The default is the root, which stands for no function.
    BranchId
);

/// A node of the whole tree, in which a function's running lines are not told apart.
#[derive(Clone, Copy, Default)]
struct Branch {
    parent: BranchId,
    function: FunctionId,
    own: i64,
    inclusive: i64,
    /// The sum of absolute weights in and below it, since those of a difference can cancel.
    size: i64,
}

/// What is still to be listed under some node.
enum Pending {
    Branch(BranchId),
    Small { count: usize, weight: i64 },
}

impl<'a> Tree<'a> {
    /// Lists the nodes in depth-first order.
    ///
    /// # Errors
    /// If the profile is a call graph. [`Transform::EstimateStacks`](crate::Transform) makes it fit.
    pub fn new(profile: &'a Profile, options: &TreeOptions) -> Result<Self> {
        if !profile.graph.is_empty() {
            return Err(Error::unsupported("a call tree needs stacks, and this is a call graph"));
        }
        let branches = branches(profile);
        let links = branches.iter().skip(1).map(|(id, branch)| (branch.parent, id));
        let children = Children::new(branches.len(), links.collect::<Vec<_>>().into_iter());
        let metric = profile.default_metric();
        // The margin keeps a branch of exactly that share, whichever way a float has rounded it.
        let least = metric.magnitude as f64 * options.min_percent / 100.0 * (1.0 - 1e-12);
        let below = |parent: BranchId| {
            let weighty = children.of(parent).iter().filter(|&&id| branches[id].size > 0);
            let (mut large, small): (Vec<BranchId>, Vec<BranchId>) =
                weighty.partition(|&&id| branches[id].size as f64 >= least);
            large.sort_by_key(|&id| (Reverse(branches[id].size), branches[id].function));
            let weight = small.iter().map(|&id| branches[id].inclusive).sum();
            let small =
                (!small.is_empty()).then_some(Pending::Small { count: small.len(), weight });
            large.into_iter().map(Pending::Branch).chain(small)
        };

        let mut nodes: Vec<TreeNode<'_>> = Vec::new();
        let mut pending: Vec<_> = below(BranchId::default()).rev().map(|it| (it, None)).collect();
        while let Some((next, parent)) = pending.pop() {
            let (symbol, own, inclusive, count) = match next {
                Pending::Small { count, weight } => {
                    (Symbol::native(SMALL_BRANCHES), weight, weight, Some(count))
                }
                Pending::Branch(id) => {
                    pending.extend(below(id).rev().map(|it| (it, Some(nodes.len()))));
                    let Branch { function, own, inclusive, .. } = branches[id];
                    (profile.symbol(function), own, inclusive, None)
                }
            };
            let inclusive = (!metric.counts_calls()).then_some(inclusive);
            let mut costs = Costs::default();
            costs.push(&metric.name, Cost { own: Some(own), inclusive });
            let depth = parent.map_or(0, |parent| nodes[parent].depth + 1);
            nodes.push(TreeNode { symbol, depth, parent, branches: count, costs });
        }
        Ok(Self { profile, nodes })
    }

    /// Every node, each before those below it, and siblings from the heaviest to the lightest.
    pub fn nodes(&self) -> &[TreeNode<'a>] {
        &self.nodes
    }

    /// The lines that come before each node's name.
    fn indentations(&self) -> Vec<String> {
        let mut large_children = vec![0_usize; self.nodes.len()];
        let mut last_child = vec![0; self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                large_children[parent] += usize::from(node.branches.is_none());
                last_child[parent] = at;
            }
        }
        let has_several_roots =
            self.nodes.iter().filter(|it| it.depth == 0 && it.branches.is_none()).count() > 1;
        let last_root = self.nodes.iter().rposition(|node| node.depth == 0);
        // For each node, what stands before its own name and before all that is below it.
        let mut lines: Vec<(String, String)> = Vec::with_capacity(self.nodes.len());
        for (at, node) in self.nodes.iter().enumerate() {
            let (above, is_fork, is_last) = match node.parent {
                Some(it) => (lines[it].1.as_str(), large_children[it] > 1, last_child[it] == at),
                None => ("", has_several_roots, last_root == Some(at)),
            };
            let [own, onward] = match (is_fork, is_last) {
                (false, _) => ["", ""],
                (true, false) => ["├─ ", "│  "],
                (true, true) => ["└─ ", "   "],
            };
            let onward = if above.chars().count() < 3 * MOST_INDENTS { onward } else { "" };
            lines.push((format!("{above}{own}"), format!("{above}{onward}")));
        }
        lines.into_iter().map(|(own, _)| own).collect()
    }

    /// The one row for the small branches of a node, or of each node of a chain from the bottom up.
    /// It names the caller, since a chain's indentation does not show that.
    fn small_branches(&self, sums: &[(&TreeNode<'_>, String)]) -> (String, Cost) {
        let count: usize = sums.iter().filter_map(|(node, _)| node.branches).sum();
        let noun = if count == 1 { "branch" } else { "branches" };
        let relation = if sums.len() == 1 { "of" } else { "below" };
        let caller = sums[sums.len() - 1].0.parent.map(|parent| self.nodes[parent].symbol.name);
        let name = match caller.map(|name| brief_name(&redact::name(name)).qualified) {
            Some(caller) => format!("[{count} small {noun} {relation} {caller}]"),
            None => format!("[{count} small {noun}]"),
        };
        let costs = || sums.iter().map(|(node, _)| node.costs.by_default(self.profile));
        let own = costs().map(|cost| cost.own).sum();
        (name, Cost { own, inclusive: costs().map(|cost| cost.inclusive).sum() })
    }
}

/// The whole tree, parents first.
fn branches(profile: &Profile) -> Table<BranchId, Branch> {
    let mut branches = Table::filled(Branch::default(), 1);
    let mut known: HashMap<(BranchId, FunctionId), BranchId> = HashMap::new();
    let branch_of = profile.stacks.derive(BranchId::default(), |parent, frame| {
        let function = profile.frames[frame].function;
        let new = || branches.push(Branch { parent, function, ..Branch::default() });
        *known.entry((parent, function)).or_insert_with(new)
    });
    for (key, weight) in profile.samples.weights(profile.default_metric) {
        let branch = &mut branches[branch_of[key.stack]];
        branch.own += weight;
        branch.inclusive += weight;
        branch.size += weight.abs();
    }
    for id in branches.ids().rev().filter(|id| id.index() > 0) {
        let Branch { parent, inclusive, size, .. } = branches[id];
        branches[parent].inclusive += inclusive;
        branches[parent].size += size;
    }
    branches
}

impl Report for Tree<'_> {
    fn write(&self, style: Style, out: &mut dyn Write) -> io::Result<()> {
        super::write_in_style(self, style, out)
    }
}

impl Layout for Tree<'_> {
    fn page(&self) -> Page {
        let row = |nodes: &[(&TreeNode<'_>, String)]| {
            let (node, indentation) = &nodes[0];
            let (name, cost) = match node.branches {
                Some(_) => self.small_branches(nodes),
                None => (node.symbol.name.to_owned(), node.costs.by_default(self.profile)),
            };
            let mut cells =
                [cost.inclusive, cost.own].map(|it| amount_cells(self.profile, it)).concat();
            cells.extend([format!("{indentation}{name}"), position(&node.symbol)]);
            cells
        };
        let mut columns = ["Inclusive", "%", "Self", "%"].map(Column::Number).to_vec();
        columns.extend([Column::Function("Function"), Column::Path("Position")]);
        let nodes: Vec<_> = self.nodes.iter().zip(self.indentations()).collect();
        let groups =
            nodes.chunk_by(|a, b| a.0.branches.is_some() && b.0.branches.is_some() && a.1 == b.1);
        let rows = groups.map(row).collect();
        let mut page = page_of_totals(self.profile);
        page.grids.push(Grid { title: "Call tree".to_owned(), columns, rows });
        page
    }

    fn warnings(&self) -> &[Warning] {
        self.profile.warnings()
    }
}
