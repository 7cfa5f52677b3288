//! The threads and address spaces of the recorded machine, as they are at one moment.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;

use super::modules::{Location, ModuleId, Modules, Source};
use crate::formats::perf_data::file::{Mmap, Mode, Task};
use crate::model::{Interner, Table, Thread, ThreadId, ThreadRole};
use crate::symbols::native::{RangeMap, Search};

/// A module in an address space.
#[derive(Clone, Copy)]
struct Mapped {
    module: ModuleId,
    /// What to add to an address to get its [`Location::offset`].
    shift: u64,
}

#[derive(Clone, Default)]
struct Process {
    /// A child shares its parent's until either maps something.
    code: Rc<RangeMap<Mapped>>,
    jit_dump: Option<ModuleId>,
}

#[derive(Default)]
struct ThreadState {
    name: Option<Rc<str>>,
    /// The process and the entry under which its samples have been counted since it got its name.
    counted_as: Option<(i32, ThreadId)>,
}

/// Processes stay after they exit, since samples of their last moments and of their waits follow.
pub(super) struct Machine {
    pub(super) modules: Modules,
    kernel_code: RangeMap<Mapped>,
    processes: HashMap<i32, Process>,
    states: HashMap<i32, ThreadState>,
    /// The threads that have samples, once for each name that they had.
    pub(super) threads: Table<ThreadId, Thread>,
    thread_ids: Interner<ThreadId>,
}

impl Machine {
    pub(super) fn new() -> Self {
        Self {
            modules: Modules::new(),
            kernel_code: RangeMap::default(),
            processes: HashMap::new(),
            states: HashMap::new(),
            threads: Table::default(),
            thread_ids: Interner::default(),
        }
    }

    /// A new program keeps the mappings of the old one until it maps over them, as in perf. The
    /// kernel is sampled for a while longer on behalf of the old one's call to `exec`.
    pub(super) fn rename(&mut self, task: Task, name: &str) {
        self.states.insert(task.tid, ThreadState { name: Some(name.into()), counted_as: None });
    }

    pub(super) fn fork(&mut self, child: Task, parent: Task, shares_maps: bool) {
        let name = self.states.get(&parent.tid).and_then(|parent| parent.name.clone());
        self.states.insert(child.tid, ThreadState { name, counted_as: None });
        if child.pid != parent.pid && child.pid == child.tid {
            let inherited = self.processes.get(&parent.pid).filter(|_| shares_maps);
            self.processes.insert(child.pid, inherited.cloned().unwrap_or_default());
        }
    }

    pub(super) fn map(&mut self, mmap: &Mmap<'_>, search: &Search) {
        match mmap.mode {
            Mode::Kernel => {
                if let Some(module) = self.modules.map_kernel_code(mmap) {
                    self.kernel_code.insert(mmap.addresses.clone(), Mapped { module, shift: 0 });
                }
            }
            Mode::User if is_jit_dump(&mmap.path) => {
                let dump = self.modules.add_jit_dump(mmap, search);
                self.processes.entry(mmap.pid).or_default().jit_dump = dump;
            }
            Mode::User if mmap.is_code => {
                let (module, shift) = self.modules.map_user_code(mmap);
                let process = self.processes.entry(mmap.pid).or_default();
                Rc::make_mut(&mut process.code)
                    .insert(mmap.addresses.clone(), Mapped { module, shift });
            }
            Mode::User | Mode::Other => {}
        }
    }

    /// Adds a function that the kernel compiled, or without a name removes it.
    pub(super) fn set_kernel_function(&mut self, addresses: Range<u64>, name: Option<&str>) {
        match name {
            Some(name) => {
                let module = self.modules.add_kernel_function(name, addresses.clone());
                self.kernel_code.insert(addresses, Mapped { module, shift: 0 });
            }
            None => self.kernel_code.remove(addresses),
        }
    }

    /// The thread under the name that it has now, which is the one that `perf script` prints.
    #[inline]
    pub(super) fn thread(&mut self, Task { pid, tid }: Task) -> ThreadId {
        let state = self.states.entry(tid).or_default();
        if let Some((_, thread)) = state.counted_as.filter(|&(known, _)| known == pid) {
            return thread;
        }
        let name = match &state.name {
            Some(name) => name.to_string(),
            None if tid == 0 => "swapper".to_owned(),
            None => format!(":{tid}"),
        };
        let is_idle = tid == 0 && name.starts_with("swapper");
        let thread = Thread {
            pid: Some(pid.into()),
            tid: Some(tid.into()),
            role: if is_idle { ThreadRole::Idle } else { ThreadRole::Unstated },
            ..Thread::named(name)
        };
        let thread = self.thread_ids.intern(&mut self.threads, thread);
        state.counted_as = Some((pid, thread));
        thread
    }

    /// The address spaces that a process sees. Code that a JIT compiled after `time` is left out.
    #[inline]
    pub(super) fn view(&mut self, pid: i32, time: u64) -> View<'_> {
        View {
            modules: &mut self.modules,
            kernel_code: &self.kernel_code,
            process: self.processes.get(&pid),
            time,
            recent: None,
        }
    }
}

fn is_jit_dump(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.starts_with("jit-") && name.ends_with(".dump")
}

/// Turns the addresses of one sample into locations.
pub(super) struct View<'a> {
    pub(super) modules: &'a mut Modules,
    kernel_code: &'a RangeMap<Mapped>,
    process: Option<&'a Process>,
    time: u64,
    /// The mapping of the last address, which is most often that of the next one too.
    recent: Option<(Range<u64>, Mapped)>,
}

impl View<'_> {
    #[inline]
    pub(super) fn locate(&mut self, mode: Mode, address: u64) -> Location {
        match mode {
            Mode::User => self.locate_user(address),
            Mode::Kernel => {
                let mapped = self.kernel_code.get(address);
                let module = mapped.map_or(ModuleId::KERNEL, |(_, mapped)| mapped.module);
                Location { module, offset: address }
            }
            Mode::Other => Location::UNMAPPED,
        }
    }

    #[inline]
    pub(super) fn locate_user(&mut self, address: u64) -> Location {
        let Some(process) = self.process else { return Location::UNMAPPED };
        if !self.recent.as_ref().is_some_and(|(range, _)| range.contains(&address)) {
            self.recent = process.code.get(address);
        }
        let location = self.recent.as_ref().map_or(Location::UNMAPPED, |(_, mapped)| Location {
            module: mapped.module,
            offset: address.wrapping_add(mapped.shift),
        });
        match process.jit_dump {
            Some(dump) => self.locate_in_dump(dump, address, location).unwrap_or(location),
            None => location,
        }
    }

    fn locate_in_dump(
        &mut self,
        module: ModuleId,
        address: u64,
        mapped: Location,
    ) -> Option<Location> {
        // A runtime also lists its built-in code, which its binary names better.
        if let Source::Binary = self.modules.all[mapped.module].source {
            return None;
        }
        let Source::JitDump(dump) = &mut self.modules.all[module].source else { return None };
        Some(Location { module, offset: dump.offset_of(address, self.time)? })
    }
}
