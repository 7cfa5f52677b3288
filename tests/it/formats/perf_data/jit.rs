//! Code that was compiled at run time, in the anonymous memory at 0x5000.

use super::recording::{Event, KERNEL_MARK, Machine, Recording, USE_CLOCKID, USER_MARK};

fn runtime() -> Recording {
    let mut recording =
        Recording::of(&[Event { flags: USE_CLOCKID, ..Event::with_chains("cycles") }]);
    recording.comm(7, "vm").mmap(7, 0x5000, "//anon");
    recording
}

#[test]
fn a_perf_map_names_the_code() {
    let mut recording = runtime();
    recording.sample(7, 1, &[0x5110, 0x5020]);
    let machine = Machine::with(&[]);
    machine.folded(&recording).warns("perf-7.map (the JIT wrote no perf map)");
    let map = "5000 200 old\n0x5000 0x20 Cart::add->Item::price\n5100 40 int Till.sum()\n";
    machine.0.write("root/tmp/perf-7.map", map);
    assert_eq!(
        machine.folded(&recording).clean().stacks(),
        "vm;Cart::add;Item::price;int Till.sum() 1"
    );
}

/// A dump in which `first` is at 0x5000 from time 10, `second` from 2000, and `first` then moves.
fn dump(writer: &Recording) -> Vec<u8> {
    let record = |kind, time, body: Vec<u8>| {
        [writer.halves(&[kind, body.len() as u32 + 16]), writer.words(&[time]), body].concat()
    };
    let load = |time, index, name: &str| {
        let fields = writer.words(&[7, 0x5000, 0x5000, 0x20, index]);
        record(0, time, [&fields, name.as_bytes(), &[0], &[0x90; 0x20]].concat())
    };
    [
        writer.halves(&[0x4a69_5444, 1, 40, 62, 0, 7, 0, 0, 0, 0]),
        record(4, 9, vec![0; 24]),
        load(10, 1, "first"),
        load(2000, 2, "second"),
        record(1, 3000, writer.words(&[7, 0x5800, 0x5000, 0x5800, 0x20, 1])),
    ]
    .concat()
}

/// The fuzzer gives its input to this recording in place of each file that names code.
#[test]
fn the_recording_for_the_fuzzer_is_current() {
    let mut recording = super::stacks::x86_dwarf(usize::MAX);
    recording.mmap(7, 0x5000, "//anon").mmap(7, 0x9000, "/srv/jit-7.dump");
    let user = (0x40_0150..0x40_02a0).step_by(24).chain([0x5004, 0x5814]);
    let chain = Vec::from_iter([KERNEL_MARK, 0x1010, USER_MARK].into_iter().chain(user));
    recording.sample_of(0, 7, 1, &[recording.chain(&chain), vec![0; 16]].concat());
    let path = crate::support::project("tests/binaries/everything.data");
    let saved = snapbox::Data::read_from(&path, Some(snapbox::data::DataFormat::Binary));
    snapbox::Assert::new()
        .action_env("SNAPSHOTS")
        .eq(snapbox::Data::binary(recording.file()), saved);
}

#[test]
fn a_jitdump_names_the_code_that_was_there_at_each_time() {
    let mut recording = runtime();
    recording.mmap(7, 0x9000, "/srv/jit-7.dump").sample(7, 1, &[0x5004]).time = 2500;
    recording.sample(7, 2, &[0x5004]).time = 3500;
    recording.sample(7, 4, &[0x5814]);
    let machine = Machine::with(&[]);
    machine.0.write("root/srv/jit-7.dump", dump(&recording));
    assert_eq!(machine.folded(&recording).clean().stacks(), "vm;first 5 / vm;second 2");
}
