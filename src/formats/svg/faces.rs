//! How each bar looks: its name, caption and colour, and the legend that explains the colours.

use std::collections::{BTreeMap, BTreeSet};

use super::bars::{Bar, Label, Role, Subject};
use super::colors::{Category, Color, Palette};
use crate::analysis::{LabelId, Labels};
use crate::formats::shared::captions::{self, Caption};
use crate::model::{FrameKind, Profile, Table};
use crate::transform::app_frames;

pub(super) const ALL: &str = "all";
const NARROW_ROOTS: &str = "[narrow frames]";

/// What all bars of one subject have in common.
pub(super) struct Face<'a> {
    /// The whole name, for the tooltip.
    pub(super) name: &'a str,
    pub(super) caption: Caption,
    pub(super) category: Category,
    color: Color,
}

/// The faces of the bars that are drawn.
pub(super) struct Faces<'a> {
    all: Face<'a>,
    narrow_roots: Face<'a>,
    frames: BTreeMap<LabelId, Face<'a>>,
    palette: Palette,
    /// In a differential graph, the change of self cost that gets the strongest colour.
    largest_change: Option<u64>,
}

impl<'a> Faces<'a> {
    pub(super) fn new(
        profile: &Profile,
        labels: &'a Labels<Label>,
        bars: &[Bar],
        palette: Palette,
    ) -> Self {
        let face = |name: &'a str, caption, category| Face {
            name,
            caption,
            category,
            color: palette.color(name, category),
        };
        let plain_face = |name: &'a str| {
            face(name, Caption { text: name.to_owned(), bare: name.to_owned() }, Category::Thread)
        };
        let drawn: BTreeSet<LabelId> = bars.iter().filter_map(label_of).collect();
        let (threads, functions): (Vec<LabelId>, Vec<LabelId>) =
            drawn.into_iter().partition(|&id| labels.texts[id].role == Role::Thread);
        let name = |id: LabelId| labels.texts[id].text.as_str();
        let names: Vec<&str> = functions.iter().map(|&id| name(id)).collect();
        let categories = categories(profile, labels);
        let mut frames = BTreeMap::new();
        for (id, caption) in functions.into_iter().zip(captions::of_functions(&names)) {
            frames.insert(id, face(name(id), caption, categories[id]));
        }
        frames.extend(threads.into_iter().map(|id| (id, plain_face(name(id)))));
        let changes = bars.iter().filter_map(|bar| bar.change);
        Self {
            all: plain_face(ALL),
            narrow_roots: plain_face(NARROW_ROOTS),
            frames,
            palette,
            largest_change: changes.map(|change| change.coloured_growth().unsigned_abs()).max(),
        }
    }

    pub(super) fn of(&self, bar: &Bar) -> &Face<'a> {
        match bar.subject {
            Subject::All => &self.all,
            Subject::NarrowRoots => &self.narrow_roots,
            Subject::Frame(label) => &self.frames[&label],
        }
    }

    pub(super) fn color(&self, bar: &Bar) -> Color {
        let Some(largest) = self.largest_change else { return self.of(bar).color };
        match bar.change.map_or(0, |change| change.coloured_growth()) {
            0 => Color::UNCHANGED,
            growth => Color::of_change(growth as f64 / largest as f64),
        }
    }

    /// Empty where the colours mean nothing, or all mean the same.
    pub(super) fn legend(&self) -> Vec<(Color, &'static str)> {
        if self.largest_change.is_some() {
            return vec![
                (Color::of_change(0.8), "more self cost"),
                (Color::of_change(-0.8), "less self cost"),
                (Color::UNCHANGED, "no change"),
            ];
        }
        let categories: BTreeSet<Category> = self.frames.values().map(|it| it.category).collect();
        let says_something = categories.iter().any(|&it| it != Category::Own);
        if !self.palette.shows_categories() || !says_something {
            return Vec::new();
        }
        categories.into_iter().map(Category::legend).collect()
    }
}

fn label_of(bar: &Bar) -> Option<LabelId> {
    match bar.subject {
        Subject::Frame(label) => Some(label),
        Subject::All | Subject::NarrowRoots => None,
    }
}

fn categories(profile: &Profile, labels: &Labels<Label>) -> Table<LabelId, Category> {
    let is_own = app_frames(profile);
    let mut categories = Table::filled(Category::Thread, labels.texts.len());
    for (id, frame) in profile.frames.iter() {
        let category = match (frame.kind, is_own[id]) {
            (FrameKind::Ordinary, true) => Category::Own,
            (FrameKind::Ordinary, false) => Category::Library,
            (FrameKind::Jit, true) => Category::OwnJit,
            (FrameKind::Jit, false) => Category::LibraryJit,
            (FrameKind::Kernel, _) => Category::Kernel,
            (FrameKind::Gc, _) => Category::Gc,
            (FrameKind::Idle, _) => Category::Idle,
        };
        let first = &mut categories[labels.of_frames[id]];
        *first = category.min(*first);
    }
    categories
}
