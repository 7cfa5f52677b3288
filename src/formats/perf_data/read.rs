//! Opening a recording, be it a file, a pipe or a directory.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::file::{ByteOrder, Description, Header, Layout, Stream};
use super::replay::{Counter, Recording, Replay, Undecodable};
use super::{assemble, through_perf};
use crate::base::error::{Error, Result};
use crate::formats::api::Context;
use crate::input::Input;
use crate::symbols::native::Search;

/// The file of a directory that has the header. The records are in `data.0`, `data.1` and so on.
const MAIN_FILE: &str = "data";
/// Where `perf record --kcore` puts the kernel's symbols, within the directory.
const SAVED_KERNEL_SYMBOLS: &str = "kcore_dir/kallsyms";

/// The file to open, if a folder is one recording.
pub(super) fn main_file(folder: &Path) -> Option<PathBuf> {
    let path = Some(folder.join(MAIN_FILE)).filter(|path| path.is_file())?;
    let header = Header::read(&mut File::open(&path).ok()?).ok()?;
    header.is_in_directory().then_some(path)
}

pub(super) fn read(context: Context<'_>) -> Result<()> {
    match Layout::of(context.input.peek(Layout::PREFIX_BYTES)?) {
        Some(Layout::Pipe(order)) => read_pipe(order, context),
        Some(Layout::File(_)) => match context.input.plain_path().map(Path::to_owned) {
            Some(path) => read_file(&path, context),
            None => {
                // The build ids are at the end, and unwinding needs them from the start.
                let mut copy = tempfile::NamedTempFile::new()?;
                std::io::copy(context.input, &mut copy)?;
                read_file(copy.path(), context)
            }
        },
        Some(Layout::FirstVersion) => through_perf::read(context, "the format of perf before 3.3"),
        None => Err(Error::malformed("it does not start with `PERFILE2`")),
    }
}

fn read_pipe(order: ByteOrder, context: Context<'_>) -> Result<()> {
    let replay = new_replay(Description { order, ..Description::default() }, &context);
    context.input.allow_restart()?;
    context.input.peek(Layout::PREFIX_BYTES)?;
    context.input.advance(Layout::PREFIX_BYTES);

    let is_decodable = std::cell::Cell::new(false);
    let source = Restartable { input: context.input, is_decodable: &is_decodable };
    let stream = Stream::new(source, Layout::PREFIX_BYTES as u64, order);
    match replay.run(vec![stream], || is_decodable.set(true))? {
        Ok(recording) => assemble::profile(recording, context),
        Err(Undecodable(obstacle)) => {
            context.input.restart()?;
            through_perf::read(context, obstacle)
        }
    }
}

/// A pipe whose start is kept for perf until it is clear that perf will not be needed.
struct Restartable<'a> {
    input: &'a mut Input,
    is_decodable: &'a std::cell::Cell<bool>,
}

impl Read for Restartable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.is_decodable.take() {
            self.input.forgo_restart();
        }
        self.input.read(buffer)
    }
}

fn read_file(path: &Path, context: Context<'_>) -> Result<()> {
    let mut file = File::open(path)?;
    let header = Header::read(&mut file)?;
    let (description, loss) = header.describe(&mut file)?;
    let order = description.order;
    let progress = context.input.plain_path().and(context.input.settings.progress.as_deref());

    let records = header.records();
    file.seek(SeekFrom::Start(records.start.min(file.metadata()?.len())))?;
    let source = Counted { source: file.take(records.end - records.start), progress };
    let mut streams = vec![Stream::new(source, records.start, order)];
    let folder = header.is_in_directory().then(|| folder_of(&context)).transpose()?;
    if let Some(folder) = &folder {
        for part in parts(folder)? {
            streams.push(Stream::new(Counted { source: File::open(part)?, progress }, 0, order));
        }
    }

    let mut recording: Recording = match new_replay(description, &context).run(streams, || ())? {
        Ok(recording) => recording,
        Err(Undecodable(obstacle)) => {
            return through_perf::read_file(folder.as_deref().unwrap_or(path), context, obstacle);
        }
    };
    let saved = folder.map(|folder| folder.join(SAVED_KERNEL_SYMBOLS));
    recording.modules.kernel.symbols_file = saved.filter(|path| path.is_file());
    loss.into_iter().for_each(|warning| recording.warnings.push(warning));
    assemble::profile(recording, context)
}

fn new_replay(description: Description, context: &Context<'_>) -> Replay {
    let search = Search::new(context.options.symfs.clone(), context.input.path());
    let Context { input, profile, .. } = context;
    let counter = Counter::new(profile.keeps_order(), profile.budget(), input.settings.jobs);
    Replay::new(description, search, counter)
}

/// The directory that the input is the main file of.
fn folder_of(context: &Context<'_>) -> Result<PathBuf> {
    let path = context.input.plain_path().map(Path::canonicalize).transpose()?;
    let main_file = path.filter(|path| path.ends_with(MAIN_FILE));
    main_file.and_then(|path| Some(path.parent()?.to_owned())).ok_or_else(|| {
        Error::malformed("this is one file of a directory that `perf record` made; pass all of it")
    })
}

/// The files of a directory that hold records, which are numbered from zero.
fn parts(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut count = 0;
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        let number = name.to_str().and_then(|name| name.strip_prefix("data."));
        count += usize::from(number.is_some_and(|number| number.parse::<u32>().is_ok()));
    }
    let paths: Vec<_> = (0..count).map(|number| folder.join(format!("data.{number}"))).collect();
    match paths.iter().find(|path| !path.is_file()) {
        Some(path) => Err(Error::malformed(format!("{} is missing", path.display()))),
        None => Ok(paths),
    }
}

/// Shows how far the reading has come.
struct Counted<'a, R> {
    source: R,
    progress: Option<&'a AtomicU64>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.source.read(buffer)?;
        if let Some(progress) = self.progress {
            progress.fetch_add(count as u64, Ordering::Relaxed);
        }
        Ok(count)
    }
}
