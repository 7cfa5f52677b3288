//! The files and the other holders of code that a recording maps.

use std::ops::Range;
use std::path::Path;

use hashbrown::{HashMap, HashSet};

use crate::formats::perf_data::file::{Mmap, Mode, RecordedId};
use crate::model::{Id, Table, id};
use crate::symbols::native::{JitDump, Kernel, Search, Wanted};

id!(pub(crate) ModuleId);

/// What perf calls the kernel's own image.
const KERNEL_IMAGE: &str = "[kernel.kallsyms]";
/// How the names start of memory that has no file on disk. Code in it was made at run time.
const ANONYMOUS: [&str; 8] =
    ["//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:", "[anon", "[heap]", "[stack"];

/// An instruction, in terms that do not depend on the process that ran it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub(crate) module: ModuleId,
    /// An offset in the file of a binary or a JIT dump. In other modules, the address itself.
    pub(crate) offset: u64,
}

impl Location {
    /// Stands for every address at which nothing is known to be mapped.
    pub(crate) const UNMAPPED: Self = Self { module: ModuleId(0), offset: 0 };
}

impl ModuleId {
    /// The kernel's image, and any code of the kernel that is in no other module.
    pub(crate) const KERNEL: Self = Self(1);
}

/// Where the names of a module's code come from.
pub(crate) enum Source {
    Unmapped,
    KernelImage,
    KernelModule,
    /// One function that the kernel compiled, such as a BPF program. The module has its name.
    KernelFunction,
    Binary,
    /// Anonymous memory. A dump of the same process may know code that the map does not.
    PerfMap {
        dump_path: Option<String>,
    },
    JitDump(Box<JitDump>),
}

/// Where a part of a module was in memory.
#[derive(Clone, Debug)]
pub(crate) struct Placement {
    pub(crate) addresses: Range<u64>,
    /// The [`Location::offset`] of its first byte.
    pub(crate) offset: u64,
}

pub(crate) struct Module {
    pub(crate) source: Source,
    /// Its path, and its build id if that came with the mapping.
    pub(crate) file: Wanted,
    /// For each part of it, the first place at which it was seen.
    pub(crate) placements: Vec<Placement>,
}

/// What tells apart files that had the same path.
#[derive(PartialEq, Eq, Hash)]
enum Version {
    Inode(u64),
    BuildId(Vec<u8>),
    /// A kernel module that is loaded again has other addresses.
    LoadedAt(u64),
}

pub(crate) struct Modules {
    pub(crate) all: Table<ModuleId, Module>,
    by_path: HashMap<String, HashMap<Version, ModuleId>>,
    /// The offsets and lengths of the parts that each module has placements for.
    placed: HashSet<(ModuleId, u64, u64)>,
    /// The build ids that perf listed for each path.
    listed_ids: HashMap<String, Vec<Vec<u8>>>,
    pub(crate) kernel: Kernel,
    /// The first file that a process mapped, which is the program if perf started one.
    pub(crate) program: Option<ModuleId>,
}

impl Modules {
    pub(super) fn new() -> Self {
        let mut modules = Self {
            all: Table::default(),
            by_path: HashMap::new(),
            placed: HashSet::new(),
            listed_ids: HashMap::new(),
            kernel: Kernel::default(),
            program: None,
        };
        modules.add(Source::Unmapped, "");
        modules.add(Source::KernelImage, KERNEL_IMAGE);
        modules
    }

    fn add(&mut self, source: Source, path: &str) -> ModuleId {
        let file = Wanted { path: path.to_owned(), ..Wanted::default() };
        self.all.push(Module { source, file, placements: Vec::new() })
    }

    fn find_or_add(&mut self, source: Source, path: &str, version: Version) -> ModuleId {
        let next = ModuleId::from_index(self.all.len());
        let id = *self.by_path.entry_ref(path).or_default().entry(version).or_insert(next);
        if id == next { self.add(source, path) } else { id }
    }

    fn place(&mut self, module: ModuleId, addresses: Range<u64>, offset: u64) {
        if self.placed.insert((module, offset, addresses.end - addresses.start)) {
            self.all[module].placements.push(Placement { addresses, offset });
        }
    }

    pub(super) fn list_build_id(&mut self, RecordedId { path, build_id, mode }: RecordedId) {
        let is_module = path.contains(".ko") || path.starts_with('[') && path != KERNEL_IMAGE;
        match mode {
            // The image is listed under the path of `vmlinux` if perf found that.
            Mode::Kernel if !is_module => self.kernel.build_id = build_id,
            Mode::Kernel | Mode::User => {
                let ids = self.listed_ids.entry(path).or_default();
                if !ids.contains(&build_id) {
                    ids.push(build_id);
                }
            }
            Mode::Other => {}
        }
    }

    /// The module that a process maps, and what to add to an address to get its offset.
    pub(super) fn map_user_code(&mut self, mmap: &Mmap<'_>) -> (ModuleId, u64) {
        if ANONYMOUS.iter().any(|start| mmap.path.starts_with(start)) {
            return (self.perf_map(mmap.pid), 0);
        }
        let version = match mmap.build_id {
            [] => Version::Inode(mmap.inode),
            id => Version::BuildId(id.to_vec()),
        };
        let module = self.find_or_add(Source::Binary, &mmap.path, version);
        self.all[module].file.build_id = mmap.build_id.to_vec();
        self.all[module].file.inode = mmap.inode;
        self.program.get_or_insert(module);
        // Old kernels give an address in place of the offset for mappings such as the vDSO.
        let offset = if mmap.path.starts_with('[') { 0 } else { mmap.offset };
        self.place(module, mmap.addresses.clone(), offset);
        (module, offset.wrapping_sub(mmap.addresses.start))
    }

    fn perf_map(&mut self, pid: i32) -> ModuleId {
        let source = Source::PerfMap { dump_path: None };
        self.find_or_add(source, &format!("/tmp/perf-{pid}.map"), Version::Inode(0))
    }

    /// Opens the dump that a runtime has mapped to tell perf of it, if it is at hand.
    pub(super) fn add_jit_dump(&mut self, mmap: &Mmap<'_>, search: &Search) -> Option<ModuleId> {
        let map = self.perf_map(mmap.pid);
        self.all[map].source = Source::PerfMap { dump_path: Some(mmap.path.to_string()) };
        let dump = JitDump::open(Path::new(&*mmap.path), search)?;
        // All of a process's compiled code is one module to the user.
        let path = self.all[map].file.path.clone();
        Some(self.add(Source::JitDump(Box::new(dump)), &path))
    }

    /// The loadable module that the kernel maps. `None` if it maps a part of its own image.
    pub(super) fn map_kernel_code(&mut self, mmap: &Mmap<'_>) -> Option<ModuleId> {
        let Range { start, end } = mmap.addresses;
        if let Some(anchor) = mmap.path.strip_prefix(KERNEL_IMAGE) {
            // An unprivileged perf is shown zeros for all addresses of the kernel.
            let is_shown = mmap.offset != 0 && !anchor.is_empty();
            self.kernel.anchor = is_shown.then(|| (anchor.to_owned(), mmap.offset));
            self.kernel.end = end;
            if !mmap.build_id.is_empty() {
                self.kernel.build_id = mmap.build_id.to_vec();
            }
            self.place(ModuleId::KERNEL, start..if end == 0 { u64::MAX } else { end }, start);
            return None;
        }
        if !mmap.path.starts_with(['/', '[']) {
            return None;
        }
        let module = self.find_or_add(Source::KernelModule, &mmap.path, Version::LoadedAt(start));
        self.all[module].file.build_id = mmap.build_id.to_vec();
        self.place(module, start..end, start);
        Some(module)
    }

    pub(super) fn add_kernel_function(&mut self, name: &str, addresses: Range<u64>) -> ModuleId {
        let start = addresses.start;
        let module = self.find_or_add(Source::KernelFunction, name, Version::LoadedAt(start));
        self.place(module, addresses, start);
        module
    }

    /// All that is known by which to find a module's file.
    pub(crate) fn wanted(&self, module: ModuleId, search: &Search) -> Wanted {
        let Module { file, placements, .. } = &self.all[module];
        let code_offsets = placements.iter().map(Placement::offsets).collect();
        let mut wanted = Wanted { code_offsets, ..file.clone() };
        if !wanted.build_id.is_empty() {
            return wanted;
        }
        let listed = self.listed_ids.get(&file.path).map_or(&[][..], Vec::as_slice);
        let versions = self.by_path.get(&file.path).map_or(1, HashMap::len);
        wanted.shares_path = listed.len() > 1 || versions > 1;
        // perf lists ids by path alone, so of several the right one is that whose file fits.
        for id in listed {
            wanted.build_id.clone_from(id);
            if listed.len() > 1 && search.binary(&wanted).is_ok() {
                break;
            }
        }
        wanted
    }
}

impl Placement {
    pub(crate) fn offsets(&self) -> Range<u64> {
        self.offset..self.offset.saturating_add(self.addresses.end - self.addresses.start)
    }
}
