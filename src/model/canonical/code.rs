//! The tables that describe code: functions, frames, and the texts and addresses that they use.

use super::text_order;
use super::used::Used;
use crate::model::children::Children;
use crate::model::mapping::{AddressId, Mapping, MappingId, StoredAddress};
use crate::model::profile::Profile;
use crate::model::renumbering::Renumbering;
use crate::model::strings::Strings;
use crate::model::symbol::{Frame, FrameId, Function, FunctionId};
use crate::model::table::Table;

/// A copy of those tables, in order and with only the functions and frames that are used.
pub(super) struct Code {
    strings: Strings,
    functions: Table<FunctionId, Function>,
    frames: Table<FrameId, Frame>,
    mappings: Table<MappingId, Mapping>,
    addresses: Table<AddressId, StoredAddress>,
    new_ids: NewIds,
}

/// The new id of each old row. That of an unused row means nothing.
pub(super) struct NewIds {
    pub(super) functions: Table<FunctionId, FunctionId>,
    pub(super) frames: Table<FrameId, FrameId>,
}

impl Code {
    pub(super) fn sorted(old: &Profile, used: &Used) -> Self {
        let names: Table<FunctionId, &[u8]> =
            old.functions.values().map(|function| old.strings.bytes(function.name)).collect();
        let by_symbol = text_order::sorted(
            used.functions.marked(),
            |id| names[id],
            |a, b| old.symbol(a).cmp(&old.symbol(b)),
        );
        drop(names);
        let functions = Renumbering::new(used.functions.len(), by_symbol);
        let frames = used.frames.marked().map(|id| (id, old.frames[id]));
        let links = frames.map(|it| (functions.new_ids[it.1.function], it));
        let by_site = Children::new(functions.old_ids.len(), links).sorted_by(|a, b| {
            // Most frames of a function differ in their line alone, which takes no look at a text.
            let by_line = a.1.line.cmp(&b.1.line);
            if a.1.file == b.1.file && by_line.is_ne() {
                by_line
            } else {
                old.site(a.0).cmp(&old.site(b.0))
            }
        });
        Self::copy(old, functions, by_site.into_vec().iter().copied())
    }

    /// For a profile whose tables are in order already.
    pub(super) fn pruned(old: &Profile, used: &Used) -> Self {
        let functions = Renumbering::new(used.functions.len(), used.functions.marked());
        Self::copy(old, functions, used.frames.marked().map(|id| (id, old.frames[id])))
    }

    /// Takes the frames to keep, in their new order.
    fn copy(
        old: &Profile,
        function_order: Renumbering<FunctionId>,
        kept_frames: impl Iterator<Item = (FrameId, Frame)> + Clone,
    ) -> Self {
        let mut functions = function_order.table(|id| old.functions[id]);
        let frame_order = Renumbering::new(old.frames.len(), kept_frames.clone().map(|(id, _)| id));
        let mut frames: Table<FrameId, Frame> = kept_frames
            .map(|(_, it)| Frame { function: function_order.new_ids[it.function], ..it })
            .collect();
        let all_mappings = Table::filled(true, old.mappings.len());
        let mappings = Renumbering::by_key(&all_mappings, |id| &old.mappings[id]);
        let mut addresses = old.addresses.clone();
        for address in addresses.values_mut() {
            address.mapping = address.mapping.map(|id| mappings.new_ids[id]);
        }
        // With the texts in the order of their functions, a pass over those reads straight through.
        let texts = functions.values_mut().flat_map(Function::texts);
        let texts = texts.chain(frames.values_mut().map(|frame| &mut frame.file));
        let texts = texts.chain(addresses.values_mut().map(|address| &mut address.linkage_name));
        Self {
            strings: old.strings.only(texts),
            functions,
            frames,
            mappings: mappings.table(|id| old.mappings[id].clone()),
            addresses,
            new_ids: NewIds { functions: function_order.new_ids, frames: frame_order.new_ids },
        }
    }

    /// Replaces the profile's tables. Whatever refers to them is then still to be renumbered.
    pub(super) fn move_into(self, profile: &mut Profile) -> NewIds {
        profile.strings = self.strings;
        profile.functions = self.functions;
        profile.frames = self.frames;
        profile.mappings = self.mappings;
        profile.addresses = self.addresses;
        self.new_ids
    }
}
