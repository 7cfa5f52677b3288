use super::callgrind::View;
use crate::support::{convert, folded, top};

fn int(value: i32) -> Vec<u8> {
    [&b"i"[..], &value.to_le_bytes()].concat()
}

/// Times are given in nanoseconds and stored in seconds.
fn time(nanoseconds: i32) -> Vec<u8> {
    [&b"g"[..], &(f64::from(nanoseconds) / 1e9).to_le_bytes()].concat()
}

fn text(text: &str) -> Vec<u8> {
    [&[b'z', text.len() as u8], text.as_bytes()].concat()
}

fn tuple(items: &[Vec<u8>]) -> Vec<u8> {
    [vec![b')', items.len() as u8], items.concat()].concat()
}

pub fn dict(entries: &[Vec<u8>]) -> Vec<u8> {
    [&b"{"[..], &entries.concat(), b"0"].concat()
}

fn key(name: &str) -> Vec<u8> {
    tuple(&[text("a.py"), int(1), text(name)])
}

/// The figures are primitive calls, calls, self time and cumulative time.
pub fn entry(name: &str, figures: [i32; 4], callers: &[Vec<u8>]) -> Vec<u8> {
    let [primitive, calls, own, whole] = figures;
    [key(name), tuple(&[int(primitive), int(calls), time(own), time(whole), dict(callers)])]
        .concat()
}

pub fn timed(caller: &str, calls: i32, whole: i32) -> Vec<u8> {
    [key(caller), tuple(&[int(calls), int(1), time(0), time(whole)])].concat()
}

fn counted(caller: &str, calls: i32) -> Vec<u8> {
    [key(caller), int(calls)].concat()
}

fn recursive() -> Vec<u8> {
    dict(&[
        entry("main", [1, 1, 10, 100], &[]),
        entry("a", [1, 9, 50, 90], &[timed("main", 1, 90), timed("b", 3, 60), timed("a", 5, 20)]),
        entry("b", [1, 3, 40, 80], &[timed("a", 3, 80)]),
    ])
}

#[test]
fn both_pythons_count_recursive_calls() {
    let python2 = &include_bytes!("../../../golden/pstats/python2-profile.pstats")[..];
    for input in [python2, include_bytes!("../../../golden/pstats/python3-cprofile.pstats")] {
        let report = top(input, &[]).clean();
        let fib = report.function("fib");
        assert_eq!((&fib["self"]["calls"], &fib["line"]), (&25.into(), &2.into()));
        assert!(!report.text().contains("\"profiler\"") && !report.text().contains('~'));
    }
}

#[test]
fn callgrind_keeps_counts_and_cumulative_times() {
    let view = View::of(&convert(recursive(), "callgrind", &[]).clean().text());
    assert_eq!(["main", "a", "b"].map(|name| view.cost(name)), [(10, 100), (50, 90), (40, 80)]);
    let calls = [("(root)", "main"), ("main", "a"), ("b", "a'2"), ("a", "a'2")];
    assert_eq!(calls.map(|(from, to)| view.call(from, to)), [(1, 100), (1, 90), (3, 60), (5, 20)]);
}

#[test]
fn a_cycle_at_the_root_is_entered_from_the_root() {
    let input = dict(&[
        entry("exec", [1, 2, 30, 100], &[timed("load", 1, 20)]),
        entry("load", [1, 1, 70, 90], &[timed("exec", 1, 90)]),
    ]);
    let view = View::of(&convert(input, "callgrind", &[]).clean().text());
    assert_eq!([view.call("(root)", "exec"), view.call("load", "exec'2")], [(1, 100), (1, 20)]);
}

#[test]
fn rounding_invents_no_caller() {
    let input = dict(&[
        entry("a", [1, 1, 1, 1001], &[]),
        entry("b", [1, 1, 1000, 1000], &[timed("a", 1, 999)]),
    ]);
    let view = View::of(&convert(input, "callgrind", &[]).clean().text());
    assert_eq!((view.call("a", "b"), view.calls.len()), ((1, 1000), 2));
}

#[test]
fn calls_without_times_are_shared_by_count() {
    let input = dict(&[
        entry("a", [1, 1, 0, 30], &[]),
        entry("b", [1, 1, 0, 10], &[]),
        entry("f", [4, 4, 40, 40], &[counted("a", 3), counted("b", 1)]),
    ]);
    let stacks = folded(&input, &[]).warns("estimated").stacks().replace(" (a.py:1)", "");
    assert_eq!(stacks, "a;f 30 / b;f 10");
    let view = View::of(&convert(input, "callgrind", &[]).warns("estimated").text());
    assert_eq!(view.call("a", "f"), (3, 30));
}

#[test]
fn sampled_statistics_have_no_calls() {
    let marker = [tuple(&[text("__sampled__")]), b"T".to_vec()].concat();
    let input = dict(&[
        entry("a", [1, 4, 10, 40], &[]),
        entry("b", [3, 3, 30, 30], &[counted("a", 3)]),
        marker,
    ]);
    let report = top(input, &[]).clean();
    assert_eq!(report.cost("a", "samples"), (1, 4));
    assert!(!report.text().contains("calls"));
}

#[test]
fn a_negative_time_is_repaired() {
    let input = dict(&[entry("a", [1, 1, -5, 0], &[]), entry("b", [1, 1, 7, 7], &[])]);
    assert_eq!(top(input, &[]).warns("negative").total("time"), 7);
}

#[test]
fn a_reference_reaches_what_an_earlier_entry_holds() {
    let referable = |mut object: Vec<u8>| {
        object[0] |= 0x80;
        object
    };
    let entry = |name, callers: Vec<u8>| {
        [key(name), tuple(&[int(1), int(1), time(20), time(20), callers])].concat()
    };
    let shared = referable(dict(&[timed("main", 1, 20)]));
    let other = dict(&[timed("other", 1, 20)]);
    let input = dict(&[entry("a", shared), entry("b", other), entry("c", b"r\0\0\0\0".to_vec())]);
    let stacks = folded(input, &[]).ok().stacks().replace(" (a.py:1)", "");
    assert_eq!(stacks, "main;a 20 / main;c 20 / other;b 20");
}

#[test]
fn a_cut_file_keeps_its_complete_functions() {
    let input = recursive();
    assert_eq!(top(&input[..input.len() - 9], &[]).warns("cut off").total("time"), 60);
}

#[test]
fn deep_nesting_and_stray_references_are_errors() {
    let start = [b"{".to_vec(), key("a")].concat();
    top([&start[..], &b")\x01".repeat(100_000)].concat(), &[]).fails("nested deeper");
    top([&start[..], b"r\x07\0\0\0"].concat(), &[]).fails("leads nowhere");
}

#[test]
fn pyinstruments_placeholders_are_no_counts() {
    let main = entry("main", [-1, -1, 10, 40], &[]);
    let callee = entry("f", [-1, -1, 30, 30], &[timed("main", -1, 30)]);
    let input = dict(&[main.clone(), callee.clone()]);
    let report = top(&input, &[]).clean();
    assert_eq!(report.cost("main", "time"), (10, 40));
    assert!(!report.text().contains("calls"));
    let view = View::of(&convert(input, "callgrind", &[]).clean().text());
    assert_eq!(view.call("main", "f"), (1, 30));
    let merged = dict(&[main, callee, entry("g", [5, 5, 1, 1], &[])]);
    assert_eq!(top(merged, &[]).clean().total("calls"), 5);
}

#[test]
fn yappis_swapped_counts_keep_recursive_calls() {
    let input = dict(&[entry("fib", [25, 1, 40, 40], &[timed("fib", 24, 30)])]);
    assert_eq!(top(input, &[]).clean().total("calls"), 25);
}

#[test]
fn a_corrupted_middle_is_no_cut() {
    let input = recursive();
    let name = input.windows(3).rposition(|bytes| bytes == b"z\x01b").unwrap();
    for (offset, byte) in [(0, 0), (1, 255)] {
        let mut corrupted = input.clone();
        corrupted[name + offset] = byte;
        top(&corrupted, &[]).fails("--salvage");
        assert_eq!(top(corrupted, &["--salvage"]).warns("skipped the rest").total("time"), 60);
    }
}

#[test]
fn a_code_object_is_read_in_the_layout_of_every_python() {
    let bytes = [&b"s\x02\0\0\0"[..], b"d\0"].concat();
    let constants = tuple(&[b"y".iter().chain(&[1; 16]).copied().collect(), b".".to_vec()]);
    let none = tuple(&[]);
    let old = [&bytes, &constants, &none, &none, &none, &none, &text("a.py"), &text("<module>")];
    let new = [&bytes, &constants, &none, &none, &bytes, &text("a.py"), &text("<module>"), &none];
    for (integers, objects, tables) in [(4, old, 1), (5, old, 1), (6, old, 1), (5, new, 2)] {
        // These flags start with the type code of bytes.
        let header = [b"c".to_vec(), vec![0; 4 * integers - 4], b"s\0\0\0".to_vec()].concat();
        let objects = objects.map(Vec::clone).concat();
        let code = [header, objects, vec![1, 0, 0, 0], bytes.repeat(tables)].concat();
        let figures = tuple(&[int(1), int(1), time(5), time(5), dict(&[])]);
        let module = [tuple(&[text("profile"), int(0), code]), figures].concat();
        let report = top(dict(&[module, entry("f", [1, 1, 7, 7], &[])]), &[]).clean();
        assert_eq!(
            (report.cost("<code object <module>>", "time").0, report.total("time")),
            (5, 12)
        );
    }
}

#[test]
fn an_address_is_no_part_of_a_name() {
    let key = tuple(&[text("~"), int(0), text("<function Random.seed at 0x7f3a10>")]);
    let input = dict(&[[key, tuple(&[int(1), int(1), time(5), time(5), dict(&[])])].concat()]);
    assert_eq!(top(input, &[]).clean().cost("<function Random.seed>", "time"), (5, 5));
}
