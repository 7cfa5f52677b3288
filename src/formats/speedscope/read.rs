//! From the tracks of a file to metrics, threads and samples.

use super::parse::{File, Parser};
use super::track::{PathId, Track};
use super::weights::Rounder;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::formats::shared::metric_names::metric_named;
use crate::input::json::Json;
use crate::model::{
    Clock, FrameId, Metric, MetricId, Origin, ProfileBuilder, SampleKey, Site, StackId, Symbol,
    Table, Thread, ThreadId, ThreadRoots, UNKNOWN, Unit,
};

/// These write a frame for each running line, where others give the line of the definition.
const EXPORTERS_OF_RUNNING_LINES: [&str; 2] = ["py-spy", "rbspy"];

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let (mut json, mut file) = (Json::new(input), File::default());
    let outcome = Parser::new(&mut json, profile, &mut file).document();
    let is_whole = outcome.is_ok();
    if let Err(error) = outcome {
        if !json.ended_early() || file.frames.is_empty() || file.tracks.is_empty() {
            return Err(error);
        }
        let message = "the JSON is cut off; samples that have their weights are kept";
        profile.warn(Warning::cut_off(message).at(json.position()));
    }

    let (stacks, missing_frames) = stacks(&file, profile);
    if is_whole {
        let message = "a frame is not in `shared.frames`, and stands as unknown";
        profile.warn(Warning::repaired(message).at(json.position()).times(missing_frames));
    }
    let threads: Vec<ThreadId> = file.tracks.iter_mut().map(|it| thread(it, profile)).collect();
    for (unit, tracks) in by_metric(&file.tracks, &threads) {
        let metric = profile.declare(metric_named(metric_name(&file, unit), unit));
        let tracks = Tracks { tracks, stacks: &stacks, metric, unit };
        // Our own entries may be sums or stretches of time, and evented ones always are.
        let counts_samples = file.provenance.is_none()
            && unit.nanoseconds().is_some()
            && tracks.tracks.iter().all(|(track, _)| track.start.is_none());
        let samples = counts_samples.then(|| profile.declare(Metric::samples()));
        tracks.add(samples, clock(&file, metric), profile)?;
    }

    let is_all_counts = file.tracks.iter().all(|track| track.scale.unit == Unit::Count);
    let about = profile.about();
    about.has_no_unit = is_all_counts && file.provenance.is_none();
    if let Some(provenance) = &file.provenance {
        about.duration = provenance.duration_nanoseconds.filter(|&duration| duration > 0);
        if provenance.command_roots {
            about.thread_roots = ThreadRoots::ByCommand;
        }
    }
    Ok(())
}

/// The stack of each path, and how many paths end in a frame that the file lacks.
fn stacks(file: &File, profile: &mut ProfileBuilder) -> (Table<PathId, StackId>, u64) {
    let has_running_lines =
        EXPORTERS_OF_RUNNING_LINES.iter().any(|it| file.exporter.starts_with(it));
    let frame = |symbol: Symbol<'_>| {
        if has_running_lines && symbol.origin != Origin::AsWritten {
            let function = profile.function(Symbol { line: 0, column: 0, ..symbol });
            profile.frame_at(function, Site::at_line(symbol.line))
        } else {
            profile.frame(symbol)
        }
    };
    let frames: Vec<FrameId> = file.frames.iter().map(|it| it.symbol()).map(frame).collect();
    let (mut stacks, mut missing) = (Table::filled(StackId::ROOT, 1), 0);
    for &(parent, index) in file.paths.nodes.values().skip(1) {
        let frame = frames.get(index as usize).copied().unwrap_or_else(|| {
            missing += 1;
            profile.frame(Symbol::native(UNKNOWN))
        });
        stacks.push(profile.stack(stacks[parent], frame));
    }
    (stacks, missing)
}

fn thread(track: &mut Track, profile: &mut ProfileBuilder) -> ThreadId {
    profile.thread(track.thread.take().map_or_else(|| Thread::named(&track.name), Thread::from))
}

type OnThread<'a> = (&'a Track, ThreadId);

/// The tracks that can be summed, each group with the unit that holds it. Time comes first.
fn by_metric<'a>(tracks: &'a [Track], threads: &[ThreadId]) -> Vec<(Unit, Vec<OnThread<'a>>)> {
    let mut groups = [Unit::Milliseconds, Unit::Bytes, Unit::Count].map(|unit| (unit, Vec::new()));
    for (track, &thread) in tracks.iter().zip(threads) {
        let needed = track.scale.unit_for(&track.weights);
        for (unit, members) in &mut groups {
            if let Some(common) = unit.common_with(needed) {
                *unit = common;
                members.push((track, thread));
            }
        }
    }
    groups.into_iter().filter(|(_, members)| !members.is_empty()).collect()
}

fn metric_name(file: &File, unit: Unit) -> &str {
    match (&file.provenance, unit) {
        (Some(provenance), _) if !provenance.metric.is_empty() => &provenance.metric,
        (_, Unit::Count) => "weight",
        (_, Unit::Bytes) => "bytes",
        _ => Metric::TIME,
    }
}

/// `None` if the file is known to be in no order.
fn clock(file: &File, metric: MetricId) -> Option<Clock> {
    let has_times = |track: &Track| track.start.and(track.scale.unit.nanoseconds()).is_some();
    match &file.provenance {
        Some(provenance) if !provenance.in_time_order => None,
        _ if file.tracks.iter().all(has_times) => Some(Clock::Intervals(metric)),
        _ => Some(Clock::OrderOnly),
    }
}

/// The tracks of one metric.
struct Tracks<'a> {
    tracks: Vec<OnThread<'a>>,
    stacks: &'a Table<PathId, StackId>,
    metric: MetricId,
    unit: Unit,
}

impl Tracks<'_> {
    fn add(
        &self,
        samples: Option<MetricId>,
        clock: Option<Clock>,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let mut rounder = Rounder::new();
        self.for_each(|track, key, _, parts| {
            if rounder.note(key, parts) && self.unit.nanoseconds().is_none() {
                let message = "rounded a fractional weight, so that the total holds";
                profile.warn(Warning::repaired(message).at(track.position));
            }
            Ok(())
        })?;
        rounder.settle();

        profile.about().clock = clock.unwrap_or_default();
        let mut values = vec![(self.metric, 0)];
        values.extend(samples.map(|samples| (samples, 1)));
        self.for_each(|track, key, span, parts| {
            values[0].1 = rounder.round(key, parts);
            match clock {
                Some(Clock::Intervals(_)) => {
                    profile.note_time(track.scale.nanoseconds(span.end));
                    profile.add_at(key, track.scale.nanoseconds(span.start), &values)
                }
                Some(_) => profile.add_at(key, 0, &values),
                None => profile.add(key, &values),
            }
        })
    }

    /// Visits each entry with its span on the track's own scale, and its weight in the metric's.
    fn for_each(
        &self,
        mut visit: impl FnMut(&Track, SampleKey, std::ops::Range<i128>, i128) -> Result<()>,
    ) -> Result<()> {
        for &(track, thread) in &self.tracks {
            let mut now = track.start.unwrap_or(0);
            for (path, parts) in track.entries() {
                let span = now..now.saturating_add(parts);
                now = span.end;
                if let Some(path) = path.filter(|_| parts > 0) {
                    let key = SampleKey::new(self.stacks[path], thread);
                    (track.scale.convert(parts, self.unit))
                        .and_then(|parts| visit(track, key, span, parts))
                        .map_err(|error| error.at(track.position))?;
                }
            }
        }
        Ok(())
    }
}
