//! Putting back the line breaks that a report lost on its way through a web page.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::line::TYPES;
use crate::base::text::offset_in;

const LONGEST_WORD: usize = 512;

// In these patterns a space stands for any run of white space.
const BANNER: &str = r"\w+\.\.\. Hit Ctrl-C to end\.";
const TITLE: &str =
    r"(Top \d+ )?(?i:counts?|((in|ex)clusive (\w+ )?)?(on-CPU|elapsed) times \(us\)),";
const HEADING: &str =
    r"(FILE|PID) TYPE NAME (COUNT|CALLS|TOTAL)|(FUNCTION|LIBRARY|MODULE) COUNT PCNT";
const HISTOGRAM_HEADING: &str = r"value -+ Distribution -+ count";

fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){}", pattern.replace(' ', r"\s+"))).expect("the pattern is valid")
}

/// Whether a row follows a heading on the same line.
pub(super) fn has_lost_line_breaks(text: &[u8]) -> bool {
    static RUN_ON: LazyLock<Regex> =
        LazyLock::new(|| compile(&format!(r"({HEADING}|{HISTOGRAM_HEADING})[\x20\t]+\S")));
    RUN_ON.is_match(text)
}

/// Cuts the text into what were the report's lines, and the stretches of other text between them.
pub(super) fn lines(text: &[u8]) -> Vec<Range<usize>> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let types = TYPES.join("|");
        let row = format!(r"(\S+ )?\b({types})( \S+){{1,4}}? -?\d+(\s|$)");
        let sampled_row = r"\S+ \d+ [\d.]+%";
        let histogram = format!(r"\S+, ({types}),( \S+){{1,4}}? (?<heading>{HISTOGRAM_HEADING})");
        let bucket = r"-?\d+ \|@* \d+";
        compile(&[BANNER, TITLE, HEADING, &histogram, bucket, sampled_row, &row].join("|"))
    });
    let mut lines = Vec::new();
    let mut done = 0;
    for stretch in between_long_words(text) {
        for captures in LINE.captures_iter(&text[stretch.clone()]) {
            let found = captures.get_match();
            let start = stretch.start + found.start();
            // The heading of a histogram only marks where the name before it ends.
            let end = captures.name("heading").map_or(found.end(), |heading| heading.start());
            lines.extend([done..start, start..stretch.start + end]);
            done = stretch.start + found.end();
        }
    }
    lines.push(done..text.len());
    lines
}

/// The stretches of the text that hold no long word. Searching such a word takes quadratic time.
fn between_long_words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let long_words = text.split(u8::is_ascii_whitespace).filter(|word| word.len() > LONGEST_WORD);
    let mut start = 0;
    long_words.chain([&text[text.len()..]]).map(move |word| {
        let at = offset_in(text, word);
        std::mem::replace(&mut start, at + word.len())..at
    })
}
