//! One profile of a file, sampled or evented, as a compact series of stacks and weights.
//!
//! Keys come in any order, so neither frames nor unit need be known while the series is read.

use std::ops::Range;

use super::weights::{Scale, Weights};
use crate::base::budget::Budget;
use crate::base::error::{Position, Result};
use crate::formats::shared::open_names::OpenNames;
use crate::formats::shared::rounder::ONE;
use crate::formats::speedscope::schema::ThreadFields;
use crate::model::{Id, Interner, Table, Varints, id};

id!(
    /// A stack of frame indexes. The default is the empty one.
    pub(super) PathId
);

/// What a path takes in all: here, in the index of paths, and as a stack of the profile.
const PATH_BYTES: usize = 48;

/// Every stack of the file, parents first.
pub(super) struct Paths {
    pub(super) nodes: Table<PathId, (PathId, u32)>,
    interner: Interner<PathId>,
}

impl Default for Paths {
    fn default() -> Self {
        Self { nodes: Table::filled(Default::default(), 1), interner: Interner::default() }
    }
}

impl Paths {
    pub(super) fn child(&mut self, parent: PathId, frame: u32, budget: &Budget) -> Result<PathId> {
        let known = self.nodes.len();
        let path = self.interner.intern(&mut self.nodes, (parent, frame));
        if self.nodes.len() > known {
            budget.hold(PATH_BYTES)?;
        }
        Ok(path)
    }
}

pub(super) struct Track {
    pub(super) position: Position,
    pub(super) name: String,
    pub(super) thread: Option<ThreadFields>,
    pub(super) scale: Scale,
    /// The time of the first event, in parts. `None` for a sampled profile.
    pub(super) start: Option<i128>,
    pub(super) weights: Weights,
    paths: Varints,
    pub(super) path_count: usize,
    /// The start and the end of each stretch that profconv marked as idle, in ascending order.
    pub(super) idle_bounds: Vec<i64>,
}

impl Track {
    pub(super) fn new(position: Position) -> Self {
        Self {
            position,
            name: String::new(),
            thread: None,
            scale: Scale::COUNT,
            start: None,
            weights: Weights::default(),
            paths: Varints::default(),
            path_count: 0,
            idle_bounds: Vec::new(),
        }
    }

    /// `None` is a gap between calls, which belongs to nobody.
    pub(super) fn push_path(&mut self, path: Option<PathId>) {
        self.paths.push(path.map_or(-1, |path| path.index() as i64));
        self.path_count += 1;
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (Option<PathId>, i128)> {
        let paths = self.paths.iter().map(|path| path.try_into().ok().map(PathId::from_index));
        paths.zip(self.weights.iter())
    }

    /// The sum of the weights that have a stack, in parts.
    pub(super) fn total(&self) -> i128 {
        let weights = self.entries().filter_map(|(path, parts)| path.and(Some(parts)));
        weights.fold(0, i128::saturating_add)
    }

    /// The memory that its samples take.
    pub(super) fn bytes(&self) -> usize {
        self.paths.bytes() + self.weights.bytes()
    }

    /// Visits each stack with the stretch that it covers, in parts, and whether that is idle. An
    /// entry that is idle only in part is visited once for each part.
    pub(super) fn for_each_stretch(
        &self,
        mut visit: impl FnMut(PathId, Range<i128>, bool) -> Result<()>,
    ) -> Result<()> {
        let mut bounds = self.idle_bounds.iter().map(|&bound| i128::from(bound) * ONE).peekable();
        let mut is_idle = false;
        let mut now = self.start.unwrap_or(0);
        for (path, parts) in self.entries() {
            let end = now.saturating_add(parts);
            while now < end {
                while bounds.next_if(|&bound| bound <= now).is_some() {
                    is_idle = !is_idle;
                }
                let until = bounds.peek().map_or(end, |&bound| bound.min(end));
                if let Some(path) = path {
                    visit(path, now..until, is_idle)?;
                }
                now = until;
            }
        }
        Ok(())
    }
}

/// The frames that are open in an evented profile.
#[derive(Default)]
pub(super) struct OpenFrames {
    open: OpenNames<u32, PathId>,
    now: Option<i128>,
    /// Whether the last event was earlier than one before it.
    pub(super) is_behind: bool,
}

impl OpenFrames {
    /// Lets time pass until `time`, unless that is in the past.
    pub(super) fn advance_to(&mut self, time: i128, track: &mut Track) -> Result<()> {
        let elapsed = time - *self.now.get_or_insert(time);
        track.start.get_or_insert(time);
        if elapsed > 0 {
            track.weights.push(elapsed)?;
            track.push_path(self.path());
            self.now = Some(time);
        }
        self.is_behind = elapsed < 0;
        Ok(())
    }

    pub(super) fn open(&mut self, frame: u32, paths: &mut Paths, budget: &Budget) -> Result<()> {
        self.open.push(frame, paths.child(self.path().unwrap_or_default(), frame, budget)?);
        Ok(())
    }

    /// Closes a frame, if it is open, with all that it called. Says whether it was the innermost.
    pub(super) fn close(&mut self, frame: u32) -> bool {
        let depth = self.depth();
        if self.open.contains(frame) {
            while self.open.pop().is_some_and(|(closed, _)| closed != frame) {}
        }
        self.depth() + 1 == depth
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    fn path(&self) -> Option<PathId> {
        self.open.last().map(|&(_, path)| path)
    }
}
