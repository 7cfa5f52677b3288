//! Finding where brackets end in a signature, whose operators may be spelled with brackets too.

/// What can follow the word `operator` in C++. Each comes before any that it starts with.
const OPERATORS: &[&str] = &[
    " delete[]",
    " new[]",
    " delete",
    " new",
    "<=>",
    "<<=",
    ">>=",
    "->*",
    "()",
    "[]",
    "<<",
    ">>",
    "<=",
    ">=",
    "==",
    "!=",
    "&&",
    "||",
    "++",
    "--",
    "->",
    "+=",
    "-=",
    "*=",
    "/=",
    "%=",
    "&=",
    "|=",
    "^=",
    "<",
    ">",
    "+",
    "-",
    "*",
    "/",
    "%",
    "&",
    "|",
    "^",
    "~",
    "!",
    "=",
    ",",
];

/// Whether a byte can be part of an identifier. All bytes of characters beyond ASCII can.
pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The length of the operator's symbol that `text` starts with, or zero.
pub(super) fn operator_length(text: &str) -> usize {
    // A word cannot follow an operator, so `operator<<int>` is `operator<` with an argument.
    let fits = |symbol: &&&str| {
        text.strip_prefix(**symbol)
            .is_some_and(|rest| !rest.bytes().next().is_some_and(is_word_byte))
    };
    OPERATORS.iter().find(fits).map_or(0, |symbol| symbol.len())
}

/// The offset just past the bracket that closes the one that `text` starts with.
pub(super) fn closing(text: &str) -> Option<usize> {
    match text.as_bytes().first()? {
        b'<' => closing_angle(text),
        b'(' => closing_pair(text, b'(', b')'),
        b'[' => closing_pair(text, b'[', b']'),
        b'{' => closing_pair(text, b'{', b'}'),
        _ => None,
    }
}

fn closing_pair(text: &str, open: u8, close: u8) -> Option<usize> {
    let mut depth = 0_usize;
    for at in memchr::memchr2_iter(open, close, text.as_bytes()) {
        depth = if text.as_bytes()[at] == open { depth + 1 } else { depth - 1 };
        if depth == 0 {
            return Some(at + 1);
        }
    }
    None
}

/// `<` and `>` are no brackets within parentheses, in `->`, in an operator's name, or between the
/// parenthesised operands of an expression.
fn closing_angle(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let before = &bytes[..at];
        let is_comparison = || before.ends_with(b")") && bytes.get(at + 1) == Some(&b'(');
        let mut length = 1;
        match byte {
            b'<' | b'>' if before.ends_with(b"::operator") => {
                length = operator_length(&text[at..]).max(1);
            }
            b'(' => length = closing_pair(&text[at..], b'(', b')')?,
            b'<' if !is_comparison() => depth += 1,
            b'>' if before.ends_with(b"-") => {}
            b'>' if is_comparison() && is_operand(&text[at + 1..]) => {}
            b'>' if depth == 1 => return Some(at + 1),
            b'>' => depth -= 1,
            _ => {}
        }
        at += length;
    }
    None
}

/// Tells the `(2)` of `Box<(3)>(2)>` from the parameters in `call<void (int)>(int)`.
fn is_operand(text: &str) -> bool {
    closing_pair(text, b'(', b')').is_some_and(|end| text[end..].starts_with(['>', ',']))
}
