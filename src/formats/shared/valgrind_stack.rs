//! Stacks as Valgrind's tools describe them, one line for each frame, innermost first.
//!
//! ```text
//! 0x48417B4: malloc (in /usr/libexec/valgrind/vgpreload_dhat-amd64-linux.so)
//! 0x109180: reserve (store.cpp:5)
//! 0x109180: store::scratch() (store.cpp:9)
//! 0x401AB9F: ???
//! ```

use crate::base::text::last_open_bracket;
use crate::model::{FrameId, FunctionId, ProfileBuilder, Site, StackId, Symbol};

/// What Valgrind writes for a name, a file or a module that it does not know.
const NOT_KNOWN: &str = "???";

/// One frame. A function and those that are inlined into it share an address.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Location {
    address: Option<u64>,
    function: FunctionId,
    line: u32,
}

impl Location {
    pub(crate) fn parse(text: &str, profile: &mut ProfileBuilder) -> Self {
        let (address, rest) =
            split_address(text).map_or((None, text), |(at, rest)| (Some(at), rest));
        let (name, origin) = split_origin(rest).unwrap_or((rest, Origin::default()));
        let known = |text| if text == NOT_KNOWN { "" } else { text };
        let symbol = Symbol::native(known(name))
            .in_module(known(origin.module))
            .defined_at(known(origin.file), 0);
        Self { address, function: profile.function(symbol), line: origin.line }
    }

    pub(crate) fn function(self) -> FunctionId {
        self.function
    }
}

/// The stack of `locations`, which are innermost first, on top of `base`.
pub(crate) fn stack(
    base: StackId,
    locations: &[Location],
    profile: &mut ProfileBuilder,
) -> StackId {
    let mut frames: Vec<FrameId> = Vec::with_capacity(locations.len());
    let mut innermost_at_address = 0;
    for (at, location) in locations.iter().enumerate() {
        // Recursion repeats an address too, but it starts again from the innermost frame there.
        let inlined = locations.get(at + 1).is_some_and(|caller| {
            location.address.is_some()
                && caller.address == location.address
                && *caller != locations[innermost_at_address]
        });
        if !inlined {
            innermost_at_address = at + 1;
        }
        let site = Site { inlined, ..Site::at_line(location.line) };
        frames.push(profile.frame_at(location.function, site));
    }
    profile.extend_stack(base, frames.into_iter().rev())
}

/// What stands in brackets after a name.
#[derive(Debug, Default, PartialEq)]
struct Origin<'a> {
    module: &'a str,
    file: &'a str,
    line: u32,
}

fn split_address(text: &str) -> Option<(u64, &str)> {
    let (digits, rest) = text.strip_prefix("0x")?.split_once(':')?;
    Some((u64::from_str_radix(digits, 16).ok()?, rest.trim_start()))
}

/// Both a name and a path may hold brackets of their own.
fn split_origin(text: &str) -> Option<(&str, Origin<'_>)> {
    let open = text.strip_suffix(')')?;
    let bracket = last_open_bracket(open.as_bytes())?;
    let name = open[..bracket].strip_suffix(' ')?;
    let inner = &open[bracket + 1..];
    // Valgrind 3.4 and older write `within`.
    if let Some(module) = inner.strip_prefix("in ").or_else(|| inner.strip_prefix("within ")) {
        return Some((name, Origin { module, ..Origin::default() }));
    }
    let Some((rest, last)) = split_number(inner) else {
        // `heaptrack_print --print-massif` gives a module with no word before it.
        let is_module = inner.starts_with('/') || inner == NOT_KNOWN;
        return is_module.then_some((name, Origin { module: inner, ..Origin::default() }));
    };
    // The `dhat` crate adds a column.
    let (file, line) = split_number(rest).unwrap_or((rest, last));
    Some((name, Origin { file, line, ..Origin::default() }))
}

fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, digits) = text.rsplit_once(':')?;
    Some((rest, digits.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::{Origin, split_origin};

    #[test]
    fn names_and_paths_keep_their_own_brackets() {
        let source = |file, line| Origin { file, line, module: "" };
        let module = |module| Origin { module, ..Origin::default() };
        for (text, name, origin) in [
            ("f(void (*)(int)) const (a.cpp:7)", "f(void (*)(int)) const", source("a.cpp", 7)),
            ("(below main) (start.c:30)", "(below main)", source("start.c", 30)),
            ("g (in /opt/app (old)/lib.so)", "g", module("/opt/app (old)/lib.so")),
            ("g (within /lib/ld.so)", "g", module("/lib/ld.so")),
            ("Vec<T>::new (C:\\vec.rs:498:20)", "Vec<T>::new", source("C:\\vec.rs", 498)),
        ] {
            assert_eq!(split_origin(text), Some((name, origin)));
        }
        for name in ["f(int)", "(below main)", "call<void (std::string)"] {
            assert_eq!(split_origin(name), None);
        }
    }
}
