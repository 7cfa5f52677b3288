//! What the values of a sample mean in each of Austin's modes.

use crate::base::error::{Error, Result};
use crate::formats::shared::idle_stacks::IdleStacks;
use crate::model::{Measure, Metric, MetricId, Period, ProfileBuilder, SampleKey, Unit};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Wall,
    Cpu,
    Memory,
    /// Wall time, whether the thread was idle, and memory.
    Full,
}

impl Mode {
    /// Takes the value of the metadata `mode`.
    pub(super) fn named(name: &[u8]) -> Result<Self> {
        Ok(match name {
            b"wall" => Self::Wall,
            b"cpu" => Self::Cpu,
            b"memory" => Self::Memory,
            b"full" => Self::Full,
            _ => return Err(Error::malformed("the mode is not wall, cpu, memory or full")),
        })
    }

    pub(super) fn missing() -> Error {
        Error::malformed("no `mode` comes before the samples, so their values have no unit")
    }

    /// Refuses a later recording in the same input if its values mean something else.
    pub(super) fn require(self, name: &[u8]) -> Result<()> {
        if Self::named(name)? == self {
            return Ok(());
        }
        Err(Error::malformed("a second recording in another mode starts here; convert them apart"))
    }
}

/// What one sample measured.
#[derive(Clone, Copy, Default)]
pub(super) struct Values {
    pub(super) microseconds: i64,
    pub(super) is_idle: bool,
    /// The change in the process's resident memory.
    pub(super) bytes: i64,
}

/// Adds samples to the metrics of one mode.
#[derive(Clone)]
pub(super) struct Metrics {
    time: Option<MetricId>,
    /// Growth and shrinkage are apart, since no picture can show a negative weight.
    memory: Option<(MetricId, MetricId)>,
    samples: MetricId,
    idle_stacks: IdleStacks,
}

impl Metrics {
    /// The interval is in microseconds.
    pub(super) fn declare(mode: Mode, interval: Option<i64>, profile: &mut ProfileBuilder) -> Self {
        let period = |value| Period { event: "wall".into(), unit: Unit::Microseconds, value };
        profile.about().period = interval.filter(|&value| value > 0).map(period);
        let measure = if mode == Mode::Cpu { Measure::CpuTime } else { Measure::WallTime };
        let time = (mode != Mode::Memory)
            .then(|| profile.declare(Metric::time(Unit::Microseconds, measure)));
        let mut bytes = |name| profile.metric_of(name, Unit::Bytes, Measure::Allocation);
        let memory = matches!(mode, Mode::Memory | Mode::Full)
            .then(|| (bytes("memory"), bytes("released_memory")));
        let samples = profile.declare(Metric::samples());
        Self { time, memory, samples, idle_stacks: IdleStacks::default() }
    }

    #[inline]
    pub(super) fn add(
        &mut self,
        mut key: SampleKey,
        values: Values,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        if values.is_idle {
            key.stack = self.idle_stacks.twin_of(key.stack, profile);
        }
        let count = (self.samples, 1);
        let time = self.time.map(|time| (time, values.microseconds));
        let memory = self.memory.map(|(grown, released)| match values.bytes {
            bytes @ 0.. => (grown, bytes),
            bytes => (released, bytes.saturating_neg()),
        });
        match (time, memory) {
            (Some(time), Some(memory)) => profile.add_at(key, 0, &[time, memory, count]),
            (Some(only), None) | (None, Some(only)) => profile.add_at(key, 0, &[only, count]),
            (None, None) => profile.add_at(key, 0, &[count]),
        }
    }
}

/// Adds the metadata `duration`, which is in microseconds.
pub(super) fn add_duration(microseconds: i64, profile: &mut ProfileBuilder) {
    if microseconds > 0 {
        let duration = profile.about().duration.get_or_insert(0);
        *duration = duration.saturating_add(microseconds.saturating_mul(1_000));
    }
}
