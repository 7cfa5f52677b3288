//! What pictures write on a function: short text that still tells it from the others.

use std::collections::BTreeMap;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::base::text::base_name;
use crate::model::Symbol;
use crate::symbols::{brief_name, without_kind_mark};

/// The longest word, in columns, that is added to tell namesakes apart.
const MOST_HINT_COLUMNS: usize = 24;

/// The text for one label, in two lengths.
#[derive(Clone, Debug, Default)]
pub(crate) struct Caption {
    /// Such as `Index::add` or `paint app.js:4`.
    pub(crate) text: String,
    /// Such as `add` or `paint`, for where there is little room.
    pub(crate) bare: String,
}

impl Caption {
    /// As much of it as these columns hold.
    pub(crate) fn fitted(&self, columns: usize) -> String {
        let whole = [&self.text, &self.bare].into_iter().find(|text| text.width() <= columns);
        // In a few columns, `__…` would say nothing.
        whole.cloned().unwrap_or_else(|| cut_to(self.bare.trim_start_matches('_'), columns))
    }

    fn of_function(label: &str) -> Self {
        let symbol = Symbol::as_written(label);
        if symbol.file.is_empty() {
            let brief = brief_name(label);
            return Self { text: brief.qualified, bare: brief.bare };
        }
        let name = symbol.bare_name();
        let file = base_name(symbol.file.trim_end_matches('/'));
        let text = match symbol.line {
            0 => format!("{name} {file}"),
            line => format!("{name} {file}:{line}"),
        };
        // In a narrow bar, the `JS:*` of Node's perf maps would leave no room for the name.
        let tiered = name.strip_prefix("JS:").map(|it| it.trim_start_matches(['~', '^', '+', '*']));
        Self { text, bare: tiered.filter(|it| !it.is_empty()).unwrap_or(name).to_owned() }
    }
}

/// A caption for each label. Where two would be equal, each also gets the first word in which its
/// label differs: `vector::push_back [int]`, `render index.js:4 [cart]`.
pub(crate) fn of_functions(labels: &[&str]) -> Vec<Caption> {
    let labels: Vec<&str> = labels.iter().map(|label| without_kind_mark(label)).collect();
    let mut captions: Vec<Caption> = labels.iter().map(|it| Caption::of_function(it)).collect();
    let mut namesakes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (caption, label) in captions.iter().zip(&labels) {
        namesakes.entry(&caption.text).or_default().push(label);
    }
    let mut hints = BTreeMap::new();
    for mut group in namesakes.into_values().filter(|group| group.len() > 1) {
        group.sort_unstable();
        group.dedup();
        hints.extend((0..group.len()).filter_map(|at| Some((group[at], hint(&group, at)?))));
    }
    for (caption, label) in captions.iter_mut().zip(&labels) {
        if let Some(hint) = hints.get(label) {
            caption.text = format!("{} [{hint}]", caption.text);
        }
    }
    captions
}

/// The word at which one of some sorted labels parts from the most similar other.
fn hint(sorted: &[&str], at: usize) -> Option<String> {
    let label = sorted[at];
    let neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().flatten();
    let shared =
        neighbours.filter_map(|at| sorted.get(at)).map(|it| shared_bytes(label, it)).max()?;
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_within_word = label[shared..].starts_with(is_word);
    let start =
        if is_within_word { label[..shared].trim_end_matches(is_word).len() } else { shared };
    // `std::string` and `std::vector` are not told by their `std`.
    let path = label[start..].split(|c| !is_word(c) && c != ':').find(|word| !word.is_empty());
    let word = path.filter(|_| is_within_word || !label[shared..].starts_with([')', '>']))?;
    let word = word.split(':').find(|part| !matches!(*part, "" | "std" | "__cxx11" | "__1"))?;
    Some(cut_to(word, MOST_HINT_COLUMNS))
}

fn shared_bytes(first: &str, second: &str) -> usize {
    let shared = first.chars().zip(second.chars()).take_while(|(own, other)| own == other);
    shared.map(|(c, _)| c.len_utf8()).sum()
}

/// The text, or as much of it as fills these columns with an ellipsis.
pub(crate) fn cut_to(text: &str, columns: usize) -> String {
    if text.width() <= columns {
        return text.to_owned();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(labels: &[&str]) -> Vec<String> {
        of_functions(labels).into_iter().map(|caption| caption.text).collect()
    }

    #[test]
    fn a_script_shows_its_file_without_the_folders() {
        let labels = ["paint (https://a.test/js/app.js:4)", "read_[k]", "read"];
        assert_eq!(texts(&labels), ["paint app.js:4", "read", "read"]);
    }

    #[test]
    fn the_short_caption_of_compiled_javascript_has_no_tier() {
        let Caption { text, bare } = Caption::of_function("JS:*fib /srv/a.js:5:13");
        assert_eq!([text, bare], ["JS:*fib a.js:5", "fib"]);
    }

    #[test]
    fn namesakes_get_the_word_in_which_they_differ() {
        assert_eq!(
            texts(&["draw (src/cart/index.js:4)", "draw (src/card/index.js:4)"]),
            ["draw index.js:4 [cart]", "draw index.js:4 [card]"]
        );
        assert_eq!(
            texts(&["a::V<int>::add()", "a::V<std::string>::add()", "b::V<int>::add()"]),
            ["V::add [int]", "V::add [string]", "V::add [b]"]
        );
        assert_eq!(texts(&["put(int)", "put(int, long)"]), ["put", "put [long]"]);
    }

    #[test]
    fn wide_characters_take_two_columns() {
        assert_eq!(cut_to("计算总数", 6), "计算…");
        assert_eq!(cut_to("计算总数", 8), "计算总数");
    }
}
