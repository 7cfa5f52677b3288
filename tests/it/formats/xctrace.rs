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
        assert_eq!(top(export, &[]).warns("damaged").total("samples"), 4);
    }
}

#[test]
fn a_dangling_frame_is_unknown() {
    let run = top(EXPORT.replace("<frame ref=\"12\"/>", "<frame ref=\"99\"/>"), &[]);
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
