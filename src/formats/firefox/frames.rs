//! From rows of the frame table to functions, lines, kinds and addresses.

use hashbrown::HashMap;

use super::document::{Process, Strings, Thread};
use super::location;
use super::table::{IndexTable, Key};
use crate::base::advice::Advice;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::model::{
    Address, FrameId, FrameKind, FunctionId, Mapping, ProfileBuilder, Site, Symbol,
};

/// Bits of the `flags` columns. The latest versions use them in place of `null`, and leave
/// arbitrary numbers in the cells that have no value.
mod flag {
    pub(super) const FRAME_IS_INLINED: usize = 1 << 0;
    pub(super) const FRAME_HAS_CATEGORY: usize = 1 << 2;
    pub(super) const FUNCTION_IS_JS: usize = 1 << 0;
    pub(super) const FUNCTION_HAS_RESOURCE: usize = 1 << 2;
    pub(super) const FUNCTION_HAS_SOURCE: usize = 1 << 3;
    pub(super) const HAS_LINE: usize = 1 << 4;
    pub(super) const HAS_COLUMN: usize = 1 << 5;
}

/// The `type` of a resource that is a binary.
const LIBRARY: usize = 1;
/// Garbage and cycle collection, where categories are bit masks.
const OLD_GC_CATEGORIES: [usize; 2] = [1 << 7, 1 << 8];
/// Gecko starts every stack with this label.
const ROOT_LABEL: &str = "(root)";

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) id: FrameId,
    /// `None` if the frame has no category, and so takes its caller's.
    pub(super) category: Option<FrameKind>,
    pub(super) is_root_label: bool,
}

#[derive(Clone, Copy)]
struct Function<'a> {
    id: FunctionId,
    /// Present if its name is only an address, in a binary that is known.
    address: Option<Address<'a>>,
}

/// One entry per row of the frame table; `None` where the row names no function.
pub(super) fn read(
    thread: &Thread,
    process: &Process,
    profile: &mut ProfileBuilder,
) -> Result<Vec<Option<Frame>>> {
    if thread.frames.len(Key::Func).max(thread.frames.len(Key::Location)) == 0 {
        return Ok(Vec::new());
    }
    let tables = Tables::unpack(thread, process)?;
    let key = if tables.is_processed() { Key::Func } else { Key::Location };
    let mut functions = HashMap::new();
    let mut frames = Vec::new();
    for row in 0..tables.frames.len(key) {
        let function = tables.frames.get(key, row).and_then(|index| {
            *functions.entry(index).or_insert_with(|| tables.function(index, profile))
        });
        frames.push(function.map(|function| tables.frame(row, function, profile)));
    }
    let addresses = functions.values().flatten().filter(|function| function.address.is_some());
    if process.meta.symbolicated != Some(true) {
        let message = "native code has no symbols, so each address stands as a function; \
                       `samply load` can add them for the Firefox Profiler to download";
        let is_due = addresses.count() > 0 && !has_warned(message, profile);
        profile.warn(Warning::note(message).advise(Advice::SupplySymbols).times(is_due.into()));
    }
    Ok(frames)
}

fn has_warned(message: &str, profile: &ProfileBuilder) -> bool {
    profile.so_far().warnings().iter().any(|warning| warning.message == message)
}

/// All that one thread's frames refer to.
struct Tables<'a> {
    frames: IndexTable,
    functions: IndexTable,
    resources: IndexTable,
    sources: IndexTable,
    strings: &'a Strings,
    process: &'a Process,
}

impl<'a> Tables<'a> {
    fn unpack(thread: &'a Thread, process: &'a Process) -> Result<Self> {
        let shared = &process.shared;
        Ok(Self {
            frames: thread.frames.unpack()?,
            functions: thread.functions.unpack()?,
            resources: thread.resources.unpack()?,
            sources: shared.sources.unpack()?,
            strings: if thread.strings.is_empty() { &shared.strings } else { &thread.strings },
            process,
        })
    }

    fn is_processed(&self) -> bool {
        self.frames.len(Key::Func) > 0
    }

    fn string(&self, index: Option<usize>) -> Option<&'a str> {
        self.strings.get(index?)
    }

    /// `index` is a row of the function table, or in a Gecko profile a string.
    fn function(&self, index: usize, profile: &mut ProfileBuilder) -> Option<Function<'a>> {
        let (mut symbol, library) = if self.is_processed() {
            self.processed_symbol(index)?
        } else {
            (location::symbol(self.string(Some(index))?), None)
        };
        let address = location::address(symbol.name).and_then(|value| {
            let mapping = library.or_else(|| self.process.libraries.at(value))?;
            symbol.module = &mapping.file;
            Some(Address { mapping: Some(mapping), value, ..Address::default() })
        });
        Some(Function { id: profile.function(symbol), address })
    }

    /// A row of the function table, and the binary that it is in.
    fn processed_symbol(&self, row: usize) -> Option<(Symbol<'a>, Option<&'a Mapping>)> {
        let field = |key, flag| cell(&self.functions, key, flag, row);
        let name = self.string(self.functions.get(Key::Name, row))?;
        let source = field(Key::Source, flag::FUNCTION_HAS_SOURCE)
            .and_then(|source| self.sources.get(Key::SourceName, source));
        let file = self.string(source.or(self.functions.get(Key::FileName, row))).unwrap_or("");
        let line = position(field(Key::LineNumber, flag::HAS_LINE));
        let mut symbol = if is_set(&self.functions, Key::IsJs, flag::FUNCTION_IS_JS, row) {
            Symbol::script(name, file, line)
        } else {
            Symbol::native(name).defined_at(file, line)
        };
        symbol.column = position(field(Key::ColumnNumber, flag::HAS_COLUMN));
        let binary = field(Key::Resource, flag::FUNCTION_HAS_RESOURCE)
            .filter(|&resource| self.resources.get(Key::Type, resource) == Some(LIBRARY));
        let of_binary = |key| self.resources.get(key, binary?);
        symbol.module = self.string(of_binary(Key::Name)).unwrap_or("");
        Some((symbol, of_binary(Key::Lib).and_then(|index| self.process.libraries.get(index))))
    }

    fn frame(&self, row: usize, function: Function<'_>, profile: &mut ProfileBuilder) -> Frame {
        let symbol = profile.so_far().symbol(function.id);
        let is_root_label = symbol.name == ROOT_LABEL;
        // Gecko's labels have a line, but no file for it to be in.
        let line = cell(&self.frames, Key::Line, flag::HAS_LINE, row);
        let line = position(line.filter(|_| !symbol.file.is_empty()));
        let category = self.category(row);
        let site = Site {
            inlined: is_set(&self.frames, Key::InlineDepth, flag::FRAME_IS_INLINED, row),
            kind: category.filter(|kind| !matches!(kind, FrameKind::Idle | FrameKind::Ordinary)),
            address: function.address,
            ..Site::at_line(line)
        };
        Frame { id: profile.frame_at(function.id, site), category, is_root_label }
    }

    fn category(&self, row: usize) -> Option<FrameKind> {
        let implementation = self.string(self.frames.get(Key::Implementation, row));
        if matches!(implementation, Some("baseline" | "ion")) {
            return Some(FrameKind::Jit);
        }
        let index = cell(&self.frames, Key::Category, flag::FRAME_HAS_CATEGORY, row)?;
        let Some(categories) = &self.process.meta.categories else {
            return OLD_GC_CATEGORIES.contains(&index).then_some(FrameKind::Gc);
        };
        let category = categories.get(index)?;
        let subcategory = self.frames.get(Key::Subcategory, row);
        let subcategory = subcategory.and_then(|index| category.subcategories.get(index));
        Some(match category.name.as_str() {
            "Idle" => FrameKind::Idle,
            "GC / CC" | "GC" => FrameKind::Gc,
            // Vernier means Ruby's module of that name.
            "Kernel" if !self.process.meta.is_from_vernier() => FrameKind::Kernel,
            "JIT" | "Baseline" | "Ion" | "Maglev" | "Turbofan" => FrameKind::Jit,
            _ if subcategory.is_some_and(|name| name.starts_with("JIT (")) => FrameKind::Jit,
            _ => FrameKind::Ordinary,
        })
    }
}

/// A cell, unless the row's flags say that it has no value.
fn cell(table: &IndexTable, key: Key, flag: usize, row: usize) -> Option<usize> {
    let has_value = table.get(Key::Flags, row).is_none_or(|flags| flags & flag != 0);
    table.get(key, row).filter(|_| has_value)
}

/// A fact that is a column in some versions and a flag in others.
fn is_set(table: &IndexTable, key: Key, flag: usize, row: usize) -> bool {
    let flagged = || table.get(Key::Flags, row).map(|flags| flags & flag);
    table.get(key, row).or_else(flagged).is_some_and(|value| value != 0)
}

/// A line or a column, which is zero if unknown.
fn position(number: Option<usize>) -> u32 {
    number.and_then(|number| number.try_into().ok()).unwrap_or(0)
}
