//! Sorting a profile's tables by content, and dropping what no weight refers to.
//!
//! Tables can be far larger than the processor's cache. So the work is done in passes whose steps do
//! not wait for each other, and by counting where that can stand in for comparing.

mod code;
mod text_order;
mod tree;
mod used;

use self::code::Code;
use self::used::Used;
use super::children::Children;
use super::profile::Profile;
use super::renumbering::Renumbering;
use super::samples::SampleKey;
use crate::base::error::Result;

/// The profile in its one canonical form, in which equal content means equal ids.
pub(super) fn sorted(profile: Profile) -> Result<Profile> {
    let used = Used::of(&profile, &profile);
    let code = Code::sorted(&profile, &used);
    assemble(profile, code, &used)
}

/// Like [`sorted`], for weights that refer to the frames of another profile, which is finished.
pub(super) fn sorted_over(weights: Profile, finished: &Profile) -> Result<Profile> {
    let used = Used::of(&weights, finished);
    assemble(weights, Code::pruned(finished, &used), &used)
}

fn assemble(mut profile: Profile, code: Code, used: &Used) -> Result<Profile> {
    let ids = code.move_into(&mut profile);
    profile.graph.renumber(&ids.functions, &ids.frames)?;

    let new_stacks;
    (profile.stacks, new_stacks) = tree::depth_first(&profile.stacks, &used.stacks, &ids.frames)?;
    let threads = Renumbering::by_key(&used.threads, |id| &profile.threads[id]);
    profile.threads = threads.table(|id| std::mem::take(&mut profile.threads[id]));
    let label_sets = Renumbering::by_key(&used.label_sets, |id| &profile.label_sets[id]);
    profile.label_sets = label_sets.table(|id| std::mem::take(&mut profile.label_sets[id]));

    let keys = &mut profile.samples.keys;
    for row in used.rows.marked() {
        let SampleKey { stack, thread, labels } = keys[row];
        keys[row] = SampleKey {
            stack: new_stacks[stack],
            thread: threads.new_ids[thread],
            labels: label_sets.new_ids[labels],
        };
    }
    let links = used.rows.marked().map(|row| (keys[row].stack, row));
    let order =
        Children::new(profile.stacks.len(), links).sorted_by(|&a, &b| keys[a].cmp(&keys[b]));
    let rows = Renumbering::new(keys.len(), order.into_vec());
    *keys = rows.table(|row| keys[row]);
    for column in profile.samples.columns.values_mut() {
        *column = column.renumbered(keys.len(), |row| rows.new_ids[row]);
    }
    if let Some(timeline) = &mut profile.timeline {
        timeline.join_blocks();
        timeline.retain_mut(|moment| {
            let is_used = used.rows[moment.row];
            moment.row = rows.new_ids[moment.row];
            is_used
        });
    }
    Ok(profile)
}
