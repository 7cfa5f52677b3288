//! Choosing the lanes whose spans count, and sending each mark to its own.

use hashbrown::HashSet;

use super::interned::Interned;
use super::lane::{Batches, Lane};
use super::marks::{Mark, Name, Side};
use super::symbols::span_frame;
use super::tracks::{LaneId, Place, Tracks};
use crate::base::budget::Budget;
use crate::base::error::{Position, Result};
use crate::base::warning::Warning;
use crate::formats::shared::open_calls::OpenCalls;
use crate::model::{Id, Measure, Metric, MetricId, ProfileBuilder, Table, Unit};

/// When the marks of each lane arrive.
#[derive(Default)]
pub(super) struct Arrivals {
    lanes: Table<LaneId, Batches>,
    /// The time of the last event, until which a span that never ends is known to last.
    trace_end: Option<i64>,
    has_atrace: bool,
}

impl Arrivals {
    pub(super) fn note(
        &mut self,
        mark: &Mark<'_>,
        tracks: &mut Tracks,
        budget: &Budget,
    ) -> Result<()> {
        let Some(time) = mark.time else { return Ok(()) };
        let end = match mark.side {
            Side::Begin(_, Some(length)) => time.checked_add(length).filter(|_| length < i64::MAX),
            _ => None,
        };
        self.trace_end = self.trace_end.max(end.or(Some(time)));
        if matches!(mark.side, Side::Neither) {
            return Ok(());
        }
        self.has_atrace |= matches!(mark.place, Place::Atrace(_));
        let lane = self.lanes.grown_to(tracks.lane_of(mark.place)?);
        lane.has_beginnings |= matches!(mark.side, Side::Begin(..));
        lane.note(time, budget)
    }
}

pub(super) struct Spans {
    time: Option<MetricId>,
    /// By id. `None` for a lane that is left out.
    lanes: Vec<Option<Lane>>,
    trace_end: i64,
    has_atrace: bool,
}

impl Spans {
    /// Other tracks hold work that overlaps the threads', so they count only where they are all.
    pub(super) fn new(arrivals: Arrivals, tracks: &Tracks, profile: &mut ProfileBuilder) -> Self {
        let Arrivals { lanes, trace_end, has_atrace } = arrivals;
        let used = || lanes.iter().filter(|(_, lane)| lane.has_beginnings).map(|(id, _)| id);
        let has_threads = used().any(|lane| tracks.is_of_thread(lane));
        let metric = Metric::time(Unit::Nanoseconds, Measure::WallTime);
        let time = used().next().map(|_| profile.declare(metric));
        let mut taken = HashSet::new();
        let open_lane = |(id, batches): (LaneId, Batches)| {
            let time = time.filter(|_| tracks.is_of_thread(id) == has_threads)?;
            let mut thread = tracks.thread_of_lane(id);
            // Tracks of one name run side by side, so each needs a thread of its own.
            if !taken.insert(thread.clone()) && !has_threads {
                thread.name = format!("{} #{}", thread.name, id.index() + 1);
            }
            let thread = profile.thread(thread);
            Some(Lane::new(batches, OpenCalls::new(profile, thread, time, None)))
        };
        let lanes = lanes.ids().zip(lanes.into_values()).map(open_lane).collect();
        Self { time, lanes, trace_end: trace_end.unwrap_or(0), has_atrace }
    }

    pub(super) fn add(
        &mut self,
        mark: &Mark<'_>,
        interned: &Interned,
        tracks: &mut Tracks,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let (name, length) = match mark.side {
            Side::Begin(name, length) => (Some(name), length),
            Side::End => (None, None),
            Side::Neither => return Ok(()),
        };
        let Some(time) = mark.time else {
            profile.warn(Warning::skipped("skipped a span that has no time").at(at));
            return Ok(());
        };
        let id = tracks.lane_of(mark.place)?;
        // A file that grows between the readings can have lanes that the first did not see.
        let Some(lane) = self.lanes.get_mut(id.index()).and_then(Option::as_mut) else {
            return Ok(());
        };
        let frame = name.map(|name| match name {
            Name::Interned(id) => interned.event_name(id, at, profile),
            Name::Text(text) => span_frame(text, profile),
        });
        lane.add(time, frame, length.map(|length| time.saturating_add(length)), at, profile)
    }

    pub(super) fn note_kernel_loss(&self, at: Position, profile: &mut ProfileBuilder) {
        if self.has_atrace {
            profile.warn(super::lost("the kernel's buffer lost some events", at));
        }
    }

    /// Gives the metric, if there are spans.
    pub(super) fn finish(
        self,
        end: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<Option<MetricId>> {
        for lane in self.lanes.into_iter().flatten() {
            lane.finish(self.trace_end, end, profile)?;
        }
        Ok(self.time)
    }
}
