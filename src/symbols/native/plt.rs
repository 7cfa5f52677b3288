//! Names for the stubs through which a binary calls other libraries, such as `memcpy@plt`.
//!
//! A stub has no symbol. It jumps through a slot of the global offset table, and the relocation
//! that fills that slot names the function. Linkers differ in how they order and split the stubs,
//! so the slot is read from each stub's instructions.

use hashbrown::HashMap;
use object::{
    Architecture, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationTarget,
};

use super::table::{Binding, Entry};

const SECTIONS: [&str; 4] = [".plt", ".plt.sec", ".plt.got", ".iplt"];
/// `endbr64`, with which a stub starts if control-flow protection is on.
const X86_LANDING_PAD: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];
/// The `bnd` prefix that such a stub's jump may have.
const X86_BND: [u8; 1] = [0xf2];
/// `jmp *disp32(%rip)`, without the displacement.
const X86_INDIRECT_JUMP: [u8; 2] = [0xff, 0x25];

/// Takes code and its address, and gives the slot that it jumps through if it is a stub.
type SlotOfStub = fn(&[u8], u64) -> Option<u64>;

/// A symbol for each stub of an x86-64 or AArch64 binary. `symbols` are those of the same binary.
pub(super) fn entries(elf: &object::File<'_>, symbols: &[Entry<'_>]) -> Vec<Entry<'static>> {
    let (slot_of, alignment): (SlotOfStub, _) = match elf.architecture() {
        Architecture::X86_64 => (x86_slot, 8),
        Architecture::Aarch64 => (aarch64_slot, 4),
        _ => return Vec::new(),
    };
    // By slot: the stub's address, and the end of its section.
    let mut stubs = HashMap::new();
    let mut entries = Vec::new();
    for (name, section) in
        SECTIONS.iter().filter_map(|name| Some((name, elf.section_by_name(name)?)))
    {
        let code = section.data().unwrap_or_default();
        let limit = section.address().wrapping_add(section.size());
        // The code before the first stub calls the dynamic linker. It goes by its section's name.
        if slot_of(code, section.address()).is_none() {
            let name = name.as_bytes().into();
            let start = section.address();
            entries.push(Entry { start, size: 0, limit, name, binding: Binding::Weak });
        }
        for at in (0..code.len()).step_by(alignment) {
            let start = section.address().wrapping_add(at as u64);
            stubs.extend(slot_of(&code[at..], start).map(|slot| (slot, (start, limit))));
        }
    }

    for (slot, relocation) in elf.dynamic_relocations().into_iter().flatten() {
        let Some(&(start, limit)) = stubs.get(&slot) else { continue };
        let target = match relocation.target() {
            RelocationTarget::Symbol(index) => elf
                .dynamic_symbol_table()
                .and_then(|table| table.symbol_by_index(index).ok()?.name_bytes().ok()),
            // The function is picked at run time, by a resolver at this address that has its name.
            _ => shortest_name_at(symbols, relocation.addend().cast_unsigned()),
        };
        let name = [target.unwrap_or_default(), b"@plt"].concat().into();
        entries.push(Entry { start, size: 0, limit, name, binding: Binding::Global });
    }
    entries
}

fn shortest_name_at<'a>(symbols: &'a [Entry<'_>], address: u64) -> Option<&'a [u8]> {
    let aliases = symbols.iter().filter(|symbol| symbol.start == address);
    aliases.map(|symbol| &*symbol.name).min_by_key(|name| name.len())
}

/// The slot that the code at `address` jumps through, if a stub starts there.
fn x86_slot(code: &[u8], address: u64) -> Option<u64> {
    let rest = code.strip_prefix(&X86_LANDING_PAD).unwrap_or(code);
    let rest = rest.strip_prefix(&X86_BND).unwrap_or(rest);
    let (displacement, rest) = rest.strip_prefix(&X86_INDIRECT_JUMP)?.split_first_chunk()?;
    let next_instruction = address.wrapping_add((code.len() - rest.len()) as u64);
    Some(next_instruction.wrapping_add_signed(i32::from_le_bytes(*displacement).into()))
}

/// The slot that `adrp x16, PAGE; ldr x17, [x16, OFFSET]` at `address` loads.
fn aarch64_slot(code: &[u8], address: u64) -> Option<u64> {
    let (adrp, rest) = code.split_first_chunk()?;
    let adrp = u32::from_le_bytes(*adrp);
    let ldr = u32::from_le_bytes(*rest.first_chunk()?);
    if adrp & 0x9f00_001f != 0x9000_0010 || ldr & 0xffc0_03ff != 0xf940_0211 {
        return None;
    }
    // The count of pages has its upper 19 bits, with the sign, at bit 5 and the rest at bit 29.
    let upper = (adrp << 8).cast_signed() >> 13;
    let pages = i64::from(upper) << 2 | i64::from(adrp >> 29 & 3);
    let offset = u64::from(ldr >> 10 & 0xfff) * 8;
    Some((address & !0xfff).wrapping_add_signed(pages << 12).wrapping_add(offset))
}

#[cfg(test)]
mod tests {
    #[test]
    fn x86_stubs_give_their_slots() {
        assert_eq!(super::x86_slot(&[0xff, 0x25, 0xca, 0x2f, 0, 0], 0x1030), Some(0x4000));
        let guarded = [0xf3, 0x0f, 0x1e, 0xfa, 0xf2, 0xff, 0x25, 0x75, 0x2f, 0, 0];
        assert_eq!(super::x86_slot(&guarded, 0x1050), Some(0x3fd0));
        assert_eq!(super::x86_slot(&[0xff, 0x35, 0xca, 0x2f, 0, 0], 0x1020), None);
    }

    /// `adrp x16, 0x20000; ldr x17, [x16, #8]`, and the same with a page that is one lower.
    #[test]
    fn aarch64_stubs_give_their_slots() {
        let code = |adrp: u32| [adrp.to_le_bytes(), 0xf940_0611_u32.to_le_bytes()].concat();
        assert_eq!(super::aarch64_slot(&code(0x9000_0110), 0x600), Some(0x2_0008));
        assert_eq!(super::aarch64_slot(&code(0xf0ff_fff0), 0x5600), Some(0x4008));
    }
}
