//! Finding the cycles of a call graph, and an order in which callees come before their callers.
//!
//! This is Tarjan's algorithm with a stack of its own. That of petgraph recurses, which a long chain
//! of calls would overflow, and its Kosaraju takes twice as long.

use super::children::Children;
use super::symbol::FunctionId;
use super::table::{Table, id};

id!(
    /// A cycle of mutually recursive functions, or one function that is in no cycle.
    pub(crate) GroupId
);

/// The place of a function that the search has not reached, and of one whose group is known.
const UNSEEN: u32 = u32::MAX - 1;
const GROUPED: u32 = u32::MAX;

/// The groups of a call graph, numbered callees first.
pub(crate) struct Cycles {
    pub(crate) group_of: Table<FunctionId, GroupId>,
    /// The number of functions in each group.
    pub(crate) sizes: Table<GroupId, u32>,
    /// The functions of each group in turn.
    pub(super) callees_first: Vec<FunctionId>,
}

/// A function on the path of the search.
struct Step<'a> {
    place: u32,
    /// The lowest place that its calls so far lead back to.
    lowest: u32,
    unfollowed: std::slice::Iter<'a, FunctionId>,
}

impl Cycles {
    /// `calls` gives each caller and callee.
    pub(crate) fn of(
        functions: usize,
        calls: impl Iterator<Item = (FunctionId, FunctionId)> + Clone,
    ) -> Self {
        let callees = Children::new(functions, calls);
        let mut cycles = Self {
            group_of: Table::filled(GroupId::default(), functions),
            sizes: Table::default(),
            callees_first: Vec::with_capacity(functions),
        };
        // The functions that have been reached and have no group yet, and the place of each there.
        let mut open: Vec<FunctionId> = Vec::new();
        let mut places = Table::filled(UNSEEN, functions);
        // The search starts from a made-up caller of all functions.
        let all: Vec<FunctionId> = places.ids().collect();
        let mut path = vec![Step { place: UNSEEN, lowest: 0, unfollowed: all.iter() }];
        while let Some(step) = path.last_mut() {
            match step.unfollowed.next() {
                Some(&callee) if places[callee] == UNSEEN => {
                    let place = open.len() as u32;
                    open.push(callee);
                    places[callee] = place;
                    path.push(Step { place, lowest: place, unfollowed: callees[callee].iter() });
                }
                Some(&callee) => step.lowest = step.lowest.min(places[callee]),
                None if step.lowest == step.place => {
                    let members = &open[step.place as usize..];
                    members.iter().for_each(|&member| places[member] = GROUPED);
                    cycles.add(members);
                    open.truncate(step.place as usize);
                    path.pop();
                }
                None => {
                    let lowest = step.lowest;
                    path.pop();
                    if let Some(caller) = path.last_mut() {
                        caller.lowest = caller.lowest.min(lowest);
                    }
                }
            }
        }
        cycles
    }

    fn add(&mut self, members: &[FunctionId]) {
        let group = self.sizes.push(members.len() as u32);
        for &member in members {
            self.group_of[member] = group;
            self.callees_first.push(member);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::Id;

    const FUNCTIONS: usize = 12;

    proptest! {
        #![proptest_config(crate::model::seeded())]

        #[test]
        fn functions_share_a_group_if_each_reaches_the_other(
            calls in prop::collection::vec((0..FUNCTIONS, 0..FUNCTIONS), 0..24),
        ) {
            let mut reaches = [[false; FUNCTIONS]; FUNCTIONS];
            (0..FUNCTIONS).for_each(|at| reaches[at][at] = true);
            for &(from, to) in calls.iter().cycle().take(calls.len() * FUNCTIONS) {
                reaches.iter_mut().for_each(|row| row[to] |= row[from]);
            }
            let id = FunctionId::from_index;
            let cycles = Cycles::of(FUNCTIONS, calls.iter().map(|&(from, to)| (id(from), id(to))));
            for (a, b) in (0..FUNCTIONS).flat_map(|a| (0..FUNCTIONS).map(move |b| (a, b))) {
                let order = cycles.group_of[id(a)].cmp(&cycles.group_of[id(b)]);
                prop_assert_eq!(order.is_eq(), reaches[a][b] && reaches[b][a]);
                prop_assert!(order.is_ge() || !reaches[a][b]);
            }
            prop_assert_eq!(cycles.callees_first.len(), FUNCTIONS);
            prop_assert!(cycles.callees_first.is_sorted_by_key(|&id| cycles.group_of[id]));
        }
    }
}
