//! The commands that describe profconv itself.

use anyhow::Result;
use clap::CommandFactory;

use super::args::Cli;
use super::{Outcome, print};
use crate::formats::Detail;
use crate::report::{Column, Grid, Page};
use crate::{Format, OutputFormat};

const DETAILS: [(&str, Detail); 5] = [
    ("Stacks", Detail::Stacks),
    ("Lines", Detail::Lines),
    ("Calls", Detail::Calls),
    ("Threads", Detail::Threads),
    ("Order", Detail::TimeOrder),
];

pub(super) fn formats(name: Option<&Format>) -> Result<Outcome> {
    if let Some(format) = name {
        return print(format.page());
    }
    let row = |format: &Format| {
        let is_written = OutputFormat::ALL.iter().any(|output| output.name() == format.name());
        let facts = [format.is_readable(), is_written]
            .into_iter()
            .chain(DETAILS.map(|(_, detail)| format.keeps(detail)));
        let marks = facts.map(|holds| if holds { "yes" } else { "-" });
        [format.name()]
            .into_iter()
            .chain(marks)
            .chain([format.summary()])
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let mut rows: Vec<Vec<String>> = Format::all().map(row).collect();
    rows.sort();
    let titles = ["Name", "Read", "Write"]
        .into_iter()
        .chain(DETAILS.map(|(title, _)| title))
        .chain(["What it is"]);
    let title =
        "Formats, and what each keeps. `profconv formats NAME` says how to record one.".to_owned();
    print(
        Page {
            lines: Vec::new(),
            grids: vec![Grid { title, columns: titles.map(Column::Text).collect(), rows }],
        }
        .to_text(),
    )
}

pub(super) fn completions(shell: clap_complete::Shell) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "profconv", &mut script);
    print(script)
}

/// One page, in which each subcommand adds the options that conversion does not have.
pub(super) fn man() -> Result<Outcome> {
    let (command, mut page) = (Cli::command(), Vec::new());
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
            .map(|arg| arg.clone().help_heading(&heading))
            .collect();
        if !own.is_empty() {
            clap_mangen::Man::new(clap::Command::new("profconv").disable_help_flag(true).args(own))
                .render_options_section(&mut page)?;
        }
    }
    print(page)
}
