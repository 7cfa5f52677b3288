use super::wire::{message, nested, number};
use crate::support::{folded, project, run, top};

const CLEARED: i64 = 1;
const NEEDS_STATE: i64 = 2;

fn packet(sequence: i64, flags: i64, fields: &[Vec<u8>]) -> Vec<u8> {
    message(1, &[number(10, sequence), number(13, flags), fields.concat()])
}

fn text(field: i64, text: &str) -> Vec<u8> {
    nested(field, text.as_bytes())
}

/// Makes the track 1 that of thread 7.
fn thread_track() -> Vec<u8> {
    packet(1, CLEARED, &[message(60, &[number(1, 1), message(4, &[number(1, 7), number(2, 7)])])])
}

/// The beginning of a span, or with no name an end.
fn mark(track: i64, time: i64, name: &str) -> Vec<u8> {
    let kind = number(9, if name.is_empty() { 2 } else { 1 });
    packet(1, 0, &[number(8, time), message(11, &[kind, number(11, track), text(23, name)])])
}

/// Clears a sequence, and defines its call stack 1 as a single function.
fn definitions(sequence: i64, function: &str, defaults: &[Vec<u8>]) -> Vec<u8> {
    let name = message(5, &[number(1, 1), text(2, function)]);
    let one = |table| message(table, &[number(1, 1), number(2, 1)]);
    packet(sequence, CLEARED, &[message(12, &[name, one(6), one(7)]), message(59, defaults)])
}

fn perf_sample(sequence: i64, fields: &[Vec<u8>]) -> Vec<u8> {
    let sample = message(66, &[number(2, 7), number(3, 7), number(6, 99_999), fields.concat()]);
    packet(sequence, NEEDS_STATE, &[number(8, 5), sample])
}

fn sample(sequence: i64) -> Vec<u8> {
    perf_sample(sequence, &[number(4, 1)])
}

fn golden(name: &str) -> Vec<u8> {
    std::fs::read(project("golden/perfetto").join(name)).unwrap()
}

#[test]
fn ids_belong_to_one_sequence_until_it_is_cleared() {
    let defined = [definitions(1, "a", &[]), definitions(2, "b", &[])].concat();
    let bytes = [defined, sample(1), sample(2), definitions(1, "c", &[]), sample(1), sample(2)];
    assert_eq!(folded(bytes.concat(), &[]).clean().stacks(), "a 1 / b 2 / c 1");
}

/// The name makes the first packet longer than what detection looks at first.
#[test]
fn bytes_that_spell_a_byte_order_mark_or_a_colour_code_stay() {
    let timed = |bytes: &[u8]| {
        let sample = message(66, &[number(2, 7), number(3, 7), number(4, 1)]);
        packet(1, NEEDS_STATE, &[[b"\x40", bytes].concat(), sample])
    };
    let name = "f".repeat(100_000);
    let colour = packet(1, 0, &[text(900, "\x1b[0m")]);
    let bytes =
        [definitions(1, &name, &[]), timed(b"\xef\xbb\xbf\x01"), colour, sample(1)].concat();
    for options in [&[][..], &["--from", "perfetto"]] {
        assert!(folded(&bytes, options).clean().stacks() == format!("{name} 2"));
    }
}

#[test]
fn a_sample_weighs_its_period_where_that_is_fixed() {
    let with = |timebase: &[Vec<u8>]| {
        let defaults = [message(12, &[message(1, timebase)])];
        top([definitions(1, "f", &defaults), sample(1), sample(1)].concat(), &[]).clean()
    };
    assert_eq!(with(&[number(2, 100)]).total("cpu-clock"), 20_000_000);
    assert_eq!(with(&[number(1, 5_000), number(4, 10)]).total("cycles"), 10_000);
    assert_eq!(with(&[number(2, 100), number(4, 10)]).json()["default_metric"], "samples");
}

#[test]
fn the_profilers_notices_are_no_samples() {
    let with = |notice| [definitions(1, "f", &[]), sample(1), perf_sample(1, &[notice])].concat();
    assert_eq!(folded(with(number(17, 4)), &[]).warns("4 times").stacks(), "f 1");
    assert_eq!(folded(with(number(18, 3)), &[]).warns("lost a sample").stacks(), "f 1");
    assert_eq!(folded(with(number(18, 4)), &[]).clean().stacks(), "f 1");
}

#[test]
fn what_a_ring_buffer_left_without_its_definitions_is_lost() {
    let bytes = [sample(1), sample(1), definitions(1, "f", &[]), sample(1)].concat();
    assert_eq!(folded(&bytes, &[]).warns("2 times").stacks(), "f 1");
    let after_gap = packet(1, 0, &[number(42, 1)]);
    let bytes = [definitions(1, "f", &[]), sample(1), after_gap].concat();
    folded(bytes, &[]).warns("lost some packets");
}

#[test]
fn chromes_samples_and_those_of_any_profiler_are_read() {
    let thread = packet(1, 0, &[message(44, &[number(1, 7), number(2, 8), number(6, 1_000)])]);
    let batch = message(54, &[number(1, 1), number(1, 1), number(2, 0), number(2, 2_000_000)]);
    let bytes = [definitions(1, "f", &[]), thread, packet(1, 0, &[batch])].concat();
    assert_eq!(folded(&bytes, &[]).clean().stacks(), "f 2");
    assert_eq!(folded(&bytes, &["--window", "1", "3"]).clean().stacks(), "f 1");

    let stack = message(5, &[message(1, &[text(1, "outer")]), message(1, &[text(1, "inner")])]);
    let counter = message(9, &[text(2, "allocated"), number(3, 4), number(5, 1_024)]);
    let bytes = packet(1, 0, &[number(8, 1), message(135, &[stack, counter, number(11, 3)])]);
    assert_eq!(folded(bytes, &[]).clean().stacks(), "outer;inner 3072");
}

#[test]
fn symbols_at_the_end_give_inlined_frames() {
    let report = top(golden("samples.pftrace"), &[]).clean();
    assert_eq!(report.cost("round", "samples"), (3, 3));
    assert_eq!(report.cost("total", "cpu-clock"), (0, 30_000_000));
    assert_eq!(report.function("total")["module"], "/srv/libshop.so");
}

#[test]
fn a_heap_is_as_its_last_dump_has_it() {
    let report = top(golden("heap.pftrace"), &[]).clean();
    assert_eq!((report.total("inuse_space"), report.total("alloc_space")), (16_192, 32_288));
    let dump = |heap: &str, allocated| {
        let sample = message(2, &[number(1, 1), number(2, allocated)]);
        packet(1, 0, &[message(37, &[message(5, &[number(1, 7), text(11, heap), sample])])])
    };
    let java = |allocated| dump("com.android.art", allocated);
    // A figure that falls has started again from zero.
    let report = top([definitions(1, "f", &[]), java(10), java(50), java(8)].concat(), &[]).clean();
    assert_eq!(report.json()["default_metric"], "alloc_space");
    assert_eq!(report.total("alloc_space"), 58);
}

#[test]
fn clocks_and_processors_come_together_in_time_order() {
    let report = top(golden("spans.pftrace"), &[]).clean();
    assert_eq!(report.total("time"), 150_000);
    assert_eq!(report.cost("checkout", "time"), (57_500, 90_000));
    assert_eq!(report.cost("DrawFrame", "time"), (40_000, 60_000));
}

#[test]
fn a_parent_that_is_written_after_hundreds_of_children_holds_them() {
    let child = |index: i64| [mark(1, 10 * index, "child"), mark(1, 10 * index + 4, "")].concat();
    let children: Vec<u8> = (1..=300).flat_map(child).collect();
    let bytes = [thread_track(), children, mark(1, 1_005, "parent"), mark(1, 2_005, "")].concat();
    assert_eq!(folded(bytes, &[]).clean().stacks(), "child 800 / parent 600 / parent;child 400");
}

#[test]
fn legacy_events_have_steps_and_lengths() {
    let thread = packet(1, CLEARED, &[message(44, &[number(1, 7), number(2, 7), number(6, 50)])]);
    let complete = |step, name, length| {
        let legacy = message(6, &[number(2, b'X'.into()), number(3, length)]);
        packet(1, NEEDS_STATE, &[message(11, &[number(1, step), text(23, name), legacy])])
    };
    let bytes = [thread, complete(10, "b", 3), complete(0, "a", 9), complete(5, "c", 2)].concat();
    assert_eq!(folded(bytes, &[]).clean().stacks(), "a 4000 / a;b 3000 / a;c 2000");
}

#[test]
fn other_tracks_count_only_where_no_thread_has_spans() {
    let named = |uuid| packet(1, 0, &[message(60, &[number(1, uuid), text(2, "job")])]);
    let others =
        [named(2), named(3), mark(2, 0, "a"), mark(3, 1, "b"), mark(2, 5, ""), mark(3, 9, "")];
    assert_eq!(folded(others.concat(), &[]).clean().stacks(), "job #2;b 8 / job;a 5");
    let bytes = [others.concat(), thread_track(), mark(1, 0, "c"), mark(1, 2, "")].concat();
    assert_eq!(folded(bytes, &[]).clean().stacks(), "c 2");
}

#[test]
fn spans_that_are_open_at_either_end_are_warned_of() {
    let with = |first| [thread_track(), first, mark(1, 5, "b"), mark(1, 8, "")].concat();
    assert_eq!(folded(with(mark(1, 1, "a")), &[]).warns("never ends").stacks(), "a 4 / a;b 3");
    assert_eq!(folded(with(mark(1, 1, "")), &[]).warns("never began").stacks(), "b 3");
}

#[test]
fn samples_and_spans_are_metrics_of_their_own() {
    let spans = [thread_track(), mark(1, 0, "a"), mark(1, 9, "")].concat();
    let bytes = [spans, definitions(2, "f", &[]), sample(2)].concat();
    assert_eq!(folded(&bytes, &[]).warns("not time").stacks(), "f 1");
    assert_eq!(folded(&bytes, &["--metric", "time"]).clean().stacks(), "a 9");
}

#[test]
fn a_process_is_named_without_its_options() {
    let process = message(43, &[number(1, 7), text(6, "chromium --type=renderer --token=abc")]);
    let bytes = [thread_track(), packet(1, 0, &[process]), mark(1, 0, "a"), mark(1, 9, "")];
    let report = run(bytes.concat(), &["info", "-"]).clean().text();
    assert!(report.contains("chromium") && !report.contains("token"), "{report}");
}

#[test]
fn zstd_packets_are_unpacked() {
    let inner = [definitions(1, "f", &[]), sample(1)].concat();
    let bytes = message(1, &[nested(133, &zstd::encode_all(&inner[..], 1).unwrap())]);
    assert_eq!(folded(bytes, &[]).clean().stacks(), "f 1");
}

#[test]
fn a_cut_is_kept_and_damage_is_refused() {
    let start = [definitions(1, "f", &[]), sample(1).repeat(4)].concat();
    let with = |middle: &[u8]| [&start[..], middle, &sample(1).repeat(2)[..]].concat();
    assert_eq!(folded(&start[..start.len() - 3], &[]).warns("cut off").stacks(), "f 3");
    folded(with(&[0; 8]), &[]).fails("bad record");
    folded(with(b"\x0a\xff\x7f"), &[]).fails("bad record");
    folded(with(&perf_sample(1, &[number(4, 2)])), &[]).fails("not defined");
    folded(with(&message(1, &[nested(50, b"not zlib")])), &[]).fails("unreadable packet");
    let unreadable = with(b"\x0a\x02\x5a\x7f");
    assert_eq!(folded(unreadable, &["--salvage"]).warns("unreadable packet").stacks(), "f 6");
}

#[test]
fn a_trace_with_nothing_to_weigh_says_so() {
    folded(thread_track(), &[]).fails("no call stack samples, heap profiles or spans");
}
