//! The kinds of line that GDB, eu-stack and systemd-coredump write.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Thread, ThreadRole};

pub(super) enum Entry<'a> {
    /// `Thread 2 (Thread 0x7f00 (LWP 7016) "clerk"):` has GDB's own number, and `TID 7016:` none.
    Thread { number: Option<u32>, thread: Thread },
    /// `PID 7016 - process`, with which eu-stack starts.
    Process(i64),
    /// `#3  0x000055de6048372f in main ()`
    Frame { number: u32, text: &'a str },
    /// `(More stack frames follow...)`, or eu-stack's words for that.
    MoreFrames,
    /// After this GDB shows the selected frame, which looks like a backtrace of one frame.
    Selection,
    /// What `bt full` writes for a frame without variables, and warnings, which can come anywhere.
    Aside,
    /// Any other message, which is never within a stack.
    Notice,
}

static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) ^ (?:
          \[ (?: New | Thread | Inferior | Switching | Current | Detaching | Attaching ) \x20
        | Using\x20host\x20libthread_db | Reading\x20symbols | Loaded\x20symbols | Attaching\x20to
        | \(No\x20debugging\x20symbols | Backtrace\x20stopped: | Starting\x20program: | Continuing\.
        | (?: Temporary\x20b | B ) reakpoint\x20[0-9] | Program\x20received\x20signal | eu-stack:
        | Thread\x20[0-9.]+\x20 (?: ".*"\x20 )? (?: hit | received )\x20
        | (?: 0x[0-9a-f]+\x20in\x20 | [^\x20]+\x20\( ) .* \) (?: \x20at\x20.*:[0-9]+ | \x20from\x20.* )? $
        | at\x20.*:[0-9]+$                           # the wrapped end of one of these
        | [0-9]+ (?: \t | $ )                        # a line of source
        )"#;
    Regex::new(pattern).expect("the pattern is valid")
});

impl<'a> Entry<'a> {
    /// `text` has no indentation. `None` if it is no part of a dump.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let starts_with_any = |starts: &[&str]| starts.iter().any(|it| text.starts_with(it));
        if let Some(entry) = Self::frame(text).or_else(|| Self::heading(text)) {
            Some(entry)
        } else if text == "(More stack frames follow...)"
            || text.contains(": shown max number of frames")
        {
            Some(Self::MoreFrames)
        } else if starts_with_any(&["Core was ", "Program terminated ", "[Switching to thread "]) {
            Some(Self::Selection)
        } else if starts_with_any(&["No locals.", "No symbol table ", "warning: ", "Python Exc"]) {
            Some(Self::Aside)
        } else {
            NOTICE.is_match(text).then_some(Self::Notice)
        }
    }

    pub(super) fn frame(text: &'a str) -> Option<Self> {
        let (number, text) = text.strip_prefix('#')?.split_once(' ')?;
        Some(Self::Frame { number: number.parse().ok()?, text: text.trim_start() })
    }

    pub(super) fn heading(text: &'a str) -> Option<Self> {
        if let Some(rest) = text.strip_prefix("PID ") {
            return rest.split_once(" - ")?.0.parse().ok().map(Self::Process);
        }
        let text = text.strip_suffix(':')?;
        if let Some(id) =
            ["TID ", "Stack trace of thread "].iter().find_map(|it| text.strip_prefix(it))
        {
            let thread = Thread { tid: Some(id.parse().ok()?), ..Thread::default() };
            return Some(Self::Thread { number: None, thread });
        }
        let (number, target) = text.strip_prefix("Thread ")?.strip_suffix(')')?.split_once(" (")?;
        // With several programs under GDB, the number is `PROGRAM.THREAD`.
        let number: u32 = number.rsplit('.').next()?.parse().ok()?;
        let name = target.split_once('"').and_then(|(_, rest)| Some(rest.rsplit_once('"')?.0));
        let id_after = |word: &str| {
            let digits = target.split('"').next()?.split_once(word)?.1;
            digits.split([' ', ')']).next()?.parse::<i64>().ok()
        };
        let tid = id_after("LWP ").or_else(|| id_after("process "));
        let thread = match (tid, name) {
            (None, None) => Thread::named(format!("Thread {number}")),
            _ => Thread { tid, ..Thread::named(name.unwrap_or_default()) },
        };
        Some(Self::Thread { number: Some(number), thread })
    }
}

/// Puts a thread in the process that eu-stack has named.
pub(super) fn in_process(thread: Thread, pid: Option<i64>) -> Thread {
    let is_main = pid.is_some() && thread.tid == pid;
    Thread { pid, role: if is_main { ThreadRole::Main } else { thread.role }, ..thread }
}

/// Takes GDB's prompts off a line, and says whether it had any.
pub(super) fn after_prompts(text: &str) -> (&str, bool) {
    let mut rest = text;
    while let Some(after) = rest.strip_prefix("(gdb)") {
        rest = after.trim_start();
    }
    let has_prompt = rest.len() < text.len();
    let after_pager = ["--Type <RET> for more", "---Type <return> to"]
        .iter()
        .find_map(|start| Some(rest.strip_prefix(start)?.split_once("--")?.1));
    // The key that was typed at the pager is echoed after its question.
    let after_key = after_pager.map(|rest| rest.trim_start_matches('-').trim_start_matches('c'));
    (after_key.unwrap_or(rest), has_prompt)
}
