//! The least that still names a function, for the labels of pictures.
//!
//! | Whole | Qualified | Bare |
//! |---|---|---|
//! | `shop::Index<int>::add(int)` | `Index::add` | `add` |
//! | `<shop::Cart as core::fmt::Debug>::fmt` | `Cart::fmt` | `fmt` |
//! | `java/util/HashMap.get` | `HashMap.get` | `get` |
//! | `shop::Cart::total::{{closure}}` | `Cart::total::{{closure}}` | `total::{{closure}}` |

use super::brackets::{closing, is_word_byte};
use super::short_name;

/// Starts of parts that mean nothing without the part before them.
const NAMELESS_STARTS: &[&str] = &["{", "_{", "'lambda", "<lambda", "$_", "operator", "<init>"];
/// What compilers add to the name of a copy or a piece of a function.
const COPY_MARKS: &[&str] =
    &["cold", "constprop", "isra", "llvm", "lto_priv", "part", "func", "abi", ""];
/// What FlameGraph's scripts append to a name to mark its kind.
const KIND_MARKS: [&str; 4] = ["_[k]", "_[j]", "_[i]", "_[w]"];

/// Two lengths of one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BriefName {
    /// The function, and the type or namespace that holds it.
    pub(crate) qualified: String,
    /// The function alone.
    pub(crate) bare: String,
}

/// Text that is no qualified name, such as `GET /cart` or `[libc.so.6]`, is kept whole.
pub(crate) fn brief_name(whole: &str) -> BriefName {
    let short = short_name(whole);
    let end = [" [clone ", "@@GLIBC", "@GLIBC"].iter().filter_map(|mark| short.find(mark)).min();
    let name = &short[..end.filter(|&end| end > 0).unwrap_or(short.len())];
    let name = split_module(name).map_or(name, |(_, function)| function);
    let parts = if name.contains("::") { split_scopes(name) } else { split_dotted(name) };
    let function = parts.iter().rposition(|part| !is_nameless(part.name)).unwrap_or(0);
    let text_from = |first: usize| {
        let mut text = String::new();
        for part in &parts[first..] {
            text += if text.is_empty() { "" } else { part.separator };
            text += if part.is_last { part.name } else { type_name(part.name) };
        }
        text
    };
    let bare = text_from(function);
    // The part before a constructor or an operator is its type, and that needs no namespace.
    let is_of_type = parts
        .get(function + 1)
        .is_some_and(|next| next.name.starts_with("operator") || next.name.starts_with("<init>"));
    let owner = function.checked_sub(1).filter(|&at| !is_of_type && !is_unnamed(parts[at].name));
    BriefName { qualified: owner.map_or_else(|| bare.clone(), text_from), bare }
}

/// A name between separators.
struct Part<'a> {
    separator: &'static str,
    name: &'a str,
    is_last: bool,
}

/// A label without the `_[k]` that marks the kernel, and the like.
pub(crate) fn without_kind_mark(label: &str) -> &str {
    let unmarked = KIND_MARKS.iter().find_map(|mark| label.strip_suffix(mark));
    unmarked.filter(|name| !name.is_empty()).unwrap_or(label)
}

/// The module and the function in DTrace's ``libc.so.1`read``. An address is no function.
pub(crate) fn split_module(label: &str) -> Option<(&str, &str)> {
    let (module, function) = label.split_once('`')?;
    let is_function = function.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '<');
    let is_module = !module.is_empty() && !module.contains([' ', ':']);
    (is_module && is_function).then_some((module, function))
}

fn split_scopes(name: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut at = 0;
    while at < name.len() {
        let rest = &name.as_bytes()[at..];
        if rest.starts_with(b"::") && rest.get(2) != Some(&b':') {
            parts.push(Part { separator: "::", name: &name[start..at], is_last: false });
            start = at + 2;
            at = start;
        } else if at == start && rest.starts_with(b"operator") {
            break;
        } else if matches!(rest[0], b'<' | b'(' | b'[' | b'{') {
            at += closing(&name[at..]).unwrap_or(rest.len());
        } else if rest[0] == b' ' && name[at..].contains("::") {
            // This is a phrase, such as `non-virtual thunk to A::f`.
            return unsplit(name);
        } else if rest[0] == b' ' {
            break;
        } else {
            at += 1;
        }
    }
    parts.push(Part { separator: "::", name: &name[start..], is_last: true });
    parts
}

fn split_dotted(name: &str) -> Vec<Part<'_>> {
    let is_code = |byte| is_word_byte(byte) || b"./;:()*<>-%+".contains(&byte);
    // perf's map of a JVM may cut a name off before its method.
    let is_qualified = name.contains('.') || name.starts_with('L') && name.contains('/');
    if !name.bytes().all(is_code) || !is_qualified {
        return unsplit(name);
    }
    let in_package = name.rsplit('/').next().unwrap_or(name);
    let last = in_package.matches('.').count();
    let part = |(at, name)| Part { separator: ".", name, is_last: at == last };
    in_package.split('.').enumerate().map(part).collect()
}

fn unsplit(name: &str) -> Vec<Part<'_>> {
    vec![Part { separator: "", name, is_last: true }]
}

fn is_nameless(part: &str) -> bool {
    let unnumbered = part.trim_end_matches(|c: char| c.is_ascii_digit());
    COPY_MARKS.contains(&unnumbered) || NAMELESS_STARTS.iter().any(|start| part.starts_with(start))
}

fn is_unnamed(scope: &str) -> bool {
    // libstdc++, libc++ and the Android NDK put a version between `std` and their names.
    matches!(scope, "(anonymous namespace)" | "__cxx11" | "__1" | "__ndk1" | "")
}

/// The type in `<shop::Cart as Debug>`, `<impl Debug for shop::Cart>` or `Ljava/util/List;`.
fn type_name(part: &str) -> &str {
    let implemented = part.strip_prefix('<').and_then(|inner| inner.strip_suffix('>'));
    let Some(inner) = implemented.filter(|inner| inner.contains([' ', ':'])) else {
        return part.rsplit('/').next().unwrap_or(part).trim_end_matches([';', ':']);
    };
    let path = match inner.strip_prefix("impl ") {
        Some(block) => block.rsplit(" for ").next(),
        None => inner.rsplit_once(" as ").map(|(path, _)| path),
    };
    let name = path.unwrap_or(inner).rsplit([':', ' ']).next().unwrap_or(inner);
    if name.bytes().all(is_word_byte) && !name.is_empty() { name } else { path.unwrap_or(inner) }
}

#[cfg(test)]
mod tests {
    use super::brief_name;

    #[test]
    fn a_function_keeps_its_owner() {
        for (whole, qualified, bare) in [
            ("void shop::Index<int>::add<long>(long) [clone .cold]", "Index::add", "add"),
            ("db::(anonymous namespace)::scan(int)", "scan", "scan"),
            ("db::Less<int>::operator()(int, int)", "Less::operator()", "Less::operator()"),
            ("db::A::operator std::string()", "A::operator std::string", "A::operator std::string"),
            ("<shop::Cart<T> as core::fmt::Debug>::fmt", "Cart::fmt", "fmt"),
            ("core::iter::<impl core::Iterator for core::Range<A>>::next", "Range::next", "next"),
            ("<[T] as core::Sum>::sum", "[T]::sum", "sum"),
            ("a::Cart::total::{{closure}}", "Cart::total::{{closure}}", "total::{{closure}}"),
            ("Ljava/util/HashMap;.get(Ljava/lang/Object;)V", "HashMap.get", "get"),
            ("Ljava/util/HashMap:::get", "HashMap::get", "get"),
            ("java.util.HashMap.<init>", "HashMap.<init>", "HashMap.<init>"),
            ("runtime.systemstack.abi0", "runtime.systemstack.abi0", "systemstack.abi0"),
            ("example.com/shop/cart.(*Cart).Add.func1", "(*Cart).Add.func1", "Add.func1"),
            ("net/http.Serve", "http.Serve", "Serve"),
            ("expf@@GLIBC_2.27", "expf", "expf"),
            ("libc.so.1`read", "read", "read"),
        ] {
            let brief = brief_name(whole);
            assert_eq!((&*brief.qualified, &*brief.bare), (qualified, bare), "{whole}");
        }
    }

    #[test]
    fn other_names_are_kept_whole() {
        for name in [
            "GET /cart/a.json",
            "[libc.so.6]",
            "sort.isra.0",
            "expf@plt",
            "libc.so.1`0x4f0",
            "virtual thunk to a::B::run",
            "größe",
        ] {
            let brief = brief_name(name);
            assert_eq!((&*brief.qualified, &*brief.bare), (name, name));
        }
    }
}
