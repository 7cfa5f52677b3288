//! The parts of the JSON that are read. One set of types serves every version of both layouts,
//! since what a file holds is a surer guide than the version that its many producers state.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::table::Table;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::input::json::most_objects;
use crate::model::{self, ThreadRole};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Process {
    /// A recording from the old DevTools panel has the real profile here.
    pub(super) profile: Option<Box<Process>>,
    pub(super) meta: Meta,
    pub(super) libs: Libraries,
    /// Later versions move the strings here, and then all tables but the samples.
    pub(super) shared: Thread,
    pub(super) threads: Vec<ThreadEntry>,
    pub(super) processes: Vec<Process>,
}

impl Process {
    /// Takes out the child processes that Gecko's version 3 lists among the threads.
    pub(super) fn embedded_processes(&mut self) -> Result<Vec<Self>> {
        let (mut children, mut objects) = (Vec::new(), 0);
        for entry in std::mem::take(&mut self.threads) {
            match entry {
                ThreadEntry::Thread(_) => self.threads.push(entry),
                ThreadEntry::Process(json) => {
                    objects += most_objects(&json);
                    limits::THREADS.check(objects)?;
                    children.push(serde_json::from_str(&json).map_err(|error| {
                        Error::malformed(format!("bad JSON in a child process: {error}"))
                    })?);
                }
            }
        }
        Ok(children)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Meta {
    /// Milliseconds between samples.
    pub(super) interval: Option<f64>,
    pub(super) start_time: Option<f64>,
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

/// The binaries of a Gecko process, sorted by address.
#[derive(Default, Deserialize)]
#[serde(from = "Value")]
pub(super) struct Libraries(Vec<Library>);

#[derive(Deserialize)]
struct Library {
    start: u64,
    end: u64,
    name: String,
}

impl From<Value> for Libraries {
    fn from(list: Value) -> Self {
        let list = match list {
            // Version 3 has the list as JSON within a string.
            Value::String(json) => serde_json::from_str(&json).unwrap_or_default(),
            Value::Array(list) => list,
            _ => Vec::new(),
        };
        // Those of a processed profile have no addresses, and need none.
        let mut mapped: Vec<Library> = list.iter().flat_map(Library::deserialize).collect();
        mapped.sort_by_key(|library| library.start);
        Self(mapped)
    }
}

impl Libraries {
    pub(super) fn name_at(&self, address: u64) -> Option<&str> {
        let library =
            self.0[..self.0.partition_point(|library| library.start <= address)].last()?;
        (address < library.end).then(|| crate::base::text::base_name(&library.name))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Thread {
    name: Option<String>,
    process_name: Option<String>,
    process_type: Value,
    pid: Value,
    tid: Value,
    is_main_thread: Option<bool>,
    pub(super) samples: Table,
    pub(super) js_allocations: Table,
    pub(super) native_allocations: Table,
    pub(super) stack_table: Table,
    pub(super) frame_table: Table,
    /// Only a processed profile has functions, resources and sources.
    pub(super) func_table: Option<Table>,
    pub(super) resource_table: Table,
    pub(super) sources: Table,
    #[serde(alias = "stringTable")]
    pub(super) string_array: Vec<Option<String>>,
}

impl Thread {
    pub(super) fn identity(&self) -> model::Thread {
        // samply writes `12.1` for the second holder of id 12.
        let number =
            |id: &Value| id.as_i64().or_else(|| id.as_str()?.split('.').next()?.parse().ok());
        let (pid, tid) = (number(&self.pid), number(&self.tid));
        let name = self.name.clone().unwrap_or_default();
        let is_main =
            self.is_main_thread.unwrap_or(name == "GeckoMain" || pid.is_some() && pid == tid);
        let process = (self.process_name.as_deref())
            .or(self.pid.as_str().filter(|_| pid.is_none()))
            .or(self.process_type.as_str().filter(|&kind| kind != "default"));
        let role = if is_main { ThreadRole::Main } else { ThreadRole::Unstated };
        model::Thread { pid, tid, name, process: process.unwrap_or_default().to_owned(), role }
    }
}

pub(super) enum ThreadEntry {
    Thread(Box<Thread>),
    /// A whole profile, as JSON within a string.
    Process(String),
}

// An untagged enum would copy each thread into a tree of values first, and lose error positions.
impl<'de> Deserialize<'de> for ThreadEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = ThreadEntry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a thread")
    }

    fn visit_str<E>(self, json: &str) -> Result<ThreadEntry, E> {
        Ok(ThreadEntry::Process(json.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<ThreadEntry, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(map)).map(ThreadEntry::Thread)
    }
}
