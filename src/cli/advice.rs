//! The library's advice, in terms of the command line.

use profconv::Advice;

/// The message, followed by what to type.
pub(super) fn append(message: String, advice: Option<Advice>) -> String {
    let words = match advice {
        Some(Advice::ListFormats) => "`profconv formats` lists them",
        Some(Advice::ForceFormat) => "`profconv formats` lists them, and --from forces one",
        Some(Advice::PickMetric) => "--metric picks another",
        Some(Advice::ListThreads) => "`profconv info` lists them",
        Some(Advice::SupplySymbols) => {
            "install debug symbols, or point --symfs at the binaries and --kallsyms at the kernel's list"
        }
        Some(Advice::Salvage) => "--salvage keeps what is whole",
        Some(Advice::SelectThread) => "--thread selects by a thread's name or id",
        Some(Advice::NameOwnCode) => "--app takes a pattern for your own code",
        Some(Advice::Average) => "--average compares the means of runs",
        _ => return message,
    };
    format!("{message}; {words}")
}
