//! Making the tables of a pprof file: strings, mappings, functions and locations.

use hashbrown::HashMap;

use super::{mapping_of_module, proto, threads};
use crate::model::{
    FrameId, FunctionId, Label, LabelValue, Mapping, MappingRole, Metric, Profile, StackId, Table,
    Thread,
};

pub(super) struct TableWriter<'a> {
    profile: &'a Profile,
    tables: proto::Tables,
    strings: HashMap<String, u64>,
    mappings: HashMap<Mapping, u64>,
    /// The mapping for each module's frames that have none of their own.
    modules: HashMap<&'a str, u64>,
    /// A pprof function has one file and one linkage name, so a function is repeated for each.
    functions: HashMap<(FunctionId, &'a str, &'a str), u64>,
}

impl<'a> TableWriter<'a> {
    pub(super) fn new(profile: &'a Profile) -> Self {
        let mut writer = Self {
            profile,
            tables: proto::Tables::default(),
            strings: HashMap::new(),
            mappings: HashMap::new(),
            modules: HashMap::new(),
            functions: HashMap::new(),
        };
        writer.string("");
        // pprof takes the first mapping for the program, and would look for a file of its name.
        let has_program = profile.mappings.values().any(|it| it.role == MappingRole::Program);
        let has_mappings = profile.mappings.len() > 0
            || profile.frames.ids().any(|frame| !is_unmapped(profile, frame));
        if has_mappings && !has_program {
            writer.module("");
        }
        for mapping in profile.mappings.values() {
            writer.mapping(mapping);
        }
        writer
    }

    pub(super) fn finish(mut self, caveats: &[String]) -> proto::Tables {
        let profile = self.profile;
        let about = &profile.about;
        self.tables.sample_types = profile.metrics().map(|it| self.sample_type(it)).collect();
        self.tables.default_sample_type = self.string(&profile.default_metric().name);
        self.tables.time_nanos = about.start.unwrap_or(0);
        self.tables.duration_nanos = about.duration.unwrap_or(0);
        self.tables.doc_url = self.string(&about.documentation);
        if let Some(period) = &about.period {
            self.tables.period = period.value;
            self.tables.period_type = Some(proto::ValueType {
                name: self.string(&period.event),
                unit: self.string(period.unit.name()),
                ..proto::ValueType::default()
            });
        }
        let has_threads = profile.threads.values().any(|thread| *thread != Thread::default());
        let comments = about.comments.iter().chain(caveats).map(String::as_str);
        let comments = comments.chain(has_threads.then(|| threads::comment(about.thread_roots)));
        self.tables.comments = comments.map(|comment| self.string(comment)).collect();
        self.tables
    }

    pub(super) fn labels(&mut self, labels: &[Label]) -> Vec<proto::Label> {
        let encode = |label: &Label| {
            let (text, number, unit) = match &label.value {
                LabelValue::Text(text) => (self.string(text), 0, 0),
                LabelValue::Number { value, unit } => (0, *value, self.string(unit)),
            };
            proto::Label { key: self.string(&label.key), text, number, unit }
        };
        labels.iter().map(encode).collect()
    }

    /// For each stack, the id of its innermost location and the stack that called that.
    ///
    /// Frames that are inlined at one address share a location. An inlined frame with no address
    /// gets one of its own, as speedscope shows one line of each location.
    pub(super) fn locations(&mut self) -> Table<StackId, (u32, StackId)> {
        let profile = self.profile;
        let mut chains = Chains::default();
        let mut places = Table::filled((0, StackId::ROOT), profile.stacks.len());
        for (stack, node) in profile.stacks.iter() {
            let shares_address = node.parent != StackId::ROOT
                && is_inlined_at(profile, node.frame, profile.stacks.node(node.parent).frame);
            let (holder, caller) =
                if shares_address { places[node.parent] } else { (0, node.parent) };
            places[stack] = (chains.extend(holder, node.frame), caller);
        }
        // A chain that only ever holds longer ones is no location of any sample.
        let mut is_listed = Table::filled(false, places.len());
        profile.samples.rows().for_each(|(_, key)| is_listed[key.stack] = true);
        let mut listed = Vec::new();
        let mut is_seen = vec![false; chains.links.len() + 1];
        for (stack, _) in profile.stacks.iter().rev() {
            let (chain, caller) = places[stack];
            is_listed[caller] |= is_listed[stack];
            if is_listed[stack] && !std::mem::replace(&mut is_seen[chain as usize], true) {
                listed.push((chains.frames_leaf_first(chain), chain));
            }
        }
        listed.sort_unstable();
        let mut ids = vec![0; is_seen.len()];
        for (frames, chain) in listed {
            ids[chain as usize] = self.location(&frames);
        }
        places.values_mut().for_each(|(chain, _)| *chain = ids[*chain as usize]);
        places
    }

    fn string(&mut self, text: &str) -> u64 {
        *self.strings.entry_ref(text).or_insert_with(|| {
            self.tables.strings.push(text.into());
            self.tables.strings.len() as u64 - 1
        })
    }

    fn sample_type(&mut self, metric: &Metric) -> proto::ValueType {
        proto::ValueType {
            name: self.string(&metric.name),
            unit: self.string(metric.unit.name()),
            measure: Some(proto::Measure::from(metric.measure).into()),
            event: self.string(metric.event.as_deref().unwrap_or_default()),
        }
    }

    fn module(&mut self, module: &'a str) -> u64 {
        if !self.modules.contains_key(module) {
            let id = self.mapping(&mapping_of_module(module));
            self.modules.insert(module, id);
        }
        self.modules[module]
    }

    fn mapping(&mut self, mapping: &Mapping) -> u64 {
        if let Some(&id) = self.mappings.get(mapping) {
            return id;
        }
        let id = self.tables.mappings.len() as u64 + 1;
        let entry = proto::Mapping {
            id,
            start: mapping.start,
            limit: mapping.limit,
            offset: mapping.offset,
            file: self.string(&mapping.file),
            build_id: self.string(&mapping.build_id),
            has_functions: mapping.resolved.functions,
            has_filenames: mapping.resolved.files,
            has_line_numbers: mapping.resolved.lines,
            has_inline_frames: mapping.resolved.inlined_frames,
        };
        self.tables.mappings.push(entry);
        self.mappings.insert(mapping.clone(), id);
        id
    }

    /// Adds the location of some frames, each of which is inlined into the next.
    fn location(&mut self, frames: &[FrameId]) -> u32 {
        let profile = self.profile;
        let outermost = frames[frames.len() - 1];
        let frame = profile.frames[outermost];
        let address = profile.address(outermost).unwrap_or_default();
        let symbol = profile.symbol(frame.function);
        // Code that is named by its address is left without a function, for pprof to look it up.
        let is_nameless = frames.len() == 1
            && address.value != 0
            && symbol.file.is_empty()
            && symbol.name == format!("{:#x}", address.value);
        let lines = frames.iter().filter(|_| !is_nameless).map(|&id| self.line(id)).collect();
        let id = self.tables.locations.len() as u32 + 1;
        let location = proto::Location {
            id: id.into(),
            mapping: match address.mapping {
                Some(mapping) => self.mapping(mapping),
                None if is_unmapped(profile, outermost) => 0,
                None => self.module(symbol.module),
            },
            address: address.value,
            lines,
            is_folded: address.is_folded,
            inlined: frame.inlined,
            kind: Some(proto::Kind::from(frame.kind).into()),
        };
        self.tables.locations.push(location);
        id
    }

    fn line(&mut self, id: FrameId) -> proto::Line {
        let frame = self.profile.frames[id];
        let address = self.profile.address(id).unwrap_or_default();
        let file = self.profile.running_file(id);
        proto::Line {
            function: self.function(frame.function, file, address.linkage_name),
            line: frame.line.into(),
            column: address.column.into(),
        }
    }

    fn function(&mut self, function: FunctionId, file: &'a str, linkage_name: &'a str) -> u64 {
        if let Some(&id) = self.functions.get(&(function, file, linkage_name)) {
            return id;
        }
        let id = self.tables.functions.len() as u64 + 1;
        let symbol = self.profile.symbol(function);
        let entry = proto::Function {
            id,
            name: self.string(&symbol.display_name()),
            // None is made up, since pprof strips `<...>` and `(...)` from a name that equals it.
            system_name: self.string(linkage_name),
            file: self.string(file),
            start_line: if file == symbol.file { symbol.line.into() } else { 0 },
            definition: Some(proto::Definition {
                origin: proto::Origin::from(symbol.origin).into(),
                file: self.string(symbol.file),
                line: symbol.line,
                column: symbol.column,
            }),
        };
        self.tables.functions.push(entry);
        self.functions.insert((function, file, linkage_name), id);
        id
    }
}

/// Whether the frame has an address and nothing is known of its module.
fn is_unmapped(profile: &Profile, frame: FrameId) -> bool {
    profile.address(frame).is_some_and(|address| address.mapping.is_none() && address.value != 0)
        && profile.symbol(profile.frames[frame].function).module.is_empty()
}

/// Whether `frame` is inlined into `caller` at one instruction.
fn is_inlined_at(profile: &Profile, frame: FrameId, caller: FrameId) -> bool {
    let place = |frame| profile.address(frame).map(|address| (address.value, address.mapping));
    profile.frames[frame].inlined && place(frame).is_some() && place(frame) == place(caller)
}

/// Distinct runs of frames at one address, numbered from 1. Each is a shorter run, or 0 for none,
/// and one more frame that is inlined into it.
#[derive(Default)]
struct Chains {
    links: Vec<(u32, FrameId)>,
    /// The chain of each frame alone, or 0.
    single: Table<FrameId, u32>,
    longer: HashMap<(u32, FrameId), u32>,
}

impl Chains {
    fn extend(&mut self, holder: u32, frame: FrameId) -> u32 {
        let chain = match holder {
            0 => self.single.grown_to(frame),
            _ => self.longer.entry((holder, frame)).or_default(),
        };
        if *chain == 0 {
            self.links.push((holder, frame));
            *chain = self.links.len() as u32;
        }
        *chain
    }

    fn frames_leaf_first(&self, mut chain: u32) -> Vec<FrameId> {
        let mut frames = Vec::new();
        while let Some(&(holder, frame)) = self.links.get((chain as usize).wrapping_sub(1)) {
            frames.push(frame);
            chain = holder;
        }
        frames
    }
}
