//! What the caller can do about an error or a warning.

/// A way round an [`Error`](crate::Error) or a [`Warning`](crate::Warning).
///
/// It is data, so that each program can name its own option for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// Look through [`Format::all`](crate::Format::all) for what can be read.
    ListFormats,
    /// Name the format, with [`ReadOptions::format`](crate::ReadOptions::format).
    ForceFormat,
    /// Choose a metric, with [`Profile::select_metric`](crate::Profile::select_metric).
    PickMetric,
    /// Look at the processes and threads that the profile has.
    ListThreads,
    /// Select by thread, with [`Transform::Threads`](crate::Transform::Threads).
    SelectThread,
    /// Say what the user's own code is, with [`Transform::App`](crate::Transform::App).
    NameOwnCode,
    /// Compare means and not sums, with [`Pipeline::average`](crate::Pipeline::average).
    Average,
    /// Install debug symbols, or say where they are with
    /// [`ReadOptions::symfs`](crate::ReadOptions::symfs) and
    /// [`ReadOptions::kallsyms`](crate::ReadOptions::kallsyms).
    SupplySymbols,
    /// Accept the loss, with [`Tolerance::Salvage`](crate::Tolerance::Salvage).
    Salvage,
}
