//! The beginnings and ends of spans, from track events and from what Android's atrace writes into
//! the kernel's buffer:
//!
//! ```text
//! B|1234|Choreographer#doFrame
//! E|1234
//! ```

use super::proto::{FtraceEvent, TracePacket, TrackEvent};
use super::sequences::Sequence;
use super::tracks::{Place, Task};
use crate::base::error::Result;
use crate::input::number::integer;

const SLICE_BEGIN: i32 = 1;
const SLICE_END: i32 = 2;

pub(super) struct Mark<'a> {
    pub(super) place: Place,
    /// In nanoseconds.
    pub(super) time: Option<i64>,
    pub(super) side: Side<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Side<'a> {
    /// With the span's length in nanoseconds, if no end will follow.
    Begin(Name<'a>, Option<i64>),
    /// It ends the innermost span.
    End,
    /// An instant or a counter, which shows only that the trace was still running.
    Neither,
}

#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    Interned(u64),
    Text(&'a [u8]),
}

/// Visits the marks of the packet that the sequence has last entered.
#[inline]
pub(super) fn for_each<'a>(
    packet: &'a TracePacket,
    sequence: &Sequence,
    mut visit: impl FnMut(Mark<'a>) -> Result<()>,
) -> Result<()> {
    if let Some(event) = &packet.track_event {
        visit(Mark {
            place: place_of(event, sequence),
            time: sequence.time,
            side: side_of(event),
        })?;
    }
    let kernel_events = packet.ftrace_events.iter().flat_map(|bundle| &bundle.events);
    kernel_events.filter_map(of_atrace).try_for_each(visit)
}

fn side_of(event: &TrackEvent) -> Side<'_> {
    let legacy = event.legacy_event.as_ref();
    let id = event.name_iid.or(legacy.and_then(|legacy| legacy.name_iid));
    let name = id.filter(|&id| id != 0).map_or(Name::Text(&event.name), Name::Interned);
    match (legacy.and_then(|legacy| u8::try_from(legacy.phase).ok()), event.kind) {
        (Some(b'B'), _) | (None | Some(0), SLICE_BEGIN) => Side::Begin(name, None),
        (Some(b'E'), _) | (None | Some(0), SLICE_END) => Side::End,
        (Some(b'X'), _) => {
            // A span that was still running has a negative length.
            let length = legacy.and_then(|legacy| legacy.duration_us).filter(|&it| it >= 0);
            Side::Begin(name, Some(length.map_or(i64::MAX, |it| it.saturating_mul(1_000))))
        }
        _ => Side::Neither,
    }
}

fn place_of(event: &TrackEvent, sequence: &Sequence) -> Place {
    let default_track = sequence.defaults.track_event.as_ref().map(|it| it.track_uuid);
    let legacy = event.legacy_event.as_ref();
    if let Some(tid) = legacy.and_then(|legacy| legacy.tid_override) {
        let pid = legacy.and_then(|legacy| legacy.pid_override).map(i64::from);
        let pid = pid.or(sequence.task.and_then(|task| task.pid));
        return Place::Thread(Task { pid, tid: Some(tid) });
    }
    // An event that names the track 0 is on the trace's global one.
    match (event.track_uuid.or(default_track), sequence.task) {
        (Some(uuid), _) => Place::Track(uuid),
        (None, Some(task)) => Place::Thread(task),
        (None, None) => Place::Track(0),
    }
}

fn of_atrace(event: &FtraceEvent) -> Option<Mark<'_>> {
    let mut parts = event.print.as_ref()?.buf.trim_ascii_end().splitn(3, |&byte| byte == b'|');
    let phase = parts.next()?;
    let pid = parts.next().and_then(integer);
    let side = match phase {
        b"B" if pid.is_some() => Side::Begin(Name::Text(parts.next()?), None),
        b"E" => Side::End,
        _ => Side::Neither,
    };
    let place = Place::Atrace(Task { pid, tid: Some(event.tid) });
    Some(Mark { place, time: Some(event.timestamp), side })
}
