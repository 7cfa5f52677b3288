//! Rust and C++ symbols as they are written in source.
//!
//! | Symbol | Name |
//! |---|---|
//! | `_ZN2db4scanEi` | `db::scan(int)` |
//! | `_ZN4shop3fib17h0123456789abcdefE`, `_RNvCs1234_4shop3fib` | `shop::fib` |

use std::fmt;

use cpp_demangle::DemangleOptions;

use crate::input::number::is_hex;

// Substitutions let a short symbol stand for a name of any length. These bounds keep the time and
// the memory of demangling in proportion to the input.

/// The longest name that is made.
const MOST_BYTES: usize = 64 << 10;
/// A name may always be this many times as long as its symbol.
const FREE_GROWTH: usize = 16;
/// What all the names of one profile may together have beyond that.
const SPARE_BYTES: usize = 32 << 20;
/// In a conversion operator, the C++ demangler parses the arguments of a template parameter twice,
/// so each level of them doubles its time.
const MOST_AMBIGUOUS_LEVELS: usize = 6;

/// Demangles the symbols of one profile.
pub(crate) struct Demangler {
    spare_bytes: usize,
    /// The number of symbols that were left mangled, because their names would be too long.
    pub(crate) too_long: u64,
}

impl Demangler {
    pub(crate) fn new() -> Self {
        Self { spare_bytes: SPARE_BYTES, too_long: 0 }
    }

    /// `None` if the name is plain already, or has to stay as it is.
    pub(crate) fn plain_name(&mut self, name: &str) -> Option<String> {
        let mangled = name.trim_start_matches('_');
        let plain = if mangled.len() < name.len() && mangled.starts_with(['Z', 'R']) {
            // A version or a `@plt` may follow, and is kept.
            let (symbol, suffix) = name.split_at(name.find('@').unwrap_or(name.len()));
            self.demangle(symbol, &DemangleOptions::new())? + suffix
        } else {
            half_decoded_rust(name)?
        };
        (plain != name && !plain.is_empty()).then_some(plain)
    }

    /// The name of a symbol that has no suffix. The options are for C++.
    pub(super) fn demangle(&mut self, symbol: &str, options: &DemangleOptions) -> Option<String> {
        let free_bytes = symbol.len() * FREE_GROWTH;
        let room = (free_bytes + self.spare_bytes).min(MOST_BYTES);
        let mut name = BoundedText { text: String::new(), room, is_full: false };
        let outcome = match rustc_demangle::try_demangle(symbol) {
            Ok(rust) => fmt::write(&mut name, format_args!("{rust:#}")),
            Err(_) if is_slow_to_parse(symbol) => return None,
            Err(_) => {
                let cpp = cpp_demangle::BorrowedSymbol::new(symbol.as_bytes()).ok()?;
                cpp.structured_demangle(&mut name, options)
            }
        };
        // A name that was given up took its time too.
        self.spare_bytes -= name.text.len().saturating_sub(free_bytes);
        self.too_long += u64::from(name.is_full);
        (outcome.is_ok() && !name.is_full).then_some(name.text)
    }
}

/// Counts each `T_I`, `T0_I` and so on after the `cv` of a conversion operator.
pub(super) fn is_slow_to_parse(symbol: &str) -> bool {
    let Some((_, conversion)) = symbol.split_once("cv") else { return false };
    let is_parameter =
        |before: &&str| before.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with('T');
    conversion.split("_I").filter(is_parameter).count() > MOST_AMBIGUOUS_LEVELS
}

/// A C++ demangler joins the parts of a legacy Rust symbol, but leaves its escapes and its hash.
/// Mangling it again lets the Rust demangler finish the job.
fn half_decoded_rust(name: &str) -> Option<String> {
    memchr::memchr2(b':', b'$', name.as_bytes())?;
    let name = name.split_once(" (.llvm.").map_or(name, |(name, _)| name);
    let unhashed = name.rsplit_once("::").filter(|(_, last)| is_hash(last)).map(|(rest, _)| rest);
    let path = unhashed.unwrap_or(name);
    let is_escaped = path.contains('$')
        && ["$LT$", "$u", "$RF$", "$LP$"].iter().any(|escape| path.contains(escape));
    if !is_escaped || !(path.contains("::") || path.contains("..")) {
        return unhashed.map(str::to_owned);
    }
    Some(path.split("::").map(unescaped_rust).collect::<Vec<_>>().join("::"))
}

/// Whether this is the `h0123456789abcdef` that ends a legacy Rust symbol.
fn is_hash(part: &str) -> bool {
    part.strip_prefix('h').is_some_and(|digits| digits.len() == 16 && is_hex(digits.as_bytes()))
}

/// One part of a legacy Rust path, with `<` for `$LT$` and so on.
fn unescaped_rust(part: &str) -> String {
    let symbol = format!("_ZN{}{part}E", part.len());
    match rustc_demangle::try_demangle(&symbol) {
        Ok(name) if part.contains('$') => format!("{name:#}"),
        _ => part.to_owned(),
    }
}

/// Text that refuses to grow past its room, which stops the demangler that is writing it.
struct BoundedText {
    text: String,
    room: usize,
    is_full: bool,
}

impl fmt::Write for BoundedText {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.is_full |= self.text.len() + more.len() > self.room;
        if self.is_full {
            return Err(fmt::Error);
        }
        self.text.push_str(more);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain_name(symbol: &str) -> Option<String> {
        Demangler::new().plain_name(symbol)
    }

    /// `f(P<int, int>, P<P<int, int>, P<int, int> >, ...)`, in which each parameter doubles.
    fn doubling(parameters: u32) -> String {
        let double = |at| format!("S_IS{0}_S{0}_E", char::from_digit(at, 36).unwrap());
        format!("_Z1f1PIiiE{}", (0..parameters).map(double).collect::<String>().to_uppercase())
    }

    #[test]
    fn long_names_share_one_allowance() {
        let mut demangler = Demangler { spare_bytes: 10_000, too_long: 0 };
        let lengths = [8, 8, 1].map(|it| demangler.plain_name(&doubling(it)).map(|it| it.len()));
        assert!(matches!(lengths, [Some(5_000..), None, Some(..100)]), "{lengths:?}");
        assert_eq!(demangler.too_long, 1);
        assert_eq!(plain_name(&doubling(30)), None);
    }

    #[test]
    fn nested_conversions_are_refused_at_once() {
        assert_eq!(plain_name(&format!("_ZN1Acv{}E", "T_I".repeat(60))), None);
        assert_eq!(plain_name("_ZN1AcvT_IiEEv").as_deref(), Some("A::operator int<int>()"));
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
