//! The first pass over a trace, which finds the managed method at each address and time.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use hashbrown::HashMap;

use super::blocks::{self, Kind, Next};
use super::cursor::Cursor;
use super::events::{Event, Events};
use super::header::{Header, Version};
use super::metadata::{Meaning, Metadata, Source};
use crate::base::error::Result;
use crate::base::limits::NameBudget;
use crate::formats::shared::code_map::{CodeMap, extent};
use crate::input::Input;
use crate::model::{FrameId, ProfileBuilder, Symbol};

/// One body of a method. There is another for each time that the method was compiled.
struct Body {
    /// When the event was written.
    ticks: u64,
    /// Whether that is also when the body came to be.
    is_new: bool,
    addresses: Range<u64>,
    module: u64,
    name: String,
}

/// What has to be known of a trace before its samples are read.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) sources: BTreeSet<Source>,
    bodies: Vec<Body>,
    /// The path of each module.
    modules: HashMap<u64, String>,
    /// The bytes of names that have yet to be charged to the budget.
    new_bytes: usize,
}

impl Survey {
    /// Damage is passed over, since the second pass meets it too.
    pub(super) fn of(input: &mut Input, profile: &ProfileBuilder) -> Result<Self> {
        let version = Header::read(input)?.version;
        let mut survey = Self::default();
        let mut metadata = Metadata::default();
        while let Next::Block(block) = blocks::next(input, version)? {
            let known = metadata.len();
            match block.kind {
                Kind::Metadata => metadata.read_block(block.body, version),
                Kind::Events => survey.read_events(block.body, version, &metadata),
                _ => None,
            };
            let metadata_bytes = (metadata.len() - known) * 2 * size_of::<(u32, Meaning)>();
            profile.budget().hold(metadata_bytes + std::mem::take(&mut survey.new_bytes))?;
        }
        // The checksum of a compressed pipe comes last, and only this pass can see it.
        while let count @ 1.. = input.peek(1)?.len() {
            input.advance(count);
        }
        Ok(survey)
    }

    fn read_events(
        &mut self,
        body: Cursor<'_>,
        version: Version,
        metadata: &Metadata,
    ) -> Option<()> {
        let mut events = Events::of(body, version)?;
        while !events.is_empty() {
            let event = events.next()?;
            match metadata.meaning(event.metadata_id)? {
                Meaning::Weight(source) => _ = self.sources.insert(source),
                Meaning::MethodLoad => _ = self.add_body(event, true),
                Meaning::MethodListed => _ = self.add_body(event, false),
                Meaning::Module => _ = self.add_module(event.payload),
                Meaning::Process(_) | Meaning::Other => {}
            }
        }
        Some(())
    }

    fn add_body(&mut self, event: &Event<'_>, is_new: bool) -> Option<()> {
        let mut payload = event.payload;
        let _method = payload.u64()?;
        let module = payload.u64()?;
        let addresses = extent(payload.u64()?, payload.u32()?.into());
        let _token_and_flags = payload.u64()?;
        let class = payload.utf16()?;
        let method = payload.utf16()?;
        let name = if class.is_empty() { method } else { format!("{class}.{method}") };
        self.new_bytes += name.len() + 2 * size_of::<Body>();
        self.bodies.push(Body { ticks: event.ticks, is_new, addresses, module, name });
        Some(())
    }

    fn add_module(&mut self, mut payload: Cursor<'_>) -> Option<()> {
        let module = payload.u64()?;
        let _assembly_and_flags = payload.take(16)?;
        let path = payload.utf16()?;
        self.new_bytes += path.len() + 2 * size_of::<(u64, String)>();
        self.modules.insert(module, path);
        Some(())
    }

    pub(super) fn into_methods(mut self, profile: &mut ProfileBuilder) -> Result<Methods> {
        let has_rundown = self.bodies.iter().any(|body| !body.is_new);
        let mut methods = Methods { has_rundown, ..Methods::default() };
        let names = NameBudget::default();
        // Where an address was used twice, the earlier body is put in last, and so stands.
        self.bodies.sort_by_key(|body| Reverse(body.ticks));
        for Body { ticks, is_new, addresses, module, name } in self.bodies {
            let module = self.modules.get(&module).map_or("", String::as_str);
            names.spend(module.len())?;
            let frame = profile.frame(Symbol::native(&name).in_module(module));
            methods.code.insert(addresses.clone(), frame);
            if is_new {
                methods.changes.push((ticks, addresses, frame));
            }
        }
        Ok(methods)
    }
}

/// The managed methods at one moment of the trace.
#[derive(Default)]
pub(super) struct Methods {
    code: CodeMap<FrameId>,
    /// The bodies that are yet to be loaded, latest first, each with its time.
    changes: Vec<(u64, Range<u64>, FrameId)>,
    /// Whether the trace names methods other than those that were compiled while it ran.
    pub(super) has_rundown: bool,
}

impl Methods {
    #[inline]
    pub(super) fn find(&self, address: u64) -> Option<FrameId> {
        self.code.find(address).copied()
    }

    /// Moves on in time, and says whether any address has changed its method.
    #[inline]
    pub(super) fn advance_to(&mut self, now: u64) -> bool {
        let mut has_changed = false;
        while let Some((_, addresses, frame)) = self.changes.pop_if(|(ticks, ..)| *ticks <= now) {
            has_changed |= [addresses.start, addresses.end.saturating_sub(1)]
                .iter()
                .any(|&address| self.find(address) != Some(frame));
            self.code.insert(addresses, frame);
        }
        has_changed
    }
}
