//! Numbering stacks depth first, from the sizes of their subtrees and with no walk.

use crate::base::error::Result;
use crate::base::limits;
use crate::model::children::Children;
use crate::model::stacks::{StackId, StackNode, Stacks};
use crate::model::symbol::FrameId;
use crate::model::table::{Id, Table};

/// The used stacks in depth-first order with siblings by frame, and the new id of each old one.
pub(super) fn depth_first(
    old: &Stacks,
    used: &Table<StackId, bool>,
    new_frames: &Table<FrameId, FrameId>,
) -> Result<(Stacks, Table<StackId, StackId>)> {
    let nodes = old.iter().filter(|&(stack, _)| used[stack]);
    let mut sizes: Table<StackId, u32> = Table::filled(1, old.len());
    nodes.clone().rev().for_each(|(stack, node)| sizes[node.parent] += sizes[stack]);
    let count = sizes[StackId::ROOT] as usize;

    // A stack comes as far after its parent as the subtrees of its earlier siblings are large.
    let links = nodes.clone().map(|(stack, node)| (new_frames[node.frame], (stack, node.parent)));
    let mut passed: Table<StackId, u32> = Table::filled(1, old.len());
    let mut distances = sizes;
    for (stack, parent) in Children::new(new_frames.len(), links).into_vec() {
        let size = std::mem::replace(&mut distances[stack], passed[parent]);
        passed[parent] += size;
    }
    drop(passed);

    let mut new_ids = Table::filled(StackId::ROOT, old.len());
    for (stack, node) in nodes.clone() {
        new_ids[stack] =
            StackId::from_index(new_ids[node.parent].index() + distances[stack] as usize);
    }
    drop(distances);
    let mut stacks = Stacks(Table::filled(StackNode::default(), count));
    for (stack, StackNode { parent, frame }) in nodes {
        stacks.0[new_ids[stack]] = StackNode { parent: new_ids[parent], frame: new_frames[frame] };
    }
    limits::STACK_DEPTH.check(stacks.depths().into_values().max().unwrap_or(0))?;
    Ok((stacks, new_ids))
}
