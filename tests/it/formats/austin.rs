use crate::support::{convert, folded, run, top};

fn text(mode: &str, samples: &str) -> String {
    format!("# austin: 3.7.0\n# interval: 1000\n# mode: {mode}\n\n{samples}\n# duration: 3300\n")
}

fn integer(value: i64) -> Vec<u8> {
    let mut rest = value.unsigned_abs() >> 6;
    let mut bytes = vec![(value.unsigned_abs() & 0x3f) as u8 | u8::from(value < 0) << 6];
    while rest > 0 {
        *bytes.last_mut().unwrap() |= 0x80;
        bytes.push((rest & 0x7f) as u8);
        rest >>= 7;
    }
    bytes
}

/// Writes MOJO.
struct Mojo(Vec<u8>);

impl Mojo {
    fn new(version: u8, mode: &str) -> Self {
        Self([b"MOJ", &[version][..]].concat()).event(1, &[], &["mode", mode])
    }

    fn event(mut self, kind: u8, integers: &[i64], strings: &[&str]) -> Self {
        self.0.push(kind);
        self.0.extend(integers.iter().flat_map(|&value| integer(value)));
        self.0.extend(strings.iter().flat_map(|text| text.bytes().chain([0])));
        self
    }

    fn sample(self, pid: i64, thread: &str) -> Self {
        let integers: &[i64] = if self.0[3] >= 3 { &[pid, 0] } else { &[pid] };
        self.event(2, integers, &[thread])
    }

    /// Defines a frame, and puts it on the stack.
    fn call(self, key: i64, file: &str, name: &str) -> Self {
        let frame = [key, 2, 3, 7, 7, 1, 9];
        let fields = if self.0[3] >= 2 { frame.len() } else { 4 };
        let strings = self.event(11, &[2], &[file]).event(11, &[3], &[name]);
        strings.event(3, &frame[..fields], &[]).event(5, &[key], &[])
    }

    fn time(self, microseconds: i64) -> Self {
        self.event(9, &[microseconds], &[])
    }
}

#[test]
fn processes_and_threads_are_no_functions() {
    let input = text("wall", "P7;T0:7;a.py:f:1 250\nP7;T0:8;a.py:f:2 100\nP7;T0:7 30\n");
    let report = top(&input, &[]).clean();
    assert_eq!(report.cost("f", "time"), (350, 350));
    assert_eq!(report.cost("[unknown]", "samples"), (1, 1));
    assert_eq!(report.json()["functions"].as_array().unwrap().len(), 2);
    assert_eq!(top(&input, &["--main-thread"]).clean().total("time"), 280);
    let info = run(&input, &["info", "-", "--json"]).json();
    assert_eq!(info["duration_nanoseconds"], 3_300_000);
}

#[test]
fn a_path_may_hold_colons_semicolons_and_spaces() {
    for file in [r"C:\My Shop\a.py", "/srv/a;b.py", "<frozen abc>"] {
        let input = text("cpu", &format!("P7;T7;{file}:Cart.total:-1;m.py:g:3 5\n"));
        assert_eq!(top(input, &[]).clean().function("Cart.total")["file"], file);
    }
}

#[test]
fn special_frames_have_their_meaning() {
    let samples = "P7;T7;:INVALID: 1\nP7;T7;a.py:f:1;:GC: 2\nP7;T7;a.py::4 4\n\
                   P7;T7;native@62bd1:main:33;v.h:std::sort:9;kernel:read:0 8\nP7;T7;a.py:f;L3 16\n";
    assert_eq!(
        folded(text("wall", samples), &[]).clean().stacks(),
        "[unknown] (a.py) 4 / [unknown] 1 / f (a.py) 16 / f (a.py);(garbage collector) 2 / \
         main;std::sort (v.h);read 8"
    );
}

#[test]
fn freed_memory_cancels_no_growth() {
    let input = text("memory", "P7;T7;a.py:f:1 4096\nP7;T7;a.py:f:1 -1024\n");
    assert_eq!(folded(&input, &[]).clean().stacks(), "f (a.py) 4096");
    assert_eq!(top(&input, &[]).total("released_memory"), 1024);
}

#[test]
fn full_mode_says_which_time_is_idle() {
    let input = text("full", "P7;T7;a.py:f:1 100,0,64\nP7;T7;a.py:f:1 900,1,0\n");
    let report = top(&input, &[]).ok();
    assert_eq!((report.total("time"), report.total("memory")), (1000, 64));
    assert_eq!(top(&input, &["--no-idle"]).ok().total("time"), 100);
    let times_alone = top(text("full", "P7;T7;a.py:f:1 100\n"), &[]).clean();
    assert_eq!(times_alone.json()["metrics"].as_array().unwrap().len(), 2);
}

#[test]
fn samples_keep_their_order() {
    let input = text("wall", "P7;T7;a.py:g:1 3\nP7;T7;a.py:f:1 1\nP7;T7;a.py:g:1 2\n");
    let written = convert(input, "speedscope", &[]).clean().json();
    assert_eq!(written["profiles"][0]["weights"], serde_json::json!([3, 1, 2]));
}

#[test]
fn damaged_text_follows_the_rule() {
    let cut = "# austin: 3.7.0\n# mode: wall\nP7;T7;a.py:f:1 100\nP7;T7;a.py:f:1 10";
    assert_eq!(folded(cut, &[]).warns("cut off").stacks(), "f (a.py) 100");
    folded(text("wall", "P7;T7;a.py:f:1 1\nP7;T7;a.pHello\n"), &[]).fails("line 6");
    let joined = text("wall", "P7;T7;a.py:f:1 1\n") + &text("memory", "P8;T8;a.py:f:1 1\n");
    folded(joined, &[]).fails("another mode");
}

#[test]
fn every_version_of_mojo_is_read() {
    for version in 1..=4 {
        let mojo = Mojo::new(version, "cpu").sample(9, "1f").call(1 << 40, "a.py", "f").time(8200);
        assert_eq!(folded(&mojo.0, &[]).clean().stacks(), "f (a.py) 8200");
        assert_eq!(run(&mojo.0, &["info", "-", "--json"]).json()["threads"][0]["tid"], 31);
    }
    folded(Mojo::new(5, "cpu").0, &[]).fails("version 5");
}

#[test]
fn keys_belong_to_a_process() {
    let first = Mojo::new(4, "wall").sample(1, "1").call(5, "a.py", "f").time(1);
    let second = first.sample(2, "2").call(5, "a.py", "g").time(2);
    let report = top(second.sample(1, "1").event(5, &[5], &[]).time(4).0, &[]).clean();
    assert_eq!((report.cost("f", "time"), report.cost("g", "time")), ((5, 5), (2, 2)));
}

#[test]
fn a_repeat_keeps_python_frames_but_no_collection_or_native_frame() {
    let repeat = |mojo: Mojo| mojo.sample(1, "1").event(13, &[], &[]);
    let start = || Mojo::new(4, "wall").sample(1, "1");
    let script = repeat(start().call(5, "bin/shop", "f").event(7, &[], &[]).time(1)).time(2);
    assert_eq!(
        folded(script.0, &[]).clean().stacks(),
        "f (bin/shop) 2 / f (bin/shop);(garbage collector) 1"
    );
    let native = repeat(start().call(5, "a.py", "f").call(6, "native@1", "read").time(1));
    assert_eq!(
        folded(native.call(7, "native@2", "write").time(2).0, &[]).clean().stacks(),
        "f (a.py);read 1 / f (a.py);write 2"
    );
}

#[test]
fn a_suspended_task_is_not_on_the_stack() {
    let task =
        Mojo::new(4, "wall").sample(1, "1").event(14, &[70, 0, 1], &[]).call(5, "a.py", "nap");
    let mojo = task.event(15, &[70, 71], &[]).call(6, "a.py", "f").time(3);
    assert_eq!(folded(mojo.0, &[]).clean().stacks(), "f (a.py) 3");
}

#[test]
fn damaged_mojo_follows_the_rule() {
    let whole = || {
        let sample = Mojo::new(4, "full").sample(1, "1").call(5, "a.py", "f");
        sample.time(3).event(10, &[-70], &[])
    };
    assert_eq!(top(whole().0, &[]).clean().total("released_memory"), 70);
    let cut = whole().sample(1, "1").event(5, &[5], &[]).time(4);
    assert_eq!(folded(cut.0, &[]).warns("cut off").stacks(), "f (a.py) 3");
    folded(whole().event(0, &[], &[]).0, &[]).fails("--salvage");
    folded(whole().event(5, &[6], &[]).0, &[]).fails("never defined");
}
