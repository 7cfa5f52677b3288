//! Sorting a profile's tables by content, and dropping what no weight refers to.

use super::graph::{Call, CallGraph};
use super::profile::Profile;
use super::samples::SampleKey;
use super::stacks::{Children, StackId, StackNode, Stacks};
use super::symbol::{Frame, FrameId};
use super::table::{Id, Table};
use crate::base::error::Result;
use crate::base::limits;

/// A new numbering for the rows of a table that are in use.
struct Renumbering<I> {
    old_ids: Vec<I>,
    new_ids: Table<I, I>,
}

impl<I: Id> Renumbering<I> {
    fn by_key<K: Ord>(used: &Table<I, bool>, key: impl Fn(I) -> K) -> Self {
        let mut keyed: Vec<(K, I)> =
            used.ids().filter(|&id| used[id]).map(|id| (key(id), id)).collect();
        keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let old_ids: Vec<I> = keyed.into_iter().map(|(_, id)| id).collect();
        let mut new_ids = Table::filled(I::from_index(0), used.len());
        for (new, &old) in old_ids.iter().enumerate() {
            new_ids[old] = I::from_index(new);
        }
        Self { old_ids, new_ids }
    }

    fn table<T>(&self, row: impl FnMut(I) -> T) -> Table<I, T> {
        self.old_ids.iter().copied().map(row).collect()
    }
}

fn marked<I: Id>(len: usize, ids: impl Iterator<Item = I>) -> Table<I, bool> {
    let mut used = Table::filled(false, len);
    ids.for_each(|id| used[id] = true);
    used
}

pub(super) fn sorted(mut old: Profile) -> Result<Profile> {
    let (samples, graph) = (&old.samples, &old.graph);
    let used_rows = marked(samples.len(), samples.values().map(|(row, ..)| row));
    let keys = || samples.rows().filter(|&(row, _)| used_rows[row]).map(|(_, key)| key);
    let calls = || graph.calls.keys().map(|(call, _)| call);

    let mut used_stacks = marked(old.stacks.len(), keys().map(|key| key.stack));
    let mut used_frames = marked(
        old.frames.len(),
        graph.own.keys().map(|key| key.0).chain(calls().map(|call| call.site)),
    );
    for (stack, node) in old.stacks.iter().rev() {
        if used_stacks[stack] {
            used_stacks[node.parent] = true;
            used_frames[node.frame] = true;
        }
    }
    let running =
        old.frames.iter().filter(|&(id, _)| used_frames[id]).map(|(_, frame)| frame.function);
    let listed = graph.inclusive.keys().map(|key| key.0).chain(calls().map(|call| call.callee));
    let used_functions = marked(old.functions.len(), running.chain(listed));
    let used_threads = marked(old.threads.len(), keys().map(|key| key.thread));
    let used_labels = marked(old.label_sets.len(), keys().map(|key| key.labels));

    let functions = Renumbering::by_key(&used_functions, |id| old.symbol(id));
    let frames = Renumbering::by_key(&used_frames, |id| {
        (functions.new_ids[old.frames[id].function], old.site(id))
    });
    let all_mappings = Table::filled(true, old.mappings.len());
    let mappings = Renumbering::by_key(&all_mappings, |id| &old.mappings[id]);
    let threads = Renumbering::by_key(&used_threads, |id| &old.threads[id]);
    let label_sets = Renumbering::by_key(&used_labels, |id| &old.label_sets[id]);
    let (stacks, new_stack_ids) = depth_first(&old.stacks, &used_stacks, &frames.new_ids)?;
    let new_key = |row| {
        let SampleKey { stack, thread, labels } = samples.key(row);
        SampleKey {
            stack: new_stack_ids[stack],
            thread: threads.new_ids[thread],
            labels: label_sets.new_ids[labels],
        }
    };
    let rows = Renumbering::by_key(&used_rows, new_key);

    old.samples.keys = rows.table(new_key);
    for column in old.samples.columns.values_mut() {
        *column = column.renumbered(rows.old_ids.len(), |row| rows.new_ids[row]);
    }

    if let Some(timeline) = &mut old.timeline {
        timeline.join_blocks();
        timeline.retain_mut(|moment| {
            let used = used_rows[moment.row];
            moment.row = rows.new_ids[moment.row];
            used
        });
    }
    for address in old.addresses.values_mut() {
        address.mapping = address.mapping.map(|id| mappings.new_ids[id]);
    }
    let new_call = |call: Call| Call {
        site: frames.new_ids[call.site],
        callee: functions.new_ids[call.callee],
    };
    Ok(Profile {
        functions: functions.table(|id| old.functions[id]),
        frames: frames.table(|id| Frame {
            function: functions.new_ids[old.frames[id].function],
            ..old.frames[id]
        }),
        mappings: mappings.table(|id| old.mappings[id].clone()),
        stacks,
        threads: threads.table(|id| old.threads[id].clone()),
        label_sets: label_sets.table(|id| old.label_sets[id].clone()),
        graph: CallGraph {
            own: graph
                .own
                .iter()
                .map(|(&(id, metric), &cost)| ((frames.new_ids[id], metric), cost))
                .collect(),
            inclusive: graph
                .inclusive
                .iter()
                .map(|(&(id, metric), &cost)| ((functions.new_ids[id], metric), cost))
                .collect(),
            calls: graph
                .calls
                .iter()
                .map(|(&(call, metric), &cost)| ((new_call(call), metric), cost))
                .collect(),
        },
        ..old
    })
}

/// The used stacks in depth-first order with siblings by frame, and the new id of each old one.
fn depth_first(
    old: &Stacks,
    used: &Table<StackId, bool>,
    new_frames: &Table<FrameId, FrameId>,
) -> Result<(Stacks, Table<StackId, StackId>)> {
    let links =
        old.iter().filter(|&(stack, _)| used[stack]).map(|(stack, node)| (node.parent, stack));
    let children = Children::new(old.len(), links);
    let (mut stacks, mut new_ids) = (Stacks::default(), Table::filled(StackId::ROOT, old.len()));
    let mut pending: Vec<(StackNode, StackId, u32)> = Vec::new();
    let (mut visited, mut depth) = (StackId::ROOT, 0);
    loop {
        let (parent, first) = (new_ids[visited], pending.len());
        let node = |child| StackNode { parent, frame: new_frames[old.node(child).frame] };
        pending.extend(children.of(visited).iter().map(|&child| (node(child), child, depth + 1)));
        pending[first..].sort_unstable_by_key(|(node, ..)| std::cmp::Reverse(node.frame));
        let Some((node, next, next_depth)) = pending.pop() else { return Ok((stacks, new_ids)) };
        limits::STACK_DEPTH.check(next_depth)?;
        new_ids[next] = stacks.0.push(node);
        (visited, depth) = (next, next_depth);
    }
}
