//! Every golden input, as shells, editors and other systems would hand it over.

use profconv::{OutputFormat, ReadOptions};

use crate::support::{Golden, folded, golden_inputs, gzip};

/// The format, the stacks and the number of warnings.
fn reading(bytes: Vec<u8>) -> Result<(String, usize), String> {
    let profile = ReadOptions::new()
        .read_from(std::io::Cursor::new(bytes), "input")
        .map_err(|error| error.to_string())?;
    let mut out = format!("{:?}\n", profile.metrics().collect::<Vec<_>>()).into_bytes();
    profconv::write(&profile, OutputFormat::Folded, &mut out).unwrap();
    Ok((String::from_utf8(out).unwrap(), profile.warnings().len()))
}

fn text_inputs() -> impl Iterator<Item = (Golden, String)> {
    let text = |input: &Golden| {
        String::from_utf8(input.bytes.clone()).ok().filter(|text| !text.contains(|c| c < '\t'))
    };
    golden_inputs().into_iter().filter_map(move |input| text(&input).map(|text| (input, text)))
}

fn each_line(text: &str, edit: impl Fn(&str) -> String) -> Vec<u8> {
    text.lines().map(|line| edit(line) + "\n").collect::<String>().into_bytes()
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

fn assert_none_differ(differences: &[String]) {
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn ordinary_variations_change_nothing() {
    let mut differences = Vec::new();
    for (input, text) in text_inputs() {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let json = serde_json::from_str::<serde_json::Value>(&text).ok();
        let variants = [
            ("CRLF", Some(each_line(&text, |line| format!("{line}\r")))),
            ("UTF-8 mark", Some(marked.clone().into_bytes())),
            ("UTF-16LE", Some(utf16(&marked, u16::to_le_bytes))),
            ("UTF-16BE", Some(utf16(&marked, u16::to_be_bytes))),
            ("a mark on every line", Some(each_line(&text, |line| format!("\u{feff}{line}")))),
            ("colours", Some(each_line(&text, |line| format!("\x1b[01;32m{line}\x1b[m\x1b[K")))),
            ("blank lines", Some(format!("\n\n{text}\n\n").into_bytes())),
            ("no final newline", Some(text.trim_end_matches('\n').into())),
            ("trailing spaces", Some(each_line(&text, |line| format!("{line}  ")))),
            ("indented", Some(each_line(&text, |line| format!("    {line}")))),
            ("indented by a tab", Some(each_line(&text, |line| format!("\t{line}")))),
            (
                "pretty JSON with sorted keys",
                json.map(|json| serde_json::to_vec_pretty(&json).unwrap()),
            ),
        ];
        let clean = reading(input.bytes.clone());
        for (name, bytes) in variants {
            let varied = bytes.map(reading).filter(|varied| *varied != clean);
            differences.extend(
                varied.map(|varied| format!("{} {name}: {varied:?}", input.path.display())),
            );
        }
    }
    assert_none_differ(&differences);
}

#[test]
fn program_output_before_the_data_changes_no_weight() {
    let mut differences = Vec::new();
    for (input, _) in text_inputs() {
        let banner = b"$ ./run.sh --fast\n$ sleep 30\nListening on port 8080, ready\nRequests done:   5000 in all\n3 results: 1,234,567\nBuilding: app\n 3 files (cached)\ncaf\xe9 is ready\n\n";
        let stacks = |bytes| reading(bytes).map(|(stacks, _)| stacks);
        let varied = stacks([banner, &input.bytes[..]].concat());
        if varied != stacks(input.bytes.clone()) {
            differences.push(format!("{}: {varied:?}", input.path.display()));
        }
    }
    assert_none_differ(&differences);
}

#[test]
fn a_log_line_in_json_is_no_obstacle_to_text() {
    let stacks = folded("{\"level\":\"info\"}\na;b 1\na;c 2\n", &[]).ok().stacks();
    assert_eq!(stacks, "a;b 1 / a;c 2");
}

#[test]
fn other_json_before_a_json_profile_is_named_as_the_obstacle() {
    let trace = r#"[{"ph":"X","name":"a","ts":0,"dur":3}]"#;
    folded(format!("{{\"level\":1}}\n{trace}"), &[]).fails("remove what is before it");
    folded(format!("$ run\n{{\"level\":1}}\n{trace}"), &[]).fails("the JSON at line 2");
}

#[test]
fn compression_changes_nothing() {
    for input in golden_inputs() {
        let (first, second) = input.bytes.split_at(input.bytes.len() / 2);
        let zstd = |bytes| zstd::encode_all(bytes, 1).unwrap();
        let mut variants = vec![gzip(&input.bytes), zstd(&input.bytes[..])];
        variants
            .extend([[gzip(first), gzip(second)].concat(), [zstd(first), zstd(second)].concat()]);
        for bytes in variants {
            assert_eq!(reading(bytes), reading(input.bytes.clone()), "{}", input.path.display());
        }
    }
}

#[test]
fn bytes_that_are_not_utf8_keep_their_weight() {
    assert_eq!(folded(b"x;a\xe9 3\nx;a\xe8 4\n", &[]).clean().stacks(), r"x;a\xe8 4 / x;a\xe9 3");
    assert_eq!(
        folded(b"[{\"ph\":\"X\",\"name\":\"ab\xadc\",\"ts\":0,\"dur\":3}]", &[]).clean().stacks(),
        r"ab\xadc 3"
    );
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    assert_eq!(folded("a;b 1\ra;c 2\r", &[]).clean().stacks(), "a;b 1 / a;c 2");
    let paged = std::fs::read_to_string(crate::support::project("golden/gprof/cycle.txt")).unwrap();
    assert_eq!(folded(paged.replace('\n', "\r"), &[]).stacks(), folded(paged, &[]).stacks());
}
