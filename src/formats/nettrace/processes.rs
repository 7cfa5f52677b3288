//! The processes of `dotnet-trace collect-linux`, which samples a whole machine. It lists each
//! mapping, with the symbols that were sampled, before the samples in it.

use hashbrown::HashMap;

use super::cursor::Cursor;
use super::metadata::ProcessEvent;
use crate::formats::shared::code_map::CodeMap;
use crate::model::{FrameId, ProfileBuilder, Symbol, UNKNOWN};

#[derive(Default)]
pub(super) struct Process {
    pub(super) name: String,
    /// The path of each mapping, by its id.
    paths: HashMap<u64, String>,
    /// The frame for code that has no symbol.
    mappings: CodeMap<FrameId>,
    symbols: CodeMap<FrameId>,
}

impl Process {
    pub(super) fn find(&self, address: u64) -> Option<FrameId> {
        self.symbols.find(address).or_else(|| self.mappings.find(address)).copied()
    }

    /// `None` if the payload is damaged.
    pub(super) fn take(
        &mut self,
        event: ProcessEvent,
        mut payload: Cursor<'_>,
        profile: &mut ProfileBuilder,
    ) -> Option<()> {
        let id = payload.varint()?;
        let inclusive_range =
            |payload: &mut Cursor<'_>| Some(payload.varint()?..payload.varint()?.saturating_add(1));
        match event {
            ProcessEvent::Start => {
                *self = Self { name: payload.short_utf8()?.into(), ..Self::default() };
            }
            ProcessEvent::Mapping => {
                let addresses = inclusive_range(&mut payload)?;
                let _file_offset = payload.varint()?;
                let path = payload.short_utf8()?;
                self.symbols.clear(addresses.clone());
                let frame = profile.frame(Symbol::native(UNKNOWN).in_module(&path));
                self.mappings.insert(addresses, frame);
                self.paths.insert(id, path.into());
            }
            ProcessEvent::Unmapping => self.symbols.clear(inclusive_range(&mut payload)?),
            ProcessEvent::Symbol => {
                let path = self.paths.get(&payload.varint()?).map_or("", String::as_str);
                let addresses = inclusive_range(&mut payload)?;
                let name = payload.short_utf8()?;
                let frame = match managed_method(&name) {
                    Some((assembly, name)) => {
                        profile.frame(Symbol::native(&name).in_module(assembly))
                    }
                    None => profile.frame(Symbol::native(&name).in_module(path)),
                };
                self.symbols.insert(addresses, frame);
            }
        }
        Some(())
    }
}

/// The assembly and the name in a line of the runtime's perf map, which also has the method's tier:
/// `instance int32 [Shop] Shop.Cart::Total(int32)[OptimizedTier1]`.
fn managed_method(symbol: &str) -> Option<(&str, String)> {
    let (before, after) = symbol.split_once("::")?;
    let (result_and_assembly, class) = before.rsplit_once("] ")?;
    let (_, assembly) = result_and_assembly.rsplit_once(" [")?;
    let (method, _) = after.split_once('(')?;
    Some((assembly, format!("{class}.{method}"))).filter(|_| !assembly.contains(' '))
}
