//! Stacks for weight that came without them.

use crate::error::Result;
use crate::model::{Profile, ProfileBuilder, StackId};
use crate::warning::Warnings;

/// The same profile with its call graph turned into stacks.
pub(crate) fn estimate_stacks(source: &Profile, _: &mut Warnings) -> Result<Profile> {
    let mut builder = ProfileBuilder::like(source);
    let translation = builder.translate(source);
    let stacks = builder.copy_stacks(source, &translation);
    builder
        .move_samples(&mut source.clone(), &translation, |key| Some(stacks[key.stack].into()))?;
    for (&(frame, metric), &cost) in &source.graph.own {
        let stack = builder.stack(StackId::ROOT, translation.frames[frame]);
        builder.add(stack, &[(metric, cost)])?;
    }
    builder.finish()
}
