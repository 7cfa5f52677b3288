//! Reading a recording by way of `perf script`, for what only perf can decode.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::base::warning::Warning;
use crate::formats::api::{Context, ReaderOptions};
use crate::formats::perf;
use crate::input::{Input, Settings, Source};

/// How much of perf's own error output is passed on.
const MESSAGE_BYTES: u64 = 2_000;
/// The fields are listed in full, since `-F +pid` loses the stacks and periods of tracepoints.
const FIELDS: &str = "comm,pid,tid,time,period,event,ip,sym,dso";

/// `obstacle` says what the recording has that needs perf.
pub(super) fn read(context: Context<'_>, obstacle: &str) -> Result<()> {
    if let Some(path) = context.input.plain_path().map(Path::to_owned) {
        return read_file(&path, context, obstacle);
    }
    // perf has to seek in what it recorded to a file.
    let mut copy = tempfile::NamedTempFile::new()?;
    std::io::copy(context.input, &mut copy)?;
    read_file(copy.path(), context, obstacle)
}

/// Reads the recording at `path` in place of the context's own input.
pub(super) fn read_file(path: &Path, context: Context<'_>, obstacle: &str) -> Result<()> {
    let Context { input, profile, options } = context;
    // A file, since a pipe that nobody is reading would stall perf once it was full.
    let mut messages = tempfile::tempfile()?;
    let mut command = command(path, options);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(messages.try_clone()?);
    let mut child = command.spawn().map_err(|error| {
        Error::unsupported(format!(
            "the recording has {obstacle}, which takes perf, and perf cannot be started ({error}); \
             where it was recorded, run `perf script > perf.txt` and pass that"
        ))
    })?;
    let outcome = open_output(&mut child, &input.settings)
        .and_then(|mut input| perf::read(Context { input: &mut input, profile, options }));
    if outcome.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    outcome?;

    let mut said = Vec::new();
    messages.rewind()?;
    messages.take(MESSAGE_BYTES).read_to_end(&mut said)?;
    let said = text::from_bytes(&said).split_whitespace().collect::<Vec<_>>().join(" ");
    if !status.success() {
        let cause =
            format!("the recording has {obstacle}, and `perf script` failed ({status}): {said}");
        return Err(Error::malformed(cause));
    }
    if !said.is_empty() {
        profile.warn(Warning::note(format!("perf says: {said}")));
    }
    Ok(())
}

fn command(path: &Path, options: &ReaderOptions) -> Command {
    let mut command = Command::new("perf");
    command.args(["script", "-F", FIELDS, "-i"]).arg(path);
    // perf asks the servers that this names for debug files.
    command.env_remove("DEBUGINFOD_URLS");
    if let Some(folder) = &options.symfs {
        command.arg("--symfs").arg(folder);
    }
    if let Some(file) = &options.kallsyms {
        command.arg("--kallsyms").arg(file);
    }
    if !options.inlined_frames {
        command.arg("--no-inline");
    }
    if !options.demangle {
        command.arg("--no-demangle");
    }
    command
}

fn open_output(child: &mut Child, settings: &Settings) -> Result<Input> {
    let text = child.stdout.take().ok_or_else(|| Error::malformed("perf has no output"))?;
    Input::open(Source::Pipe(Box::new(text)), Settings { progress: None, ..settings.clone() })
}
