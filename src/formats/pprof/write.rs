//! Writing the tables and then the samples, so that any start of the file can still be read.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use hashbrown::HashMap;
use prost::Message;

use super::{proto, threads};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::api::{DiffJob, Job};
use crate::model::{
    FrameId, FunctionId, Id, Label, LabelSetId, LabelValue, Profile, Table, Thread, ThreadId,
};
use crate::transform::calls_without_callers;

/// The compressor is slow on small pieces.
const BATCH_BYTES: usize = 64 << 10;

pub(crate) fn write(job: &mut Job<'_>) -> Result<()> {
    let mut profile = job.profile;
    let flattened;
    if let Err(too_many) = check_frames(profile) {
        // Every call has a count, so a single deep stack has a sample at each of its levels.
        profile.calls_metric().ok_or(too_many)?;
        flattened = calls_without_callers(profile.clone())?;
        profile = &flattened;
        check_frames(profile)?;
        job.warnings
            .push(Warning::note("the stacks are so deep that call counts lose their callers"));
    }
    limits::OUTPUT_VALUES.check(profile.samples.len().saturating_mul(profile.metrics.len()))?;

    let mut tables = TableWriter::new(profile);
    let thread_labels: Table<ThreadId, _> =
        profile.threads.values().map(|thread| tables.labels(&threads::to_labels(thread))).collect();
    let other_labels: Table<LabelSetId, _> =
        profile.label_sets.values().map(|labels| tables.labels(labels)).collect();

    let mut gzip = GzEncoder::new(&mut *job.out, Compression::new(2));
    let mut batch = tables.finish().encode_to_vec();
    let mut sample = proto::Sample::default();
    for (row, key) in profile.samples.rows() {
        sample.clear();
        sample.locations.extend(profile.stacks.frames_leaf_first(key.stack).map(location_id));
        sample.values.extend(profile.metrics.ids().map(|id| profile.samples.value(row, id)));
        sample.labels.extend(thread_labels[key.thread].iter().chain(&other_labels[key.labels]));
        prost::encoding::message::encode(proto::SAMPLE_FIELD, &sample, &mut batch);
        if batch.len() >= BATCH_BYTES {
            gzip.write_all(&batch)?;
            batch.clear();
        }
    }
    gzip.write_all(&batch)?;
    gzip.finish()?;
    Ok(())
}

/// Writes new minus old, as one signed metric.
pub(super) fn write_diff(job: &mut DiffJob<'_>) -> Result<()> {
    let profile = &job.overlay.difference()?;
    write(&mut Job { profile, options: job.options, out: job.out, warnings: job.warnings })
}

fn check_frames(profile: &Profile) -> Result<()> {
    profile.stacks.check_frames_of(profile.samples.rows().map(|(_, key)| key.stack))
}

fn location_id(frame: FrameId) -> u64 {
    frame.index() as u64 + 1
}

struct TableWriter<'a> {
    profile: &'a Profile,
    tables: proto::Tables,
    strings: HashMap<String, u64>,
    mappings: HashMap<&'a str, u64>,
    /// pprof's functions have one file, so one that runs code from several files is repeated.
    functions: HashMap<(FunctionId, &'a str), u64>,
}

impl<'a> TableWriter<'a> {
    fn new(profile: &'a Profile) -> Self {
        let (tables, strings, mappings, functions) = Default::default();
        let mut writer = Self { profile, tables, strings, mappings, functions };
        writer.string("");
        // pprof takes the first mapping for the program, and would look for a file of its name.
        writer.mapping("");
        writer
    }

    fn finish(mut self) -> proto::Tables {
        let profile = self.profile;
        for metric in profile.metrics() {
            let (name, unit) = (self.string(&metric.name), self.string(metric.unit.name()));
            self.tables.sample_types.push(proto::ValueType { name, unit });
        }
        self.tables.default_sample_type = self.string(&profile.default_metric().name);
        self.tables.duration_nanos = profile.about.duration.unwrap_or(0);
        if profile.threads.values().any(|thread| *thread != Thread::default()) {
            self.tables.comments = vec![self.string(threads::comment(profile.about.thread_roots))];
        }
        self.tables.locations = profile.frames.ids().map(|frame| self.location(frame)).collect();
        self.tables
    }

    fn string(&mut self, text: &str) -> u64 {
        *self.strings.entry_ref(text).or_insert_with(|| {
            self.tables.strings.push(text.into());
            self.tables.strings.len() as u64 - 1
        })
    }

    fn labels(&mut self, labels: &[Label]) -> Vec<proto::Label> {
        let encode = |label: &Label| {
            let (text, number, unit) = match &label.value {
                LabelValue::Text(text) => (self.string(text), 0, 0),
                LabelValue::Number { value, unit } => (0, *value, self.string(unit)),
            };
            proto::Label { key: self.string(&label.key), text, number, unit }
        };
        labels.iter().map(encode).collect()
    }

    /// The flags tell pprof that there is nothing left to symbolise.
    fn mapping(&mut self, module: &'a str) -> u64 {
        let file = self.string(module);
        *self.mappings.entry(module).or_insert_with(|| {
            let id = self.tables.mappings.len() as u64 + 1;
            self.tables.mappings.push(proto::Mapping {
                id,
                file,
                has_functions: true,
                has_filenames: true,
                has_line_numbers: true,
                has_inline_frames: true,
            });
            id
        })
    }

    /// An inlined frame gets a location of its own, as speedscope shows one line of each.
    fn location(&mut self, id: FrameId) -> proto::Location {
        let frame = self.profile.frames[id];
        let function = self.function(frame.function, self.profile.running_file(id));
        proto::Location {
            id: location_id(id),
            mapping: self.mapping(self.profile.symbol(frame.function).module),
            address: 0,
            lines: vec![proto::Line { function, line: frame.line.into() }],
            inlined: frame.inlined,
            kind: Some(proto::Kind::from(frame.kind).into()),
        }
    }

    fn function(&mut self, function: FunctionId, running_file: &'a str) -> u64 {
        if let Some(&id) = self.functions.get(&(function, running_file)) {
            return id;
        }
        let (id, symbol) = (self.tables.functions.len() as u64 + 1, self.profile.symbol(function));
        let entry = proto::Function {
            id,
            name: self.string(&symbol.display_name()),
            // With one, pprof strips `<...>` and `(...)` from the name.
            system_name: 0,
            file: self.string(running_file),
            start_line: if running_file == symbol.file { symbol.line.into() } else { 0 },
            definition: Some(proto::Definition {
                origin: proto::Origin::from(symbol.origin).into(),
                file: self.string(symbol.file),
                line: symbol.line,
                column: symbol.column,
            }),
        };
        self.tables.functions.push(entry);
        self.functions.insert((function, running_file), id);
        id
    }
}
