//! The names of processes and threads, and which of them runs the inspected page.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::event::{Event, Key, ThreadKey};
use crate::base::error::Result;
use crate::model::{ProfileBuilder, Thread, ThreadId, ThreadRole};

const RENDERER_MAIN: &str = "CrRendererMain";

#[derive(Default)]
pub(super) struct Threads {
    thread_names: BTreeMap<ThreadKey, String>,
    process_names: BTreeMap<Key, String>,
    /// The page's outermost frames when tracing started.
    page_frames: BTreeSet<String>,
    /// The processes that have hosted each outermost frame. Navigation can change the process.
    hosts: BTreeSet<(String, i64)>,
    /// Those of the hosts that are the page's, worked out once all are known.
    page_processes: OnceCell<BTreeSet<Key>>,
    /// Old traces name the page's thread outright.
    page_threads: BTreeSet<ThreadKey>,
    are_from_devtools: bool,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

#[derive(Default, Deserialize)]
struct Started {
    #[serde(default)]
    frames: Vec<PageFrame>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct PageFrame {
    frame: String,
    parent: Option<String>,
    process_id: Option<i64>,
    is_in_primary_main_frame: Option<bool>,
}

impl Threads {
    pub(super) fn learn_from(&mut self, event: &Event<'_>) {
        let name = || event.args::<Named>().map(|named| named.name);
        match event.name() {
            "thread_name" => self.thread_names.extend(name().map(|name| (event.thread(), name))),
            "process_name" => {
                self.process_names.extend(name().map(|name| (event.thread().pid, name)))
            }
            "TracingStartedInPage" => {
                self.are_from_devtools = true;
                self.page_threads.insert(event.thread());
            }
            "TracingStartedInBrowser" => {
                self.are_from_devtools = true;
                for frame in event.data::<Started>().unwrap_or_default().frames {
                    let id = self.learn_host(frame);
                    self.page_frames.extend(id);
                }
            }
            "FrameCommittedInBrowser" => drop(self.learn_host(event.data().unwrap_or_default())),
            _ => {}
        }
    }

    /// Returns the frame's id if it is an outermost one.
    fn learn_host(&mut self, frame: PageFrame) -> Option<String> {
        let is_outermost = frame.parent.is_none_or(|parent| parent.is_empty())
            && frame.is_in_primary_main_frame != Some(false);
        self.hosts.extend(
            frame.process_id.filter(|_| is_outermost).map(|pid| (frame.frame.clone(), pid)),
        );
        is_outermost.then_some(frame.frame)
    }

    pub(super) fn are_from_devtools(&self) -> bool {
        self.are_from_devtools
    }

    fn is_main(&self, key: &ThreadKey, name: &str) -> bool {
        let page_processes = self.page_processes.get_or_init(|| {
            let is_page = |frame| self.page_frames.is_empty() || self.page_frames.contains(frame);
            let hosts = self.hosts.iter().filter(|(frame, _)| is_page(frame));
            hosts.map(|&(_, pid)| Key::Number(pid)).collect()
        });
        if !page_processes.is_empty() {
            page_processes.contains(&key.pid)
                && (name == RENDERER_MAIN || name.is_empty() && key.pid == key.tid)
        } else if self.page_threads.is_empty() {
            name == RENDERER_MAIN
        } else {
            self.page_threads.contains(key)
        }
    }

    pub(super) fn intern(&self, key: &ThreadKey, profile: &mut ProfileBuilder) -> Result<ThreadId> {
        let parts = |key: &Key, stated: Option<&String>| match key {
            Key::Number(id) => (Some(*id), stated.cloned().unwrap_or_default()),
            Key::Name(name) => (None, stated.unwrap_or(name).clone()),
            Key::Absent => (None, stated.cloned().unwrap_or_default()),
        };
        let (pid, process) = parts(&key.pid, self.process_names.get(&key.pid));
        let (tid, name) = parts(&key.tid, self.thread_names.get(key));
        let role = if self.is_main(key, &name) { ThreadRole::Main } else { ThreadRole::Unstated };
        profile.check_limits().map(|()| profile.thread(Thread { pid, tid, name, process, role }))
    }
}
