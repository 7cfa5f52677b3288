//! Naming the addresses of one binary, from all the files that describe it.

use std::path::Path;

use super::answers::{Answers, AnswersBuilder, HolderName};
use super::binary::Binary;
use super::dwarf::{Damaged, DebugInfo, Sections, SplitFiles, SplitLoader};
use super::search::{Missing, Search, Wanted};
use super::table::{SymbolTable, elf_entries};
use super::{Naming, plt};
use crate::base::parallel;

/// Each thread parses the headers of all units, which takes about as long as this many look-ups.
const MIN_ADDRESSES_PER_THREAD: usize = 1000;

/// How a profile states an address within a binary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Addressing {
    /// As an offset in the file.
    #[default]
    FileOffset,
    /// As the distance from the start of the loaded image.
    FromImageBase,
}

/// What to find out about an address beyond its symbol. Either takes DWARF, which costs far more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Depth {
    pub(crate) inlined_calls: bool,
    /// Without inlined calls, the line of inlined code is that of the outermost call.
    pub(crate) source_lines: bool,
}

/// Turns addresses in binaries into frames.
#[derive(Clone, Copy)]
pub(crate) struct Symbolizer<'a> {
    pub(crate) search: &'a Search,
    pub(crate) depth: Depth,
    pub(crate) naming: Naming,
    pub(crate) holder_name: HolderName,
    pub(crate) jobs: usize,
}

impl Symbolizer<'_> {
    /// Finds a binary and looks up addresses in it, which is quickest if they are in order.
    pub(crate) fn symbolize(
        &self,
        wanted: &Wanted,
        addressing: Addressing,
        addresses: &[u64],
    ) -> Result<Answers, Missing> {
        let binary = self.search.binary(wanted)?;
        let debug_file = match binary.has_section(".debug_info") && binary.has_section(".symtab") {
            true => None,
            false => self.search.debug_file(&binary, wanted),
        };
        let holder_of = |section| {
            let separate = debug_file.as_ref().filter(|file| file.has_section(section));
            separate.unwrap_or(&binary)
        };

        let has_all_symbols = holder_of(".symtab").has_section(".symtab");
        let mut entries = elf_entries(&holder_of(".symtab").elf().ok_or(Missing::Unreadable)?);
        let stubs = plt::entries(&binary.elf().ok_or(Missing::Unreadable)?, &entries);
        entries.extend(stubs);
        let symbols = SymbolTable::new(entries);

        let own_address = |&address: &u64| match addressing {
            Addressing::FileOffset => binary.address_at(address),
            Addressing::FromImageBase => binary.base_address().checked_add(address),
        };
        let addresses: Vec<Option<u64>> = addresses.iter().map(own_address).collect();
        let from_symbols =
            || Answers::from_symbols(&symbols, addresses.iter().copied(), self.naming);
        let dwarf_file = holder_of(".debug_info");
        let needs_dwarf = self.depth.inlined_calls || self.depth.source_lines || !has_all_symbols;
        if !needs_dwarf || !dwarf_file.has_section(".debug_info") {
            return Ok(from_symbols());
        }
        let paths = [&binary.path, Path::new(wanted.plain_path())];
        let with_source = self.with_source(dwarf_file, paths, &symbols, &addresses);
        Ok(with_source
            .unwrap_or_else(|Damaged| Answers { has_damaged_debug_info: true, ..from_symbols() }))
    }

    fn with_source(
        &self,
        dwarf_file: &Binary,
        binary_paths: [&Path; 2],
        symbols: &SymbolTable<'_>,
        addresses: &[Option<u64>],
    ) -> Result<Answers, Damaged> {
        let sections = Sections::of(dwarf_file, self.jobs)?;
        let supplement = self.search.supplement(dwarf_file);
        let supplement =
            supplement.as_ref().map(|file| Sections::of(file, self.jobs)).transpose()?;

        let look_up = |addresses: &&[Option<u64>]| {
            let split_files = SplitFiles::default();
            let split = SplitLoader::new(&split_files, self.search, binary_paths);
            let mut debug_info = DebugInfo::new(&sections, supplement.as_ref(), split)?;
            let mut builder = AnswersBuilder::new(symbols, self.naming, self.holder_name);
            for &address in *addresses {
                let source = address.map_or(Ok(Vec::new()), |address| {
                    debug_info.frames(address, self.depth.source_lines)
                });
                builder.answers.has_damaged_debug_info |=
                    source.is_err() || debug_info.lacks_split_unit;
                let mut source = source.unwrap_or_default();
                if !self.depth.inlined_calls {
                    source.truncate(1);
                }
                builder.push(address, source);
            }
            Ok::<_, Damaged>(builder.answers)
        };
        let share = addresses.len().div_ceil(self.jobs).max(MIN_ADDRESSES_PER_THREAD);
        let shares: Vec<_> = addresses.chunks(share).collect();
        let mut answers = Answers::default();
        for more in parallel::map(&shares, self.jobs, look_up) {
            answers.append(more?);
        }
        Ok(answers)
    }
}
