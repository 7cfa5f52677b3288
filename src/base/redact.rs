//! What pictures, HTML and Markdown leave out: home folders and command-line arguments.
//!
//! Those outputs are made to be passed on, and open no source files, so an account name or a
//! password among a program's arguments has no use in them.
//!
//! | Text | Becomes |
//! |---|---|
//! | `file:///home/ada/shop/app.js` | `~/shop/app.js` |
//! | `process 41:"python shop.py --password=x"` | `process 41:"python shop.py …"` |

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::text::base_name;
use super::warning::Warning;

/// Stands for the arguments that are left out.
const OMITTED: &str = "…";

/// A home folder at the start of a path. `src/home/index.js` and `https://host/home/a.js` have none.
const HOME_FOLDER: &str = r#"(?x)
    (?<before> ^ | [\s"'`(\[<{=,;:!|@] )
    (?: [a-z-]+ :// (?: [^/\s]* /@fs | vscode-app )? | (?: \.\./ )* \.\. )?
    (?: (?: /var | /usr | /export | /data | /nfs | /System/Volumes/Data | /proc/[0-9]+/root )?
        / (?: home[0-9]? | Users ) / [^/\s"'`]+
      | \\\\ wsl [^\\]* \\ [^\\]+ \\ home \\ [^\\]+
      | (?: (?: / | \\\\\?\\ )? [A-Za-z] (?: : | %3[Aa] ) | (?: /mnt | /cygdrive )? / [a-z] )
        [/\\]+ (?i-u: Users | Documents\x20and\x20Settings ) [/\\]+ [^/\\"`:]+ )
    (?<separator> [/\\] )"#;

/// Programs whose first argument names the code that runs.
const INTERPRETERS: &[&str] = &[
    "python", "pypy", "node", "deno", "bun", "ruby", "perl", "php", "lua", "luau", "java",
    "dotnet", "sh", "bash",
];

/// A path, a URL or the name of an input, with `~` for a home folder.
pub(crate) fn path(path: &str) -> Cow<'_, str> {
    static HOME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(HOME_FOLDER).expect("the pattern is valid"));
    // Most profiles have no such path, and need not pay for compiling the pattern.
    let may_have_home = path.contains(['/', '\\'])
        && ["home", "sers", "SERS", "Settings"].iter().any(|part| path.contains(part));
    if may_have_home { HOME.replace_all(path, "${before}~${separator}") } else { path.into() }
}

/// The name of a function, a label's value or other free text, without home folders, and without
/// the arguments of a command line in it.
pub(crate) fn name(name: &str) -> Cow<'_, str> {
    match without_arguments(name) {
        Some(shorter) => path(&shorter).into_owned().into(),
        None => path(name),
    }
}

/// The name of a thread or a process, which some profilers fill with the whole command line.
pub(crate) fn thread_name(thread: &str) -> Cow<'_, str> {
    let program = thread.split(' ').next().unwrap_or(thread);
    let is_path = program.starts_with(['/', '.', '~']) || program.contains(":\\");
    if is_path || is_interpreter(program) { command(thread).into() } else { name(thread) }
}

/// A warning as one line of text.
pub(crate) fn warning(warning: &Warning) -> String {
    let message = name(&warning.message).into_owned().into();
    let file = warning.file.as_ref().map(|file| path(&file.to_string_lossy()).as_ref().into());
    Warning { message, file, ..warning.clone() }.to_string()
}

/// Text that is known to be a command line: its program, and the script if that is an interpreter.
pub(crate) fn command(line: &str) -> String {
    // A home folder goes first, since on Windows it may have a space in it.
    let line = path(line);
    let words: Vec<&str> = line.split_whitespace().collect();
    let kept = match words[..] {
        [program, "-m" | "-jar", _, ..] if is_interpreter(program) => 3,
        [program, script, ..] if is_interpreter(program) && is_script(script) => 2,
        _ => 1,
    };
    if words.len() <= kept {
        return line.into_owned();
    }
    format!("{} {OMITTED}", words[..kept].join(" "))
}

/// `None` if the text shows no sign of a command line.
fn without_arguments(text: &str) -> Option<String> {
    // py-spy names the root of each process `process 41:"python shop.py"`.
    if text.starts_with("process ")
        && let Some((process, quoted)) = text.split_once(":\"")
    {
        let line = quoted.rsplit_once('"').map_or(quoted, |(line, _)| line);
        return Some(format!("{process}:\"{}\"", command(line)));
    }
    // dotnet-trace names it `Process64 shop (41) Args: ...`.
    if text.starts_with("Process")
        && let Some((process, _)) = text.split_once(") Args: ")
    {
        return Some(format!("{process}) Args: {OMITTED}"));
    }
    let (before, arguments) = text.split_at(first_option(text)?);
    // A command that is quoted within a sentence ends with its quotes.
    let open_quote = ['`', '"'].into_iter().find(|&quote| before.matches(quote).count() % 2 == 1);
    let after = open_quote.and_then(|quote| arguments.rfind(quote)).map(|at| &arguments[at..]);
    Some(format!("{before}{OMITTED}{}", after.unwrap_or("")))
}

/// The offset of the first later word that looks like `-p` or `--password`.
fn first_option(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'-', bytes).find(|&at| {
        let option = bytes[at + 1..].strip_prefix(b"-").unwrap_or(&bytes[at + 1..]);
        bytes[..at].ends_with(b" ") && option.first().is_some_and(u8::is_ascii_alphabetic)
    })
}

fn is_interpreter(program: &str) -> bool {
    let name = base_name(program).trim_end_matches(".exe");
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    INTERPRETERS.iter().any(|known| known.eq_ignore_ascii_case(unversioned))
}

fn is_script(argument: &str) -> bool {
    !argument.starts_with('-') && !argument.contains(['=', '@'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn home_folders_become_a_tilde() {
        for (whole, shared) in [
            ("/home/ada/shop/a.py", "~/shop/a.py"),
            ("file:///Users/ada/a.js", "~/a.js"),
            ("file:///C:/Users/Ada%20L/a.js", "~/a.js"),
            (r"c:\users\Ada Lovelace\a.py", r"~\a.py"),
            ("/mnt/c/Users/ada/a.py", "~/a.py"),
            ("/var/home/ada/a.py", "~/a.py"),
            ("../../home/ada/a.c", "~/a.c"),
            ("http://localhost:5173/@fs/home/ada/a.ts", "~/a.ts"),
            ("vscode-file://vscode-app/Users/ada/a.js", "~/a.js"),
            (r"\\wsl$\Ubuntu\home\ada\a.js", r"~\a.js"),
            ("load (/home/ada/a.py:3)", "load (~/a.py:3)"),
            ("JS:*load /home/ada/a.js:3:1", "JS:*load ~/a.js:3:1"),
            ("cp /home/ada/a /home/bob/b", "cp ~/a ~/b"),
        ] {
            assert_eq!(name(whole), shared);
        }
    }

    #[test]
    fn other_text_is_left_alone() {
        for text in [
            "src/home/pages/index.js",
            "/srv/app/Users/list/a.js",
            "https://shop.test/home/js/a.js",
            "GET /home/feed",
            "-[NSView draw]",
            "block in -[NSView draw]",
            "Iterator::operator--(int)",
            "fn(A) -> B",
            "worker -1",
            "Signal Dispatcher",
        ] {
            assert_eq!(name(text), text);
            assert_eq!(thread_name(text), text);
        }
    }

    #[test]
    fn a_command_keeps_its_program_and_script() {
        for (whole, shared) in [
            (r#"process 4:"python3.12 a.py secret""#, r#"process 4:"python3.12 a.py …""#),
            (r#"process 4:"python -m shop secret""#, r#"process 4:"python -m shop …""#),
            (r#"process 4:"python -c print("secret")""#, r#"process 4:"python …""#),
            (r#"process 4:"/home/ada/bin/shop secret""#, r#"process 4:"~/bin/shop …""#),
            (r#"process 4:"python a.py""#, r#"process 4:"python a.py""#),
            ("Process64 shop (41) Args: secret", "Process64 shop (41) Args: …"),
            ("mysql -psecret shop", "mysql …"),
        ] {
            assert_eq!(name(whole), shared);
        }
        assert_eq!(thread_name("/usr/bin/shop secret"), "/usr/bin/shop …");
        assert_eq!(thread_name("node a.js secret"), "node a.js …");
    }

    #[test]
    fn a_warning_keeps_what_it_warns_of() {
        let mut note = Warning::note("`shop --key=secret` has no samples");
        note.file = Some("/home/ada/run -b.txt".into());
        assert_eq!(warning(&note), "~/run -b.txt: `shop …` has no samples");
    }
}
