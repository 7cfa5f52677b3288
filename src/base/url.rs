//! Taking out of URLs what is secret or changes from run to run: credentials, queries, fragments,
//! session parameters, and the bodies of `data:` URLs.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use twox_hash::XxHash3_128;

/// The start of a `data:` URL, up to its body. Folded text cuts one in two at its `;`.
const DATA_HEADER: &str = r"(?:\b (?i-u: data: ) (?<type> [\w.+-]+ / [\w.+-]+ )? (?: [;:] (?: (?i-u: base64 | utf-?8 ) | [\w-]+ = [\w.%+-]+ ) )* | ^base64) ,";
/// A password may hold a raw `@`, so the credentials reach to the last one before the path.
const CREDENTIALS: &str = r"(?<scheme> \w :// | (?: ^ | [\s(] ) // ) [^\s/?\#]* @";
/// A URL up to its query, its fragment or a parameter such as `;jsessionid=`.
const ABSOLUTE: &str = r"(?<absolute> \w :// [^\s?\#]*? ) (?: [?\#] | ;[\w-]+= )";
/// A path up to its query. A key is needed, since names in Ruby, Lisp and MSVC hold `?` too.
const RELATIVE: &str = r"(?<relative> / [\w.%~-]* | \. [[:alnum:]]+ ) \? [\w.%\[\]-]+ [=&]";
/// A script's name up to its query, which needs no key.
const SCRIPT: &str = r"(?<script> \. (?: [cm]? [jt]sx? | vue | wasm | html | php ) ) \? [\w%]";
/// What follows a URL within a name, as in `load (https://a.test/b.js?v=2:10:5)_[j]`.
const POSITION_AND_BRACKETS: &str = r#"(?: :\d+ ){0,2} [)\]>'"]* ,? (?: _\[\w\] )? $"#;

struct Rules {
    data: Regex,
    credentials: Regex,
    /// A query within a name ends at white space.
    query_in_text: Regex,
    query_to_the_end: Regex,
    position: Regex,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let rule = |pattern: &str| Regex::new(&format!("(?xs) {pattern}")).expect("the rule is valid");
    Rules {
        data: rule(&format!("{DATA_HEADER} (?<rest> .+ )")),
        credentials: rule(CREDENTIALS),
        query_in_text: rule(&format!(r"(?: {ABSOLUTE} | {RELATIVE} | {SCRIPT} ) (?<rest> \S* )")),
        query_to_the_end: rule(&format!("(?: {ABSOLUTE} | {RELATIVE} | {SCRIPT} ) .*")),
        position: rule(POSITION_AND_BRACKETS),
    }
});

/// Cleans text that is one URL or path and nothing else.
pub(crate) fn cleaned_address(address: &str) -> Cow<'_, str> {
    clean(address, |rules| &rules.query_to_the_end, |_| "")
}

/// Cleans the URLs within a name, and keeps the position and the brackets after each.
pub(crate) fn cleaned_text(text: &str) -> Cow<'_, str> {
    // V8 names a compiled regular expression after its pattern.
    if text.starts_with("RegExp: ") {
        return text.into();
    }
    clean(
        text,
        |rules| &rules.query_in_text,
        |rest| RULES.position.find(rest).map_or("", |found| found.as_str()),
    )
}

/// False for most text that cleaning would leave as it is, and much quicker to find out.
pub(crate) fn may_have_url(text: &str) -> bool {
    let is_sign = |at: usize| match text.as_bytes()[at] {
        b':' => ["data", "DATA", "Data"].iter().any(|scheme| text[..at].ends_with(scheme)),
        b',' => text[..at].ends_with("base64"),
        _ => true,
    };
    memchr::memchr3_iter(b'?', b':', b',', text.as_bytes()).any(is_sign) || text.contains("//")
}

/// `kept_end` gives the end of a query or a body that is no part of it.
fn clean(text: &str, query: fn(&Rules) -> &Regex, kept_end: fn(&str) -> &str) -> Cow<'_, str> {
    if !may_have_url(text) {
        return text.into();
    }
    let without_data = RULES.data.replace(text, |found: &Captures<'_>| {
        let rest = group(found, "rest");
        let end = kept_end(rest);
        // A digest of the body keeps two modules apart.
        let digest = XxHash3_128::oneshot(&rest.as_bytes()[..rest.len() - end.len()]) as u32;
        format!("data:{}#{digest:08x}{end}", group(found, "type"))
    });
    let without_credentials = RULES.credentials.replace_all(&without_data, "$scheme");
    let cleaned = query(&RULES).replace_all(&without_credentials, |found: &Captures<'_>| {
        let start = ["absolute", "relative", "script"].map(|name| group(found, name)).concat();
        start + kept_end(group(found, "rest"))
    });
    if cleaned == text { text.into() } else { cleaned.into_owned().into() }
}

fn group<'a>(found: &Captures<'a>, name: &str) -> &'a str {
    found.name(name).map_or("", |part| part.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_loses_its_secrets() {
        for (address, cleaned) in [
            ("https://ann:p@ss@a.test:81/b.js?key=1 2#c", "https://a.test:81/b.js"),
            ("https://a.test/#token=1", "https://a.test/"),
            ("https://a.test/b;jsessionid=1", "https://a.test/b"),
            ("file:///srv/@scope/b.mjs?1", "file:///srv/@scope/b.mjs"),
            ("/src/b.js?t=1", "/src/b.js"),
            ("/src/b.js?4f2a", "/src/b.js"),
            ("//ann:pw@a.test/b.js", "//a.test/b.js"),
        ] {
            assert_eq!(cleaned_address(address), cleaned);
        }
    }

    #[test]
    fn a_name_keeps_what_is_around_its_urls() {
        for (name, cleaned) in [
            ("f (http://a.test/b.js?v=2:10:5)_[j]", "f (http://a.test/b.js:10:5)_[j]"),
            ("GET /cart?id=7&k=2 200", "GET /cart 200"),
            ("redis://:pw@db and pg://u:pw@db/x?ssl=1", "redis://db and pg://db/x"),
        ] {
            assert_eq!(cleaned_text(name), cleaned);
        }
    }

    #[test]
    fn a_body_gives_way_to_a_digest() {
        let cleaned = cleaned_address("data:text/javascript;base64,QUJD");
        assert!(cleaned.starts_with("data:text/javascript#") && !cleaned.contains("QUJD"));
        assert_ne!(cleaned, cleaned_address("data:text/javascript;base64,QUJE"));
        assert_eq!(cleaned_address(&cleaned), cleaned);
        for address in ["DATA:text/javascript,QUJD", "data:text/javascript;name=a.js;base64,QUJD"] {
            assert!(!cleaned_address(address).contains("QUJD"));
        }
        let label = cleaned_text("f (data:text/javascript;base64,QUJD:1:9)");
        assert_eq!(label, format!("f ({cleaned}:1:9)"));
    }

    #[test]
    fn other_names_stay_whole() {
        for name in [
            "Array#empty?",
            "?run@Task@@QEAAXXZ",
            "app.core/valid?",
            "data::Table<int,long>::get",
            "-[Reader data:length:]",
            "RegExp: ^http://(www\\.)?a",
            "select a from b where c.d=?",
        ] {
            assert_eq!(cleaned_text(name), name);
        }
    }
}
