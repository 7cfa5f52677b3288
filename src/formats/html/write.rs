//! From a profile, or two that are compared, to the data of a report.

use hashbrown::HashMap;

use super::schema::{self, Data, Integer};
use super::sources::{self, Excerpt};
use super::{graph, page, samples};
use crate::base::error::Result;
use crate::base::redact;
use crate::base::warning::{Warning, Warnings};
use crate::formats::api::{DiffJob, Job, WriteOptions};
use crate::formats::shared::caveats;
use crate::formats::shared::heading::Heading;
use crate::model::{
    FunctionId, Id, Label, LabelValue, Metric, Profile, StackId, Symbol, Table, Timeline, labels,
};
use crate::symbols::{brief_name, short_name};
use crate::transform::{app_frames, estimate_stacks};

pub(super) fn write(job: &mut Job<'_>) -> Result<()> {
    let profile = job.profile;
    let timeline = profile.timeline.as_ref().filter(|_| !job.options.aggregate);
    let sources = job.options.sources.as_ref();
    let excerpts = sources.map(|tree| sources::excerpts(profile, tree, job.warnings));
    let mut data = data_of(profile, timeline, excerpts.unwrap_or_default())?;
    data.title = title(job.options, Heading::of_profile(job));
    let warnings = profile.warnings().iter().chain(job.warnings.as_slice());
    // The title names a lone input, and without its folders.
    let names_files = profile.about.history.inputs.len() > 1;
    let file_of = |warning: &Warning| warning.file.clone().filter(|_| names_files);
    data.warnings =
        warnings.map(|it| redact::warning(&Warning { file: file_of(it), ..it.clone() })).collect();
    page::write(&data, job.out)
}

pub(super) fn write_diff(job: &mut DiffJob<'_>) -> Result<()> {
    let overlay = job.overlay;
    let mut data = data_of(&overlay.profile, None, Vec::new())?;
    data.title = title(job.options, Heading::of_diff(job));
    data.warnings = job.input_warnings.iter().map(redact::warning).collect();
    data.notes = redacted(&overlay.notes);
    data.comparison = Some(schema::Comparison {
        before: overlay.before.index(),
        after: overlay.after.index(),
        metric: overlay.metric.name.clone(),
        verdict: overlay.verdict.as_ref().map(|line| redact::name(line).into_owned()),
        beyond_noise: overlay
            .beyond_noise
            .as_ref()
            .map(|marks| marks.ids().filter(|&id| marks[id]).map(FunctionId::index).collect()),
    });
    page::write(&data, job.out)
}

fn title(options: &WriteOptions, heading: Heading) -> String {
    let title = options.title().map_or(heading.subject, str::to_owned);
    if title.is_empty() { "Profile".to_owned() } else { title }
}

fn redacted(texts: &[String]) -> Vec<String> {
    texts.iter().map(|text| redact::name(text).into_owned()).collect()
}

/// All but the title and the warnings.
fn data_of(
    profile: &Profile,
    timeline: Option<&Timeline>,
    excerpts: Vec<Excerpt<'_>>,
) -> Result<Data> {
    let mut paths = Paths::default();
    let functions = functions(profile, &mut paths);
    let (samples, timeline) = match timeline {
        Some(timeline) => {
            let (samples, timeline) = samples::in_time(profile, timeline);
            (samples, Some(timeline))
        }
        None => (samples::summed(profile), None),
    };
    let frames = frames(profile, FunctionId::index, &mut paths);
    let measured = schema::Tree { frames, stacks: stacks(profile), samples };
    let estimated =
        if profile.graph.is_empty() { None } else { Some(estimated(profile, &mut paths)?) };
    let source = |Excerpt { file, functions, lines }| schema::Source {
        file: paths.index(file),
        functions: functions.into_iter().map(FunctionId::index).collect(),
        lines,
    };
    let sources = excerpts.into_iter().map(source).collect();
    Ok(Data {
        title: String::new(),
        formats: profile.formats().iter().map(|&name| name.to_owned()).collect(),
        recording: recording(profile),
        filters: redacted(&profile.about.history.filters),
        warnings: Vec::new(),
        caveats: redacted(&caveats::to_comments(profile, &[])),
        notes: Vec::new(),
        metrics: profile.metrics().map(metric).collect(),
        default_metric: profile.default_metric.index(),
        comparison: None,
        functions,
        threads: threads(profile),
        label_sets: profile
            .label_sets
            .values()
            .map(|set| set.iter().map(label).collect())
            .collect(),
        measured,
        estimated,
        graph: graph::of(profile)?,
        timeline,
        sources,
        paths: paths.list,
    })
}

/// The distinct files and modules.
#[derive(Default)]
struct Paths {
    indexes: HashMap<String, usize>,
    list: Vec<String>,
}

impl Paths {
    fn index(&mut self, path: &str) -> usize {
        *self.indexes.entry_ref(path).or_insert_with(|| {
            self.list.push(redact::path(path).into_owned());
            self.list.len() - 1
        })
    }
}

fn recording(profile: &Profile) -> schema::Recording {
    let about = &profile.about;
    let period = about.period.as_ref();
    schema::Recording {
        start: about.start.map(Integer),
        duration: about.duration.map(Integer),
        period: period.map(|it| (it.event.clone(), it.unit.into(), Integer(it.value))),
        thread_roots: about.thread_roots.into(),
        events: about.events.clone(),
        has_no_unit: about.has_no_unit,
        has_labels_only: about.has_labels_only,
        is_of_one_thread: about.is_of_one_thread,
    }
}

fn metric(metric: &Metric) -> schema::Metric {
    schema::Metric {
        name: metric.name.clone(),
        unit: metric.unit.into(),
        measure: metric.measure.into(),
        event: metric.event.clone(),
    }
}

fn functions(profile: &Profile, paths: &mut Paths) -> schema::Functions {
    let mut columns = schema::Functions::default();
    for (_, symbol) in profile.symbols() {
        let name = redact::name(symbol.name).into_owned();
        let unplaced_name = Symbol { name: symbol.bare_name(), ..symbol }.display_name();
        let short = short_name(&redact::name(&unplaced_name)).into_owned();
        let brief = brief_name(&short);
        columns.bare_name.push(unless_equal(&brief.bare, &brief.qualified));
        columns.brief_name.push(unless_equal(&brief.qualified, &short));
        columns.short_name.push(unless_equal(&short, &name));
        columns.name.push(name);
        columns.file.push(paths.index(symbol.file));
        columns.module.push(paths.index(symbol.module));
        columns.line.push(symbol.line);
        columns.column.push(symbol.column);
        columns.origin.push(symbol.origin.into());
    }
    columns
}

fn unless_equal(name: &str, longer: &str) -> String {
    if name == longer { String::new() } else { name.to_owned() }
}

fn threads(profile: &Profile) -> Vec<schema::Thread> {
    let thread_labels = labels::of_threads(profile);
    let mut threads = Vec::new();
    for (id, thread) in profile.threads.iter() {
        let name = labels::thread_name(thread);
        let group = redact::thread_name(name).into_owned();
        // The ids that tell namesakes apart must not go with a command's arguments.
        let ids = thread_labels[id].strip_prefix(name).unwrap_or_default();
        threads.push(schema::Thread {
            label: format!("{group}{ids}"),
            group,
            name: redact::thread_name(&thread.name).into_owned(),
            process: redact::thread_name(&thread.process).into_owned(),
            pid: thread.pid.map(Integer),
            tid: thread.tid.map(Integer),
            role: thread.role.into(),
        });
    }
    threads
}

fn label(label: &Label) -> schema::Label {
    let (value, unit) = match &label.value {
        LabelValue::Text(text) => (redact::name(text).into_owned(), None),
        LabelValue::Number { value, unit } => (value.to_string(), Some(unit.clone())),
    };
    schema::Label { key: label.key.clone(), value, unit }
}

fn frames(
    profile: &Profile,
    function_index: impl Fn(FunctionId) -> usize,
    paths: &mut Paths,
) -> schema::Frames {
    let own_code = app_frames(profile).values().copied().collect();
    let mut columns = schema::Frames { own_code, ..schema::Frames::default() };
    for (id, frame) in profile.frames.iter() {
        columns.function.push(function_index(frame.function));
        columns.file.push(paths.index(profile.running_file(id)));
        columns.line.push(frame.line);
        columns.kind.push(frame.kind.into());
        columns.inlined.push(frame.inlined);
    }
    columns
}

fn stacks(profile: &Profile) -> schema::Stacks {
    let depths = profile.stacks.depths();
    let mut columns = schema::Stacks::default();
    let mut previous = StackId::ROOT;
    for (stack, node) in profile.stacks.iter() {
        columns.returns.push(depths[previous] - depths[node.parent]);
        columns.frame.push(node.frame.index() as u32);
        previous = stack;
    }
    columns
}

/// The stacks of a call graph's picture, in terms of the functions of the profile itself.
fn estimated(profile: &Profile, paths: &mut Paths) -> Result<schema::Tree> {
    // The report keeps the graph, so nothing is lost, and the page says what is estimated.
    let estimate = estimate_stacks(profile, &mut Warnings::default())?;
    let ids: HashMap<Symbol<'_>, FunctionId> =
        profile.symbols().map(|(id, symbol)| (symbol, id)).collect();
    let originals: Table<FunctionId, FunctionId> =
        estimate.symbols().map(|(_, symbol)| ids[&symbol]).collect();
    Ok(schema::Tree {
        frames: frames(&estimate, |function| originals[function].index(), paths),
        stacks: stacks(&estimate),
        samples: samples::summed(&estimate),
    })
}
