use crate::support::{folded, project, top};

const ENTER_RUN: u32 = 0;
const EXIT_RUN: u32 = 1;
const ENTER_ADD: u32 = 4;
const EXIT_ADD: u32 = 5;

fn golden(name: &str) -> Vec<u8> {
    std::fs::read(project("golden/art-trace").join(name)).unwrap()
}

fn header(version: u8, record_bytes: u8) -> Vec<u8> {
    let mut header = [&b"SLOW"[..], &[version, 0, 32, 0], &[0; 8], &[record_bytes]].concat();
    header.resize(32, 0);
    header
}

/// A trace of one thread, whose records are a method with its action and then the times.
fn trace(version: u8, settings: &str, records: &[&[u32]]) -> Vec<u8> {
    let key = format!(
        "*version\n{version}\n{settings}\n*threads\n65543\tmain\n*methods\n\
         0\tshop/Cart\trun\t()V\tCart.java\t12\n0x4\tshop.Cart\tadd\t(I)V\tCart.java\n*end\n"
    );
    let mut bytes = [key.into_bytes(), header(version, 14)].concat();
    for record in records {
        bytes.extend(if version == 1 { &[7][..] } else { &[7, 0][..] });
        bytes.extend(record.iter().flat_map(|word| word.to_le_bytes()));
    }
    bytes
}

#[test]
fn every_layout_has_the_cpu_time_first_and_the_wall_time_second() {
    for (name, scale) in [("dual.trace", 1), ("streamed.trace", 1), ("blocks.trace", 1_000)] {
        let report = top(golden(name), &[]).clean();
        assert_eq!((report.total("cpu"), report.total("wall")), (100 * scale, 295 * scale));
        assert_eq!(report.cost("shop.Cart.add", "cpu"), (25 * scale, 45 * scale));
        assert_eq!(top(golden(name), &["--main-thread"]).total("cpu"), 60 * scale);
    }
}

#[test]
fn the_key_names_a_single_clock() {
    for (version, clock, metric) in
        [(1, "global", "wall"), (2, "wall", "wall"), (2, "thread-cpu", "cpu")]
    {
        let bytes = trace(version, &format!("clock={clock}"), &[&[ENTER_RUN, 3], &[EXIT_RUN, 10]]);
        assert_eq!(top(bytes, &[]).clean().cost("shop.Cart.run", metric), (7, 7));
    }
}

#[test]
fn a_long_key_is_not_cleaned_as_text_and_a_long_thread_id_finds_its_name() {
    let settings = format!("clock=wall\nremark={}", "x".repeat(100_000));
    // These times are a colour code and a line end.
    let bytes = trace(2, &settings, &[&[ENTER_RUN, 0x0a0d], &[EXIT_RUN, 0x6d5b1b]]);
    assert_eq!(top(bytes, &["--thread", "main"]).clean().total("wall"), 0x6d5b1b - 0x0a0d);
}

#[test]
fn calls_that_are_open_at_either_end_keep_the_time_between() {
    let late = trace(2, "clock=wall", &[&[EXIT_RUN, 5], &[ENTER_ADD, 9], &[EXIT_ADD, 12]]);
    assert_eq!(folded(late, &[]).warns("began before").stacks(), "shop.Cart.add 3");
    let open = trace(2, "clock=wall", &[&[ENTER_RUN, 5], &[ENTER_ADD, 9], &[EXIT_ADD, 12]]);
    assert_eq!(top(open, &[]).warns("still open").cost("shop.Cart.run", "wall"), (4, 7));
    let skipped = trace(2, "clock=wall", &[&[ENTER_RUN, 5], &[ENTER_ADD, 9], &[EXIT_RUN, 12]]);
    assert_eq!(top(skipped, &[]).warns("no exit").cost("shop.Cart.add", "wall"), (3, 3));
}

#[test]
fn a_method_without_a_name_keeps_its_time() {
    let bytes = trace(2, "clock=wall", &[&[0x40, 5], &[0x41, 9]]);
    assert_eq!(folded(bytes, &[]).warns("does not name").stacks(), "[unknown] 4");
}

#[test]
fn time_runs_on_past_32_bits() {
    let settings = "clock=wall\nelapsed-time-usec=4294967400";
    let bytes = trace(2, settings, &[&[ENTER_RUN, u32::MAX - 9], &[EXIT_RUN, 20]]);
    assert_eq!(top(bytes, &[]).clean().total("wall"), 30);
}

#[test]
fn adjacent_windows_share_the_cpu_time_of_a_long_call() {
    let bytes = trace(3, "clock=dual", &[&[ENTER_RUN, 0, 0], &[EXIT_RUN, 1_000, 4_000_000]]);
    let cpu = |from, to| top(&bytes, &["--window", from, to]).clean().total("cpu");
    assert_eq!((cpu("0", "1"), cpu("1", "4")), (250, 750));
}

#[test]
fn a_header_with_a_rate_of_ticks_has_blocks_that_name_only_entries() {
    let mut bytes = header(4, 0);
    bytes[22] = 100;
    bytes.extend(b"\x01\x08\0\0\0\0\0\0\0\x05\0A\tf\t(");
    // Enter method 8 at tick 2, and exit at tick 5.
    bytes.extend(b"\x02\x07\0\0\0\x02\0\0\x03\0\0\0\x08\x08\x0d");
    bytes.extend(b"\x03\x1b\0*version\n4\nclock=wall\n*end\n");
    assert_eq!(folded(bytes, &[]).clean().stacks(), "A.f 30000000");
}

#[test]
fn a_cut_or_a_full_buffer_is_warned_of() {
    let records: &[&[u32]] = &[&[ENTER_RUN, 3], &[EXIT_RUN, 10]];
    top(trace(2, "num-method-calls=4", records), &[]).warns("cut off");
    top(trace(2, "data-file-overflow=true", records), &[]).warns("filled up");
    let streamed = golden("streamed.trace");
    assert_eq!(top(&streamed[..streamed.len() - 9], &[]).warns("cut off").total("cpu"), 100);
    top(&golden("dual.trace")[..60], &[]).fails("cut off before its first record");
}

#[test]
fn impossible_records_are_damage() {
    let with = |middle: &[u32]| {
        trace(2, "elapsed-time-usec=20", &[&[ENTER_RUN, 3], middle, &[EXIT_RUN, 10]])
    };
    top(with(&[3, 5]), &[]).fails("bad record");
    top(with(&[ENTER_ADD, 9_000_000]), &[]).fails("after the end");
    assert_eq!(top(with(&[ENTER_ADD, 9_000_000]), &["--salvage"]).total("time"), 7);
    for name in ["dual.trace", "streamed.trace", "blocks.trace"] {
        let mut bytes = golden(name);
        let middle = bytes.len() - if name == "dual.trace" { 100 } else { 200 };
        bytes[middle..middle + 40].fill(0);
        top(bytes, &[]).fails("damaged");
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    top(header(3, 14), &[]).fails("without its key");
    top(b"*version\r\n3\r\n*end\r\nSLOW\x03\0", &[]).fails("adb pull");
    top(header(6, 0), &[]).fails("version 6");
}
