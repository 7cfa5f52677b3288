//! Selections and reshapings in words, for the headings of pictures.

use super::{Reshaping, Selection};

impl Selection {
    pub(super) fn describe(&self) -> Vec<String> {
        // No `..`, so that a new field cannot be forgotten here.
        let Self {
            processes,
            threads,
            main_thread,
            window,
            measure,
            no_idle,
            labels,
            ignored_labels,
            focus,
            ignore,
        } = self;
        let mut phrases = Vec::new();
        if let Some(window) = window {
            let [from, to] = [window.start, window.end].map(|time| time.as_secs_f64());
            phrases.push(format!("from {from} s to {to} s"));
        }
        let ids: Vec<String> = processes.iter().map(i64::to_string).collect();
        phrases.extend((!ids.is_empty()).then(|| format!("only process {}", ids.join(" or "))));
        phrases.extend(threads.iter().map(|pattern| format!("only threads /{pattern}/")));
        phrases.extend(main_thread.then(|| "only the main thread".to_owned()));
        phrases.extend(labels.iter().map(|(key, value)| format!("only {key}=/{value}/")));
        phrases.extend(ignored_labels.iter().map(|(key, value)| format!("no {key}=/{value}/")));
        phrases.extend(measure.iter().map(|name| format!("only within the measure {name}")));
        phrases.extend(no_idle.then(|| "no idle samples".to_owned()));
        let focus: Vec<String> = focus.iter().map(|pattern| format!("/{pattern}/")).collect();
        if !focus.is_empty() {
            phrases.push(format!("only stacks through {}", focus.join(" or ")));
        }
        phrases.extend(ignore.iter().map(|pattern| format!("no stacks through /{pattern}/")));
        phrases
    }
}

impl Reshaping {
    pub(super) fn describe(&self) -> Vec<String> {
        let Self {
            hide,
            app_only,
            app,
            short_names,
            collapse_recursion,
            merge_threads,
            invert,
            label_roots,
            min_percent,
        } = self;
        let mut phrases: Vec<String> =
            hide.iter().map(|pattern| format!("frames /{pattern}/ hidden")).collect();
        phrases.extend(app.iter().map(|pattern| format!("only frames /{pattern}/")));
        let switches = [
            (*app_only && app.is_none(), "only own code"),
            (*short_names, "short names"),
            (*collapse_recursion, "recursion collapsed"),
            (*merge_threads, "threads merged"),
            (*invert, "inverted, from the running function to its callers"),
        ];
        let switched_on = switches.into_iter().filter(|&(is_on, _)| is_on);
        phrases.extend(switched_on.map(|(_, phrase)| phrase.to_owned()));
        phrases.extend(label_roots.iter().map(|key| format!("grouped by {key}")));
        phrases.extend(min_percent.map(|least| format!("calls under {least}% in their callers")));
        phrases
    }
}
