use crate::support::{Folder, convert, folded, project, run, top};

const START: &[u8] = b"\x13\x0fhotshot-version\x031.0";
/// Times on frames and not on lines.
const FLAGS: &[u8] = b"\x33\x00\x53\x01";
/// `f` and `g`, at lines 1 and 5 of a.py.
const NAMES: &[u8] = b"\x23\x00\x04a.py\x43\x00\x01\x01f\x43\x00\x05\x01g";
/// Enter `f`, enter `g` after 3, leave after 4, leave after 2.
const CALLS: &[u8] = b"\x00\x01\x00\x00\x05\x03\x11\x09";
const STACKS: &str = "f (a.py:1) 5 / f (a.py:1);g (a.py:5) 4";

fn log(events: &[u8]) -> Vec<u8> {
    [START, FLAGS, NAMES, events].concat()
}

/// The line number and the time of each cost in the callgrind output, calls included.
fn line_costs(log: Vec<u8>) -> Vec<(u32, i64)> {
    let text = convert(log, "callgrind", &[]).clean().text();
    let cost = |line: &str| {
        let mut fields = line.split(' ');
        Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?))
    };
    let mut costs: Vec<_> = text.lines().filter_map(cost).filter(|&(_, time)| time > 0).collect();
    costs.sort_unstable();
    costs
}

#[test]
fn a_delta_belongs_to_what_ran_before_its_record() {
    assert_eq!(folded(log(CALLS), &[]).clean().stacks(), STACKS);
    assert_eq!(folded([FLAGS, NAMES, CALLS].concat(), &[]).clean().stacks(), STACKS);
}

#[test]
fn timed_lines_have_their_own_costs_and_calls() {
    // f runs line 2 for 7, then line 3 for 1 + 2, around a call in which g runs line 6 for 4.
    let events = b"\x33\x01\x00\x01\x00\x0a\x00\x0e\x07\x00\x05\x01\x1a\x00\x11\x09";
    let costs = line_costs(log(events));
    for expected in [(2, 7), (3, 3), (3, 4), (6, 4)] {
        assert!(costs.contains(&expected), "{expected:?} is not in {costs:?}");
    }
}

#[test]
fn untimed_lines_place_calls_but_no_time() {
    let costs = line_costs(log(b"\x00\x01\x00\x0a\x0e\x00\x05\x03\x1a\x11\x09"));
    let in_bodies: Vec<_> =
        costs.into_iter().filter(|(line, _)| [2, 3, 6].contains(line)).collect();
    assert_eq!(in_bodies, [(3, 4)]);
}

#[test]
fn recursion_counts_every_call_and_its_time_once() {
    // f calls g calls f, with 1 between any two records.
    let report = top(log(b"\x00\x01\x00\x00\x05\x01\x00\x01\x01\x05\x05\x05"), &[]).clean();
    assert_eq!((report.cost("f", "time"), report.cost("g", "time")), ((3, 5), (2, 3)));
    assert_eq!(report.function("f")["self"]["calls"], 2);
}

#[test]
fn numbers_span_bytes() {
    // 300 on entry, and 1,000 = 31 * 32 + 8 on exit.
    let stacks = folded(log(b"\x00\x01\x00\x00\x05\xac\x02\xa1\x1f\x01"), &[]).clean().stacks();
    assert_eq!(stacks, "f (a.py:1) 300 / f (a.py:1);g (a.py:5) 1000");
}

#[test]
fn events_outside_any_call_have_no_weight() {
    let input = log(&[b"\x0a\x05", CALLS, b"\x05"].concat());
    assert_eq!(folded(input, &[]).warns("2 times").stacks(), STACKS);
}

#[test]
fn a_cut_log_keeps_its_whole_records() {
    assert_eq!(folded(log(&CALLS[..6]), &[]).warns("still open").stacks(), "f (a.py:1) 3");
    let cut = top(log(&CALLS[..5]), &[]).ok();
    assert!(cut.stderr.contains("cut off"), "{}", cut.stderr);
    assert_eq!((cut.total("time"), cut.total("calls")), (0, 1));
}

#[test]
fn a_bad_record_ends_the_log() {
    for bad in [&b"\x63"[..], b"\x81\xff\xff\xff\xff\x7f", b"\x23\x01\xff\x7f"] {
        let input = log(&[CALLS, bad, CALLS].concat());
        folded(&input, &[]).fails("--salvage");
        assert_eq!(folded(input, &["--salvage"]).warns("bad record").stacks(), STACKS);
    }
}

#[test]
fn zeroed_bytes_are_refused_as_calls_to_no_function() {
    folded(log(&[CALLS, &[0; 9], CALLS].concat()), &[]).fails("never defines");
    let stacks = folded(log(b"\x00\x09\x00\x11"), &["--salvage"]).warns("never defines").stacks();
    assert_eq!(stacks, "[unknown] (a.py:9) 4");
}

#[test]
fn ticks_become_nanoseconds_and_keep_their_total() {
    let rate = b"\x13\x1ereported-performance-frequency\x073579545";
    let report = top([START, rate, FLAGS, NAMES, CALLS].concat(), &[]).clean();
    assert_eq!(report.json()["metrics"][0]["unit"], "nanoseconds");
    // Nine ticks of 279.365 ns.
    assert_eq!(report.total("time"), 2514);
}

#[test]
fn a_log_in_ticks_can_follow_one_in_microseconds() {
    // At 500,000 ticks a second, the second log's deltas count double.
    let rate = b"\x13\x1ereported-performance-frequency\x06500000";
    let joined = [&log(CALLS)[..], START, rate, FLAGS, NAMES, CALLS].concat();
    assert_eq!(folded(joined, &[]).clean().stacks(), "f (a.py:1) 15 / f (a.py:1);g (a.py:5) 12");
}

#[test]
fn a_coverage_log_has_calls_and_no_time() {
    let input = [START, b"\x53\x00\x33\x00", NAMES, b"\x00\x01\x0a\x00\x05\x01\x01"].concat();
    let report = top(input, &[]).clean();
    assert_eq!((report.json()["metrics"].as_array().unwrap().len(), report.total("calls")), (1, 2));
}

#[test]
fn each_log_has_its_own_file_numbers() {
    let other = [START, FLAGS, b"\x23\x00\x04b.py\x43\x00\x01\x01h\x00\x01\x00\x1d"].concat();
    let both = format!("{STACKS} / h (b.py:1) 7");
    assert_eq!(folded([log(CALLS), other.clone()].concat(), &[]).clean().stacks(), both);
    let folder = Folder::with(&[]);
    folder.write("logs/1.prof", log(CALLS));
    folder.write("logs/2.prof", other);
    assert_eq!(folder.run("logs -t folded").clean().stacks(), both);
}

#[test]
fn a_function_that_is_named_again_has_the_new_name_from_then_on() {
    let stacks = folded(log(&[CALLS, b"\x43\x00\x05\x01h", CALLS].concat()), &[]).clean().stacks();
    assert_eq!(stacks, "f (a.py:1) 10 / f (a.py:1);g (a.py:5) 4 / f (a.py:1);h (a.py:5) 4");
}

#[test]
fn a_log_without_lines_gets_none_from_the_log_before_it() {
    // In the first, f runs line 2 for 7.
    let joined = [log(b"\x33\x01\x00\x01\x00\x0a\x00\x1d"), log(CALLS)].concat();
    let costs = line_costs(joined);
    assert!(costs.contains(&(2, 7)) && costs.contains(&(0, 5)), "{costs:?}");
}

#[test]
fn each_of_many_stacks_keeps_its_own_time() {
    // Twice over, f recurses 2,000 deep and at depth d calls g, which takes d % 30 + 1.
    let level = |depth: usize| [0, 1, 0, 0, 5, 0, ((depth % 30 + 1) << 2 | 1) as u8];
    let descent: Vec<u8> = (1..=2_000).flat_map(level).chain([1; 2_000]).collect();
    let text = folded(log(&descent.repeat(2)), &[]).clean().text();
    assert_eq!(text.lines().count(), 2_000);
    for line in text.lines() {
        let depth = line.matches(';').count();
        assert!(line.ends_with(&format!("g (a.py:5) {}", 2 * (depth % 30 + 1))), "at {depth}");
    }
}

#[test]
fn records_may_straddle_blocks() {
    let report = top(log(&[CALLS, b"\x13\x01k\x02vv"].concat().repeat(50_000)), &[]).clean();
    assert_eq!((report.total("time"), report.total("calls")), (450_000, 100_000));
}

#[test]
fn a_header_alone_is_refused() {
    folded(log(b""), &[]).fails("no samples");
}

#[test]
fn the_example_has_the_calls_that_its_program_makes() {
    let path = project("examples/shop.prof");
    let report = run("", &["top", path.to_str().unwrap(), "--json"]).clean();
    let calls = |name| report.function(name)["self"]["calls"].clone();
    assert_eq!([calls("bundle"), calls("bundle_price"), calls("price")], [127, 63, 253]);
}
