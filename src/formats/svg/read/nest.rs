//! Working out which rectangle stands on which, since nothing in the XML nests.

use std::ops::Range;

use super::scan::{Drawing, Rect};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::formats::svg::faces::ALL;
use crate::model::{ProfileBuilder, apportion};

/// More than the error of a float, and less than the finest step to which any tool rounds an edge.
const SLACK: f64 = 1e-6;
/// How many rectangles that meet at one point are tried as a frame's parent.
const MOST_CANDIDATES: usize = 16;

/// A rectangle in its place in the tree. The root is first, and parents come before children.
pub(super) struct Node {
    /// Its index among the rectangles.
    pub(super) rect: usize,
    /// The index of the node that it stands on.
    pub(super) parent: usize,
    /// Its weight less that of its children.
    pub(super) own_weight: i64,
}

pub(super) fn nest(drawing: &Drawing, profile: &mut ProfileBuilder) -> Result<Vec<Node>> {
    let rects = &drawing.rects;
    let mut order: Vec<usize> = (0..rects.len()).collect();
    let place = |at: usize| [-rects[at].y, rects[at].left, rects[at].right];
    order.sort_by(|&a, &b| place(a).partial_cmp(&place(b)).unwrap_or(std::cmp::Ordering::Equal));
    let mut rows: Vec<&[usize]> = order.chunk_by(|&a, &b| rects[a].y == rects[b].y).collect();
    if grows_down(drawing, &rows)? {
        rows.reverse();
    }
    let root = Node { rect: rows[0][0], parent: 0, own_weight: rects[rows[0][0]].weight };
    let mut tree = Tree { rects, nodes: vec![root] };
    let mut parents = 0..1;
    for row in &rows[1..] {
        tree.add_row(row, parents.clone(), profile);
        parents = parents.end..tree.nodes.len();
    }
    Ok(tree.nodes)
}

/// The root is alone in the bottom row or, in an icicle graph, in the top one.
fn grows_down(drawing: &Drawing, rows_from_bottom: &[&[usize]]) -> Result<bool> {
    let root_of = |row: Option<&&[usize]>| match row.copied() {
        Some(&[only]) => Some(&drawing.rects[only]),
        _ => None,
    };
    let is_root = |rect: &&Rect| rect.name == ALL || rect.name == "all samples";
    let bottom = root_of(rows_from_bottom.first()).filter(is_root);
    let top = root_of(rows_from_bottom.last()).filter(is_root);
    match (bottom, top) {
        // A function that is itself named `all` can end a chain.
        (Some(_), Some(top)) => Ok(top.is_marked_whole || drawing.fact("downwards").is_some()),
        (Some(_), None) => Ok(false),
        (None, Some(_)) => Ok(true),
        (None, None) => Err(Error::malformed(format!(
            "the picture has no root frame `{ALL}`, so it is cut off or is no flame graph"
        ))),
    }
}

struct Tree<'a> {
    rects: &'a [Rect],
    nodes: Vec<Node>,
}

impl Tree<'_> {
    fn add_row(&mut self, row: &[usize], parents: Range<usize>, profile: &mut ProfileBuilder) {
        let first = self.nodes.len();
        for &at in row {
            let rect = &self.rects[at];
            match self.parent_of(rect, parents.clone()) {
                Some(parent) => {
                    let left_over = self.nodes[parent].own_weight.saturating_sub(rect.weight);
                    self.nodes[parent].own_weight = left_over;
                    self.nodes.push(Node { rect: at, parent, own_weight: rect.weight });
                }
                None => profile.warn(
                    Warning::skipped("skipped a frame that stands on none").at(rect.position),
                ),
            }
        }
        let (above, children) = self.nodes.split_at_mut(first);
        for siblings in children.chunk_by_mut(|a, b| a.parent == b.parent) {
            let parent = &mut above[siblings[0].parent];
            if parent.own_weight < 0 {
                let position = self.rects[parent.rect].position;
                profile.warn(fit_within(parent, siblings).at(position));
            }
        }
    }

    /// The node that covers the rectangle's middle. Where rounding has left some with no width,
    /// several do, and the one that has the weight for it is taken.
    fn parent_of(&self, rect: &Rect, parents: Range<usize>) -> Option<usize> {
        let middle = f64::midpoint(rect.left, rect.right);
        let rect_of = |node: &Node| &self.rects[node.rect];
        let row = &self.nodes[parents.clone()];
        let end = parents.start + row.partition_point(|it| rect_of(it).left <= middle + SLACK);
        let covers = |&at: &usize| rect_of(&self.nodes[at]).right >= middle - SLACK;
        let mut candidates = (parents.start..end).rev().take(MOST_CANDIDATES).take_while(covers);
        let has_room = |&at: &usize| self.nodes[at].own_weight >= rect.weight;
        candidates.clone().find(has_room).or_else(|| candidates.next())
    }
}

/// Takes from children what they have beyond their parent. Counts that were scaled and then rounded
/// one by one can each be over by one; anything more is damage.
fn fit_within(parent: &mut Node, children: &mut [Node]) -> Warning {
    let excess = parent.own_weight.saturating_neg();
    let weights: Vec<i64> = children.iter().map(|child| child.own_weight).collect();
    let sum = weights.iter().fold(0_i64, |sum, &weight| sum.saturating_add(weight));
    for (child, weight) in children.iter_mut().zip(apportion((sum - excess).max(0), &weights)) {
        child.own_weight = weight;
    }
    parent.own_weight = 0;
    if excess <= children.len() as i64 {
        Warning::repaired("rounded the counts of frames down, so that they fit their parent")
    } else {
        Warning::skipped("skipped weight that frames have beyond the one that they stand on")
    }
}
