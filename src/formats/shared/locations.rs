//! Stacks as lists of locations, as pprof and OpenTelemetry have them.
//!
//! Frames that are inlined at one address share a location. An inlined frame with no address gets
//! one of its own, as speedscope shows only one line of each location.

use hashbrown::HashMap;

use crate::model::{FrameId, Id, Profile, StackId, Table, id};

id!(
    /// A run of frames at one address. The default id is the run of none.
    RunId
);

/// For each stack that a sample lists, its innermost location and the stack that called that.
pub(crate) struct Locations(Table<StackId, (u32, StackId)>);

impl Locations {
    /// `add` is given the frames of each distinct location, innermost first, and returns its number.
    pub(crate) fn of(profile: &Profile, mut add: impl FnMut(&[FrameId]) -> u32) -> Self {
        let mut runs = Runs::new();
        let mut places = Table::filled((RunId::default(), StackId::ROOT), profile.stacks.len());
        let has_inlining = profile.frames.values().any(|frame| frame.inlined);
        for (stack, node) in profile.stacks.iter() {
            let shares_address = has_inlining
                && node.parent != StackId::ROOT
                && is_inlined_at(profile, node.frame, profile.stacks.node(node.parent).frame);
            let (holder, caller) =
                if shares_address { places[node.parent] } else { (RunId::default(), node.parent) };
            places[stack] = (runs.extend(holder, node.frame), caller);
        }
        // A run that only ever holds longer ones is no location of any sample.
        let mut is_listed = Table::filled(false, places.len());
        profile.samples.rows().for_each(|(_, key)| is_listed[key.stack] = true);
        let mut is_seen = Table::filled(false, runs.links.len());
        let mut listed = Vec::new();
        for (stack, _) in profile.stacks.iter().rev() {
            let (run, caller) = places[stack];
            is_listed[caller] |= is_listed[stack];
            if is_listed[stack] && !std::mem::replace(&mut is_seen[run], true) {
                listed.push((runs.links[run].1, run));
            }
        }
        let frames_of = |run| runs.frames_leaf_first(run);
        listed.sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| frames_of(a.1).cmp(frames_of(b.1)))
        });
        let mut numbers = Table::filled(0, is_seen.len());
        let mut frames = Vec::new();
        for (_, run) in listed {
            frames.clear();
            frames.extend(frames_of(run));
            numbers[run] = add(&frames);
        }
        Self(places.into_values().map(|(run, caller)| (numbers[run], caller)).collect())
    }

    /// The number of a stack's innermost location, and the stack that called it.
    pub(crate) fn innermost(&self, stack: StackId) -> (u32, StackId) {
        self.0[stack]
    }

    /// The numbers of a stack's locations.
    pub(crate) fn leaf_first(&self, mut stack: StackId) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            let (number, caller) = (stack != StackId::ROOT).then(|| self.0[stack])?;
            stack = caller;
            Some(number)
        })
    }
}

/// Whether a location is code that is named by its address, which a viewer may yet look up.
pub(crate) fn is_nameless(profile: &Profile, frames: &[FrameId]) -> bool {
    let &[frame] = frames else { return false };
    let symbol = profile.symbol(profile.frames[frame].function);
    profile.address(frame).is_some_and(|address| {
        address.value != 0
            && symbol.file.is_empty()
            && symbol.name == format!("{:#x}", address.value)
    })
}

/// Whether `frame` is inlined into `caller` at one instruction.
fn is_inlined_at(profile: &Profile, frame: FrameId, caller: FrameId) -> bool {
    let place = |frame| profile.address(frame).map(|address| (address.value, address.mapping));
    profile.frames[frame].inlined && place(frame).is_some() && place(frame) == place(caller)
}

/// Keeps runs distinct. Each is a shorter run and one more frame that is inlined into it.
struct Runs {
    links: Table<RunId, (RunId, FrameId)>,
    /// The run of each frame alone, which is most of them, is found without hashing.
    single: Table<FrameId, RunId>,
    longer: HashMap<(RunId, FrameId), RunId>,
}

impl Runs {
    fn new() -> Self {
        let links = Table::filled(Default::default(), 1);
        Self { links, single: Table::default(), longer: HashMap::new() }
    }

    fn extend(&mut self, holder: RunId, frame: FrameId) -> RunId {
        let run = match holder.index() {
            0 => self.single.grown_to(frame),
            _ => self.longer.entry((holder, frame)).or_default(),
        };
        if *run == RunId::default() {
            *run = self.links.push((holder, frame));
        }
        *run
    }

    fn frames_leaf_first(&self, mut run: RunId) -> impl Iterator<Item = FrameId> {
        std::iter::from_fn(move || {
            let (holder, frame) = (run != RunId::default()).then(|| self.links[run])?;
            run = holder;
            Some(frame)
        })
    }
}
