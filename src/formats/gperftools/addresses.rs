//! Stacks of addresses, which wait for the memory map or symbol table at the end of the file.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::base::error::{Error, Result};
use crate::base::limits::{self, NameBudget};
use crate::input::number;
use crate::model::{FrameId, MetricId, ProfileBuilder, Site, StackId, Symbol};

/// No path is longer, and each is copied for many addresses.
const PATH_BYTES: usize = 8 << 10;

#[derive(Default)]
pub(super) struct AddressStacks {
    /// Leaf first, each with one value for each metric.
    stacks: BTreeMap<Box<[u64]>, Vec<i64>>,
    /// By start: the end and the path.
    mappings: BTreeMap<u64, (u64, String)>,
    variables: HashMap<String, String>,
    paths: NameBudget,
    /// In all the stacks.
    address_count: usize,
    symbols: HashMap<u64, String>,
}

pub(super) fn hex(text: &str) -> Option<u64> {
    let digits = text.strip_prefix("0x").unwrap_or(text);
    u64::from_str_radix(digits, 16).ok().filter(|_| number::is_hex(digits.as_bytes()))
}

impl AddressStacks {
    pub(super) fn add(&mut self, addresses: Vec<u64>, values: &[i64]) -> Result<()> {
        limits::STACK_DEPTH.check(addresses.len())?;
        let sums = self.stacks.entry(addresses.into()).or_insert_with_key(|addresses| {
            self.address_count += addresses.len();
            vec![0; values.len()]
        });
        for (sum, &value) in sums.iter_mut().zip(values) {
            *sum = sum.checked_add(value).ok_or_else(Error::overflow)?;
        }
        limits::STACKS.check(self.stacks.len()).and(limits::ADDRESSES.check(self.address_count))
    }

    /// Takes in a line that says what addresses are. False for any other.
    ///
    /// ```text
    /// 00400000-00452000 r-xp 00000000 08:02 173521  $build/app
    /// 00400000-00452000: /usr/bin/app
    /// build=/srv
    /// 0x0000006 shop.Cart.add (Cart.java:12)
    /// ```
    pub(super) fn describe(&mut self, line: &str) -> Result<bool> {
        let (first, rest) = first_word(line);
        let range = first.trim_end_matches(':').split_once('-');
        if let Some((start, end)) = range.and_then(|(start, end)| hex(start).zip(hex(end))) {
            let path = if first.ends_with(':') {
                // An offset or a build id may follow.
                rest.split(" (@").next().unwrap_or(rest)
            } else {
                (0..4).fold(rest, |rest, _| first_word(rest).1)
            };
            let path = self.expanded(path.trim_end_matches(" (deleted)"));
            self.paths.spend(path.len())?;
            if path.len() <= PATH_BYTES {
                self.mappings.insert(start, (end, path));
            }
        } else if let Some(address) = symbol_address(line) {
            self.symbols.insert(address, rest.to_owned());
        } else if let Some((name, value)) = line.split_once('=') {
            self.variables.insert(name.trim().to_owned(), value.trim().to_owned());
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Whether a last line with no line break shows that Java's symbols were cut off: it leaves a
    /// bracket open, or some address is still without a name.
    pub(super) fn is_cut_among_symbols(&self, line: &str) -> bool {
        let last = symbol_address(line);
        let is_named = |address: &u64| last == Some(*address) || self.symbols.contains_key(address);
        (last.is_some() || !self.symbols.is_empty())
            && (line.rfind('(') > line.rfind(')') || !self.stacks.keys().flatten().all(is_named))
    }

    fn expanded(&self, path: &str) -> String {
        let (head, tail) = path.split_at(path.find('/').unwrap_or(path.len()));
        let value = head.strip_prefix('$').and_then(|name| self.variables.get(name));
        value.map_or(head, String::as_str).to_owned() + tail
    }

    /// The last metric is the default, as in pprof.
    pub(super) fn finish(self, metrics: &[MetricId], profile: &mut ProfileBuilder) -> Result<()> {
        let mut frames = HashMap::new();
        for (addresses, values) in &self.stacks {
            let stack = addresses.iter().rev().fold(StackId::ROOT, |stack, &address| {
                let frame = *frames.entry(address).or_insert_with(|| self.frame(address, profile));
                profile.stack(stack, frame)
            });
            let values: Vec<_> = metrics.iter().copied().zip(values.iter().copied()).collect();
            profile.add(stack, &values)?;
        }
        profile.set_default_metric(metrics.last().copied().unwrap_or_default());
        Ok(())
    }

    fn frame(&self, address: u64, profile: &mut ProfileBuilder) -> FrameId {
        if let Some(text) = self.symbols.get(&address).filter(|text| !text.is_empty()) {
            let (symbol, line) = java_symbol(text);
            let function = profile.function(symbol);
            return profile.frame_at(function, Site::at_line(line));
        }
        let mapping = self.mappings.range(..=address).next_back().map(|(_, mapping)| mapping);
        let module = mapping.filter(|(end, _)| address < *end).map_or("", |(_, path)| path);
        profile.frame(Symbol::native(&format!("{address:#x}")).in_module(module))
    }
}

fn symbol_address(line: &str) -> Option<u64> {
    hex(first_word(line).0).filter(|_| line.starts_with("0x"))
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// `shop.Cart.add (Cart.java:12)`, `inflate (/lib/libz.so)` or `GC`, with the running line.
fn java_symbol(text: &str) -> (Symbol<'_>, u32) {
    let Some((name, place)) = text.strip_suffix(')').and_then(|text| text.rsplit_once(" (")) else {
        return (Symbol::native(text), 0);
    };
    let symbol = Symbol::native(name.trim_end());
    match place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<i64>().ok()?))) {
        Some((file, line)) => (symbol.defined_at(file, 0), line.try_into().unwrap_or(0)),
        None => (symbol.in_module(place), 0),
    }
}
