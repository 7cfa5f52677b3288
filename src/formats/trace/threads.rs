//! The names of processes and threads, and which of them runs the inspected page.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::event::{Event, Key, ThreadKey};
use crate::base::text::base_name;
use crate::base::url;
use crate::model::{ProfileBuilder, Thread, ThreadId, ThreadRole};

const RENDERER_MAIN: &str = "CrRendererMain";
/// Chrome draws parts of its own window with a renderer, which is sampled like a page's.
const INTERFACE_PROCESS: &str = "WebUI Top Renderer";
const INTERFACE_SCHEMES: [&str; 3] = ["chrome://", "chrome-untrusted://", "devtools://"];

#[derive(Default)]
pub(super) struct Threads {
    thread_names: BTreeMap<ThreadKey, String>,
    process_names: BTreeMap<Key, String>,
    /// The titles of each renderer's pages, which old traces have in place of addresses.
    process_labels: BTreeMap<Key, String>,
    worker_scripts: BTreeMap<ThreadKey, String>,
    /// Each frame with each process and address that it has had, and the time from which it did.
    commits: Vec<(Option<i64>, PageFrame)>,
    /// The ids of the page's frames when tracing started.
    initial_frames: BTreeSet<String>,
    /// Old traces name the page's thread outright.
    page_threads: BTreeSet<ThreadKey>,
    /// Worked out from `commits`, once all are known.
    renderers: OnceCell<Renderers>,
    are_from_devtools: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TracingStarted {
    frames: Vec<PageFrame>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct PageFrame {
    frame: String,
    url: String,
    parent: Option<String>,
    process_id: Option<i64>,
    is_in_primary_main_frame: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Worker {
    url: String,
    worker_thread_id: Option<i64>,
}

#[derive(Default)]
struct Renderers {
    /// The processes that have hosted the inspected page. Navigation can change the process.
    of_page: BTreeSet<Key>,
    /// The address of each process's last outermost frame, or else of its last inner one.
    addresses: BTreeMap<Key, String>,
}

impl PageFrame {
    fn is_outermost(&self) -> bool {
        self.parent.as_ref().is_none_or(String::is_empty)
            && self.is_in_primary_main_frame != Some(false)
    }
}

impl Threads {
    pub(super) fn learn_from(&mut self, event: &Event<'_>) {
        let text = |name| event.text_arg(name).map(String::from);
        match event.raw_name() {
            b"thread_name" => self.thread_names.extend(Some(event.thread()).zip(text("name"))),
            b"process_name" => {
                self.process_names.extend(Some(event.thread().pid).zip(text("name")))
            }
            b"process_labels" => {
                self.process_labels.extend(Some(event.thread().pid).zip(text("labels")));
            }
            b"TracingStartedInPage" => {
                self.are_from_devtools = true;
                self.page_threads.insert(event.thread());
            }
            b"TracingStartedInBrowser" => {
                self.are_from_devtools = true;
                for frame in event.data::<TracingStarted>().frames {
                    self.initial_frames.insert(frame.frame.clone());
                    self.commits.push((event.time(), frame));
                }
            }
            b"FrameCommittedInBrowser" => self.commits.push((event.time(), event.data())),
            b"ProcessReadyInBrowser" => self.learn_late_process(event.data()),
            b"TracingSessionIdForWorker" => {
                let worker: Worker = event.data();
                let ThreadKey { pid, tid } = event.thread();
                let tid = worker.worker_thread_id.map_or(tid, Key::Number);
                self.worker_scripts.insert(ThreadKey { pid, tid }, worker.url);
            }
            _ => {}
        }
    }

    /// A frame can be committed before its process has an id, which then follows soon.
    fn learn_late_process(&mut self, ready: PageFrame) {
        const RECENT_COMMITS: usize = 100;
        let mut recent = self.commits.iter_mut().rev().take(RECENT_COMMITS);
        if let Some((_, commit)) = recent.find(|(_, commit)| commit.frame == ready.frame) {
            commit.process_id = commit.process_id.or(ready.process_id);
        }
    }

    pub(super) fn are_from_devtools(&self) -> bool {
        self.are_from_devtools
    }

    fn renderers(&self) -> &Renderers {
        self.renderers.get_or_init(|| {
            let mut renderers = Renderers::default();
            let mut commits: Vec<_> = self.commits.iter().collect();
            commits.sort_by_key(|(time, frame)| (frame.is_outermost(), *time));
            for (_, frame) in commits {
                let Some(pid) = frame.process_id.map(Key::Number) else { continue };
                let is_inspected =
                    self.initial_frames.is_empty() || self.initial_frames.contains(&frame.frame);
                if is_inspected && frame.is_outermost() {
                    renderers.of_page.insert(pid.clone());
                }
                if !frame.url.is_empty() {
                    renderers.addresses.insert(pid, url::cleaned_address(&frame.url).into_owned());
                }
            }
            renderers
        })
    }

    fn is_main(&self, key: &ThreadKey, name: &str) -> bool {
        let page_processes = &self.renderers().of_page;
        if !page_processes.is_empty() {
            page_processes.contains(&key.pid)
                && (name == RENDERER_MAIN || name.is_empty() && key.pid == key.tid)
        } else if self.page_threads.is_empty() {
            name == RENDERER_MAIN && !self.is_interface(&key.pid)
        } else {
            self.page_threads.contains(key)
        }
    }

    fn is_interface(&self, pid: &Key) -> bool {
        let Renderers { of_page, addresses } = self.renderers();
        let is_own_page = |url: &String| INTERFACE_SCHEMES.iter().any(|own| url.starts_with(own));
        self.process_names.get(pid).is_some_and(|name| name == INTERFACE_PROCESS)
            || !of_page.contains(pid) && addresses.get(pid).is_some_and(is_own_page)
    }

    pub(super) fn intern(&self, key: &ThreadKey, profile: &mut ProfileBuilder) -> ThreadId {
        let (pid, process) = id_and_name(&key.pid, self.process_names.get(&key.pid));
        let (tid, name) = id_and_name(&key.tid, self.thread_names.get(key));
        let role = if self.is_main(key, name) { ThreadRole::Main } else { ThreadRole::Unstated };
        let page = self.renderers().addresses.get(&key.pid).or(self.process_labels.get(&key.pid));
        let script = self.worker_scripts.get(key).map(|script| url::cleaned_address(script));
        let purpose = match &script {
            Some(script) => base_name(script),
            None if self.is_interface(&key.pid) => "Chrome's own interface",
            None => "",
        };
        let name = qualified(name, purpose);
        let process = qualified(process, page.map_or("", String::as_str));
        profile.thread(Thread { pid, tid, name, process, role })
    }
}

/// An id that is a name serves as the name, unless one is stated.
fn id_and_name<'a>(key: &'a Key, stated: Option<&'a String>) -> (Option<i64>, &'a str) {
    match key {
        Key::Number(id) => (Some(*id), stated.map_or("", String::as_str)),
        Key::Name(name) => (None, stated.unwrap_or(name)),
        Key::Absent => (None, stated.map_or("", String::as_str)),
    }
}

/// `name (detail)`, or whichever of the two is not empty.
fn qualified(name: &str, detail: &str) -> String {
    match (name, detail) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{name} ({detail})"),
    }
}
