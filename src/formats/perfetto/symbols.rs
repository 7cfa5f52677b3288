//! Making frames, and the symbols that were looked up after the recording and added to its end.

use hashbrown::HashMap;

use super::proto::{Line, ModuleSymbols};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::text::from_bytes;
use crate::model::{FrameId, ProfileBuilder, Site, Symbol};

#[derive(Default)]
pub(super) struct Symbols {
    /// By module and then by address.
    modules: HashMap<Vec<u8>, HashMap<u64, Vec<Line>>>,
}

/// A module is known by its build id, or else by its path, which has no first slash in some traces.
fn identity<'a>(path: &'a [u8], build_id: &'a [u8]) -> &'a [u8] {
    if build_id.is_empty() { path.strip_prefix(b"/").unwrap_or(path) } else { build_id }
}

impl Symbols {
    pub(super) fn learn(&mut self, module: ModuleSymbols, budget: &Budget) -> Result<()> {
        let identity = identity(&module.path, &module.build_id);
        budget.hold(size_of::<ModuleSymbols>() + identity.len())?;
        let addresses = self.modules.entry(identity.to_vec()).or_default();
        for symbols in module.address_symbols.into_iter().filter(|it| !it.lines.is_empty()) {
            for line in &symbols.lines {
                budget
                    .hold(size_of::<Line>() + line.function_name.len() + line.source_file.len())?;
            }
            addresses.insert(symbols.address, symbols.lines);
        }
        Ok(())
    }

    /// Innermost first.
    pub(super) fn lines_at(&self, path: &[u8], build_id: &[u8], address: u64) -> Option<&[Line]> {
        self.modules.get(identity(path, build_id))?.get(&address).map(Vec::as_slice)
    }
}

/// The frame for a line of a call stack.
pub(super) fn code_frame(
    line: &Line,
    module: &str,
    inlined: bool,
    profile: &mut ProfileBuilder,
) -> FrameId {
    let name = from_bytes(&line.function_name);
    let file = from_bytes(&line.source_file);
    let function = profile.function(Symbol::of_any_language(&name, &file, 0).in_module(module));
    profile.frame_at(function, Site { inlined, ..Site::at_line(line.line_number) })
}

/// The frame for a span's name.
pub(super) fn span_frame(name: &[u8], profile: &mut ProfileBuilder) -> FrameId {
    profile.frame(Symbol::as_written(&from_bytes(name)))
}
