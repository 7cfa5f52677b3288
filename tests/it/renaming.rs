//! `--rename` and `--source`, which change what functions are called and where they are.

use crate::support::{Folder, folded, top};

#[test]
fn functions_whose_new_names_coincide_are_one() {
    let stacks = "main;job_1;job_2 3\nmain;job_3 4\n";
    let args = ["--rename", r"^(job)_\d+$", "$1"];
    assert_eq!(folded(stacks, &args).clean().stacks(), "main;job 4 / main;job;job 3");
    assert_eq!(top(stacks, &args).clean().cost("job", "samples"), (7, 7));
    folded(stacks, &["--rename", "absent", "x"]).warns("matches no function");
}

#[test]
fn inclusive_costs_of_a_graph_are_not_added_where_they_overlap() {
    let graph = "events: Ir\nfn=f1\n0 2\ncfn=f2\ncalls=1 0\n0 5\nfn=f2\n0 5\n";
    let function = top(graph, &["--rename", r"\d", ""]).ok().function("f");
    assert_eq!(function["self"]["Ir"], 7);
    assert!(function["inclusive"]["Ir"].as_i64().is_none_or(|cost| cost == 7), "{function}");
}

/// A V8 profile in which a function `f` of each of these scripts has one sample.
fn profile_of(urls: &[&str]) -> String {
    let node = |(id, url)| {
        format!(r#"{{"id":{id},"callFrame":{{"functionName":"f","url":"{url}","lineNumber":0}}}}"#)
    };
    let nodes: Vec<String> = (1..).zip(urls).map(node).collect();
    let ids: Vec<usize> = (1..=urls.len()).collect();
    format!(
        r#"{{"nodes":[{}],"startTime":0,"endTime":99,"samples":{ids:?},"timeDeltas":{ids:?}}}"#,
        nodes.join(",")
    )
}

#[test]
fn paths_are_renamed_too() {
    let report = top(profile_of(&["/ci/7/a.js"]), &["--rename", r"^/ci/\d+/", ""]).clean();
    assert_eq!(report.function("f")["file"], "a.js");
}

#[test]
fn a_source_is_found_by_its_longest_ending_and_never_by_a_guess() {
    let cases = [
        ("http://shop.test/app.js", Some("public/app.js")),
        ("/srv/x/cart/index.js", Some("cart/index.js")),
        ("/srv/x/index.js", Some("index.js")),
        ("/srv/x/node_modules/left/main.js", None),
        ("http://shop.test/util.js", None),
        ("/srv/x/other/app.js", None),
    ];
    let folder = Folder::with(&[]);
    for file in ["public/app.js", "cart/index.js", "index.js", "main.js", "a/util.js", "b/util.js"]
    {
        folder.write(&format!("src/{file}"), "");
    }
    folder.write("in", profile_of(&cases.map(|(url, _)| url)));
    let callgrind = folder.run("in -t callgrind --source src").clean().text();
    for (url, local) in cases {
        let local = local.map(|file| folder.path("src").canonicalize().unwrap().join(file));
        let expected = local.map_or(url.to_owned(), |path| path.display().to_string());
        assert!(callgrind.contains(&format!(") {expected}\n")), "{url}: {callgrind}");
    }
}
