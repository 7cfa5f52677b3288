//! What logs, shells and pagers put at the start of a line, which is no part of any profile:
//!
//! ```text
//! 2026-03-04T10:11:12.0001000Z main;load 10
//! Nov 21 08:00:59 host dtrace[4400]: main;load 10
//!      1  main;load 10
//! me@host:~$ ./profile.sh 30
//! ```

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::number;

/// A kind of prefix. Its pattern means the same to us and to `sed -E`.
#[derive(Clone, Copy)]
pub(crate) struct Prefix {
    description: &'static str,
    pattern: &'static str,
}

impl Prefix {
    /// Why text with this prefix is refused. What follows a timestamp may be more of the prefix or
    /// the start of the data, so removing it is left to the user.
    pub(crate) fn complaint(self) -> String {
        let Self { description, pattern } = self;
        format!(
            "its lines start with {description}, which is no part of a profile; \
             remove that prefix, as with `sed -E 's#{pattern}##'`"
        )
    }
}

const TIMESTAMP: Prefix = Prefix {
    description: "a log's timestamp",
    pattern: r"^\[?([A-Z][a-z]{2} +){0,2}([0-9./-]+[ T])?[0-9]{2}:[0-9]{2}:[0-9]{2}[0-9.,:+Z-]*\]?( [^ ]+ [^ ]+\[[0-9]+\]:| std(out|err) F)?( |$)",
};
const UPTIME: Prefix =
    Prefix { description: "a kernel log's timestamp", pattern: r"^\[ *[0-9]+\.[0-9]{6}\]( |$)" };
const SERVICE: Prefix = Prefix {
    description: "a container log's name",
    pattern: r"^[[:alpha:]][[:alnum:]_.-]* +\|( |$)",
};
const QUOTE: Prefix = Prefix { description: "the `>` of a quotation", pattern: r"^>( |$)" };
const LINE_NUMBER: Prefix =
    Prefix { description: "a line number", pattern: r"^ *[0-9]+([[:blank:]:|]|$)" };

/// Without this many lines, numbers that count up may be weights or ids.
const FEWEST_NUMBERED_LINES: usize = 5;

/// Each is compiled on first use, which ordinary input never comes to.
static TIMESTAMP_REGEX: LazyLock<Regex> = LazyLock::new(|| compile(TIMESTAMP));
static UPTIME_REGEX: LazyLock<Regex> = LazyLock::new(|| compile(UPTIME));
static SERVICE_REGEX: LazyLock<Regex> = LazyLock::new(|| compile(SERVICE));
static PROMPT_REGEX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u) ^ (\(\S+\)\x20)?                      # a virtual environment
        ( ( \[?[\w.-]+@[\w.-]+[:\x20][^;]*? | PS\x20[^;]*? | [~/]\S*\x20? | \w*sh-[\d.]+ ) [$%\#>]
        | [$%>] | \++ | (?u:❯|➜) )
        ( \x20+[^(\x20] | \x20*$ )        # `$ (jquery.js:12)` is a function, not a command";
    Regex::new(pattern).expect("the pattern is valid")
});

fn compile(prefix: Prefix) -> Regex {
    Regex::new(prefix.pattern).expect("the pattern is valid")
}

/// The prefix that a log gave to a line, and the rest of the line.
pub(crate) fn split_logged(line: &[u8]) -> Option<(Prefix, &[u8])> {
    let start = &line[..line.len().min(48)];
    let has_clock = |text: &[u8]| matches!(text, [b':', b'0'..=b'5', b'0'..=b'9', b':']);
    let (prefix, regex) = if start.windows(4).any(has_clock) {
        (TIMESTAMP, &TIMESTAMP_REGEX)
    } else if matches!(start, [b'[', b' ' | b'0'..=b'9', ..]) {
        (UPTIME, &UPTIME_REGEX)
    } else {
        return None;
    };
    Some((prefix, &line[regex.find(line)?.end()..]))
}

/// Whether a line starts with a shell's prompt.
pub(crate) fn is_prompt(line: &[u8]) -> bool {
    let is_sign = |word: &[u8]| {
        word.last().is_some_and(|last| b"$%#>+".contains(last))
            || matches!(str::from_utf8(word), Ok("❯" | "➜"))
    };
    line.split(|&byte| byte == b' ').take(4).any(is_sign) && PROMPT_REGEX.is_match(line)
}

/// The prefix that all of these lines have, if there is one. None of them may be empty.
pub(crate) fn of_all<'a>(lines: impl Iterator<Item = &'a [u8]> + Clone) -> Option<Prefix> {
    let first = lines.clone().next()?;
    if lines.clone().all(|line| split_logged(line).is_some()) {
        return split_logged(first).map(|(prefix, _)| prefix);
    }
    if lines.clone().all(|line| line.contains(&b'|') && SERVICE_REGEX.is_match(line)) {
        return Some(SERVICE);
    }
    if lines.clone().all(|line| line == b">" || line.starts_with(b"> ")) {
        return Some(QUOTE);
    }
    are_numbered(lines).then_some(LINE_NUMBER)
}

fn are_numbered<'a>(lines: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut previous: Option<u64> = None;
    let mut count = 0;
    let mut has_separator = false;
    for line in lines {
        let line = line.trim_ascii_start();
        let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let Some(number) = number::integer::<u64>(&line[..digits]) else { return false };
        let follows = previous.is_none_or(|previous| number.checked_sub(1) == Some(previous));
        match line.get(digits) {
            Some(b'\t' | b':' | b'|') if follows => has_separator = true,
            // `grep -n` leaves out the lines that do not match.
            Some(b':') if previous < Some(number) => has_separator = true,
            Some(b' ') | None if follows => {}
            _ => return false,
        }
        previous = Some(number);
        count += 1;
    }
    count >= if has_separator { 2 } else { FEWEST_NUMBERED_LINES }
}
