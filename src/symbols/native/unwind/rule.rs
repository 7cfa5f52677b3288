//! One step of unwinding: from the registers of a function to those of its caller.

use gimli::{
    Encoding, EndianSlice, EvaluationResult, Expression, Format, LittleEndian, Location, Register,
    Value,
};

use super::registers::{Architecture, Registers, StackCopy};

/// Real expressions have a dozen operations. This ends one that loops.
const MAX_OPERATIONS: u32 = 200;

/// How to work out a value. The frame address is the caller's stack pointer before the call.
#[derive(Clone, Debug)]
pub(super) enum Formula {
    Unknown,
    RegisterPlus(Register, i64),
    FrameAddressPlus(i64),
    /// The bytes of a DWARF expression.
    Expression(Box<[u8]>),
}

/// How to get back the value that a register had in the caller.
#[derive(Clone, Debug)]
pub(super) enum Recovery {
    Is(Formula),
    IsSavedAt(Formula),
}

/// Why no caller was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The function is the first of its thread.
    Outermost,
    /// The caller's frame is beyond the part of the stack that was copied.
    BeyondCopy,
    /// The rule needs what is not known, or gives nonsense.
    Lost,
}

/// How to leave the function that is running at one address.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub(super) frame_address: Formula,
    /// Registers that are not listed have not changed.
    pub(super) recoveries: Vec<(Register, Recovery)>,
    /// The register that holds the return address once the others are recovered.
    pub(super) return_register: Register,
    /// The function returns from a signal handler, so its caller was interrupted and made no call.
    pub(crate) is_signal_frame: bool,
}

impl Rule {
    /// The rule for code that keeps a chain of frame pointers, as compilers at run time make it.
    pub(crate) fn by_frame_pointer(architecture: Architecture) -> Self {
        let frame_pointer = architecture.frame_pointer();
        let return_register = architecture.program_counter();
        let saved_at = |offset| Recovery::IsSavedAt(Formula::FrameAddressPlus(offset));
        Self {
            frame_address: Formula::RegisterPlus(frame_pointer, 16),
            recoveries: vec![(frame_pointer, saved_at(-16)), (return_register, saved_at(-8))],
            return_register,
            is_signal_frame: false,
        }
    }

    /// Whether the return address is still in the link register, where the call put it.
    pub(crate) fn returns_through_link_register(&self) -> bool {
        self.recovery_of_return_address().is_none()
    }

    fn recovery_of_return_address(&self) -> Option<&Recovery> {
        let found = self.recoveries.iter().find(|(register, _)| *register == self.return_register);
        found.map(|(_, recovery)| recovery)
    }

    /// The registers of the caller, whose program counter is the return address.
    pub(crate) fn step(&self, callee: &Registers, stack: StackCopy<'_>) -> Result<Registers, Stop> {
        if let Some(Recovery::Is(Formula::Unknown)) = self.recovery_of_return_address() {
            return Err(Stop::Outermost);
        }
        let architecture = callee.architecture;
        let frame_address = self.frame_address.value(callee, None, stack)?;
        let mut caller = callee.clone();
        caller.set(architecture.stack_pointer(), Some(frame_address));
        for (register, recovery) in &self.recoveries {
            let value = match recovery {
                Recovery::Is(formula) => formula.value(callee, Some(frame_address), stack),
                Recovery::IsSavedAt(formula) => {
                    match formula.value(callee, Some(frame_address), stack) {
                        // An epilogue has popped the register, and compilers do not say so.
                        Ok(address) if address < stack.start => continue,
                        Ok(address) => stack.read(address).ok_or(Stop::BeyondCopy),
                        Err(stop) => Err(stop),
                    }
                }
            };
            if *register == self.return_register {
                value?;
            }
            caller.set(*register, value.ok());
        }

        let return_address = caller.get(self.return_register).ok_or(Stop::Lost)?;
        let return_address = architecture.plain_address(return_address);
        if return_address == 0 {
            return Err(Stop::Outermost);
        }
        // A function that has no frame leaves the stack pointer as it is, but cannot call itself.
        let is_further_out = caller.stack_pointer() > callee.stack_pointer()
            || caller.stack_pointer() == callee.stack_pointer()
                && callee.program_counter() != Some(return_address);
        if !is_further_out && !self.is_signal_frame {
            return Err(Stop::Lost);
        }
        caller.set(architecture.program_counter(), Some(return_address));
        Ok(caller)
    }
}

impl Formula {
    fn value(
        &self,
        registers: &Registers,
        frame_address: Option<u64>,
        stack: StackCopy<'_>,
    ) -> Result<u64, Stop> {
        let plus =
            |base: Option<u64>, offset| base.and_then(|base| base.checked_add_signed(offset));
        match self {
            Self::Unknown => Err(Stop::Lost),
            Self::RegisterPlus(base, offset) => {
                plus(registers.get(*base), *offset).ok_or(Stop::Lost)
            }
            Self::FrameAddressPlus(offset) => plus(frame_address, *offset).ok_or(Stop::Lost),
            Self::Expression(code) => evaluate(code, registers, frame_address, stack),
        }
    }
}

fn evaluate(
    code: &[u8],
    registers: &Registers,
    frame_address: Option<u64>,
    stack: StackCopy<'_>,
) -> Result<u64, Stop> {
    let encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };
    let mut evaluation = Expression(EndianSlice::new(code, LittleEndian)).evaluation(encoding);
    evaluation.set_max_iterations(MAX_OPERATIONS);
    if let Some(frame_address) = frame_address {
        evaluation.set_initial_value(frame_address);
    }
    let mut state = evaluation.evaluate();
    loop {
        state = match state.map_err(|_| Stop::Lost)? {
            EvaluationResult::Complete => break,
            EvaluationResult::RequiresRegister { register, .. } => {
                let value = registers.get(register).ok_or(Stop::Lost)?;
                evaluation.resume_with_register(Value::Generic(value))
            }
            EvaluationResult::RequiresMemory { address, size: 8, .. } => {
                let value = stack.read(address).ok_or(Stop::BeyondCopy)?;
                evaluation.resume_with_memory(Value::Generic(value))
            }
            _ => return Err(Stop::Lost),
        };
    }
    match evaluation.as_result().first().map(|piece| &piece.location) {
        Some(&Location::Address { address }) => Ok(address),
        _ => Err(Stop::Lost),
    }
}
