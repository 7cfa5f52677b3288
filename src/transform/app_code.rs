//! Telling the user's own code from libraries, runtimes and the system.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{
    Frame, FrameId, FrameKind, FunctionId, Origin, Profile, Symbol, Table, UNKNOWN, UNLISTED,
};

/// Source files that are not the user's.
const LIBRARY_FILES: &str = r"(?x)
    (^|[/\\]) (node_modules | site-packages | dist-packages | gems) [/\\]
  | ^ (node: | chrome-extension: | moz-extension: | pptr: | chrome: | devtools: | resource:
       | extensions:: | v8/ | native\x20 | internal/.*\.js$ | self-hosted$)
  | [/\\] lib(32|64)? [/\\] ((python|pypy) [\d.]* t? | ruby | perl5?) [/\\]
  | (?i: [/\\] python [\d.]* [/\\] lib [/\\] )
  | ^ (<frozen\x20 | <built-in | <internal: | ~$ | \[C\]$ | <cfunc>$)
  | ^ (/rustc/ | /usr/include/ | /usr/lib/go | /usr/local/go/) | /\.cargo/registry/ | /pkg/mod/
  | @v\d+\.\d+\.\d+ [^/]* / .* \.go $";

/// Binaries that are part of the system.
const SYSTEM_MODULES: &str = r"(?x)
    ^ (/usr(/local)?)? /lib(32|64|x32)? / | ^ (/System/ | /system/ | /apex/ | \[ | //anon)
  | (?i: [/\\] windows [/\\] )
  | (^|/) (lib(c|m|dl|rt|pthread|stdc\+\+|c\+\+|gcc_s|dyld|objc|system_\w+|c_psr) [.-] [^/]*
           | ld[.-] [^/]* | dyld | node | deno | python[\d.]* | lib(jvm|java|node|python[\d.]*) \. [^/]*) $";

/// Runtimes whose functions are known by their names.
const RUNTIME_NAMES: &str =
    r"^(L?(runtime|java|javax|jdk|sun)[./]|(Builtins?|BytecodeHandler|Stub)[:_])";

/// The packages of Go's standard library, whose sources can be anywhere.
const GO_PACKAGES: &str = r"(?x) ^ (
    archive | bufio | bytes | cmp | compress | container | context | crypto | database | debug | embed
  | encoding | errors | expvar | flag | fmt | go | hash | html | image | index | internal | io | iter
  | log | maps | math | mime | net | os | path | plugin | reflect | regexp | slices | sort | strconv
  | strings | structs | sync | syscall | testing | text | time | unicode | unique | vendor | weak
  ) (/ | \. [^/\[]* (\[ | $))";

pub(super) fn frames(profile: &Profile) -> Table<FrameId, bool> {
    let functions: Table<FunctionId, bool> =
        profile.symbols().map(|(_, symbol)| is_app(&symbol)).collect();
    let is_work = |kind| matches!(kind, FrameKind::Ordinary | FrameKind::Jit);
    // perf gives no module for an inlined frame that has no real one, which happens in libraries.
    let is_adrift = |symbol: Symbol<'_>| symbol.module.is_empty() && symbol.file.is_empty();
    let is_own = |frame: &Frame| {
        functions[frame.function]
            && is_work(frame.kind)
            && !(frame.inlined && is_adrift(profile.symbol(frame.function)))
    };
    profile.frames.values().map(is_own).collect()
}

fn is_app(symbol: &Symbol<'_>) -> bool {
    static RULES: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [LIBRARY_FILES, SYSTEM_MODULES, RUNTIME_NAMES, GO_PACKAGES]
            .map(|rule| Regex::new(rule).expect("the rules are valid"))
    });
    let [library_files, system_modules, runtime_names, go_packages] = &*RULES;
    if [".go", ".s"].iter().any(|ending| symbol.file.ends_with(ending))
        && go_packages.is_match(symbol.name)
    {
        return false;
    }
    let is_placed = match symbol.origin {
        // A script's function without a file is a built-in.
        Origin::Script => !symbol.file.is_empty(),
        Origin::Native | Origin::AsWritten => {
            let is_stand_in =
                [UNKNOWN, UNLISTED, "(program)"].contains(&symbol.name) && symbol.module.is_empty();
            !is_stand_in && !runtime_names.is_match(symbol.name)
        }
    };
    is_placed && !library_files.is_match(symbol.file) && !system_modules.is_match(symbol.module)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_are_told_by_their_file() {
        for file in [
            "https://a.test/app.js",
            "/srv/my_node_modules/a.js",
            "/srv/lib/shop.py",
            "internal/db/a.go",
        ] {
            assert!(is_app(&Symbol::script("f", file, 1)), "{file}");
        }
        for file in [
            "",
            "file:///a/node_modules/x/i.js",
            "node:fs",
            "chrome-extension://x/a.js",
            "pptr:evaluate",
            "/usr/lib/python3.11/json/decoder.py",
            "/v/lib/python2.7/site-packages/a.py",
            r"C:\Python311\Lib\os.py",
            "<frozen importlib._bootstrap>",
            "~",
            "[C]",
        ] {
            assert!(!is_app(&Symbol::script("f", file, 1)), "{file}");
        }
    }

    #[test]
    fn the_library_of_go_is_told_by_its_packages() {
        let go = |name, file| is_app(&Symbol { file, ..Symbol::native(name) });
        for name in
            ["slices.insertionSort[go.shape.*net/url.URL]", "math/rand.(*Rand).Intn", "os.Open"]
        {
            assert!(!go(name, "/sdk/src/a.go"), "{name}");
        }
        for name in ["main.main", "go.shop.test/cart.Add", "example.com/log.Print", "timer.Tick"] {
            assert!(go(name, "/srv/a.go"), "{name}");
        }
        assert!(!go("example.com/x.F", "example.com/x@v1.2.3/f.go"));
        assert!(go("sort.isra.0", "sort.c"));
    }

    #[test]
    fn native_code_is_told_by_its_module() {
        for module in ["/usr/bin/server", "/srv/lib/libcart.so", "app", ""] {
            assert!(is_app(&Symbol::native("f").in_module(module)), "{module}");
        }
        for module in
            ["/usr/lib/x86_64-linux-gnu/libz.so.1", "/lib64/ld-2.17.so", "libc.so.1", "[vdso]"]
        {
            assert!(!is_app(&Symbol::native("f").in_module(module)), "{module}");
        }
    }
}
