//! What the first records of a file have in common, which is how damage is told from data.

use bstr::ByteSlice;

use super::line::{Layout, Line};
use super::record::{Region, share_a_region};
use crate::input::Probe;

#[derive(Clone, Copy, Default)]
pub(super) struct Habits {
    /// A script's own `printa` may put them at the margin, where the traced program's numbers are.
    pub(super) indents_counts: bool,
    /// As with `@[ustack(), jstack()]`. Elsewhere the first of two such stacks has lost its count.
    pub(super) joins_like_stacks: bool,
    /// If only the first stack seems to have keys, they may be a banner, which ends at this offset.
    pub(super) banner_end: u64,
}

/// One record with a stack.
#[derive(Default)]
struct Shape<'a> {
    stacks: Vec<Vec<Region<'a>>>,
    has_keys: bool,
    has_indented_count: bool,
}

impl Habits {
    pub(super) fn of(probe: &Probe<'_>, layout: &Layout) -> Self {
        let shapes = shapes(probe, layout);
        let most = |holds: fn(&Shape<'_>) -> bool| {
            shapes.iter().filter(|shape| holds(shape)).count() * 2 > shapes.len()
        };
        let has_no_keys = shapes.len() > 1 && !shapes[1..].iter().any(|shape| shape.has_keys);
        let is_frame = |line: &&[u8]| matches!(layout.classify(line), Line::Frame(_));
        let first_frame = probe.lines().find(is_frame).filter(|_| has_no_keys);
        Self {
            indents_counts: most(|shape| shape.has_indented_count),
            joins_like_stacks: most(|shape| {
                shape.stacks.windows(2).any(|pair| share_a_region(&pair[0], &pair[1]))
            }),
            banner_end: first_frame.map_or(0, |line| probe.offset_of(line)),
        }
    }
}

fn shapes<'a>(probe: &Probe<'a>, layout: &Layout) -> Vec<Shape<'a>> {
    let (mut shapes, mut shape, mut stack) = (Vec::new(), Shape::default(), Vec::new());
    for line in probe.lines() {
        let kind = layout.classify(line);
        match kind {
            Line::Frame(text) => {
                let (module, name) = text.split_once_str("`").unwrap_or((b"", text));
                stack.push(Region::of(module, name));
                continue;
            }
            Line::Notice | Line::Unknown => continue,
            _ => shape.stacks.extend(Some(std::mem::take(&mut stack)).filter(|it| !it.is_empty())),
        }
        shape.has_keys |= matches!(kind, Line::Key(_) | Line::KeyAndCount(..));
        if !matches!(kind, Line::Blank | Line::Key(_)) {
            shape.has_indented_count = !layout.is_at_margin(line);
            shapes.extend(Some(std::mem::take(&mut shape)).filter(|it| !it.stacks.is_empty()));
        }
    }
    shapes
}
