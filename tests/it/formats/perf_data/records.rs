//! Layouts, order, events and damage. No binary is at hand, so each frame is its module.

use super::recording::{CALLCHAIN, Event, RAW, READ, Recording, USER_MARK};
use crate::support::{Folder, folded, gzip, run, top};

const NO_SYMBOLS: &str = "100.0% of the self weight has no symbols, in libb.so (not found), \
                          liba.so (not found); install debug symbols, or point --symfs";
const STACKS: &str = "app;[liba.so] 3 / app;[liba.so];[libb.so] 12";

fn add_shop(recording: &mut Recording) {
    recording.comm(7, "app").mmap(7, 0x1000, "/gone/liba.so").mmap(7, 0x2000, "/gone/libb.so");
    recording.sample(7, 5, &[0x2010, 0x1010]).sample(7, 3, &[0x1020]).sample(
        7,
        7,
        &[0x2020, 0x1010],
    );
}

fn shop() -> Recording {
    let mut recording = Recording::of(&[Event::with_chains("cycles:ppp")]);
    add_shop(&mut recording);
    recording
}

/// The same records in one zstd stream, which is cut into records in mid-sample.
fn compressed(mut recording: Recording, kind: u32) -> Recording {
    let packed = zstd::encode_all(&std::mem::take(&mut recording.records)[..], 1).unwrap();
    for part in packed.chunks(37) {
        let length = recording.words(&[part.len() as u64]);
        let padded = [&length, part, &[0; 3]].concat();
        recording.bare(kind, 0, if kind == 83 { &padded } else { part });
    }
    recording
}

#[test]
fn every_layout_gives_the_same_stacks() {
    let mut big_endian = Recording { is_big_endian: true, ..Recording::of(&shop().events) };
    add_shop(&mut big_endian);
    for recording in [shop(), big_endian, compressed(shop(), 81), compressed(shop(), 83)] {
        for bytes in [recording.file(), recording.pipe(), gzip(recording.file())] {
            assert_eq!(folded(bytes, &[]).warns(NO_SYMBOLS).stacks(), STACKS);
        }
    }
}

#[test]
fn a_directory_is_one_recording_whose_files_are_merged_by_time() {
    let mut recording = Recording::of(&[Event::with_chains("cycles")]);
    let folder = Folder::with(&[]);
    let part = |recording: &mut Recording| std::mem::take(&mut recording.records);
    folder.write("runs/perf.data/data.1", part(recording.mmap(7, 0x1000, "/gone/liba.so")));
    folder.write("runs/perf.data/data.0", part(recording.sample(7, 5, &[0x1010])));
    recording.time = 1;
    let main = recording.comm(7, "app").feature(24, vec![1, 0, 0, 0, 0, 0, 0, 0]).file();
    folder.write("runs/perf.data/data", &main);
    for path in ["runs", "runs/perf.data", "runs/perf.data/data"] {
        assert_eq!(folder.run(&format!("{path} -t folded")).ok().stacks(), "app;[liba.so] 5");
    }
    folded(main, &[]).fails("one file of a directory");
    std::fs::remove_file(folder.path("runs/perf.data/data.0")).unwrap();
    folder.run("runs/perf.data -t folded").fails("data.0 is missing");
}

#[test]
fn a_mapping_that_is_written_a_round_late_still_comes_first() {
    let mut recording = Recording::of(&[Event::with_chains("cycles")]);
    recording.comm(7, "app").end_round().time = 2000;
    recording.sample(7, 5, &[0x1010]).end_round().time = 1500;
    recording.mmap(7, 0x1000, "/gone/liba.so").end_round();
    assert_eq!(folded(recording.file(), &[]).ok().stacks(), "app;[liba.so] 5");
}

#[test]
fn forks_execs_and_remapped_ranges_are_followed() {
    let mut recording = Recording::of(&[Event::with_chains("cycles")]);
    recording.comm(7, "sh").mmap(7, 0x1000, "/gone/sh").fork(8, 7).sample(8, 1, &[0x1010]);
    recording.comm(8, "cc").mmap(8, 0x1000, "/gone/cc").sample(8, 2, &[0x1010]);
    recording.sample(7, 4, &[0x1010]).mmap(7, 0x1800, "/gone/plugin.so");
    recording.sample(7, 8, &[0x1810, 0x1010]).sample(9, 16, &[0x1010]);
    assert_eq!(
        folded(recording.file(), &[]).ok().stacks(),
        ":9;[unknown] 16 / cc;[cc] 2 / sh;[sh] 5 / sh;[sh];[plugin.so] 8"
    );
}

fn totals(names: &[&'static str], samples: &[(u64, u64)]) -> crate::support::Run {
    let events: Vec<_> = names.iter().copied().map(Event::with_chains).collect();
    let mut recording = Recording::of(&events);
    for &(event, period) in samples {
        recording.sample_of(event, 7, period, &recording.chain(&[]));
    }
    top(recording.file(), &[]).clean()
}

#[test]
fn the_default_metric_is_the_first_event_that_was_asked_for() {
    let report = totals(&["dummy:u", "cycles:P", "sched:sched_stat_runtime"], &[(2, 900), (1, 5)]);
    assert_eq!(report.json()["default_metric"], "cycles");
    assert_eq!([report.total("cycles"), report.total("sched:sched_stat_runtime")], [5, 900]);
}

#[test]
fn the_cores_of_a_hybrid_processor_are_summed() {
    let report =
        totals(&["cpu_atom/cycles/P", "cpu_core/cycles/P"], &[(0, 5), (1, 70), (0, 1), (1, 1)]);
    assert_eq!(report.total(report.json()["default_metric"].as_str().unwrap()), 77);
}

#[test]
fn each_event_of_a_group_weighs_what_its_counter_gained() {
    // The counters have ids and come as a group.
    let event = |name| Event { name, fields: READ, read_format: 0b1100, ..Event::default() };
    let mut recording = Recording::of(&[event("cycles"), event("instructions")]);
    for [cycles, instructions] in [[100, 40], [250, 40], [300, 95]] {
        recording.sample_of(0, 7, 1, &recording.words(&[2, cycles, 1, instructions, 2]));
    }
    let report = top(recording.file(), &[]).clean();
    let metrics = ["cycles", "samples", "instructions", "instructions samples"];
    assert_eq!(metrics.map(|metric| report.total(metric)), [300, 3, 95, 2]);
}

#[test]
fn off_cpu_time_is_read_in_both_forms_and_does_not_stretch_the_recording() {
    for fields in [CALLCHAIN, RAW] {
        let waits = Event { name: "offcpu-time", fields, ..Event::default() };
        let mut recording = Recording::of(&[Event::with_chains("cycles"), waits]);
        add_shop(&mut recording);
        recording.time = u64::MAX << 32;
        let chain = recording.chain(&[USER_MARK, 0x2010]);
        if fields == RAW {
            let payload =
                [recording.halves(&[44, 7, 7]), recording.words(&[900]), chain, vec![0; 4]];
            recording.sample_of(1, 99, 1, &payload.concat());
        } else {
            recording.sample_of(1, 7, 900, &chain);
        }
        let file = recording.file();
        assert_eq!(folded(&file, &["-m", "offcpu-time"]).ok().stacks(), "app;[libb.so] 900");
        assert_eq!(run(file, &["info", "-", "--json"]).ok().json()["duration_nanoseconds"], 2);
    }
}

#[test]
fn lost_samples_and_throttling_are_counted() {
    let mut recording = shop();
    recording.record(2, 0, &recording.words(&[1, 30])).record(13, 0, &12_u64.to_le_bytes());
    recording.record(5, 0, &[0; 24]).record(5, 0, &[0; 24]);
    let warnings = folded(recording.file(), &[]).ok().stderr;
    assert!(warnings.contains("lost a sample while recording (42 times"), "{warnings}");
    assert!(warnings.contains("lower frequency (2 times)"), "{warnings}");
}

#[test]
fn a_cut_recording_keeps_its_whole_samples() {
    let recording = shop();
    let end = recording.records_offset() + recording.records.len();
    let cut_file = recording.file()[..end - 8].to_vec();
    let mut killed = cut_file.clone();
    killed[48..56].fill(0);
    let mut cut_pipe = recording.pipe();
    cut_pipe.pop();
    for bytes in [cut_file, killed, cut_pipe] {
        let kept = folded(&bytes, &[]).ok();
        assert_eq!(kept.stacks(), "app;[liba.so] 3 / app;[liba.so];[libb.so] 5");
        assert!(kept.stderr.contains(" is cut"), "{}", kept.stderr);
        folded(bytes, &["--strict"]).fails(" is cut");
    }
}

#[test]
fn damage_between_records_is_an_error_unless_salvaged() {
    let mut recording = shop();
    let position = recording.records_offset() + recording.records.len();
    recording.records.extend([0; 200]);
    let file = recording.sample(7, 100, &[0x1020]).file();
    folded(&file, &[]).fails(&format!("byte {position}")).fails("--salvage");
    assert_eq!(folded(file, &["--salvage"]).ok().stacks(), STACKS.replace(" 3 ", " 103 "));

    let mut unknown_event = Recording::of(&["cycles", "faults"].map(Event::with_chains));
    add_shop(&mut unknown_event);
    folded(unknown_event.sample_of(5, 7, 1, &[0; 8]).file(), &[]).fails("does not list");
    folded(shop().sample_of(0, 7, 1, &[9; 8]).file(), &[]).fails("too short");
}

#[test]
fn many_threads_keep_their_own_stacks_on_any_number_of_cores() {
    let mut recording = Recording::of(&[Event::with_chains("cycles")]);
    recording.comm(7, "app").mmap(7, 0x1000, "/gone/liba.so").mmap(7, 0x2000, "/gone/libb.so");
    for child in 100..200 {
        recording.fork(child, 7);
    }
    let stacks: [&[u64]; 3] = [&[0x1010], &[0x2010, 0x1011], &[0x1020, 0x2011, 0x1011]];
    for at in 0..3000 {
        recording.sample(100 + at as u32 % 100, 1 + at as u64 % 3, stacks[at % 3]);
    }
    let expected = "app;[liba.so] 1000 / app;[liba.so];[libb.so] 2000 / \
                    app;[liba.so];[libb.so];[liba.so] 3000";
    for jobs in ["1", "2"] {
        assert_eq!(folded(recording.file(), &["--jobs", jobs]).ok().stacks(), expected);
    }
    recording.sample(7, u64::MAX, stacks[0]);
    for jobs in ["1", "2"] {
        folded(recording.file(), &["--jobs", jobs]).fails("byte ");
    }
}
