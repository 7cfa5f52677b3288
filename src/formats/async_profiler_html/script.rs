//! The lines of the page's script that hold data: the names, and one call for each bar.

/// What a call says of a bar. Versions from 3 on give its place relative to the bar before it.
pub(super) struct Call {
    pub(super) step: Step,
    /// `None` repeats the width of the bar before.
    pub(super) width: Option<i64>,
    pub(super) name: Name,
    /// An index into the page's palette.
    pub(super) color: usize,
    /// The bar's weight is split among the compiler's tiers.
    pub(super) has_tiers: bool,
}

pub(super) enum Step {
    To { level: i64, left: i64 },
    By { level: i64, offset: i64 },
    Child,
    Sibling,
}

pub(super) enum Name {
    Given(String),
    Pooled(usize),
}

impl Call {
    /// `f(2,0,5,3,'start_thread')` in version 2, and then `f(537,22,1,1)`, `u(403,5)` or `n(545)`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (function, arguments) = text.strip_suffix(')')?.split_once('(')?;
        if let Some((at, "f")) = arguments.find('\'').map(|at| (at, function)) {
            let (name, tiers) = unquote(&arguments[at..])?;
            let [level, left, width, color] = numbers(arguments[..at].strip_suffix(',')?)?[..]
            else {
                return None;
            };
            return Some(Self {
                step: Step::To { level, left },
                width: Some(width),
                name: Name::Given(name),
                color: color.try_into().ok()?,
                has_tiers: !tiers.is_empty(),
            });
        }
        let numbers = numbers(arguments)?;
        let (key, step, rest) = match (function, &numbers[..]) {
            ("f", &[key, level, offset, ref rest @ ..]) => (key, Step::By { level, offset }, rest),
            ("u", &[key, ref rest @ ..]) => (key, Step::Child, rest),
            ("n", &[key, ref rest @ ..]) => (key, Step::Sibling, rest),
            _ => return None,
        };
        let key = usize::try_from(key).ok()?;
        Some(Self {
            step,
            width: rest.first().copied().filter(|&width| width > 0),
            name: Name::Pooled(key >> 3),
            color: key & 7,
            has_tiers: rest.len() > 1,
        })
    }
}

fn numbers(list: &str) -> Option<Vec<i64>> {
    list.split(',').take(8).map(|it| it.parse().ok().filter(|&number| number >= 0)).collect()
}

/// The string literal that `text` starts with, and what follows it.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut characters = text.strip_prefix('\'')?.chars();
    let mut value = String::new();
    loop {
        match characters.next()? {
            '\'' => return Some((value, characters.as_str())),
            '\\' => value.push(characters.next()?),
            plain => value.push(plain),
        }
    }
}

/// An entry of `cpool`. From the second on, its first character says how much of the name before
/// it comes first, counted in UTF-16 as JavaScript does.
pub(super) fn pooled_name(text: &str, previous: Option<&str>) -> Option<String> {
    let (packed, _) = unquote(text).filter(|(_, rest)| matches!(*rest, "" | ","))?;
    let Some(previous) = previous else { return Some(packed) };
    let mut characters = packed.chars();
    let shared = (characters.next()? as usize).checked_sub(usize::from(b' '))?;
    let prefix: Vec<u16> = previous.encode_utf16().take(shared).collect();
    Some(String::from_utf16(&prefix).ok()? + characters.as_str())
}
