//! Making the profile from a recording's tally and the names of its locations.

use std::ops::Range;

use super::file::EventId;
use super::names::{self, Outcome, Question};
use super::replay::{Key, Location, ModuleId, Recording, Source, Tally};
use crate::base::error::Result;
use crate::formats::api::Context;
use crate::formats::shared::perf_events::{self, Spelling};
use crate::formats::shared::perf_symbols;
use crate::model::{
    Address, Clock, FrameId, FrameKind, FunctionId, Mapping, MappingRole, MetricId, Period,
    ProfileBuilder, Resolved, SampleKey, Site, StackId, Symbol, Table, ThreadRoots,
};
use crate::symbols::native::{Answers, Gaps, hexadecimal};

pub(super) fn profile(mut recording: Recording, context: Context<'_>) -> Result<()> {
    let Context { input, profile, options } = context;
    if options.kallsyms.is_some() {
        recording.modules.kernel.symbols_file.clone_from(&options.kallsyms);
    }
    let mut frames = Frames::new(&recording, options.addresses);
    let self_weights = self_weights(&recording.tally);
    let mut gaps = Gaps::new(self_weights.values().map(|&weight| weight as f64).sum());
    for (question, outcome) in names::look_up(&recording, options, input.settings.jobs) {
        frames.add_module(&question, &outcome, profile);
        if question.module != Location::UNMAPPED.module {
            let weights = question.locations.iter().map(|&location| self_weights[location] as f64);
            gaps.add(&question.file, &outcome, weights);
        }
    }
    add_samples(&recording, &frames, profile)?;
    for warning in recording.warnings.into_vec().into_iter().chain(gaps.warnings()) {
        profile.warn(warning);
    }
    Ok(())
}

/// The weight of the first event that was running at each location.
fn self_weights(tally: &Tally) -> Table<FrameId, i64> {
    let first = tally.events.iter().find(|(_, count)| count.samples > 0).map(|(event, _)| event);
    let mut weights: Table<FrameId, i64> = Table::filled(0, tally.locations.len());
    for (key, weight) in tally.rows.values() {
        if Some(key.event) == first && key.stack != StackId::ROOT {
            let sum = &mut weights[tally.stacks.node(key.stack).frame];
            *sum = sum.saturating_add(weight.periods);
        }
    }
    weights
}

/// The frames of the profile that each location of the tally stands for.
struct Frames<'a> {
    recording: &'a Recording,
    keeps_addresses: bool,
    /// Each location's part of `all`: its function, and then the calls inlined there.
    ranges: Table<FrameId, Range<usize>>,
    all: Vec<FrameId>,
}

impl<'a> Frames<'a> {
    fn new(recording: &'a Recording, keeps_addresses: bool) -> Self {
        let ranges = Table::filled(0..0, recording.tally.locations.len());
        Self { recording, keeps_addresses, ranges, all: Vec::new() }
    }

    fn of(&self, location: FrameId) -> impl Iterator<Item = FrameId> {
        self.all[self.ranges[location].clone()].iter().copied()
    }

    fn add_module(&mut self, question: &Question, outcome: &Outcome, profile: &mut ProfileBuilder) {
        let module = &self.recording.modules.all[question.module];
        let path = question.file.plain_path();
        let no_answers = Answers::default();
        let answers = outcome.as_ref().unwrap_or(&no_answers);
        let functions = functions(answers, path, profile);
        let mappings =
            if self.keeps_addresses { self.mappings(question, answers) } else { Vec::new() };
        let is_kernel = matches!(
            module.source,
            Source::KernelImage | Source::KernelModule | Source::KernelFunction
        );

        for (at, (&location, &offset)) in
            question.locations.iter().zip(&question.offsets).enumerate()
        {
            let is_address = is_kernel || matches!(module.source, Source::PerfMap { .. });
            let unplaced = is_address.then_some(Address { value: offset, ..Address::default() });
            let address =
                address_of(offset, &mappings).or(unplaced).filter(|_| self.keeps_addresses);
            let kind = is_kernel.then_some(FrameKind::Kernel);
            let site = Site { kind, address, ..Site::default() };
            let start = self.all.len();
            for frame in answers.frames.get(at).into_iter().flatten() {
                for &function in &functions[frame.function] {
                    let inlined = self.all.len() > start;
                    let site = Site {
                        file: &frame.running.file,
                        line: frame.running.line,
                        inlined,
                        ..site
                    };
                    self.all.push(profile.frame_at(function, site));
                }
            }
            if self.all.len() == start {
                let is_outside = question.module == ModuleId::KERNEL
                    && !module
                        .placements
                        .iter()
                        .any(|placement| placement.addresses.contains(&offset));
                let path = if is_outside { "" } else { path };
                let function = profile.function(perf_symbols::symbol("", path));
                self.all.push(profile.frame_at(function, site));
            }
            self.ranges[location] = start..self.all.len();
        }
    }

    /// The mappings of a module, each with the offsets of the locations that it holds.
    fn mappings(&self, question: &Question, answers: &Answers) -> Vec<(Range<u64>, Mapping)> {
        let modules = &self.recording.modules;
        let module = &modules.all[question.module];
        let is_file = matches!(module.source, Source::Binary);
        let is_image = question.module == ModuleId::KERNEL;
        let build_id = if is_image { &modules.kernel.build_id } else { &question.file.build_id };
        let has_lines = answers.frames.iter().flatten().any(|frame| frame.running.line > 0);
        let resolved = Resolved {
            functions: !answers.functions.is_empty(),
            ..if has_lines { Resolved::ALL } else { Resolved::default() }
        };
        let is_program = modules.program == Some(question.module);
        let mut mappings = Vec::new();
        for placement in &module.placements {
            let mapping = Mapping {
                role: if is_program { MappingRole::Program } else { MappingRole::Other },
                start: placement.addresses.start,
                limit: placement.addresses.end,
                offset: if is_file { placement.offset } else { 0 },
                file: question.file.plain_path().to_owned(),
                build_id: hexadecimal(build_id),
                inode: question.file.inode,
                resolved,
            };
            mappings.push((placement.offsets(), mapping));
        }
        mappings
    }
}

/// For each function of the answers, those of the profile. A JIT may name several in one symbol.
fn functions(
    answers: &Answers,
    module: &str,
    profile: &mut ProfileBuilder,
) -> Vec<Vec<FunctionId>> {
    let mut functions = Vec::with_capacity(answers.functions.len());
    for function in &answers.functions {
        let mut intern = |name| {
            let symbol: Symbol<'_> = perf_symbols::symbol(name, module);
            let place = &function.declared;
            profile.function(if place.file.is_empty() {
                symbol
            } else {
                symbol.defined_at(&place.file, place.line)
            })
        };
        functions.push(match perf_symbols::inlined_methods(&function.name, module) {
            Some(methods) => methods.map(intern).collect(),
            None => vec![intern(&function.name)],
        });
    }
    functions
}

/// The address that a location had in the first process that mapped it.
fn address_of(offset: u64, mappings: &[(Range<u64>, Mapping)]) -> Option<Address<'_>> {
    let (offsets, mapping) = mappings.iter().find(|(offsets, _)| offsets.contains(&offset))?;
    let value = mapping.start + (offset - offsets.start);
    Some(Address { mapping: Some(mapping), value, ..Address::default() })
}

fn add_samples(
    recording: &Recording,
    frames: &Frames<'_>,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let Recording { description, tally, .. } = recording;
    let stacks = tally.stacks.derive(StackId::ROOT, |caller, location| {
        profile.extend_stack(caller, frames.of(location))
    });
    let threads: Table<_, _> =
        recording.threads.values().map(|thread| profile.thread(thread.clone())).collect();
    let sample_key = |key: &Key| SampleKey::new(stacks[key.stack], threads[key.thread]);

    let mut spellings: Vec<Spelling> = Vec::new();
    let mut metrics: Table<EventId, [MetricId; 2]> = Table::default();
    for (event, count) in tally.events.iter().filter(|(_, count)| count.samples > 0) {
        let event_name = description.events.name(event);
        *metrics.grown_to(event) = perf_events::interim_metrics(&event_name, profile);
        spellings.push(Spelling {
            text: event_name,
            has_periods: description.events.all[event].has_periods(),
            samples: count.samples,
            stretch: count.stretch.clone(),
        });
    }
    if let Some(timeline) = &tally.timeline {
        for moment in timeline {
            let [periods, samples] = metrics[moment.key.event];
            profile.add_at(
                sample_key(&moment.key),
                moment.time,
                &[(periods, moment.period), (samples, 1)],
            )?;
        }
    } else {
        for (key, weight) in tally.rows.values() {
            let [periods, samples] = metrics[key.event];
            profile
                .add(sample_key(key), &[(periods, weight.periods), (samples, weight.samples)])?;
        }
    }
    perf_events::name_metrics(&spellings, profile)?;
    describe(recording, profile);
    Ok(())
}

/// Notes when the recording was made, and how often it sampled.
fn describe(Recording { description, tally, .. }: &Recording, profile: &mut ProfileBuilder) {
    profile.about().thread_roots = ThreadRoots::ByCommand;
    match tally.times {
        Some((first, last)) => {
            profile.note_time(first);
            profile.note_time(last);
            let shift = description.to_wall_clock;
            profile.about().start = shift.map(|shift| first.wrapping_add_unsigned(shift));
        }
        None => profile.about().clock = Clock::OrderOnly,
    }
    let first_event = tally.events.iter().find(|(_, count)| count.samples > 0);
    if let Some((event, count)) = first_event
        && let Some(value) = count.constant_period
        && description.events.all[event].has_periods()
    {
        let metric = profile.so_far().default_metric();
        profile.about().period =
            Some(Period { event: metric.name.clone(), unit: metric.unit, value });
    }
}
