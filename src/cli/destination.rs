//! Where outputs go, and in which format.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::args::{OutputArgs, usual_file_names};
use super::files::is_standard_stream;
use super::overwrite::Protected;
use super::staged_file::{StagedFile, real_path};
use super::{Usage, unless_pipe_closed};
use profconv::{Error, OutputFormat, Report, Style, Warning};

pub(super) struct Destination<F = OutputFormat> {
    pub(super) path: PathBuf,
    pub(super) format: F,
}

/// Where a report goes. It is in none of the formats of profiles.
pub(super) type ReportDestination = Destination<()>;

/// The outputs that `-o` and `-t` ask for. There may be none.
pub(super) fn from_args(args: &OutputArgs) -> Result<Vec<Destination>> {
    let forced = match args.to[..] {
        [] => None,
        [only] => Some(only),
        _ => bail!(Usage("-t can be repeated only with --out-dir; repeat -o instead".to_owned())),
    };
    let stdout = [PathBuf::from("-")];
    let paths =
        if args.outputs.is_empty() && forced.is_some() { &stdout[..] } else { &args.outputs };
    // In `-o a.svg -o - -t folded`, the format is plainly meant for the output that lacks one.
    let is_for_all = paths.iter().all(|path| OutputFormat::for_path(path).is_some());
    let mut destinations: Vec<Destination> = Vec::new();
    for path in paths {
        let named = OutputFormat::for_path(path);
        let Some(format) = (if is_for_all { forced.or(named) } else { named.or(forced) }) else {
            bail!(Usage(format!(
                "cannot tell the format of `{}` from its name; name it {}, or add -t FORMAT",
                path.display(),
                usual_file_names()
            )));
        };
        let destination = Destination { path: path.clone(), format };
        if let Some(earlier) = destinations.iter().find(|it| it.is_same_file(&destination)) {
            let earlier = earlier.path.display();
            let path = path.display();
            bail!(Usage(format!(
                "`{earlier}` and `{path}` are one file, given as an output twice"
            )));
        }
        if destination.is_binary() && destination.is_terminal() {
            bail!(Usage(format!(
                "{} is a terminal, and this output is binary; name a file with -o",
                destination.name().display()
            )));
        }
        destinations.push(destination);
    }
    Ok(destinations)
}

/// Catches what can be known before any input is read.
pub(super) fn check(destinations: &[Destination], protected: &Protected) -> Result<()> {
    destinations.iter().try_for_each(|to| to.check_as(Some(to.format), protected))
}

/// Writes every output, and puts the files in place only once all of them are whole.
pub(super) fn write_all(
    destinations: &[Destination],
    write: impl Fn(OutputFormat, &mut dyn Write) -> profconv::Result<Vec<Warning>>,
) -> profconv::Result<Vec<Warning>> {
    let mut warnings = Vec::new();
    let mut staged = Vec::new();
    for destination in destinations {
        let (new_warnings, file) =
            destination.write(&write).map_err(|error| error.in_file(destination.name()))?;
        staged.extend(file.map(|file| (file, destination.name())));
        let is_new: Vec<Warning> =
            new_warnings.into_iter().filter(|new| !warnings.contains(new)).collect();
        warnings.extend(is_new);
    }
    for (file, name) in staged {
        file.commit().map_err(|error| Error::from(error).in_file(name))?;
    }
    Ok(warnings)
}

impl ReportDestination {
    /// The file, or else stdout.
    pub(super) fn new(file: Option<&Path>) -> Self {
        Self { path: file.unwrap_or(Path::new("-")).to_owned(), format: () }
    }

    /// Catches what can be known before any input is read.
    pub(super) fn check(&self, protected: &Protected) -> Result<()> {
        self.check_as(None, protected)
    }

    pub(super) fn write_report(&self, report: &impl Report, style: Style) -> profconv::Result<()> {
        let write = |out: &mut dyn Write| {
            let mut out = BufWriter::new(out);
            report.write(style, &mut out).and_then(|()| out.flush())?;
            Ok(Vec::new())
        };
        let written = self.fill(self.asks_for_gzip(), write);
        let committed = written.and_then(|(_, file)| Ok(file.map_or(Ok(()), StagedFile::commit)?));
        committed.map_err(|error| error.in_file(self.name()))
    }
}

impl Destination {
    fn is_binary(&self) -> bool {
        self.format.is_binary() || self.asks_for_gzip()
    }

    fn write(
        &self,
        write: impl Fn(OutputFormat, &mut dyn Write) -> profconv::Result<Vec<Warning>>,
    ) -> profconv::Result<(Vec<Warning>, Option<StagedFile>)> {
        let compresses = self.asks_for_gzip() && !self.format.is_compressed();
        self.fill(compresses, |out| write(self.format, out))
    }
}

impl<F> Destination<F> {
    fn check_as(&self, format: Option<OutputFormat>, protected: &Protected) -> Result<()> {
        if !self.is_stream() {
            protected.check(&self.path, format)?;
            StagedFile::create(&self.path)
                .map_err(|error| Error::from(error).in_file(&self.path))?;
        }
        Ok(())
    }

    pub(super) fn name(&self) -> &Path {
        if is_standard_stream(&self.path) { Path::new("stdout") } else { &self.path }
    }

    pub(super) fn is_stdout(&self) -> bool {
        is_standard_stream(&self.path) || self.path == Path::new("/dev/stdout")
    }

    fn is_same_file(&self, other: &Self) -> bool {
        let real_paths = real_path(&self.path).and_then(|own| Ok((own, real_path(&other.path)?)));
        let are_files = self.path.is_file() && other.path.is_file();
        self.is_stdout() && other.is_stdout()
            || real_paths.is_ok_and(|(own, others)| own == others)
            || are_files && same_file::is_same_file(&self.path, &other.path).unwrap_or(false)
    }

    fn asks_for_gzip(&self) -> bool {
        self.path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"))
    }

    fn is_terminal(&self) -> bool {
        if self.is_stdout() {
            return io::stdout().is_terminal();
        }
        // Opening a named pipe would wait for its reader, so only devices are tried.
        let device = self
            .path
            .canonicalize()
            .ok()
            .filter(|real| real.starts_with("/dev") && !real.starts_with("/dev/shm"));
        device
            .and_then(|real| File::options().append(true).open(real).ok())
            .is_some_and(|file| file.is_terminal())
    }

    /// A pipe, a device or an open descriptor, none of which can be replaced.
    pub(super) fn is_stream(&self) -> bool {
        self.is_stdout()
            || ["/dev/stderr", "/dev/fd", "/proc/self/fd"]
                .iter()
                .any(|start| self.path.starts_with(start))
            || self.path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
    }

    fn fill(
        &self,
        compresses: bool,
        write: impl Fn(&mut dyn Write) -> profconv::Result<Vec<Warning>>,
    ) -> profconv::Result<(Vec<Warning>, Option<StagedFile>)> {
        let fill = |out: &mut dyn Write| {
            if !compresses {
                return write(out);
            }
            let mut encoder = GzEncoder::new(out, Compression::default());
            let warnings = write(&mut encoder)?;
            encoder.finish()?;
            Ok(warnings)
        };
        if self.is_stdout() {
            Ok((unless_pipe_closed(fill(&mut io::stdout().lock()))?, None))
        } else if self.is_stream() {
            Ok((
                unless_pipe_closed(fill(&mut File::options().append(true).open(&self.path)?))?,
                None,
            ))
        } else {
            let mut staged = StagedFile::create(&self.path)?;
            Ok((fill(staged.writer())?, Some(staged)))
        }
    }
}
