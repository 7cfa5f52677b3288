//! The `diff` command.

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::args::DiffArgs;
use super::destination::{self, Destination};
use super::load::Loader;
use super::{Outcome, Usage, console, files, open, print_report};
use crate::formats::{folded, svg};
use crate::model::FrameKind;
use crate::report::diff::Diff;
use crate::transform::{Comparison, align_metrics, restore_baseline, scale, with_stacks};
use crate::{Error, OutputFormat, Profile, Warning};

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
    let load = |path: &PathBuf| {
        let inputs = loader.list(std::slice::from_ref(path), None)?;
        destination::check(&destinations, &inputs)?;
        loader.merge(&inputs)
    };
    let ((old, old_files), (new, new_files)) = (load(&args.old)?, load(&args.new)?);
    let restore = |side: Profile, other: &Profile| {
        if side.about.is_folded() { restore_baseline(side, other) } else { Ok(side) }
    };
    let old = restore(old, &new)?;
    let new = restore(new, &old)?;
    let select = |side, path: &PathBuf| loader.select(side).map_err(|error| error.in_file(path));
    let (mut old, mut new) = (select(old, &args.old)?, select(new, &args.new)?);
    let comparing = || format!("cannot compare {} with {}", args.new.display(), args.old.display());
    let mut notes = align_metrics(&mut old, &mut new).with_context(comparing)?;

    // What each side is multiplied by, as a fraction.
    let mut factors = [(1, old_files.get()), (1, new_files.get())];
    let [old_total, new_total] =
        [&old, &new].map(|side| side.default_metric().total.unsigned_abs());
    if args.normalize && old_total != 0 {
        factors[0] =
            (new_total, old_total.checked_mul(new_files.get()).ok_or_else(Error::overflow)?);
        notes.push("The old profile is scaled to the total of the new".to_owned());
    }
    let finish = |side, (numerator, denominator)| -> Result<(Profile, f64)> {
        let side = loader.filter(side)?;
        // Reshaping can take away the frames that show a sample to be idle.
        let busy = side.default_metric().total - side.weight_of_kind(FrameKind::Idle);
        let side = loader.reshape(side)?;
        let side = if args.load.reshape.min_percent.is_some() { with_stacks(side)? } else { side };
        Ok((
            scale(side, numerator, denominator)?,
            busy as f64 * numerator as f64 / denominator as f64,
        ))
    };
    let ((old, old_busy), (new, new_busy)) = (finish(old, factors[0])?, finish(new, factors[1])?);
    let (sides, busy) = ([old, new], [old_busy, new_busy]);
    warn(args, &loader, &sides);

    if !destinations.is_empty() {
        write(args, &loader, sides.clone(), &destinations)?;
    }
    if !destinations.iter().any(Destination::is_stdout) {
        let comparison = Comparison::new(sides, notes)?.pruned(args.load.reshape.min_percent)?;
        print_report(&Diff::new(&comparison, args.table.limit()), args.table.style.style())?;
    }
    if args.outputs.open {
        open::all(&destinations)?;
    }
    Ok(args.fail_above.map_or(Outcome::Done, |limit| judge(busy, limit)))
}

/// Says once what holds for both sides, and names the side for what does not.
fn warn(args: &DiffArgs, loader: &Loader<'_>, sides: &[Profile; 2]) {
    let texts = sides
        .each_ref()
        .map(|side| side.warnings().iter().map(Warning::to_string).collect::<HashSet<_>>());
    let is_shared =
        |warning: &&Warning| texts.iter().all(|side| side.contains(&warning.to_string()));
    loader.console.warn(sides[0].warnings().iter().filter(is_shared));
    for (side, path) in sides.iter().zip([&args.old, &args.new]) {
        for mut warning in side.warnings().iter().filter(|warning| !is_shared(warning)).cloned() {
            warning.file.get_or_insert_with(|| path.clone());
            loader.console.warn([&warning]);
        }
    }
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
    warn(args, loader, &sides);
    let comparison = Comparison::new(sides, Vec::new())?.pruned(args.load.reshape.min_percent)?;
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
