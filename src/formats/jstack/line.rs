//! The kinds of line in a Java thread dump.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Thread, ThreadRole};

pub(super) enum Entry<'a> {
    /// `Full thread dump OpenJDK 64-Bit Server VM (17.0.15+6 mixed mode):`, or the time with which
    /// `Thread.dump_to_file` starts.
    DumpStart,
    /// `JNI global refs: 4, weak refs: 0`
    DumpEnd,
    Thread(Heading<'a>),
    /// `java.lang.Thread.State: WAITING (parking)`
    State(&'a str),
    /// `at Shop.main(Shop.java:20)`
    Frame(Frame<'a>),
    /// The `...` with which `ThreadInfo` ends a stack of more than eight frames.
    MoreFrames,
    /// The frames that follow are those of a virtual thread, which run on top of its carrier's.
    MountedThread,
    /// A report that prints the stacks of some threads again.
    DeadlockStart,
    DeadlockEnd,
    /// The JVM's own text, which holds no frame.
    Remark,
}

/// The line with which a thread starts.
pub(super) struct Heading<'a> {
    name: &'a str,
    native_id: Option<i64>,
    pub(super) state: Option<&'a str>,
    /// HotSpot itself wrote it, so the dump has a closing line.
    pub(super) is_hotspot: bool,
}

pub(super) struct Frame<'a> {
    pub(super) method: &'a str,
    pub(super) file: &'a str,
    pub(super) line: u32,
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Quotes within a name are not escaped, so the name ends where the first attribute starts.
static NAME_FIRST: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"^"(.*?)" (?:#[0-9]+ |daemon |(?:os_)?prio=|Id=|tid=|cpu=|- Thread t@)"#)
});
/// `#21 "worker" virtual RUNNABLE 2026-03-04T10:11:12.5Z`
static NUMBER_FIRST: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^#[0-9]+ "(.*)"(?: virtual)?(?: [A-Z_]+ [0-9T:.Z-]+)?$"#));
static INSTANT: LazyLock<Regex> = LazyLock::new(|| regex(r"^[0-9-]{10}T[0-9:.]{8,}Z$"));
static REMARK: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x-u) ^ (?:
            [0-9]+ :?  |  [0-9-]{10} \x20 [0-9:]{8}  |  [0-9]+ [0-9.]* [+-] [[:graph:]]+  # pid, date, version
          | Threads\x20class\x20SMR\x20info:  |  (?: 0x[0-9a-f]+ ,? \x20? )+  |  \}
          | Locked\x20ownable\x20synchronizers:  |  No\x20compile\x20task  |  Heap
          | Deadlock\x20Detection:  |  No\x20deadlocks\x20found\.  |  Debugger\x20attached\x20successfully\.
          | [A-Z][a-z]+\x20compiler\x20detected\.
        ) $
        | ^ (?:
            -\x20  |  _java_thread_list=  |  _to_delete_list=  |  Compiling:  |  Carrying\x20virtual
          | Number\x20of\x20locked\x20synchronizers  |  JavaThread\x20state:  |  JVM\x20version\x20is
          | Attaching\x20to\x20process  |  region\x20size\x20[0-9]
        )
        | ^ [A-Za-z\x20-]+ \x20 (?: total | used | reserved ) \x20 [0-9]+ [KM]       # the heap's summary
        | ^ [a-z\x20]+ \x20 [0-9]+ K , \x20+ [0-9]+ % \x20 used",
    )
});

impl<'a> Entry<'a> {
    /// `text` has no indentation. `None` if it is no part of a dump.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        if let Some(frame) = text.strip_prefix("at ").and_then(Frame::parse) {
            return Some(Self::Frame(frame));
        }
        if let Some(frame) = text.strip_prefix("- ").and_then(Frame::parse_debuggers) {
            return Some(Self::Frame(frame));
        }
        if let Some(state) = text.strip_prefix("java.lang.Thread.State: ") {
            return state.split(' ').next().map(Self::State);
        }
        if let Some(heading) = Heading::parse(text) {
            return Some(Self::Thread(heading));
        }
        Some(match text {
            "..." => Self::MoreFrames,
            "Found one Java-level deadlock:" => Self::DeadlockStart,
            _ if text.starts_with("Found ") && text.contains(" deadlock") => Self::DeadlockEnd,
            _ if text.starts_with("Mounted virtual thread ") => Self::MountedThread,
            _ if text.starts_with("JNI global ref") => Self::DumpEnd,
            _ if text.starts_with("Full thread dump") => Self::DumpStart,
            _ if text.starts_with("- ") || REMARK.is_match(text) => Self::Remark,
            _ if INSTANT.is_match(text) => Self::DumpStart,
            _ => return None,
        })
    }
}

impl<'a> Heading<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        if let Some(rest) = text.strip_prefix("Thread ") {
            let (id, state) = rest.strip_suffix(')')?.split_once(": (state = ")?;
            let native_id = Some(id.parse().ok()?);
            return Some(Self { name: "", native_id, state: Some(state), is_hotspot: false });
        }
        let pattern = match text.as_bytes() {
            [b'"', ..] => &NAME_FIRST,
            [b'#', b'0'..=b'9', ..] => &NUMBER_FIRST,
            _ => return None,
        };
        let name = pattern.captures(text)?.get(1)?;
        let mut attributes = text[name.end()..].split(' ');
        let native_id = attributes.clone().find_map(|word| match word.strip_prefix("nid=0x") {
            Some(digits) => i64::from_str_radix(digits, 16).ok(),
            None => word.strip_prefix("nid=")?.parse().ok(),
        });
        let state = attributes.find(|word| {
            matches!(*word, "RUNNABLE" | "BLOCKED" | "WAITING" | "TIMED_WAITING" | "NEW")
        });
        Some(Self { name: name.as_str(), native_id, state, is_hotspot: native_id.is_some() })
    }

    pub(super) fn thread(&self) -> Thread {
        let role = if self.name == "main" { ThreadRole::Main } else { ThreadRole::Unstated };
        Thread { tid: self.native_id, role, ..Thread::named(self.name) }
    }
}

impl<'a> Frame<'a> {
    /// `Shop.main(app@1.0/Shop.java:20)`, or with the module first: `app//Shop.main(Shop.java:20)`.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let (method, source) = text.strip_suffix(')')?.rsplit_once('(')?;
        // A slash before a digit is within the name of a lambda's class.
        let ends_module = |&at: &usize| !method[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        let module_end = method.rmatch_indices('/').map(|(at, _)| at).find(ends_module);
        let method = &method[module_end.map_or(0, |at| at + 1)..];
        let source = source.rsplit('/').next()?;
        let (file, line) = source.split_once(':').unwrap_or((source, ""));
        let file = if matches!(file, "Native Method" | "Unknown Source") { "" } else { file };
        let is_method = method.split_once('.').is_some_and(|(start, _)| !start.contains(' '));
        is_method.then(|| Self { method, file, line: line.parse().unwrap_or(0) })
    }

    /// `Shop.nap(long) @bci=1, line=10 (Compiled frame)`, as `jstack -F` and `jhsdb` write it.
    fn parse_debuggers(text: &'a str) -> Option<Self> {
        let (signature, place) = text.split_once(") @bci=")?;
        let line =
            place.split([' ', ',']).find_map(|word| word.strip_prefix("line=")?.parse().ok());
        Some(Self { method: signature.split_once('(')?.0, file: "", line: line.unwrap_or(0) })
    }
}
