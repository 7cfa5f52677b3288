//! The `diff` command.

use anyhow::{Result, bail};
use profconv::{CompareOptions, WriteOptions};

use super::args::DiffArgs;
use super::destination::{self, Destination};
use super::overwrite::Protected;
use super::{Outcome, Usage, console, files, open, print_report};

pub(super) fn run(args: &DiffArgs) -> Result<Outcome> {
    let destinations = destination::from_args(&args.outputs)?;
    if let Some(to) = destinations.iter().find(|to| !to.format.holds_diffs()) {
        bail!(Usage(to.format.refusal_of_diffs().to_string()));
    }
    let console = args.load.console();
    let pipeline = args.load.pipeline(&console)?;
    let inputs = files::list_sides(&pipeline, [&args.old, &args.new])?;
    destination::check(&destinations, &Protected::new(&pipeline, &inputs, args.outputs.force))?;
    let mut options = CompareOptions::default();
    options.normalize = args.normalize;
    let comparison =
        console.with_progress(&inputs, || pipeline.compare(&args.old, &args.new, &options))?;
    console.warn(comparison.warnings());

    let options =
        WriteOptions::new().sources(pipeline.sources.clone()).flame_graph(args.flame.look());
    console.warn(&destination::write_all(&destinations, |format, out| {
        options.write_diff(&comparison, format, out)
    })?);
    if !destinations.iter().any(Destination::is_stdout) {
        print_report(&comparison.diff(args.table.limit()), args.table.style.style())?;
    }
    if args.outputs.open {
        open::all(&destinations)?;
    }
    Ok(args.fail_above.map_or(Outcome::Done, |limit| judge(comparison.busy_totals(), limit)))
}

fn judge([old, new]: [f64; 2], limit: f64) -> Outcome {
    // The margin lets growth of exactly the limit pass, whichever way a float has rounded it.
    if new - old <= old.abs() * (limit / 100.0 + 1e-14) {
        return Outcome::Done;
    }
    let growth = if old == 0.0 {
        "from nothing".to_owned()
    } else {
        format!("by {:.2}%", (new - old) * 100.0 / old.abs())
    };
    console::error(&anyhow::anyhow!("the total, idle aside, grew {growth}; the limit is {limit}%"));
    Outcome::LimitPassed
}
