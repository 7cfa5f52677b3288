//! Writing one line per stack, in byte order.

use std::cmp::Ordering;
use std::io::Write;

use super::line::is_stack;
use crate::analysis::{LabelTree, NodeId};
use crate::base::error::Result;
use crate::formats::api::{DiffJob, Job};
use crate::input::log_prefix;
use crate::model::labels::{SPACE_STAND_IN, safe_label};
use crate::model::{Children, MetricId, Profile};

pub(crate) fn write(job: &mut Job<'_>) -> Result<()> {
    write_columns(job.profile, &[job.profile.default_metric], job.out)
}

/// Writes `stack before after`, as differential flame graph tools take it.
pub(super) fn write_diff(job: &mut DiffJob<'_>) -> Result<()> {
    let overlay = job.overlay;
    write_columns(&overlay.profile, &[overlay.before, overlay.after], job.out)
}

/// A node stands for two runs of lines, which need not be adjacent: `f 1`, `f2 1`, `f;g 1`.
/// Its own line comes first, as a space sorts before a semicolon.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    OwnLine,
    Subtree,
}

/// Whether a line with this root would be read as a shell's, a log's or JSON: `$ make`,
/// `12:00:01 tick`, `{"nodes": []}`. A blank before it prevents that, and reading drops the blank.
fn starts_other_text(root: &[u8]) -> bool {
    !is_stack(root) || matches!(root, [b'{', b'"', ..] | [b'[', b'{', ..])
}

fn write_columns(profile: &Profile, metrics: &[MetricId], out: &mut dyn Write) -> Result<()> {
    let tree = LabelTree::merged(profile, metrics, |function, _| safe_label(function))?;
    tree.check_spelled_out_size()?;
    let children = Children::new(tree.len(), tree.links());
    let ending = |node: NodeId, part: Part, text: &mut Vec<u8>| match part {
        Part::Subtree => text.push(b';'),
        Part::OwnLine => {
            for weight in tree.weights(node) {
                text.push(b' ');
                text.extend_from_slice(itoa::Buffer::new().format(weight).as_bytes());
            }
            text.push(b'\n');
        }
    };
    let order = |a: (NodeId, Part), b: (NodeId, Part)| -> Ordering {
        if a.0 == b.0 {
            return a.1.cmp(&b.1);
        }
        let first = tree.label(a.0).as_bytes();
        let second = tree.label(b.0).as_bytes();
        let shared = first.len().min(second.len());
        first[..shared].cmp(&second[..shared]).then_with(|| {
            let [mut first, mut second] = [first, second].map(|label| label[shared..].to_vec());
            ending(a.0, a.1, &mut first);
            ending(b.0, b.1, &mut second);
            first.cmp(&second)
        })
    };

    let mut roots: Vec<&[u8]> =
        children.of(NodeId::ROOT).iter().map(|&root| tree.label(root).as_bytes()).collect();
    roots.sort_unstable();
    let are_all_prefixed = log_prefix::of_all(roots.into_iter()).is_some();

    let mut line = Vec::new();
    let mut pending = vec![(NodeId::ROOT, Part::Subtree, 0)];
    while let Some((node, part, prefix)) = pending.pop() {
        if node != NodeId::ROOT {
            line.truncate(prefix);
            let label = tree.label(node).as_bytes();
            if prefix == 0 && (are_all_prefixed || starts_other_text(label)) {
                line.extend_from_slice(SPACE_STAND_IN.as_bytes());
            }
            line.extend_from_slice(label);
            ending(node, part, &mut line);
        }
        if part == Part::OwnLine {
            out.write_all(&line)?;
            continue;
        }
        let first = pending.len();
        for &child in children.of(node) {
            if !children.of(child).is_empty() {
                pending.push((child, Part::Subtree, line.len()));
            }
            if tree.weights(child).any(|weight| weight != 0) {
                pending.push((child, Part::OwnLine, line.len()));
            }
        }
        if children.of(node).len() > 1 {
            pending[first..].sort_unstable_by(|a, b| order((b.0, b.1), (a.0, a.1)));
        }
    }
    Ok(())
}
