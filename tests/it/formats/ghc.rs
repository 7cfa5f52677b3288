//! GHC's reports: percentages, columns with spaces, and trees of any depth.

use crate::support::top;

fn report(last_columns: &str, rows: &str) -> String {
    format!(
        "\tSun Aug  6 14:50 2023 Time and Allocation Profiling Report  (Final)\n\n\
         \ttotal time  = 0.15 secs   (30 ticks @ 10000 us, 2 processors)\n\
         \ttotal alloc = 1,000,000 bytes  (excludes profiling overheads)\n\n\
         COST CENTRE MODULE SRC no. entries %time %alloc %time %alloc{last_columns}\n\n{rows}"
    )
}

const EXACT: &str = "MAIN MAIN <built-in> 1 0 0.0 0.0 100.0 100.0 0 400\n\
    \x20größe Main my shop/A.hs:(3,1)-(9,2) 2 7 66.7 60.0 100.0 99.9 20 600000\n\
    \x20 CAF Data.Map <no location info> 3 0 33.3 39.9 33.3 39.9 10 399600\n";

#[test]
fn exact_figures_are_taken_from_the_right_of_a_row() {
    let read = top(report(" ticks bytes", EXACT), &[]).clean();
    assert_eq!(read.cost("größe", "time"), (200_000, 300_000));
    assert_eq!(read.cost("größe", "alloc"), (600_000, 999_600));
    assert_eq!(read.function("größe")["file"], "my shop/A.hs");
    assert_eq!(read.total("calls"), 7);
}

#[test]
fn percentages_are_not_stretched_to_fill_the_total() {
    let rows = "MAIN MAIN 1 0 0.0 0.0 100.0 100.0\n f Main 2 7 66.7 60.0 66.7 60.0\n g Main 3 1 33.3 39.9 33.3 39.9\n";
    let read = top(report("", rows), &[]).warns("rounded percentages");
    assert_eq!((read.cost("f", "samples").0, read.cost("g", "samples").0), (20, 10));
    assert_eq!((read.cost("f", "alloc").0, read.cost("[unlisted]", "alloc").0), (600_000, 1_000));
}

#[test]
fn rows_that_are_lost_or_doubled_show_against_the_totals() {
    let (kept, last) = EXACT.split_at(EXACT.find("  CAF").unwrap());
    let exact = |rows: &str| top(report(" ticks bytes", rows), &[]);
    assert_eq!(exact(kept).warns("falls short").cost("[unlisted]", "samples"), (10, 10));
    top(report("", EXACT), &[]).fails("no tree");
    exact(&format!("{EXACT}{last}")).fails("exceed");
    exact(&format!("{kept}oops\n{last}")).fails("line 10");
    exact(&EXACT.replace("\n  ", "\n").replace("\n ", "\n")).fails("indentation");
}

#[test]
fn json_may_nest_to_any_depth() {
    let nodes = r#"{"id":1,"entries":1,"alloc":8,"ticks":1,"children":["#.repeat(20_000)
        + &"]}".repeat(20_000);
    let centres = r#"[{"id":1,"label":"f","module":"M","src_loc":"M.hs:1:1"}]"#;
    let json = format!(r#"{{"tick_interval":1000,"cost_centres":{centres},"profile":{nodes}}}"#);
    assert_eq!(top(&json, &[]).clean().total("time"), 20_000_000);
    top(json.replacen(r#""id":1"#, r#""id":2"#, 1), &[]).fails("not listed");
}

#[test]
fn a_tree_whose_spaces_were_squeezed_is_refused() {
    top(report(" ticks bytes", &EXACT.replace("\n  ", "\n ")), &[]).fails("indentation");
}
