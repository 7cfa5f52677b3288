//! `--out-dir`.

use crate::support::{Folder, Run, binary};

#[test]
fn folders_are_kept_and_no_name_is_shared() {
    let folder = Folder::with(&[
        ("in/a.txt", "a;f 1\n"),
        ("in/a.out", "a;f 2\n"),
        ("in/a.txt.x", "a;f 3\n"),
        ("in/x/a.txt", "a;f 4\n"),
    ]);
    folder.run("in --out-dir out -t folded").clean();
    let written: Vec<_> = folder
        .files()
        .into_iter()
        .filter(|name| name.starts_with("out/"))
        .map(|name| folder.read(&name).replace("a;f", &name))
        .collect();
    assert_eq!(
        written.concat(),
        "out/a.out.folded 2\nout/a.txt-2.folded 3\nout/a.txt.folded 1\nout/x/a.folded 4\n"
    );
}

#[test]
fn named_files_keep_the_folders_that_tell_them_apart() {
    let folder = Folder::with(&[("runs/old/p.txt", "a;f 1\n"), ("runs/new/p.txt", "a;f 2\n")]);
    folder.run("runs/old/p.txt runs/old/../new/p.txt --out-dir out -t pprof").clean();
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
        folder.run("in --out-dir in/out -t folded --hide f").clean();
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
    let script = r#"ulimit -n 32; "$0" in --out-dir out -t folded -j 4 && "$0" out -t folded -j 4"#;
    assert_eq!(
        Run::of(folder.command("sh").args(["-c", script, binary()]), b"").clean().stacks(),
        "a;f 500"
    );
}

#[test]
fn a_second_run_into_the_same_folder_replaces_the_first() {
    let folder = Folder::with(&[("d/a.folded", "a;f 1\n")]);
    for _ in 0..2 {
        folder.run("d --out-dir d -t svg").clean();
    }
    assert_eq!(folder.files(), ["d/a.folded", "d/a.svg"]);
}
