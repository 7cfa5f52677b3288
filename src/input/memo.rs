//! Remembering what a stretch of input meant, so that it is parsed once.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use hashbrown::{DefaultHashBuilder, HashTable};
use twox_hash::XxHash3_128;

/// A full memo starts afresh. This keeps one under 25 MB, and fills a power-of-two table.
const MOST_ENTRIES: usize = (1 << 19) / 8 * 7;

/// Different in each run, so that no input can be made to collide.
static SECRET: LazyLock<[u8; 192]> = LazyLock::new(|| {
    let random = DefaultHashBuilder::default();
    std::array::from_fn(|at| random.hash_one(at) as u8)
});

/// Stands for some bytes. Keeping and comparing the bytes themselves would take hundreds of
/// megabytes; among a full memo and a trillion look-ups, the odds of a false match are 2^-69.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Digest(u64, u64);

impl Digest {
    #[inline]
    pub(crate) fn of(bytes: &[u8]) -> Self {
        let hash = XxHash3_128::oneshot_with_secret(&*SECRET, bytes)
            .unwrap_or_else(|_| XxHash3_128::oneshot(bytes));
        Self(hash as u64, (hash >> 64) as u64)
    }

    /// Stands for two stretches of bytes and a tag, without the cost of putting them side by side.
    #[inline]
    pub(crate) fn then(self, next: Self, tag: u8) -> Self {
        Self(
            self.0.wrapping_add(next.1),
            self.1.wrapping_add(next.0.rotate_left(17)) ^ u64::from(tag),
        )
    }
}

/// A bounded map from raw bytes to their meaning.
#[derive(Clone, Debug)]
pub(crate) struct Memo<T>(HashTable<(Digest, T)>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(HashTable::new())
    }
}

impl<T: Copy> Memo<T> {
    #[inline]
    pub(crate) fn get(&self, digest: Digest) -> Option<T> {
        self.0.find(digest.0, |(known, _)| *known == digest).map(|&(_, meaning)| meaning)
    }

    pub(crate) fn insert(&mut self, digest: Digest, meaning: T) {
        if self.0.len() == MOST_ENTRIES {
            self.0.clear();
        }
        self.0.insert_unique(digest.0, (digest, meaning), |(known, _)| known.0);
    }

    #[inline]
    pub(crate) fn get_or_insert_with(&mut self, bytes: &[u8], parse: impl FnOnce() -> T) -> T {
        let digest = Digest::of(bytes);
        self.get(digest).unwrap_or_else(|| {
            let meaning = parse();
            self.insert(digest, meaning);
            meaning
        })
    }
}
