//! The commands that print a report on one profile.

use anyhow::Result;
use profconv::{Info, Profile, Style, Top, TopOptions};

use super::args::{InfoArgs, Inputs, LoadArgs, TopArgs};
use super::{Outcome, files, print_report};

fn load(inputs: &Inputs, args: &LoadArgs) -> Result<Profile> {
    let console = args.console();
    let pipeline = args.pipeline(&console)?;
    let files = files::list(&pipeline, &inputs.paths)?;
    let profile = console.with_progress(&files, || pipeline.load(&files))?;
    console.warn(profile.warnings());
    Ok(profile)
}

pub(super) fn top(args: &TopArgs) -> Result<Outcome> {
    let profile = load(&args.inputs, &args.load)?;
    let style = args.table.style.style();
    let mut options = TopOptions::default();
    options.limit = args.table.limit();
    options.ranking = args.sort;
    options.lines = args.lines;
    options.function = args.function.clone();
    options.all_metrics = style == Style::Json;
    print_report(&Top::new(&profile, &options)?, style)
}

pub(super) fn info(args: &InfoArgs) -> Result<Outcome> {
    let profile = load(&args.inputs, &args.load)?;
    let style = args.style.style();
    print_report(&Info::new(&profile, style)?, style)
}
