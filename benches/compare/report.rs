//! The HTML report of the Go build beside speedscope, in headless Chromium.

use std::path::Path;

use crate::measure::{Shell, total};

/// Prints the size of both files, and the time until each viewer has drawn its first picture.
pub fn report(shell: &Shell<'_>) {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    crate::record_go_build(shell);
    if !shell.0.join("go-build").exists() || !project.join("target/report/node_modules").exists() {
        println!(
            "\nThe HTML report is left out: it takes `go-build`, and one run of tests/report/run."
        );
        return;
    }
    shell.output("profconv go-build -o report.html -o report.speedscope.json");
    let [source, page] = ["go-build", "report.html"]
        .map(|input| total(&shell.output(&format!("profconv {input} -t folded"))));
    assert_eq!(page, source, "the total of the report differs");
    let mut timing = shell.command(r#"node "$SCRIPT" report.html report.speedscope.json"#);
    println!();
    assert!(
        timing.env("SCRIPT", project.join("tests/report/speed.mjs")).status().unwrap().success()
    );
}
