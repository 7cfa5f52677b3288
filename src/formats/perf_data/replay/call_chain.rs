//! From a sample to the locations of its frames, for each way in which perf records stacks.

use super::machine::View;
use super::modules::Location;
use super::unwinder::Unwinder;
use crate::formats::perf_data::file::{Event, Mode, Sample, Words};

/// Entries of a chain from this one up are no addresses, but say whose the next ones are.
const FIRST_MARK: u64 = -4095_i64 as u64;
const KERNEL_MARK: u64 = -128_i64 as u64;
const USER_MARK: u64 = -512_i64 as u64;
/// The user part comes in a later record, and the next entry is the cookie of that.
const DEFERRED_MARK: u64 = -640_i64 as u64;

/// The cookie of the record that will have the user part of a sample's stack, if it comes later.
pub(super) fn deferred_cookie(sample: &Sample<'_>) -> Option<u64> {
    sample.chain.before_end(1).filter(|_| sample.chain.before_end(2) == Some(DEFERRED_MARK))
}

/// Adds the frames of a sample, innermost first.
#[inline]
pub(super) fn collect(
    sample: &Sample<'_>,
    event: &Event,
    view: &mut View<'_>,
    unwinder: &mut Unwinder,
    frames: &mut Vec<Location>,
) {
    let user_mark =
        sample.chain.iter().position(|entry| matches!(entry, USER_MARK | DEFERRED_MARK));
    let (inner, user) = sample.chain.split_at(user_mark.unwrap_or(usize::MAX));
    let user = if user.get(0) == Some(USER_MARK) { user.split_at(1).1 } else { Words::default() };
    follow(inner, sample.mode, view, frames);

    if event.copies_stacks() && !sample.user.stack.is_empty() {
        unwinder.unwind(&sample.user, event.register_mask, view, frames);
    } else if let Some((entry, calls)) = sample.branch_calls() {
        let in_user_mode = sample.address.filter(|_| sample.mode == Mode::User);
        frames.push(view.locate_user(user.get(0).or(in_user_mode).unwrap_or(entry)));
        frames.extend(calls.map(|call| view.locate_user(call)));
    } else {
        let leaf = frames.len();
        follow(user, Mode::User, view, frames);
        if sample.user.registers.len() > 0 && frames.len() > leaf {
            let caller =
                unwinder.caller_of_leaf(frames[leaf], &sample.user, event.register_mask, view);
            if let Some(caller) = caller.filter(|caller| frames.get(leaf + 1) != Some(caller)) {
                frames.insert(leaf + 1, caller);
            }
        }
    }
    if frames.is_empty() && deferred_cookie(sample).is_none() {
        frames.extend(sample.address.map(|address| view.locate(sample.mode, address)));
    }
}

/// Adds the frames that the kernel found by following frame pointers.
#[inline]
pub(super) fn follow(
    chain: Words<'_>,
    mut mode: Mode,
    view: &mut View<'_>,
    frames: &mut Vec<Location>,
) {
    let mut is_first = true;
    for entry in chain.iter() {
        if entry >= FIRST_MARK {
            mode = match entry {
                KERNEL_MARK => Mode::Kernel,
                USER_MARK => Mode::User,
                _ => Mode::Other,
            };
            is_first = true;
            continue;
        }
        // A return address is after its call, and may be in another line or function. The kernel's
        // are left alone, since those that an interrupt saved cannot be told from the rest.
        let is_return_address = mode == Mode::User && !is_first;
        frames.push(view.locate(mode, entry.wrapping_sub(is_return_address.into())));
        is_first = false;
    }
}
