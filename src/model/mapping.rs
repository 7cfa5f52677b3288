//! Where code was in memory, for outputs whose viewers can look up symbols themselves.

use super::strings::StringId;
use super::table::id;

id!(pub(crate) MappingId);
id!(
    /// The default id stands for a frame with no address.
    pub(crate) AddressId
);

/// One address range at which a module was mapped.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Mapping {
    pub(crate) role: MappingRole,
    pub(crate) start: u64,
    /// The first address after the range.
    pub(crate) limit: u64,
    /// Where in the file the range starts.
    pub(crate) offset: u64,
    /// The path of the binary or library.
    pub(crate) file: String,
    /// In hexadecimal, or empty if it is not known.
    pub(crate) build_id: String,
    /// The file's number in its file system, or zero if it is not known.
    pub(crate) inode: u64,
    pub(crate) resolved: Resolved,
}

/// Viewers take the first mapping for the program, so that one sorts first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum MappingRole {
    Program,
    #[default]
    Other,
}

/// What has been looked up for the addresses of a mapping. A viewer may look up the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Resolved {
    pub(crate) functions: bool,
    pub(crate) files: bool,
    pub(crate) lines: bool,
    pub(crate) inlined_frames: bool,
}

impl Resolved {
    pub(crate) const ALL: Self =
        Self { functions: true, files: true, lines: true, inlined_frames: true };
}

/// The instruction that a frame is running, and what is known of that instruction alone.
/// Inlined frames share the address of the frame that holds them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Address<'a> {
    pub(crate) mapping: Option<&'a Mapping>,
    pub(crate) value: u64,
    /// The running column, or zero.
    pub(crate) column: u32,
    /// The function's name in the symbol table, which may be mangled, or empty.
    pub(crate) linkage_name: &'a str,
    /// The linker gave several functions this one body.
    pub(crate) is_folded: bool,
}

/// An [`Address`] with its mapping and its text interned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct StoredAddress {
    pub(super) mapping: Option<MappingId>,
    pub(super) value: u64,
    pub(super) column: u32,
    pub(super) linkage_name: StringId,
    pub(super) is_folded: bool,
}
