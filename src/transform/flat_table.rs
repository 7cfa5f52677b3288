//! Filtering a table of functions that has no callers, without passing off self cost as inclusive.

use super::with_stacks;
use crate::base::error::Result;
use crate::model::{FunctionId, Id, Profile, ProfileBuilder, Table};

/// What a filter does to the inclusive costs that a table gives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inclusive {
    /// It only moves weight towards the callers, so they still hold.
    Kept,
    /// It drops weight, and the table does not say whose inclusive costs that was part of.
    Unknown,
}

/// Applies a filter that needs stacks. A flat table comes out as a flat table.
pub(super) fn through_stacks(
    profile: Profile,
    inclusive: Inclusive,
    filter: impl FnOnce(Profile) -> Result<Profile>,
) -> Result<Profile> {
    let is_table = profile.samples.len() == 0 && profile.graph.calls.is_empty();
    if !is_table {
        return filter(with_stacks(profile)?);
    }
    let mut stacks = with_stacks(profile.clone())?;
    if inclusive == Inclusive::Kept {
        // The note that there is self time only would not be true of the result.
        stacks.warnings.clone_from(&profile.warnings);
    }
    let filtered = filter(stacks)?;
    let mut builder = ProfileBuilder::like(&filtered);
    let translation = builder.translate(&filtered);
    for (row, metric, value) in filtered.samples.values() {
        let frame = filtered.stacks.node(filtered.samples.key(row).stack).frame;
        builder.add_own_cost(translation.frames[frame], metric, value)?;
    }
    if inclusive == Inclusive::Kept {
        // A function that the filter has taken out is new to the builder, and so gets a later id.
        let remaining = builder.so_far().function_count();
        let functions: Table<FunctionId, FunctionId> =
            profile.symbols().map(|(_, it)| builder.function(it)).collect();
        for (function, metric, cost) in profile.graph.inclusive.iter() {
            if functions[function].index() < remaining {
                builder.add_inclusive_cost(functions[function], metric, cost)?;
            }
        }
    }
    builder.finish()
}
