//! Starting the viewer for an output.

use std::io::ErrorKind;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::destination::Destination;
use crate::OutputFormat;

const SYSTEM_OPENER: &[&str] = if cfg!(target_os = "macos") {
    &["open"]
} else if cfg!(windows) {
    &["explorer"]
} else {
    &["xdg-open"]
};

/// The commands to try in turn, and what to do when none is installed.
fn viewers(format: OutputFormat) -> (&'static [&'static [&'static str]], &'static str) {
    match format {
        OutputFormat::Callgrind => (
            &[&["kcachegrind"], &["qcachegrind"]],
            "install KCachegrind with `apt install kcachegrind` or `brew install qcachegrind`",
        ),
        OutputFormat::Folded | OutputFormat::Speedscope => (
            &[&["speedscope"]],
            "install speedscope with `npm install -g speedscope`, or drop the file on https://www.speedscope.app",
        ),
        OutputFormat::Pprof => (
            &[&["pprof", "-http=localhost:"], &["go", "tool", "pprof", "-http=localhost:"]],
            "install Go from https://go.dev, which brings `go tool pprof`",
        ),
        OutputFormat::Svg => (
            &[SYSTEM_OPENER, &["firefox"], &["chromium"], &["google-chrome"]],
            "open it in any web browser",
        ),
    }
}

/// Starts every viewer, then waits for them, so that Ctrl-C ends a viewer that is a server.
pub(super) fn all(destinations: &[Destination]) -> Result<()> {
    let started: Vec<_> = destinations.iter().filter(|to| !to.is_stream()).map(start).collect();
    let mut outcome = Ok(());
    for viewer in started {
        outcome = outcome.and(viewer.and_then(|mut viewer| Ok(viewer.wait().map(drop)?)));
    }
    outcome
}

fn start(destination: &Destination) -> Result<std::process::Child> {
    // An absolute path cannot be taken for an option.
    let path = std::path::absolute(&destination.path)?;
    let (commands, advice) = viewers(destination.format);
    for words in commands {
        match Command::new(words[0]).args(&words[1..]).arg(&path).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            started => return started.with_context(|| format!("cannot start {}", words[0])),
        }
    }
    bail!("{} is written, but there is no viewer for it here; {advice}", destination.path.display())
}
