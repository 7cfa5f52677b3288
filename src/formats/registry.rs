//! The list of formats, from which detection, help and every table of formats follow.

use super::api::Format;

/// Takes each format's module, and after `=>` the name of its [`OutputFormat`] if it is written.
macro_rules! registry {
    ($($(#[cfg($feature:meta)])? $module:ident $(=> $variant:ident)?,)*) => {
        static FORMATS: &[&Format] = &[$($(#[cfg($feature)])? &super::$module::FORMAT,)*];

        $(
            $(#[cfg($feature)])?
            const _: () = assert!(
                super::$module::FORMAT.writer.is_some() != stringify!($($variant)?).is_empty(),
                "a format has a writer if, and only if, its line has `=> Variant`"
            );
        )*
        output_formats!([] $([$module $($variant)?] [$(#[cfg($feature)])?])*);
    };
}

/// Picks out the lines that name a variant, and makes [`OutputFormat`] of them.
macro_rules! output_formats {
    ([$($done:tt)*] [$module:ident] $feature:tt $($rest:tt)*) => {
        output_formats!([$($done)*] $($rest)*);
    };
    ([$($done:tt)*] $line:tt $feature:tt $($rest:tt)*) => {
        output_formats!([$($done)* $line $feature] $($rest)*);
    };
    ([$([$module:ident $variant:ident] [$(#[$feature:meta])?])*]) => {
        /// A format that profconv writes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum OutputFormat {
            $(
                $(#[$feature])?
                #[doc = concat!("The `", stringify!($module), "` format; see [`Format::page`].")]
                $variant,
            )*
        }

        impl OutputFormat {
            /// Every format that this build writes.
            pub const ALL: &[Self] = &[$($(#[$feature])? Self::$variant,)*];

            /// Its entry in the registry.
            pub fn format(self) -> &'static Format {
                match self {
                    $($(#[$feature])? Self::$variant => &super::$module::FORMAT,)*
                }
            }
        }
    };
}

registry! {
    art_trace,
    async_profiler_html,
    austin,
    bcc,
    bpftrace,
    callgrind => Callgrind,
    cpuprofile => Cpuprofile,
    csv => Csv,
    devtools,
    dot => Dot,
    dhat,
    dtrace,
    dtrace_flow,
    dtrace_report,
    firefox => Firefox,
    folded => Folded,
    gdb,
    ghc,
    gperftools,
    gprof,
    guider,
    heapprofile,
    heaptrack,
    hotshot,
    html => Html,
    instruments_text,
    jfr,
    jstack,
    luau,
    nettrace,
    massif,
    otlp => Otlp,
    perf,
    perf_data,
    perfetto,
    pprof => Pprof,
    pprof_text,
    pstats,
    safari,
    pyinstrument,
    rprof,
    sample,
    simpleperf,
    speedscope => Speedscope,
    stackprof,
    #[cfg(feature = "svg")] svg => Svg,
    trace_event => TraceEvent,
    v8_log,
    xctrace,
    xhprof,
}

impl Format {
    /// Every format, in no order that should be relied on.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        FORMATS.iter().copied()
    }

    /// The file to open, if a folder is not a collection of profiles but one recording.
    pub(crate) fn main_file(folder: &std::path::Path) -> Option<std::path::PathBuf> {
        Self::all().find_map(|format| (format.reader.as_ref()?.main_file)(folder))
    }

    /// The format with this [name](Self::name).
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|format| format.name == name)
    }
}
