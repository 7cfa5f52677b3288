//! The events that are samples, and the metrics that each gives.
//!
//! Samplers that watch the same work have separate metrics, since their sum would count it twice.

use crate::model::{Measure, Metric, Unit};

/// A source of samples. The first that a recording has gives the default metric.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sampler {
    CpuTime,
    Execution,
    Wall,
    Native,
    Allocation,
    Tlab,
    LiveObject,
    Malloc,
    Lock,
    NativeLock,
    Park,
}

/// The field that gives a sample a weight beside its count.
#[derive(Clone, Copy)]
pub(super) enum Weight {
    None,
    Bytes(&'static str),
    Ticks(&'static str),
}

/// Who wrote a chunk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recorder {
    Jdk,
    AsyncProfiler,
}

pub(super) const EXECUTION_SAMPLE: &str = "jdk.ExecutionSample";

impl Sampler {
    /// The sampler that writes events of this type, and their weight.
    pub(super) fn of_event(name: &str, recorder: Recorder) -> Option<(Self, Weight)> {
        Some(match name {
            "jdk.CPUTimeSample" => (Self::CpuTime, Weight::Ticks("samplingPeriod")),
            EXECUTION_SAMPLE => (Self::Execution, Weight::None),
            "profiler.WallClockSample" => (Self::Wall, Weight::None),
            "jdk.NativeMethodSample" => (Self::Native, Weight::None),
            "jdk.ObjectAllocationSample" => (Self::Allocation, Weight::Bytes("weight")),
            "jdk.ObjectAllocationInNewTLAB" => (Self::Tlab, Weight::Bytes("tlabSize")),
            "jdk.ObjectAllocationOutsideTLAB" => (Self::Tlab, Weight::Bytes("allocationSize")),
            "profiler.LiveObject" => (Self::LiveObject, Weight::Bytes("allocationSize")),
            "profiler.Malloc" => (Self::Malloc, Weight::Bytes("size")),
            "jdk.JavaMonitorEnter" => (Self::Lock, Weight::Ticks("duration")),
            "profiler.NativeLock" => (Self::NativeLock, Weight::Ticks("duration")),
            // async-profiler records only the parks that wait for a lock. The JDK records all of
            // them, and most are those of idle workers.
            "jdk.ThreadPark" => match recorder {
                Recorder::AsyncProfiler => (Self::Lock, Weight::Ticks("duration")),
                Recorder::Jdk => (Self::Park, Weight::Ticks("duration")),
            },
            _ => return None,
        })
    }

    /// The metric of its samples' weights, if they have any.
    pub(super) fn weight_metric(self) -> Option<Metric> {
        let bytes = |name| Metric::new(name, Unit::Bytes, Measure::Allocation);
        let waiting = |name| Metric::new(name, Unit::Nanoseconds, Measure::Waiting);
        Some(match self {
            Self::Execution | Self::Wall | Self::Native => return None,
            Self::CpuTime => Metric::new("cpu_time", Unit::Nanoseconds, Measure::CpuTime),
            Self::Allocation => bytes("alloc_space"),
            Self::Tlab => bytes("tlab_space"),
            Self::LiveObject => bytes("live_space"),
            Self::Malloc => bytes("malloc_space"),
            Self::Lock => waiting("lock_time"),
            Self::NativeLock => waiting("native_lock_time"),
            Self::Park => waiting("park_time"),
        })
    }

    /// The metric that counts its samples.
    pub(super) fn count_metric(self) -> Metric {
        let name = match self {
            Self::Execution => return Metric::samples(),
            Self::CpuTime => "cpu_time_samples",
            Self::Wall => "wall_samples",
            Self::Native => "native_samples",
            Self::Allocation => "alloc_samples",
            Self::Tlab => "tlab_samples",
            Self::LiveObject => "live_samples",
            Self::Malloc => "malloc_samples",
            Self::Lock => "lock_samples",
            Self::NativeLock => "native_lock_samples",
            Self::Park => "park_samples",
        };
        Metric::new(name, Unit::Count, Measure::Samples)
    }
}
