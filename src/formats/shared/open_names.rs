//! Matching a return to an open call by its name, for logs in which some returns are missing.

use std::hash::Hash;

use hashbrown::HashMap;

/// Open calls, outermost first. Asking for a name takes no walk through them.
pub(crate) struct OpenNames<N, T = ()> {
    calls: Vec<(N, T)>,
    counts: HashMap<N, usize>,
}

impl<N, T> Default for OpenNames<N, T> {
    fn default() -> Self {
        Self { calls: Vec::new(), counts: HashMap::new() }
    }
}

impl<N: Copy + Eq + Hash, T> OpenNames<N, T> {
    pub(crate) fn len(&self) -> usize {
        self.calls.len()
    }

    pub(crate) fn last(&self) -> Option<&(N, T)> {
        self.calls.last()
    }

    pub(crate) fn contains(&self, name: N) -> bool {
        self.counts.get(&name).is_some_and(|&count| count > 0)
    }

    pub(crate) fn push(&mut self, name: N, details: T) {
        *self.counts.entry(name).or_default() += 1;
        self.calls.push((name, details));
    }

    pub(crate) fn pop(&mut self) -> Option<(N, T)> {
        let (name, details) = self.calls.pop()?;
        self.counts.entry(name).and_modify(|count| *count -= 1);
        Some((name, details))
    }
}
