//! The commands that print a report on one profile.

use anyhow::Result;

use super::args::{InfoArgs, Inputs, LoadArgs, TopArgs};
use super::load::Loader;
use super::{Outcome, print_report};
use crate::Profile;
use crate::report::info::Info;
use crate::report::top::{Request, Top};

fn load(inputs: &Inputs, args: &LoadArgs) -> Result<Profile> {
    let loader = Loader::new(args, false)?;
    loader.load(&loader.list(&inputs.paths, None)?)
}

pub(super) fn top(args: &TopArgs) -> Result<Outcome> {
    let profile = load(&args.inputs, &args.load)?;
    let style = args.table.style.style();
    let request = Request {
        limit: args.table.limit(),
        ranking: args.sort,
        lines: args.lines,
        function: args.function.as_ref(),
        style,
    };
    print_report(&Top::new(&profile, request)?, style)
}

pub(super) fn info(args: &InfoArgs) -> Result<Outcome> {
    let (profile, style) = (load(&args.inputs, &args.load)?, args.style.style());
    print_report(&Info::new(&profile, style)?, style)
}
