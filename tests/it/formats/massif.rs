use crate::support::{folded, top};

const HEADING: &str = "desc: (none)\ncmd: ./app\ntime_unit: i\n";

/// A file with a snapshot for each size, kind and list of rows below the root.
fn file(snapshots: &[(i64, &str, &[&str])]) -> String {
    let mut text = HEADING.to_owned();
    for (number, (bytes, kind, rows)) in snapshots.iter().enumerate() {
        text += &format!(
            "#-----------\nsnapshot={number}\n#-----------\ntime={number}\nmem_heap_B={bytes}\n\
             mem_heap_extra_B=8\nmem_stacks_B=0\nheap_tree={kind}\n"
        );
        if *kind != "empty" {
            let children = rows.iter().filter(|row| row.starts_with('n')).count();
            text += &format!("n{children}: {bytes} (heap allocation functions) malloc, etc.\n");
        }
        text.extend(rows.iter().map(|row| format!(" {row}\n")));
    }
    text
}

const PEAK: (i64, &str, &[&str]) = (
    1000,
    "peak",
    &[
        "n2: 900 0x10: load(int) (app.cpp:3)",
        " n0: 700 0x20: main (app.cpp:9)",
        " n0: 200 in 3 places, all below massif's threshold (1.00%)",
        "n0: 100 in 1 place, below massif's threshold (1.00%)",
    ],
);
const PEAK_STACKS: &str = "[unlisted] 100 / [unlisted];load(int) 200 / main;load(int) 700";

#[test]
fn the_peak_alone_is_shown_and_its_tree_is_turned_round() {
    let other: &[&str] = &["n0: 1005 0x30: save (app.cpp:5)"];
    let text = file(&[(0, "empty", &[]), PEAK, (1005, "detailed", other)]);
    assert_eq!(folded(&text, &[]).clean().stacks(), PEAK_STACKS);
    assert_eq!(top(&text, &[]).cost("load(int)", "peak"), (900, 900));
}

#[test]
fn a_heap_that_outgrows_its_peak_is_shown_at_its_largest() {
    let grown = (5000, "detailed", &["n0: 5000 0x30: save (app.cpp:5)"][..]);
    let text = file(&[PEAK, grown]);
    assert_eq!(folded(&text, &[]).warns("snapshot 1").stacks(), "save 5000");
    assert_eq!(folded(&text, &["--metric", "peak"]).ok().stacks(), PEAK_STACKS);
    assert_eq!(top(file(&[grown]), &[]).warns("no peak").total("live"), 5000);
    folded(file(&[PEAK, (9000, "empty", &[])]), &[]).warns("--detailed-freq=1");
    folded(file(&[(9000, "empty", &[])]), &[]).fails("--detailed-freq=1");
}

#[test]
fn a_repeated_address_is_inlining_or_recursion() {
    let rows = [
        "n1: 8 0x10: grow (vec.h:2)",
        " n1: 8 0x10: walk (app.c:4)",
        "  n1: 8 0x10: grow (vec.h:2)",
        "   n1: 8 0x10: walk (app.c:4)",
        "    n1: 8 0x20: sort (app.c:7)",
        "     n1: 8 0x20: sort (app.c:7)",
        "      n0: 8 0x30: ??? (in /lib/libc.so.6)",
    ];
    let stacks = folded(file(&[(8, "peak", &rows)]), &["--no-inline"]).clean().stacks();
    assert_eq!(stacks, "[libc.so.6];sort;sort;walk;walk 8");
}

#[test]
fn each_snapshot_of_an_xtree_is_a_metric() {
    let text = file(&[
        (40, "detailed", &["n0: 40 0x10: f (a.c:1)"]),
        (900, "detailed", &["n0: 900 0x10: f (a.c:1)"]),
    ]);
    let title = "(heap allocation functions) malloc, etc.";
    let text = text.replacen(title, "curB : currently allocated Bytes", 1);
    let report = top(text.replace(title, "totBk : total allocated Blocks"), &[]).clean();
    assert_eq!((report.total("curB"), report.total("totBk")), (40, 900));
    assert_eq!(report.json()["metrics"][1]["unit"], "count");
}

#[test]
fn a_command_of_several_lines_is_no_damage() {
    let text = file(&[PEAK]).replace("./app", "sh -c\nsleep 1");
    assert_eq!(folded(text, &[]).clean().stacks(), PEAK_STACKS);
}

#[test]
fn a_cut_tree_keeps_its_total() {
    let text = file(&[PEAK]);
    let cut = &text[..text.find("ain (app").unwrap()];
    assert_eq!(
        folded(cut, &[]).warns("cut off").stacks(),
        "[unlisted] 100 / [unlisted];load(int) 900"
    );
}

#[test]
fn a_lost_row_and_a_second_run_are_damage() {
    let text = file(&[PEAK, (0, "empty", &[])]);
    folded(text.replace("  n0: 700 0x20: main (app.cpp:9)\n", ""), &[]).fails("--salvage");
    folded(text.replace("n0: 700", "n0: 7000"), &[]).fails("line 14");
    folded(text.repeat(2), &[]).fails("several runs");
}
