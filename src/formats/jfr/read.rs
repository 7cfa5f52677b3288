//! Reading one chunk at a time.

use super::chunk::{Chunk, HEADER_BYTES, Header, MAGIC};
use super::events::Recording;
use crate::base::budget::Budget;
use crate::base::error::{Position, Result};
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::input::Input;
use crate::model::ProfileBuilder;

/// Every chunk is larger than this, since it holds its own metadata.
const SMALLER_THAN_A_CHUNK: usize = 4 << 10;

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut recording = Recording::default();
    let mut duration = 0_i64;
    loop {
        // Nothing of a chunk is held once it is read, so each has the whole budget.
        let budget = Budget::default();
        let start = Position::Byte(input.offset());
        let Some(chunk) = next_chunk(input, &budget, profile).map_err(|error| error.at(start))?
        else {
            break;
        };
        duration = duration.saturating_add(chunk.header.duration.max(0));
        let chunk_start = Some(chunk.header.start_nanoseconds).filter(|&time| time > 0);
        profile.about().start = profile.about().start.into_iter().chain(chunk_start).min();
        match chunk.pools(&budget, profile).map_err(|error| error.at(start))? {
            Some(pools) => recording.read_chunk(&chunk, &pools, profile)?,
            None if chunk.is_cut_off => {}
            None => {
                profile
                    .warn(Warning::skipped("skipped a chunk whose metadata is damaged").at(start));
            }
        }
    }
    profile.about().duration = (duration > 0).then_some(duration);
    recording.finish(profile)
}

fn next_chunk<'a>(
    input: &'a mut Input,
    budget: &Budget,
    profile: &mut ProfileBuilder,
) -> Result<Option<Chunk<'a>>> {
    let offset = input.offset();
    let start = input.peek(SMALLER_THAN_A_CHUNK)?;
    if start.is_empty() {
        return Ok(None);
    }
    if !start.starts_with(MAGIC) && !MAGIC.starts_with(start) {
        let warning = if start.len() < SMALLER_THAN_A_CHUNK && !start.contains(&0) {
            Warning::surrounding("skipped text after the recording")
        } else {
            Warning::skipped("skipped the rest of the file, which is no chunk")
        };
        profile.warn(warning.at(Position::Byte(offset)));
        return Ok(None);
    }
    let Some(header) = start.first_chunk() else {
        profile.warn(cut_off(offset));
        return Ok(None);
    };
    let header = Header::parse(header)?;
    let size = usize::try_from(header.size).ok().filter(|&size| size >= HEADER_BYTES);
    let length = buffer_up_to(size.unwrap_or(usize::MAX), input, budget)?;
    let is_cut_off = size != Some(length);
    if is_cut_off {
        profile.warn(cut_off(offset + length as u64));
    }
    Ok(Some(Chunk { header, bytes: input.advance(length), offset, is_cut_off }))
}

/// Buffers `size` bytes or all that is left, and says how many that is. It goes by steps, so that
/// only bytes which are really there count against the budget.
fn buffer_up_to(size: usize, input: &mut Input, budget: &Budget) -> Result<usize> {
    let mut length = 0;
    loop {
        let wanted = size.min(length + (length / 4).max(1 << 20));
        let buffered = input.peek(wanted)?.len().min(wanted);
        budget.hold(buffered - length)?;
        length = buffered;
        if length < wanted || length == size {
            return Ok(length);
        }
    }
}

fn cut_off(offset: u64) -> Warning {
    Warning::cut_off("the recording is cut off; what it no longer names stands as unknown")
        .at(Position::Byte(offset))
}
