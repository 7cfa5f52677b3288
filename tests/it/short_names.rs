//! `--short-names`, and what pictures leave out of names.

use crate::support::{convert, top};

#[test]
fn instances_of_a_template_become_one_function() {
    let stacks = "main;void sort<int>(int*);void sort<long>(long*) 3\n\
                  main;void sort<int>(int*) 2\n\
                  main;Cart::operator()(int) const 1\n";
    let folded = convert(stacks, "folded", &["--short-names"]).clean().text();
    assert_eq!(folded, "main;Cart::operator() 1\nmain;sort 2\nmain;sort;sort 3\n");
    assert_eq!(top(stacks, &["--short-names"]).cost("sort", "samples"), (5, 5));
}

#[test]
fn filters_see_the_whole_name() {
    let stacks = "main;put(int) 3\nmain;put(long) 2\n";
    let folded = convert(stacks, "folded", &["--short-names", "--focus", "long"]).clean().text();
    assert_eq!(folded, "main;put 2\n");
}

#[test]
fn an_overload_within_another_is_not_counted_twice() {
    let graph = "events: Ir\nfl=a.cc\nfn=put(int)\n1 2\ncfn=put(long)\ncalls=1 5\n2 3\n\
                 fn=put(long)\n5 3\n";
    let report = top(graph, &["--short-names"]).json();
    let [put] = &report["functions"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(put["self"]["Ir"], 5);
    assert!(put["inclusive"]["Ir"].as_i64().is_none_or(|cost| cost == 5), "{put}");
}

#[test]
fn a_picture_has_no_home_folder_and_no_arguments() {
    let stacks = "process 4:\"python a.py --key=hunter2\";load (/home/ada/a.py:9) 1\n";
    let svg = convert(stacks, "svg", &[]).clean().text();
    assert!(svg.contains("python a.py") && svg.contains("~/a.py:9"));
    assert!(!svg.contains("hunter2") && !svg.contains("/ada"));
}
