//! The manual is true: its commands run, print what it shows, and cover every option.

use profconv::Detail::{Calls, Lines, Stacks, Threads, TimeOrder};
use profconv::{Format, OutputFormat};

use crate::support::{files_below, project, run};

fn pages() -> Vec<(String, String)> {
    let paths = files_below(&project("docs")).into_iter().chain([project("README.md")]);
    let pages = paths.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each `$ command` of a page's `console` blocks, and the lines after it.
fn transcript<'a>(page: &'a str) -> Vec<(String, String)> {
    let mut steps: Vec<(String, String)> = Vec::new();
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    for line in blocks.flat_map(str::lines) {
        match line.strip_prefix("$ ") {
            Some(command) => steps.push((command.to_owned(), String::new())),
            None => steps.last_mut().unwrap().1 += &format!("{line}\n"),
        }
    }
    // Other shell blocks mix in commands that start a viewer or a build.
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let arguments = |line: &'a str| {
        line.strip_prefix("cargo run --release -- ").or(line.strip_prefix("profconv "))
    };
    steps.extend(
        blocks
            .flat_map(str::lines)
            .filter_map(arguments)
            .map(|arguments| (format!("profconv {arguments}"), String::new())),
    );
    steps
}

/// `cat` makes the file that it shows. Profilers are not run; golden inputs stand in for what they
/// write. A command that shows no output only has to succeed, and `...` stands for any lines.
#[cfg(unix)]
#[test]
fn every_command_prints_what_is_shown() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use crate::support::{Folder, Run, binary};

    const RECORDINGS: &[(&str, &str)] = &[
        ("examples", "examples"),
        ("perf.data", "golden/perf-data/two-events.data"),
        ("perf.txt", "golden/perf/threads.txt"),
        // The text of a recording has its lines without the binary.
        ("app.data", "golden/perf/flat-source-lines.txt"),
        ("lines.txt", "golden/perf/flat-source-lines.txt"),
        ("trace.json", "golden/devtools/page-and-worker.json"),
        ("app.cpuprofile", "golden/cpuprofile/node.cpuprofile"),
        ("app.heapprofile", "golden/heapprofile/node.heapprofile"),
        ("app.pstats", "golden/pstats/python3-cprofile.pstats"),
        ("app.folded", "golden/folded/mixed.txt"),
        ("spy.json", "golden/speedscope/py-spy.json"),
        ("profile.out", "golden/luau/game.out"),
        ("app.stacks", "golden/dtrace/helpers.txt"),
        ("report.txt", "golden/dtrace-report/shell-calltime.txt"),
        ("cpu.pprof", "golden/pprof/go-cpu.pb"),
        ("app.jfr", "golden/jfr/shop.jfr.gz"),
        ("guider.out", "golden/guider/utop.txt"),
    ];
    for (name, page) in pages() {
        let folder = Folder::with(&[("bin/perf", "#!/bin/sh\ncat perf.txt\n")]);
        std::fs::set_permissions(folder.path("bin/perf"), PermissionsExt::from_mode(0o755))
            .unwrap();
        let map =
            r#"{"version": 3, "sources": ["../tiny.ts"], "names": [], "mappings": "AAAA;AACA"}"#;
        folder.write("dist/tiny.js.map", map);
        folder.write("sysroot/etc/hostname", "shop\n");
        folder.write("kallsyms", "ffffffff81000000 T _text\n");
        folder.write("labels.pb.gz", crate::labels::labelled());
        symlink(binary(), folder.path("bin/profconv")).unwrap();
        RECORDINGS
            .iter()
            .for_each(|(name, source)| symlink(project(source), folder.path(name)).unwrap());
        let path = format!("{}:/usr/bin:/bin", folder.path("bin").display());

        let steps = transcript(&page);
        for (at, (command, shown)) in steps.iter().enumerate() {
            if let Some(file) = command.strip_prefix("cat ") {
                folder.write(file, shown);
            } else if command.contains("profconv ") || command.starts_with("find ") {
                let run =
                    Run::of(folder.command("sh").env("PATH", &path).args(["-c", command]), b"");
                let code = steps
                    .get(at + 1)
                    .filter(|next| next.0 == "echo $?")
                    .map_or("0\n", |next| &next.1);
                assert_eq!(format!("{}\n", run.code), code, "{name}: {command}: {}", run.stderr);
                if !shown.is_empty() {
                    snapbox::assert_data_eq!(run.text() + &run.stderr, shown.as_str());
                }
            }
        }
    }
}

#[test]
fn every_option_has_an_example() {
    let steps: Vec<_> = pages().iter().flat_map(|(_, page)| transcript(page)).collect();
    let used: Vec<&str> = steps.iter().flat_map(|(command, _)| command.split(' ')).collect();
    for subcommand in [&[][..], &["top"], &["tree"], &["list"], &["info"], &["diff"]] {
        let help = run("", &[subcommand, &["--help"]].concat()).text();
        let definitions =
            help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
        for option in
            definitions.filter_map(|line| line.split(' ').find(|word| word.starts_with("--")))
        {
            // A viewer would stay open.
            assert!(
                used.contains(&option) || ["--help", "--version", "--open"].contains(&option),
                "{option}"
            );
        }
    }
}

#[test]
fn the_table_of_formats_is_the_registrys() {
    let mark = |holds: bool| if holds { "✓" } else { "" }.to_owned();
    let row = |format: &Format| {
        let writer = OutputFormat::ALL.iter().find(|output| output.name() == format.name());
        let names = writer.into_iter().flat_map(|output| output.file_names());
        let mut cells = vec![
            format!("[{0}](../formats/{0}.md)", format.name()),
            format.summary().replace('*', "\\*"),
            mark(format.is_readable()),
            names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", "),
        ];
        let details = [Stacks, Lines, Calls, Threads, TimeOrder];
        cells.extend(details.map(|detail| mark(format.keeps(detail))));
        cells
    };
    let mut formats: Vec<&Format> = Format::all().collect();
    formats.sort_by_key(|format| format.name());
    let registry: Vec<_> = formats.into_iter().map(row).collect();
    let page = std::fs::read_to_string(project("docs/formats.md")).unwrap();
    let rows = page.lines().filter(|line| line.contains("](../formats/"));
    let table: Vec<Vec<&str>> =
        rows.map(|row| row[1..row.len() - 1].split('|').map(str::trim).collect()).collect();
    assert_eq!(table, registry);
}
