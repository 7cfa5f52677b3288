//! Writing one line per stack, in byte order.

use std::cmp::Ordering;
use std::io::Write;

use super::{NO_BREAK_SPACE, is_count};
use crate::error::Result;
use crate::model::{Children, MetricId, Profile};
use crate::output::{Job, LabelTree, NodeId};
use crate::text::printable;

/// The format has no escapes, so whatever its readers would trip on is replaced.
pub(crate) fn safe_label(label: &str) -> String {
    let mut label = printable(label).trim().replace(';', ":");
    if let Some((name, number)) = label.rsplit_once(' ')
        && is_count(number.as_bytes())
    {
        label = format!("{name}{NO_BREAK_SPACE}{number}");
    }
    match label.as_bytes() {
        [] => label.push_str(crate::model::UNKNOWN),
        // At the start of a line these would make it a comment.
        [b'#'] | [b'#', b' ' | b'#' | b'!', ..] => label.replace_range(..1, "\u{ff03}"),
        _ => {}
    }
    label
}

pub(crate) fn write(job: &mut Job<'_>) -> Result<()> {
    write_columns(job.profile, &[job.profile.default_metric], job.out)
}

/// Writes `stack before after`, as differential flame graph tools take it.
pub(crate) fn write_differential(
    profile: &Profile,
    before: MetricId,
    after: MetricId,
    out: &mut dyn Write,
) -> Result<()> {
    write_columns(profile, &[before, after], out)
}

/// A node stands for two runs of lines, which need not be adjacent: `f 1`, `f2 1`, `f;g 1`.
/// Its own line comes first, as a space sorts before a semicolon.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    OwnLine,
    Subtree,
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
        let (first, second) = (tree.label(a.0).as_bytes(), tree.label(b.0).as_bytes());
        let shared = first.len().min(second.len());
        first[..shared].cmp(&second[..shared]).then_with(|| {
            let [mut first, mut second] = [first, second].map(|label| label[shared..].to_vec());
            ending(a.0, a.1, &mut first);
            ending(b.0, b.1, &mut second);
            first.cmp(&second)
        })
    };

    let mut line = Vec::new();
    let mut pending = vec![(NodeId::ROOT, Part::Subtree, 0)];
    while let Some((node, part, prefix)) = pending.pop() {
        if node != NodeId::ROOT {
            line.truncate(prefix);
            line.extend_from_slice(tree.label(node).as_bytes());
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
