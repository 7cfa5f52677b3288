//! From the constants that a sample refers to, to its stack, thread and labels.

use hashbrown::HashMap;

use super::value::Value;
use crate::formats::shared::thread_dumps::TRUNCATED;
use crate::model::{
    FrameId, FrameKind, FunctionId, Label, LabelSetId, LabelValue, ProfileBuilder, SampleKey, Site,
    StackId, Symbol, Thread, ThreadId, ThreadRole,
};
use crate::symbols::hidden_classes::without_run_numbers;

/// The fields that give the class of what was allocated or waited for.
const CLASS_FIELDS: [&str; 3] = ["objectClass", "monitorClass", "parkedClass"];

/// What the keys of one chunk have been found to mean.
#[derive(Default)]
pub(super) struct Resolver {
    stacks: HashMap<u64, StackId>,
    methods: HashMap<u64, FunctionId>,
    threads: HashMap<u64, ThreadId>,
    classes: HashMap<u64, LabelSetId>,
    /// Stacks and methods that are referred to and not defined.
    pub(super) missed: u64,
}

/// What a value means, worked out once for each key.
fn remembered<'a, T: Copy>(
    known: &mut HashMap<u64, T>,
    value: Value<'a>,
    resolve: impl FnOnce(Value<'a>) -> T,
) -> T {
    match value.key() {
        Some(key) => *known.entry(key).or_insert_with(|| resolve(value)),
        None => resolve(value),
    }
}

impl Resolver {
    pub(super) fn key(&mut self, event: Value<'_>, profile: &mut ProfileBuilder) -> SampleKey {
        let mut key = SampleKey::default();
        if let Some(trace) = event.field("stackTrace") {
            key.stack = match trace.key().and_then(|key| self.stacks.get(&key)) {
                Some(&stack) => stack,
                None => self.stack(trace, profile),
            };
        }
        if let Some(value) = event.field("sampledThread").or_else(|| event.field("eventThread")) {
            key.thread = remembered(&mut self.threads, value, |it| profile.thread(thread(it)));
        }
        if let Some(class) = CLASS_FIELDS.into_iter().find_map(|field| event.field(field)) {
            key.labels = remembered(&mut self.classes, class, |it| class_label(it, profile));
        }
        key
    }

    fn stack(&mut self, trace: Value<'_>, profile: &mut ProfileBuilder) -> StackId {
        let mut frames = Vec::new();
        self.missed += u64::from(trace.resolved().is_none() && trace.key() != Some(0));
        for frame in trace.elements("frames").into_iter().flatten() {
            frames.push(self.frame(frame, profile));
        }
        if trace.integer("truncated").is_some_and(|flag| flag != 0) {
            frames.push(profile.frame(Symbol::native(TRUNCATED)));
        }
        let stack = profile.extend_stack(StackId::ROOT, frames.into_iter().rev());
        self.stacks.extend(trace.key().map(|key| (key, stack)));
        stack
    }

    fn frame(&mut self, frame: Value<'_>, profile: &mut ProfileBuilder) -> FrameId {
        let Some(method) = frame.field("method") else { return profile.frame(Symbol::native("")) };
        let function = remembered(&mut self.methods, method, |method| {
            self.missed += u64::from(method.text("name").is_none() && method.key() != Some(0));
            function(method, profile)
        });
        let (kind, inlined) = match frame.text("type").as_deref() {
            Some("JIT compiled" | "C1 compiled") => (Some(FrameKind::Jit), false),
            Some("Inlined") => (Some(FrameKind::Jit), true),
            Some("Kernel") => (Some(FrameKind::Kernel), false),
            _ => (None, false),
        };
        let line = frame.integer("lineNumber").and_then(|line| line.try_into().ok()).unwrap_or(0);
        profile.frame_at(function, Site { file: "", line, inlined, kind, address: None })
    }
}

fn class_label(class: Value<'_>, profile: &mut ProfileBuilder) -> LabelSetId {
    let Some(name) = class_name(class) else { return LabelSetId::default() };
    let value = LabelValue::Text(without_run_numbers(&name).into_owned());
    profile.labels(vec![Label { key: "class".to_owned(), value }])
}

fn class_name(class: Value<'_>) -> Option<String> {
    class.text("name").filter(|name| !name.is_empty()).map(|name| name.replace('/', "."))
}

fn function(method: Value<'_>, profile: &mut ProfileBuilder) -> FunctionId {
    let name = method.text("name").unwrap_or_default();
    let class = method.field("type");
    // async-profiler gives native code these descriptors, and its library for a class.
    if matches!(method.text("descriptor").as_deref(), Some("()L;" | "(Lk;)L;")) {
        let library = class.and_then(|class| class.text("name")).unwrap_or_default();
        return profile.function(Symbol::native(&name).in_module(&library));
    }
    match class.and_then(class_name).filter(|_| !name.is_empty()) {
        Some(class) => profile.function(Symbol::native(&format!("{class}.{name}"))),
        None => profile.function(Symbol::native(&name)),
    }
}

fn thread(thread: Value<'_>) -> Thread {
    let name = |field| thread.text(field).filter(|name| !name.is_empty());
    let is_virtual = thread.integer("virtual").is_some_and(|flag| flag != 0);
    let name = name("javaName").or_else(|| name("osName"));
    let name = name.as_deref().unwrap_or(if is_virtual { "virtual threads" } else { "" });
    Thread {
        tid: thread.integer("osThreadId").filter(|&id| id > 0),
        role: if name == "main" { ThreadRole::Main } else { ThreadRole::Unstated },
        ..Thread::named(name)
    }
}
