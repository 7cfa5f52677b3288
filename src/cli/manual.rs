//! The commands that describe profconv itself.

use anyhow::Result;
use clap::CommandFactory;
use clap::builder::Resettable::Reset;

use super::args::Cli;
use super::{Outcome, print};
use profconv::Format;

pub(super) fn formats(name: Option<&Format>) -> Result<Outcome> {
    match name {
        Some(format) => print(format.page()),
        None => print(Format::table()),
    }
}

pub(super) fn completions(shell: clap_complete::Shell) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "profconv", &mut script);
    print(script)
}

/// One page, in which each subcommand adds the options that conversion does not have.
pub(super) fn man() -> Result<Outcome> {
    let command = Cli::command();
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page)?;
    for subcommand in command.get_subcommands() {
        let is_own = |arg: &&clap::Arg| {
            !arg.is_positional()
                && command.get_arguments().all(|shared| shared.get_id() != arg.get_id())
        };
        let heading = format!("Options of {}", subcommand.get_name());
        let own: Vec<_> = subcommand
            .get_arguments()
            .filter(is_own)
            // The options that these exclude or need are in other sections.
            .map(|arg| arg.clone().conflicts_with(Reset).requires(Reset).help_heading(&heading))
            .collect();
        if !own.is_empty() {
            clap_mangen::Man::new(clap::Command::new("profconv").disable_help_flag(true).args(own))
                .render_options_section(&mut page)?;
        }
    }
    print(page)
}
