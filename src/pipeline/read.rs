//! From an input to a profile: detection, the format's reader, and the checks that follow it.

use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::detect::Verdict;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::parallel;
use crate::base::warning::Warning;
use crate::formats::OutputFormat;
use crate::formats::api::{Ability, Context, Format, ReaderOptions, WriteOptions};
use crate::input::{Input, Settings, Source, Tolerance};
use crate::model::{Profile, ProfileBuilder};

/// A block and the tables that it touches should fit a core's own cache.
const BLOCK_BYTES: usize = 256 << 10;

/// Reads a profile in any format, compressed or not, with the default [`ReadOptions`].
///
/// It opens the binaries that a profile of addresses names, to look up their symbols. It runs a
/// program, `perf script`, only for a `perf.data` that nothing else can decode.
///
/// # Errors
/// If the file cannot be read, is no profile, or holds no weight.
pub fn read(path: impl AsRef<Path>) -> Result<Profile> {
    ReadOptions::new().read(path)
}

/// Reads a profile from memory, with the default [`ReadOptions`].
///
/// # Errors
/// If the bytes are no profile, or hold no weight.
pub fn read_bytes(bytes: &[u8]) -> Result<Profile> {
    ReadOptions::new().read_bytes(bytes)
}

/// How to read a profile.
#[derive(Clone, Debug)]
#[must_use]
pub struct ReadOptions {
    format: Option<&'static Format>,
    reader: ReaderOptions,
    tolerance: Tolerance,
    settings: Settings,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl ReadOptions {
    /// Detects the format, demangles, salvages the edges of a recording and uses all cores.
    pub fn new() -> Self {
        let jobs = parallel::job_count(None);
        let settings = Settings { jobs, block_bytes: BLOCK_BYTES, progress: None };
        Self {
            format: None,
            reader: ReaderOptions {
                addresses: true,
                source_lines: true,
                inlined_frames: true,
                demangle: true,
                ..ReaderOptions::default()
            },
            tolerance: Tolerance::default(),
            settings,
        }
    }

    /// Reads the input as this format instead of detecting one.
    pub fn format(self, format: &'static Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Keeps each sample's time, at a few bytes a sample. Windows and flame charts need that,
    /// and speedscope output is in time order with it.
    pub fn time_order(mut self, time_order: bool) -> Self {
        self.reader.time_order = time_order;
        self
    }

    /// Keeps whatever these outputs show that costs time or memory to keep.
    pub fn for_outputs(self, formats: &[OutputFormat], options: &WriteOptions) -> Self {
        let keeps_addresses = |format: &OutputFormat| format.can(Ability::Addresses);
        self.time_order(formats.iter().any(|format| format.uses_time_order(options)))
            .addresses(formats.iter().any(keeps_addresses))
            .source_lines(!formats.iter().all(|format| format.shows_only_names()))
    }

    /// Looks up the source files and lines of compiled code that comes without names, as in
    /// `perf.data`. That is on by default, and takes the time to read DWARF.
    pub fn source_lines(mut self, source_lines: bool) -> Self {
        self.reader.source_lines = source_lines;
        self
    }

    /// Keeps the address of each frame and the mappings of modules, so that a viewer can look up
    /// symbols. That is on by default, and takes memory for each distinct address.
    pub fn addresses(mut self, addresses: bool) -> Self {
        self.reader.addresses = addresses;
        self
    }

    /// Whether to decode Rust and C++ symbols.
    pub fn demangle(mut self, demangle: bool) -> Self {
        self.reader.demangle = demangle;
        self
    }

    /// Whether inlined calls are frames, as they are by default. Otherwise their weight goes to
    /// the function that holds them.
    pub fn inlined_frames(mut self, inlined_frames: bool) -> Self {
        self.reader.inlined_frames = inlined_frames;
        self
    }

    /// Looks for binaries and debug files under this folder, which stands for the root of the
    /// machine or the container that was profiled.
    pub fn symfs(mut self, folder: impl Into<PathBuf>) -> Self {
        self.reader.symfs = Some(folder.into());
        self
    }

    /// Names the kernel's code from this copy of the profiled machine's `/proc/kallsyms`.
    pub fn kallsyms(mut self, file: impl Into<PathBuf>) -> Self {
        self.reader.kallsyms = Some(file.into());
        self
    }

    /// How much damage to put up with.
    pub fn tolerance(self, tolerance: Tolerance) -> Self {
        Self { tolerance, ..self }
    }

    /// The number of threads that parse. The result does not depend on it.
    pub fn jobs(mut self, jobs: NonZeroUsize) -> Self {
        self.settings.jobs = parallel::job_count(Some(jobs));
        self
    }

    /// The number of bytes that a thread parses at a time. The result does not depend on it.
    pub fn block_size(mut self, bytes: NonZeroUsize) -> Self {
        self.settings.block_bytes =
            bytes.get().min(crate::base::limits::RECORD_BYTES.most as usize);
        self
    }

    /// Adds to `bytes` as the input is consumed, for another thread to show progress.
    pub fn count_bytes(mut self, bytes: Arc<AtomicU64>) -> Self {
        self.settings.progress = Some(bytes);
        self
    }

    /// Reads a file.
    ///
    /// # Errors
    /// If the file cannot be read, is no profile, or holds no weight.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Profile> {
        let path = path.as_ref();
        self.read_source(Source::File(file_to_open(path)), path)
            .map_err(|error| error.in_file(path))
    }

    /// Reads a copy of some bytes, which errors and warnings call `input`.
    ///
    /// # Errors
    /// If the bytes are no profile, or hold no weight.
    pub fn read_bytes(&self, bytes: &[u8]) -> Result<Profile> {
        self.read_from(std::io::Cursor::new(bytes.to_vec()), "input")
    }

    /// Reads a stream, which errors and warnings call `name`.
    ///
    /// # Errors
    /// If the stream cannot be read, is no profile, or holds no weight.
    pub fn read_from(
        &self,
        stream: impl Read + Send + 'static,
        name: impl AsRef<Path>,
    ) -> Result<Profile> {
        let name = name.as_ref();
        self.read_source(Source::Pipe(Box::new(stream)), name).map_err(|error| error.in_file(name))
    }

    pub(super) fn job_count(&self) -> usize {
        self.settings.jobs
    }

    pub(super) fn damage_tolerance(&self) -> Tolerance {
        self.tolerance
    }

    pub(super) fn forced_format(&self) -> Option<&'static Format> {
        self.format
    }

    /// Opens a regular file to look at its start, which counts as no progress.
    pub(super) fn open_to_probe(&self, path: &Path) -> Option<Input> {
        let settings = Settings { jobs: 1, progress: None, ..self.settings.clone() };
        let path = file_to_open(path);
        path.is_file().then(|| Input::open(Source::File(path), settings).ok())?
    }

    /// Looks up the frames that have only an address. `file` is the one that was read.
    #[cfg(feature = "symbols")]
    fn symbolize(&self, profile: Profile, file: Option<&Path>) -> Result<Profile> {
        use crate::symbols::native::{Depth, HolderName, Naming, Search, Symbolizer};
        let symbolizer = Symbolizer {
            search: &Search::new(self.reader.symfs.clone(), file),
            depth: Depth {
                inlined_calls: self.reader.inlined_frames,
                source_lines: self.reader.source_lines,
            },
            naming: Naming::Mangled,
            holder_name: HolderName::Symbol,
            jobs: self.settings.jobs,
        };
        crate::transform::symbolize(profile, symbolizer)
    }

    fn read_source(&self, source: Source, name: &Path) -> Result<Profile> {
        let mut input = Input::open(source, self.settings.clone())?;
        let is_compressed = input.is_compressed();
        self.read_input(&mut input, name)
            .map_err(|error| if is_compressed { error.after_decompression() } else { error })
    }

    fn read_input(&self, input: &mut Input, name: &Path) -> Result<Profile> {
        let mut builder = ProfileBuilder::new();
        if self.reader.time_order {
            builder.keep_order();
        }
        let outcome = Verdict::of(input, self.format).and_then(|verdict| {
            verdict.read(Context { input, profile: &mut builder, options: &self.reader })
        });
        outcome.map_err(|error| explained_by(error, input))?;
        input.skip_rest()?;
        input.damage().into_iter().for_each(|damage| builder.warn(damage));
        builder.settle_strays();
        require_weight(&mut builder)?;
        let mut profile = builder.finish()?;
        #[cfg(feature = "symbols")]
        {
            profile = self.symbolize(profile, input.path())?;
        }
        profile.warnings.attribute_to(name);
        if input.is_compressed() {
            profile.warnings.after_decompression();
        }
        self.tolerance.check(profile.warnings())?;
        profile = crate::transform::clean_urls(profile)?;
        profile = crate::transform::stable_functions(profile)?;
        if !self.reader.inlined_frames {
            profile = crate::transform::no_inline(profile)?;
        }
        if self.reader.demangle { crate::transform::demangle(profile) } else { Ok(profile) }
    }
}

fn file_to_open(path: &Path) -> PathBuf {
    Format::main_file(path).unwrap_or_else(|| path.to_owned())
}

fn first_damage(profile: &Profile) -> Option<&Warning> {
    profile.warnings().iter().find(|warning| warning.kind.is_damage())
}

/// A reader's complaint is only a symptom if the bytes themselves are damaged.
fn explained_by(error: Error, input: &Input) -> Error {
    let damage = input.damage();
    let Some(Warning { message, position: Some(position), .. }) = damage.first() else {
        return error;
    };
    // What is no profile may well be binary, and then its NULs are no damage.
    if input.breakage().is_none() && error.position().is_none() {
        return error;
    }
    Error::malformed(format!("{message}, and what is left is not enough")).at(*position)
}

/// Refuses a profile without weight, and moves the default off a metric that has none.
fn require_weight(builder: &mut ProfileBuilder) -> Result<()> {
    let profile = builder.so_far();
    let mut candidates = profile.metrics_in_display_order().into_iter();
    match candidates.find(|&id| profile.metrics.get(id).is_some_and(|metric| metric.magnitude > 0))
    {
        Some(metric) if metric == profile.default_metric => {}
        // The damage has been warned of, and is the likely reason.
        Some(metric) if first_damage(profile).is_some() => builder.set_default_metric(metric),
        Some(metric) => {
            let empty = profile.default_metric().name.clone();
            let shown = &profile.metrics[metric].name;
            builder.warn(Warning::note(format!(
                "`{empty}` is zero throughout, so the default metric is `{shown}`"
            )));
            builder.about().empty_default = Some(empty);
            builder.set_default_metric(metric);
        }
        None => {
            let format = profile.about.formats.join(", ");
            let reason =
                first_damage(profile).map(|damage| format!("; {damage}")).unwrap_or_default();
            return Err(Error::new(
                ErrorKind::Empty,
                format!("the {format} profile has no samples{reason}"),
            ));
        }
    }
    Ok(())
}
