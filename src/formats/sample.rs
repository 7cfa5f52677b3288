use bstr::ByteSlice;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::shared::indented_tree::{IndentedTree, Node, Row};
use crate::base::error::{Error, Result};
use crate::base::limits::NameBudget;
use crate::base::warning::Warning;
use crate::input::lines::{Line, Lines};
use crate::input::{Probe, number};
use crate::model::{FrameId, Metric, ProfileBuilder, Site, Symbol, Thread, ThreadRole, Unit};

pub(super) const FORMAT: Format = Format {
    name: "sample",
    summary: "macOS `sample` and Activity Monitor reports",
    page: include_str!("../../formats/sample.md"),
    keeps: &[Detail::Stacks, Detail::Lines, Detail::Threads],
    reader: Some(Reader::new(Syntax::Text, detect, read)),
    writer: None,
};

const TITLE: &str = "Analysis of sampling ";
const TREE_HEADING: &str = "Call graph:";
const HEADINGS_AFTER_TREE: [&str; 4] =
    ["Total number in stack", "Sort by top of stack", "Binary Images:", TITLE];
/// What a row is indented with.
const GUIDES: [char; 6] = [' ', '\t', '+', '!', ':', '|'];

fn detect(probe: &Probe<'_>) -> Match {
    let lines = || probe.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let is_title = |line: &[u8]| line.starts_with_str(TITLE) && line.contains_str(" (pid ");
    let first_row = lines().skip_while(|&line| line != TREE_HEADING.as_bytes()).nth(1);
    Match::Certain
        .when(lines().any(is_title) || first_row.is_some_and(|row| row.contains_str(" Thread_")))
}

/// What a report's first line says.
#[derive(Default)]
struct Title {
    process: Thread,
    milliseconds: Option<i64>,
}

impl Title {
    /// `Analysis of sampling app (pid 41) every 10 milliseconds`
    fn parse(line: &str) -> Option<Self> {
        let (name, rest) = line.strip_prefix(TITLE)?.rsplit_once(" (pid ")?;
        let (pid, rest) = rest.split_once(") every ")?;
        let milliseconds =
            rest.split_once(" millisecond").and_then(|(count, _)| count.parse().ok());
        Some(Self {
            process: Thread {
                pid: pid.parse().ok(),
                process: name.to_owned(),
                ..Thread::default()
            },
            milliseconds: milliseconds.filter(|&interval| interval > 0),
        })
    }
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut lines = Lines::new(input);
    let (mut title, mut tree) = (Title::default(), None);
    let (mut after_blank, names) = (false, NameBudget::default());
    while let Some(line) = lines.next_line()? {
        let text = line.text();
        let content = text.trim_start();
        after_blank = content.is_empty() && line.terminated;
        if HEADINGS_AFTER_TREE.iter().any(|heading| content.starts_with(heading)) {
            tree.take().map_or(Ok(()), |tree| add(tree, &title, profile))?;
            title = Title::parse(content).unwrap_or(title);
        } else if content == TREE_HEADING {
            tree.get_or_insert_default();
        } else if let Some(tree) = tree.as_mut().filter(|_| !content.is_empty()) {
            read_row(line, &title, tree, &names, profile)
                .map_err(|error| error.at(line.position))?;
        }
    }
    let Some(mut tree) = tree else { return Ok(()) };
    if !after_blank {
        tree.break_off();
    }
    add(tree, &title, profile)
}

/// `+ ! : 617 open  (in libc.dylib) + 10  [0x7fff51ee]`
fn read_row(
    line: Line<'_>,
    title: &Title,
    tree: &mut IndentedTree,
    names: &NameBudget,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let text = line.text();
    let content = text.trim_start_matches(GUIDES);
    let (count, label) = content.split_once(' ').unwrap_or_default();
    // With no line break after it, only the address shows that a name is whole.
    let ends_in_address = label.contains("  [0x") && label.ends_with(']');
    let is_cut = !line.terminated && !ends_in_address;
    let Some(inclusive) = number::weight(count.as_bytes())?.filter(|_| !is_cut) else {
        let warning = if is_cut {
            Warning::cut_off("skipped the last line, which is cut off")
        } else {
            Warning::skipped("skipped a line that is not a row of the call graph")
        };
        tree.lose_line(warning.at(line.position), profile);
        return Ok(());
    };
    let node = match thread(label, &title.process) {
        Some(thread) => {
            names.spend(thread.process.len())?;
            Node::Thread(profile.thread(thread))
        }
        None => Node::Frame(frame(label, profile)),
    };
    let (indent, position) = (text.len() - content.len(), line.position);
    tree.push(Row { indent, node, inclusive, own: None, rounding: 0, position }, profile)
}

/// `Thread_43: worker`, or `Thread_42   DispatchQueue_1: com.apple.main-thread  (serial)`
fn thread(label: &str, process: &Thread) -> Option<Thread> {
    let rest = label.strip_prefix("Thread_").filter(|_| !label.contains("  (in "))?;
    let (rest, queue) = rest.split_once(" DispatchQueue_").unwrap_or((rest, ""));
    let (id, name) = rest.split_once(": ").unwrap_or((rest, ""));
    let queue = queue.split_once(": ").and_then(|(_, queue)| queue.split("  (").next());
    let name = Some(name.trim()).filter(|name| !name.is_empty()).or(queue).unwrap_or_default();
    let is_main = name == "Main Thread" || queue == Some("com.apple.main-thread");
    Some(Thread {
        tid: id.trim().parse().ok(),
        name: name.to_owned(),
        role: if is_main { ThreadRole::Main } else { ThreadRole::Unstated },
        ..process.clone()
    })
}

/// `parse(char*)  (in app) + 41  [0x10384b549]  parse.c:12`, where all but the name may be absent.
fn frame(label: &str, profile: &mut ProfileBuilder) -> FrameId {
    let (rest, after) = label.rsplit_once("  [0x").unwrap_or((label, ""));
    let (name, rest) = rest.rsplit_once("  (in ").unwrap_or((rest, ""));
    let module = rest.rsplit_once(')').map_or("", |(module, _)| module);
    let site = after.split_once(']').and_then(|(addresses, source)| {
        let (file, line) = source.trim().rsplit_once(':')?;
        // A row that sums several addresses names the line of only one.
        let line = if addresses.contains(',') { 0 } else { line.parse().ok()? };
        Some(Site { file, ..Site::at_line(line) })
    });
    let name = if name == "???" { "" } else { name };
    let function = profile.function(Symbol::native(name).in_module(module));
    profile.frame_at(function, site.unwrap_or_default())
}

fn add(tree: IndentedTree, title: &Title, profile: &mut ProfileBuilder) -> Result<()> {
    let time =
        title.milliseconds.map(|each| (profile.metric(Metric::TIME, Unit::Milliseconds), each));
    let samples = profile.declare(Metric::samples());
    for (key, count) in tree.finish(profile) {
        profile.add(key, &[(samples, count)])?;
        if let Some((time, each)) = time {
            profile.add(key, &[(time, count.checked_mul(each).ok_or_else(Error::overflow)?)])?;
        }
    }
    Ok(())
}
