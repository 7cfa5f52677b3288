//! The edges of a damaged input are salvaged, and all else is refused with its cause. Nothing panics or hangs.

use std::io::{Cursor, Write, sink};

use profconv::{OutputFormat, Profile, ReadOptions, Transform};
use proptest::prelude::*;

use crate::properties::check;
use crate::support::{Folder, Golden, convert, folded, golden_inputs, gzip, run, top};

fn read(bytes: &[u8]) -> profconv::Result<Profile> {
    ReadOptions::new()
        .time_order(true)
        .tolerance(profconv::Tolerance::Salvage)
        .jobs(1.try_into().unwrap())
        .read_bytes(bytes)
}

/// Any of these may fail, but only with an error.
fn exercise(bytes: &[u8], outputs: &[OutputFormat]) {
    let Ok(profile) = read(bytes) else { return };
    for &format in outputs {
        drop(profconv::write(&profile, format, sink()));
    }
    drop(profile.apply(&Transform::CollapseRecursion));
}

/// About `count` offsets, spread over an input.
fn offsets(input: &Golden, count: usize) -> impl Iterator<Item = usize> + use<> {
    let step = (input.bytes.len() / count).max(1) | 1;
    (step / 2..input.bytes.len()).step_by(step)
}

/// The names of the metrics whose totals in `part` and in `whole` are in this order.
fn totals_that_are(order: std::cmp::Ordering, part: &Profile, whole: &Profile) -> Vec<String> {
    let differs = |metric: &&profconv::Metric| {
        let all = whole.metrics().find(|it| it.name == metric.name && it.unit == metric.unit);
        all.is_some_and(|all| metric.total.cmp(&all.total) == order)
    };
    part.metrics().filter(differs).map(|metric| metric.name.clone()).collect()
}

/// Cuts each golden input at `count` places. No cut may panic or have more weight than the whole.
pub fn check_cuts(count: usize, outputs: &[OutputFormat]) {
    for input in golden_inputs() {
        let whole = read(&input.bytes).unwrap();
        for length in offsets(&input, count) {
            let Ok(cut) = read(&input.bytes[..length]) else { continue };
            if cut.formats().eq(whole.formats()) {
                let more = totals_that_are(std::cmp::Ordering::Greater, &cut, &whole);
                assert!(more.is_empty(), "{} cut at {length}: {more:?}", input.path.display());
            }
            outputs.iter().for_each(|&format| drop(profconv::write(&cut, format, sink())));
        }
    }
}

/// Makes `count` sets of small edits to each golden input, none of which may panic.
pub fn check_mutations(count: u32, outputs: &[OutputFormat]) {
    const WORDS: &[&str] = &[
        "\n",
        "-1",
        "0",
        "9223372036854775807",
        "18446744073709551616",
        "1e400",
        "\"",
        "[",
        "}",
        ";",
        "é",
    ];
    let splices = prop_oneof![
        proptest::collection::vec(any::<u8>(), 0..3),
        proptest::sample::select(WORDS).prop_map(Vec::from),
    ];
    let edits =
        proptest::collection::vec((any::<proptest::sample::Index>(), 0..6_usize, splices), 1..4);
    for input in golden_inputs() {
        check(count, &edits, |edits| {
            let mut bytes = input.bytes.clone();
            for (at, removed, splice) in edits {
                let at = at.index(bytes.len());
                bytes.splice(at..(at + removed).min(bytes.len() - 1).max(at), splice);
            }
            exercise(&bytes, outputs);
        });
    }
}

/// Overwrites a tenth of each golden input at `count` places, with zeros and with noise. Text shows
/// that by its bytes, and a binary format once it is compressed, by the checksum.
pub fn check_overwritten_middles(count: usize) {
    let noise =
        (0_u8..=255).map(|byte| byte.wrapping_mul(167).wrapping_add(13)).filter(|&it| it != 0);
    let fills: [Vec<u8>; 2] = [vec![0], noise.collect()];
    let mut silent = Vec::new();
    for input in golden_inputs() {
        let whole = read(&input.bytes).unwrap();
        let is_text = str::from_utf8(&input.bytes).is_ok_and(|text| !text.contains(|c| c < '\t'));
        let bytes = if is_text { input.bytes.clone() } else { gzip(&input.bytes) };
        for place in 0..count {
            let start = bytes.len() * 3 / 10 + bytes.len() * 3 * (place * 2 + 1) / (20 * count);
            for fill in &fills {
                let mut damaged = bytes.clone();
                let middle = &mut damaged[start..start + bytes.len() / 10];
                middle.iter_mut().zip(fill.iter().cycle()).for_each(|(byte, fill)| *byte = *fill);
                let Ok(profile) = ReadOptions::new().read_bytes(&damaged) else { continue };
                // Damage that runs into the last record cannot be told from a cut.
                let is_cut =
                    profile.warnings().iter().any(|it| it.kind == profconv::WarningKind::CutOff);
                let less = totals_that_are(std::cmp::Ordering::Less, &profile, &whole);
                if !less.is_empty() && (fill.len() == 1 && is_text || !is_cut) {
                    silent.push(format!("{} at {start} with {:#x}", input.path.display(), fill[0]));
                }
            }
        }
    }
    assert!(silent.is_empty(), "{}", silent.join("\n"));
}

#[test]
fn no_cut_of_a_golden_input_panics_or_invents_weight() {
    check_cuts(8, &[OutputFormat::Folded]);
}

#[test]
fn no_mutation_of_a_golden_input_panics() {
    check_mutations(4, &[OutputFormat::Folded]);
}

#[test]
fn no_overwritten_middle_loses_weight_and_passes() {
    check_overwritten_middles(1);
}

#[test]
fn nuls_in_text_are_damage_and_cost_only_their_lines() {
    let text = "a;b 1\na;c\0\0\0d 2\na;e 4\n";
    folded(text, &[]).fails("byte 9").fails("NUL").fails("--salvage");
    assert_eq!(folded(text, &["--salvage"]).warns("NUL").stacks(), "a;b 1 / a;e 4");
    folded("a;b 1\n".repeat(20_000) + "\0\0", &[]).fails("byte 120000");
}

#[test]
fn a_bad_checksum_is_damage_and_a_cut_is_not() {
    let json = r#"[{"ph":"X","name":"a","ts":0,"dur":3}]"#;
    for text in ["a 3\n", json] {
        let mut zstd = zstd::Encoder::new(Vec::new(), 1).unwrap();
        zstd.include_checksum(true).unwrap();
        zstd.write_all(text.as_bytes()).unwrap();
        for (mut bytes, checksum) in [(gzip(text), 8), (zstd.finish().unwrap(), 4)] {
            let at = bytes.len() - checksum;
            assert_eq!(folded(&bytes[..at], &[]).warns("cut off").stacks(), "a 3");
            bytes[at] ^= 1;
            folded(&bytes, &[]).fails("corrupt");
        }
    }
    let cut = gzip("a 3\n");
    folded(&cut[..cut.len() - 8], &[]).warns("byte 4 of the decompressed data");
}

#[test]
fn utf16_without_a_mark_is_named() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = "main;load 3\n".encode_utf16().flat_map(order).collect();
        folded(bytes, &[]).fails("UTF-16");
    }
}

#[test]
fn a_prefix_on_every_line_is_named_with_the_way_to_remove_it() {
    let text = "main;load 10\nmain;parse 5\nmain;save 2\n";
    for (prefix, cause) in [
        ("2026-03-04T10:11:1@.0001000Z ", "timestamp"),
        ("[2026-03-04 10:11:1@,123] ", "timestamp"),
        ("10:11:1@ ", "timestamp"),
        ("Nov  2 08:00:5@ box app[44]: ", "timestamp"),
        ("[   12.00000@] ", "timestamp"),
        ("web-1  | ", "container"),
        ("     @\t", "line number"),
        ("@:", "line number"),
    ] {
        let numbered = |(at, line)| format!("{}{line}\n", prefix.replace('@', &format!("{at}")));
        let prefixed: String = text.lines().enumerate().map(numbered).collect();
        let refusal = folded(&prefixed, &[]).fails(cause).stderr;
        let pattern = refusal.split('#').nth(1).unwrap();
        let pattern = regex::Regex::new(&format!("(?m){pattern}")).unwrap();
        assert_eq!(pattern.replace_all(&prefixed, ""), text);
    }
    folded("-- Logs begin --\n10:11:12 a;b 1\n10:11:13 a;c 2\n", &[]).fails("timestamp");
}

/// Each name would pass for something other than a stack, in some format or in a shell.
#[test]
fn whatever_we_write_reads_back_whole() {
    let name_lists: [&[&str]; 9] = [
        &["Compile the main module"],
        &["Sign in", "Total:", "listening on", "[INFO] loaded", "x =", "epoch 7", "#define X"],
        &["$ make", "me@box:~$ sleep", "+ step", "> reply", "# note"],
        &["10:11:12 tick", "10:11:13 tick"],
        &["1: load", "2: save"],
        &["web | get", "web | put"],
        &["1 2", "3", "4.5"],
        &["{\"nodes\": []}", "[", "7 a.lua,f,12"],
        &["a\tb", "a\nb", "\u{1b}[31m", "\0", "\u{feff}", "a;b", ""],
    ];
    for names in name_lists {
        let span = |(at, name): (usize, &&str)| serde_json::json!({"ph": "X", "name": name, "ts": at * 100, "dur": 10});
        let trace =
            serde_json::to_vec(&names.iter().enumerate().map(span).collect::<Vec<_>>()).unwrap();
        for format in ["folded", "callgrind", "speedscope", "pprof"] {
            let written = convert(&trace, format, &[]).clean().stdout;
            let info = run(written, &["info", "-", "--json", "--strict"]).clean().json();
            assert_eq!(info["metrics"][0]["total"], names.len() * 10, "{names:?} as {format}");
        }
    }
}

#[test]
fn every_fuzzing_find_is_harmless() {
    let finds = crate::support::files_below(&crate::support::project("tests/finds"));
    assert!(!finds.is_empty());
    for path in finds {
        exercise(&std::fs::read(&path).unwrap(), OutputFormat::ALL);
        let stacks = |block: usize| {
            let bytes = Cursor::new(std::fs::read(&path).unwrap());
            let profile = ReadOptions::new()
                .block_size(block.try_into().unwrap())
                .read_from(bytes, "input")
                .ok()?;
            let mut text = Vec::new();
            profconv::write(&profile, OutputFormat::Folded, &mut text).ok().map(|_| text)
        };
        assert!(stacks(48) == stacks(1 << 18), "{}", path.display());
    }
}

#[test]
fn a_cut_within_gzip_keeps_whole_records_only() {
    let folded: String = (0..3000).map(|leaf| format!("main;f{leaf} 1234\n")).collect();
    let perf: String = (0..1000).map(|leaf| format!("a 1 1.0: 1234 cycles:\n\t          401000 f{leaf} (/a)\n\t          402000 main (/a)\n\n")).collect();
    for whole in [gzip(folded), gzip(perf)] {
        for length in (200..whole.len() - 8).step_by(397) {
            let profile = read(&whole[..length]).unwrap();
            let total = profile.default_metric().total;
            let main = profile.functions().find(|(symbol, _)| symbol.name == "main").unwrap().1;
            assert_eq!(
                (total % 1234, main.inclusive, profile.warnings().len()),
                (0, Some(total), 1),
                "{length}"
            );
        }
    }
}

#[test]
fn a_flood_of_bad_lines_is_one_warning() {
    let text = "a;b 1\n".repeat(20_000) + &"not a stack\n".repeat(100_000) + "a;b 1\n";
    assert_eq!(
        folded(text, &["--salvage"]).warns("100000 times, first at line 20001").stacks(),
        "a;b 20001"
    );
}

#[test]
fn strict_writes_nothing_and_quiet_says_nothing() {
    let folder = Folder::with(&[("in", "a;b 1\nbad\na;c 2\n")]);
    folder.run("in --strict -o out.folded").fails("line 2");
    assert_eq!(folder.files(), ["in"]);
    assert_eq!(folder.run("in --quiet --salvage -t folded").clean().stacks(), "a;b 1 / a;c 2");
}

#[test]
fn what_is_no_profile_is_refused_with_the_likely_cause() {
    let cases: [(&[u8], &str); 15] = [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"Chapter 1\n\nIt was dark; the year was 1984\nand nobody knew why.\nPage 2\n", "no known format"),
        (b"2026-01-01 12:00:00 INFO retry 1\n2026-01-01 12:00:01 INFO retry 2\n", "timestamp"),
        (b"Changes:\n  add support (experimental)\n", "no known format"),
        (b"#define WIDTH 132\n#define HEIGHT 60\n", "no known format"),
        (b"address,city,zip\n12 Main St,Boston,02101\n7 Elm St,Salem,01970\n", "no known format"),
        (b"name,value\nload,12\n", "no known format"),
        (b"2026-01-02 10:00:01.500: worker 3: started\n2026-01-02 10:00:02.250: worker 4: started\n", "timestamp"),
        (b"\x89PNG\r\n\x1a\n\0\0", "PNG image"),
        (b"<?xml version=\"1.0\"?><svg xmlns=\"x\"/>", "SVG image"),
        (b"{\"name\": \"app\", \"version\": 1}", "JSON in no known format"),
        (b"{\"a\": [1, \n2}}", "line 2"),
        (b"{\"traceEvents\": []}", "no samples"),
        (b"{\"snapshot\":{\"meta\":{\"node_fields\":[]}},\"nodes\":[1]}", "heap snapshot"),
    ];
    for (input, cause) in cases {
        top(input, &[]).fails("stdin: ").fails(cause);
    }
}

#[test]
fn no_reader_takes_the_file_of_another() {
    let mut wrong = Vec::new();
    for input in golden_inputs() {
        let family = |name| if name == "trace-event" { "devtools" } else { name };
        let others = profconv::Format::all().filter(|format| {
            format.is_readable() && family(format.name()) != family(&input.format)
        });
        for format in others {
            let outcome = ReadOptions::new()
                .format(format)
                .read_from(Cursor::new(input.bytes.clone()), "input");
            let message = outcome.map_or_else(
                |error| error.to_string(),
                |profile| format!("{:?}", profile.warnings()),
            );
            if !message.contains(&format!("looks like {}", family(&input.format))) {
                wrong.push(format!("{} as {}: {message}", input.path.display(), format.name()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn erased_bytes_that_join_two_records_are_damage() {
    let erased = [&b"main;load 10\nmain;pa"[..], &[0xff; 16], b"ve 4\n"].concat();
    folded(erased, &[]).fails("0xFF").fails("--salvage");
}

#[test]
fn a_quoted_profile_is_refused_with_the_cause() {
    folded("> main;load 10\n> main 4\n", &[]).fails("quotation");
}

#[test]
fn a_total_row_is_known_with_a_typographic_dash() {
    let report = include_str!("../../golden/dtrace-report/shell-calltime.txt");
    assert_eq!(top(report.replace(" - ", " – "), &[]).clean().total("time"), 9931);
}
