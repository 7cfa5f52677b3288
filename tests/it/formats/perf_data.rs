//! A script stands in for perf, which cannot be counted on to be installed.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use crate::support::{Folder, Run, binary, gzip};

const RECORDING: &[u8] = b"PERFILE2\x68\0\0\0\0\0\0\0";

fn with_perf(script: Option<&str>, input: &str, stdin: &[u8]) -> Run {
    let folder = Folder::with(&[]);
    folder.write("perf.data", RECORDING);
    if let Some(script) = script {
        folder.write("bin/perf", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(folder.path("bin/perf"), PermissionsExt::from_mode(0o755))
            .unwrap();
    }
    Run::of(
        folder.command(binary()).env("PATH", folder.path("bin")).args([input, "-t", "folded"]),
        stdin,
    )
}

#[test]
fn perf_script_is_given_a_plain_file() {
    let script = r#"read -r magic < "$5"; case "$1 $magic" in "script PERFILE2"*) echo "app 7/7 1.0: 5 cycles: 4011a0 f (/a)";; esac"#;
    assert_eq!(with_perf(Some(script), "perf.data", b"").clean().stacks(), "app;f 5");
    assert_eq!(with_perf(Some(script), "-", &gzip(RECORDING)).clean().stacks(), "app;f 5");
}

#[test]
fn perfs_own_error_is_passed_on() {
    with_perf(Some("echo 'incompatible file format' >&2; exit 255"), "perf.data", b"")
        .fails("incompatible file format");
}

#[test]
fn without_perf_the_error_says_what_to_run() {
    with_perf(None, "perf.data", b"").fails("perf script -i perf.data");
}
