//! Everything that goes to stderr: errors, warnings, progress and the summary.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use profconv::{InputFile, Warning, WarningKind, printable};

use super::{advice, files};

/// Quicker work shows no progress bar.
const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);

pub(super) fn error(error: &anyhow::Error) {
    let advice = error.downcast_ref::<profconv::Error>().and_then(profconv::Error::advice);
    line(&advice::append(format!("error: {error:#}"), advice));
}

fn line(text: &str) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

pub(super) struct Console {
    pub(super) quiet: bool,
    /// The number of bytes that have been read, which the progress bar follows.
    pub(super) bytes_read: Arc<AtomicU64>,
}

impl Console {
    pub(super) fn warn<'a>(&self, warnings: impl IntoIterator<Item = &'a Warning>) {
        // A whole profile that is missing from a sum or a batch is never kept quiet.
        let is_skipped_file =
            |warning: &Warning| warning.kind == WarningKind::Skipped && warning.position.is_none();
        for warning in warnings.into_iter().filter(|it| !self.quiet || is_skipped_file(it)) {
            line(&advice::append(format!("warning: {warning}"), warning.advice));
        }
    }

    pub(super) fn say(&self, text: &str) {
        if !self.quiet {
            line(text);
        }
    }

    fn is_watched(&self) -> bool {
        !self.quiet && io::stderr().is_terminal()
    }

    /// Prints a line for a person at a terminal. Scripts see nothing.
    pub(super) fn summarise(&self, summary: impl FnOnce() -> String) {
        if self.is_watched() {
            line(&summary());
        }
    }

    /// Runs `work`, which reads these files.
    pub(super) fn with_progress<T>(&self, inputs: &[InputFile], work: impl FnOnce() -> T) -> T {
        if !self.is_watched() {
            return work();
        }
        let total = files::total_size(inputs);
        let (done, finished) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            // If no thread can be had, the work goes on without a bar.
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                let goes_on =
                    |wait| finished.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
                if goes_on(PATIENCE) {
                    let bar = progress_bar(total);
                    while goes_on(REDRAW) {
                        bar.set_position(self.bytes_read.load(Ordering::Relaxed));
                    }
                    bar.finish_and_clear();
                }
            });
            let result = work();
            drop(done);
            result
        })
    }
}

fn progress_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => {
            (ProgressBar::new(total), "reading {wide_bar} {bytes}/{total_bytes}, {eta} left")
        }
        None => (ProgressBar::new_spinner(), "reading {spinner} {bytes}"),
    };
    bar.with_style(
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
    )
}
