//! Looking up the distinct locations of a recording, module by module and on all cores.

use std::cmp::Reverse;
use std::path::Path;

use super::replay::{Module, ModuleId, Recording, Source};
use crate::base::parallel;
use crate::formats::api::ReaderOptions;
use crate::model::{FrameId, Table};
use crate::symbols::native::{
    Addressing, Answers, Depth, HolderName, JitDump, KernelModule, KernelPart, Missing, Naming,
    Search, Symbolizer, Wanted, perf_map,
};

/// The locations of one module, in order of offset.
pub(super) struct Question {
    pub(super) module: ModuleId,
    pub(super) file: Wanted,
    pub(super) locations: Vec<FrameId>,
    pub(super) offsets: Vec<u64>,
}

/// What was found for the locations of one module.
pub(super) type Outcome = Result<Answers, Missing>;

/// Work for one thread. One list of symbols serves the kernel and all its modules.
enum Job<'a> {
    Kernel(&'a [Question]),
    User(&'a Question),
}

/// Asks about every module that has a frame, and gives each question with its outcome.
pub(super) fn look_up(
    recording: &Recording,
    options: &ReaderOptions,
    threads: usize,
) -> Vec<(Question, Outcome)> {
    let source = |question: &Question| &recording.modules.all[question.module].source;
    let (kernel, mut user): (Vec<_>, Vec<_>) = questions(recording).partition(|question| {
        matches!(source(question), Source::KernelImage | Source::KernelModule)
    });
    user.sort_by_key(|question| Reverse(question.offsets.len()));

    // `perf script` consults DWARF only for the stacks that it unwinds, and then takes its names.
    let mut events = recording.description.events.all.values();
    let is_named_by_dwarf = options.inlined_frames && events.any(|event| event.copies_stacks());
    let symbolizer = Symbolizer {
        search: &recording.search,
        depth: Depth { inlined_calls: options.inlined_frames, source_lines: options.source_lines },
        naming: if options.demangle { Naming::LikePerf } else { Naming::Mangled },
        holder_name: if is_named_by_dwarf { HolderName::Dwarf } else { HolderName::Symbol },
        jobs: threads,
    };
    let jobs: Vec<_> =
        [Job::Kernel(&kernel)].into_iter().chain(user.iter().map(Job::User)).collect();
    let outcomes = parallel::map(&jobs, threads, |job| match job {
        Job::Kernel(questions) => look_up_kernel(questions, recording),
        Job::User(question) => vec![look_up_user(question, source(question), &symbolizer)],
    });
    kernel.into_iter().chain(user).zip(outcomes.into_iter().flatten()).collect()
}

fn questions(recording: &Recording) -> impl Iterator<Item = Question> {
    let mut by_module: Table<ModuleId, Vec<(u64, FrameId)>> = Table::default();
    for (id, location) in recording.tally.locations.iter() {
        by_module.grown_to(location.module).push((location.offset, id));
    }
    let modules = by_module.ids().zip(by_module.into_values());
    modules.filter(|(_, locations)| !locations.is_empty()).map(|(module, mut locations)| {
        locations.sort_unstable();
        let (offsets, locations) = locations.into_iter().unzip();
        let file = recording.modules.wanted(module, &recording.search);
        Question { module, file, locations, offsets }
    })
}

fn look_up_kernel(questions: &[Question], recording: &Recording) -> Vec<Outcome> {
    let mut parts = Vec::new();
    for Question { module, file, offsets, .. } in questions {
        let Module { placements, .. } = &recording.modules.all[*module];
        let start = placements.first().map_or(0, |placement| placement.addresses.start);
        let loaded = KernelModule { path: &file.path, build_id: &file.build_id, start };
        let module = (*module != ModuleId::KERNEL).then_some(loaded);
        parts.push(KernelPart { module, addresses: offsets });
    }
    recording.modules.kernel.symbolize(&parts, &recording.search)
}

fn look_up_user(question: &Question, source: &Source, symbolizer: &Symbolizer<'_>) -> Outcome {
    let Question { file, offsets, .. } = question;
    match source {
        Source::Binary => symbolizer.symbolize(file, Addressing::FileOffset, offsets),
        Source::JitDump(dump) => Ok(dump.symbolize(offsets.iter().copied().map(Some))),
        Source::PerfMap { dump_path } => {
            perf_map::symbolize(&file.path, offsets, symbolizer.search).or_else(|missing| {
                let dump = dump_path.as_deref();
                dump.and_then(|path| from_finished_dump(path, offsets, symbolizer.search))
                    .ok_or(missing)
            })
        }
        Source::KernelFunction => Ok(Answers::all_named(&file.path, offsets.len())),
        Source::Unmapped | Source::KernelImage | Source::KernelModule => Err(Missing::NotFound),
    }
}

/// While a pipe is being recorded its dumps are still growing, so they are read once more.
fn from_finished_dump(path: &str, addresses: &[u64], search: &Search) -> Option<Answers> {
    let mut dump = JitDump::open(Path::new(path), search)?;
    let offsets: Vec<_> =
        addresses.iter().map(|&address| dump.offset_of(address, u64::MAX)).collect();
    Some(dump.symbolize(offsets))
}
