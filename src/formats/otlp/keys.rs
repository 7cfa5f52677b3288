//! The keys of attributes: those of the semantic conventions, and ours for what they lack.

use crate::model::{FrameKind, Measure, Origin};

/// The name of the instrumentation scope in our own files.
pub(super) const SCOPE: &str = "profconv";

pub(super) const THREAD_ID: &str = "thread.id";
pub(super) const THREAD_NAME: &str = "thread.name";
pub(super) const PROCESS_ID: &str = "process.pid";
pub(super) const PROCESS_NAME: &str = "process.executable.name";
pub(super) const BUILD_ID: &str = "process.executable.build_id.gnu";
pub(super) const FRAME_TYPE: &str = "profile.frame.type";
pub(super) const IS_FOLDED: &str = "pprof.location.is_folded";
pub(super) const HAS_FUNCTIONS: &str = "pprof.mapping.has_functions";
pub(super) const HAS_FILES: &str = "pprof.mapping.has_filenames";
pub(super) const HAS_LINES: &str = "pprof.mapping.has_line_numbers";
pub(super) const HAS_INLINED_FRAMES: &str = "pprof.mapping.has_inline_frames";
pub(super) const COMMENTS: &str = "pprof.profile.comment";

/// On a location: one of [`FRAME_KINDS`], unless it is ordinary.
pub(super) const FRAME_KIND: &str = "profconv.frame.kind";
/// On a location: its outermost line too is inlined, into the location that calls it.
pub(super) const IS_INLINED: &str = "profconv.frame.inlined";
/// On a location whose functions' entries do not identify them: for each line, the function's
/// file, line, column and one of [`ORIGINS`].
pub(super) const DEFINITIONS: &str = "profconv.frame.definitions";
/// On a profile: one of [`MEASURES`], unless that is not stated.
pub(super) const MEASURE: &str = "profconv.metric.measure";
/// On a profile that counts samples: the event that was sampled.
pub(super) const EVENT: &str = "profconv.metric.event";
/// On a profile: each value is the length of a stretch of time that starts at its timestamp.
pub(super) const HAS_INTERVALS: &str = "profconv.metric.intervals";
/// On a profile: pictures start each stack with the name of its command.
pub(super) const HAS_COMMAND_ROOTS: &str = "profconv.command_roots";

/// The words that stand for the values of an enum in files.
pub(super) struct Words<T: 'static>(&'static [(T, &'static str)]);

impl<T: Copy + PartialEq> Words<T> {
    pub(super) fn word(&self, value: T) -> Option<&'static str> {
        self.0.iter().find(|(known, _)| *known == value).map(|&(_, word)| word)
    }

    pub(super) fn value(&self, word: &str) -> Option<T> {
        self.0.iter().find(|(_, known)| *known == word).map(|&(value, _)| value)
    }
}

pub(super) const FRAME_KINDS: Words<FrameKind> = Words(&[
    (FrameKind::Kernel, "kernel"),
    (FrameKind::Jit, "jit"),
    (FrameKind::Gc, "gc"),
    (FrameKind::Idle, "idle"),
]);

pub(super) const ORIGINS: Words<Origin> =
    Words(&[(Origin::Native, "native"), (Origin::Script, "script"), (Origin::AsWritten, "label")]);

pub(super) const MEASURES: Words<Measure> = Words(&[
    (Measure::CpuTime, "cpu"),
    (Measure::WallTime, "wall"),
    (Measure::Waiting, "waiting"),
    (Measure::Allocation, "allocation"),
    (Measure::Event, "event"),
    (Measure::Samples, "samples"),
    (Measure::Calls, "calls"),
]);

/// The conventions' word for the runtime of a source file, where its ending shows that.
pub(super) fn frame_type(file: &str) -> Option<&'static str> {
    Some(match file.rsplit_once('.')?.1 {
        "py" => "cpython",
        "rb" => "ruby",
        "php" => "php",
        "pl" | "pm" => "perl",
        "go" => "go",
        "rs" => "rust",
        "java" | "kt" | "scala" => "jvm",
        "c" | "cc" | "cpp" | "h" | "hpp" => "native",
        _ => return None,
    })
}
