//! The state of a thread in one frame: its registers, and the memory that was saved with them.

use gimli::{AArch64, Register, X86_64};

/// The processors whose stacks can be unwound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Architecture {
    X86_64,
    Aarch64,
}

impl Architecture {
    pub(super) fn stack_pointer(self) -> Register {
        match self {
            Self::X86_64 => X86_64::RSP,
            Self::Aarch64 => AArch64::SP,
        }
    }

    pub(super) fn frame_pointer(self) -> Register {
        match self {
            Self::X86_64 => X86_64::RBP,
            Self::Aarch64 => AArch64::X29,
        }
    }

    pub(super) fn program_counter(self) -> Register {
        match self {
            Self::X86_64 => X86_64::RA,
            Self::Aarch64 => AArch64::PC,
        }
    }

    /// A return address without the signature that pointer authentication puts in its top bits.
    pub(crate) fn plain_address(self, address: u64) -> u64 {
        match self {
            Self::X86_64 => address,
            Self::Aarch64 => address & ((1 << 48) - 1),
        }
    }
}

/// The general registers and the program counter, by their numbers in DWARF.
#[derive(Clone, Debug)]
pub(crate) struct Registers {
    pub(super) architecture: Architecture,
    values: [u64; Self::COUNT],
    /// Has a bit for each register whose value is known.
    known: u64,
}

impl Registers {
    pub(super) const COUNT: usize = 33;

    /// Registers of which none is known.
    pub(crate) fn new(architecture: Architecture) -> Self {
        Self { architecture, values: [0; Self::COUNT], known: 0 }
    }

    pub(crate) fn get(&self, Register(number): Register) -> Option<u64> {
        let value = self.values.get(usize::from(number))?;
        (self.known >> number & 1 == 1).then_some(*value)
    }

    /// Sets a register, or with `None` forgets it. Vector registers are not kept.
    pub(crate) fn set(&mut self, Register(number): Register, value: Option<u64>) {
        if let Some(slot) = self.values.get_mut(usize::from(number)) {
            *slot = value.unwrap_or(0);
            self.known = self.known & !(1 << number) | u64::from(value.is_some()) << number;
        }
    }

    pub(crate) fn program_counter(&self) -> Option<u64> {
        self.get(self.architecture.program_counter())
    }

    pub(crate) fn stack_pointer(&self) -> Option<u64> {
        self.get(self.architecture.stack_pointer())
    }
}

/// The top of a thread's stack, from its stack pointer upwards.
#[derive(Clone, Copy)]
pub(crate) struct StackCopy<'a> {
    pub(crate) start: u64,
    pub(crate) bytes: &'a [u8],
}

impl StackCopy<'_> {
    /// The word at an address, if it is within the copy.
    pub(super) fn read(&self, address: u64) -> Option<u64> {
        let at = usize::try_from(address.checked_sub(self.start)?).ok()?;
        Some(u64::from_le_bytes(*self.bytes.get(at..)?.first_chunk()?))
    }
}
