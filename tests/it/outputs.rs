//! Where outputs go, and that a failure loses nothing.

use std::io::Read;

use crate::support::{Folder, project};

fn folder() -> Folder {
    Folder::with(&[("in", "a;b 1\n"), ("out.folded", "earlier 1\n")])
}

#[test]
fn the_name_gives_the_format() {
    for (name, format) in [
        ("x.callgrind", "callgrind"),
        ("callgrind.out.1", "callgrind"),
        ("cachegrind.out", "callgrind"),
        ("x.collapsed", "folded"),
        ("x.folded.gz", "folded"),
        ("x.speedscope", "speedscope"),
        ("x.json.gz", "speedscope"),
        ("x.pb.gz", "pprof"),
        ("x.pprof", "pprof"),
        ("x.pb", "pprof"),
    ] {
        let folder = folder();
        folder.run(&format!("in -o {name}")).clean();
        assert_eq!(folder.run(&format!("info {name} --json")).ok().json()["format"], format);
        let is_gzip = std::fs::read(folder.path(name)).unwrap().starts_with(&[0x1f, 0x8b]);
        assert_eq!(is_gzip, name.ends_with(".gz") || format == "pprof", "{name}");
    }
}

#[test]
fn pprof_is_compressed_once() {
    let mut plain = Vec::new();
    let folder = folder();
    folder.run("in -o x.pb.gz").clean();
    flate2::read::GzDecoder::new(std::fs::File::open(folder.path("x.pb.gz")).unwrap())
        .read_to_end(&mut plain)
        .unwrap();
    assert_eq!(plain[0], 0x0a);
}

#[test]
fn one_failing_output_writes_none() {
    let folder = folder();
    folder.run("in -o out.folded -o chart.svg --flame-chart").fails("chart.svg");
    folder.run("in -o out.folded -o absent/x.svg").fails("absent/x.svg");
    folder.run("absent -o out.folded").fails("absent");
    assert_eq!((folder.files().len(), folder.read("out.folded").as_str()), (2, "earlier 1\n"));
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = folder();
    std::fs::hard_link(folder.path("out.folded"), folder.path("link.folded")).unwrap();
    for args in [
        "out.folded -o ./out.folded",
        "out.folded -o link.folded",
        ". -o out.folded",
        "diff in out.folded -o out.folded",
    ] {
        folder.run(args).fails("also an input");
    }
    assert_eq!(folder.read("out.folded"), "earlier 1\n");
}

#[test]
fn a_recording_is_replaced_only_by_force() {
    let folder = folder();
    let recording = std::fs::read(project("golden/pprof/go-cpu.pb")).unwrap();
    folder.write("a.pprof", &recording);
    // The shell makes the first of these from `-t svg -o *.pprof`.
    for args in [
        "-t svg -o a.pprof in",
        "in -o a.pprof",
        "diff in in -o a.pprof",
        "in -t svg -o out.folded",
    ] {
        folder.run(args).fails("--force");
    }
    assert_eq!(std::fs::read(folder.path("a.pprof")).unwrap(), recording);
    folder.run("in -o a.pprof --force").clean();
    assert_eq!(folder.run("a.pprof -t folded").clean().stacks(), "a;b 1");
    folder.run("a.pprof -o a.pprof --force").fails("also an input");
}

#[test]
fn a_recording_that_cannot_be_read_is_kept_too() {
    let folder = folder();
    for recording in [
        &b"gmon\x01\0\0\0\0\0\0\0"[..],
        b"\xfd7zXZ\0\0\x04\xe6\xd6",
        b"\x04\x08{\x11:\x0cversion",
        br#"{"snapshot":{"meta":{"node_fields":[]}}}"#,
    ] {
        folder.write("kept", recording);
        folder.run("in -t svg -o kept").fails("--force");
        assert_eq!(std::fs::read(folder.path("kept")).unwrap(), recording);
    }
}

#[test]
fn an_earlier_output_is_replaced_in_every_format() {
    let folder = folder();
    for format in profconv::OutputFormat::ALL {
        for _ in 0..2 {
            folder.run(&format!("in -o x.{}", format.extension())).ok();
        }
    }
}

#[test]
fn a_source_map_is_an_input_too() {
    let map = r#"{"version":3,"sources":[],"names":[],"mappings":""}"#;
    let folder = Folder::with(&[("in", "a;b 1\n"), ("m.json", map), ("maps/a.js.map", map)]);
    folder.run("in --source-map m.json -o m.json --force").fails("also an input");
    folder.run("in --source-map maps -t folded -o maps/a.js.map").fails("also an input");
    folder.write("app.js", "f()\n//# sourceMappingURL=m.json\n");
    folder.run("in --source-map app.js -o m.json").fails("also an input");
    assert_eq!([folder.read("m.json"), folder.read("maps/a.js.map")], [map; 2]);
}

#[test]
fn two_outputs_that_are_one_file_are_refused() {
    let folder = folder();
    std::fs::hard_link(folder.path("out.folded"), folder.path("link.folded")).unwrap();
    for args in ["in -o x.svg -o ./x.svg", "in -o out.folded -o link.folded"] {
        let run = folder.run(args);
        assert!(run.code == 2 && run.stderr.contains("are one file"), "{}", run.stderr);
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    use super::folder;
    use crate::support::{Folder, Run, binary};

    fn shell(folder: &Folder, script: &str) -> Run {
        Run::of(folder.command("sh").args(["-c", script, binary()]), b"")
    }

    fn with_long_input() -> Folder {
        let folder = folder();
        folder.write(
            "in",
            (0..30_000).map(|leaf| format!("main;function{leaf} 1\n")).collect::<String>(),
        );
        folder
    }

    #[test]
    fn a_full_disk_or_a_kill_leaves_the_old_file_and_no_other() {
        let folder = with_long_input();
        shell(&folder, r#"trap '' XFSZ; ulimit -f 8; "$0" in -o out.folded"#)
            .fails("out.folded: File too large");
        assert!(
            shell(&folder, r#"ulimit -c 0; ulimit -f 8; "$0" in -o out.folded; exit $?"#).code
                > 128
        );
        assert_eq!((folder.files().len(), folder.read("out.folded").as_str()), (2, "earlier 1\n"));
        folder.run("in -t folded -o /dev/full").fails("No space left");
    }

    #[test]
    fn links_and_permissions_survive() {
        let folder = folder();
        std::fs::set_permissions(folder.path("out.folded"), PermissionsExt::from_mode(0o640))
            .unwrap();
        symlink("out.folded", folder.path("link.folded")).unwrap();
        symlink("new.folded", folder.path("dangling.folded")).unwrap();
        folder.run("in -o link.folded -o dangling.folded").clean();
        assert_eq!([folder.read("out.folded"), folder.read("new.folded")], ["a;b 1\n"; 2]);
        assert!(folder.path("link.folded").is_symlink());
        assert_eq!(
            folder.path("out.folded").metadata().unwrap().permissions().mode() & 0o777,
            0o640
        );
    }

    #[test]
    fn a_replaced_file_keeps_its_owner_and_group() {
        let folder = folder();
        let path = folder.path("out.folded");
        // Only root may give a file away. For anyone else, the owner that must stay is their own.
        let _ = std::os::unix::fs::chown(&path, Some(4321), Some(8765));
        let owner = || path.metadata().map(|found| (found.uid(), found.gid())).unwrap();
        let before = owner();
        folder.run("in -o out.folded").clean();
        assert_eq!((owner(), folder.read("out.folded").as_str()), (before, "a;b 1\n"));
    }

    #[test]
    fn pipes_and_descriptors_are_written_in_place() {
        let folder = folder();
        let script =
            r#"mkfifo p.folded; cat p.folded & "$0" in -o p.folded; wait; test -p p.folded"#;
        assert_eq!(shell(&folder, script).clean().text(), "a;b 1\n");
        shell(&folder, r#""$0" in -t folded -o /dev/stdout >> out.folded"#).clean();
        assert_eq!(folder.read("out.folded"), "earlier 1\na;b 1\n");
        shell(&folder, r#""$0" - -o out.folded < out.folded"#).fails("also an input");
    }

    #[test]
    fn a_closed_pipe_ends_quietly() {
        for command in ["in -t folded", "top in --limit 0"] {
            let script = format!(r#"{{ "$0" {command}; echo $? > code; }} | head -c 1"#);
            let folder = with_long_input();
            shell(&folder, &script).clean();
            assert_eq!(folder.read("code"), "0\n");
        }
    }
}
