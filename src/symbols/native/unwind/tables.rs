//! The call-frame information of a binary, in `.eh_frame` or `.debug_frame`.

use gimli::{
    BaseAddresses, CfaRule, CieOrFde, DebugFrame, EhFrame, EndianSlice, LittleEndian, RegisterRule,
    UnwindContext, UnwindExpression, UnwindSection, Vendor,
};
use object::{Object, ObjectSection};

use super::registers::Registers;
use super::rule::{Formula, Recovery, Rule};
use crate::symbols::native::binary::{Binary, section_bytes};
use crate::symbols::native::search::{Search, Wanted};

type Slice<'a> = EndianSlice<'a, LittleEndian>;

/// The two sections have the same content in slightly different encodings.
#[derive(Clone, Copy)]
enum Encoding {
    EhFrame,
    DebugFrame,
}

/// One section, with an index of its entries.
struct Table {
    encoding: Encoding,
    bytes: Vec<u8>,
    bases: BaseAddresses,
    vendor: Vendor,
    /// The first address and the offset of each function's entry, in order of address.
    entries: Vec<(u64, usize)>,
}

/// Gives the unwinding rule for any address of one binary.
pub(crate) struct UnwindTables {
    binary: Binary,
    tables: Vec<Table>,
    scratch: UnwindContext<usize>,
}

impl UnwindTables {
    /// `None` if the binary is not at hand.
    pub(crate) fn load(wanted: &Wanted, search: &Search) -> Option<Self> {
        let binary = search.binary(wanted).ok()?;
        let debug_file = search.debug_file(&binary, wanted);
        let tables = [
            Table::load(&binary, Encoding::EhFrame),
            Table::load(&binary, Encoding::DebugFrame),
            debug_file.and_then(|file| Table::load(&file, Encoding::DebugFrame)),
        ];
        let tables = tables.into_iter().flatten().collect();
        Some(Self { binary, tables, scratch: UnwindContext::new() })
    }

    /// The rule for the code at an offset in the file, if the binary has one.
    pub(crate) fn rule_at(&mut self, offset: u64) -> Option<Rule> {
        let address = self.binary.address_at(offset)?;
        self.tables.iter().find_map(|table| match table.encoding {
            Encoding::EhFrame => table.rule_at(&table.eh_frame(), address, &mut self.scratch),
            Encoding::DebugFrame => table.rule_at(&table.debug_frame(), address, &mut self.scratch),
        })
    }
}

impl Table {
    fn load(file: &Binary, encoding: Encoding) -> Option<Self> {
        let elf = file.elf().filter(|elf| elf.is_64() && elf.is_little_endian())?;
        let name = match encoding {
            Encoding::EhFrame => ".eh_frame",
            Encoding::DebugFrame => ".debug_frame",
        };
        let bases = BaseAddresses::default().set_eh_frame(elf.section_by_name(name)?.address());
        let is_arm = elf.architecture() == object::Architecture::Aarch64;
        let vendor = if is_arm { Vendor::AArch64 } else { Vendor::Default };
        let bytes = section_bytes(&elf, name)?.into_owned();

        let mut table = Self { encoding, bytes, bases, vendor, entries: Vec::new() };
        table.entries = match encoding {
            Encoding::EhFrame => table.index(&table.eh_frame()),
            Encoding::DebugFrame => table.index(&table.debug_frame()),
        };
        Some(table)
    }

    fn eh_frame(&self) -> EhFrame<Slice<'_>> {
        let mut section = EhFrame::new(&self.bytes, LittleEndian);
        section.set_address_size(8);
        section.set_vendor(self.vendor);
        section
    }

    fn debug_frame(&self) -> DebugFrame<Slice<'_>> {
        let mut section = DebugFrame::new(&self.bytes, LittleEndian);
        section.set_address_size(8);
        section.set_vendor(self.vendor);
        section
    }

    fn index<'a, S: UnwindSection<Slice<'a>>>(&self, section: &S) -> Vec<(u64, usize)> {
        let mut index = Vec::new();
        let mut entries = section.entries(&self.bases);
        while let Ok(Some(entry)) = entries.next() {
            if let CieOrFde::Fde(partial) = entry
                && let Ok(function) = partial.parse(S::cie_from_offset)
                && function.len() > 0
            {
                index.push((function.initial_address(), function.offset()));
            }
        }
        index.sort_unstable();
        index
    }

    fn rule_at<'a, S: UnwindSection<Slice<'a>>>(
        &self,
        section: &S,
        address: u64,
        scratch: &mut UnwindContext<usize>,
    ) -> Option<Rule> {
        let after = self.entries.partition_point(|&(start, _)| start <= address);
        let &(_, offset) = self.entries[..after].last()?;
        let function =
            section.fde_from_offset(&self.bases, offset.into(), S::cie_from_offset).ok()?;
        let row = function.unwind_info_for_address(section, &self.bases, scratch, address).ok()?;

        let expression = |code: &UnwindExpression<usize>| match code.get(section) {
            Ok(code) => Formula::Expression(code.0.slice().into()),
            Err(_) => Formula::Unknown,
        };
        let frame_address = match row.cfa() {
            CfaRule::RegisterAndOffset { register, offset } => {
                Formula::RegisterPlus(*register, *offset)
            }
            CfaRule::Expression(code) => expression(code),
        };
        let mut recoveries = Vec::new();
        for (register, rule) in row.registers() {
            let recovery = match rule {
                _ if usize::from(register.0) >= Registers::COUNT => continue,
                RegisterRule::SameValue => continue,
                RegisterRule::Offset(at) => Recovery::IsSavedAt(Formula::FrameAddressPlus(*at)),
                RegisterRule::ValOffset(at) => Recovery::Is(Formula::FrameAddressPlus(*at)),
                RegisterRule::Register(other) => Recovery::Is(Formula::RegisterPlus(*other, 0)),
                RegisterRule::Expression(code) => Recovery::IsSavedAt(expression(code)),
                RegisterRule::ValExpression(code) => Recovery::Is(expression(code)),
                _ => Recovery::Is(Formula::Unknown),
            };
            recoveries.push((*register, recovery));
        }
        Some(Rule {
            frame_address,
            recoveries,
            return_register: function.cie().return_address_register(),
            is_signal_frame: function.is_signal_trampoline(),
        })
    }
}
