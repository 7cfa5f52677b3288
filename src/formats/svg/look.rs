//! The options of a flame graph.

use super::Palette;

/// How a flame graph looks. Start from the default and set what should differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FlameGraph {
    /// The heading, in place of the kind of graph and the name of its input.
    pub title: Option<String>,
    /// The width in pixels, in place of that of the window. At least 100 are drawn.
    pub width: Option<u32>,
    /// The colour scheme.
    pub colors: Palette,
    /// Grow downwards from the top, as a graph does anyway if it is taller than a screen.
    pub icicle: bool,
    /// Draw samples in time order without merging. The profile must have been read with
    /// [`time_order`](crate::ReadOptions::time_order).
    pub chart: bool,
    /// Leave out frames under this percentage of the width. Their weight stays in the parent.
    pub min_width: f64,
}

impl Default for FlameGraph {
    fn default() -> Self {
        Self {
            title: None,
            width: None,
            colors: Palette::default(),
            icicle: false,
            chart: false,
            min_width: 0.01,
        }
    }
}

impl FlameGraph {
    /// The smallest weight that is drawn.
    pub(super) fn least_weight(&self, total: i64) -> i64 {
        // The slack keeps a frame of exactly the minimum width, which a float may put just under it.
        ((total as f64 * self.min_width / 100.0 - 1e-9).ceil() as i64).max(1)
    }
}
