//! The data that a report embeds. `web/data.js` has the same types for the page.
//!
//! Every later release must read it. So a field may be added, with a default, but none may change
//! its name or meaning without a new [`VERSION`]. An id is an index into its table.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize, Serializer};

use crate::model;

pub(super) const VERSION: &str = "1";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data {
    pub(super) title: String,
    pub(super) formats: Vec<String>,
    pub(super) recording: Recording,
    /// The filters that were applied, in words.
    pub(super) filters: Vec<String>,
    /// Every warning, as the page shows it.
    pub(super) warnings: Vec<String>,
    /// The warnings that bear on the figures, as other formats have them in their comments.
    pub(super) caveats: Vec<String>,
    /// What a comparison had to assume.
    pub(super) notes: Vec<String>,
    pub(super) metrics: Vec<Metric>,
    pub(super) default_metric: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) comparison: Option<Comparison>,
    /// The files and modules that the other tables refer to.
    pub(super) paths: Vec<String>,
    pub(super) functions: Functions,
    pub(super) threads: Vec<Thread>,
    pub(super) label_sets: Vec<Vec<Label>>,
    pub(super) measured: Tree,
    /// The measured samples and the call graph as stacks, for the picture alone.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub(super) estimated: Option<Tree>,
    pub(super) graph: Graph,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) timeline: Option<Timeline>,
    #[serde(skip_deserializing)]
    pub(super) sources: Vec<Source>,
}

/// What is known of the recording beside its weights. Times are in nanoseconds.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Recording {
    pub(super) start: Option<Integer>,
    pub(super) duration: Option<Integer>,
    /// The event, and how much of it there is between two samples.
    pub(super) period: Option<(String, Unit, Integer)>,
    pub(super) thread_roots: ThreadRoots,
    /// The metrics that were sampled apart from each other.
    pub(super) events: Vec<String>,
    pub(super) has_no_unit: bool,
    pub(super) has_labels_only: bool,
    pub(super) is_of_one_thread: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Metric {
    pub(super) name: String,
    pub(super) unit: Unit,
    pub(super) measure: Measure,
    pub(super) event: Option<String>,
}

/// The two metrics that are the sides of a diff, and the name of what both measure.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Comparison {
    pub(super) before: usize,
    pub(super) after: usize,
    pub(super) metric: String,
    /// What a gate found, in one line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) verdict: Option<String>,
    /// The functions that changed by more than noise, where several runs have shown the noise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) beyond_noise: Option<Vec<usize>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Functions {
    pub(super) name: Vec<String>,
    /// Empty where the name is short already.
    #[serde(skip_deserializing)]
    pub(super) short_name: Vec<String>,
    /// The function and its type, such as `Index::add`. Empty where that is the short name.
    #[serde(skip_deserializing)]
    pub(super) brief_name: Vec<String>,
    /// The function alone, such as `add`. Empty where that is the brief name.
    #[serde(skip_deserializing)]
    pub(super) bare_name: Vec<String>,
    pub(super) file: Vec<usize>,
    pub(super) module: Vec<usize>,
    pub(super) line: Vec<u32>,
    pub(super) column: Vec<u32>,
    pub(super) origin: Vec<Origin>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Thread {
    /// What the page calls it: its name, and its ids if another has that name.
    pub(super) label: String,
    /// The label without ids.
    pub(super) group: String,
    pub(super) name: String,
    pub(super) process: String,
    pub(super) pid: Option<Integer>,
    pub(super) tid: Option<Integer>,
    pub(super) role: ThreadRole,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Label {
    pub(super) key: String,
    pub(super) value: String,
    /// Present, even if it is empty, where the value is a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) unit: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tree {
    pub(super) frames: Frames,
    pub(super) stacks: Stacks,
    pub(super) samples: Samples,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Frames {
    pub(super) function: Vec<usize>,
    /// The file that the running line is in.
    pub(super) file: Vec<usize>,
    pub(super) line: Vec<u32>,
    pub(super) kind: Vec<FrameKind>,
    pub(super) inlined: Vec<bool>,
    #[serde(skip_deserializing)]
    pub(super) own_code: Vec<bool>,
}

/// Stacks in depth-first order, from 1. Each is the one before, less `returns` frames, plus `frame`.
/// Stack 0 has no frames.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Stacks {
    pub(super) returns: Vec<u32>,
    pub(super) frame: Vec<u32>,
}

/// A step is the difference from the entry before, or for the first entry, from zero.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Samples {
    pub(super) stack_step: Vec<i64>,
    pub(super) thread: Vec<u32>,
    pub(super) label_set: Vec<u32>,
    /// Empty if there is no timeline.
    pub(super) tick_step: Vec<i64>,
    pub(super) metrics: Vec<Values>,
}

/// The values of one metric that are not zero, and the samples that have them.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Values {
    pub(super) sample_step: Vec<u32>,
    pub(super) value: Vec<Integer>,
}

/// Figures that the input gave without stacks. Frames are those of the measured tree.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Graph {
    /// Frame, metric and self cost.
    pub(super) own: Vec<(usize, usize, Integer)>,
    /// Function, metric and inclusive cost.
    pub(super) inclusive: Vec<(usize, usize, Integer)>,
    /// Calling frame, called function, metric, cost, and whether the input says that it recurses.
    pub(super) calls: Vec<(usize, usize, usize, Integer, bool)>,
    /// The calls as reports show them: caller, callee, metric, the cost of first entries if that is
    /// known, and whether there are re-entries.
    #[serde(skip_deserializing)]
    pub(super) edges: Vec<(usize, usize, usize, Option<Integer>, bool)>,
    /// The frames whose calls may lead back to them, so that the costs of those overlap.
    #[serde(skip_deserializing)]
    pub(super) recursive_sites: BTreeSet<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Timeline {
    pub(super) clock: Clock,
    /// The length of a tick in nanoseconds, or for [`Clock::Order`], in samples.
    pub(super) tick: i64,
    /// The samples of each tick are summed, so their order within it is not known.
    pub(super) is_coarse: bool,
    /// For [`Clock::Intervals`], the metric that says how long each lasts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) length_metric: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Clock {
    Instants,
    Intervals,
    Order,
}

/// Some lines of a source file, by number.
#[derive(Serialize)]
pub(super) struct Source {
    pub(super) file: usize,
    /// Where the profile names no file, as for the JVM, the functions that it is the source of.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) functions: BTreeSet<usize>,
    pub(super) lines: BTreeMap<u32, String>,
}

/// A JSON number, or text where JavaScript would round the number.
#[derive(Clone, Copy)]
pub(super) struct Integer(pub(super) i64);

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
pub(super) const LARGEST_SAFE_INTEGER: i64 = (1 << 53) - 1;

impl Serialize for Integer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if (-LARGEST_SAFE_INTEGER..=LARGEST_SAFE_INTEGER).contains(&self.0) {
            serializer.serialize_i64(self.0)
        } else {
            serializer.collect_str(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Integer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(IntegerVisitor).map(Self)
    }
}

struct IntegerVisitor;

impl Visitor<'_> for IntegerVisitor {
    type Value = i64;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an integer")
    }

    fn visit_i64<E>(self, value: i64) -> Result<i64, E> {
        Ok(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<i64, E> {
        value.try_into().map_err(E::custom)
    }

    fn visit_str<E: de::Error>(self, digits: &str) -> Result<i64, E> {
        digits.parse().map_err(E::custom)
    }
}

/// Gives an enum of the model a twin here, so that renaming a variant cannot change the files.
macro_rules! twin {
    ($name:ident of $original:ty: $($variant:ident)*) => {
        #[derive(Clone, Copy, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(super) enum $name { $($variant),* }

        impl From<$original> for $name {
            fn from(original: $original) -> Self {
                match original { $(<$original>::$variant => Self::$variant),* }
            }
        }

        impl From<$name> for $original {
            fn from(twin: $name) -> Self {
                match twin { $($name::$variant => Self::$variant),* }
            }
        }
    };
}

twin!(Unit of model::Unit: Count Bytes Nanoseconds Microseconds Milliseconds);
twin!(Measure of model::Measure: Unstated CpuTime WallTime Waiting Allocation Event Samples Calls);
twin!(Origin of model::Origin: Native Script AsWritten);
twin!(FrameKind of model::FrameKind: Ordinary Kernel Jit Gc Idle);
twin!(ThreadRole of model::ThreadRole: Unstated Main Worker Idle);
twin!(ThreadRoots of model::ThreadRoots: IfSeveral ByCommand);
