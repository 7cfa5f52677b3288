use super::nettrace_writer::{Event, Trace, method, sized, varints};
use crate::support::{folded, gzip, run, top};

const SAMPLE: u32 = 1;
const LOAD: u32 = 2;
const RUNDOWN: u32 = 3;
const OTHER: u32 = 4;
const MANAGED: [u8; 4] = [2, 0, 0, 0];

fn trace(version: u32) -> Trace {
    Trace::new(version).metadata(&[
        ("Microsoft-DotNETCore-SampleProfiler", 0, ""),
        ("Microsoft-Windows-DotNETRuntime", 143, ""),
        ("Microsoft-Windows-DotNETRuntimeRundown", 144, ""),
        ("Microsoft-Windows-DotNETRuntime", 80, ""),
    ])
}

/// Its time is in microseconds.
fn sample(thread: u64, stack: u32, ticks: u64) -> Event {
    Event { kind: SAMPLE, thread, stack, ticks, payload: MANAGED.into(), dropped_before: 0 }
}

fn named(kind: u32, ticks: u64, start: u64, name: &str) -> Event {
    Event { kind, payload: method(start, name), ..sample(1, 0, ticks) }
}

fn short_text(text: &str) -> Vec<u8> {
    sized(text.as_bytes())
}

fn with_rundown(trace: Trace) -> Vec<u8> {
    trace.events(&[named(RUNDOWN, 90_000, 0x100, "F"), named(RUNDOWN, 90_000, 0x200, "G")]).end()
}

fn counts(bytes: &[u8]) -> String {
    folded(bytes, &["--metric", "samples"]).clean().stacks()
}

#[test]
fn names_come_last_and_stack_ids_are_used_again() {
    for (version, is_compressed) in [(4, true), (4, false), (6, true), (6, false)] {
        let trace = Trace { is_compressed, ..trace(version) };
        let other = Event { kind: OTHER, payload: vec![7], ..sample(1, 1, 5) };
        let first = trace.stacks(&[&[0x204, 0x104]]).events(&[other, sample(1, 1, 10)]);
        let second = first.sequence_point(0).stacks(&[&[0x104], &[0x999, 0x104]]);
        let bytes = with_rundown(second.events(&[sample(1, 1, 20), sample(1, 2, 30)]));
        let expected = "Shop.F 1 / Shop.F;Shop.G 1 / Shop.F;[unknown] 1";
        assert_eq!((counts(&bytes), counts(&gzip(&bytes))), (expected.into(), expected.into()));
    }
}

#[test]
fn a_sample_lasts_until_the_next_round() {
    let rounds = [(1, 1, 0), (2, 2, 9), (1, 1, 1_500), (1, 1, 6_000), (2, 2, 6_009)];
    let samples = rounds.map(|(thread, stack, ticks)| sample(thread, stack, ticks));
    let bytes = with_rundown(trace(4).stacks(&[&[0x104], &[0x204]]).events(&samples));
    let report = top(&bytes, &[]).clean();
    assert_eq!(report.cost("Shop.F", "time").0, (1_500 + 4_500 + 1_000) * 1_000);
    assert_eq!(report.cost("Shop.G", "time").0, (1_500 + 1_000) * 1_000);
    let info = run(&bytes, &["info", "-", "--json"]).json();
    assert_eq!(info["threads"].as_array().unwrap().len(), 2);
}

#[test]
fn code_outside_the_runtime_has_a_label() {
    let external = Event { payload: vec![1, 0, 0, 0], ..sample(1, 1, 20) };
    let bytes = with_rundown(trace(4).stacks(&[&[0x104]]).events(&[sample(1, 1, 10), external]));
    assert_eq!(top(bytes, &["--label", "code=managed"]).clean().total("samples"), 1);
}

/// The compiler's thread writes its events after the sampler has written all of its own.
#[test]
fn an_address_that_is_used_again_has_the_method_of_its_time() {
    let samples = [sample(1, 1, 10), sample(1, 1, 30), sample(1, 1, 40)];
    let loads = [named(LOAD, 5, 0x100, "Old"), named(LOAD, 20, 0x100, "F")];
    let bytes = with_rundown(trace(4).stacks(&[&[0x104]]).events(&samples).events(&loads));
    assert_eq!(counts(&bytes), "Shop.F 2 / Shop.Old 1");
}

#[test]
fn dropped_events_are_lost_samples_and_lengthen_none() {
    for version in [4, 6] {
        let after_gap = Event { dropped_before: 40, ..sample(1, 1, 50_000) };
        let events = trace(version).stacks(&[&[0x104]]).events(&[sample(1, 1, 0), after_gap]);
        let report = top(with_rundown(events.sequence_point(2)), &[]).warns("42 times");
        assert_eq!(report.total("time"), 2_000_000);
    }
}

#[test]
fn damage_follows_the_rule() {
    for version in [4, 6] {
        let start = || trace(version).stacks(&[&[0x104]]).events(&[sample(1, 1, 10)]);
        let whole = with_rundown(start());
        let cut = folded(&whole[..whole.len() - 30], &[]).warns("cut off");
        assert_eq!(cut.stacks(), "[unknown] 1000000");
        folded(start().end(), &[]).warns("rundown");
        folded([&whole[..], &whole].concat(), &[]).fails("after the end");
        let stale = with_rundown(start().sequence_point(0).events(&[sample(1, 1, 20)]));
        folded(&stale, &[]).fails("--salvage");
        assert_eq!(folded(&stale, &["--salvage"]).warns("damaged").stacks(), "Shop.F 1000000");
    }
    folded(Trace::new(7).end(), &[]).fails("version 7");
}

#[test]
fn a_trace_of_a_linux_machine_names_its_code_itself() {
    let trace = Trace::new(6).metadata(&[
        ("Universal.Events", 1, "cpu"),
        ("Universal.Events", 2, "cswitch"),
        ("Universal.System", 0, "ExistingProcess"),
        ("Universal.System", 3, "ProcessMapping"),
        ("Universal.System", 4, "ProcessSymbol"),
    ]);
    let event = |kind, stack, numbers: &[u64], text| Event {
        kind,
        payload: [varints(numbers), short_text(text)].concat(),
        ..sample(1, stack, 10)
    };
    let managed = "instance int32 [Shop] Shop.Cart::Total(int32)[OptimizedTier1]";
    let events = [
        event(3, 0, &[41], "shop"),
        event(4, 0, &[7, 0x100, 0xfff, 0], "/lib/libc.so"),
        event(5, 0, &[1, 7, 0x100, 0x1ff], "main"),
        event(5, 0, &[2, 7, 0x200, 0x2ff], managed),
        event(1, 1, &[3], ""),
        event(2, 2, &[250], ""),
    ];
    let bytes = trace.stacks(&[&[0x200, 0x200], &[0x900, 0x104]]).events(&events).end();
    assert_eq!(folded(&bytes, &[]).clean().stacks(), "main;Shop.Cart.Total 3");
    let waits = folded(&bytes, &["--metric", "off_cpu_time"]).clean();
    assert_eq!(waits.stacks(), "main;[libc.so] 250000");
}
