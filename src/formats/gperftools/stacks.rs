//! Stacks of addresses, which wait for the memory map or the symbols at the end of the file.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use hashbrown::HashMap;

use super::address_space::AddressSpace;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::model::{
    Address, FrameId, Mapping, MappingRole, MetricId, ProfileBuilder, Site, StackId, Symbol,
};

/// What the innermost address of each stack is. All the others are return addresses.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leaf {
    /// The instruction that a signal interrupted.
    Running,
    ReturnAddress,
}

pub(super) struct AddressStacks {
    leaf: Leaf,
    /// The addresses of each stack, leaf first, and its value in each metric.
    stacks: BTreeMap<Box<[u64]>, Vec<i64>>,
}

impl AddressStacks {
    pub(super) fn new(leaf: Leaf) -> Self {
        Self { leaf, stacks: BTreeMap::new() }
    }

    pub(super) fn add(
        &mut self,
        addresses: Vec<u64>,
        values: &[i64],
        budget: &Budget,
    ) -> Result<()> {
        match self.stacks.entry(addresses.into()) {
            Entry::Vacant(entry) => {
                let overhead = size_of::<(Box<[u64]>, Vec<i64>)>();
                budget.hold(overhead + size_of_val(&**entry.key()) + size_of_val(values))?;
                entry.insert(values.to_vec());
            }
            Entry::Occupied(entry) => {
                for (sum, &value) in entry.into_mut().iter_mut().zip(values) {
                    *sum = sum.checked_add(value).ok_or_else(Error::overflow)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the stacks to the profile. The last metric is the default, as in pprof.
    pub(super) fn finish(
        self,
        space: &AddressSpace,
        metrics: &[MetricId],
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let mut frames = Frames::new(space, profile);
        for (addresses, values) in &self.stacks {
            let mut stack = StackId::ROOT;
            for (depth, &address) in addresses.iter().enumerate().rev() {
                // A return address is after its call, and may be in the next line or function.
                // Java's addresses are only keys to its symbols.
                let is_exact = space.has_symbols() || depth == 0 && self.leaf == Leaf::Running;
                let address = if is_exact { address } else { address.saturating_sub(1) };
                let frame = frames.at(address, profile);
                stack = profile.stack(stack, frame);
            }
            let values: Vec<_> = metrics.iter().copied().zip(values.iter().copied()).collect();
            profile.add(stack, &values)?;
        }
        profile.set_default_metric(metrics.last().copied().unwrap_or_default());
        Ok(())
    }
}

/// The frame of each address.
struct Frames<'a> {
    space: &'a AddressSpace,
    /// The mapping of addresses that the map lacks, as all of Go's do. It spans all memory, which
    /// has pprof look them up in the program that it is given.
    unmapped: Mapping,
    known: HashMap<u64, FrameId>,
}

impl<'a> Frames<'a> {
    fn new(space: &'a AddressSpace, profile: &mut ProfileBuilder) -> Self {
        let program = space.program();
        if let Some(program) = program {
            profile.mapping(program);
        }
        let role = if program.is_some() { MappingRole::Other } else { MappingRole::Program };
        let unmapped = Mapping { role, limit: u64::MAX, ..Mapping::default() };
        Self { space, unmapped, known: HashMap::new() }
    }

    fn at(&mut self, address: u64, profile: &mut ProfileBuilder) -> FrameId {
        if let Some(&frame) = self.known.get(&address) {
            return frame;
        }
        let frame = match self.space.symbol_at(address) {
            Some((symbol, line)) => {
                let function = profile.function(symbol);
                profile.frame_at(function, Site::at_line(line))
            }
            None => self.nameless(address, profile),
        };
        self.known.insert(address, frame);
        frame
    }

    fn nameless(&self, value: u64, profile: &mut ProfileBuilder) -> FrameId {
        if self.space.has_symbols() {
            profile.warn(Warning::cut_off("Java's symbols end before every address has a name"));
        }
        let mapping = self.space.mapping_at(value);
        let module = mapping.map_or("", |mapping| &mapping.file);
        let function = profile.function(Symbol::native(&format!("{value:#x}")).in_module(module));
        let mapping = Some(mapping.unwrap_or(&self.unmapped));
        let address = Some(Address { mapping, value, ..Address::default() });
        profile.frame_at(function, Site { address, ..Site::default() })
    }
}
