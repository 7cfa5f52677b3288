use crate::support::{folded, run, top};

#[test]
fn the_weight_and_the_leaf_come_first() {
    let text = "120 game.luau,step,14;game.luau,loop,3\n";
    assert_eq!(folded(text, &[]).clean().stacks(), "loop (game.luau:3);step (game.luau:14) 120");
    assert_eq!(top(text, &[]).json()["metrics"][0]["unit"], "microseconds");
}

#[test]
fn fields_may_be_empty() {
    let text = "3 GC,GC,;[C],concat,;ui.luau,,9\n21 ui.luau,,40\n";
    assert_eq!(
        folded(text, &[]).clean().stacks(),
        "(anonymous) (ui.luau:40) 21 / (anonymous) (ui.luau:9);concat;GC 3"
    );
    assert!(run(text, &["top", "-"]).text().contains("12.50% GC"));
}

#[test]
fn sources_hold_commas_and_semicolons() {
    for source in ["my game, v2.lua", "a;b.lua", r#"[string "t = {1,2,3;4}"]"#] {
        let report = top(format!("4 {source},f,3;m.lua,g,1\n"), &[]).clean();
        assert_eq!(report.function("f")["file"], source);
        assert_eq!(report.cost("g", "time"), (0, 4));
    }
}

#[test]
fn folded_stacks_that_start_with_a_number_are_not_luau() {
    assert_eq!(top("7 a.lua,f,12\n", &[]).json()["format"], "luau");
    assert_eq!(top("7 up;f 12\n", &[]).json()["format"], "folded");
}

#[test]
fn a_line_that_is_cut_off_is_left_out() {
    assert_eq!(
        folded("1 m.lua,f,1\n2 m.lua,g,5;m.l", &[]).warns("cut off").stacks(),
        "f (m.lua:1) 1"
    );
}

#[test]
fn a_last_sample_with_a_garbled_weight_is_damage() {
    folded("5 a.luau,f,1\n1xa.luau,g,2;a.luau,f,1\n", &[]).fails("line 2");
}
