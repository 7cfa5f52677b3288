//! The commands that print a report on one profile.

use anyhow::{Result, bail};
use profconv::{
    Info, ListOptions, Listing, Pipeline, Profile, Report, Style, Top, TopOptions, Transform, Tree,
    TreeOptions,
};

use super::args::{Inputs, ListArgs, ProfileArgs, ReportArgs, TopArgs};
use super::console::Console;
use super::destination::ReportDestination;
use super::overwrite::Protected;
use super::{Outcome, Usage, files};

/// The steps that the commands share.
struct Job<'a> {
    args: &'a ReportArgs,
    console: Console,
    pipeline: Pipeline,
    destination: ReportDestination,
    style: Style,
}

impl<'a> Job<'a> {
    fn new(args: &'a ReportArgs) -> Result<Self> {
        let console = args.load.console();
        let pipeline = args.load.pipeline(&console)?;
        let output = args.output.as_deref();
        let destination = ReportDestination::new(output);
        Ok(Self { args, console, pipeline, destination, style: args.style.style(output) })
    }

    /// For a report that is not one table, and so cannot be CSV.
    fn without_csv(args: &'a ReportArgs) -> Result<Self> {
        let job = Self::new(args)?;
        if job.style == Style::Csv {
            bail!(Usage("this report cannot be CSV; those of top and diff can".to_owned()));
        }
        Ok(job)
    }

    fn load(&self, inputs: &Inputs) -> Result<Profile> {
        let files = files::list(&self.pipeline, &inputs.paths)?;
        self.destination.check(&Protected::new(&self.pipeline, &files, self.args.force))?;
        Ok(self.console.with_progress(&files, || self.pipeline.load(&files))?)
    }

    fn deliver(&self, profile: &Profile, report: profconv::Result<impl Report>) -> Result<Outcome> {
        self.console.warn(profile.warnings());
        self.destination.write_report(&report?, self.style)?;
        Ok(Outcome::Done)
    }
}

pub(super) fn top(args: &TopArgs) -> Result<Outcome> {
    let mut job = Job::new(&args.report)?;
    job.style = args.table.style_or(job.style);
    let profile = job.load(&args.inputs)?;
    let mut options = TopOptions::default();
    options.limit = args.table.limit();
    options.ranking = args.sort;
    options.lines = args.lines;
    options.grouping = args.by.clone();
    options.function = args.function.clone();
    options.all_metrics = matches!(job.style, Style::Json | Style::Csv);
    job.deliver(&profile, Top::new(&profile, &options))
}

pub(super) fn info(args: &ProfileArgs) -> Result<Outcome> {
    let job = Job::without_csv(&args.report)?;
    let profile = job.load(&args.inputs)?;
    job.deliver(&profile, Info::new(&profile, job.style))
}

pub(super) fn tree(args: &ProfileArgs) -> Result<Outcome> {
    let mut job = Job::without_csv(&args.report)?;
    let mut options = TreeOptions::default();
    // The tree shows what it prunes as a row, where the transform would charge it to the caller.
    if let Some(percent) = job.pipeline.reshaping.min_percent.take() {
        options.min_percent = percent;
    }
    let profile = job.load(&args.inputs)?.apply(&Transform::EstimateStacks)?;
    job.deliver(&profile, Tree::new(&profile, &options))
}

pub(super) fn list(args: &ListArgs) -> Result<Outcome> {
    let job = Job::without_csv(&args.report)?;
    let profile = job.load(&args.inputs)?;
    let mut options = ListOptions::default();
    options.limit = args.limit();
    options.sources.clone_from(&job.pipeline.sources);
    job.deliver(&profile, Listing::new(&profile, &args.pattern, &options))
}
