//! Names for the code of a Linux kernel and its modules, from `kallsyms`:
//!
//! ```text
//! ffffffff81000000 T _text
//! ffffffff817d0930 T vfs_read
//! ffffffffc03a4010 t joydev_poll    [joydev]
//! ```
//!
//! The kernel moves as a whole at each boot, which the address of one known symbol corrects.
//! Modules move apart from each other, so their symbols are used only if they have not moved.

use std::path::{Path, PathBuf};

use super::search::{Missing, Search, is_same_id};
use super::table::{Binding, Entry, SymbolTable};
use super::{Answers, Naming, host};

const LIVE_SYMBOLS: &str = "/proc/kallsyms";
const PAGE_BYTES: u64 = 4096;

/// What a recording says about its kernel.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kernel {
    /// A copy of its `kallsyms` that the user or the recording supplies.
    pub(crate) symbols_file: Option<PathBuf>,
    pub(crate) build_id: Vec<u8>,
    pub(crate) release: Option<String>,
    /// A symbol such as `_text`, and the address that it had.
    pub(crate) anchor: Option<(String, u64)>,
    /// The address at which its image ended.
    pub(crate) end: u64,
}

/// The kernel's own image or one of its modules, with the addresses to be named in it.
pub(crate) struct KernelPart<'a> {
    /// `None` for the image.
    pub(crate) module: Option<KernelModule<'a>>,
    pub(crate) addresses: &'a [u64],
}

/// A loadable module, as it was recorded.
pub(crate) struct KernelModule<'a> {
    /// The path of its file, or its name in brackets.
    pub(crate) path: &'a str,
    pub(crate) build_id: &'a [u8],
    pub(crate) start: u64,
}

impl KernelModule<'_> {
    /// `snd_hda` for `/lib/modules/6.1/snd-hda.ko.xz` and for `[snd_hda]`.
    fn name(&self) -> String {
        let file = self.path.rsplit('/').next().unwrap_or_default();
        file.split(".ko").next().unwrap_or(file).trim_matches(['[', ']']).replace('-', "_")
    }
}

impl Kernel {
    /// Names each part from the first list of symbols that is known to describe it.
    pub(crate) fn symbolize(
        &self,
        parts: &[KernelPart<'_>],
        search: &Search,
    ) -> Vec<Result<Answers, Missing>> {
        let mut outcomes: Vec<_> = parts.iter().map(|_| Err(Missing::NotFound)).collect();
        for path in self.sources(search) {
            if outcomes.iter().all(Result::is_ok) {
                break;
            }
            let Ok(text) = std::fs::read(&path) else { continue };
            let lines: Vec<Line<'_>> = lines(&text).filter_map(Line::parse).collect();
            for (part, outcome) in parts.iter().zip(&mut outcomes) {
                if outcome.is_err() {
                    *outcome = self.symbolize_part(part, &lines, &path);
                }
            }
        }
        outcomes
    }

    fn sources(&self, search: &Search) -> Vec<PathBuf> {
        if let Some(file) = &self.symbols_file {
            return vec![file.clone()];
        }
        // perf's copy comes first, since the kernel takes some 50 ms to list its symbols.
        let mut sources = search.in_perf_cache(&self.build_id, "kallsyms");
        sources.push(LIVE_SYMBOLS.into());
        sources
    }

    fn symbolize_part(
        &self,
        part: &KernelPart<'_>,
        lines: &[Line<'_>],
        source: &Path,
    ) -> Result<Answers, Missing> {
        let is_live = self.symbols_file.is_none() && source == Path::new(LIVE_SYMBOLS);
        if is_live && !self.may_be_running() {
            return Err(Missing::OtherBuild);
        }
        if lines.iter().all(|line| line.address == 0) {
            return Err(if lines.is_empty() { Missing::Unreadable } else { Missing::Restricted });
        }
        let shift = self.shift_to(lines).ok_or(Missing::OtherBuild)?;
        if is_live && self.build_id.is_empty() && !self.has_layout_of(lines, shift) {
            return Err(Missing::OtherBuild);
        }
        let Some(module) = &part.module else {
            return Ok(answers(entries(lines, b""), part.addresses, shift));
        };

        let name = module.name();
        let entries = entries(lines, name.as_bytes());
        let first = entries.iter().map(|entry| entry.start).min().ok_or(Missing::NotFound)?;
        let has_moved = first.wrapping_sub(module.start) >= PAGE_BYTES;
        let is_rebuilt = is_live
            && !module.build_id.is_empty()
            && host::module_build_id(&name).is_some_and(|id| !is_same_id(&id, module.build_id));
        if has_moved || is_rebuilt {
            return Err(Missing::OtherBuild);
        }
        Ok(answers(entries, part.addresses, 0))
    }

    /// Whether nothing that was recorded of the kernel differs from the one that is running.
    fn may_be_running(&self) -> bool {
        if self.build_id.is_empty() {
            self.release.as_deref().is_none_or(host::runs_release)
        } else {
            host::kernel_build_id().is_some_and(|id| is_same_id(&id, &self.build_id))
        }
    }

    /// What to add to a recorded address to get that of the same code in `lines`.
    fn shift_to(&self, lines: &[Line<'_>]) -> Option<u64> {
        let Some((name, recorded)) = &self.anchor else { return Some(0) };
        let line = lines.iter().find(|line| line.name == name.as_bytes())?;
        Some(line.address.wrapping_sub(*recorded))
    }

    /// Whether the image has the recorded size to the byte, which tells kernels apart where no
    /// build id was recorded. Versions of perf differ in the symbol at which they end it.
    fn has_layout_of(&self, lines: &[Line<'_>], shift: u64) -> bool {
        let end = self.end.wrapping_add(shift);
        lines.iter().any(|line| line.address == end && matches!(line.name, b"_etext" | b"_edata"))
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    bstr::ByteSlice::lines(text)
}

struct Line<'a> {
    address: u64,
    kind: u8,
    name: &'a [u8],
    /// Empty for the kernel's own image.
    module: &'a [u8],
}

impl<'a> Line<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let (address, rest) = line.split_at(memchr::memchr(b' ', line)?);
        let &[_, kind, b' ', ref rest @ ..] = rest else { return None };
        let name_end = memchr::memchr2(b'\t', b' ', rest).unwrap_or(rest.len());
        let (name, tag) = rest.split_at(name_end);
        let module = match tag.trim_ascii() {
            [b'[', module @ .., b']'] => module,
            _ => b"",
        };
        let address = u64::from_str_radix(str::from_utf8(address).ok()?, 16).ok()?;
        Some(Self { address, kind, name, module })
    }
}

/// The functions of one module, or of the image.
fn entries<'a>(lines: &[Line<'a>], module: &[u8]) -> Vec<Entry<'a>> {
    let is_code = |line: &&Line<'_>| b"TtWw".contains(&line.kind) && !line.name.starts_with(b"$");
    let code = || lines.iter().filter(|line| line.module == module).filter(is_code);
    // No sizes are given, so perf lets the last function run to the end of the next page.
    let last = code().map(|line| line.address).max().unwrap_or(0);
    let limit = (last.div_ceil(PAGE_BYTES) + 1).saturating_mul(PAGE_BYTES);
    let entry = |line: &Line<'a>| {
        let binding = match line.kind {
            b'T' => Binding::Global,
            b'W' => Binding::Weak,
            _ => Binding::Local,
        };
        Entry { start: line.address, size: 0, limit, name: line.name.into(), binding }
    };
    code().map(entry).collect()
}

fn answers(entries: Vec<Entry<'_>>, addresses: &[u64], shift: u64) -> Answers {
    let addresses = addresses.iter().map(|address| Some(address.wrapping_add(shift)));
    Answers::from_symbols(&SymbolTable::new(entries), addresses, Naming::Mangled)
}
