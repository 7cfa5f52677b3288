//! Where DWARF says that a function is defined.
//!
//! The running line cannot stand in for this: it may be in a macro or a header. The place of
//! definition is the same for a function and for all its inlined copies, and so makes them one.

use std::rc::Rc;
use std::sync::Arc;

use gimli::{
    AttributeValue, DebugInfoOffset, Dwarf, DwoId, Unit, UnitHeader, UnitOffset, UnitRef,
    UnitSectionOffset,
};
use hashbrown::HashMap;

use super::dwarf::{Damaged, Slice};

/// An inlined copy refers to its function, and that to its declaration. Longer chains are loops.
const MAX_REFERENCES: usize = 8;

/// A line of a source file. Empty text and a zero mean unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) file: Arc<str>,
    pub(crate) line: u32,
}

/// Which of a binary's files of DWARF something is in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Main,
    Supplement,
    Split(DwoId),
}

pub(super) struct Declarations<'a> {
    dwarf: Arc<Dwarf<Slice<'a>>>,
    known: HashMap<(Holder, UnitSectionOffset), Place>,
    /// The headers of all units of a file, once a reference has led from one unit to another.
    headers: HashMap<Holder, Vec<UnitHeader<Slice<'a>>>>,
    units: HashMap<(Holder, UnitSectionOffset), Rc<Unit<Slice<'a>>>>,
    /// The units that stay in the binary when DWARF is split. They keep the tables of files.
    skeletons: Option<HashMap<DwoId, Unit<Slice<'a>>>>,
}

impl<'a> Declarations<'a> {
    pub(super) fn new(dwarf: Arc<Dwarf<Slice<'a>>>) -> Self {
        Self {
            dwarf,
            known: HashMap::new(),
            headers: HashMap::new(),
            units: HashMap::new(),
            skeletons: None,
        }
    }

    /// The place of the function, or of the inlined copy, that an entry describes.
    pub(super) fn of(
        &mut self,
        unit: UnitRef<'_, Slice<'a>>,
        entry: UnitOffset,
    ) -> Result<Place, Damaged> {
        let holder = unit.dwo_id.map_or(Holder::Main, Holder::Split);
        self.follow(holder, unit, entry, MAX_REFERENCES)
    }

    /// An entry states only what differs from the entry that it refers to.
    fn follow(
        &mut self,
        holder: Holder,
        unit: UnitRef<'_, Slice<'a>>,
        offset: UnitOffset,
        references_left: usize,
    ) -> Result<Place, Damaged> {
        let key = (holder, offset.to_unit_section_offset(&unit.header));
        if let Some(place) = self.known.get(&key) {
            return Ok(place.clone());
        }
        let references_left = references_left.checked_sub(1).ok_or(Damaged)?;
        let entry = unit.entry(offset)?;
        let reference = entry
            .attr_value(gimli::DW_AT_abstract_origin)
            .or_else(|| entry.attr_value(gimli::DW_AT_specification));
        let mut place = match (reference, holder) {
            (Some(AttributeValue::UnitRef(target)), _) => {
                self.follow(holder, unit, target, references_left)?
            }
            (Some(AttributeValue::DebugInfoRef(target)), Holder::Main | Holder::Supplement) => {
                self.follow_into(holder, target, references_left)?
            }
            (Some(AttributeValue::DebugInfoRefSup(target)), _) => {
                self.follow_into(Holder::Supplement, target, references_left)?
            }
            _ => Place::default(),
        };
        if let Some(AttributeValue::FileIndex(index)) = entry.attr_value(gimli::DW_AT_decl_file) {
            place.file = self.file(holder, unit, index).unwrap_or_default();
        }
        if let Some(line) = entry.attr(gimli::DW_AT_decl_line).and_then(|line| line.udata_value()) {
            place.line = line.try_into().unwrap_or(0);
        }
        self.known.insert(key, place.clone());
        Ok(place)
    }

    /// Follows a reference to an entry of another unit.
    fn follow_into(
        &mut self,
        holder: Holder,
        target: DebugInfoOffset,
        references_left: usize,
    ) -> Result<Place, Damaged> {
        let main = self.dwarf.clone();
        let dwarf = if holder == Holder::Supplement { main.sup() } else { Some(&*main) };
        let Some(dwarf) = dwarf else { return Ok(Place::default()) };
        let headers = self.headers.entry(holder).or_insert_with(|| headers(dwarf).collect());
        let after = headers.partition_point(|header| header.offset().0 <= target.0);
        let header = *headers[..after].last().ok_or(Damaged)?;
        let offset = target.to_unit_offset(&header).ok_or(Damaged)?;
        let unit = match self.units.entry((holder, header.offset())) {
            hashbrown::hash_map::Entry::Occupied(known) => known.get().clone(),
            hashbrown::hash_map::Entry::Vacant(new) => {
                new.insert(Rc::new(dwarf.unit(header)?)).clone()
            }
        };
        self.follow(holder, unit.unit_ref(dwarf), offset, references_left)
    }

    fn file(
        &mut self,
        holder: Holder,
        unit: UnitRef<'_, Slice<'a>>,
        index: u64,
    ) -> Option<Arc<str>> {
        let Holder::Split(id) = holder else { return file_path(unit, index) };
        let dwarf = &*self.dwarf;
        let skeletons = self.skeletons.get_or_insert_with(|| {
            let units = headers(dwarf).filter_map(|header| dwarf.unit(header).ok());
            units.filter_map(|unit| Some((unit.dwo_id?, unit))).collect()
        });
        file_path(skeletons.get(&id)?.unit_ref(dwarf), index)
    }
}

fn headers<'a>(dwarf: &Dwarf<Slice<'a>>) -> impl Iterator<Item = UnitHeader<Slice<'a>>> + use<'a> {
    let mut units = dwarf.units();
    std::iter::from_fn(move || units.next().ok().flatten())
}

/// The whole path of an entry in a unit's table of files.
fn file_path(unit: UnitRef<'_, Slice<'_>>, index: u64) -> Option<Arc<str>> {
    let header = unit.line_program.as_ref()?.header();
    let file = header.file(index)?;
    // The folder with the index 0 is that of the compilation.
    let folder = file.directory(header).filter(|_| file.directory_index() != 0);
    let folder = folder.and_then(|folder| unit.attr_string(folder).ok());
    let name = unit.attr_string(file.path_name()).ok()?;

    let mut path = String::new();
    for part in [unit.comp_dir, folder, Some(name)].into_iter().flatten() {
        if part.starts_with(b"/") {
            path.clear();
        } else if !path.is_empty() {
            path.push('/');
        }
        path.push_str(&part.to_string_lossy());
    }
    Some(tidy_path(&path))
}

/// Resolves `.` and `..`, so that a header has one path whichever source file included it.
pub(super) fn tidy_path(path: &str) -> Arc<str> {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    let root = if path.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/")).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_are_tidied() {
        for (path, tidy) in [
            ("/src/a/../inc/./x.h", "/src/inc/x.h"),
            ("./malloc//malloc.c", "malloc/malloc.c"),
            ("a/../../../b.c", "../../b.c"),
        ] {
            assert_eq!(&*super::tidy_path(path), tidy);
        }
    }
}
