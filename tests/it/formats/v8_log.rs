use crate::support::{folded, top};

const START: &str = "v8-version,11,3,244,8,-node.38,0\n\
                     shared-library,/usr/bin/node,0x400000,0x900000,0\n\
                     profiler,begin,1000\n\
                     code-creation,JS,10,1,0x100,16,f /a.js:1:2,0xf00,~\n";

fn stacks(records: &str) -> String {
    folded(format!("{START}{records}"), &[]).clean().stacks()
}

#[test]
fn an_address_means_what_was_there_at_the_time() {
    let records = "tick,0x104,10,0,0x0,0\n\
                   code-move,0x100,0x200\n\
                   tick,0x104,20,0,0x0,0\n\
                   tick,0x204,30,0,0x0,0\n\
                   code-creation,JS,10,1,0x1f8,16,g /a.js:5:2,0xf10,~\n\
                   tick,0x204,40,0,0x0,0\n\
                   tick,0x20c,50,0,0x0,0\n\
                   code-delete,0x1f8\n\
                   tick,0x204,60,0,0x0,0\n";
    assert_eq!(stacks(records), "[unknown] 3 / f (/a.js:1) 2 / g (/a.js:5) 1");
}

#[test]
fn tiers_are_one_function() {
    let records = "code-creation,JS,13,2,0x300,16,f /a.js:1:2,0xf00,*\n\
                   tick,0x104,10,0,0x0,0\ntick,0x304,20,0,0x0,0\n";
    assert_eq!(stacks(records), "f (/a.js:1) 2");
}

#[test]
fn code_that_is_not_javascript_keeps_its_own_ticks() {
    let records = "code-creation,Builtin,2,2,0x500000,16,ArraySort\n\
                   code-creation,Callback,-2,2,0x600000,1,readFile\n\
                   code-creation,RegExp,3,2,0x700,16,\"a\"\\x2Cb\n\
                   tick,0x500004,10,0,0x0,0,0x104\n\
                   tick,0x400004,20,0,0x0,0,0x104\n\
                   tick,0x400004,30,1,0x600000,6,0x104\n\
                   tick,0x704,40,0,0x0,0,0x104\n\
                   tick,0x1,50,0,0x0,0,0x2,0x104\n";
    let report = top(format!("{START}{records}"), &[]).clean();
    assert_eq!(report.cost("f", "samples"), (0, 5));
    for name in ["ArraySort", "readFile", "RegExp: \"a\",b"] {
        assert_eq!(report.cost(name, "samples"), (1, 1));
    }
    assert!(stacks(records).contains("f (/a.js:1);[node] 1 / f (/a.js:1);[unknown] 1"));
}

#[test]
fn collections_and_idle_time_are_named() {
    let records = "tick,0x400004,10,0,0x0,1\ntick,0x400004,20,0,0x0,8\ntick,0x104,30,0,0x0,0\n";
    assert_eq!(stacks(records), "(garbage collector) 1 / (idle) 1 / f (/a.js:1) 1");
    assert_eq!(top(format!("{START}{records}"), &["--no-idle"]).clean().total("samples"), 2);
}

#[test]
fn the_top_of_the_stack_is_a_caller_only_in_javascript() {
    let records = "tick,0x400004,10,0,0x104,0\ntick,0x104,20,0,0x400004,0\n";
    assert_eq!(stacks(records), "f (/a.js:1) 1 / f (/a.js:1);[node] 1");
}

#[test]
fn escapes_are_undone() {
    let records =
        r"code-creation,JS,10,1,0x200,16,größe C:\\l\xe4den\x2C \u5408\ud83d\ude00.js:3:4,0xf10,~";
    let report = top(format!("{START}{records}\ntick,0x204,1,0,0x0,0\n"), &[]).clean();
    assert_eq!(report.function("größe")["file"], r"C:\läden, 合😀.js");
}

#[test]
fn old_logs_have_quotes_and_no_times() {
    let log = "profiler,\"begin\",1\n\
               code-creation,LazyCompile,0,0x100,16,\"f C:\\new,old\\a.js:1:2\",0xf00,~\n\
               code-creation,Script,0,0x200,16,\"main.js\",0xf10,~\n\
               tick,0x104,10,0,0x0,0,0x204\n";
    let stacks = folded(log, &[]).clean().stacks();
    assert_eq!(stacks, r"(anonymous) (main.js:1);f (C:\new,old\a.js:1) 1");
}

#[test]
fn joined_logs_share_no_code() {
    let records = "tick,0x104,10,0,0x0,0\nv8-version,11,3,244,8,0\ntick,0x104,10,0,0x0,0\n";
    assert_eq!(stacks(records), "[unknown] 1 / f (/a.js:1) 1");
}

#[test]
fn damage_follows_the_rule() {
    let tick = "tick,0x104,10,0,0x0,0\n";
    let cut = format!("{START}{tick}tick,0x104,20,0,0x0,0,0x10");
    assert_eq!(folded(cut, &[]).warns("cut off").stacks(), "f (/a.js:1) 1");
    for bad in ["tick,0x104,20,0\n", "tick,0x104,20,0,0x0,0,0x1tick\n", "04,20,0,0x0,0\n"] {
        folded(format!("{START}{tick}{bad}{tick}"), &[]).fails("line 6");
    }
    let overflow = format!("{START}tick,0x104,10,0,0x0,0,overflow,0x104\n");
    assert_eq!(folded(overflow, &[]).warns("lost").stacks(), "f (/a.js:1);f (/a.js:1) 1");
}

#[test]
fn preprocessed_stacks_are_pairs() {
    let json = r#"{"code": [{"name": "f /a.js:1:2", "type": "JS"}, {"name": "uv_run", "type": "CPP"}],
        "ticks": [{"tm": 1, "vm": 0, "s": [1, 0, -1, 18446744073709552000, 0, 1]},
                  {"tm": 2, "vm": 0, "s": [-1, 1, 0, 1]}]}"#;
    assert_eq!(
        folded(json, &[]).clean().stacks(),
        "f (/a.js:1);[unknown] 1 / f (/a.js:1);uv_run 1"
    );
    assert_eq!(
        folded(&json[..json.len() - 5], &[]).warns("cut off").stacks(),
        "f (/a.js:1);uv_run 1"
    );
    folded(json.replace("[1, 0,", "[2, 0,"), &[]).fails("not listed");
}
