//! The spans of Chrome that say what a sampled moment was spent on.

use crate::model::id;

/// What a span says of the time within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The event loop runs a task, which starts with no script on the stack.
    Task,
    /// The browser has called a script.
    Script,
    /// The browser works, for the script that is on the stack or for itself.
    Work,
    /// Work that may run scripts with no span to say so, such as custom elements' constructors.
    Parsing,
    GarbageCollection,
}

/// The work is that which DevTools shows, under the names that Chrome has used for it.
const ACTIVITIES: &[(&str, Role)] = &[
    ("RunTask", Role::Task),
    ("FunctionCall", Role::Script),
    ("v8.callFunction", Role::Script),
    ("RunMicrotasks", Role::Script),
    ("EvaluateScript", Role::Script),
    ("v8.evaluateModule", Role::Script),
    ("v8.newInstance", Role::Script),
    ("v8.run", Role::Script),
    ("ThreadControllerImpl::RunTask", Role::Task),
    ("MessageLoop::RunTask", Role::Task),
    ("Layout", Role::Work),
    ("UpdateLayoutTree", Role::Work),
    ("RecalculateStyles", Role::Work),
    ("HitTest", Role::Work),
    ("IntersectionObserverController::computeIntersections", Role::Work),
    ("PrePaint", Role::Work),
    ("Paint", Role::Work),
    ("PaintImage", Role::Work),
    ("Decode Image", Role::Work),
    ("Layerize", Role::Work),
    ("UpdateLayer", Role::Work),
    ("UpdateLayerTree", Role::Work),
    ("CompositeLayers", Role::Work),
    ("Commit", Role::Work),
    ("ScrollLayer", Role::Work),
    ("ParseHTML", Role::Parsing),
    ("ParseAuthorStyleSheet", Role::Work),
    ("v8.compile", Role::Work),
    ("v8.compileModule", Role::Work),
    ("v8.produceCache", Role::Work),
    ("v8.produceModuleCache", Role::Work),
    ("V8.CompileCode", Role::Work),
    ("V8.OptimizeCode", Role::Work),
    ("CpuProfiler::StartProfiling", Role::Work),
    ("MinorGC", Role::GarbageCollection),
    ("MajorGC", Role::GarbageCollection),
    ("GCEvent", Role::GarbageCollection),
    ("BlinkGC.AtomicPhase", Role::GarbageCollection),
    ("CppGC.IncrementalSweep", Role::GarbageCollection),
    ("ThreadState::completeSweep", Role::GarbageCollection),
    ("ThreadState::performIdleLazySweep", Role::GarbageCollection),
];

id!(
    /// A row of [`ACTIVITIES`].
    pub(super) Activity
);

impl Activity {
    #[inline]
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        let row = ACTIVITIES.iter().position(|(known, _)| known.as_bytes() == name)?;
        Some(Self(row as u32))
    }

    pub(super) fn name(self) -> &'static str {
        ACTIVITIES[self.0 as usize].0
    }

    pub(super) fn role(self) -> Role {
        ACTIVITIES[self.0 as usize].1
    }
}
