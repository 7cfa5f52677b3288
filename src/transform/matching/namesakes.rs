//! Pairing the functions that share a name and a file, such as two methods called `render`.
//!
//! Their lines tell them apart, but lines move with every edit. The functions of the file that have
//! no namesake show by how much.

use std::collections::BTreeMap;

use super::files::FileId;
use crate::model::FunctionId;

/// What tells a function from its namesakes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place<'a> {
    pub(super) module: &'a str,
    pub(super) line: u32,
    pub(super) column: u32,
}

/// The functions of the old and of the new profile that share a name and a file.
#[derive(Default)]
pub(super) struct Namesakes<'a> {
    sides: [BTreeMap<Place<'a>, Vec<FunctionId>>; 2],
    /// Unset if all are other tools' labels, whose lines may be those that were running.
    pub(super) has_start_lines: bool,
}

/// The functions of the old and of the new profile that a comparison takes as one.
pub(super) struct Match {
    pub(super) functions: [Vec<FunctionId>; 2],
    /// Unset for a removed function whose place another has taken.
    pub(super) keeps_position: bool,
}

impl Match {
    fn of(old: Vec<FunctionId>, new: Vec<FunctionId>) -> Self {
        Self { functions: [old, new], keeps_position: true }
    }
}

/// A function with no namesake: its old line, and how far it has moved.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Anchor {
    line: u32,
    shift: i64,
}

/// The anchors of each file, in order of their lines.
pub(super) struct Anchors(BTreeMap<FileId, Vec<Anchor>>);

impl Anchors {
    pub(super) fn of<'a>(groups: impl Iterator<Item = (FileId, &'a Namesakes<'a>)>) -> Self {
        let mut files: BTreeMap<FileId, Vec<Anchor>> = BTreeMap::new();
        for (file, group) in groups {
            if group.sides.iter().all(|side| side.len() == 1) {
                let moves = group.moves_in_order().filter(|anchor| anchor.line != 0);
                files.entry(file).or_default().extend(moves);
            }
        }
        files.values_mut().for_each(|anchors| anchors.sort_unstable());
        Self(files)
    }

    pub(super) fn in_file(&self, file: Option<FileId>) -> &[Anchor] {
        file.and_then(|file| self.0.get(&file)).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Namesakes<'a> {
    pub(super) fn add(&mut self, side: usize, place: Place<'a>, function: FunctionId) {
        self.sides[side].entry(place).or_default().push(function);
    }

    /// Pairs them. Those that cannot be paired with confidence are all taken as one function.
    pub(super) fn paired(mut self, anchors: &[Anchor]) -> Vec<Match> {
        let [old, new] = &self.sides;
        if old.keys().eq(new.keys()) {
            return self.in_order();
        }
        if !self.has_start_lines {
            return vec![self.as_one()];
        }
        let new_places: Vec<Place<'_>> = new.keys().copied().collect();
        let mut matches = self.take_those_found_again(anchors);

        let [old, new] = &self.sides;
        let mut places = old.keys().chain(new.keys());
        let module = places.next().map(|place| place.module);
        let are_in_one_module = places.all(|place| Some(place.module) == module);
        if old.is_empty() || new.is_empty() {
            let [old, new] = self.sides;
            matches.extend(new.into_values().map(|added| Match::of(Vec::new(), added)));
            for (place, removed) in old {
                let keeps_position = new_places.binary_search(&place).is_err();
                matches.push(Match { functions: [removed, Vec::new()], keeps_position });
            }
        } else if old.len() == new.len() && are_in_one_module {
            matches.extend(self.in_order());
        } else {
            matches.push(self.as_one());
        }
        matches
    }

    /// Takes out each old function, with the new one that is where it should have moved to.
    fn take_those_found_again(&mut self, anchors: &[Anchor]) -> Vec<Match> {
        let common_shift = self.common_shift().unwrap_or(0);
        let mut matches = Vec::new();
        let [old, new] = &mut self.sides;
        old.retain(|place, functions| {
            let next = anchors.partition_point(|anchor| anchor.line <= place.line);
            let nearest = &anchors[next.saturating_sub(1)..anchors.len().min(next + 1)];
            let mut shifts: Vec<i64> = nearest.iter().map(|anchor| anchor.shift).collect();
            // An edit may lie between the first anchor and the top of the file.
            shifts.extend((next == 0).then_some(common_shift));
            let found = shifts.into_iter().find_map(|shift| {
                let line = u32::try_from(i64::from(place.line) + shift).ok()?;
                new.remove(&Place { line, ..*place })
            });
            let Some(found) = found else { return true };
            matches.push(Match::of(std::mem::take(functions), found));
            false
        });
        matches
    }

    /// How far all have moved, if both sides have equally many and they have moved together.
    fn common_shift(&self) -> Option<i64> {
        let mut shifts = self.moves_in_order().map(|anchor| anchor.shift);
        let first = shifts.next()?;
        let [old, new] = &self.sides;
        (old.len() == new.len() && shifts.all(|shift| shift == first)).then_some(first)
    }

    fn moves_in_order(&self) -> impl Iterator<Item = Anchor> {
        let [old, new] = &self.sides;
        old.keys().zip(new.keys()).map(|(old, new)| Anchor {
            line: old.line,
            shift: i64::from(new.line) - i64::from(old.line),
        })
    }

    fn in_order(self) -> Vec<Match> {
        let [old, new] = self.sides;
        old.into_values().zip(new.into_values()).map(|(old, new)| Match::of(old, new)).collect()
    }

    fn as_one(&self) -> Match {
        let [old, new] =
            self.sides.each_ref().map(|side| side.values().flatten().copied().collect());
        Match::of(old, new)
    }
}
