//! Xdebug's records whose caller has not come yet, and which of them a listed call is.
//!
//! Calls return in the reverse of the order in which they began, so it is the latest record of the
//! function. With fibers it need not be, and the time that is listed for the call tells which it is.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::call_tree::RecordId;
use crate::model::{Id, StringId};

/// Xdebug rounds each time apart, so a record's sum can be this far off what its caller lists.
const ROUNDING: u64 = 2;

/// A function's name, the time of one call of it with all that it called, and the call's record.
type Key = (StringId, i64, RecordId);

#[derive(Default)]
pub(super) struct Unlisted {
    /// The latest is last. With fibers, some may have been taken.
    by_name: HashMap<StringId, Vec<(i64, RecordId)>>,
    /// Kept only once there are fibers.
    by_time: Option<BTreeSet<Key>>,
}

impl Unlisted {
    pub(super) fn expect_fibers(&mut self) {
        self.by_time.get_or_insert_with(|| {
            let lists = self.by_name.iter();
            lists
                .flat_map(|(&name, list)| list.iter().map(move |&(time, id)| (name, time, id)))
                .collect()
        });
    }

    pub(super) fn push(&mut self, name: StringId, time: i64, record: RecordId) {
        self.by_name.entry(name).or_default().push((time, record));
        if let Some(by_time) = &mut self.by_time {
            by_time.insert((name, time, record));
        }
    }

    /// The record of a call that is listed with this time.
    pub(super) fn take(&mut self, name: StringId, time: i64) -> Option<RecordId> {
        let list = self.by_name.get_mut(&name)?;
        let Some(by_time) = &mut self.by_time else { return list.pop().map(|(_, record)| record) };
        while list.pop_if(|&mut (time, record)| !by_time.contains(&(name, time, record))).is_some()
        {
        }
        let latest = list.last().map(|&(time, record)| (name, time, record))?;

        let bound = (name, time, RecordId::from_index(u32::MAX as usize));
        let near = [by_time.range(..bound).next_back(), by_time.range(bound..).next()];
        let distance = |key: &Key| key.1.abs_diff(time);
        let nearest =
            near.into_iter().flatten().copied().filter(|key| key.0 == name).min_by_key(distance)?;
        let is_latest = distance(&latest) - distance(&nearest) <= ROUNDING;
        by_time.take(if is_latest { &latest } else { &nearest }).map(|(.., record)| record)
    }
}
