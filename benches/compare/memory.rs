//! Peak memory on inputs of gigabytes, and whether time grows in step with them.

use std::fs::File;
use std::process::Stdio;

use crate::inputs::{Kind, generate};
use crate::measure::{Shell, total};

pub fn memory(shell: &Shell<'_>) {
    println!(
        "\n| Input | Peak from a file | Peak from a pipe | Time, against a tenth of the input |\n|---|--:|--:|--:|"
    );
    for (name, kind, megabytes) in [("perf", Kind::Perf, 5_000), ("trace", Kind::Trace, 2_000)] {
        generate(kind, megabytes / 10, File::create(shell.0.join("tenth")).unwrap()).unwrap();
        let samples =
            generate(kind, megabytes, File::create(shell.0.join("whole")).unwrap()).unwrap();
        let [from_file, from_pipe] = ["whole", "-"].map(|input| {
            let convert = shell.metered(&format!(
                "profconv {input} --metric samples -o a.folded -o a.callgrind -o a.pb.gz -o a.svg"
            ));
            let feed = if input == "-" { "cat whole | " } else { "" };
            assert!(
                shell
                    .command(&format!("{feed}{convert}"))
                    .stdin(Stdio::null())
                    .status()
                    .unwrap()
                    .success()
            );
            for output in
                ["cat a.folded", "cat a.callgrind", "cat a.svg", "profconv a.pb.gz -t folded"]
            {
                assert_eq!(total(&shell.output(output)), samples, "{output}");
            }
            shell.peak()
        });
        let [tenth, whole] =
            shell.race(["profconv tenth -t callgrind", "profconv whole -t callgrind"]);
        println!(
            "| {name}, {} GB | {from_file} | {from_pipe} | {:.1}x |",
            megabytes / 1_000,
            whole / tenth
        );
    }
    shell.output("rm tenth whole");
}
