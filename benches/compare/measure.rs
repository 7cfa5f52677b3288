//! Running shell commands for their time, memory and output.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const MOST_RUNS: usize = 9;
/// A command is not run again once its runs have taken this long.
const ENOUGH_SECONDS: f64 = 20.0;

/// Runs commands in one folder, where `profconv` is the binary under test.
pub struct Shell<'a>(pub &'a Path);

impl Shell<'_> {
    pub fn command(&self, line: &str) -> Command {
        let binaries = Path::new(env!("CARGO_BIN_EXE_profconv")).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", line]).current_dir(self.0).env("PATH", path);
        command
    }

    pub fn has(&self, program: &str) -> bool {
        self.command(&format!("command -v {program}")).output().unwrap().status.success()
    }

    pub fn output(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// The seconds that one run takes, with its output discarded.
    pub fn time(&self, line: &str) -> f64 {
        let start = Instant::now();
        let status = self.command(line).stdout(Stdio::null()).stderr(Stdio::null()).status();
        assert!(status.unwrap().success(), "{line}");
        start.elapsed().as_secs_f64()
    }

    /// The median seconds of each command.
    pub fn race(&self, lines: [&str; 2]) -> [f64; 2] {
        self.race_with_peaks(lines).map(|(seconds, _)| seconds)
    }

    /// The median seconds and the peak memory of each command. They take turns, so that a busy
    /// spell slows both.
    pub fn race_with_peaks(&self, lines: [&str; 2]) -> [(f64, String); 2] {
        let mut sides = lines.map(|line| (vec![self.time(&self.metered(line))], self.peak()));
        for _ in 1..MOST_RUNS {
            for (line, (times, _)) in lines.iter().zip(&mut sides) {
                if times.iter().sum::<f64>() < ENOUGH_SECONDS {
                    times.push(self.time(line));
                }
            }
        }
        sides.map(|(mut times, peak)| {
            times.sort_by(f64::total_cmp);
            (times[(times.len() - 1) / 2], peak)
        })
    }

    /// `line`, made to note its peak resident size for [`Self::peak`] if GNU time is installed.
    pub fn metered(&self, line: &str) -> String {
        let has_meter = self.command("env time -f %M true").output().unwrap().status.success();
        if has_meter {
            format!("env time -f %M -o peak sh -c '{}'", line.replace('\'', r"'\''"))
        } else {
            line.to_owned()
        }
    }

    pub fn peak(&self) -> String {
        let kibibytes = std::fs::read_to_string(self.0.join("peak"))
            .ok()
            .and_then(|text| text.trim().parse::<f64>().ok());
        kibibytes.map_or("-".to_owned(), |size| format!("{:.0} MB", size * 1.024e-3))
    }
}

/// inferno drops a sample that has no frames, which a recording has now and then.
pub const KEEP_EMPTY_STACKS: &str =
    r#"awk 'heading && !NF { print "\t0 [unknown] ([unknown])" } { heading = /^[^\t]/; print }'"#;

/// The total of folded stacks, a flame graph, a callgrind file or a bare number.
pub fn total(output: &str) -> u64 {
    let number_after = |mark: &str| {
        let digits = output.split_once(mark)?.1.split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse().ok()
    };
    let sum_of_lines = || {
        output.lines().map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    };
    // inferno states its total, and our first bar is the root.
    number_after("total_samples=\"")
        .or_else(|| number_after("fg:w=\""))
        .or_else(|| number_after("\nsummary: "))
        .unwrap_or_else(sum_of_lines)
}
