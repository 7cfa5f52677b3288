//! The `diff` command.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::args::DiffArgs;
use super::destination::{self, Destination};
use super::load::Loader;
use super::{Outcome, Usage, console, files, open, print};
use crate::formats::{folded, svg};
use crate::model::FrameKind;
use crate::report::Report;
use crate::report::diff::Diff;
use crate::transform::{Comparison, align_metrics, scale, with_stacks};
use crate::{Error, OutputFormat, Profile, Warning, amount};

pub(super) fn run(args: &DiffArgs) -> Result<Outcome> {
    let destinations = destination::from_args(&args.outputs)?;
    if let Some(to) = destinations
        .iter()
        .find(|to| matches!(to.format, OutputFormat::Callgrind | OutputFormat::Speedscope))
    {
        bail!(Usage(format!("{} cannot hold a difference; svg, folded and pprof can", to.format)));
    }
    if [&args.old, &args.new].iter().all(|path| files::is_standard_stream(path)) {
        bail!(Usage("stdin can be read only once".to_owned()));
    }
    let loader = Loader::new(&args.load, false)?.for_comparison();
    let load = |path: &PathBuf| -> Result<Profile> {
        let inputs = loader.list(std::slice::from_ref(path), None)?;
        destination::check(&destinations, &inputs)?;
        loader.select(loader.merge(&inputs)?).map_err(|error| error.in_file(path).into())
    };
    let (mut old, mut new) = (load(&args.old)?, load(&args.new)?);
    let comparing = || format!("cannot compare {} with {}", args.new.display(), args.old.display());
    let mut notes = align_metrics(&mut old, &mut new).with_context(comparing)?;
    if args.normalize {
        let [from, to] = [&old, &new].map(|side| side.default_metric().total.unsigned_abs());
        old = if from == 0 { old } else { scale(old, to, from)? };
        notes.push("The old profile is scaled to the total of the new".to_owned());
    }
    let sides = [loader.reshape(old)?, loader.reshape(new)?];
    let busy = sides
        .each_ref()
        .map(|side| side.default_metric().total - side.weight_of_kind(FrameKind::Idle));
    warn_once(&loader, sides.iter().flat_map(Profile::warnings));

    if !destinations.is_empty() {
        write(args, &loader, sides.clone(), &destinations)?;
    }
    if !destinations.iter().any(Destination::is_stdout) {
        print(
            Diff::new(&Comparison::new(sides, notes)?, args.table.limit())
                .render(args.table.style.style())?,
        )?;
    }
    if args.outputs.open {
        open::all(&destinations)?;
    }
    Ok(args.fail_above.map_or(Outcome::Done, |limit| judge(busy, limit)))
}

/// Both sides go through the same filters, which would otherwise say everything twice.
fn warn_once<'a>(loader: &Loader<'_>, warnings: impl Iterator<Item = &'a Warning>) {
    let mut said = std::collections::HashSet::new();
    loader.console.warn(warnings.filter(|warning| said.insert(warning.to_string())));
}

fn write(
    args: &DiffArgs,
    loader: &Loader<'_>,
    sides: [Profile; 2],
    destinations: &[Destination],
) -> Result<()> {
    let [old, new] = sides.map(|mut side| {
        side.warnings = Default::default();
        with_stacks(side)
    });
    let sides = [old?, new?];
    warn_once(loader, sides.iter().flat_map(Profile::warnings));
    let comparison = Comparison::new(sides, Vec::new())?;
    let mut profile = comparison.profile.clone();
    profile.metrics[comparison.after].name.clone_from(&comparison.metric.name);
    let warnings = destination::write_all(destinations, |format, out| {
        if format == OutputFormat::Pprof {
            return crate::write(&comparison.difference()?, format, out);
        }
        if profile.metrics().any(crate::Metric::has_negatives) {
            return Err(Error::unsupported(format!(
                "{format} cannot hold negative values; pprof can"
            )));
        }
        let mut out = BufWriter::new(out);
        if format == OutputFormat::Svg {
            let subtitle = Diff::new(&comparison, usize::MAX).subtitle();
            svg::write_differential(
                &profile,
                comparison.before,
                &args.flame.look(),
                subtitle,
                &mut out,
            )?;
        } else {
            folded::write_differential(&profile, comparison.before, comparison.after, &mut out)?;
        }
        out.flush()?;
        Ok(Vec::new())
    })?;
    loader.console.warn(&warnings);
    Ok(())
}

fn judge([old, new]: [i64; 2], limit: f64) -> Outcome {
    // In billionths of a percent, so that growth of exactly the limit passes.
    let allowed = ((limit.min(1e9) * 1e9).round() as i128) * i128::from(old);
    if (i128::from(new) - i128::from(old)) * 100_000_000_000 <= allowed {
        return Outcome::Done;
    }
    let growth = if old == 0 {
        "from nothing".to_owned()
    } else {
        format!("by {}", amount::percent(new.saturating_sub(old), old))
    };
    console::error(&anyhow::anyhow!("the total, idle aside, grew {growth}; the limit is {limit}%"));
    Outcome::LimitPassed
}
