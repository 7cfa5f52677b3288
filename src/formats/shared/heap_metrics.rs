//! The figures of a heap profiler, under one set of names so that two tools can be compared.

use crate::model::{Measure, Metric, Unit};

/// What a heap profiler says of the blocks that one stack allocated.
#[derive(Clone, Copy)]
pub(crate) enum HeapFigure {
    /// The bytes of all allocations, over the whole run.
    Allocated,
    /// The number of allocations, over the whole run.
    Allocations,
    /// The number that were freed before anything else was allocated or freed.
    Temporary,
    /// The bytes in use at the moment when the whole heap was largest.
    Peak,
    PeakBlocks,
    /// The bytes in use at the end of the run.
    Leaked,
    LeakedBlocks,
    /// The bytes in use at some other moment.
    Live,
}

impl HeapFigure {
    pub(crate) fn metric(self) -> Metric {
        let (name, unit) = match self {
            Self::Allocated => ("allocated", Unit::Bytes),
            Self::Allocations => ("allocations", Unit::Count),
            Self::Temporary => ("temporary", Unit::Count),
            Self::Peak => ("peak", Unit::Bytes),
            Self::PeakBlocks => ("peak_blocks", Unit::Count),
            Self::Leaked => ("leaked", Unit::Bytes),
            Self::LeakedBlocks => ("leaked_blocks", Unit::Count),
            Self::Live => ("live", Unit::Bytes),
        };
        Metric::new(name, unit, Measure::Allocation)
    }
}
