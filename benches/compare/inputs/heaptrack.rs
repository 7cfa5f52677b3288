//! A heaptrack data file. Half of the program's blocks are freed at once, and the others when a
//! slot in a growing pool is used again, so the heap reaches new peaks until the end.

use std::io::{self, Write};

use super::{FUNCTIONS, MODULES, PATHS, Program, Sized, address, name};

/// Each call path allocates blocks of this many sizes.
const SIZES: usize = 4;
/// The pool gains a slot, and the clock a millisecond, after this many allocations.
const GROWTH_PERIOD: u64 = 1_000;

impl Program {
    pub(super) fn heaptrack(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        self.heaptrack_tables(out)?;
        let mut pool: Vec<usize> = Vec::new();
        let mut allocations = 0;
        while out.left > 0 {
            let kind = self.draw() * SIZES + self.below(SIZES);
            writeln!(out, "+ {kind:x}")?;
            if allocations % GROWTH_PERIOD == 0 {
                pool.push(kind);
                writeln!(out, "c {:x}", allocations / GROWTH_PERIOD)?;
            } else if self.below(2) == 0 {
                writeln!(out, "- {kind:x}")?;
            } else {
                let slot = self.below(pool.len());
                writeln!(out, "- {:x}", std::mem::replace(&mut pool[slot], kind))?;
            }
            allocations += 1;
        }
        writeln!(out, "\n# strings: {}\n# ips: {FUNCTIONS}", 2 + FUNCTIONS)?;
        Ok(allocations)
    }

    /// Strings, addresses and stacks are numbered from 1, and kinds of allocation from 0.
    fn heaptrack_tables(&self, out: &mut Sized<'_>) -> io::Result<()> {
        writeln!(out, "v 10400 3\nX ./server\nI 1000 400000")?;
        let paths = [MODULES[0], "/srv/app/server.c"].map(String::from);
        for text in paths.into_iter().chain((0..FUNCTIONS).map(name)) {
            writeln!(out, "s {:x} {text}", text.len())?;
        }
        for function in 0..FUNCTIONS {
            let address = address(function);
            writeln!(out, "i {address:x} 1 {:x} 2 {:x}", function + 3, function + 1)?;
        }
        for (at, node) in self.nodes.iter().enumerate() {
            let caller = if at == 0 { 0 } else { node.parent + 1 };
            writeln!(out, "t {:x} {caller:x}", node.function + 1)?;
        }
        for kind in 0..PATHS * SIZES {
            writeln!(out, "a {:x} {:x}", 24 << (kind % SIZES * 2), kind / SIZES + 1)?;
        }
        Ok(())
    }
}
