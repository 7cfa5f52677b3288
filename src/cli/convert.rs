//! The main job: inputs to outputs.

use anyhow::{Result, bail};

use super::args::ConvertArgs;
use super::destination::{self, Destination};
use super::load::Loader;
use super::{Outcome, Usage, batch, open};
use crate::{Error, ErrorKind, FlameGraph, OutputFormat, Profile, Warning, WriteOptions, report};

pub(super) fn run(args: &ConvertArgs) -> Result<Outcome> {
    if let (Some(folder), Some(format)) = (&args.out_dir, args.outputs.to) {
        return batch::run(args, folder, format);
    }
    let destinations = destination::from_args(&args.outputs)?;
    if destinations.is_empty() {
        let input = args.inputs.paths[0].display();
        bail!(Usage(format!(
            "no output was named; try `profconv {input} -o out.svg`, `profconv {input} -t folded` or `profconv top {input}`"
        )));
    }
    let loader =
        Loader::new(&args.load, destinations.iter().any(|to| needs_time_order(args, to.format)))?;
    let inputs = loader.list(&args.inputs.paths, None)?;
    destination::check(&destinations, &inputs)?;
    let profile = loader.load(&inputs)?;
    loader.console.warn(&write(args, &profile, &destinations)?);
    loader.console.summarise(|| summary(&profile, &destinations));
    if args.outputs.open {
        open::all(&destinations)?;
    }
    // The process is about to end, and freeing a large profile takes a while.
    std::mem::forget(profile);
    Ok(Outcome::Done)
}

pub(super) fn needs_time_order(args: &ConvertArgs, format: OutputFormat) -> bool {
    match format {
        OutputFormat::Speedscope => !args.aggregate,
        OutputFormat::Svg => args.flame_chart,
        _ => false,
    }
}

pub(super) fn write(
    args: &ConvertArgs,
    profile: &Profile,
    destinations: &[Destination],
) -> crate::Result<Vec<Warning>> {
    let metric = profile.default_metric();
    if metric.magnitude == 0 {
        return Err(Error::new(
            ErrorKind::Empty,
            format!("nothing to write: no `{}` is left in the profile", metric.name),
        ));
    }
    let look = FlameGraph { chart: args.flame_chart, colors: args.colors, ..args.flame.look() };
    let options = WriteOptions::new().flame_graph(look).aggregate(args.aggregate);
    destination::write_all(destinations, |format, out| options.write(profile, format, out))
}

fn summary(profile: &Profile, destinations: &[Destination]) -> String {
    let names: Vec<String> =
        destinations.iter().map(|to| to.name().display().to_string()).collect();
    let hint = report::idle_hint(profile).map(|hint| format!(" ({hint})")).unwrap_or_default();
    let (format, totals) = (profile.about.formats.join("+"), report::totals(profile));
    format!(
        "{format}: {totals}, {} functions -> {}{hint}",
        profile.function_count(),
        names.join(", ")
    )
}
