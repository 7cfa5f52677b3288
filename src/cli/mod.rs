//! The command line: arguments, output files, and all printing.

mod advice;
mod args;
mod batch;
mod batch_names;
mod batch_report;
mod console;
mod convert;
mod destination;
mod diff;
mod files;
mod manual;
mod open;
mod out_of_memory;
mod overwrite;
mod reports;
mod staged_file;

use std::ffi::OsString;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};
pub(crate) use self::out_of_memory::OrExit;
use profconv::{Error, ErrorKind};

/// How a command ends, when nothing stops it on the way.
#[derive(Clone, Copy)]
enum Outcome {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    LimitPassed = 3,
}

/// A mistake in the arguments that clap cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// Runs the command that the process's arguments ask for.
pub(crate) fn main() -> ExitCode {
    let cli = parse();
    let outcome = match cli.command {
        None => convert::run(&cli.convert),
        Some(Command::Top(args)) => reports::top(&args),
        Some(Command::Tree(args)) => reports::tree(&args),
        Some(Command::List(args)) => reports::list(&args),
        Some(Command::Info(args)) => reports::info(&args),
        Some(Command::Diff(args)) => diff::run(&args),
        Some(Command::Formats { name }) => manual::formats(name),
        Some(Command::Completions { shell }) => manual::completions(shell),
        Some(Command::Man) => manual::man(),
    };
    let outcome = outcome.unwrap_or_else(|error| {
        console::error(&error);
        if error.is::<Usage>() { Outcome::WrongUsage } else { Outcome::Failed }
    });
    ExitCode::from(outcome as u8)
}

/// Lets options come before a subcommand, where clap would take it for an input.
fn parse() -> Cli {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let lenient =
        Cli::command().ignore_errors(true).try_get_matches_from(&words).unwrap_or_default();
    let first_input = lenient.try_get_one::<PathBuf>("paths").ok().flatten();
    let is_subcommand =
        |input: &&PathBuf| !input.exists() && Cli::command().find_subcommand(input).is_some();
    let misplaced = first_input.filter(is_subcommand);
    if let Some(at @ 1..) = misplaced.and_then(|input| words.iter().rposition(|word| word == input))
    {
        words[1..=at].rotate_right(1);
    }
    Cli::parse_from(words)
}

/// A reader that has stopped listening, as `head` does, has all that it wanted.
fn unless_pipe_closed<T: Default>(written: profconv::Result<T>) -> profconv::Result<T> {
    let is_closed = |error: &Error| error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe);
    written.or_else(|error| if is_closed(&error) { Ok(T::default()) } else { Err(error) })
}

fn print(text: impl AsRef<[u8]>) -> anyhow::Result<Outcome> {
    print_with(|stdout| stdout.write_all(text.as_ref()))
}

fn print_with(
    write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>,
) -> anyhow::Result<Outcome> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    let written = write(&mut stdout).and_then(|()| stdout.flush());
    unless_pipe_closed(written.map_err(|error| Error::from(error).in_file("stdout".as_ref())))?;
    Ok(Outcome::Done)
}
