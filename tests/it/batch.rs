//! `--out-dir`.

use crate::support::{Folder, Run, binary, project};

#[test]
fn folders_are_kept_and_no_name_is_shared() {
    let folder = Folder::with(&[
        ("in/a.txt", "a;f 1\n"),
        ("in/a.out", "a;f 2\n"),
        ("in/a.txt.x", "a;f 3\n"),
        ("in/x/a.txt", "a;f 4\n"),
    ]);
    folder.run("in --out-dir out -t folded -q").clean();
    let written: Vec<_> = folder
        .files()
        .into_iter()
        .filter(|name| name.starts_with("out/"))
        .map(|name| folder.read(&name).replace("a;f", &name))
        .collect();
    assert_eq!(
        written.concat(),
        "out/a.out.folded 2\nout/a.txt-2.folded 1\nout/a.txt.folded 3\nout/x/a.folded 4\n"
    );
}

#[test]
fn named_files_keep_the_folders_that_tell_them_apart() {
    let folder = Folder::with(&[("runs/old/p.txt", "a;f 1\n"), ("runs/new/p.txt", "a;f 2\n")]);
    folder.run("runs/old/p.txt runs/old/../new/p.txt --out-dir out -t pprof -q").clean();
    assert_eq!(folder.files()[..2], ["out/new/p.pb.gz", "out/old/p.pb.gz"]);
}

#[test]
fn one_bad_file_stops_no_other() {
    let folder = Folder::with(&[
        ("in/a", "a;f 1\n"),
        ("in/b", r#"{"nodes":[}"#),
        ("in/c", "a;f 2\n"),
        ("in/notes", "Some notes.\n"),
    ]);
    let run = folder.run("in --out-dir out -t folded").fails("error: in/b: line 1");
    assert!(run.stderr.contains("warning: skipped in/notes"), "{}", run.stderr);
    assert_eq!(folder.files()[4..], ["out/a.folded", "out/c.folded"]);
}

#[test]
fn outputs_are_neither_read_again_nor_written_over_inputs() {
    let folder = Folder::with(&[("in/a.folded", "a;f 1\na;f 1\n")]);
    for _ in 0..2 {
        folder.run("in --out-dir in/out -t folded --hide f -q").clean();
    }
    assert_eq!(folder.files(), ["in/a.folded", "in/out/a.folded"]);
    assert_eq!(folder.read("in/out/a.folded"), "a 2\n");
    folder.run("in/a.folded --out-dir in -t folded").fails("also an input");
    assert_eq!(folder.read("in/a.folded"), "a;f 1\na;f 1\n");
}

#[cfg(unix)]
#[test]
fn many_files_need_few_descriptors() {
    let folder = Folder::with(&[]);
    (0..500).for_each(|number| folder.write(&format!("in/{number}"), "a;f 1\n"));
    let script =
        r#"ulimit -n 32; "$0" in --out-dir out -t folded -j 4 -q && "$0" out -t folded -j 4"#;
    assert_eq!(
        Run::of(folder.command("sh").args(["-c", script, binary()]), b"").clean().stacks(),
        "a;f 500"
    );
}

#[test]
fn a_second_run_into_the_same_folder_replaces_the_first() {
    let folder = Folder::with(&[("d/a.folded", "a;f 1\n")]);
    for _ in 0..2 {
        folder.run("d --out-dir d -t svg -q").clean();
    }
    assert_eq!(folder.files(), ["d/a.folded", "d/a.svg"]);
}

#[test]
fn a_second_run_gives_the_same_files_in_every_format() {
    let folder =
        Folder::with(&[("d/a.txt", "a;f 1\n"), ("d/b.out", "b;f 2\n"), ("d/b.txt", "b;f 3\n")]);
    let formats = profconv::OutputFormat::ALL.iter().map(|format| format!(" -t {format}"));
    let command = format!("d --out-dir d{}", formats.collect::<String>());
    let contents = || {
        folder.run(&command).ok();
        let read = |name: String| (std::fs::read(folder.path(&name)).unwrap(), name);
        folder.files().into_iter().map(read).collect::<Vec<_>>()
    };
    let first = contents();
    assert_eq!(first.len(), 3 + 3 * profconv::OutputFormat::ALL.len());
    assert!(contents() == first);
}

#[test]
fn a_recording_in_the_way_is_kept() {
    let folder = Folder::with(&[("in/cpu.txt", "a;f 1\n"), ("in/other.txt", "a;f 2\n")]);
    let recording = std::fs::read(project("golden/pprof/go-cpu.pb")).unwrap();
    folder.write("out/cpu.pb.gz", &recording);
    folder.run("in --out-dir out -t pprof").fails("out/cpu.pb.gz: this is a profile");
    assert_eq!(std::fs::read(folder.path("out/cpu.pb.gz")).unwrap(), recording);
    assert!(folder.path("out/other.pb.gz").exists());
    folder.run("in --out-dir out -t pprof --force").ok();
    assert_eq!(folder.run("out/cpu.pb.gz -t folded").clean().stacks(), "a;f 1");
}

#[test]
fn folded_stacks_beside_an_input_are_not_taken_for_its_output() {
    let folder = Folder::with(&[("d/a.txt", "a;f 1\n"), ("d/a.folded", "other;run 5\n")]);
    folder.run("d --out-dir d -t folded").fails("may be a recording");
    assert_eq!(folder.read("d/a.folded"), "other;run 5\n");
}

#[test]
fn a_name_depends_on_no_file_but_a_profile_with_the_same_stem() {
    let folder = Folder::with(&[
        ("in/a.txt", "a;f 1\n"),
        ("in/a.md", "Some notes.\n"),
        ("in/run.1", "a;f 1\n"),
        ("in/x.speedscope.json", "a;f 1\n"),
    ]);
    folder.run("in --out-dir out -t svg -t callgrind").ok();
    let expected = [
        "a.svg",
        "callgrind.out.a.callgrind",
        "callgrind.out.run.1.callgrind",
        "callgrind.out.x.callgrind",
        "run.1.svg",
        "x.svg",
    ];
    assert_eq!(folder.files()[4..], expected.map(|name| format!("out/{name}")));
}

#[test]
fn a_batch_ends_with_its_counts_and_gives_a_common_note_once() {
    let graph = "events: Ir\nfn=a\ncfn=b\ncalls=1 1\n1 5\nfn=b\n1 5\n";
    let folder = Folder::with(&[
        ("in/1.out", graph),
        ("in/2.out", graph),
        ("in/3.out", "Segmentation fault\n"),
        ("in/notes.md", "Some notes.\n"),
    ]);
    let run = folder.run("in --out-dir out -t folded --json");
    assert_eq!(run.code, 1);
    assert_eq!(run.stderr.matches("stacks are estimated").count(), 1, "{}", run.stderr);
    assert!(run.stderr.contains("in/1.out and 1 more: "), "{}", run.stderr);
    assert!(run.stderr.ends_with("2 converted, 1 failed, 1 skipped -> out\n"), "{}", run.stderr);
    let inputs = &run.json()["inputs"];
    assert_eq!(inputs[1]["outputs"], serde_json::json!(["out/2.folded"]));
    assert_eq!(inputs[1]["warnings"][0]["kind"], "estimated");
    assert_eq!([&inputs[2]["status"], &inputs[3]["status"]], ["failed", "skipped"]);
}
