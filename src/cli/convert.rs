//! The main job: inputs to outputs.

use anyhow::{Result, bail};
use profconv::{OutputFormat, Pipeline, Profile, Warning, WriteOptions};

use super::args::ConvertArgs;
use super::console::Console;
use super::destination::{self, Destination};
use super::overwrite::Protected;
use super::{Outcome, Usage, batch, files, open};

pub(super) fn run(args: &ConvertArgs) -> Result<Outcome> {
    if let Some(folder) = &args.out_dir {
        return batch::run(args, folder);
    }
    let destinations = destination::from_args(&args.outputs)?;
    if destinations.is_empty() {
        let input = args.inputs.paths[0].display();
        bail!(Usage(format!(
            "no output was named; try `profconv {input} -o out.svg`, \
             `profconv {input} -t folded` or `profconv top {input}`"
        )));
    }
    let console = args.load.console();
    let formats: Vec<OutputFormat> = destinations.iter().map(|to| to.format).collect();
    let pipeline = pipeline_for(args, &formats, &console)?;
    let inputs = files::list(&pipeline, &args.inputs.paths)?;
    destination::check(&destinations, &Protected::new(&pipeline, &inputs, args.outputs.force))?;
    let profile = console.with_progress(&inputs, || pipeline.load(&inputs))?;
    console.warn(profile.warnings());
    console.warn(&write(&write_options(args, &pipeline), &profile, &destinations)?);
    console.summarise(|| summary(&profile, &destinations));
    if args.outputs.open {
        open::all(&destinations)?;
    }
    // The process is about to end, and freeing a large profile takes a while.
    std::mem::forget(profile);
    Ok(Outcome::Done)
}

/// A pipeline that keeps what these outputs need.
pub(super) fn pipeline_for(
    args: &ConvertArgs,
    formats: &[OutputFormat],
    console: &Console,
) -> Result<Pipeline> {
    let mut pipeline = args.load.pipeline(console)?;
    let options = write_options(args, &pipeline);
    pipeline.read = pipeline.read.for_outputs(formats, &options);
    Ok(pipeline)
}

pub(super) fn write_options(args: &ConvertArgs, pipeline: &Pipeline) -> WriteOptions {
    let mut look = args.flame.look();
    look.chart = args.flame_chart;
    look.colors = args.colors;
    WriteOptions::new()
        .flame_graph(look)
        .nodes(args.flame.nodes)
        .aggregate(args.aggregate)
        .sources(pipeline.sources.clone())
        .jobs(pipeline.jobs_per_file(1))
}

pub(super) fn write(
    options: &WriteOptions,
    profile: &Profile,
    destinations: &[Destination],
) -> profconv::Result<Vec<Warning>> {
    profile.require_weight()?;
    destination::write_all(destinations, |format, out| options.write(profile, format, out))
}

fn summary(profile: &Profile, destinations: &[Destination]) -> String {
    let names: Vec<String> =
        destinations.iter().map(|to| to.name().display().to_string()).collect();
    format!("{} -> {}", profile.summary(), names.join(", "))
}
