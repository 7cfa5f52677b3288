//! Colours, which follow from a frame's name and kind alone.

use std::str::FromStr;

use inferno::flamegraph::color::{self, Color};
use twox_hash::XxHash3_128;

use crate::base::error::Error;
use crate::model::FrameKind;

/// A colour scheme for flame graphs. Parse one of its [names](Self::NAMES) to get it.
///
/// The default is warm, with the kernel in blue, JIT code in green, garbage collection in purple
/// and idle time in grey. The others are those of FlameGraph and inferno.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Palette(pub(super) Option<color::Palette>);

impl Palette {
    /// The name of every scheme, the default first.
    pub const NAMES: &[&str] = &[
        "kind", "hot", "mem", "io", "wakeup", "java", "js", "perl", "python", "rust", "red",
        "green", "blue", "aqua", "yellow", "purple", "orange",
    ];
}

impl FromStr for Palette {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "kind" => Ok(Self(None)),
            name => name.parse().map(Some).map(Self).map_err(Error::unsupported),
        }
    }
}

/// A shade between two colours of the kind. A thread's root has no kind.
pub(super) fn by_kind(label: &str, kind: Option<FrameKind>) -> Color {
    let (from, to): ([u8; 3], [u8; 3]) = match kind {
        Some(FrameKind::Ordinary) => ([238, 112, 72], [252, 208, 88]),
        Some(FrameKind::Kernel) => ([104, 156, 228], [156, 200, 248]),
        Some(FrameKind::Jit) => ([92, 188, 104], [160, 224, 132]),
        Some(FrameKind::Gc) => ([188, 132, 228], [208, 160, 240]),
        Some(FrameKind::Idle) => ([188, 188, 188], [208, 208, 208]),
        None => ([204, 192, 172], [220, 210, 192]),
    };
    let share = u32::from(XxHash3_128::oneshot(label.as_bytes()) as u8);
    let [red, green, blue] = [0, 1, 2]
        .map(|at| ((u32::from(from[at]) * (255 - share) + u32::from(to[at]) * share) / 255) as u8);
    Color::new(red, green, blue)
}
