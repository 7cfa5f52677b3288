//! async-profiler's pages: relative bars, packed names, and graphs drawn backwards.

use crate::support::{folded, top};

/// The names' keys are 8, 16 and so on.
fn page(title: &str, inverted: bool, names: &[&str], bars: &str) -> String {
    let names: String = names.iter().map(|name| format!(",\n'{name}'")).collect();
    format!(
        "<!DOCTYPE html>\n<h1>{title}</h1>\n<script>\nlet inverted = {inverted};\n\
         function f(key, level, left, width) {{\n}}\nconst cpool = [\n'all'{names}\n];\n\
         {}\nsearch();\nif (treeview) {{ show(); }}\n</script></body></html>\n",
        bars.replace(' ', "\n")
    )
}

fn graph(bars: &str) -> String {
    page("CPU profile", false, &[" a", " b", " c"], bars)
}

#[test]
fn a_missing_width_repeats_and_a_differential_graph_is_its_new_side() {
    let read = folded(graph("n(0,10) u(8) d=-3 f(16,2,2,4) d=U n(24)"), &[]);
    assert_eq!(read.clean().stacks(), "a 2 / a;b 4 / a;c 4");
}

#[test]
fn a_shared_prefix_is_counted_as_javascript_counts() {
    let text = page("", false, &[" 😀é\\'x", "$\\\\"], "n(0,1) u(8) u(16)");
    assert_eq!(folded(text, &[]).clean().stacks(), "😀é'x;😀é'\\ 1");
}

#[test]
fn the_title_gives_the_unit_of_a_total() {
    let metrics = top(page("Lock profile (ns)", false, &[" a"], "n(0,7) u(8)"), &[]).clean().json();
    assert_eq!(metrics["metrics"][0]["name"], "lock_time");
    assert_eq!(metrics["metrics"][0]["unit"], "nanoseconds");
}

#[test]
fn where_threads_start_tells_a_reversed_graph_from_an_icicle() {
    for inverted in [false, true] {
        for bars in ["n(0,5) u(8) u(16)", "n(0,5) u(16) u(8)"] {
            let read = folded(page("", inverted, &[" start_thread", " spin"], bars), &[]);
            assert_eq!(read.clean().stacks(), "start_thread;spin 5");
        }
    }
    folded(page("", true, &[" a", " b"], "n(0,5) u(8) u(16)"), &[]).fails("--reverse");
}

#[test]
fn gaps_are_estimates_and_bars_that_do_not_fit_are_damage() {
    let narrow = folded(graph("n(0,10) u(8) u(16,4) f(24,2,5,5)"), &[]);
    assert_eq!(narrow.warns("narrowest").stacks(), "a 1 / a;b 4 / a;c 5");
    let lost = graph("n(0,10) u(8,4) n(16,6) f(24,3,0)");
    folded(&lost, &[]).fails("does not fit");
    assert_eq!(folded(lost, &["--salvage"]).ok().stacks(), "a 4 / b;[unlisted] 6");
    let whole = graph("n(0,10) u(8,4) n(16,6)");
    let cut = folded(&whole[..whole.find("16,6").unwrap()], &[]);
    assert_eq!(cut.warns("cut off").stacks(), "[unlisted] 6 / a;[unlisted] 4");
}
