//! Which samples are idle: those of the idle loop itself, and not of work that interrupts it.
//!
//! ```text
//! swapper;cpu_startup_entry;do_idle;intel_idle                        idle
//! swapper;cpu_startup_entry;do_idle;asm_common_interrupt;tcp_v4_rcv   work
//! swapper;tcp_v4_rcv                                                  work
//! app;main;do_idle;parse                                              work
//! ```

use super::profile::Profile;
use super::samples::SampleKey;
use super::stacks::StackId;
use super::symbol::{FrameKind, FunctionId, Origin, Symbol};
use super::table::Table;
use super::thread::{Thread, ThreadId, ThreadRole};

/// What the frames of a stack say, of which the innermost that says anything decides.
#[derive(Clone, Copy, PartialEq)]
enum Activity {
    /// No frame says anything.
    Unmarked,
    /// A name suggests waiting. That counts only in the kernel's idle task.
    Suggested,
    Idle,
    Interrupted,
}

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Ordinary,
    /// The kernel's idle task, to which interrupts on an idle processor are charged as well.
    Swapper,
    /// A thread that the input calls idle.
    Idle,
}

impl Profile {
    /// A test for idle samples.
    pub(crate) fn sample_is_idle(&self) -> impl Fn(SampleKey) -> bool + use<> {
        let by_name: Table<FunctionId, Activity> =
            self.symbols().map(|(_, symbol)| activity_of(&symbol)).collect();
        let tasks: Table<ThreadId, Task> = self.threads.values().map(task_of).collect();
        let mut stacks = Table::filled((Task::Ordinary, Activity::Unmarked), self.stacks.len());
        for (stack, node) in self.stacks.iter() {
            let frame = self.frames[node.frame];
            let (mut task, above) = stacks[node.parent];
            let mut activity = match (above, by_name[frame.function]) {
                _ if frame.kind == FrameKind::Idle => Activity::Idle,
                (_, Activity::Interrupted) => Activity::Interrupted,
                (Activity::Unmarked, own) => own,
                _ => above,
            };
            // Folded text has the task's name as its first frame.
            if node.parent == StackId::ROOT && is_swapper(self.symbol(frame.function).name) {
                task = Task::Swapper;
                activity = Activity::Unmarked;
            }
            stacks[stack] = (task, activity);
        }
        let is_root: Table<StackId, bool> = std::iter::once(true)
            .chain(self.stacks.iter().map(|(_, node)| node.parent == StackId::ROOT))
            .collect();
        move |key| {
            let (root_task, activity) = stacks[key.stack];
            match (tasks[key.thread], activity) {
                (_, Activity::Interrupted) => false,
                (_, Activity::Idle) | (Task::Idle, _) => true,
                (Task::Swapper, Activity::Suggested) => true,
                (_, Activity::Suggested) => root_task == Task::Swapper,
                (_, Activity::Unmarked) => root_task == Task::Swapper && is_root[key.stack],
            }
        }
    }
}

fn task_of(thread: &Thread) -> Task {
    if is_swapper(&thread.name) && thread.tid.is_none_or(|tid| tid == 0) {
        Task::Swapper
    } else if thread.role == ThreadRole::Idle {
        Task::Idle
    } else {
        Task::Ordinary
    }
}

/// Whether this is Linux's idle task, as in `swapper`, `swapper/3` or `swapper-0/0`.
fn is_swapper(name: &str) -> bool {
    let is_part_of_id = |c: char| c.is_ascii_digit() || "/-?[] ".contains(c);
    name.strip_prefix("swapper").is_some_and(|rest| rest.chars().all(is_part_of_id))
}

fn activity_of(symbol: &Symbol<'_>) -> Activity {
    let name = symbol.name.strip_suffix("_[k]").unwrap_or(symbol.name);
    let has_no_symbol = name.starts_with('[') || name.starts_with("0x");
    if symbol.origin == Origin::Script {
        Activity::Unmarked
    } else if is_interrupt_entry(name) {
        Activity::Interrupted
    } else if has_no_symbol || WORDS_FOR_WAITING.iter().any(|word| name.contains(word)) {
        Activity::Suggested
    } else {
        Activity::Unmarked
    }
}

const WORDS_FOR_WAITING: &[&str] = &["idle", "halt", "mwait", "wfi", "hypercall_sched_op"];

/// Whether a kernel enters this function to serve an interrupt, or the work that one has put off.
fn is_interrupt_entry(name: &str) -> bool {
    const STARTS: &[&str] = &[
        "asm_sysvec_",
        "sysvec_",
        "do_softirq",
        "__do_softirq",
        "handle_softirqs",
        "handle_irq",
        "irq_exit",
        "__irq_exit",
        "do_IRQ",
        "ret_from_intr",
        "el1_irq",
        "el1h_64_irq",
        "gic_handle_irq",
        "__irq_svc",
        "do_irq",
        "flush_smp_call_function_",
        // illumos, FreeBSD and macOS.
        "dispatch_hardint",
        "dispatch_softint",
        "cmnint",
        "Xtimerint",
        "Xapic_isr",
        "intr_execute_handlers",
        "hndl_allintrs",
        "fleh_irq",
    ];
    const ENDINGS: &[&str] = &["_interrupt", "_hypervisor_callback", "_evtchn_do_upcall"];
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    STARTS.iter().any(|start| name.starts_with(start))
        || is_plain && ENDINGS.iter().any(|ending| name.ends_with(ending))
}
