//! All integration tests, as one program so that they are linked once.

mod batch;
mod damage;
mod determinism;
mod diff;
mod formats;
mod golden;
mod labels;
mod large;
mod layers;
mod library;
mod limits;
mod manual;
mod merge;
mod names;
mod outputs;
mod pprof_round_trip;
mod properties;
mod registry;
mod released;
mod renaming;
mod reports;
mod short_names;
mod support;
mod transforms;
mod usage;
mod variations;
