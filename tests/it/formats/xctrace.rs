use crate::support::{folded, top};

const EXPORT: &str = include_str!("../../../golden/xctrace/time-profile.xml");

#[test]
fn references_stand_for_what_they_name() {
    let run = top(EXPORT, &[]).clean();
    assert_eq!((run.total("samples"), run.total("time")), (5, 4_000_000));
    assert_eq!(run.cost("main", "time"), (1_000_000, 3_000_000));
    assert_eq!(run.cost("Box<int>::get()", "samples"), (2, 2));
    assert_eq!(top(EXPORT, &["--main-thread"]).ok().total("samples"), 3);
}

#[test]
fn a_cut_keeps_the_whole_rows() {
    let second_row_end = EXPORT.match_indices("</row>").nth(1).unwrap().0 + "</row>".len();
    for extra in [0, 3, 20, 40, 90] {
        let run = top(&EXPORT[..second_row_end + extra], &[]).warns("breaks off");
        assert_eq!(run.total("samples"), 2);
    }
}

#[test]
fn a_damaged_row_costs_only_itself() {
    for damaged in ["<backtrace ref=\"8\"/>", "<backtrace ref=\"8\"></row>"] {
        let export = EXPORT.replace("<backtrace ref=\"8\"/></row>", damaged);
        top(&export, &[]).fails("--salvage");
        assert_eq!(top(export, &["--salvage"]).warns("damaged").total("samples"), 4);
    }
}

#[test]
fn a_dangling_frame_is_unknown() {
    let run = top(EXPORT.replace("<frame ref=\"12\"/>", "<frame ref=\"99\"/>"), &["--salvage"]);
    assert_eq!(run.warns("reference").cost("[unknown]", "samples"), (3, 3));
}

#[test]
fn old_exports_have_addresses_and_the_cpu_profiler_has_cycles() {
    let export = "<trace-query-result><row><cycle-weight id='1'>70</cycle-weight><backtrace id='2'>\
        <text-addresses id='3'>16</text-addresses><text-addresses id='4'>32 48</text-addresses>\
        </backtrace></row></trace-query-result>";
    assert_eq!(folded(export, &["--metric", "cycles"]).clean().stacks(), "0x30;0x20;0x10 70");
}

#[test]
fn output_before_the_xml_is_skipped() {
    let run = top(format!("a < b\n{EXPORT}"), &[]).warns("before the XML");
    assert_eq!(run.total("samples"), 5);
}

#[test]
fn a_table_of_contents_gets_the_right_command() {
    folded("<?xml version=\"1.0\"?>\n<trace-toc><run/></trace-toc>\n", &[]).fails("--xpath");
}

#[test]
fn markup_that_swallows_rows_is_no_cut_tail() {
    for opener in ["<!--", "<a b=\"", "<![CDATA[", "text"] {
        top(EXPORT.replacen("</row>", &format!("</row>{opener}"), 1), &[]).fails("--salvage");
    }
}

#[test]
fn text_after_the_xml_is_no_damage() {
    assert_eq!(top(format!("{EXPORT}$ \n"), &[]).warns("no part").total("samples"), 5);
}

#[test]
fn blocked_threads_are_idle_and_a_table_without_weights_is_no_weight() {
    let row = |state, name| {
        format!(
            "<row><thread-state>{state}</thread-state><weight>5</weight>\
             <backtrace><frame name='{name}'/></backtrace></row>"
        )
    };
    let raw = "<schema><col>sample-time</col></schema><row><sample-time>1</sample-time></row>";
    let rows = row("Running", "work") + &row("Blocked", "wait");
    let export = format!("<trace-query-result>{rows}{raw}</trace-query-result>");
    assert_eq!(folded(&export, &[]).ok().stacks(), "wait 5 / work 5");
    assert_eq!(folded(&export, &["--no-idle"]).ok().stacks(), "work 5");
}

#[test]
fn lost_rows_show_in_the_ids() {
    let row = |id| format!("<row><weight id='{id}'>1</weight></row>");
    let export = |rows: String| format!("<trace-query-result>{rows}</trace-query-result>");
    top(export((1..100).chain(110..120).map(row).collect()), &[]).fails("ids");
    assert_eq!(
        top(export((1..100).map(|id| row(id * 10)).collect()), &[]).clean().total("time"),
        99
    );
}
