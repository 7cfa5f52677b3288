use crate::support::{folded, top};

const SERIALIZED: &str = r#"a:2:{s:20:"main()==>größe";}"";a:2:{s:2:"ct";i:3;s:2:"wt";i:40;}s:6:"main()";a:2:{s:2:"ct";i:1;s:2:"wt";i:55;}}"#;
const JSON: &str = r#"{"main()==>load":{"ct":3,"wt":40},"main()":{"ct":1,"wt":55}}"#;

#[test]
fn serialized_names_are_counted_in_bytes_and_not_escaped() {
    let report = top(SERIALIZED, &[]).clean();
    assert_eq!(report.cost("größe\";}\"", "time"), (40, 40));
    assert_eq!(report.cost("main()", "time"), (15, 55));
    assert_eq!(report.total("calls"), 4);
}

#[test]
fn the_levels_of_a_recursion_are_one_function() {
    let text = r#"{"odd==>even@1":{"ct":2,"wt":30},"even@1==>odd@1":{"ct":1,"wt":5},
        "even==>odd":{"ct":2,"wt":70},"main()==>even":{"ct":2,"wt":90},"main()":{"ct":1,"wt":100}}"#;
    let report = top(text, &[]).clean();
    assert_eq!(report.cost("even", "time"), (20 + 25, 90));
    assert_eq!(report.cost("odd", "time"), (40 + 5, 70));
    assert_eq!(report.function("even")["self"]["calls"], 4);
    assert_eq!(report.total("time"), 100);
}

#[test]
fn tideways_may_have_roots_beside_main() {
    let text = r#"{"run":{"ct":1,"wt":50},"run==>load":{"ct":3,"wt":40},"main()":{"ct":1,"wt":4}}"#;
    let report = top(text, &[]).clean();
    assert_eq!((report.cost("run", "time"), report.total("time")), ((10, 50), 54));
}

#[test]
fn memory_can_fall() {
    let text = r#"{"main()==>drop":{"ct":1,"wt":4,"mu":-800},"main()":{"ct":1,"wt":9,"mu":100}}"#;
    let report = top(text, &[]).clean();
    assert_eq!(report.cost("drop", "memory"), (-800, -800));
    assert_eq!(report.cost("main()", "memory"), (900, 100));
}

#[test]
fn the_documents_of_xhgui_are_added_up() {
    let line = format!("{{\"meta\":{{\"url\":\"/\"}},\"profile\":{JSON}}}\n");
    assert_eq!(top(line.repeat(2), &[]).clean().cost("load", "time"), (80, 80));
    assert_eq!(top(line.clone() + &line[..50], &[]).warns("cut off").total("time"), 55);
}

#[test]
fn other_writers_of_json_are_read() {
    let reordered = r#"{"main()":{"pmu":0,"wt":55,"ct":1}}"#;
    assert_eq!(top(reordered, &[]).clean().total("time"), 55);
    assert_eq!(top(JSON.replace('>', "\\u003e"), &[]).clean().cost("load", "time"), (40, 40));
    assert_eq!(
        top(JSON.replace("40", "39.6"), &[]).warns("rounded").cost("load", "time"),
        (40, 40)
    );
}

#[test]
fn sampled_runs_have_whole_stacks() {
    let text = r#"{"1700000000.100000":"main()==>f==>f@1","1700000000.200000":"main()"}"#;
    assert_eq!(folded(text, &[]).clean().stacks(), "main() 1 / main();f;f 1");
}

#[test]
fn a_run_that_lacks_calls_is_refused() {
    top(&JSON[..40], &[]).fails("cut off");
    top(&SERIALIZED[..70], &[]).fails("cut off");
    top(SERIALIZED.replace("s:6:", "s:5:"), &[]).fails("byte");
    top(JSON.replace("main()==>", "lost==>"), &[]).fails("--salvage");
}
