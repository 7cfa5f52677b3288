//! The calls that close a cycle without being recursive, as where one stack has `a;b` and another
//! `b;a`. KCachegrind sets a file's inclusive costs aside for every function in a cycle.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::analysis::{CallEdges, CallId, EdgeCosts};
use crate::model::{Children, Entry, FunctionId, Profile, Table};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    Open,
    Done,
}

/// First entries without which the others form no cycle. The search follows the costliest calls
/// first, so those that it finds leading back are mostly cheap. The first column sets that order.
pub(super) fn closing_calls(
    profile: &Profile,
    edges: &CallEdges<'_>,
    columns: &[&EdgeCosts],
) -> BTreeSet<CallId> {
    let caller = |call: CallId| profile.frames[edges.calls[call].site].function;
    let mut calls: Vec<CallId> = edges.calls.ids().collect();
    calls.retain(|&call| {
        edges.calls[call].entry != Entry::Again
            && edges.calls[call].callee != caller(call)
            && columns.iter().any(|column| column.calls[call] != 0)
    });
    calls.sort_by_key(|&call| Reverse(columns[0].calls[call]));
    let functions = profile.function_count();
    let outgoing = Children::new(functions, calls.iter().map(|&call| (caller(call), call)));

    let mut visits: Table<FunctionId, Visit> = Table::filled(Visit::NotYet, functions);
    let mut closing = BTreeSet::new();
    for start in calls.iter().map(|&call| caller(call)) {
        if visits[start] != Visit::NotYet {
            continue;
        }
        visits[start] = Visit::Open;
        let mut path = vec![(start, outgoing[start].iter())];
        while let Some((function, unfollowed)) = path.last_mut() {
            let Some(&call) = unfollowed.next() else {
                visits[*function] = Visit::Done;
                path.pop();
                continue;
            };
            let callee = edges.calls[call].callee;
            match visits[callee] {
                Visit::NotYet => {
                    visits[callee] = Visit::Open;
                    path.push((callee, outgoing[callee].iter()));
                }
                Visit::Open => _ = closing.insert(call),
                Visit::Done => {}
            }
        }
    }
    closing
}
