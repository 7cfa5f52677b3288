//! Source lines and inlined calls, from DWARF.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use addr2line::{Context, LookupResult, SplitDwarfLoad};
use gimli::{Dwarf, DwarfPackage, EndianSlice, RunTimeEndian, SectionId};
use hashbrown::HashMap;
use typed_arena::Arena;

use super::binary::{Binary, byte_order, section_bytes};
use super::declaration::{Declarations, Place};
use super::search::Search;
use crate::base::parallel;

pub(super) type Slice<'a> = EndianSlice<'a, RunTimeEndian>;

/// The sections that describe code, the largest first. Those that describe variables are as large
/// again, and are not worth decompressing.
const SECTIONS: [SectionId; 10] = [
    SectionId::DebugInfo,
    SectionId::DebugLine,
    SectionId::DebugStr,
    SectionId::DebugAbbrev,
    SectionId::DebugRanges,
    SectionId::DebugRngLists,
    SectionId::DebugLineStr,
    SectionId::DebugAranges,
    SectionId::DebugAddr,
    SectionId::DebugStrOffsets,
];
/// The index of a `.dwp` package, and the other sections that it gives each unit a part of.
const PACKAGE_SECTIONS: [SectionId; 6] = [
    SectionId::DebugCuIndex,
    SectionId::DebugLoc,
    SectionId::DebugLocLists,
    SectionId::DebugMacinfo,
    SectionId::DebugMacro,
    SectionId::DebugTypes,
];

/// The debug information cannot be parsed.
pub(super) struct Damaged;

impl From<gimli::Error> for Damaged {
    fn from(_: gimli::Error) -> Self {
        Self
    }
}

/// The plain bytes of one file's DWARF.
pub(super) struct Sections<'a> {
    contents: Vec<(SectionId, Cow<'a, [u8]>)>,
    byte_order: RunTimeEndian,
}

impl<'a> Sections<'a> {
    pub(super) fn of(file: &'a Binary, jobs: usize) -> Result<Self, Damaged> {
        let elf = file.elf().ok_or(Damaged)?;
        let is_split = file.has_section(".debug_info.dwo");
        let load = |id: &SectionId| {
            let name = if is_split { id.dwo_name() } else { Some(id.name()) };
            Some((*id, name.map_or(Some(Cow::default()), |name| section_bytes(&elf, name))?))
        };
        let mut wanted = SECTIONS.to_vec();
        if file.has_section(".debug_cu_index") {
            wanted.extend(PACKAGE_SECTIONS);
        }
        let contents = parallel::map(&wanted, jobs, load).into_iter().collect::<Option<_>>();
        Ok(Self { contents: contents.ok_or(Damaged)?, byte_order: byte_order(&elf) })
    }

    fn get(&self, id: SectionId) -> Result<Slice<'_>, gimli::Error> {
        let found = self.contents.iter().find(|(known, _)| *known == id);
        Ok(Slice::new(found.map_or(&[][..], |(_, bytes)| &bytes[..]), self.byte_order))
    }
}

/// One function that is running at an address.
#[derive(Default)]
pub(super) struct SourceFrame<'a> {
    /// The mangled name where there is one.
    pub(super) name: &'a [u8],
    pub(super) declared: Place,
    /// The running line, which in all but the innermost frame is that of a call.
    pub(super) running: Place,
}

/// Keeps the files of split DWARF open, which are only found while addresses are looked up.
#[derive(Default)]
pub(super) struct SplitFiles<'a> {
    files: Arena<Binary>,
    sections: Arena<Sections<'a>>,
}

/// Looks up addresses in the DWARF of one binary.
pub(super) struct DebugInfo<'a> {
    context: Context<Slice<'a>>,
    declarations: Declarations<'a>,
    /// The tidy form of each path in the line tables.
    paths: HashMap<String, Arc<str>>,
    split: SplitLoader<'a>,
    /// A unit that was split off could not be found.
    pub(super) lacks_split_unit: bool,
}

impl<'a> DebugInfo<'a> {
    pub(super) fn new(
        sections: &'a Sections<'a>,
        supplement: Option<&'a Sections<'a>>,
        split: SplitLoader<'a>,
    ) -> Result<Self, Damaged> {
        let mut dwarf = Dwarf::load(|id| sections.get(id))?;
        if let Some(supplement) = supplement {
            dwarf.load_sup(|id| supplement.get(id))?;
        }
        dwarf.populate_abbreviations_cache(gimli::AbbreviationsCacheStrategy::Duplicates);
        let dwarf = Arc::new(dwarf);
        Ok(Self {
            context: Context::from_arc_dwarf(dwarf.clone())?,
            declarations: Declarations::new(dwarf),
            paths: HashMap::new(),
            split,
            lacks_split_unit: false,
        })
    }

    /// The functions at an address, outermost first. All but the first are inlined.
    pub(super) fn frames(
        &mut self,
        address: u64,
        with_places: bool,
    ) -> Result<Vec<SourceFrame<'a>>, Damaged> {
        let mut lookup = self.context.find_frames(address);
        let mut found = loop {
            match lookup {
                LookupResult::Output(found) => break found?,
                LookupResult::Load { load, continuation } => {
                    let unit = self.split.load(&load).map(Arc::new);
                    self.lacks_split_unit |= unit.is_none();
                    lookup = addr2line::LookupContinuation::resume(continuation, unit);
                }
            }
        };
        let find_unit = || self.context.find_dwarf_and_unit(address).skip_all_loads();
        let unit = with_places.then(find_unit).flatten();

        let mut frames = Vec::new();
        while let Some(frame) = found.next()? {
            let declared = match unit.zip(frame.dw_die_offset) {
                Some((unit, entry)) => self.declarations.of(unit, entry)?,
                None => Place::default(),
            };
            let mut running = Place::default();
            if let Some(addr2line::Location { file: Some(file), line, .. }) = frame.location
                && with_places
            {
                let tidy = || super::declaration::tidy_path(file);
                running.file = self.paths.entry_ref(file).or_insert_with(tidy).clone();
                running.line = line.unwrap_or(0);
            }
            let name = frame.function.map_or(&[][..], |function| function.name.slice());
            frames.push(SourceFrame { name, declared, running });
        }
        frames.reverse();
        Ok(frames)
    }
}

/// Finds what `-gsplit-dwarf` left outside the binary: one `.dwp` package, or a `.dwo` file for
/// each source file.
pub(super) struct SplitLoader<'a> {
    store: &'a SplitFiles<'a>,
    search: &'a Search,
    /// Where the binary is, and where it was when it ran.
    binary_paths: [&'a Path; 2],
    package: Option<DwarfPackage<Slice<'a>>>,
}

impl<'a> SplitLoader<'a> {
    pub(super) fn new(
        store: &'a SplitFiles<'a>,
        search: &'a Search,
        binary_paths: [&'a Path; 2],
    ) -> Self {
        let mut loader = Self { store, search, binary_paths, package: None };
        loader.package = binary_paths.iter().find_map(|binary| {
            let mut path = binary.as_os_str().to_owned();
            path.push(".dwp");
            let sections = loader.open(Path::new(&path))?;
            let empty = Slice::new(&[], sections.byte_order);
            DwarfPackage::load(|id| sections.get(id), empty).ok()
        });
        loader
    }

    fn open(&self, path: &Path) -> Option<&'a Sections<'a>> {
        let file = self.store.files.alloc(Binary::open(path)?);
        Some(self.store.sections.alloc(Sections::of(file, 1).ok()?))
    }

    fn load(&self, wanted: &SplitDwarfLoad<Slice<'a>>) -> Option<Dwarf<Slice<'a>>> {
        if let Some(package) = &self.package
            && let Ok(Some(unit)) = package.find_cu(wanted.dwo_id, &wanted.parent)
        {
            return Some(unit);
        }
        let as_path = |text: Slice<'_>| PathBuf::from(&*text.to_string_lossy());
        let path = wanted.comp_dir.map(as_path).unwrap_or_default().join(as_path(wanted.path?));
        let mut candidates = self.search.in_each_root(&path);
        candidates.push(self.binary_paths[0].with_file_name(path.file_name()?));
        candidates.iter().find_map(|path| {
            let sections = self.open(path)?;
            let mut dwarf = Dwarf::load(|id| sections.get(id)).ok()?;
            dwarf.make_dwo(&wanted.parent);
            has_unit(&dwarf, wanted.dwo_id).then_some(dwarf)
        })
    }
}

/// Whether a `.dwo` file is from the compilation that made the binary.
fn has_unit(dwarf: &Dwarf<Slice<'_>>, id: gimli::DwoId) -> bool {
    let first = dwarf.units().next().ok().flatten();
    first.and_then(|header| dwarf.unit(header).ok()).is_some_and(|unit| unit.dwo_id == Some(id))
}
