//! How the names of symbols are spelled.

use std::sync::LazyLock;

use cpp_demangle::DemangleOptions;
use regex::{Captures, Regex};

use crate::base::text;
use crate::symbols::demangle::{Demangler, is_slow_to_parse};

/// What to do with a symbol's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Naming {
    /// Keep it as the binary has it.
    Mangled,
    /// Demangle it as `perf script` does, which leaves out C++ parameters and return types.
    LikePerf,
}

/// Spells the names of one module.
pub(super) struct Namer {
    /// `None` if names stay mangled.
    demangler: Option<Demangler>,
}

impl Namer {
    pub(super) fn new(naming: Naming) -> Self {
        Self { demangler: (naming == Naming::LikePerf).then(Demangler::new) }
    }

    pub(super) fn name(&mut self, symbol: &[u8]) -> String {
        let text = text::from_bytes(symbol);
        let demangler = self.demangler.as_mut().filter(|_| is_mangled(symbol));
        demangler
            .and_then(|demangler| like_perf(&text, demangler))
            .unwrap_or_else(|| text.into_owned())
    }
}

/// Whether a symbol is one of C++ or Rust.
pub(super) fn is_mangled(symbol: &[u8]) -> bool {
    symbol.starts_with(b"_Z") || symbol.starts_with(b"_R")
}

fn like_perf(symbol: &str, demangler: &mut Demangler) -> Option<String> {
    // perf drops a version, and the suffix of a clone such as `.cold`.
    let unversioned = symbol.split('@').next()?;
    let name = match rustc_demangle::try_demangle(unversioned) {
        Ok(_) => demangler.plain_name(unversioned)?,
        Err(_) => cpp(unversioned.split('.').next()?, demangler)?,
    };
    Some(if symbol.ends_with("@plt") { name + "@plt" } else { name })
}

fn cpp(symbol: &str, demangler: &mut Demangler) -> Option<String> {
    let options = DemangleOptions::new().no_return_type();
    // GNU's demangler, which perf uses, keeps the parameters of a thunk's target.
    let is_thunk = symbol.starts_with("_ZT");
    let options = if is_thunk { options } else { options.no_params() };
    let mut name = demangler
        .demangle(symbol, &options)
        .or_else(|| demangler.demangle(before_unreadable_type(symbol)?, &options))?;
    if !is_thunk {
        for qualifier in [" &&", " &", " volatile", " const"] {
            name.truncate(name.strip_suffix(qualifier).unwrap_or(&name).len());
        }
    }
    Some(in_gnu_spelling(name))
}

/// cpp_demangle cannot read some of the return types that GCC writes, and the name needs none.
fn before_unreadable_type(symbol: &str) -> Option<&str> {
    if is_slow_to_parse(symbol) {
        return None;
    }
    let (_, unread) = cpp_demangle::BorrowedSymbol::with_tail(symbol.as_bytes()).ok()?;
    // An `I` starts template arguments, which are a part of the name.
    symbol.get(..symbol.len() - unread.len()).filter(|_| !matches!(unread, [] | [b'I', ..]))
}

/// Writes `<8ul>` for `<(unsigned long)8, >`, where the last argument is an empty pack.
fn in_gnu_spelling(mut name: String) -> String {
    static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\((unsigned )?(int|long|long long)\)(-?[0-9]+)").expect("the pattern is valid")
    });
    for (empty_pack, nothing) in [(", , ", ", "), (", >", ">")] {
        while name.contains(empty_pack) {
            name = name.replace(empty_pack, nothing);
        }
    }
    if !name.contains("int)") && !name.contains("long)") {
        return name;
    }
    let with_suffix = |literal: &Captures<'_>| {
        let unsigned = if literal.get(1).is_some() { "u" } else { "" };
        let long = "l".repeat(literal[2].matches("long").count());
        format!("{}{unsigned}{long}", &literal[3])
    };
    LITERAL.replace_all(&name, with_suffix).into_owned()
}

#[cfg(test)]
mod tests {
    /// The C++ names are those of `c++filt --no-params --no-verbose`.
    #[test]
    fn names_are_spelled_as_perf_does() {
        for (symbol, name) in [
            ("_ZNK4shop4CartILm8EE3addEPKc", "shop::Cart<8ul>::add"),
            ("_ZN4shop4makeIiJEEEvv", "shop::make<int>"),
            ("_ZNO4shop4Cart4takeEv.cold", "shop::Cart::take"),
            ("_ZThn8_N4shop4Cart3addEi", "non-virtual thunk to shop::Cart::add(int)"),
            ("_ZSt4takeIiENSt9enable_ifIXsrSt6is_podIT_E5valueEvE4typeEv", "std::take<int>"),
            ("_Znwm@plt", "operator new@plt"),
            ("_ZN4shop3fib17h0123456789abcdefE.llvm.123", "shop::fib"),
            ("msort_with_tmp.part.0", "msort_with_tmp.part.0"),
        ] {
            assert_eq!(super::Namer::new(super::Naming::LikePerf).name(symbol.as_bytes()), name);
        }
    }
}
