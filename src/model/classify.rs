//! What names, modules and files say about code, whichever format they come in.

use super::symbol::{FrameKind, Origin, Symbol};
use crate::base::text::base_name;

const SCRIPT_EXTENSIONS: &[&str] = &[
    "py", "pyw", "js", "mjs", "cjs", "jsx", "ts", "tsx", "html", "lua", "luau", "rb", "erb", "php",
    "pl", "pm", "sh", "tcl",
];

/// Whether a file or URL holds interpreted code.
pub(super) fn is_script_file(file: &str) -> bool {
    file.contains("://")
        || ["node:", "<frozen ", "<string>"].iter().any(|start| file.starts_with(start))
        || file.rsplit_once('.').is_some_and(|(_, ending)| SCRIPT_EXTENSIONS.contains(&ending))
}

/// The kind of a function's frames, unless the input states another.
pub(super) fn kind_of(symbol: &Symbol<'_>) -> FrameKind {
    let name = symbol.name;
    let has_module = !symbol.module.is_empty();
    let in_kernel = name.ends_with("_[k]") || has_module && is_kernel_module(symbol.module);
    match name.strip_suffix("_[k]").unwrap_or(name) {
        "(idle)" => FrameKind::Idle,
        "(garbage collector)" | "(garbage collection)" => FrameKind::Gc,
        "GC" if symbol.origin == Origin::AsWritten => FrameKind::Gc,
        name if in_kernel && (name == "idle" || is_idle_loop(name)) => FrameKind::Idle,
        name if !has_module && KERNEL_IDLE_LOOPS.contains(&name) => FrameKind::Idle,
        _ if in_kernel => FrameKind::Kernel,
        _ if name.ends_with("_[j]") || has_module && is_jit_module(symbol.module) => FrameKind::Jit,
        _ => FrameKind::Ordinary,
    }
}

/// Parts of an idle loop whose names only kernels use, so that they need no module to be known.
const KERNEL_IDLE_LOOPS: &[&str] = &[
    "cpu_startup_entry",
    "cpuidle_idle_call",
    "cpuidle_enter",
    "cpuidle_enter_state",
    "default_idle_call",
    "arch_cpu_idle",
    "cpu_idle_mwait",
    "intel_idle",
    "native_safe_halt",
    "pv_native_safe_halt",
    "sched_idletd",
];

/// Parts of an idle loop whose names a program could have for functions of its own.
const PLAIN_IDLE_LOOPS: &[&str] =
    &["do_idle", "cpu_idle", "cpu_idle_loop", "default_idle", "poll_idle", "machine_idle"];

/// Whether a kernel's function of this name runs only when there is nothing to do.
pub(crate) fn is_idle_loop(name: &str) -> bool {
    KERNEL_IDLE_LOOPS.contains(&name) || PLAIN_IDLE_LOOPS.contains(&name)
}

fn is_kernel_module(module: &str) -> bool {
    let name = base_name(module);
    matches!(name, "unix" | "genunix" | "kernel" | "mach_kernel")
        || ["[kernel", "[guest.kernel", "vmlinux", "kernel.", "bpf_prog_"]
            .iter()
            .any(|start| name.starts_with(start))
        || name.ends_with(".ko")
        || name.contains(".ko.")
}

/// Whether a module stands for code that was compiled at run time, as `perf-123.map` does.
pub(crate) fn is_jit_module(module: &str) -> bool {
    let name = base_name(module);
    name.starts_with("perf-") && name.ends_with(".map")
        || ["jitted-", "[JIT", "[jit"].iter().any(|start| name.starts_with(start))
}

/// Takes apart `name (file:line[:column])`, and `name file:line[:column]` as V8 writes it.
pub(super) fn split_label(label: &str) -> Option<Symbol<'_>> {
    let bracketed = label.strip_suffix(')');
    let Some((rest, last)) = split_number(bracketed.unwrap_or(label)) else {
        let (name, file) = bracketed?.rsplit_once(" (")?;
        return is_script_file(file).then(|| Symbol { name, file, ..Symbol::default() });
    };
    let (rest, line, column) =
        split_number(rest).map_or((rest, last, 0), |(rest, line)| (rest, line, last));
    let (name, file) = match bracketed {
        Some(_) => split_at_open_bracket(rest)?,
        None => rest.rsplit_once(' ').filter(|(_, file)| is_script_file(file))?,
    };
    Some(Symbol { name, file, line, column, ..Symbol::default() })
}

/// Splits `text:12` into its text and its number.
fn split_number(text: &str) -> Option<(&str, u32)> {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((rest.strip_suffix(':')?, text[rest.len()..].parse().ok()?))
}

/// Splits at the last `(` that is still open; the file may hold pairs of its own.
fn split_at_open_bracket(text: &str) -> Option<(&str, &str)> {
    let at = crate::base::text::last_open_bracket(text.as_bytes())?;
    Some((text[..at].trim_end(), &text[at + 1..]))
}

#[cfg(test)]
mod tests {
    use super::split_label;

    fn parts(label: &str) -> Option<(&str, &str, u32, u32)> {
        split_label(label).map(|symbol| (symbol.name, symbol.file, symbol.line, symbol.column))
    }

    #[test]
    fn positions_are_found_in_labels() {
        assert_eq!(parts("load (my (old) app.py:8)"), Some(("load", "my (old) app.py", 8, 0)));
        assert_eq!(parts("JS:*fib /srv/a.js:5:13"), Some(("JS:*fib", "/srv/a.js", 5, 13)));
        assert_eq!(parts("f (http://h:80/a.js:1:9)"), Some(("f", "http://h:80/a.js", 1, 9)));
        assert_eq!(parts("f (a.py)"), Some(("f", "a.py", 0, 0)));
    }

    #[test]
    fn other_names_have_no_position() {
        for name in ["f(int)", "Box<void (int)>::operator()", "StubRoutines (1)", "listen :8080"] {
            assert_eq!(parts(name), None, "{name}");
        }
    }
}
