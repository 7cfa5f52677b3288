//! Damaged input is salvaged, and what is no profile is refused. Nothing panics or hangs.

use std::io::{Cursor, sink};

use profconv::{OutputFormat, Profile, ReadOptions, Transform};
use proptest::prelude::*;

use crate::properties::check;
use crate::support::{Folder, folded, golden_inputs, gzip, top};

fn read(bytes: &[u8]) -> profconv::Result<Profile> {
    ReadOptions::new()
        .time_order(true)
        .tolerance(profconv::Tolerance::Salvage)
        .jobs(1.try_into().unwrap())
        .read_from(Cursor::new(bytes.to_vec()), "input")
}

/// Any of these may fail, but only with an error.
fn exercise(bytes: &[u8]) {
    let Ok(profile) = read(bytes) else { return };
    for &format in OutputFormat::ALL {
        drop(profconv::write(&profile, format, sink()));
    }
    drop(profile.apply(&Transform::CollapseRecursion));
}

#[test]
fn no_cut_of_a_golden_input_panics() {
    for input in golden_inputs() {
        let step = (input.bytes.len() / 60).max(1) | 1;
        (0..input.bytes.len()).step_by(step).for_each(|length| exercise(&input.bytes[..length]));
    }
}

#[test]
fn no_cut_of_a_golden_input_invents_weight() {
    for input in golden_inputs() {
        let options = ReadOptions::new().format(profconv::Format::named(&input.format).unwrap());
        let read = |length| options.read_from(Cursor::new(input.bytes[..length].to_vec()), "input");
        let whole = read(input.bytes.len()).unwrap();
        for length in (0..input.bytes.len()).step_by((input.bytes.len() / 150).max(1) | 1) {
            let Ok(cut) = read(length) else { continue };
            for part in cut.metrics() {
                let all = whole.metrics().find(|it| it.name == part.name && it.unit == part.unit);
                let is_more = all.is_some_and(|all| part.total > all.total);
                assert!(!is_more, "{} cut at {length}: {part:?}", input.path.display());
            }
        }
    }
}

#[test]
fn no_mutation_of_a_golden_input_panics() {
    let splices = prop_oneof![
        proptest::collection::vec(any::<u8>(), 0..3),
        proptest::sample::select(
            &[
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
                "é"
            ][..]
        )
        .prop_map(Vec::from),
    ];
    let edits =
        proptest::collection::vec((any::<proptest::sample::Index>(), 0..6_usize, splices), 1..4);
    for input in golden_inputs() {
        check(40, &edits, |edits| {
            let mut bytes = input.bytes.clone();
            for (at, removed, splice) in edits {
                let at = at.index(bytes.len());
                bytes.splice(at..(at + removed).min(bytes.len() - 1).max(at), splice);
            }
            exercise(&bytes);
        });
    }
}

#[test]
fn every_fuzzing_find_is_harmless() {
    let finds = crate::support::files_below(&crate::support::project("tests/finds"));
    assert!(!finds.is_empty());
    for path in finds {
        exercise(&std::fs::read(&path).unwrap());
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
    let cases: [(&[u8], &str); 17] = [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"The answer is 42\n", "no known format"),
        (b"Chapter 1\n\nIt was dark; the year was 1984\nand nobody knew why.\nPage 2\n", "no known format"),
        (b"the answer is 42\n", "no known format"),
        (b"2026-01-01 12:00:00 INFO retry 1\n2026-01-01 12:00:01 INFO retry 2\n", "no known format"),
        (b"Changes:\n  add support (experimental)\n", "no known format"),
        (b"#define WIDTH 132\n#define HEIGHT 60\n", "no known format"),
        (b"address,city,zip\n12 Main St,Boston,02101\n7 Elm St,Salem,01970\n", "no known format"),
        (b"name,value\nload,12\n", "no known format"),
        (b"2026-01-02 10:00:01.500: worker 3: started\n2026-01-02 10:00:02.250: worker 4: started\n", "no known format"),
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
