use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::api::{Context, Detail, Format, Match, Reader, ReaderOptions, Syntax};
use super::perf;
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::input::{Input, Probe, Settings, Source};
use crate::model::ProfileBuilder;

pub(super) const FORMAT: Format = Format {
    name: "perf-data",
    summary: "Linux perf.data, through `perf script`",
    page: include_str!("../../formats/perf-data.md"),
    keeps: &[Detail::Stacks, Detail::Threads, Detail::TimeOrder],
    reader: Some(Reader::new(Syntax::Binary, detect, read)),
    writer: None,
};

/// How much of perf's own error output is passed on.
const MESSAGE_BYTES: u64 = 2_000;

fn detect(probe: &Probe<'_>) -> Match {
    Match::Certain.when(
        [b"PERFILE2", b"2ELIFREP", b"PERFFILE"].iter().any(|magic| probe.bytes.starts_with(*magic)),
    )
}

fn read(Context { input, profile, options }: Context<'_>) -> Result<()> {
    if let Some(path) = input.plain_path() {
        return read_file(path, &input.settings, options, profile);
    }
    // perf has to seek in what it recorded to a file.
    let mut copy = tempfile::NamedTempFile::new()?;
    std::io::copy(input, &mut copy)?;
    read_file(copy.path(), &input.settings, options, profile)
}

fn read_file(
    path: &Path,
    settings: &Settings,
    options: &ReaderOptions,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    // A file, since a pipe that nobody is reading would stall perf once it was full.
    let mut messages = tempfile::tempfile()?;
    let mut command = Command::new("perf");
    command.args(["script", "-F", "+pid", "-i"]).arg(path);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(messages.try_clone()?);
    let mut child = command.spawn().map_err(|error| {
        Error::unsupported(format!(
            "perf.data is read through perf, which cannot be started ({error}); \
             where it was recorded, run `perf script -i perf.data > perf.txt` and pass that"
        ))
    })?;
    let outcome = read_output(&mut child, settings, options, profile);
    if outcome.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    outcome?;

    let mut said = Vec::new();
    messages.rewind()?;
    messages.take(MESSAGE_BYTES).read_to_end(&mut said)?;
    let said = String::from_utf8_lossy(&said).split_whitespace().collect::<Vec<_>>().join(" ");
    if !status.success() {
        return Err(Error::malformed(format!("`perf script` failed ({status}): {said}")));
    }
    if !said.is_empty() {
        profile.warn(Warning::note(format!("perf says: {said}")));
    }
    Ok(())
}

fn read_output(
    child: &mut Child,
    settings: &Settings,
    options: &ReaderOptions,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let Some(text) = child.stdout.take() else { return Ok(()) };
    let settings = Settings { progress: None, ..settings.clone() };
    let input = &mut Input::open(Source::Pipe(Box::new(text)), settings)?;
    perf::read(Context { input, profile, options })
}
