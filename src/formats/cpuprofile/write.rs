//! Writing the tree of calls, and then the samples of each thread in turn.

use std::collections::BTreeMap;
use std::io::{self, Write};

use hashbrown::HashMap;

use crate::analysis::spans::{CallId, CallPaths, Layout, Order};
use crate::base::error::Result;
use crate::formats::api::Job;
use crate::formats::shared::timeline_json::{
    self as json, Carrier, Provenance, push_decimal, push_integer, to_json, write_array,
};
use crate::model::{Children, FunctionId, Id, Profile, Symbol, Table, id, labels};

/// Microseconds are written with three decimal places.
const PLACES: u32 = 3;

id!(
    /// The default id is the root. The file's ids are one higher.
    NodeId
);

/// What a node of the file stands for.
#[derive(Clone, Copy, Default)]
struct Node {
    parent: NodeId,
    /// A place among the call frames: those of the functions, and then those of the roots.
    call_frame: usize,
    /// The nanoseconds spent in the node itself.
    own: i64,
}

/// A stretch of time in one node.
struct Sample {
    node: NodeId,
    line: u32,
    nanoseconds: i64,
}

#[derive(Default)]
struct Tree {
    nodes: Table<NodeId, Node>,
    call_frames: Vec<String>,
    samples: Vec<Sample>,
}

pub(super) fn write(job: &mut Job<'_>) -> Result<()> {
    let profile = job.profile;
    let layout = Layout::of(profile, job.options.aggregate)?;
    let mut losses: Vec<String> = json::made_up_length(profile).into_iter().collect();
    let has_several_threads = layout.threads().nth(1).is_some();
    if has_several_threads {
        losses.push(
            "the format has one thread, so each follows the last under a root of its own"
                .to_owned(),
        );
    }
    let tree = Tree::of(profile, &layout, has_several_threads);
    let total: i64 = tree.samples.iter().map(|sample| sample.nanoseconds).sum();
    let is_gapless = |thread| layout.spans(thread).last().is_none_or(|last| last.end == total);
    let order = match layout.order {
        Order::RealTimes if !layout.has_real_spans() || !layout.threads().all(is_gapless) => {
            Order::Sequence
        }
        order => order,
    };
    json::warn_of(losses, order, job);
    Provenance::write(job, Carrier::Time, order)?;

    let out = &mut *job.out;
    tree.write_nodes(out)?;
    let mut times = b",\n\"startTime\":0,\"endTime\":".to_vec();
    push_decimal(&mut times, total, PLACES);
    out.write_all(&times)?;
    out.write_all(b",\n")?;
    write_array(out, "samples", &tree.samples, |text, it| push_integer(text, it.node.index() + 1))?;
    out.write_all(b",\n")?;
    // A delta comes before its sample.
    let lengths = tree.samples.iter().map(|sample| sample.nanoseconds);
    let deltas = std::iter::once(0).chain(lengths).take(tree.samples.len());
    write_array(out, "timeDeltas", deltas, |text, delta| push_decimal(text, delta, PLACES))?;
    if tree.samples.iter().any(|sample| sample.line != 0) {
        out.write_all(b",\n")?;
        write_array(out, "lines", &tree.samples, |text, sample| push_integer(text, sample.line))?;
    }
    Ok(out.write_all(b"}\n")?)
}

impl Tree {
    fn of(profile: &Profile, layout: &Layout, has_thread_roots: bool) -> Self {
        let mut scripts = HashMap::new();
        let call_frames = profile.symbols().map(|(_, it)| call_frame(&it, &mut scripts)).collect();
        let mut tree = Self { call_frames, ..Self::default() };
        let root = tree.add_root("(root)", NodeId::default());
        let paths = CallPaths::of(profile);
        let names = labels::of_threads(profile);
        // The node of each call, and the root under which that holds.
        let mut known: Table<CallId, Option<(NodeId, NodeId)>> =
            Table::filled(None, paths.calls.len());
        let mut entering = Vec::new();
        for thread in layout.threads() {
            let base = if has_thread_roots { tree.add_root(&names[thread], root) } else { root };
            known[CallId::default()] = Some((base, base));
            for span in layout.spans(thread) {
                let mut call = paths.of_stacks[span.stack];
                let mut node = loop {
                    match known[call] {
                        Some((node, under)) if under == base => break node,
                        _ => entering.push(call),
                    }
                    call = paths.calls[call].0;
                };
                while let Some(call) = entering.pop() {
                    let function: FunctionId = profile.leaf_function(paths.calls[call].1);
                    node = tree.nodes.push(Node {
                        parent: node,
                        call_frame: function.index(),
                        own: 0,
                    });
                    known[call] = Some((node, base));
                }
                let frame = profile.stacks.node(span.stack).frame;
                // A line of another file would be taken for one of the function's own.
                let is_own_file = profile.site(frame).file.is_empty();
                let line = if is_own_file { profile.frames[frame].line } else { 0 };
                let nanoseconds = span.end - span.start;
                tree.nodes[node].own += nanoseconds;
                tree.samples.push(Sample { node, line, nanoseconds });
            }
        }
        // Speedscope ends a profile at its last sample, and would give that one no time.
        let closing = tree.samples.last().map(|last| Sample { nanoseconds: 0, ..*last });
        tree.samples.extend(closing);
        tree
    }

    fn add_root(&mut self, name: &str, parent: NodeId) -> NodeId {
        self.call_frames.push(call_frame(&Symbol::native(name), &mut HashMap::new()));
        self.nodes.push(Node { parent, call_frame: self.call_frames.len() - 1, own: 0 })
    }

    /// Viewers share the time out by hits, so a hit is the longest time that divides every sample.
    fn write_nodes(&self, out: &mut dyn Write) -> io::Result<()> {
        let hit = self.samples.iter().fold(0, |hit, it| common_divisor(hit, it.nanoseconds)).max(1);
        let mut ticks: BTreeMap<(NodeId, u32), i64> = BTreeMap::new();
        for sample in self.samples.iter().filter(|sample| sample.line != 0) {
            *ticks.entry((sample.node, sample.line)).or_default() += sample.nanoseconds / hit;
        }
        let mut ticks = ticks.into_iter().peekable();
        let links = self.nodes.iter().skip(1).map(|(id, node)| (node.parent, id));
        let children = Children::new(self.nodes.len(), links);
        write_array(out, "nodes", self.nodes.iter(), |text, (id, node)| {
            text.extend_from_slice(b"\n{\"id\":");
            push_integer(text, id.index() + 1);
            text.extend_from_slice(self.call_frames[node.call_frame].as_bytes());
            push_integer(text, node.own / hit);
            push_list(text, ",\"children\":[", children.of(id), |text, child| {
                push_integer(text, child.index() + 1);
            });
            let own_ticks = std::iter::from_fn(|| ticks.next_if(|((node, _), _)| *node == id));
            push_list(text, ",\"positionTicks\":[", own_ticks, |text, ((_, line), ticks)| {
                text.extend_from_slice(format!("{{\"line\":{line},\"ticks\":{ticks}}}").as_bytes());
            });
            text.push(b'}');
        })
    }
}

/// Appends a member that is a list, unless the list is empty.
fn push_list<T>(
    text: &mut Vec<u8>,
    opening: &str,
    items: impl IntoIterator<Item = T>,
    push: impl Fn(&mut Vec<u8>, T),
) {
    let mut is_open = false;
    for item in items {
        text.extend_from_slice(if is_open { "," } else { opening }.as_bytes());
        is_open = true;
        push(text, item);
    }
    text.extend(is_open.then_some(b']'));
}

/// The text of a node between its id and its hit count. Native code without a source file has its
/// module for a URL, which keeps namesakes apart.
fn call_frame<'a>(symbol: &Symbol<'a>, scripts: &mut HashMap<&'a str, usize>) -> String {
    let url = if symbol.file.is_empty() { symbol.module } else { symbol.file };
    let next = scripts.len() + 1;
    let script = if url.is_empty() { 0 } else { *scripts.entry(url).or_insert(next) };
    format!(
        ",\"callFrame\":{{\"functionName\":{},\"scriptId\":\"{script}\",\"url\":{},\
         \"lineNumber\":{},\"columnNumber\":{}}},\"hitCount\":",
        to_json(symbol.bare_name()),
        to_json(url),
        i64::from(symbol.line) - 1,
        i64::from(symbol.column) - 1,
    )
}

fn common_divisor(mut first: i64, mut second: i64) -> i64 {
    while first != 0 {
        (first, second) = (second % first, first);
    }
    second
}
