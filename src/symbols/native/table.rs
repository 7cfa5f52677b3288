//! A symbol table: which function holds an address, and which of its aliases names it.

use std::borrow::Cow;
use std::cmp::Reverse;

use object::{Architecture, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

use super::naming::Namer;

/// How widely a symbol is visible, from the least to the most preferred among aliases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Binding {
    Weak,
    Local,
    Global,
}

/// A name for a range of addresses.
#[derive(Clone, Debug)]
pub(super) struct Entry<'a> {
    pub(super) start: u64,
    /// Zero if it is not known. The symbol then reaches to the next one, or to `limit`.
    pub(super) size: u64,
    /// The end of the section that the symbol is in.
    pub(super) limit: u64,
    pub(super) name: Cow<'a, [u8]>,
    pub(super) binding: Binding,
}

/// The position of a function in its [`SymbolTable`]. Aliases share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct SymbolIndex(usize);

pub(super) struct SymbolTable<'a> {
    /// In order of address, and then in the order given.
    entries: Vec<Entry<'a>>,
    /// For each entry, the highest end of any up to it. This bounds the search for a function
    /// that encloses other symbols.
    reach: Vec<u64>,
}

impl<'a> SymbolTable<'a> {
    pub(super) fn new(mut entries: Vec<Entry<'a>>) -> Self {
        entries.sort_by_key(|entry| entry.start);
        drop_inner_labels(&mut entries);
        let mut next_start = u64::MAX;
        for entry in entries.iter_mut().rev() {
            // As in perf, of several aliases with no size only the last gets one.
            if entry.size == 0 {
                entry.size = next_start.min(entry.limit).saturating_sub(entry.start);
            }
            next_start = entry.start;
        }
        let highest_end = |highest: &mut u64, entry: &Entry<'_>| {
            *highest = entry.start.saturating_add(entry.size).max(*highest);
            Some(*highest)
        };
        let reach = entries.iter().scan(0, highest_end).collect();
        Self { entries, reach }
    }

    /// The innermost symbol that holds an address.
    pub(super) fn find(&self, address: u64) -> Option<SymbolIndex> {
        let after = self.entries.partition_point(|entry| entry.start <= address);
        let mut candidates = (0..after).rev().take_while(|&at| self.reach[at] > address);
        let holder =
            candidates.find(|&at| address - self.entries[at].start < self.entries[at].size);
        // A caller is looked up one byte before its return address. A signal's return address is
        // the very start of a function, so the byte before it is in none.
        let next = self.entries.get(after).filter(|next| next.start - 1 == address);
        let start = holder.map(|at| &self.entries[at]).or(next)?.start;
        Some(SymbolIndex(self.entries.partition_point(|entry| entry.start < start)))
    }

    pub(super) fn is_mangled(&self, SymbolIndex(first): SymbolIndex) -> bool {
        super::naming::is_mangled(&self.entries[first].name)
    }

    /// The name that perf picks among the aliases of a function.
    pub(super) fn name(&self, SymbolIndex(first): SymbolIndex, namer: &mut Namer) -> String {
        let start = self.entries[first].start;
        let aliases = self.entries[first..].iter().take_while(|entry| entry.start == start);
        let named = aliases.map(|entry| (entry, namer.name(&entry.name)));
        let best = named.min_by_key(|(entry, name)| {
            let underscores = name.bytes().take_while(|&byte| byte == b'_').count();
            let is_wrapper = name.starts_with("SyS") || name.starts_with("compat_SyS");
            (entry.size == 0, Reverse(entry.binding), underscores, Reverse(name.len()), is_wrapper)
        });
        best.map(|(_, name)| name).unwrap_or_default()
    }
}

/// Drops the labels within functions, which would otherwise take a part of their weight.
fn drop_inner_labels(sorted: &mut Vec<Entry<'_>>) {
    let mut function = 0..0;
    sorted.retain(|entry| {
        let end = entry.start.saturating_add(entry.size);
        if entry.size > 0 && end > function.end {
            function = entry.start..end;
        }
        entry.size > 0 || entry.start == function.start || !function.contains(&entry.start)
    });
}

/// The symbols of `.symtab` and `.dynsym` that can name code.
pub(super) fn elf_entries<'a>(elf: &object::File<'a>) -> Vec<Entry<'a>> {
    let entry = |symbol| elf_entry(elf, &symbol);
    elf.symbols().chain(elf.dynamic_symbols()).filter_map(entry).collect()
}

fn elf_entry<'a>(elf: &object::File<'a>, symbol: &object::Symbol<'a, '_>) -> Option<Entry<'a>> {
    let section = elf.section_by_index(symbol.section_index()?).ok()?;
    let name = symbol.name_bytes().ok().filter(|name| !name.is_empty())?;
    let names_code = match symbol.kind() {
        SymbolKind::Text => true,
        // Assembly often has bare labels. Those with a `$` mark where Arm code and data start.
        SymbolKind::Unknown => {
            let is_text = section.kind() == SectionKind::Text || section.name() == Ok(".text");
            is_text && !name.starts_with(b"$")
        }
        _ => false,
    };
    let binding = match (symbol.is_weak(), symbol.is_global()) {
        (true, _) => Binding::Weak,
        (false, true) => Binding::Global,
        (false, false) => Binding::Local,
    };
    // On 32-bit Arm the lowest bit says that the function is Thumb code.
    let thumb_bit = u64::from(elf.architecture() == Architecture::Arm);
    names_code.then(|| Entry {
        start: symbol.address() & !thumb_bit,
        size: symbol.size(),
        limit: section.address().saturating_add(section.size()),
        name: name.into(),
        binding,
    })
}

#[cfg(test)]
mod tests {
    use super::Binding::{Global, Local, Weak};
    use super::{Binding, Entry, Namer, SymbolTable};
    use crate::symbols::native::Naming;

    fn name_at(symbols: &[(u64, u64, &str, Binding)], address: u64) -> Option<String> {
        let entries = symbols.iter().map(|&(start, size, name, binding)| Entry {
            start,
            size,
            limit: 0x900,
            name: name.as_bytes().into(),
            binding,
        });
        let table = SymbolTable::new(entries.collect());
        table.find(address).map(|index| table.name(index, &mut Namer::new(Naming::Mangled)))
    }

    /// The expected names follow `choose_best_symbol` in perf's `util/symbol.c`.
    #[test]
    fn aliases_are_chosen_as_perf_does() {
        for (first, second, best) in [
            ((0, "sizeless", Global), (8, "sized", Weak), "sized"),
            ((8, "write", Weak), (8, "__GI___libc_write", Local), "__GI___libc_write"),
            ((8, "local", Local), (8, "__global", Global), "__global"),
            ((8, "__libc_malloc", Global), (8, "malloc", Global), "malloc"),
            ((8, "free", Global), (8, "cfree", Global), "cfree"),
            ((8, "SyS_read", Global), (8, "sys_read", Global), "sys_read"),
            ((8, "one", Global), (8, "two", Global), "one"),
            ((0, "_stext", Global), (0, "last", Local), "last"),
        ] {
            let symbols = [first, second].map(|(size, name, binding)| (0x100, size, name, binding));
            assert_eq!(name_at(&symbols, 0x104).as_deref(), Some(best));
        }
    }

    #[test]
    fn a_symbol_names_only_its_own_range() {
        let symbols = [
            (0x100, 0x80, "outer", Global),
            (0x120, 0x10, "inner", Local),
            (0x128, 0, "loop", Local),
            (0x200, 0, "label", Local),
        ];
        for (address, name) in [
            (0xf0, None),
            (0x125, Some("inner")),
            (0x130, Some("outer")),
            (0x180, None),
            (0x1ff, Some("label")),
            (0x8ff, Some("label")),
            (0x900, None),
        ] {
            assert_eq!(name_at(&symbols, address).as_deref(), name, "{address:#x}");
        }
    }
}
