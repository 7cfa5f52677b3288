//! Unwinding the copies of the stack that `perf record --call-graph dwarf` takes.

use gimli::{AArch64, Register, X86_64};
use hashbrown::HashMap;

use super::machine::View;
use super::modules::{Location, ModuleId, Modules, Source};
use crate::formats::perf_data::file::UserState;
use crate::symbols::native::Search;
use crate::symbols::native::unwind::{
    Architecture, Registers, Rule, StackCopy, Stop, UnwindTables,
};

/// A copy has at most 64 KiB, and a frame takes at least a word. More frames are a loop.
const MAX_FRAMES: usize = 8192;

/// How to leave the code at one location.
enum Way {
    /// By the call-frame information of its binary.
    Described(Rule),
    /// The code has none, as when it is hand-written or was compiled at run time.
    ByFramePointer,
    /// The code's binary is not at hand, and a guess could skip callers.
    Unknown,
}

pub(super) struct Unwinder {
    /// `None` for a machine whose stacks cannot be unwound.
    pub(super) architecture: Option<Architecture>,
    pub(super) search: Search,
    tables: HashMap<ModuleId, Option<UnwindTables>>,
    ways: HashMap<Location, Way>,
    /// How many stacks were deeper than their copy.
    pub(super) too_deep: u64,
    /// How many stacks were those of 32-bit code.
    pub(super) unsupported: u64,
}

impl Unwinder {
    pub(super) fn new(search: Search) -> Self {
        Self {
            architecture: None,
            search,
            tables: HashMap::new(),
            ways: HashMap::new(),
            too_deep: 0,
            unsupported: 0,
        }
    }

    /// Adds the user frames of a sample, innermost first.
    pub(super) fn unwind(
        &mut self,
        state: &UserState<'_>,
        mask: u64,
        view: &mut View<'_>,
        frames: &mut Vec<Location>,
    ) {
        let Some(architecture) = self.architecture else { return };
        let mut registers = registers(architecture, state, mask);
        let (Some(address), Some(start)) = (registers.program_counter(), registers.stack_pointer())
        else {
            return;
        };
        let stack = StackCopy { start, bytes: state.stack };
        let mut location = view.locate_user(address);
        frames.push(location);
        if !state.is_64_bit {
            self.unsupported += 1;
            return;
        }
        while frames.len() < MAX_FRAMES {
            let mut was_interrupted = false;
            let step = match self.way_out(location, view.modules) {
                Way::Described(rule) => {
                    was_interrupted = rule.is_signal_frame;
                    rule.step(&registers, stack)
                }
                // A register that is no frame pointer leads anywhere, so why this fails means nothing.
                Way::ByFramePointer => {
                    Rule::by_frame_pointer(architecture).step(&registers, stack).or(Err(Stop::Lost))
                }
                Way::Unknown => return,
            };
            registers = match step {
                Ok(caller) => caller,
                Err(stop) => {
                    // As in perf, a caller of no name shows that this is not where the stack starts.
                    if stop == Stop::BeyondCopy && state.fills_limit {
                        self.too_deep += 1;
                        frames.push(Location::UNMAPPED);
                    }
                    return;
                }
            };
            let return_address = registers.program_counter().unwrap_or(0);
            location = view.locate_user(return_address.wrapping_sub((!was_interrupted).into()));
            if location == Location::UNMAPPED {
                return;
            }
            frames.push(location);
        }
    }

    /// On AArch64 a function that calls nothing has no frame, so the chain of frame pointers skips
    /// its caller. perf records the link register, which still has that caller.
    pub(super) fn caller_of_leaf(
        &mut self,
        leaf: Location,
        state: &UserState<'_>,
        mask: u64,
        view: &mut View<'_>,
    ) -> Option<Location> {
        let architecture = self.architecture.filter(|&known| known == Architecture::Aarch64)?;
        let link =
            architecture.plain_address(registers(architecture, state, mask).get(AArch64::X30)?);
        let is_frameless = matches!(
            self.way_out(leaf, view.modules),
            Way::Described(rule) if rule.returns_through_link_register()
        );
        is_frameless.then(|| view.locate_user(link.wrapping_sub(1)))
    }

    #[inline]
    fn way_out(&mut self, location: Location, modules: &Modules) -> &Way {
        let Location { module, offset } = location;
        self.ways.entry(location).or_insert_with(|| match modules.all[module].source {
            Source::Binary => {
                let load =
                    || UnwindTables::load(&modules.wanted(module, &self.search), &self.search);
                match self.tables.entry(module).or_insert_with(load) {
                    Some(tables) => {
                        tables.rule_at(offset).map_or(Way::ByFramePointer, Way::Described)
                    }
                    None => Way::Unknown,
                }
            }
            Source::PerfMap { .. } | Source::JitDump(_) => Way::ByFramePointer,
            _ => Way::Unknown,
        })
    }
}

/// The machine that `uname -m` names. A recording that was cut has only its set of registers to say.
pub(super) fn architecture(name: Option<&str>, register_mask: u64) -> Option<Architecture> {
    match (name, register_mask) {
        (Some("x86_64"), _) | (None, 0xff_0fff) => Some(Architecture::X86_64),
        (Some("aarch64" | "arm64"), _) => Some(Architecture::Aarch64),
        (None, 0x1_ffff_ffff | 0x4001_ffff_ffff) => Some(Architecture::Aarch64),
        _ => None,
    }
}

fn registers(architecture: Architecture, state: &UserState<'_>, mut mask: u64) -> Registers {
    let mut registers = Registers::new(architecture);
    for value in state.registers.iter() {
        if let Some(register) = dwarf_register(architecture, mask.trailing_zeros() as u16) {
            registers.set(register, Some(value));
        }
        mask &= mask.wrapping_sub(1);
    }
    registers
}

/// The register that has a number in the kernel's `perf_regs.h`.
fn dwarf_register(architecture: Architecture, number: u16) -> Option<Register> {
    const X86_FIRST: [Register; 9] = [
        X86_64::RAX,
        X86_64::RBX,
        X86_64::RCX,
        X86_64::RDX,
        X86_64::RSI,
        X86_64::RDI,
        X86_64::RBP,
        X86_64::RSP,
        X86_64::RA,
    ];
    match (architecture, number) {
        (Architecture::X86_64, 16..24) => Some(Register(X86_64::R8.0 + number - 16)),
        (Architecture::X86_64, _) => X86_FIRST.get(usize::from(number)).copied(),
        (Architecture::Aarch64, _) => Some(Register(number)),
    }
}
