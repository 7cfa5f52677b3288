use super::wire::{message, nested, number};
use crate::support::{folded, top};

fn report(records: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = b"SIMPLEPERF\x01\x00".to_vec();
    for record in records.iter().chain([&Vec::new()]) {
        bytes.extend((record.len() as u32).to_le_bytes());
        bytes.extend(record);
    }
    bytes
}

fn events(names: &[&str], is_off_cpu: bool) -> Vec<u8> {
    let names: Vec<u8> = names.iter().flat_map(|name| nested(1, name.as_bytes())).collect();
    message(5, &[names, number(6, is_off_cpu.into())])
}

/// On thread 7. The chain is of files and symbols, leaf first.
fn sample(time: i64, event: i64, count: i64, chain: &[(i64, i64)]) -> Vec<u8> {
    let entry = |&(file, symbol): &(i64, i64)| message(3, &[number(2, file), number(3, symbol)]);
    let chain: Vec<u8> = chain.iter().flat_map(entry).collect();
    message(1, &[number(1, time), number(2, 7), chain, number(4, count), number(5, event)])
}

fn file(id: i64, path: &str, symbols: &[&str]) -> Vec<u8> {
    let symbols: Vec<u8> = symbols.iter().flat_map(|name| nested(3, name.as_bytes())).collect();
    message(3, &[number(1, id), nested(2, path.as_bytes()), symbols])
}

fn app() -> Vec<u8> {
    file(0, "/app.so", &["main", "wait"])
}

#[test]
fn a_symbol_id_counts_within_its_file_and_may_be_unknown() {
    let bytes = report(&[
        events(&["cpu-cycles"], false),
        sample(1, 0, 30, &[(1, 0), (0, 0)]),
        sample(2, 0, 12, &[(1, -1), (0, 0)]),
        sample(3, 0, 5, &[]),
        file(1, "/libc.so", &["memcpy"]),
        app(),
    ]);
    let stacks = folded(&bytes, &[]).clean().stacks();
    assert_eq!(stacks, "[unknown] 5 / main;[libc.so] 12 / main;memcpy 30");
    assert_eq!(top(bytes, &[]).total("samples"), 3);
}

#[test]
fn waits_last_until_the_thread_runs_again_and_are_no_cpu_time() {
    let switch = |is_on, time| message(6, &[number(1, is_on), number(2, time), number(3, 7)]);
    let waiting = |time| sample(time, 1, 1, &[(0, 1), (0, 0)]);
    let bytes = report(&[
        events(&["task-clock", "sched:sched_switch"], true),
        waiting(100),
        switch(0, 105),
        switch(1, 400),
        waiting(500),
        sample(540, 0, 250, &[(0, 0)]),
        waiting(600),
        app(),
    ]);
    let report = top(bytes, &[]).clean();
    assert_eq!(report.json()["default_metric"], "task-clock");
    assert_eq!((report.total("task-clock"), report.total("sched:sched_switch")), (250, 3));
    assert_eq!(report.cost("wait", "offcpu-time"), (340, 340));
}

#[test]
fn lost_samples_are_counted() {
    let lost = message(2, &[number(1, 1), number(2, 9)]);
    top(report(&[sample(1, 0, 3, &[(0, 0)]), lost, app()]), &[]).warns("(9 times)");
}

#[test]
fn a_cut_is_refused_unless_some_names_are_left() {
    let bytes = report(&[sample(1, 0, 3, &[(1, 0), (0, 0)]), app(), file(1, "/c.so", &["f"])]);
    top(&bytes[..45], &[]).fails("cut off, and the names");
    let cut = folded(&bytes[..bytes.len() - 6], &[]).warns("cut off");
    assert_eq!(cut.stacks(), "main;[unknown] 3");
}

#[test]
fn damage_between_records_is_an_error() {
    let good = || sample(1, 0, 3, &[(0, 0)]);
    let unreadable = report(&[good(), b"\x0a\x7f".to_vec(), good(), app()]);
    top(&unreadable, &[]).fails("unreadable record");
    assert_eq!(folded(unreadable, &["--salvage"]).stacks(), "main 6");
    top(report(&[good(), sample(2, 0, 3, &[(0, 2)]), app()]), &[]).fails("not defined");
    top(report(&[good(), sample(2, 1, 3, &[(0, 0)]), app()]), &[]).fails("does not list");
    top(report(&[good(), app()]).repeat(2), &[]).fails("end mark");
    top(b"SIMPLEPERF\x02\x00\0\0\0\0", &[]).fails("version 2");
}
