//! The `diff` command.

use anyhow::{Result, anyhow, bail};
use profconv::{CompareOptions, Verdict, WriteOptions};

use super::args::DiffArgs;
use super::destination::{self, Destination, ReportDestination};
use super::overwrite::Protected;
use super::{Outcome, Usage, advice, console, files, open};

pub(super) fn run(args: &DiffArgs) -> Result<Outcome> {
    let destinations = destination::from_args(&args.outputs)?;
    if let Some(to) = destinations.iter().find(|to| !to.format.holds_diffs()) {
        bail!(Usage(to.format.refusal_of_diffs().to_string()));
    }
    let console = args.load.console();
    let pipeline = args.load.pipeline(&console)?;
    let inputs = files::list_sides(&pipeline, [&args.old, &args.new])?;
    destination::check(&destinations, &Protected::new(&pipeline, &inputs, args.outputs.force))?;
    let options = compare_options(args);
    let comparison =
        console.with_progress(&inputs, || pipeline.compare(&args.old, &args.new, &options))?;
    console.warn(comparison.warnings());

    let options = WriteOptions::new()
        .sources(pipeline.sources.clone())
        .flame_graph(args.flame.look())
        .nodes(args.flame.nodes)
        .jobs(pipeline.jobs_per_file(1));
    console.warn(&destination::write_all(&destinations, |format, out| {
        options.write_diff(&comparison, format, out)
    })?);
    if !destinations.iter().any(Destination::is_stdout) {
        let style = args.table.style_or(args.style.style(None));
        ReportDestination::new(None).write_report(&comparison.diff(args.table.limit()), style)?;
    }
    if args.outputs.open {
        open::all(&destinations)?;
    }
    Ok(comparison.verdict().map_or(Outcome::Done, announce))
}

fn compare_options(args: &DiffArgs) -> CompareOptions {
    let mut options = CompareOptions::default();
    options.normalize = args.normalize;
    options.gate.total_limit = args.gate.fail_above;
    options.gate.regression_limit = args.gate.fail_on_regression;
    options.gate.min_share = args.gate.min_share;
    options
}

/// Says on stderr why the gate was not passed, since the report may have gone to a file.
fn announce(verdict: &Verdict) -> Outcome {
    match verdict.outcome {
        profconv::Outcome::Passed => Outcome::Done,
        profconv::Outcome::Failed => {
            console::error(&anyhow!(verdict.summary()));
            Outcome::LimitPassed
        }
        profconv::Outcome::Inconclusive => {
            for doubt in &verdict.doubts {
                let message = advice::append(doubt.message.clone(), doubt.advice);
                console::error(&anyhow!("the gate cannot judge: {message}"));
            }
            Outcome::Failed
        }
    }
}
