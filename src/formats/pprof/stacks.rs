//! From the location ids of a sample to a stack.

use std::borrow::Cow;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::dropped::DroppedFrames;
use super::proto;
use super::strings::Strings;
use crate::base::error::{Error, Result};
use crate::formats::api::ReaderOptions;
use crate::model::{
    Address, FrameId, FunctionId, Mapping, MappingRole, ProfileBuilder, Resolved, Site, StackId,
    Symbol, UNKNOWN,
};

pub(super) struct Stacks {
    /// The frames of each location, outermost first.
    locations: HashMap<u64, Vec<FrameId>>,
    /// A short id can stand for many inlined frames, so those are walked once for each caller.
    inlined: HashMap<(StackId, u64), StackId>,
    dropped: Option<DroppedFrames>,
    /// References to a location or function that the file lacks.
    pub(super) missed: u64,
}

impl Stacks {
    pub(super) fn new(
        tables: &proto::Tables,
        strings: &Strings<'_>,
        options: &ReaderOptions,
        profile: &mut ProfileBuilder,
    ) -> Result<Self> {
        let has_nameless = tables.locations.iter().any(|location| location.lines.is_empty());
        let kept =
            (options.addresses || has_nameless).then(|| keep_mappings(tables, strings, profile));
        let mut resolver = Resolver {
            strings,
            mappings: by_id(&tables.mappings, |mapping| mapping.id)?,
            functions: by_id(&tables.functions, |function| function.id)?,
            kept_mappings: kept.transpose()?,
            resolved: HashMap::new(),
            missed: 0,
        };
        by_id(&tables.locations, |location| location.id)?;
        let locations = (tables.locations.iter())
            .map(|location| Ok((location.id, resolver.frames(location, profile)?)))
            .collect::<Result<_>>()?;
        let dropped = DroppedFrames::new(tables, strings, profile)?;
        let missed = resolver.missed;
        Ok(Self { locations, inlined: HashMap::new(), dropped, missed })
    }

    pub(super) fn get(&mut self, ids: &[u64], profile: &mut ProfileBuilder) -> Result<StackId> {
        let mut stack = StackId::ROOT;
        for &id in ids.iter().rev() {
            stack = match self.locations.get(&id).map(Vec::as_slice) {
                Some(&[frame]) => profile.stack(stack, frame),
                Some(frames) => match self.inlined.entry((stack, id)) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        profile.budget().hold(frames.len() * size_of::<(StackId, u64)>())?;
                        *new.insert(profile.extend_stack(stack, frames.iter().copied()))
                    }
                },
                None => {
                    self.missed += 1;
                    let unknown = profile.frame(Symbol::native(UNKNOWN));
                    profile.stack(stack, unknown)
                }
            };
        }
        Ok(self.dropped.as_mut().map_or(stack, |dropped| dropped.prune(stack, profile)))
    }
}

/// Gives the profile every mapping but those that only name a module, as ours can.
fn keep_mappings(
    tables: &proto::Tables,
    strings: &Strings<'_>,
    profile: &mut ProfileBuilder,
) -> Result<HashMap<u64, Mapping>> {
    let mut kept = HashMap::new();
    for (at, entry) in tables.mappings.iter().enumerate() {
        let mapping = Mapping {
            role: if at == 0 { MappingRole::Program } else { MappingRole::Other },
            start: entry.start,
            limit: entry.limit,
            offset: entry.offset,
            file: strings.get(entry.file)?.into_owned(),
            build_id: strings.get(entry.build_id)?.into_owned(),
            inode: 0,
            resolved: Resolved {
                functions: entry.has_functions,
                files: entry.has_filenames,
                lines: entry.has_line_numbers,
                inlined_frames: entry.has_inline_frames,
            },
        };
        if mapping != (Mapping { role: mapping.role, ..super::mapping_of_module(&mapping.file) }) {
            profile.mapping(&mapping);
            kept.insert(entry.id, mapping);
        }
    }
    Ok(kept)
}

fn by_id<T>(entries: &[T], id: impl Fn(&T) -> u64) -> Result<HashMap<u64, &T>> {
    let index: HashMap<u64, &T> = entries.iter().map(|entry| (id(entry), entry)).collect();
    if index.len() < entries.len() {
        return Err(Error::malformed(
            "an id is defined twice; if profiles were joined, pass each as a file of its own",
        ));
    }
    Ok(index)
}

struct Resolver<'a> {
    strings: &'a Strings<'a>,
    mappings: HashMap<u64, &'a proto::Mapping>,
    functions: HashMap<u64, &'a proto::Function>,
    /// The mappings that have addresses, by id. `None` if addresses are not kept.
    kept_mappings: Option<HashMap<u64, Mapping>>,
    /// By function and mapping: the function, and the file of its lines if that is not its own.
    resolved: HashMap<(u64, u64), Option<(FunctionId, u64)>>,
    missed: u64,
}

impl Resolver<'_> {
    fn frames(
        &mut self,
        location: &proto::Location,
        profile: &mut ProfileBuilder,
    ) -> Result<Vec<FrameId>> {
        let kind = location.kind.and_then(|kind| proto::Kind::try_from(kind).ok()).map(Into::into);
        let mut frames = Vec::with_capacity(location.lines.len());
        for line in location.lines.iter().rev() {
            let key = (line.function, location.mapping);
            if !self.resolved.contains_key(&key) {
                let function = self.function(line.function, location.mapping, profile)?;
                self.resolved.insert(key, function);
            }
            let Some((function, file)) = self.resolved[&key] else {
                frames.push(self.nameless_frame(location, profile)?);
                continue;
            };
            let file = self.strings.get(file)?;
            let inlined = location.inlined || !frames.is_empty();
            let linkage_name = self.linkage_name(line.function)?;
            let address = self.address(location).map(|address| Address {
                column: line.column.try_into().unwrap_or(0),
                linkage_name: &linkage_name,
                ..address
            });
            let line = line.line.try_into().unwrap_or(0);
            let site = Site { file: &file, line, inlined, kind, address };
            frames.push(profile.frame_at(function, site));
        }
        if frames.is_empty() {
            frames.push(self.nameless_frame(location, profile)?);
        }
        Ok(frames)
    }

    fn module(&self, mapping: u64) -> Result<Cow<'_, str>> {
        self.strings.get(self.mappings.get(&mapping).map_or(0, |mapping| mapping.file))
    }

    /// `None` if addresses are not kept.
    fn address(&self, location: &proto::Location) -> Option<Address<'_>> {
        Some(Address {
            mapping: self.kept_mappings.as_ref()?.get(&location.mapping),
            value: location.address,
            is_folded: location.is_folded,
            ..Address::default()
        })
    }

    fn linkage_name(&self, function: u64) -> Result<Cow<'_, str>> {
        let entry = self.functions.get(&function).filter(|_| self.kept_mappings.is_some());
        self.strings.get(entry.map_or(0, |entry| entry.system_name))
    }

    /// The frame for code that has not been symbolised, which is named by its address.
    fn nameless_frame(
        &self,
        location: &proto::Location,
        profile: &mut ProfileBuilder,
    ) -> Result<FrameId> {
        let name = match location.address {
            0 => UNKNOWN.to_owned(),
            address => format!("{address:#x}"),
        };
        let module = self.module(location.mapping)?;
        let function = profile.function(Symbol::native(&name).in_module(&module));
        Ok(profile.frame_at(function, Site { address: self.address(location), ..Site::default() }))
    }

    /// `None` if it has neither a name nor a file.
    fn function(
        &mut self,
        id: u64,
        mapping: u64,
        profile: &mut ProfileBuilder,
    ) -> Result<Option<(FunctionId, u64)>> {
        let Some(&entry) = self.functions.get(&id) else {
            self.missed += u64::from(id != 0);
            return Ok(None);
        };
        let name =
            self.strings.get(if entry.name == 0 { entry.system_name } else { entry.name })?;
        let own_file = entry.definition.as_ref().map_or(entry.file, |definition| definition.file);
        let file = self.strings.get(own_file)?;
        let module = self.module(mapping)?;
        if name.is_empty() && file.is_empty() {
            return Ok(None);
        }
        let unknown = Symbol::native(UNKNOWN).in_module(&module);
        let symbol = match &entry.definition {
            None => Symbol::of_any_language(&name, &file, entry.start_line.try_into().unwrap_or(0)),
            Some(definition) => Symbol {
                name: if name.is_empty() || name == unknown.display_name() {
                    UNKNOWN
                } else {
                    &name
                },
                column: definition.column,
                origin: definition.origin().into(),
                ..unknown.defined_at(&file, definition.line)
            },
        };
        let running_file = if entry.file == own_file { 0 } else { entry.file };
        Ok(Some((profile.function(symbol.in_module(&module)), running_file)))
    }
}
