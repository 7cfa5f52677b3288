//! Threads as sample labels, since the format has no other place for them.

use crate::model::{Label, LabelValue, Thread, ThreadRoots};

const NAME: &str = "thread";
const PROCESS: &str = "process";
const PID: &str = "pid";
const TID: &str = "tid";

/// The comment by which a file says that these labels are threads. In any other they are labels.
pub(super) fn comment(roots: ThreadRoots) -> &'static str {
    match roots {
        ThreadRoots::IfSeveral => "profconv: samples are labelled by thread",
        ThreadRoots::ByCommand => "profconv: samples are labelled by command and thread",
    }
}

pub(super) fn to_labels(thread: &Thread) -> Vec<Label> {
    let text = |text: &String| (!text.is_empty()).then(|| LabelValue::Text(text.clone()));
    // pprof discards a zero that has no unit.
    let id = |value| LabelValue::Number {
        value,
        unit: if value == 0 { "count" } else { "" }.to_owned(),
    };
    let values = [
        (NAME, text(&thread.name)),
        (PROCESS, text(&thread.process)),
        (PID, thread.pid.map(id)),
        (TID, thread.tid.map(id)),
    ];
    let label = |(key, value): (&str, Option<_>)| Some(Label { key: key.into(), value: value? });
    values.into_iter().filter_map(label).collect()
}

pub(super) fn roots_of_comment(text: &str) -> Option<ThreadRoots> {
    [ThreadRoots::IfSeveral, ThreadRoots::ByCommand].into_iter().find(|&it| comment(it) == text)
}

/// Takes out the labels that [`to_labels`] made.
pub(super) fn take_from(labels: &mut Vec<Label>) -> Thread {
    let mut thread = Thread::default();
    labels.retain(|Label { key, value }| {
        match (key.as_str(), value) {
            (NAME, LabelValue::Text(text)) if thread.name.is_empty() => thread.name = text.clone(),
            (PROCESS, LabelValue::Text(text)) if thread.process.is_empty() => {
                thread.process = text.clone();
            }
            (PID, &LabelValue::Number { value, .. }) if thread.pid.is_none() => {
                thread.pid = Some(value);
            }
            (TID, &LabelValue::Number { value, .. }) if thread.tid.is_none() => {
                thread.tid = Some(value);
            }
            _ => return true,
        }
        false
    });
    thread
}
