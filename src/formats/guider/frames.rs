//! Functions and backtraces, as Guider writes them.

use super::title::Code;
use crate::base::error::Result;
use crate::base::text::base_name;
use crate::input::number;
use crate::model::{FrameId, FrameKind, ProfileBuilder, Site, StackId, Symbol};

/// A frame, and how many times in a row it is on the stack.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    frame: FrameId,
    length: usize,
}

impl Run {
    pub(super) fn once(frame: FrameId) -> Self {
        Self { frame, length: 1 }
    }
}

/// `<- fib[/srv/till] * 6 <- main[/srv/till]`, innermost first.
pub(super) fn parse_backtrace(text: &str, code: Code, profile: &mut ProfileBuilder) -> Vec<Run> {
    let labels = text.trim().trim_start_matches("<-").split(" <-").map(str::trim);
    let run = |label: &str| {
        let repeated = label
            .rsplit_once(" * ")
            .and_then(|(label, length)| Some((label, number::integer(length.as_bytes())?)));
        let (label, length) = repeated.unwrap_or((label, 1));
        let (name, path) = split_path(label);
        Run { frame: frame(name, path, code, profile), length }
    };
    labels.filter(|&label| !["", "None", "??"].contains(&label)).map(run).collect()
}

/// The stack made of runs that come innermost first.
pub(super) fn stack_of<'a>(
    runs: impl DoubleEndedIterator<Item = &'a Run> + Clone,
    profile: &mut ProfileBuilder,
) -> Result<StackId> {
    // A few bytes can stand for any number of repeats, so those count as if they were spelled out.
    let repeats =
        runs.clone().map(|run| run.length.saturating_sub(1)).fold(0, usize::saturating_add);
    profile.budget().hold(repeats.saturating_mul(size_of::<Run>()))?;
    let frames = runs.rev().flat_map(|run| std::iter::repeat_n(run.frame, run.length));
    Ok(profile.extend_stack(StackId::ROOT, frames))
}

/// `fib[/srv/till]`, `fib [/srv/till]`, `now[[vdso]]`, or a name alone.
pub(super) fn split_path(label: &str) -> (&str, &str) {
    let Some(inner) = label.strip_suffix(']') else {
        // A line that was cut at the terminal's width may end in part of a path.
        return (label.rsplit_once("[/").map_or(label, |(name, _)| name.trim_end()), "");
    };
    let mut depth = 1_usize;
    let opening = inner.rmatch_indices(['[', ']']).find(|&(_, bracket)| {
        depth = if bracket == "]" { depth + 1 } else { depth - 1 };
        depth == 0
    });
    match opening {
        Some((at @ 1.., _)) if at + 1 < inner.len() => (inner[..at].trim_end(), &inner[at + 1..]),
        _ => (label, ""),
    }
}

pub(super) fn frame(name: &str, path: &str, code: Code, profile: &mut ProfileBuilder) -> FrameId {
    let [name, path] = [name, path].map(|text| if text == "??" { "" } else { text });
    let is_script = code == Code::Python && !is_binary(path);
    let symbol = if is_script {
        Symbol::script(name, path, 0)
    } else {
        Symbol::native(name).in_module(path)
    };
    let function = profile.function(symbol);
    let kind = if name.starts_with("WAIT{") || name.starts_with("WAIT(") {
        Some(FrameKind::Idle)
    } else if path == "JIT" {
        Some(FrameKind::Jit)
    } else {
        (code == Code::Kernel).then_some(FrameKind::Kernel)
    };
    profile.frame_at(function, Site { kind, ..Site::default() })
}

/// Among Python's frames are those of its own program and of libraries. A script may be named anything.
fn is_binary(path: &str) -> bool {
    let name = base_name(path);
    let is_interpreter = name.starts_with("python") && !name.ends_with(".py");
    is_interpreter || name.ends_with(".so") || name.contains(".so.") || name.contains("vdso")
}
