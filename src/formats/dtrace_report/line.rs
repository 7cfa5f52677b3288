//! The kinds of line in a report.

use crate::base::error::Result;
use crate::base::text::offset_in;
use crate::input::number;
use crate::model::{FrameId, FrameKind, ProfileBuilder, Site, Symbol};

/// What the toolkit's scripts print under `TYPE`.
pub(super) const TYPES: &[&str] = &[
    "func", "sub", "method", "proc", "cmd", "builtin", "subsh", "exec", "syscall", "obj-new",
    "obj-free", "gc", "raise", "rescue", "oalloc", "cload", "unload", "thread", "mcompile",
    "mload", "munload", "total",
];

/// The clock that a script reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Timer {
    OnCpu,
    Elapsed,
}

/// The line above a table or a series of histograms, which says what their figures are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Title {
    Counts,
    /// The time of what is no function: builtins, commands, object creation, garbage collection.
    OtherTime,
    Exclusive(Timer),
    Inclusive,
}

impl Title {
    /// `Top 10 exclusive method on-CPU times (us),`
    pub(super) fn parse(line: &str) -> Option<Self> {
        let line = line.trim().trim_start_matches("^C").strip_suffix(',')?.to_ascii_lowercase();
        let words: Vec<&str> = line.split_whitespace().collect();
        let words = match &words[..] {
            ["top", _, rest @ ..] => rest,
            all => all,
        };
        let (scope, timer) = match words {
            ["count" | "counts"] => return Some(Self::Counts),
            [scope @ .., "on-cpu", "times", "(us)"] => (scope, Timer::OnCpu),
            [scope @ .., "elapsed", "times", "(us)"] => (scope, Timer::Elapsed),
            _ => return None,
        };
        match scope {
            [] => Some(Self::OtherTime),
            ["exclusive"] | ["exclusive", _] => Some(Self::Exclusive(timer)),
            ["inclusive"] | ["inclusive", _] => Some(Self::Inclusive),
            _ => None,
        }
    }

    /// Whether the line is the start of a title that was cut short.
    pub(super) fn may_start_with(line: &str) -> bool {
        ["top 10 counts,", "inclusive on-cpu times (us),", "exclusive elapsed times (us),"]
            .iter()
            .flat_map(|title| (0..title.len()).map(|start| &title[start..]))
            .any(|end| Self::parse(&format!("{line}{end}")).is_some())
    }

    pub(super) fn is_of_time(self) -> bool {
        self != Self::Counts
    }
}

/// The columns of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// `shop.py  func  load  12`
    ByFile,
    /// `4711  proc  load  12`
    ByProcess,
    /// `shop.py  load  12`
    Untyped,
    /// ``libc.so.1`memcpy  138  18.5%``
    Sampled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Heading {
    pub(super) layout: Layout,
    pub(super) holds_time: bool,
}

impl Heading {
    /// `FILE  TYPE  NAME  COUNT`
    pub(super) fn parse(line: &str) -> Option<Self> {
        let words: Vec<&str> =
            line.trim().trim_start_matches("^C").split_whitespace().take(5).collect();
        let layout = match words[..] {
            ["FILE", "TYPE", "NAME", "COUNT" | "CALLS" | "TOTAL"] => Layout::ByFile,
            ["PID", "TYPE", "NAME", "COUNT" | "CALLS" | "TOTAL"] => Layout::ByProcess,
            ["FILE", "FUNC" | "SUB", "CALLS"] => Layout::Untyped,
            ["FUNCTION" | "LIBRARY" | "MODULE", "COUNT", "PCNT"] => Layout::Sampled,
            _ => return None,
        };
        Some(Self { layout, holds_time: words.ends_with(&["TOTAL"]) })
    }
}

/// What a row or a histogram is about.
#[derive(Clone, Copy, Debug)]
pub(super) struct Subject<'a>(Symbol<'a>);

impl<'a> Subject<'a> {
    fn typed(file: &'a str, kind: &'a str, name: &'a str) -> Self {
        let file = if matches!(file, "." | "-" | "<null>") { "" } else { file };
        Self(Symbol::script(name, file, 0).in_module(kind))
    }

    /// `shop.py, func, load` or `PID=4711, proc, load`
    pub(super) fn of_histogram(line: &'a str) -> Option<Self> {
        let (file, kind, name) = split_at_type(line, ",")?;
        let file = file.strip_suffix(',').unwrap_or(file);
        Some(Self::typed(if file.starts_with("PID=") { "" } else { file }, kind, name))
    }

    pub(super) fn is_total(&self) -> bool {
        // Blogs and word processors turn a lone hyphen into a dash.
        self.0.module == "total" && matches!(self.0.name, "-" | "–" | "—")
    }

    pub(super) fn frame(&self, profile: &mut ProfileBuilder) -> FrameId {
        let function = profile.function(self.0);
        let site =
            if self.0.module == "gc" { Site::of_kind(FrameKind::Gc) } else { Site::default() };
        profile.frame_at(function, site)
    }
}

impl Layout {
    /// The subject and the figure of a row, or `None` if the line is no row.
    pub(super) fn parse_row(self, line: &str) -> Result<Option<(Subject<'_>, i64)>> {
        let cells = match self {
            Self::Sampled => split_last_word(line).filter(|(_, share)| share.ends_with('%')),
            _ => Some((line, "")),
        };
        let Some((text, figure)) = cells.and_then(|(cells, _)| split_last_word(cells)) else {
            return Ok(None);
        };
        let Some(subject) = self.parse_subject(text) else { return Ok(None) };
        let (sign, digits) = figure.strip_prefix('-').map_or((1, figure), |digits| (-1, digits));
        Ok(number::weight(digits.as_bytes())?.map(|value| (subject, sign * value)))
    }

    fn parse_subject(self, text: &str) -> Option<Subject<'_>> {
        let cells = || split_at_type(text, "").or_else(|| split_aligned_cells(text));
        match self {
            Self::ByFile => cells().map(|(file, kind, name)| Subject::typed(file, kind, name)),
            Self::ByProcess => {
                let (pid, kind, name) = cells()?;
                number::is_digits(pid.as_bytes()).then(|| Subject::typed("", kind, name))
            }
            Self::Untyped => {
                split_last_word(text).map(|(file, name)| Subject::typed(file, "", name))
            }
            Self::Sampled => {
                let (module, name) = text.split_once('`').unwrap_or(("", text));
                Some(Subject(Symbol::native(name).in_module(module)))
            }
        }
    }
}

/// `16 |@@@@@@@@  3`: the count of one bucket of a histogram.
pub(super) fn parse_bucket(line: &str) -> Result<Option<i64>> {
    let count = line.split_once('|').and_then(|(bound, bar)| {
        number::integer::<i64>(bound.trim().as_bytes())?;
        Some(bar.trim_start_matches('@').trim())
    });
    count.map_or(Ok(None), |count| number::weight(count.as_bytes()))
}

/// `value  ------------- Distribution ------------- count`
pub(super) fn is_histogram_heading(line: &str) -> bool {
    line.trim_start().starts_with("value") && line.contains("- Distribution -")
}

/// `Tracing... Hit Ctrl-C to end.`, or the terminal's echo of that key.
pub(super) fn is_banner(line: &str) -> bool {
    line.trim_end().ends_with("Ctrl-C to end.") || line.trim() == "^C"
}

fn split_last_word(text: &str) -> Option<(&str, &str)> {
    text.trim().rsplit_once(char::is_whitespace).map(|(rest, word)| (rest.trim_end(), word))
}

/// Files and names may hold spaces, so the type is what anchors a row. A script may be named like
/// a type, and a web page swallows `<string>`, so the first word is the last one to be tried.
fn split_at_type<'a>(text: &'a str, suffix: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let words = text.split_whitespace();
    words.clone().skip(1).chain(words.take(1)).find_map(|word| {
        let kind = word.strip_suffix(suffix).filter(|kind| TYPES.contains(kind))?;
        let start = offset_in(text, word);
        Some((text[..start].trim(), kind, text[start + word.len()..].trim()))
    })
}

/// A row of a type that an edited script has added. Its padding tells it from a sentence.
fn split_aligned_cells(text: &str) -> Option<(&str, &str, &str)> {
    let (file, rest) = text.split_once(' ')?;
    let (kind, name) = rest.trim_start().split_once("  ")?;
    let is_type = kind.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    is_type.then(|| (file, kind, name.trim()))
}
