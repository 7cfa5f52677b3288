//! Viewers that open more than one format.

use crate::formats::api::Viewer;

pub(crate) const SPEEDSCOPE: Viewer = Viewer {
    commands: &[&["speedscope"]],
    fallback: "install speedscope with `npm install -g speedscope`, \
               or drop the file on https://www.speedscope.app",
};

pub(crate) const BROWSER: Viewer = Viewer {
    commands: &[SYSTEM_OPENER, &["firefox"], &["chromium"], &["google-chrome"]],
    fallback: "open it in any web browser",
};

const SYSTEM_OPENER: &[&str] = if cfg!(target_os = "macos") {
    &["open"]
} else if cfg!(windows) {
    &["explorer"]
} else {
    &["xdg-open"]
};
