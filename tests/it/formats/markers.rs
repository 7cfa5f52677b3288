//! What profilers add to stacks and names, and that is no part of a function in any format.

use crate::support::{convert, folded};

#[test]
fn the_weight_of_a_marker_is_its_callers_own() {
    let dotnet = "Process64 app (41) Args: x;(Non-Activities);Threads;Thread (43);Main;CPU_TIME 7\n\
                  Process64 app (41) Args: x;(Non-Activities);Threads;Thread (43);Main;Save;UNMANAGED_CODE_TIME 2\n";
    assert_eq!(folded(dotnet, &[]).clean().stacks(), "Main 7 / Main;Save 2");
    let pyinstrument = r#"{"shared":{"frames":[{"name":"f"},{"name":"[self]"},{"name":"[await]"}]},
        "profiles":[{"unit":"none","samples":[[0,1],[0],[0,2]],"weights":[1,2,4]}]}"#;
    assert_eq!(folded(pyinstrument, &[]).clean().stacks(), "f 7");
    let timeline = convert(pyinstrument, "speedscope", &[]).clean().json();
    assert_eq!(timeline["profiles"][0]["weights"], serde_json::json!([1, 2, 4]));
}

#[test]
fn functions_that_only_look_like_markers_stay() {
    for stacks in ["Threads;run 3", "CPU_TIME;f 3", "main;CPU_TIME (clock.py:3) 3"] {
        assert_eq!(folded(format!("{stacks}\n"), &[]).clean().stacks(), stacks);
    }
}

#[test]
fn a_lambda_has_one_name_in_every_run() {
    let runs = "main;Shop$$Lambda$1.0x00007f10.run;f 1\nmain;Shop$$Lambda/0x00007a28.run;f 2\n";
    assert_eq!(folded(runs, &[]).clean().stacks(), "main;Shop$$Lambda.run;f 3");
}
