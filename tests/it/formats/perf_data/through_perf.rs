//! What only perf can decode. A script stands in for it, since it may not be installed.

use std::os::unix::fs::PermissionsExt;

use super::recording::{Event, Recording};
use crate::support::{Folder, Run, binary, gzip};

/// A recording that announces a hardware trace.
fn traced() -> Recording {
    Recording::of(&[Event::with_chains("intel_pt//")]).bare(70, 0, &[0; 8]).clone()
}

fn with_perf(script: Option<&str>, recording: &[u8], stdin: &[u8]) -> Run {
    let folder = Folder::with(&[]);
    folder.write("perf.data", recording);
    if let Some(script) = script {
        folder.write("bin/perf", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(folder.path("bin/perf"), PermissionsExt::from_mode(0o755))
            .unwrap();
    }
    let input = if stdin.is_empty() { "perf.data" } else { "-" };
    let path =
        format!("{}{}", folder.path("bin").display(), script.map_or("", |_| ":/usr/bin:/bin"));
    Run::of(folder.command(binary()).env("PATH", path).args([input, "-t", "folded"]), stdin)
}

#[test]
fn perf_script_is_given_the_whole_recording_as_a_plain_file() {
    let script = Some(r#"cmp -s "$5" perf.data && echo "app 7/7 1.0: 5 cycles: 4011a0 f (/a)""#);
    for recording in [traced().file(), traced().pipe()] {
        for stdin in [Vec::new(), recording.clone(), gzip(&recording)] {
            assert_eq!(with_perf(script, &recording, &stdin).clean().stacks(), "app;f 5");
        }
    }
}

#[test]
fn perfs_own_error_is_passed_on() {
    let script = Some("echo 'incompatible file format' >&2; exit 255");
    with_perf(script, &traced().file(), b"").fails("incompatible file format");
}

#[test]
fn without_perf_the_error_names_the_cause_and_what_to_run() {
    with_perf(None, &traced().file(), b"").fails("Intel PT").fails("perf script > perf.txt");
    let mut riscv = super::stacks::x86_dwarf(8);
    with_perf(None, &riscv.architecture("riscv64").file(), b"")
        .fails("DWARF stacks of a processor");
}
