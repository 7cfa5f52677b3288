//! Putting back the line breaks that a report lost on its way through a web page.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::line::TYPES;
use crate::base::text::offset_in;

const LONGEST_WORD: usize = 512;

// In these patterns a space stands for any run of white space.
const TITLE: &str =
    r"(Top \d+ )?(?i:counts?|((in|ex)clusive (\w+ )?)?(on-CPU|elapsed) times \(us\)),";
const HEADING: &str =
    r"(FILE|PID) TYPE NAME (COUNT|CALLS|TOTAL)|(FUNCTION|LIBRARY|MODULE) COUNT PCNT";
const HISTOGRAM_HEADING: &str = r"value -+ Distribution -+ count";

fn compile(pattern: &str) -> Option<Regex> {
    Regex::new(&format!("(?-u){}", pattern.replace(' ', r"\s+"))).ok()
}

/// Whether a row follows a heading on the same line.
pub(super) fn has_lost_line_breaks(text: &[u8]) -> bool {
    static RUN_ON: LazyLock<Option<Regex>> =
        LazyLock::new(|| compile(&format!(r"({HEADING}|{HISTOGRAM_HEADING})[\x20\t]+\S")));
    RUN_ON.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

pub(super) struct Piece {
    pub(super) range: Range<usize>,
    /// It is what lay between two lines of the report.
    pub(super) is_prose: bool,
}

/// Cuts the text into what were its lines.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = Piece> {
    static LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let types = TYPES.join("|");
        let row = format!(r"(\S+ )?\b({types})( \S+){{1,4}}? -?\d+(\s|$)");
        let sampled_row = r"\S+ \d+ [\d.]+%";
        let histogram = format!(r"\S+, ({types}),( \S+){{1,4}}? (?<heading>{HISTOGRAM_HEADING})");
        let bucket = r"-?\d+ \|@* \d+";
        compile(&[TITLE, HEADING, &histogram, bucket, sampled_row, &row].join("|"))
    });
    let in_stretch = |pattern: &'static Regex, stretch: Range<usize>| {
        pattern.captures_iter(&text[stretch.clone()]).map(move |captures| {
            let whole = captures.get_match().range();
            let end = captures.name("heading").map_or(whole.end, |it| it.start());
            (stretch.start + whole.start..stretch.start + end, stretch.start + whole.end)
        })
    };
    let found = LINE.iter().flat_map(move |pattern| {
        between_long_words(text).flat_map(move |stretch| in_stretch(pattern, stretch))
    });
    let mut done = 0;
    found.chain([(text.len()..text.len(), text.len())]).flat_map(move |(line, end)| {
        let between = std::mem::replace(&mut done, end)..line.start;
        let pieces = [(between, true), (line, false)].into_iter();
        pieces
            .filter(|(range, _)| !text[range.clone()].trim_ascii().is_empty())
            .map(|(range, is_prose)| Piece { range, is_prose })
    })
}

/// After each match within a word the search runs to its end again, so long ones are left out.
fn between_long_words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let long_words = text.split(u8::is_ascii_whitespace).filter(|word| word.len() > LONGEST_WORD);
    let mut start = 0;
    long_words.chain([&text[text.len()..]]).map(move |word| {
        let at = offset_in(text, word);
        std::mem::replace(&mut start, at + word.len())..at
    })
}
