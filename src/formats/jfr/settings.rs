//! What the `jdk.ActiveSetting` events say of the sampler behind `jdk.ExecutionSample`.
//!
//! ```text
//! id = 107  name = "event"  value = "itimer"
//! id = 101  name = "wall"   value = "10000000"
//! ```

use crate::model::{Period, Unit};

/// What async-profiler calls the timers of CPU time. Any other event is counted, not timed.
const CPU_TIMERS: [&str; 4] = ["cpu", "cpu-clock", "itimer", "ctimer"];
const WALL: &str = "wall";

/// async-profiler states these once, and they hold for its later chunks too.
#[derive(Default)]
pub(super) struct Settings {
    /// What async-profiler's main sampler fires on.
    event: Option<String>,
    /// How much of that lies between two samples. Zero stands for a default.
    interval: i64,
    /// The interval in nanoseconds of async-profiler's second sampler, for the wall clock.
    wall_interval: Option<i64>,
    /// How often the JDK's sampler wakes.
    jdk_period: Option<Period>,
}

impl Settings {
    /// Takes in a setting of any event, or of the recording as a whole.
    pub(super) fn set(&mut self, name: &str, value: &str) {
        match name {
            "version" => *self = Self::default(),
            "event" if !value.is_empty() => self.event = Some(value.to_owned()),
            _ => {}
        }
    }

    /// Takes in a setting of `jdk.ExecutionSample`.
    pub(super) fn set_for_execution_samples(&mut self, name: &str, value: &str) {
        match name {
            "interval" => self.interval = value.parse().unwrap_or(0),
            WALL => self.wall_interval = value.parse().ok(),
            "period" => self.jdk_period = jdk_period(value),
            _ => {}
        }
    }

    /// Whether async-profiler samples the wall clock, alone or beside another event.
    pub(super) fn has_wall_sampler(&self) -> bool {
        self.wall_interval.is_some() || self.event.as_deref() == Some(WALL)
    }

    /// The event that execution samples count, if it is not the passing of time.
    pub(super) fn counted_event(&self) -> Option<&str> {
        self.event.as_deref().filter(|event| *event != WALL && !CPU_TIMERS.contains(event))
    }

    pub(super) fn execution_period(&self) -> Option<Period> {
        match (&self.event, self.counted_event()) {
            (None, _) => self.jdk_period.clone(),
            (_, Some(event)) => period(event, Unit::Count, self.interval),
            (_, None) => period("cpu", Unit::Nanoseconds, self.interval),
        }
    }

    pub(super) fn wall_period(&self) -> Option<Period> {
        period(WALL, Unit::Nanoseconds, self.wall_interval.unwrap_or(self.interval))
    }
}

/// `20 ms`
fn jdk_period(text: &str) -> Option<Period> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let (unit, factor) = Unit::parse(unit)?;
    period(WALL, unit, number.trim().parse::<i64>().ok()?.checked_mul(factor)?)
}

fn period(event: &str, unit: Unit, value: i64) -> Option<Period> {
    (value > 0).then(|| Period { event: event.to_owned(), unit, value })
}
