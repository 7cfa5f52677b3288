//! Rust and C++ symbols as they are written in source.

use std::fmt;

/// Substitutions let a short C++ symbol stand for a name of any length.
const MOST_BYTES: usize = 64 << 10;

/// `None` if the name is plain already.
pub(crate) fn plain_name(name: &str, text: &mut Bounded) -> Option<String> {
    let mangled = name.trim_start_matches('_');
    let plain = if mangled.len() < name.len() && mangled.starts_with(['Z', 'R']) {
        // A version or a `@plt` may follow, and is kept.
        let (symbol, suffix) = name.split_at(name.find('@').unwrap_or(name.len()));
        rust(symbol, text).or_else(|| cpp(symbol, text))? + suffix
    } else {
        half_decoded_rust(name)?
    };
    (plain != name && !plain.is_empty()).then_some(plain)
}

fn rust(symbol: &str, text: &mut Bounded) -> Option<String> {
    let demangled = rustc_demangle::try_demangle(symbol).ok()?;
    let outcome = fmt::write(text, format_args!("{demangled:#}"));
    text.take(outcome)
}

fn cpp(symbol: &str, text: &mut Bounded) -> Option<String> {
    let parsed = cpp_demangle::BorrowedSymbol::new(symbol.as_bytes()).ok()?;
    let outcome = parsed.structured_demangle(text, &Default::default());
    text.take(outcome)
}

/// A C++ demangler joins the parts of a legacy Rust symbol, but leaves its escapes and its hash.
/// Mangling it again lets the Rust demangler finish the job.
fn half_decoded_rust(name: &str) -> Option<String> {
    let name = name.split_once(" (.llvm.").map_or(name, |(name, _)| name);
    let is_hash = |part: &str| {
        part.len() == 17
            && part
                .strip_prefix('h')
                .is_some_and(|hex| crate::input::number::is_hex(hex.as_bytes()))
    };
    let unhashed = name.rsplit_once("::").filter(|(_, last)| is_hash(last)).map(|(rest, _)| rest);
    let path = unhashed.unwrap_or(name);
    let is_escaped = path.contains('$')
        && ["$LT$", "$u", "$RF$", "$LP$"].iter().any(|escape| path.contains(escape));
    if !is_escaped || !(path.contains("::") || path.contains("..")) {
        return unhashed.map(str::to_owned);
    }
    let decode = |part: &str| {
        let mangled = part.contains('$').then(|| format!("_ZN{}{part}E", part.len()));
        mangled.and_then(|it| rust(&it, &mut Bounded::default())).unwrap_or_else(|| part.to_owned())
    };
    Some(path.split("::").map(decode).collect::<Vec<_>>().join("::"))
}

/// A demangled name, which is given up once it grows too long.
#[derive(Default)]
pub(crate) struct Bounded {
    name: String,
    /// The bytes of all attempts, those that were given up included.
    pub(crate) attempted: usize,
}

impl Bounded {
    fn take(&mut self, outcome: fmt::Result) -> Option<String> {
        Some(std::mem::take(&mut self.name)).filter(|_| outcome.is_ok())
    }
}

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.name.push_str(text);
        self.attempted += text.len();
        if self.name.len() > MOST_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    fn plain_name(symbol: &str) -> Option<String> {
        super::plain_name(symbol, &mut Default::default())
    }

    #[test]
    fn names_are_decoded() {
        for (symbol, plain) in [
            ("_Z5gammav", "gamma()"),
            ("__ZN2ns1fEi@plt", "ns::f(int)@plt"),
            ("_ZN4shop3fib17h0123456789abcdefE", "shop::fib"),
            ("_RNvCs1234_4shop3fib", "shop::fib"),
            ("Queue$LT$Job$GT$::take", "Queue<Job>::take"),
            ("_$LT$a..B$u20$as$u20$c..D$GT$::f::h0123456789abcdef (.llvm.17)", "<a::B as c::D>::f"),
            ("shop::gr$uf6$sse", "shop::gr\u{f6}sse"),
        ] {
            assert_eq!(plain_name(symbol).as_deref(), Some(plain), "{symbol}");
        }
    }

    #[test]
    fn other_names_are_left_alone() {
        for name in ["main", "_Run", "_Zebra", "Outer$until$1.run", "read$NOCANCEL", "a::hash", "i"]
        {
            assert_eq!(plain_name(name), None, "{name}");
        }
    }
}
