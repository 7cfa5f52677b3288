use crate::support::{folded, run, top};

fn node(name: &str, seconds: &str, children: &[String]) -> String {
    let children = children.join(",");
    format!(
        r#"{{"function":"{name}","file_path":"a.py","line_no":1,"time":{seconds},"children":[{children}]}}"#
    )
}

fn report(root: &str) -> String {
    format!(r#"{{"start_time":1.5,"duration":9,"root_frame":{root}}}"#)
}

const SESSION: &str = r#"{"frame_records": [
    [["MainThread\u0000<thread>\u0000139908930121792", "f\u0000a.py\u00003\u0001cCart\u0001l5"], 0.001],
    [["MainThread\u0000<thread>\u0000139908930121792", "f\u0000a.py\u00003\u0001cSale\u0001l6", "[await]"], 2e-3],
    [["worker\u0000<thread>\u00007", "g\u0000a.py\u00009\u0001lNone"], 0.004]]}"#;

#[test]
fn own_time_is_the_markers_and_what_the_children_leave() {
    let children = [node("[self]", "0.1", &[]), node("[await]", "0.2", &[]), node("g", "0.3", &[])];
    let input = report(&node("f", "1.0", &children));
    assert_eq!(top(&input, &[]).clean().cost("f", "time"), (700_000, 1_000_000));
    assert_eq!(top(&input, &["--no-idle"]).clean().total("time"), 800_000);
}

#[test]
fn rounding_adds_no_time_and_no_warning() {
    let thirds = ["g", "h", "i"].map(|name| node(name, "0.000007", &[]));
    assert_eq!(top(report(&node("f", "0.000020", &thirds)), &[]).clean().total("time"), 20);
    let outlasting = report(&node("f", "1", &[node("g", "2", &[])]));
    assert_eq!(top(outlasting, &[]).warns("outlasts").total("time"), 1_000_000);
}

#[test]
fn a_tree_may_be_deeper_than_any_call_stack_of_ours() {
    let (open, close) = (r#"{"function":"f","time":1,"children":["#, "]}");
    let input = report(&(open.repeat(30_000) + &close.repeat(30_000)));
    assert_eq!(top(input, &[]).clean().cost("f", "time"), (1_000_000, 1_000_000));
}

#[test]
fn an_empty_or_cut_report_is_refused() {
    top(report("null"), &[]).fails("no samples");
    let whole = report(&node("f", "1", &[node("g", "0.5", &[])]));
    top(&whole[..whole.len() - 20], &[]).fails("cut off");
}

#[test]
fn a_session_has_threads_lines_and_times() {
    let all = top(SESSION, &[]).clean();
    assert_eq!((all.cost("f", "time"), all.total("samples")), ((3_000_000, 3_000_000), 3));
    assert_eq!(all.function("f")["line"], 3);
    assert_eq!(top(SESSION, &["--main-thread", "--no-idle"]).ok().total("time"), 1_000_000);
    let info = run(SESSION, &["info", "-", "--json"]).json();
    assert_eq!(info["duration_nanoseconds"], 7_000_000);
}

#[test]
fn a_cut_session_keeps_its_whole_samples() {
    let cut = &SESSION[..SESSION.len() - 4];
    assert_eq!(folded(cut, &[]).warns("cut off").stacks(), "f (a.py:3) 3000000");
}

#[test]
fn a_page_is_read_for_its_data() {
    let old = format!("window.profileSession = {}", report(&node("f", "0.25", &[])));
    let tree = r#"{"identifier": "f\u0000a.py\u00001", "time": 0.25, "attributes": {"l2": 0.25},
                   "children": [{"identifier": "[self]", "time": 0.25, "children": []}]}"#;
    let new = format!(
        "var pyinstrumentHTMLRenderer={};</script><script>\n\
         const sessionData = {{\"session\": {{\"duration\": 1}}, \"frame_tree\": {tree}}};",
        "1+".repeat(200_000)
    );
    for script in [old, new] {
        let page = format!("<!DOCTYPE html>\n<div id=\"app\"></div>\n<script>{script}</script>\n");
        assert_eq!(folded(page, &[]).clean().stacks(), "f (a.py:1) 250000");
    }
}
