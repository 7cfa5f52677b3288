//! The events of async-profiler and of later JDKs, in recordings that are made here.

use crate::support::{folded, run, top};

const LONG: u64 = 4;
const STRING: u64 = 5;
const METHOD: u64 = 6;
const FRAME: u64 = 7;
const TRACE: u64 = 8;
const RECORDING: u64 = 9;
const EXECUTION: u64 = 10;
/// The id of the first type that a test declares.
const FIRST_EVENT: u64 = 20;

#[derive(Clone, Copy)]
enum Field {
    Long(u64),
    Text(&'static str),
    /// A stack of one method.
    Stack(&'static str),
}
use Field::{Long, Stack, Text};

type Event = (&'static str, Vec<(&'static str, Field)>);

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

fn text(text: &str) -> Vec<u8> {
    [&[3][..], &varint(text.len() as u64), text.as_bytes()].concat()
}

/// An event, whose size is padded to two bytes.
fn event(class: u64, body: &[u8]) -> Vec<u8> {
    let size = body.len() + 3;
    [&[size as u8 | 0x80, (size >> 7) as u8, class as u8], body].concat()
}

/// The metadata's table of strings, and its tree of elements.
#[derive(Default)]
struct Metadata {
    strings: Vec<String>,
    tree: Vec<u8>,
    class_count: u64,
}

impl Metadata {
    fn element(&mut self, name: &str, attributes: &[(&str, &str)], children: usize) {
        self.string(name);
        self.tree.push(attributes.len() as u8);
        for (key, value) in attributes {
            self.string(key);
            self.string(value);
        }
        self.tree.push(children as u8);
    }

    fn string(&mut self, string: &str) {
        self.tree.extend(varint(self.strings.len() as u64));
        self.strings.push(string.to_owned());
    }

    fn class(&mut self, id: u64, name: &str, fields: &[(&str, u64)]) {
        self.class_count += 1;
        self.element("class", &[("id", &id.to_string()), ("name", name)], fields.len());
        for &(name, class) in fields {
            let dimension = if class == FRAME { "1" } else { "0" };
            let class = class.to_string();
            self.element(
                "field",
                &[("name", name), ("class", &class), ("dimension", dimension)],
                0,
            );
        }
    }

    fn into_event(self) -> Vec<u8> {
        let strings = self.strings.iter().flat_map(|string| text(string));
        let mut body = [&[0, 0, 0][..], &varint(self.strings.len() as u64)].concat();
        body.extend(strings);
        // The root borrows the name of the first field, which is neither `class` nor `field`.
        body.extend([1, 0, self.class_count as u8]);
        event(0, &[body, self.tree].concat())
    }
}

/// One chunk in which a tick is a microsecond.
fn recording(own_type: &str, events: &[Event]) -> Vec<u8> {
    let mut metadata = Metadata::default();
    metadata.class(LONG, "long", &[]);
    metadata.class(STRING, "java.lang.String", &[]);
    metadata.class(METHOD, "jdk.types.Method", &[("name", STRING)]);
    metadata.class(FRAME, "jdk.types.StackFrame", &[("method", METHOD)]);
    metadata.class(TRACE, "jdk.types.StackTrace", &[("frames", FRAME)]);
    metadata.class(RECORDING, "jdk.ActiveRecording", &[]);
    metadata.class(EXECUTION, "jdk.ExecutionSample", &[]);
    metadata.class(FIRST_EVENT - 1, own_type, &[]);
    let mut data = Vec::new();
    for (id, (name, fields)) in (FIRST_EVENT..).zip(events) {
        let mut layout = Vec::new();
        let mut body = Vec::new();
        for &(name, field) in fields {
            let (class, bytes) = match field {
                Long(number) => (LONG, varint(number)),
                Text(value) => (STRING, text(value)),
                Stack(method) => (TRACE, [vec![1], text(method)].concat()),
            };
            layout.push((name, class));
            body.extend(bytes);
        }
        metadata.class(id, name, &layout);
        data.extend(event(id, &body));
    }
    data.extend(metadata.into_event());
    let longs = [68 + data.len() as u64, 0, 0, 1_700_000_000_000_000_000, 0, 0, 1_000_000];
    let longs: Vec<u8> = longs.iter().flat_map(|long| long.to_be_bytes()).collect();
    [&b"FLR\0\0\x02\0\0"[..], &longs, &[0; 4], &data].concat()
}

fn from_jdk(events: &[Event]) -> Vec<u8> {
    recording("jdk.Shutdown", events)
}

fn from_async_profiler(events: &[Event]) -> Vec<u8> {
    recording("profiler.Log", events)
}

fn sample(name: &'static str, method: &'static str, more: &[(&'static str, Field)]) -> Event {
    (name, [&[("startTime", Long(0)), ("stackTrace", Stack(method))], more].concat())
}

fn execution(method: &'static str, state: &'static str) -> Event {
    sample("jdk.ExecutionSample", method, &[("state", Text(state))])
}

fn setting(id: u64, name: &'static str, value: &'static str) -> Event {
    ("jdk.ActiveSetting", vec![("id", Long(id)), ("name", Text(name)), ("value", Text(value))])
}

#[test]
fn cpu_and_wall_samples_of_one_event_type_are_never_summed() {
    let samples = [
        execution("burn", "STATE_DEFAULT"),
        execution("burn", "STATE_RUNNABLE"),
        execution("nap", "STATE_SLEEPING"),
    ];
    let both = [&[setting(EXECUTION, "wall", "10000000")], &samples[..]].concat();
    let report = top(from_async_profiler(&both), &[]).ok();
    assert_eq!((report.total("samples"), report.total("wall_samples")), (1, 2));
    let wall = [&[setting(RECORDING, "event", "wall")], &samples[1..]].concat();
    assert_eq!(folded(from_async_profiler(&wall), &["--no-idle"]).ok().stacks(), "burn 1");
    assert_eq!(top(from_jdk(&samples[1..2]), &[]).clean().total("samples"), 1);
}

#[test]
fn a_batch_of_wall_samples_is_spread_over_its_time() {
    let batch = [("state", Text("STATE_SLEEPING")), ("samples", Long(11))];
    let stated = [&batch[..], &[("timeSpan", Long(1_000_000))]].concat();
    for events in [
        vec![sample("profiler.WallClockSample", "nap", &stated)],
        vec![
            setting(EXECUTION, "interval", "100000000"),
            sample("profiler.WallClockSample", "nap", &batch),
        ],
    ] {
        let input = from_async_profiler(&events);
        assert_eq!(folded(&input, &[]).ok().stacks(), "nap 11");
        assert_eq!(folded(&input, &["--window", "0.25", "0.55"]).ok().stacks(), "nap 3");
    }
}

#[test]
fn cpu_time_samples_weigh_their_own_periods_and_losses_are_told() {
    let timed = |period| sample("jdk.CPUTimeSample", "burn", &[("samplingPeriod", Long(period))]);
    let lost = ("jdk.CPUTimeSamplesLost", vec![("lostSamples", Long(4))]);
    let report = top(from_jdk(&[timed(7_000), lost, timed(3_000)]), &[]).warns("4 times");
    assert_eq!(report.json()["default_metric"], "cpu_time");
    assert_eq!((report.total("cpu_time"), report.total("cpu_time_samples")), (10_000_000, 2));
}

#[test]
fn only_async_profilers_parks_are_waits_for_locks() {
    let events = [
        sample("jdk.JavaMonitorEnter", "enter", &[("duration", Long(5))]),
        sample("jdk.ThreadPark", "park", &[("duration", Long(2))]),
    ];
    assert_eq!(
        folded(from_async_profiler(&events), &[]).clean().stacks(),
        "enter 5000 / park 2000"
    );
    let report = top(from_jdk(&events), &[]).ok();
    assert_eq!((report.total("lock_time"), report.total("park_time")), (5_000, 2_000));
}

#[test]
fn native_memory_and_live_objects_are_bytes() {
    let input = from_async_profiler(&[
        sample("profiler.Malloc", "map", &[("size", Long(4_096))]),
        sample("profiler.Free", "unmap", &[]),
        sample("profiler.LiveObject", "keep", &[("allocationSize", Long(24))]),
    ]);
    let report = run(input, &["info", "-", "--json"]).ok();
    assert_eq!((report.total("malloc_space"), report.total("live_space")), (4_096, 24));
}
