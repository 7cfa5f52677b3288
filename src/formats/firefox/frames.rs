//! From rows of the frame table to functions, lines and kinds.

use hashbrown::HashMap;

use super::document::{Process, Thread};
use super::location;
use super::table::{Key, Table};
use crate::base::error::Result;
use crate::base::limits;
use crate::model::{FrameKind, FunctionId, ProfileBuilder, Symbol};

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

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) function: FunctionId,
    pub(super) line: u32,
    pub(super) inlined: bool,
    /// `None` if the frame has no category, and so takes its caller's.
    pub(super) category: Option<FrameKind>,
}

/// One entry per row of the frame table; `None` where the row names no function.
pub(super) fn read(
    thread: &Thread,
    process: &Process,
    profile: &mut ProfileBuilder,
) -> Result<Vec<Option<Frame>>> {
    let tables = Tables { thread, process };
    let table = &thread.frame_table;
    let key = if thread.func_table.is_some() { Key::Func } else { Key::Location };
    let mut functions = HashMap::new();
    // Any number of functions may refer to one long string.
    let mut text_bytes = 0;
    let mut frames = Vec::new();
    for row in 0..table.len(key) {
        let function = table.index(key, row).and_then(|index| {
            *functions.entry(index).or_insert_with(|| {
                let symbol = tables.symbol(index)?;
                text_bytes += symbol.text_bytes();
                Some(profile.function(symbol))
            })
        });
        limits::NAME_BYTES.check(text_bytes)?;
        frames.push(function.map(|function| {
            // Gecko's labels have a line, but no file for it to be in.
            let has_file = !profile.so_far().symbol(function).file.is_empty();
            Frame {
                function,
                line: position(cell(table, Key::Line, flag::HAS_LINE, row).filter(|_| has_file)),
                inlined: is_set(table, Key::InlineDepth, flag::FRAME_IS_INLINED, row),
                category: tables.category(row),
            }
        }));
    }
    Ok(frames)
}

struct Tables<'a> {
    thread: &'a Thread,
    process: &'a Process,
}

impl<'a> Tables<'a> {
    fn string(&self, index: Option<usize>) -> Option<&'a str> {
        let own = &self.thread.string_array;
        let strings = if own.is_empty() { &self.process.shared.string_array } else { own };
        strings.get(index?)?.as_deref()
    }

    /// `index` is a row of the function table, or in a Gecko profile a string.
    fn symbol(&self, index: usize) -> Option<Symbol<'a>> {
        let Some(functions) = &self.thread.func_table else {
            return Some(location::symbol(self.string(Some(index))?, &self.process.libs));
        };
        let field = |key, flag| cell(functions, key, flag, index);
        let name = self.string(functions.index(Key::Name, index))?;
        let source = field(Key::Source, flag::FUNCTION_HAS_SOURCE)
            .and_then(|source| self.process.shared.sources.index(Key::SourceName, source));
        let file =
            self.string(source.or(functions.index(Key::FileName, index))).unwrap_or_default();
        let line = position(field(Key::LineNumber, flag::HAS_LINE));
        let resources = &self.thread.resource_table;
        let library = field(Key::Resource, flag::FUNCTION_HAS_RESOURCE)
            .filter(|&resource| resources.index(Key::Type, resource) == Some(LIBRARY))
            .and_then(|resource| self.string(resources.index(Key::Name, resource)));
        let symbol = if is_set(functions, Key::IsJs, flag::FUNCTION_IS_JS, index) {
            Symbol::script(name, file, line)
        } else {
            Symbol::native(name).defined_at(file, line)
        };
        let column = position(field(Key::ColumnNumber, flag::HAS_COLUMN));
        Some(Symbol { column, ..symbol.in_module(library.unwrap_or_default()) })
    }

    fn category(&self, row: usize) -> Option<FrameKind> {
        let table = &self.thread.frame_table;
        if matches!(self.string(table.index(Key::Implementation, row)), Some("baseline" | "ion")) {
            return Some(FrameKind::Jit);
        }
        let index = cell(table, Key::Category, flag::FRAME_HAS_CATEGORY, row)?;
        let Some(categories) = &self.process.meta.categories else {
            return OLD_GC_CATEGORIES.contains(&index).then_some(FrameKind::Gc);
        };
        let category = categories.get(index)?;
        let subcategory =
            table.index(Key::Subcategory, row).and_then(|at| category.subcategories.get(at));
        Some(match category.name.as_str() {
            "Idle" => FrameKind::Idle,
            "GC / CC" | "GC" => FrameKind::Gc,
            "Kernel" => FrameKind::Kernel,
            "JIT" | "Baseline" | "Ion" | "Maglev" | "Turbofan" => FrameKind::Jit,
            _ if subcategory.is_some_and(|name| name.starts_with("JIT (")) => FrameKind::Jit,
            _ => FrameKind::Ordinary,
        })
    }
}

/// A cell, unless the row's flags say that it has no value.
fn cell(table: &Table, key: Key, flag: usize, row: usize) -> Option<usize> {
    table.index(key, row).filter(|_| table.index(Key::Flags, row).is_none_or(|set| set & flag != 0))
}

/// A fact that is a column in some versions and a flag in others.
fn is_set(table: &Table, key: Key, flag: usize, row: usize) -> bool {
    let flagged = || table.index(Key::Flags, row).map(|set| set & flag);
    table.index(key, row).or_else(flagged).is_some_and(|value| value != 0)
}

fn position(number: Option<usize>) -> u32 {
    number.and_then(|number| number.try_into().ok()).unwrap_or(0)
}
