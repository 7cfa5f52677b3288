//! The shape of the source tree: which layer may use which, and who may name a format.

use std::path::PathBuf;

use regex::Regex;

use crate::support::{files_below, project};

/// A layer may use only itself and those before it.
const LAYERS: [&str; 9] =
    ["base", "model", "input", "symbols", "transform", "analysis", "formats", "pipeline", "cli"];

/// A source file's layer, its path, and its code without comments or unit tests.
fn sources() -> Vec<(&'static str, String, String)> {
    let mut sources = Vec::new();
    for layer in LAYERS {
        for path in files_below(&project("src").join(layer)) {
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
            let code: Vec<&str> = lines.filter(|it| !it.trim_start().starts_with("//")).collect();
            sources.push((layer, path.display().to_string(), code.join("\n")));
        }
    }
    sources
}

fn may_use(layer: &str, used: &str) -> bool {
    let rank = |name| LAYERS.iter().position(|layer| *layer == name);
    // Symbols are worked out with no knowledge of profiles.
    rank(used).is_some() && rank(used) <= rank(layer) && (layer, used) != ("symbols", "model")
}

#[test]
fn every_source_file_is_in_a_layer() {
    for entry in std::fs::read_dir(project("src")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(LAYERS.contains(&&*name) || name == "lib.rs" || name == "main.rs", "{name}");
    }
}

#[test]
fn every_module_opens_by_saying_what_it_is_for() {
    let is_silent = |path: &PathBuf| {
        path.extension() == Some("rs".as_ref())
            && !std::fs::read_to_string(path).unwrap().starts_with("//! ")
    };
    let silent: Vec<_> = files_below(&project("src")).into_iter().filter(is_silent).collect();
    assert!(silent.is_empty(), "{silent:?}");
}

#[test]
fn no_layer_uses_one_below_it() {
    // The crate's root exports every layer, so a path must name its layer to be checked.
    let path_from_root = Regex::new(r"\bcrate::(\w*)").unwrap();
    let path_upwards = Regex::new(&format!(r"\bsuper::({})::", LAYERS.join("|"))).unwrap();
    let mut wrong = Vec::new();
    for (layer, path, code) in sources() {
        let is_top_file = path.ends_with(&format!("src/{layer}/mod.rs"));
        let upwards = path_upwards.captures_iter(&code).filter(|_| is_top_file);
        for found in path_from_root.captures_iter(&code).chain(upwards) {
            if !may_use(layer, &found[1]) {
                wrong.push(format!("{path}: {}", &found[0]));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn only_the_formats_layer_names_a_format() {
    let names: Vec<&str> = profconv::Format::all().map(profconv::Format::name).collect();
    let modules = names.join("|").replace('-', "_");
    let as_text = format!(r#""({})""#, names.join("|"));
    let as_module = format!(r"formats::(\{{[^}}]*)?\b({modules})\b");
    let naming = Regex::new(&format!(r"{as_text}|{as_module}|OutputFormat::[A-Z][a-z]")).unwrap();
    // These are the name of a Cargo feature, and lists of languages.
    let exempt =
        Regex::new(r#"feature = "[\w-]+"|(?s)const (SCRIPT_EXTENSIONS|INTERPRETERS).*?;"#).unwrap();
    let mut wrong = Vec::new();
    for (_, path, code) in sources().iter().filter(|(layer, ..)| *layer != "formats") {
        let code = exempt.replace_all(code, "");
        wrong.extend(naming.find_iter(&code).map(|found| format!("{path}: {}", found.as_str())));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
