//! Saying what an input is when it is no profile.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::api::Match;
use crate::base::advice::Advice;
use crate::base::error::Error;
use crate::input::Probe;

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"\x89PNG\r\n", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"GIF87a", "a GIF image"),
    (b"GIF89a", "a GIF image"),
    (b"%PDF-", "a PDF document"),
    (b"\x7fELF", "a program; run it under a profiler and pass the result"),
    (b"PK\x03\x04", "a zip archive; unpack it first"),
    (b"\xfd7zXZ\0", "compressed with xz; pipe it through `xz -dc`"),
    (b"BZh91AY", "compressed with bzip2; pipe it through `bzip2 -dc`"),
    (b"\x04\x22\x4d\x18", "compressed with LZ4; pipe it through `lz4 -dc`"),
    (b"gmon\x01\0\0\0", "a gmon.out; pass the output of `gprof PROGRAM gmon.out`"),
    (b"JAVA PROFILE 1.0.", "a Java heap dump, which holds objects and no weighted stacks"),
    (b"\x04\x08{", "a Ruby Marshal dump; for stackprof, pass the output of `stackprof --json`"),
    (b"version https://git-lfs", "a Git LFS pointer; fetch the file with `git lfs pull`"),
];

fn refuse(what: &str) -> Error {
    Error::not_a_profile(format!("not a profile: it is {what}"))
}

/// Refuses what is certainly something else, before any lenient format can claim it.
/// `sureness` is that of the best claim on the input.
pub(crate) fn by_signature(probe: &Probe<'_>, sureness: Match) -> Option<Error> {
    if sureness == Match::Certain {
        return None;
    }
    let text = probe.bytes.trim_ascii_start();
    if text.is_empty() && probe.is_whole {
        return Some(refuse("empty"));
    }
    if let Some(error) = super::unread_profiles::refusal(probe) {
        return Some(error);
    }
    if is_unmarked_utf16(probe.bytes) {
        return Some(Error::malformed(
            "every other byte is NUL, as in UTF-16 or UTF-32 without a byte-order mark; save it as UTF-8",
        ));
    }
    if probe.has_key("snapshot") && probe.contains("\"node_fields\"") {
        return Some(refuse(
            "a heap snapshot, which holds objects and no weighted stacks; \
             record allocations with `node --heap-prof` or allocation sampling in DevTools",
        ));
    }
    let start = text[..text.len().min(512)].to_ascii_lowercase();
    let has_tag = |tag: &str| {
        matches!(start[..], [b'<', b'?' | b'!' | b's' | b'h', ..])
            && memchr::memmem::find(&start, tag.as_bytes()).is_some()
    };
    if has_tag("<svg ") || has_tag("<svg>") {
        return Some(refuse("an SVG image; pass the profile that it was drawn from"));
    }
    if has_tag("<!doctype html") || has_tag("<html>") {
        return Some(refuse("a web page"));
    }
    if probe.bytes.get(257..262) == Some(b"ustar") && probe.bytes[..257].contains(&0) {
        return Some(refuse("a tar archive; unpack it first"));
    }
    SIGNATURES
        .iter()
        .find(|(start, _)| probe.bytes.starts_with(start))
        .map(|(_, what)| refuse(what))
}

/// Whether the first characters are ASCII, each with NULs beside it. This only words a refusal.
fn is_unmarked_utf16(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(32)];
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    start.iter().filter(|byte| is_text(byte)).count() >= 4
        && start.chunks_exact(2).all(|pair| pair.contains(&0))
        && start.iter().all(|byte| *byte == 0 || is_text(byte))
}

pub(super) fn unknown_json() -> Error {
    refuse("JSON in no known format").advise(Advice::ListFormats)
}

pub(crate) fn of_unknown(probe: &Probe<'_>) -> Error {
    if probe.json.as_ref().is_some_and(|json| probe.bytes[..json.start].trim_ascii().is_empty()) {
        let mut parser = serde_json::Deserializer::from_slice(probe.bytes);
        return match IgnoredAny::deserialize(&mut parser) {
            Err(error) => refuse(&format!("bad JSON: {error}")),
            Ok(_) if parser.end().is_err() => refuse(
                "JSON in no known format; if a profile comes after that, remove what is before it",
            ),
            Ok(_) => unknown_json(),
        };
    }
    if let Some(json) = probe.json.as_ref().filter(|_| !probe.looks_binary()) {
        let line = 1 + memchr::memchr_iter(b'\n', &probe.bytes[..json.start]).count();
        let what = format!(
            "text in no known format, and so is the JSON at line {line}; \
             if a profile comes after that, remove what is before it"
        );
        return refuse(&what).advise(Advice::ForceFormat);
    }
    let is_binary = probe.bytes.iter().take(4096).any(|&byte| byte < b'\t');
    let kind = if is_binary { "binary data" } else { "text" };
    refuse(&format!("{kind} in no known format")).advise(Advice::ForceFormat)
}
