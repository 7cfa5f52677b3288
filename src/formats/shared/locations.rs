//! Stacks as lists of locations, as pprof and OpenTelemetry have them.
//!
//! Frames that are inlined at one address share a location. An inlined frame with no address gets
//! one of its own, as speedscope shows only one line of each location.

use hashbrown::HashMap;

use crate::model::{FrameId, Id, Profile, StackId, Table, id};

id!(
    /// A run of frames at one address. That of a frame alone has the frame's number.
    RunId
);

/// For each stack that a sample lists, its innermost location and the stack that called that.
pub(crate) struct Locations(Table<StackId, (u32, StackId)>);

impl Locations {
    /// `add` is given the frames of each distinct location, innermost first, and returns its number.
    pub(crate) fn of(profile: &Profile, mut add: impl FnMut(&[FrameId]) -> u32) -> Self {
        let mut runs = Runs::new(profile.frames.len());
        let mut places = Table::filled((RunId::default(), StackId::ROOT), profile.stacks.len());
        let has_inlining = profile.frames.values().any(|frame| frame.inlined);
        for (stack, node) in profile.stacks.iter() {
            let shares_address = has_inlining
                && node.parent != StackId::ROOT
                && is_inlined_at(profile, node.frame, profile.stacks.node(node.parent).frame);
            places[stack] = if shares_address {
                let (holder, caller) = places[node.parent];
                (runs.extend(holder, node.frame), caller)
            } else {
                (RunId::from_index(node.frame.index()), node.parent)
            };
        }
        // A run that only ever holds longer ones is no location of any sample.
        let mut is_listed =
            Table::marking(places.len(), profile.samples.rows().map(|it| it.1.stack));
        let mut is_location = Table::filled(false, runs.len());
        for (stack, _) in profile.stacks.iter().rev() {
            let (run, caller) = places[stack];
            is_listed[caller] |= is_listed[stack];
            is_location[run] |= is_listed[stack];
        }
        let frames_of = |run| runs.frames_leaf_first(run);
        // The runs of one frame are in order already, which this sort makes use of.
        let mut listed: Vec<RunId> = is_location.marked().collect();
        listed.sort_by(|&a, &b| frames_of(a).cmp(frames_of(b)));
        let mut numbers = Table::filled(0, runs.len());
        let mut frames = Vec::new();
        for run in listed {
            frames.clear();
            frames.extend(frames_of(run));
            numbers[run] = add(&frames);
        }
        let number = |run| numbers.get(run).copied().unwrap_or(0);
        Self(places.into_values().map(|(run, caller)| (number(run), caller)).collect())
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
    profile.address(frame).is_some_and(|address| {
        let symbol = profile.symbol(profile.frames[frame].function);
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

/// Keeps runs distinct. Each longer one is a shorter run and one more frame that is inlined into it.
struct Runs {
    frames: usize,
    longer: Vec<(RunId, FrameId)>,
    ids: HashMap<(RunId, FrameId), RunId>,
}

impl Runs {
    fn new(frames: usize) -> Self {
        Self { frames, longer: Vec::new(), ids: HashMap::new() }
    }

    fn len(&self) -> usize {
        self.frames + self.longer.len()
    }

    fn extend(&mut self, holder: RunId, frame: FrameId) -> RunId {
        let next = RunId::from_index(self.len());
        *self.ids.entry((holder, frame)).or_insert_with(|| {
            self.longer.push((holder, frame));
            next
        })
    }

    fn frames_leaf_first(&self, run: RunId) -> impl Iterator<Item = FrameId> {
        let mut rest = Some(run);
        std::iter::from_fn(move || {
            let number = rest.take()?.index();
            let Some(at) = number.checked_sub(self.frames) else {
                return Some(FrameId::from_index(number));
            };
            rest = Some(self.longer[at].0);
            Some(self.longer[at].1)
        })
    }
}
