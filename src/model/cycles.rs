//! Finding the cycles of a call graph, and an order in which callees come before their callers.

use std::iter::{Copied, Rev};
use std::ops::Range;
use std::slice::Iter;

use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::visit::{
    GraphBase, GraphRef, IntoNeighbors, IntoNeighborsDirected, IntoNodeIdentifiers, Visitable,
};

use super::children::Children;
use super::symbol::FunctionId;
use super::table::{Id, Table, id};

id!(
    /// A cycle of mutually recursive functions, or one function that is in no cycle.
    pub(crate) GroupId
);

/// The groups of a call graph, numbered callees first.
pub(crate) struct Cycles {
    pub(crate) group_of: Table<FunctionId, GroupId>,
    /// The number of functions in each group.
    pub(crate) sizes: Table<GroupId, u32>,
    /// The functions of each group in turn.
    pub(super) callees_first: Vec<FunctionId>,
}

impl Cycles {
    /// `calls` gives each caller and callee.
    pub(crate) fn of(
        functions: usize,
        calls: impl Iterator<Item = (FunctionId, FunctionId)> + Clone,
    ) -> Self {
        let number = |function: FunctionId| function.index() as u32;
        let callees = Children::new(functions, calls.clone().map(|(from, to)| (from, number(to))));
        let callers = Children::new(functions, calls.map(|(from, to)| (to, number(from))));
        let mut cycles = Self {
            group_of: Table::filled(GroupId::default(), functions),
            sizes: Table::default(),
            callees_first: Vec::with_capacity(functions),
        };
        for members in kosaraju_scc(Graph { functions, callers: &callers, callees: &callees }) {
            let group = cycles.sizes.push(members.len() as u32);
            for member in members.into_iter().map(|it| FunctionId::from_index(it as usize)) {
                cycles.group_of[member] = group;
                cycles.callees_first.push(member);
            }
        }
        cycles
    }
}

/// petgraph's own graphs keep each node's edges in a linked list, which is slow to follow.
#[derive(Clone, Copy)]
struct Graph<'a> {
    functions: usize,
    callers: &'a Children<FunctionId, u32>,
    callees: &'a Children<FunctionId, u32>,
}

type Neighbors<'a> = Copied<Rev<Iter<'a, u32>>>;

impl GraphBase for Graph<'_> {
    type EdgeId = ();
    type NodeId = u32;
}

impl GraphRef for Graph<'_> {}

impl IntoNodeIdentifiers for Graph<'_> {
    type NodeIdentifiers = Range<u32>;

    fn node_identifiers(self) -> Range<u32> {
        0..self.functions as u32
    }
}

impl<'a> IntoNeighbors for Graph<'a> {
    type Neighbors = Neighbors<'a>;

    fn neighbors(self, node: u32) -> Neighbors<'a> {
        self.neighbors_directed(node, Direction::Outgoing)
    }
}

impl<'a> IntoNeighborsDirected for Graph<'a> {
    type NeighborsDirected = Neighbors<'a>;

    fn neighbors_directed(self, node: u32, direction: Direction) -> Neighbors<'a> {
        let lists = if direction == Direction::Outgoing { self.callees } else { self.callers };
        lists[FunctionId::from_index(node as usize)].iter().rev().copied()
    }
}

impl Visitable for Graph<'_> {
    type Map = <DiGraph<(), ()> as Visitable>::Map;

    fn visit_map(&self) -> Self::Map {
        Self::Map::with_capacity(self.functions)
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}
