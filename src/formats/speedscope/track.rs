//! One profile of a file, sampled or evented, as a compact series of stacks and weights.
//!
//! Keys come in any order, so neither frames nor unit need be known while the series is read.

use super::schema::ThreadFields;
use super::weights::{Scale, Weights};
use crate::base::error::{Position, Result};
use crate::base::limits;
use crate::formats::shared::open_names::OpenNames;
use crate::model::{Id, Interner, Table, Varints, id};

id!(
    /// A stack of frame indexes. The default is the empty one.
    pub(super) PathId
);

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
    pub(super) fn child(&mut self, parent: PathId, frame: u32) -> Result<PathId> {
        limits::STACKS.check(self.nodes.len())?;
        Ok(self.interner.intern(&mut self.nodes, (parent, frame)))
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
}

impl Track {
    pub(super) fn new(position: Position) -> Self {
        let (name, thread, start, weights, paths) = Default::default();
        Self { position, name, thread, scale: Scale::COUNT, start, weights, paths, path_count: 0 }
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
}

/// The frames that are open in an evented profile.
#[derive(Default)]
pub(super) struct OpenFrames {
    open: OpenNames<u32, PathId>,
    now: Option<i128>,
}

impl OpenFrames {
    /// Returns false, and lets no time pass, if `time` is in the past.
    pub(super) fn advance_to(&mut self, time: i128, track: &mut Track) -> Result<bool> {
        let elapsed = time - *self.now.get_or_insert(time);
        track.start.get_or_insert(time);
        if elapsed > 0 {
            track.weights.push(elapsed)?;
            track.push_path(self.path());
            self.now = Some(time);
        }
        Ok(elapsed >= 0)
    }

    pub(super) fn open(&mut self, frame: u32, paths: &mut Paths) -> Result<()> {
        self.open.push(frame, paths.child(self.path().unwrap_or_default(), frame)?);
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
