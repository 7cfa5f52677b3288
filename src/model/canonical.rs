//! Sorting a profile's tables by content, and dropping what no weight refers to.

use super::graph::{Call, CallGraph};
use super::profile::Profile;
use super::samples::{LabelSetId, RowId, SampleKey};
use super::stacks::{Children, StackId, StackNode, Stacks};
use super::symbol::{Frame, FrameId, FunctionId};
use super::table::{Id, Table};
use super::thread::ThreadId;
use crate::base::error::Result;
use crate::base::limits;

/// A new numbering for the rows of a table that are in use.
struct Renumbering<I> {
    /// The old id of each new row.
    old_ids: Vec<I>,
    /// The new id of each old row. That of an unused row means nothing.
    new_ids: Table<I, I>,
}

impl<I: Id> Renumbering<I> {
    fn by_key<K: Ord>(used: &Table<I, bool>, key: impl Fn(I) -> K) -> Self {
        Self::by_keys(used, key, |_| ())
    }

    /// The second key is made only to settle a tie, so that the sort need not move it around.
    fn by_keys<K: Ord, L: Ord>(
        used: &Table<I, bool>,
        first: impl Fn(I) -> K,
        second: impl Fn(I) -> L,
    ) -> Self {
        let mut keyed: Vec<(K, I)> =
            used.ids().filter(|&id| used[id]).map(|id| (first(id), id)).collect();
        keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| second(a.1).cmp(&second(b.1))));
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

/// A table of this length, which is true at the given ids.
fn marked<I: Id>(len: usize, ids: impl Iterator<Item = I>) -> Table<I, bool> {
    let mut used = Table::filled(false, len);
    ids.for_each(|id| used[id] = true);
    used
}

/// For each row of each table, whether some weight refers to it.
struct Used {
    rows: Table<RowId, bool>,
    stacks: Table<StackId, bool>,
    frames: Table<FrameId, bool>,
    functions: Table<FunctionId, bool>,
    threads: Table<ThreadId, bool>,
    label_sets: Table<LabelSetId, bool>,
}

impl Used {
    fn of(profile: &Profile) -> Self {
        let Profile { samples, graph, .. } = profile;
        let rows = marked(samples.len(), samples.values().map(|(row, ..)| row));
        let keys = || samples.rows().filter(|&(row, _)| rows[row]).map(|(_, key)| key);

        let mut stacks = marked(profile.stacks.len(), keys().map(|key| key.stack));
        let mut frames = marked(profile.frames.len(), graph.own.keys().map(|&(frame, _)| frame));
        let listed = graph.inclusive.keys().map(|&(function, _)| function);
        let mut functions = marked(profile.functions.len(), listed);
        for (call, _) in graph.calls.keys() {
            frames[call.site] = true;
            functions[call.callee] = true;
        }
        for (stack, node) in profile.stacks.iter().rev() {
            if stacks[stack] {
                stacks[node.parent] = true;
                frames[node.frame] = true;
            }
        }
        for (_, frame) in profile.frames.iter().filter(|&(id, _)| frames[id]) {
            functions[frame.function] = true;
        }
        Self {
            functions,
            threads: marked(profile.threads.len(), keys().map(|key| key.thread)),
            label_sets: marked(profile.label_sets.len(), keys().map(|key| key.labels)),
            rows,
            stacks,
            frames,
        }
    }
}

/// The profile in its one canonical form, in which equal content means equal ids.
pub(super) fn sorted(mut old: Profile) -> Result<Profile> {
    let used = Used::of(&old);
    let samples = &old.samples;
    let graph = &old.graph;
    let functions =
        Renumbering::by_keys(&used.functions, |id| old.symbol(id).name, |id| old.symbol(id));
    let function_of = |id: FrameId| functions.new_ids[old.frames[id].function];
    let frames = Renumbering::by_keys(&used.frames, function_of, |id| old.site(id));
    let all_mappings = Table::filled(true, old.mappings.len());
    let mappings = Renumbering::by_key(&all_mappings, |id| &old.mappings[id]);
    let threads = Renumbering::by_key(&used.threads, |id| &old.threads[id]);
    let label_sets = Renumbering::by_key(&used.label_sets, |id| &old.label_sets[id]);
    let (stacks, new_stack_ids) = depth_first(&old.stacks, &used.stacks, &frames.new_ids)?;
    let new_key = |row| {
        let SampleKey { stack, thread, labels } = samples.key(row);
        SampleKey {
            stack: new_stack_ids[stack],
            thread: threads.new_ids[thread],
            labels: label_sets.new_ids[labels],
        }
    };
    let rows = Renumbering::by_key(&used.rows, new_key);

    old.samples.keys = rows.table(new_key);
    for column in old.samples.columns.values_mut() {
        *column = column.renumbered(rows.old_ids.len(), |row| rows.new_ids[row]);
    }

    if let Some(timeline) = &mut old.timeline {
        timeline.join_blocks();
        timeline.retain_mut(|moment| {
            let is_used = used.rows[moment.row];
            moment.row = rows.new_ids[moment.row];
            is_used
        });
    }
    for address in old.addresses.values_mut() {
        address.mapping = address.mapping.map(|id| mappings.new_ids[id]);
    }
    let new_call = |call: Call| Call {
        site: frames.new_ids[call.site],
        callee: functions.new_ids[call.callee],
        ..call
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
    let mut stacks = Stacks::default();
    let mut new_ids = Table::filled(StackId::ROOT, old.len());
    // Each stack that is yet to be numbered: its new node, its old id and its depth.
    let mut pending: Vec<(StackNode, StackId, u32)> = Vec::new();
    let mut visited = StackId::ROOT;
    let mut depth = 0;
    loop {
        let parent = new_ids[visited];
        let first = pending.len();
        let node = |child| StackNode { parent, frame: new_frames[old.node(child).frame] };
        pending.extend(children.of(visited).iter().map(|&child| (node(child), child, depth + 1)));
        pending[first..].sort_unstable_by_key(|(node, ..)| std::cmp::Reverse(node.frame));
        let Some((node, next, next_depth)) = pending.pop() else { return Ok((stacks, new_ids)) };
        limits::STACK_DEPTH.check(next_depth)?;
        new_ids[next] = stacks.0.push(node);
        visited = next;
        depth = next_depth;
    }
}
