//! Starting the viewer for an output.

use std::io::ErrorKind;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::destination::Destination;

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
    let viewer = destination.format.viewer();
    for words in viewer.commands {
        match Command::new(words[0]).args(&words[1..]).arg(&path).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            started => return started.with_context(|| format!("cannot start {}", words[0])),
        }
    }
    bail!(
        "{} is written, but there is no viewer for it here; {}",
        destination.path.display(),
        viewer.fallback
    )
}
