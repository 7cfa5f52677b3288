//! Each way in which perf records a stack. Addresses are from `objdump -d` of `tests/binaries`.

use super::recording::{
    BRANCH_STACK, CALLCHAIN, Event, KERNEL_MARK, Machine, REGS_USER, Recording, STACK_USER,
    USER_MARK, fixture,
};

const WHOLE_STACK: &str = "app;_start;outer;descend;descend;flexible;leaf;snapshot 1";

/// The registers and the stack that a program of `tests/binaries` wrote when it ran.
fn saved_state(name: &str) -> ([u64; 4], Vec<u8>) {
    let bytes = fixture(name);
    let (words, _) = bytes.as_chunks();
    (std::array::from_fn(|at| u64::from_le_bytes(words[at])), bytes[32..].to_vec())
}

/// A recording of one sample with a copy of the stack. `registers` are those of the mask.
fn dwarf(architecture: &str, mask: u64, registers: &[u64], stack: &[u8]) -> Recording {
    let fields = CALLCHAIN | REGS_USER | STACK_USER;
    let mut recording =
        Recording::of_chain(Event { name: "cycles", fields, registers: mask, ..Event::default() });
    let size = recording.words(&[stack.len() as u64]);
    let rest = [&recording.words(&[0, 2])[..], &recording.words(registers), &size, stack, &size];
    recording.architecture(architecture).sample_of(0, 7, 1, &rest.concat());
    recording
}

pub(super) fn x86_dwarf(stack_bytes: usize) -> Recording {
    let ([pc, sp, bp, _], stack) = saved_state("chain.state");
    dwarf("x86_64", 0b111 << 6, &[bp, sp, pc], &stack[..stack_bytes.min(stack.len())])
}

#[test]
fn x86_64_stacks_are_unwound() {
    let machine = Machine::with(&[("/srv/chain", "chain")]);
    assert_eq!(machine.folded(&x86_dwarf(usize::MAX)).clean().stacks(), WHOLE_STACK);
}

#[test]
fn aarch64_stacks_are_unwound() {
    let ([pc, sp, fp, link], stack) = saved_state("chain-aarch64.state");
    let recording = dwarf("aarch64", 0b1111 << 29, &[fp, link, sp, pc], &stack);
    let machine = Machine::with(&[("/srv/chain", "chain-aarch64")]);
    assert_eq!(machine.folded(&recording).clean().stacks(), WHOLE_STACK);
}

#[test]
fn a_stack_that_is_deeper_than_its_copy_is_reported() {
    let run = Machine::with(&[("/srv/chain", "chain")]).folded(&x86_dwarf(16));
    assert_eq!(
        run.warns("outer callers are missing").stacks(),
        "app;[unknown];flexible;leaf;snapshot 1"
    );
}

#[test]
fn no_caller_is_guessed_without_the_binary() {
    let run = Machine::with(&[]).folded(&x86_dwarf(usize::MAX));
    assert_eq!(run.warns("chain (not found)").stacks(), "app;[chain] 1");
}

#[test]
fn the_link_register_gives_the_caller_that_aarch64_frame_pointers_skip() {
    let fields = CALLCHAIN | REGS_USER;
    let mut recording = Recording::of_chain(Event {
        name: "cycles",
        fields,
        registers: 1 << 30,
        ..Event::default()
    });
    // `leaf` has no frame. `flexible` has one after its call, and its link register is stale.
    for (period, address) in [(1, 0x40_0170), (2, 0x40_01f4)] {
        let rest =
            [recording.chain(&[USER_MARK, address, 0x40_024c]), recording.words(&[2, 0x40_01f4])];
        recording.sample_of(0, 7, period, &rest.concat());
    }
    let machine = Machine::with(&[("/srv/chain", "chain-aarch64")]);
    assert_eq!(
        machine.folded(recording.architecture("aarch64")).clean().stacks(),
        "app;descend;flexible 2 / app;descend;flexible;leaf;snapshot 1"
    );
}

#[test]
fn last_branch_records_are_a_call_stack() {
    let fields = CALLCHAIN | BRANCH_STACK;
    let mut recording = Recording::of_chain(Event {
        name: "cycles",
        fields,
        branch_type: 1 << 11,
        ..Event::default()
    });
    let calls = recording.words(&[2, 0x40_01e6, 0x40_0170, 0, 0x40_0235, 0x40_01d0, 0]);
    recording.sample_of(0, 7, 1, &[recording.chain(&[USER_MARK, 0x40_01c2]), calls].concat());
    let machine = Machine::with(&[("/srv/chain", "chain")]);
    assert_eq!(machine.folded(&recording).clean().stacks(), "app;descend;flexible;leaf 1");
}

#[test]
fn deferred_user_frames_join_their_samples() {
    let mut recording = Recording::of_chain(Event::with_chains("cycles"));
    for (period, cookie) in [(1, 77), (2, 77), (4, 78)] {
        let chain = recording.chain(&[KERNEL_MARK, 0xffff_0010, -640_i64 as u64, cookie]);
        recording.sample_of(0, 7, period, &chain);
    }
    recording.record(22, 2, &recording.words(&[77, 2, 0x40_01eb, 0x40_023a]));
    let run = Machine::with(&[("/srv/chain", "chain")]).folded(&recording).ok();
    assert_eq!(run.stacks(), "app;[unknown] 4 / app;descend;flexible;[unknown] 3");
}
