//! Finding the very binary that was profiled, and its debug file, on this machine.
//!
//! A file with another build id is never used. Where the profile gives no build id, a file is used
//! only if it has the recorded inode and has not been written since. Its path and its layout are
//! not enough: two releases of a library often have code of the same number of pages.

use std::fmt;
use std::fs::Metadata;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use object::Object;

use super::binary::Binary;
use super::host;

const DEBUG_FOLDER: &str = "/usr/lib/debug";
/// perf has room for this many bytes of a build id, and old versions pad shorter ones with zeros.
const RECORDED_ID_BYTES: usize = 20;
/// What the kernel adds to the path of a file that was replaced or removed while it was mapped.
const DELETED: &str = " (deleted)";
/// The name of the library that the kernel maps into every process.
pub(super) const VDSO: &str = "[vdso]";

/// What a profile says about a binary.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wanted {
    pub(crate) path: String,
    /// Empty if it is not known.
    pub(crate) build_id: Vec<u8>,
    /// Zero if it is not known.
    pub(crate) inode: u64,
    /// The ranges of the file that were mapped as code.
    pub(crate) code_offsets: Vec<Range<u64>>,
    /// Other files had the same path, in other containers or at other times. Only the layout then
    /// shows which of them a file is.
    pub(crate) shares_path: bool,
}

impl Wanted {
    fn has_layout_of(&self, binary: &Binary) -> bool {
        self.code_offsets.iter().any(|mapped| binary.has_code_at(mapped))
    }

    /// The path that the file had while it existed.
    pub(crate) fn plain_path(&self) -> &str {
        self.path.strip_suffix(DELETED).unwrap_or(&self.path)
    }
}

/// Why code has no names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Missing {
    NotFound,
    /// The code was compiled at run time, and its runtime left no list of it.
    NoPerfMap,
    /// The file is not ELF, or is damaged.
    Unreadable,
    /// There is no build id to go by, and nothing else shows that the file is the one that ran.
    Unconfirmed,
    OtherBuild,
    /// The kernel shows its addresses only to privileged users.
    Restricted,
    /// The right file was found, and has no symbol for some of the code.
    Stripped,
}

impl fmt::Display for Missing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NotFound => "not found",
            Self::NoPerfMap => "the JIT wrote no perf map",
            Self::Unreadable => "unreadable",
            Self::Unconfirmed => "no build id, and the file here may be another",
            Self::OtherBuild => "the one here is another build",
            Self::Restricted => "hidden by kernel.kptr_restrict",
            Self::Stripped => "stripped",
        })
    }
}

/// Where to look for binaries, and what is known of the machine that ran them.
#[derive(Clone, Debug)]
pub(crate) struct Search {
    /// A folder that stands for the root of that machine.
    pub(crate) symfs: Option<PathBuf>,
    /// The profile names this machine, with the kernel that it runs now.
    pub(crate) is_from_this_machine: bool,
    /// A file that was written after this time is not the one that ran.
    recorded_at: Option<SystemTime>,
}

impl Search {
    /// `profile` is the file that names the binaries, if there is one.
    pub(crate) fn new(symfs: Option<PathBuf>, profile: Option<&Path>) -> Self {
        let recorded_at = profile.and_then(|path| path.metadata().ok()?.modified().ok());
        Self { symfs, is_from_this_machine: false, recorded_at }
    }

    /// The binary, or failing that a debug file that can stand in for it.
    pub(crate) fn binary(&self, wanted: &Wanted) -> Result<Binary, Missing> {
        let binary = match wanted.build_id[..] {
            [] => self.binary_without_id(wanted)?,
            _ => self.binary_with_id(wanted)?,
        };
        if wanted.shares_path && !wanted.has_layout_of(&binary) {
            return Err(Missing::OtherBuild);
        }
        Ok(binary)
    }

    fn binary_with_id(&self, wanted: &Wanted) -> Result<Binary, Missing> {
        let id = &wanted.build_id;
        let path = Path::new(wanted.plain_path());
        let mut candidates = Vec::new();
        if path.is_absolute() {
            candidates.extend(self.in_each_root(path));
            candidates.extend(
                self.symfs.iter().zip(path.file_name()).map(|(root, name)| root.join(name)),
            );
        }
        candidates.extend(self.in_perf_cache(id, if wanted.path == VDSO { "vdso" } else { "elf" }));
        // Old versions of perf keep the file itself where newer ones keep a folder.
        candidates.extend(self.perf_cache_entries(id));

        let mut missing = Missing::NotFound;
        for candidate in candidates.iter().filter(|candidate| candidate.is_file()) {
            match Binary::open(candidate) {
                Some(binary) if is_same_id(&binary.build_id, id) => return Ok(binary),
                Some(_) => missing = Missing::OtherBuild,
                None => missing = missing.max(Missing::Unreadable),
            }
        }
        if wanted.path == VDSO {
            return host::vdso().filter(|vdso| is_same_id(&vdso.build_id, id)).ok_or(missing);
        }
        let mut debug_file = first_with_id(self.debug_paths_by_id(id), id).ok_or(missing)?;
        // A profile that has no mappings counts addresses from the start of the image.
        if wanted.code_offsets.is_empty() || debug_file.infer_layout(&wanted.code_offsets) {
            Ok(debug_file)
        } else {
            Err(missing)
        }
    }

    fn binary_without_id(&self, wanted: &Wanted) -> Result<Binary, Missing> {
        if wanted.path == VDSO {
            return self.is_from_this_machine.then(host::vdso).flatten().ok_or(Missing::NotFound);
        }
        let path = self.in_recorded_root(Path::new(wanted.plain_path()));
        if !wanted.path.starts_with('/') || !path.is_file() {
            return Err(Missing::NotFound);
        }
        let binary = Binary::open(&path).ok_or(Missing::Unreadable)?;
        // Naming a folder is the user's word that its files are the right ones.
        if self.symfs.is_some() {
            return Ok(binary);
        }
        let file = path.metadata().map_err(|_| Missing::Unreadable)?;
        let is_newer = self.recorded_at.is_some() && file.modified().ok() > self.recorded_at;
        let was_replaced = is_newer || wanted.path.ends_with(DELETED);
        // Machines that were set up alike have the same inodes.
        let fits = self.is_from_this_machine || wanted.has_layout_of(&binary);
        if has_inode(&file, wanted.inode) && !was_replaced && fits {
            Ok(binary)
        } else {
            Err(Missing::Unconfirmed)
        }
    }

    /// The file that holds the symbols and debug information that were stripped from `binary`.
    pub(super) fn debug_file(&self, binary: &Binary, wanted: &Wanted) -> Option<Binary> {
        let elf = binary.elf()?;
        let link = elf.gnu_debuglink().ok().flatten();
        let recorded = Path::new(wanted.plain_path());
        let mut candidates = self.debug_paths_by_id(&binary.build_id);
        if let Some((name, _)) = link {
            let name = &*String::from_utf8_lossy(name);
            for beside in [binary.path.with_file_name(name), recorded.with_file_name(name)] {
                candidates.push(beside.with_file_name(".debug").join(name));
                candidates.push(beside);
            }
            let mirrored = under(Path::new(DEBUG_FOLDER), &recorded.with_file_name(name));
            candidates.extend(self.in_each_root(&mirrored));
        }
        let belongs = |file: &Binary| match link {
            _ if !binary.build_id.is_empty() => file.build_id == binary.build_id,
            Some((_, checksum)) => crc32(file.bytes()) == checksum,
            None => false,
        };
        let others = candidates.iter().filter(|path| **path != binary.path);
        others.filter_map(|path| Binary::open(path)).find(belongs)
    }

    /// The file into which `dwz` moved what several debug files share.
    pub(super) fn supplement(&self, debug_file: &Binary) -> Option<Binary> {
        let (name, id) = debug_file.elf()?.gnu_debugaltlink().ok()??;
        let name = PathBuf::from(&*String::from_utf8_lossy(name));
        // A relative name starts from the file itself, not from a link to it.
        let path = debug_file.path.canonicalize().ok()?.parent()?.join(name);
        first_with_id([self.in_each_root(&path), self.debug_paths_by_id(id)].concat(), id)
    }

    /// The one place to look for a file that has no id by which to check it.
    pub(super) fn in_recorded_root(&self, path: &Path) -> PathBuf {
        self.symfs.as_ref().map_or(path.to_owned(), |root| under(root, path))
    }

    /// Where a path of the recorded machine may be on this one.
    pub(super) fn in_each_root(&self, path: &Path) -> Vec<PathBuf> {
        self.symfs.iter().map(|root| under(root, path)).chain([path.to_owned()]).collect()
    }

    /// Where `perf record` and `perf archive` put their copy of a file.
    pub(super) fn in_perf_cache(&self, id: &[u8], name: &str) -> Vec<PathBuf> {
        self.perf_cache_entries(id).iter().map(|entry| entry.join(name)).collect()
    }

    fn perf_cache_entries(&self, id: &[u8]) -> Vec<PathBuf> {
        let homes = self.symfs.iter().cloned().chain(std::env::home_dir());
        let caches = homes.map(|home| home.join(".debug"));
        let caches = caches.chain(std::env::var_os("PERF_BUILDID_DIR").map(PathBuf::from));
        caches.filter_map(|cache| Some(cache.join(path_of_id(id)?))).collect()
    }

    fn debug_paths_by_id(&self, id: &[u8]) -> Vec<PathBuf> {
        let Some(name) = path_of_id(id) else { return Vec::new() };
        let installed = Path::new(DEBUG_FOLDER).join(name + ".debug");
        [self.in_each_root(&installed), self.in_perf_cache(id, "debug")].concat()
    }
}

/// An overlay file system may put the number of a layer in the upper half.
#[cfg(unix)]
fn has_inode(file: &Metadata, recorded: u64) -> bool {
    recorded != 0 && std::os::unix::fs::MetadataExt::ino(file) as u32 == recorded as u32
}

#[cfg(not(unix))]
fn has_inode(_: &Metadata, _: u64) -> bool {
    false
}

fn under(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}

/// `.build-id/ab/cdef` for the id `abcdef`.
fn path_of_id(id: &[u8]) -> Option<String> {
    let (first, rest) = id.split_first()?;
    Some(format!(".build-id/{first:02x}/{}", hexadecimal(rest)))
}

/// The bytes of a build id that is written in text. Text that is not one matches no file's.
pub(crate) fn parse_hexadecimal(text: &str) -> Vec<u8> {
    let byte = |digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    text.as_bytes().chunks(2).map(byte).collect::<Option<_>>().unwrap_or_else(|| text.into())
}

/// A build id as it is written in text.
pub(crate) fn hexadecimal(id: &[u8]) -> String {
    id.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn first_with_id(paths: Vec<PathBuf>, id: &[u8]) -> Option<Binary> {
    paths.iter().filter_map(|path| Binary::open(path)).find(|file| is_same_id(&file.build_id, id))
}

/// Whether a file's build id is the one that a profile recorded.
pub(super) fn is_same_id(of_file: &[u8], recorded: &[u8]) -> bool {
    let as_perf_keeps_it = || of_file.iter().chain(&[0; RECORDED_ID_BYTES]).take(RECORDED_ID_BYTES);
    !of_file.is_empty() && (of_file == recorded || as_perf_keeps_it().eq(recorded))
}

fn crc32(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
