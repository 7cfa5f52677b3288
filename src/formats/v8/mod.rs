//! What the formats of V8 and Chrome share: a tree of nodes, and samples that name them.

mod location;
pub(super) mod metrics;
pub(super) mod nested;
pub(super) mod node;
pub(super) mod recording;
pub(super) mod sample_log;
pub(super) mod standalone;
pub(super) mod tree;
