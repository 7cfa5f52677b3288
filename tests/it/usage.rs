//! Arguments, exit codes, and the commands that describe profconv.

use crate::support::{Folder, folded, run};

#[test]
fn wrong_usage_exits_2_and_shows_the_way() {
    let folder = Folder::with(&[("in", "a;b 1\n")]);
    for (args, advice) in [
        ("in", "profconv in -o out.svg"),
        ("in -o out.txt", "-t FORMAT"),
        ("in -t gif", "speedscope"),
        ("in -t svg --focus (", "unclosed group"),
        ("in --out-dir d", "--to"),
        ("in -t svg --jobs 0", "--jobs"),
    ] {
        let run = folder.run(args);
        assert!(run.code == 2 && run.stderr.contains(advice), "{args}: {run:?}");
    }
    assert_eq!(folder.files(), ["in"]);
}

#[test]
fn a_missing_file_or_metric_is_named() {
    Folder::with(&[]).run("absent -t svg").fails("absent: No such file");
    folded("a;b 1\n", &["--metric", "time"]).fails("the profile has: samples");
}

#[test]
fn help_completions_and_the_man_page_share_their_options() {
    for args in [&["--help"][..], &["completions", "bash"], &["completions", "zsh"], &["man"]] {
        let text = run("", args).clean().text().replace("\\-", "-");
        assert!(text.contains("--collapse-recursion"), "{args:?}");
    }
    assert!(run("", &["man"]).text().contains("fail\\-above"));
    assert!(run("", &["--help"]).text().contains("\nExamples:\n"));
}

#[test]
fn every_format_has_a_page_and_golden_cases() {
    let inputs = crate::support::golden_inputs();
    for format in profconv::Format::all() {
        let (name, page) = (format.name(), run("", &["formats", format.name()]).clean().text());
        assert!(page.starts_with(&format!("# {name}: ")) && page.lines().count() > 10, "{name}");
        let needs_cases = format.is_readable();
        assert_eq!(inputs.iter().any(|input| input.format == name), needs_cases, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn open_starts_the_viewer_or_says_how_to_get_it() {
    use std::os::unix::fs::PermissionsExt;

    use crate::support::{Run, binary};

    let folder = Folder::with(&[
        ("in", "a;b 1\n"),
        ("bin/kcachegrind", "#!/bin/sh\nread -r line < \"$1\"; echo \"$line\"\n"),
    ]);
    std::fs::set_permissions(folder.path("bin/kcachegrind"), PermissionsExt::from_mode(0o755))
        .unwrap();
    let open = |output| {
        Run::of(
            folder
                .command(binary())
                .env("PATH", folder.path("bin"))
                .args(["in", "--open", "-o", output]),
            b"",
        )
    };
    assert_eq!(open("x.callgrind").clean().text(), "# callgrind format\n");
    open("x.speedscope.json").fails("npm install -g speedscope");
}

#[test]
fn options_may_come_before_a_subcommand() {
    assert_eq!(
        run("bad\na;b 1\na;c 2\n", &["-q", "--focus", "b", "top", "-", "--json"])
            .clean()
            .total("samples"),
        1
    );
}
