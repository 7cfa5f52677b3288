//! What the page says before its data: the title, the palette, and which way up it is drawn.

use crate::formats::shared::indented_tree::Node;
use crate::model::{FrameKind, Measure, Metric, ProfileBuilder, Site, Symbol, Thread, Unit};

/// What a colour stands for. Versions differ in the order of the palette, but not in its colours.
#[derive(Clone, Copy, PartialEq)]
enum Code {
    Interpreted,
    Compiled,
    Inlined,
    Kernel,
    Native,
}

/// What the page says of the order of its stacks.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Drawing {
    #[default]
    Upright,
    /// Callees stand at the base. Versions 2 and 3 say so.
    Reversed,
    /// Version 4 says only that it hangs from the top, as after `--reverse` or `--inverted` alone.
    Icicle,
    /// Version 4 says that it stands, as after neither of those options or both.
    Standing,
}

#[derive(Default)]
pub(super) struct Page {
    title: String,
    palette: Vec<Code>,
    pub(super) drawing: Drawing,
}

impl Page {
    pub(super) fn read_line(&mut self, text: &str) {
        if let Some((_, title)) = text.strip_prefix("<h1").and_then(|rest| rest.split_once('>')) {
            title.trim_end_matches("</h1>").clone_into(&mut self.title);
        } else if let Some(color) = text.strip_prefix("[0x").filter(|_| self.palette.len() < 8) {
            self.palette.push(match color.get(..6) {
                Some("b2e1b2") => Code::Interpreted,
                Some("50e150" | "cce880") => Code::Compiled,
                Some("50cccc" | "50bebe") => Code::Inlined,
                Some("e17d00") => Code::Kernel,
                _ => Code::Native,
            });
        } else if let Some(("let" | "var", declaration)) = text.split_once(' ') {
            self.drawing = match (declaration.split(' ').next(), declaration.ends_with("true;")) {
                (Some("reverse"), true) => Drawing::Reversed,
                (Some("inverted"), true) => Drawing::Icicle,
                (Some("inverted"), false) => Drawing::Standing,
                _ => self.drawing,
            };
        }
    }

    /// The metric, if the title is the profiler's own. It has the name that it would have in JFR.
    pub(super) fn stated_metric(&self) -> Option<Metric> {
        let samples = |name| Metric::new(name, Unit::Count, Measure::Samples);
        let time = |name, measure| Metric::new(name, Unit::Nanoseconds, measure);
        Some(match self.title.as_str() {
            "CPU profile" => Metric::samples(),
            "Wall clock profile" => samples("wall_samples"),
            "Allocation profile" => samples("alloc_samples"),
            "Lock profile" => samples("lock_samples"),
            // `--total` adds the unit.
            "CPU profile (ns)" => time("cpu_time", Measure::CpuTime),
            "Wall clock profile (ns)" => time("wall_time", Measure::WallTime),
            "Lock profile (ns)" => time("lock_time", Measure::Waiting),
            "Allocation profile (bytes)" => {
                Metric::new("alloc_space", Unit::Bytes, Measure::Allocation)
            }
            title if title.ends_with(" (ns)") => time(Metric::TIME, Measure::Unstated),
            title if title.ends_with(" (bytes)") => {
                Metric::new("size", Unit::Bytes, Measure::Unstated)
            }
            _ => return None,
        })
    }

    pub(super) fn node(
        &self,
        name: &str,
        color: usize,
        has_tiers: bool,
        profile: &mut ProfileBuilder,
    ) -> Node {
        if let Some(thread) = thread(name) {
            return Node::Thread(profile.thread(thread));
        }
        // In these profiles two of the colours also mark the class that was allocated or locked.
        let has_classes = self.title.starts_with("Allocation") || self.title.starts_with("Lock");
        let code = self.palette.get(color).copied().unwrap_or(Code::Native);
        let kind = match code {
            Code::Kernel if !has_classes => Some(FrameKind::Kernel),
            Code::Compiled | Code::Inlined => Some(FrameKind::Jit),
            _ => None,
        };
        let inlined = code == Code::Inlined && !has_tiers && !has_classes;
        let name = if code == Code::Native { name.to_owned() } else { dotted(name) };
        let function = profile.function(Symbol::native(&name));
        Node::Frame(profile.frame_at(function, Site { kind, inlined, ..Site::default() }))
    }
}

/// `[worker tid=7016]` or `[tid=7016]`
fn thread(label: &str) -> Option<Thread> {
    let (name, id) = label.strip_prefix('[')?.strip_suffix(']')?.rsplit_once("tid=")?;
    let tid = Some(id.parse().ok()?);
    let is_word = name.is_empty() || name.ends_with(' ');
    is_word.then(|| Thread { tid, ..Thread::named(name.trim_end()) })
}

/// Spells `java/lang/Thread.run` as the JVM's other profilers do. The converter takes any name with
/// a slash for Java's, so one with a space or a path in it stays as it is.
fn dotted(name: &str) -> String {
    let (method, signature) = name.split_at(name.find('(').unwrap_or(name.len()));
    let is_path = method.contains(' ') || method.starts_with(['/', '.']);
    if is_path { name.to_owned() } else { method.replace('/', ".") + signature }
}
