use crate::support::{Run, folded, top};

/// Reads rows of a time and an event, as `j_flow.d` prints them.
fn trace(rows: &[&str]) -> Run {
    let rows: String = rows.iter().map(|row| format!("0 9 {row}\n")).collect();
    folded(format!("C PID TIME(us) -- CLASS.METHOD\n{rows}"), &[])
}

#[test]
fn time_between_outermost_calls_has_no_weight() {
    let run = trace(&["10 -> a", "12 -> a", "15 <- a", "16 <- a", "90 -> b", "97 <- b"]);
    assert_eq!(run.clean().stacks(), "a 3 / a;a 3 / b 7");
}

#[test]
fn time_is_preferred_to_the_truncated_delta() {
    let input = "C TIME(us) FILE DELTA(us) -- FUNC\n0 10 my app.py 2 -> f\n0 15 my app.py 4 <- f\n";
    assert_eq!(folded(input, &[]).clean().stacks(), "f (my app.py) 5");
}

#[test]
fn colours_lines_and_system_calls_are_understood() {
    let input = "C PID DELTA(us) FILE:LINE TYPE -- NAME\n\
        \x1b[2;35m0 9 1 a.rb:3 method -> f\x1b[0m\n\
        \x1b[1;35m0 9 2 a.rb:4 line --\x1b[0m\n\
        \x1b[2;32m0 9 3 \":- syscall -> write\x1b[0m\n\
        \x1b[2;32m0 9 40 \":- syscall <- write\x1b[0m\n\
        \x1b[2;35m0 9 5 b.rb:8 method <- f\x1b[0m\n";
    assert_eq!(folded(input, &[]).clean().stacks(), "f (a.rb) 10 / f (a.rb);write 40");
}

#[test]
fn rows_shuffled_between_cpus_are_sorted() {
    let run = trace(&["10 -> a", "30 <- b", "31 <- a", "14 -> b"]);
    assert_eq!(run.clean().stacks(), "a 5 / a;b 16");
}

#[test]
fn a_tcl_command_and_its_procedure_are_two_calls() {
    let input = "C PID TIME(us) -- CALL\n0 9 1 > go\n0 9 3 -> go\n0 9 8 <- go\n0 9 9 < go\n";
    let report = top(input, &[]).clean();
    assert_eq!(report.json()["functions"].as_array().unwrap().len(), 2);
    assert_eq!((report.total("time"), report.total("calls")), (8, 2));
}

#[test]
fn a_shell_command_is_printed_at_its_start_or_at_its_end() {
    let tar = |input| top(input, &[]).clean().cost("tar", "time").0;
    assert_eq!(tar("C TIME(us) FILE -- NAME\n0 1 a -> f\n0 3 a | tar\n0 10 a <- f\n"), 7);
    let timed = "C TIME(us) FILE DELTA(us) -- NAME\n0 1 a 0 -> f\n0 3 a 2 | tar\n0 10 a 7 <- f\n";
    assert_eq!(tar(timed), 2);
}

#[test]
fn a_return_ends_the_calls_that_an_exception_left() {
    let run = trace(&["0 -> a", "1 -> b", "3 -> c", "7 <- b", "15 <- a"]);
    assert_eq!(run.warns("has no return").stacks(), "a 9 / a;b 2 / a;b;c 4");
}

#[test]
fn a_return_without_an_entry_ends_nothing() {
    assert_eq!(trace(&["0 -> a", "1 <- x", "5 <- a"]).warns("has no entry").stacks(), "a 5");
}

#[test]
fn the_time_of_elided_rows_goes_to_no_call() {
    let input = "C PID TIME(us) -- CALL\n0 9 0 -> a\n0 9 2 -> b\n[...]\n\
        0 9 900 <- c\n0 9 901 -> d\n0 9 904 <- d\n0 9 905 <- a\n";
    assert_eq!(folded(input, &[]).warns("rows are left out").stacks(), "a 2 / d 3");
}

#[test]
fn a_trace_that_is_cut_anywhere_in_a_row_keeps_the_rows_before() {
    let whole = "C PID TIME(us) -- CALL\n0 9 0 -> outer\n0 9 2 -> inner\n0 9 2 <- inner";
    for length in whole.rfind('\n').unwrap()..=whole.len() {
        let run = folded(&whole[..length], &[]).ok();
        assert!(run.stderr.contains("still open"), "{}", run.stderr);
        assert_eq!(run.stacks(), "outer 2");
    }
}

#[test]
fn other_output_among_the_rows_is_damage_and_the_interrupt_is_not() {
    let input = "C PID TIME(us) -- CALL\n0 9 0 -> a\nx -> y\n0 9 2 <- a\n^C\n";
    folded(input, &[]).fails("line 3");
    assert_eq!(folded(input, &["--salvage"]).warns("1 time, at line 3").stacks(), "a 2");
    let around = format!("$ tcl_flow.d\n{}done\n", input.replace("x -> y\n", ""));
    assert_eq!(folded(around, &[]).warns("2 times").stacks(), "a 2");
}

#[test]
fn a_trace_without_its_heading_is_refused_as_one() {
    folded("  0  7/2  5000102  2 -> A.a\n  0  7/2  5000112  10 <- A.a\n", &[]).fails("its heading");
    folded("0 5000102 a.py 2 -> f\n0 5000112 a.py 10 -> g\n", &[]).fails("its heading");
}

#[test]
fn open_calls_are_counted_over_all_threads() {
    let trace = "  C    PID/TID   TIME(us)         DELTA(us) -- CLASS.METHOD\n  0  1/1  100  1 -> A.a\n  0  1/2  101  1 -> A.b\n  0  1/2  102  1 -> A.c\n";
    folded(trace, &[]).warns("3 times");
}

#[test]
fn a_time_that_cannot_be_put_in_order_is_damage() {
    // With `bufpolicy=ring`, all of one CPU's rows come before the next one's.
    trace(&["10 -> a", "3000000 <- a", "9000000 -> c", "9000010 <- c", "20 -> b", "50 <- b"])
        .fails("line 6")
        .fails("out of order");
    trace(&["10 -> a", "12 -> b", "1500000000 <- b", "20 -> c", "25 <- c"]).fails("out of order");
}
