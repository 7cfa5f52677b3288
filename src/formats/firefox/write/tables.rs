//! The tables that all threads share. Their rows are the model's functions, frames and stacks.

use std::io::{self, Write};

use hashbrown::HashMap;
use serde::Serialize;
use serde_json::{Value, json};

use crate::formats::shared::timeline_json::{push_integer, to_json, write_array};
use crate::model::{Frame, FrameId, FrameKind, Id, Origin, Profile, StackId, Table};

/// The `type` of a resource that is a binary.
const LIBRARY: u8 = 1;

/// The name and the colour of each kind of frame. The first is the Profiler's default.
const CATEGORIES: [(FrameKind, &str, &str); 5] = [
    (FrameKind::Ordinary, "Other", "grey"),
    (FrameKind::Kernel, "Kernel", "orange"),
    (FrameKind::Jit, "JIT", "green"),
    (FrameKind::Gc, "GC", "purple"),
    (FrameKind::Idle, "Idle", "transparent"),
];
/// Ordinary code has a category of its own after those, since grey would hide it.
const CODE: usize = CATEGORIES.len();

pub(super) fn categories() -> Vec<Value> {
    let all = CATEGORIES.iter().map(|&(_, name, color)| (name, color)).chain([("Code", "yellow")]);
    all.map(|(name, color)| json!({"name": name, "color": color, "subcategories": ["Other"]}))
        .collect()
}

/// Distinct texts, numbered in the order in which they come.
#[derive(Default)]
struct Numbering<'a> {
    numbers: HashMap<&'a str, usize>,
    texts: Vec<&'a str>,
}

impl<'a> Numbering<'a> {
    fn number(&mut self, text: &'a str) -> usize {
        *self.numbers.entry(text).or_insert_with(|| {
            self.texts.push(text);
            self.texts.len() - 1
        })
    }

    fn number_unless_empty(&mut self, text: &'a str) -> Option<usize> {
        (!text.is_empty()).then(|| self.number(text))
    }
}

/// Writes the members `shared` and `libs`.
pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let mut strings = Numbering::default();
    let mut files = Numbering::default();
    let mut modules = Numbering::default();
    let symbols = || profile.symbols().map(|(_, symbol)| symbol);
    let known = |position: u32| (position != 0).then_some(position);

    out.write_all(b"\"shared\":{")?;
    let mut table = TableWriter::start("funcTable", profile.function_count(), out)?;
    table.column("name", symbols().map(|symbol| strings.number(symbol.bare_name())))?;
    table.column(
        "isJS",
        symbols().map(|symbol| symbol.origin != Origin::Native && !symbol.file.is_empty()),
    )?;
    table.constant("relevantForJS", "false")?;
    let resource = |module| modules.number_unless_empty(module).map_or(-1, |number| number as i64);
    table.column("resource", symbols().map(|symbol| symbol.module).map(resource))?;
    table.column("source", symbols().map(|symbol| files.number_unless_empty(symbol.file)))?;
    table.column("lineNumber", symbols().map(|symbol| known(symbol.line)))?;
    table.column("columnNumber", symbols().map(|symbol| known(symbol.column)))?;
    table.end()?;

    write_frames(profile, out)?;
    write_stacks(profile, out)?;

    let mut table = TableWriter::start("resourceTable", modules.texts.len(), out)?;
    table.column("name", modules.texts.iter().map(|module| strings.number(module)))?;
    table.column("lib", 0..modules.texts.len())?;
    table.constant("host", "null")?;
    table.column("type", modules.texts.iter().map(|_| LIBRARY))?;
    table.end()?;

    let mut table = TableWriter::start("sources", files.texts.len(), out)?;
    table.column("filename", files.texts.iter().map(|file| strings.number(file)))?;
    table.constant("uuid", "null")?;
    table.end()?;

    let no_symbols =
        json!({"length": 0, "libIndex": [], "address": [], "name": [], "functionSize": []});
    write!(
        out,
        "\"nativeSymbols\":{no_symbols},\n\"stringArray\":{}}},\n",
        to_json(&strings.texts)
    )?;
    write!(out, "\"libs\":{}", to_json(&modules.texts.iter().map(library).collect::<Vec<_>>()))
}

fn library(path: &&str) -> Value {
    let name = crate::base::text::base_name(path);
    json!({
        "name": name, "path": path, "debugName": name, "debugPath": path,
        "breakpadId": "", "codeId": null, "arch": "",
    })
}

fn write_frames(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let frames = || profile.frames.values();
    let category = |frame: &Frame| match frame.kind {
        FrameKind::Ordinary => Some(CODE),
        kind => CATEGORIES.iter().position(|&(known, ..)| known == kind),
    };
    // A line of another file would be taken for one of the function's own.
    let line = |(id, frame): (FrameId, &Frame)| {
        (frame.line != 0 && profile.site(id).file.is_empty()).then_some(frame.line)
    };
    let mut table = TableWriter::start("frameTable", profile.frames.len(), out)?;
    table.column("func", frames().map(|frame| frame.function.index()))?;
    table.column("category", frames().map(category))?;
    table.column("line", profile.frames.iter().map(line))?;
    table.column("inlineDepth", inline_depths(profile).values())?;
    for (key, cell) in [
        ("subcategory", "0"),
        ("address", "-1"),
        ("nativeSymbol", "null"),
        ("innerWindowID", "0"),
        ("column", "null"),
    ] {
        table.constant(key, cell)?;
    }
    table.end()
}

/// How many inlined frames each frame is deep, on the last stack that has it.
fn inline_depths(profile: &Profile) -> Table<FrameId, u32> {
    let mut depths = Table::filled(0, profile.frames.len());
    if profile.frames.values().any(|frame| frame.inlined) {
        profile.stacks.derive(0, |above, frame| {
            depths[frame] = if profile.frames[frame].inlined { above + 1 } else { 0 };
            depths[frame]
        });
    }
    depths
}

fn write_stacks(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let nodes = || profile.stacks.iter().map(|(_, node)| node);
    write!(out, "\"stackTable\":{{\"length\":{},", profile.stacks.len() - 1)?;
    write_array(out, "frame", nodes(), |text, node| push_integer(text, node.frame.index()))?;
    out.write_all(b",\n")?;
    write_array(out, "prefix", nodes(), |text, node| match node.parent {
        StackId::ROOT => text.extend_from_slice(b"null"),
        parent => push_integer(text, parent.index() - 1),
    })?;
    out.write_all(b"},\n")
}

/// Writes one table, which is an object of columns and their length.
struct TableWriter<'a> {
    out: &'a mut dyn Write,
    length: usize,
}

impl<'a> TableWriter<'a> {
    fn start(name: &str, length: usize, out: &'a mut dyn Write) -> io::Result<Self> {
        write!(out, "\"{name}\":{{\"length\":{length}")?;
        Ok(Self { out, length })
    }

    fn column(&mut self, key: &str, cells: impl IntoIterator<Item: Serialize>) -> io::Result<()> {
        self.out.write_all(b",\n")?;
        write_array(self.out, key, cells, |text, cell| {
            serde_json::to_writer(text, &cell).expect("memory takes any JSON");
        })
    }

    fn constant(&mut self, key: &str, cell: &str) -> io::Result<()> {
        self.out.write_all(b",\n")?;
        write_array(self.out, key, 0..self.length, |text, _| {
            text.extend_from_slice(cell.as_bytes())
        })
    }

    fn end(self) -> io::Result<()> {
        self.out.write_all(b"},\n")
    }
}
