//! Files that a released profconv wrote, which every later release must read whole.

use serde_json::Value;

use crate::support::{files_below, project, top};

/// Each function's name and self cost in the default metric, sorted, and the total.
fn figures(report: &Value) -> (Vec<(String, i64)>, i64) {
    let metric = report["default_metric"].as_str().unwrap();
    let functions = report["functions"].as_array().unwrap().iter();
    let mut costs: Vec<(String, i64)> = functions
        .filter_map(|it| Some((it["name"].as_str()?.to_owned(), it["self"][metric].as_i64()?)))
        .filter(|&(_, cost)| cost != 0)
        .collect();
    costs.sort();
    let total = costs.iter().map(|(_, cost)| cost).sum();
    (costs, total)
}

#[test]
fn files_of_version_1_have_the_figures_that_their_release_read() {
    let files = files_below(&project("golden/released/1"));
    let reports = files.iter().filter(|path| path.extension().is_some_and(|it| it == "top"));
    assert_eq!(reports.clone().count(), 12);
    for report in reports {
        let expected: Value = serde_json::from_slice(&std::fs::read(report).unwrap()).unwrap();
        let file = report.with_extension("");
        let read = top(std::fs::read(&file).unwrap(), &[]).clean().json();
        assert_eq!(figures(&read), figures(&expected), "{}", file.display());
        assert_eq!(read["metrics"], expected["metrics"], "{}", file.display());
        let name = file.file_name().unwrap().to_str().unwrap();
        let format = profconv::OutputFormat::for_path(name);
        assert!(!profconv::is_recording(&file, format), "{name} is not known as ours");
    }
}
