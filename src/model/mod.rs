//! The weighted-stack model, where readers and writers meet.
//!
//! A [`ProfileBuilder`] interns whatever a reader finds, in any order. Finishing it gives a
//! [`Profile`], whose tables hold nothing unused and are sorted by content, so that equal
//! profiles are written as equal bytes however they were put together.

mod about;
mod builder;
mod canonical;
mod children;
mod classify;
mod column;
mod cycles;
mod embedding;
mod figures;
mod fit;
mod graph;
mod history;
mod idle;
mod interner;
pub(crate) mod labels;
mod mapping;
mod metric;
mod named_range;
mod profile;
mod redefine;
mod renumbering;
mod restacking;
mod rounding;
mod samples;
mod size;
mod stacks;
mod strays;
mod strings;
mod subtree;
mod symbol;
mod table;
mod thread;
mod timeline;
mod topology;
mod translate;
mod varint;

pub use crate::base::unit::Unit;
pub use builder::ProfileBuilder;
pub(crate) use metric::Privilege;
pub use metric::{Measure, Metric, MetricId};
pub use profile::Profile;
pub use stacks::StackId;
pub use symbol::{FrameId, Symbol};
pub use thread::{Thread, ThreadId};

pub(crate) use about::{Period, ThreadRoots};
pub(crate) use children::Children;
pub(crate) use classify::{is_idle_loop, is_jit_module};
pub(crate) use cycles::{Cycles, GroupId};
pub use embedding::{NewSample, Sample, StackFrame};
pub(crate) use fit::Fit;
pub(crate) use graph::{Call, Entry};
pub(crate) use interner::{ChainedInterner, Interner, both_ends};
pub(crate) use mapping::{Address, Mapping, MappingRole, Resolved};
pub(crate) use redefine::MetricSum;
pub(crate) use restacking::Restacking;
pub(crate) use rounding::{apportion, round_keeping_total};
pub use samples::{Label, LabelValue};
pub(crate) use samples::{LabelSetId, RowId, SampleKey};
pub(crate) use stacks::Stacks;
#[cfg(feature = "symbols")]
pub(crate) use stacks::{StackInterner, StackNode};
pub(crate) use strings::{StringId, StringInterner, Strings};
pub(crate) use subtree::Subtree;
pub(crate) use symbol::{Frame, FrameKind, FunctionId, Origin, Site, UNKNOWN, UNLISTED};
pub(crate) use table::{Id, Link, Table, id};
pub(crate) use thread::ThreadRole;
pub(crate) use timeline::{Clock, Timeline};
pub(crate) use topology::{Edge, EdgeId, NodeId, Topology, saturating_sum};
pub(crate) use translate::Destination;
pub(crate) use varint::{Varints, push_varint};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(6);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
