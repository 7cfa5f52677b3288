//! The parts of the JSON that are read. One set of types serves every version of both layouts,
//! since what a file holds is a surer guide than the version that its many producers state.

use serde::Deserialize;
use serde_json::Value;

use super::libraries::Libraries;
use super::table::Table;
use crate::base::error::{Error, Result};
use crate::model::{self, ThreadRole};

/// The year 2000. perf gives a start that counts from boot, which is always less than this.
const EARLIEST_DATE_MILLISECONDS: f64 = 946_684_800_000.0;

/// One process of a Gecko profile, or the whole of a processed one.
#[derive(Default)]
pub(super) struct Process {
    pub(super) meta: Meta,
    pub(super) libraries: Libraries,
    /// Later versions move the strings here, and then all tables but the samples.
    pub(super) shared: Thread,
    pub(super) threads: Vec<Thread>,
    /// What to add to its times to put them on the file's one clock, in nanoseconds.
    pub(super) clock_offset: i64,
}

impl Process {
    /// Each process counts time from its own start. This has it count from another.
    pub(super) fn count_time_from(&mut self, origin: Option<f64>) -> Result<()> {
        let delay = self.meta.start_time.zip(origin).map_or(0.0, |(own, origin)| own - origin);
        self.clock_offset = nanoseconds(delay).ok_or_else(Error::overflow)?;
        Ok(())
    }
}

fn nanoseconds(milliseconds: f64) -> Option<i64> {
    let nanoseconds = (milliseconds * 1e6).round();
    (nanoseconds.abs() < i64::MAX as f64).then_some(nanoseconds as i64)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Meta {
    product: Option<String>,
    /// The milliseconds between samples, as asked for. Some producers always write 1.
    interval: Option<f64>,
    /// When the process started, in milliseconds since 1970.
    pub(super) start_time: Option<f64>,
    /// How many milliseconds later the recording started.
    profiling_start_time: Option<f64>,
    /// Whether symbols have been looked up.
    pub(super) symbolicated: Option<bool>,
    /// Absent from versions in which a frame's category is a bit mask.
    pub(super) categories: Option<Vec<Category>>,
    sample_units: Option<SampleUnits>,
}

impl Meta {
    /// Profiles of file sizes put byte offsets on the time axis.
    pub(super) fn times_are_milliseconds(&self) -> bool {
        let unit = self.sample_units.as_ref().and_then(|units| units.time.as_deref());
        unit.is_none_or(|unit| unit == "ms")
    }

    /// Vernier writes a placeholder for the interval, and counts objects where others count bytes.
    pub(super) fn is_from_vernier(&self) -> bool {
        self.product.as_deref() == Some("Ruby/Vernier")
    }

    /// Firefox samples a thread whether it runs or not. Other producers may do either.
    pub(super) fn is_from_firefox(&self) -> bool {
        self.product.as_deref() == Some("Firefox")
    }

    /// The interval in nanoseconds, unless it is known to mean nothing.
    pub(super) fn stated_interval(&self) -> Option<i64> {
        let has_meaning = self.times_are_milliseconds() && !self.is_from_vernier();
        nanoseconds(self.interval.filter(|_| has_meaning)?).filter(|&interval| interval > 0)
    }

    /// When the recording began, in nanoseconds since 1970.
    pub(super) fn wall_clock_start(&self) -> Option<i64> {
        let start = self.start_time.filter(|&start| start > EARLIEST_DATE_MILLISECONDS)?;
        // A float of this size is exact to about a microsecond.
        let microseconds = (start + self.profiling_start_time.unwrap_or(0.0)) * 1e3;
        (microseconds.round() as i64).checked_mul(1_000)
    }
}

#[derive(Deserialize)]
struct SampleUnits {
    time: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Category {
    pub(super) name: String,
    pub(super) subcategories: Vec<String>,
}

/// A table of strings, end to end in one.
#[derive(Default)]
pub(super) struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub(super) fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    pub(super) fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        Some(&self.text[start..end])
    }

    pub(super) fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }
}

/// Producers differ on the types of a thread's names and ids, so those are any JSON value.
#[derive(Default)]
pub(super) struct Thread {
    pub(super) name: Value,
    pub(super) process_name: Value,
    pub(super) process_type: Value,
    pub(super) pid: Value,
    pub(super) tid: Value,
    pub(super) is_main_thread: Value,
    pub(super) samples: Table,
    pub(super) js_allocations: Table,
    pub(super) native_allocations: Table,
    pub(super) stacks: Table,
    pub(super) frames: Table,
    /// Only a processed profile has functions, resources and sources.
    pub(super) functions: Table,
    pub(super) resources: Table,
    pub(super) sources: Table,
    pub(super) strings: Strings,
}

impl Thread {
    /// Whether it is one of those that samply makes up to show what each CPU ran.
    pub(super) fn is_per_cpu(&self) -> bool {
        self.process_name == "CPU" && id(&self.pid) == Some(0)
    }

    pub(super) fn is_main(&self) -> bool {
        let leads_process = id(&self.pid).is_some_and(|pid| id(&self.tid) == Some(pid));
        self.is_main_thread.as_bool().unwrap_or(leads_process || self.name == "GeckoMain")
    }

    pub(super) fn identity(&self) -> model::Thread {
        let pid = id(&self.pid);
        // A process whose id is not known has a name in its place.
        let name_for_pid = self.pid.as_str().filter(|_| pid.is_none());
        let kind = self.process_type.as_str().filter(|&kind| kind != "default");
        let process = self.process_name.as_str().or(name_for_pid).or(kind);
        model::Thread {
            pid,
            tid: id(&self.tid),
            name: self.name.as_str().unwrap_or_default().to_owned(),
            process: process.unwrap_or_default().to_owned(),
            role: if self.is_main() { ThreadRole::Main } else { ThreadRole::Unstated },
        }
    }
}

/// samply writes `"12.1"` for the second holder of id 12.
fn id(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.split('.').next()?.parse().ok())
}
