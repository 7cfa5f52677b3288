//! Finding binaries, and what they say. Expected lines are those of `addr2line -fie chain`.

use super::recording::{
    CHAIN_ID, Event, KERNEL, KERNEL_MARK, Machine, Recording, USER, fixture, padded,
};
use crate::support::Folder;

const NAMED: &str = "app;descend;flexible;leaf;snapshot 5";
const UNNAMED: &str = "app;[chain];[chain];[chain] 5";
const BY_ID: &str = ".build-id/8a/555fc6ab610ab448bcd226fa7e7f679cd0c706";

fn without_id() -> Recording {
    let mut recording = Recording::of_chain(Event::with_chains("cycles"));
    recording.sample(7, 5, &[0x40_0177, 0x40_01eb, 0x40_023a]);
    recording
}

fn with_id() -> Recording {
    without_id().build_id(USER, "/srv/chain", CHAIN_ID).clone()
}

/// The function, the line at which it is defined, and the line that has the self weight.
fn hot_line(machine: &Machine, recording: &Recording, args: &str) -> (String, i64, i64) {
    let report = machine.run(&recording.file(), &format!("top --json --lines{args}")).clean();
    let line = &report.json()["lines"][0];
    let functions = report.json()["functions"].as_array().unwrap().clone();
    let function = functions.iter().find(|function| function["self"]["cycles"] == 5).unwrap();
    assert_eq!([&function["file"], &line["file"]], ["/src/chain.c"; 2]);
    assert_eq!(function["module"], "/srv/chain");
    let number = |value: &serde_json::Value| value.as_i64().unwrap();
    (
        function["name"].as_str().unwrap().to_owned(),
        number(&function["line"]),
        number(&line["line"]),
    )
}

#[test]
fn inlined_frames_have_their_lines_and_the_module_that_holds_them() {
    let machine = Machine::with(&[("/srv/chain", "chain")]);
    assert_eq!(hot_line(&machine, &with_id(), ""), ("snapshot".to_owned(), 19, 20));
    assert_eq!(hot_line(&machine, &with_id(), " --no-inline"), ("leaf".to_owned(), 25, 26));
}

#[test]
fn a_caller_is_at_the_line_of_its_call() {
    let machine = Machine::with(&[("/srv/chain", "chain")]);
    let callgrind = machine.run(&with_id().file(), "-t callgrind").clean().stdout;
    let lines = machine.run(&with_id().file(), "top --json --lines --hide ^(leaf|snapshot)$");
    assert_eq!(lines.clean().json()["lines"][0]["line"], 33);
    assert!(String::from_utf8(callgrind).unwrap().contains("/src/chain.c"));
}

#[test]
fn debug_information_is_found_wherever_it_is_kept() {
    let installed = format!("/usr/lib/debug/{BY_ID}.debug");
    let cached = format!("/.debug/{BY_ID}/elf");
    let stripped = ("/srv/chain", "chain-stripped");
    for files in [
        &[("/chain", "chain")][..],
        &[(&cached, "chain"), ("/srv/chain", "libshop.so")],
        &[stripped, ("/srv/chain.debug", "chain.debug")],
        &[stripped, ("/srv/.debug/chain.debug", "chain.debug")],
        &[stripped, ("/usr/lib/debug/srv/chain.debug", "chain.debug")],
        &[stripped, (&installed, "chain.debug")],
        &[(&installed, "chain.debug")],
    ] {
        assert_eq!(Machine::with(files).folded(&with_id()).clean().stacks(), NAMED, "{files:?}");
    }
    let split = Machine::with(&[("/srv/chain", "chain-split"), ("/src/chain.dwo", "chain.dwo")]);
    let packed = [("/srv/chain", "chain-packed"), ("/srv/chain.dwp", "chain-packed.dwp")];
    for machine in [split, Machine::with(&packed)] {
        assert_eq!(hot_line(&machine, &without_id(), ""), ("snapshot".to_owned(), 19, 20));
    }
    let lost = Machine::with(&[("/srv/chain", "chain-split")]).folded(&without_id());
    assert_eq!(lost.warns("lacks a .dwo file").stacks(), "app;descend;flexible;leaf 5");
}

#[test]
fn a_file_of_another_build_is_never_used() {
    let rebuilt = Machine::with(&[("/srv/chain", "chain-split")]).folded(&with_id());
    assert_eq!(rebuilt.warns("chain (the one here is another build)").stacks(), UNNAMED);
    let files = [("/srv/chain", "chain-stripped"), ("/srv/chain.debug", "chain-split")];
    assert_eq!(
        Machine::with(&files).folded(&with_id()).warns("chain (stripped)").stacks(),
        UNNAMED
    );
}

#[cfg(unix)]
#[test]
fn without_a_build_id_only_the_very_file_that_was_mapped_is_used() {
    let folder = Folder::with(&[]);
    folder.write("chain", fixture("chain"));
    let path = folder.path("chain").display().to_string();
    let own_inode = std::os::unix::fs::MetadataExt::ino(&std::fs::metadata(&path).unwrap());
    let read = |profile: Vec<u8>, age| {
        folder.write("profile", profile);
        let file = std::fs::File::options().write(true).open(folder.path("profile")).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(age))
            .unwrap();
        folder.run("profile -t folded -m samples").ok().stacks()
    };
    let recording = |length, inode| {
        let mut recording = Recording::of(&[Event::with_chains("cycles")]);
        let fields = recording.words(&[0x40_0000, length, 0, 0, inode, 0, 0]);
        let mapping = [recording.halves(&[7, 7]), fields, padded(&path)].concat();
        recording.comm(7, "app").record(10, USER, &mapping).sample(7, 5, &[0x40_01eb]).file()
    };
    assert_eq!(read(recording(0x1000, own_inode), 0), "app;flexible 1");
    assert_eq!(read(recording(0x1000, own_inode + 1), 0), "app;[chain] 1");
    assert_eq!(read(recording(0x1000, 0), 0), "app;[chain] 1");
    assert_eq!(read(recording(0x3000, own_inode), 0), "app;[chain] 1");
    assert_eq!(read(recording(0x1000, own_inode), 3600), "app;[chain] 1");
    assert_eq!(read(crate::support::gzip(recording(0x1000, own_inode)), 3600), "app;[chain] 1");
    assert_eq!(read(gperftools(own_inode, &path), 0), "flexible;leaf;snapshot 1");
    assert_eq!(read(gperftools(own_inode + 1, &path), 0), "0x4001ea;0x400177 1");
}

#[test]
fn outputs_of_names_alone_are_the_same_without_the_lines_that_they_skip() {
    let machine = Machine::with(&[("/srv/chain", "chain")]);
    let run = |args: &str| machine.run(&with_id().file(), args).clean();
    for name in ["a.folded", "a.svg"] {
        let [alone, beside_lines] = ["", " -o a.callgrind"].map(|more| {
            run(&format!("--quiet -o {name}{more}"));
            std::fs::read_to_string(machine.0.path(name)).unwrap()
        });
        assert_eq!(alone, beside_lines);
    }
    assert_eq!(run(r"-t folded --focus chain\.c").stacks(), NAMED);
}

#[test]
fn dynamic_symbols_and_stubs_are_named_as_perf_does() {
    let mut recording = Recording::of(&[Event::with_chains("cycles")]);
    recording.comm(7, "app").mmap(7, 0x7000, "/lib/libshop.so").sample(7, 1, &[0x7286, 0x729c]);
    let machine = Machine::with(&[("/lib/libshop.so", "libshop.so")]);
    assert_eq!(machine.folded(&recording).clean().stacks(), "app;shop::Cart<8ul>::add;puts@plt 1");
    let mut binding = Recording::of(&[Event::with_chains("cycles")]);
    binding.comm(7, "app").mmap(7, 0x7000, "/lib/libshop.so").sample(7, 1, &[0x7276]);
    assert_eq!(machine.folded(&binding).clean().stacks(), "app;.plt 1");
    let mangled = machine.run(&recording.file(), "-t folded --no-demangle").clean();
    assert_eq!(mangled.stacks(), "app;_ZNK4shop4CartILm8EE3addEPKc;puts@plt 1");
}

#[test]
fn pprof_keeps_the_address_and_build_id_of_unnamed_code() {
    let pprof = Machine::with(&[]).run(&with_id().file(), "-t pprof").ok().stdout;
    let mut plain = Vec::new();
    std::io::copy(&mut flate2::read::GzDecoder::new(&pprof[..]), &mut plain).unwrap();
    let has = |bytes: &[u8]| plain.windows(bytes.len()).any(|window| window == bytes);
    // Field 3 of a location, with 0x400177 as a varint.
    assert!(has(CHAIN_ID.as_bytes()) && has(&[0x18, 0xf7, 0x82, 0x80, 0x02]));
}

fn kernel_recording() -> Recording {
    const TEXT: u64 = 0xffff_ffff_8100_0000;
    const MODULES: u64 = 0xffff_ffff_c000_0000;
    let mut recording = Recording::of(&[Event::with_chains("cycles")]);
    recording.comm(7, "app").mmap_range(
        KERNEL,
        !0,
        [TEXT, 0x10_0000, TEXT],
        "[kernel.kallsyms]_text",
    );
    recording.mmap_range(KERNEL, !0, [MODULES, 0x4000, 0], "/lib/modules/6.1/snd-hda.ko.xz");
    recording.mmap_range(KERNEL, !0, [MODULES + 0x4000, 0x4000, 0], "[moved]");
    let bpf = [recording.words(&[MODULES + 0x9000, 0x1_0000_0080]), padded("bpf_prog_1_count")];
    recording.record(17, KERNEL, &bpf.concat());
    let chain = [KERNEL_MARK, MODULES + 0x9010, MODULES + 0x6010, MODULES + 0x20, TEXT + 0x210];
    recording.sample_of(0, 7, 1, &recording.chain(&chain));
    recording
}

#[test]
fn the_kernel_is_named_from_a_list_of_another_boot_but_a_moved_module_is_not() {
    let list = "ffffffff9e000000 T _text\nffffffff9e000200 T vfs_read\nffffffff9e000300 t next\n\
                ffffffffc0000010 t hda_poll\t[snd_hda]\nffffffffc0006000 t wrong\t[moved]\n";
    let expected = "app;vfs_read;hda_poll;[moved];bpf_prog_1_count 1";
    let machine = Machine::with(&[]);
    machine.0.write("kallsyms", list);
    let given = machine.run(&kernel_recording().file(), "-t folded --kallsyms kallsyms");
    assert_eq!(given.warns("[moved] (the one here is another build)").stacks(), expected);

    machine.0.write(&format!("home/.debug/{BY_ID}/kallsyms"), list);
    let cached = machine.folded(kernel_recording().build_id(KERNEL, "[kernel.kallsyms]", CHAIN_ID));
    assert_eq!(cached.ok().stacks(), expected);
}

#[test]
fn the_running_kernel_never_names_another() {
    let mut with_id = kernel_recording();
    with_id.build_id(KERNEL, "[kernel.kallsyms]", CHAIN_ID);
    for recording in [kernel_recording(), with_id] {
        let stacks = Machine::with(&[]).folded(&recording).ok().stacks();
        assert!(stacks.starts_with("app;[kernel.kallsyms];"), "{stacks}");
    }
}

#[test]
fn a_damaged_binary_never_changes_the_total() {
    let recording = super::stacks::x86_dwarf(usize::MAX).file();
    let machine = Machine::with(&[]);
    let options = profconv::ReadOptions::new().symfs(machine.0.path("root"));
    let whole = fixture("chain");
    let mut damage_reports = 0;
    for at in (0..whole.len()).step_by(11) {
        let mut damaged = whole.clone();
        damaged[at] ^= 0xb5;
        machine.0.write("root/srv/chain", damaged);
        let profile = options.read_bytes(&recording).unwrap();
        assert_eq!(profile.default_metric().total, 1, "byte {at}");
        let is_report = |warning: &profconv::Warning| warning.message.contains("is damaged");
        damage_reports += usize::from(profile.warnings().iter().any(is_report));
    }
    assert!(damage_reports > 0);
}

#[test]
fn no_inline_works_for_any_input_that_marks_inlining() {
    let machine = Machine::with(&[("/srv/chain", "chain")]);
    let pprof = machine.run(&with_id().file(), "-t pprof").clean().stdout;
    let stacks = machine.run(&pprof, "-t folded --no-inline").clean().stacks();
    assert_eq!(stacks, "app;descend;flexible;leaf 5");

    // perf also marks a real function as inlined if DWARF has another name for it.
    let text = "app 7 1.0: 5 cycles:\n\t10 step+0x1 (inlined)\n\t10 __GI_malloc+0x1 (inlined)\n\
                \t20 grow+0x2 (inlined)\n\t20 main+0x2 (/srv/app)\n\n";
    let stacks = machine.run(text.as_bytes(), "-t folded --no-inline").clean().stacks();
    assert_eq!(stacks, "app;main;__GI_malloc 5");
}

/// A samply profile of one sample, whose addresses count from the start of `chain`.
fn samply(build_id: &str) -> String {
    let thread = r#"{"name":"app","pid":"7","tid":"7","stringArray":["chain","0x1ea","0x177"],
        "resourceTable":{"length":1,"lib":[0],"name":[0],"type":[1]},
        "funcTable":{"length":2,"name":[1,2],"resource":[0,0],"isJS":[false,false]},
        "frameTable":{"length":2,"func":[0,1],"address":[490,375]},
        "stackTable":{"length":2,"prefix":[null,0],"frame":[0,1]},
        "samples":{"length":1,"stack":[1],"time":[0]}}"#;
    let meta =
        r#"{"version":24,"preprocessedProfileVersion":49,"interval":1,"symbolicated":false}"#;
    let library = format!(r#"{{"name":"chain","path":"/srv/chain","codeId":"{build_id}"}}"#);
    format!(r#"{{"meta":{meta},"libs":[{library}],"threads":[{thread}]}}"#)
}

/// A gperftools profile of the same sample, with `chain` mapped from this file.
fn gperftools(inode: u64, path: &str) -> Vec<u8> {
    let words = [0_u64, 3, 0, 1000, 0, 1, 2, 0x40_0177, 0x40_01eb, 0, 1, 0];
    let map = format!("00400000-00401000 r-xp 00000000 08:02 {inode} {path}\n");
    words.into_iter().flat_map(u64::to_le_bytes).chain(map.into_bytes()).collect()
}

#[test]
fn profiles_of_addresses_get_their_names() {
    let gperftools = gperftools(9, "/srv/chain");
    let pprof = crate::support::convert(&gperftools, "pprof", &[]).clean().stdout;
    let machine = Machine::with(&[("/srv/chain", "chain")]);
    for profile in [samply(CHAIN_ID).into_bytes(), gperftools, pprof] {
        let run = machine.run(&profile, "-t folded -m samples").clean();
        assert_eq!(run.stacks(), "flexible;leaf;snapshot 1");
    }
    let other = machine.run(samply("abcd").as_bytes(), "-t folded -m samples");
    assert_eq!(other.warns("another build").stacks(), "0x1ea;0x177 1");
}
