//! What particular producers mean by their spans.

use super::event::{Event, Key};
use crate::model::{FrameId, FrameKind, ProfileBuilder, Site, Symbol};

/// The category of every span that profconv writes. A second one may give the kind of its frame.
pub(crate) const OWN_CATEGORY: &str = "profconv";
pub(crate) const KIND_CATEGORIES: [(FrameKind, &str); 4] = [
    (FrameKind::Kernel, "kernel"),
    (FrameKind::Jit, "jit"),
    (FrameKind::Gc, "gc"),
    (FrameKind::Idle, "idle"),
];

/// Whether a span is a sum or a copy of other spans, and so no work of its own.
pub(super) fn is_summary(event: &Event<'_>) -> bool {
    // LLVM's `-ftime-trace` repeats the sum for each name on a thread of its own.
    let is_llvm_total = event.raw_name().starts_with(b"Total ")
        && (event.arg("avg ms").is_some() || event.arg("avg us").is_some());
    // PyTorch draws the whole recording as a span, in a process that it makes up.
    let is_recording = event.has_category("Trace") && matches!(event.thread().pid, Key::Name(_));
    // It also draws each annotation again over the GPU's kernels and the gaps between them.
    let is_gpu_copy = event.has_category("gpu_user_annotation");
    // Bazel repeats the actions of the critical path on a thread of its own.
    let is_critical_path = event.has_category("critical path component");
    is_llvm_total || is_recording || is_gpu_copy || is_critical_path
}

/// The frame of a span, with its place in the source where the producer gives one.
pub(super) fn frame(event: &Event<'_>, profile: &mut ProfileBuilder) -> FrameId {
    let name = event.name();
    if event.has_category(OWN_CATEGORY) {
        let kind = KIND_CATEGORIES.iter().find(|(_, category)| event.has_category(category));
        let function = profile.function(Symbol::of_any_language(&name, "", 0));
        return profile.frame_at(function, Site { kind: kind.map(|it| it.0), ..Site::default() });
    }
    // py-spy gives the running line.
    if event.has_category("py-spy") {
        let file = event.text_arg("filename").unwrap_or_default();
        let function = profile.function(Symbol::of_any_language(&name, &file, 0));
        return profile.frame_at(function, Site::at_line(event.number_arg("line")));
    }
    // React Native's converter for Hermes gives the definition.
    if event.has_category("JavaScript") || event.arg("allocatedName").is_some() {
        let file = event.text_arg("url").unwrap_or_default();
        let symbol = Symbol::script(&name, &file, event.number_arg("funcLine"));
        return frame_of(Symbol { column: event.number_arg("funcColumn"), ..symbol }, 0, profile);
    }
    let python_function = event.has_category("python_function").then(|| pytorch_function(&name));
    let symbol = python_function.flatten().unwrap_or_else(|| Symbol::of_any_language(&name, "", 0));
    frame_of(symbol, 0, profile)
}

/// Takes apart `torch/nn/linear.py(124): forward`.
fn pytorch_function(label: &str) -> Option<Symbol<'_>> {
    let (place, name) = label.rsplit_once("): ")?;
    let (file, line) = place.rsplit_once('(')?;
    Some(Symbol::script(name, file, line.parse().ok()?))
}

/// A frame at a running line, marked as garbage collection if Chrome's or Hermes's name says so.
pub(super) fn frame_of(symbol: Symbol<'_>, line: u32, profile: &mut ProfileBuilder) -> FrameId {
    let is_gc = matches!(symbol.name, "MinorGC" | "MajorGC" | "GCEvent")
        || ["V8.GC", "BlinkGC.", "CppGC.", "[GC"]
            .iter()
            .any(|start| symbol.name.starts_with(start));
    let function = profile.function(symbol);
    profile.frame_at(function, Site { kind: is_gc.then_some(FrameKind::Gc), ..Site::at_line(line) })
}
