//! What a batch says of its inputs: warnings, errors, counts, and the same as JSON.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use profconv::{FileOutcome, InputFile, Warning, printable};
use serde_json::{Value, json};

use super::Outcome;
use super::console::{self, Console};

/// The result of one input that was converted.
pub(super) struct Converted {
    pub(super) outputs: Vec<PathBuf>,
    pub(super) warnings: Vec<Warning>,
}

pub(super) fn print(
    inputs: &[InputFile],
    outcomes: Vec<FileOutcome<Converted>>,
    folder: &Path,
    as_json: bool,
    console: &Console,
) -> Result<Outcome> {
    let entries: Vec<Value> = inputs.iter().zip(&outcomes).filter(|_| as_json).map(entry).collect();
    let mut converted = 0;
    let mut skipped = 0;
    let mut warnings = Vec::new();
    let mut errors = Vec::new();
    for outcome in outcomes {
        match outcome {
            FileOutcome::Done(done) => {
                converted += 1;
                warnings.extend(done.warnings);
            }
            FileOutcome::Skipped(warning) => {
                skipped += 1;
                warnings.extend(warning);
            }
            FileOutcome::Failed(error) => errors.push(error),
        }
    }
    console.warn(&with_each_note_once(warnings));
    let failed = errors.len();
    errors.into_iter().for_each(|error| console::error(&error.into()));
    if as_json {
        let report = json!({"converted": converted, "failed": failed, "skipped": skipped, "inputs": entries});
        super::print(format!("{report:#}\n"))?;
    }
    if converted + failed == 0 {
        bail!("there is no profile among the inputs");
    }
    let counts = format!("{converted} converted, {failed} failed, {skipped} skipped");
    console.say(&format!("{counts} -> {}", folder.display()));
    Ok(if failed == 0 { Outcome::Done } else { Outcome::Failed })
}

fn entry((input, outcome): (&InputFile, &FileOutcome<Converted>)) -> Value {
    let text = |path: &Path| printable(&path.to_string_lossy()).into_owned();
    let mut entry = json!({"input": text(input.path()), "outputs": [], "warnings": []});
    match outcome {
        FileOutcome::Done(done) => {
            entry["status"] = "converted".into();
            entry["outputs"] = done.outputs.iter().map(|path| text(path)).collect();
            entry["warnings"] = json!(done.warnings);
        }
        FileOutcome::Skipped(warning) => {
            entry["status"] = "skipped".into();
            entry["warnings"] = json!(warning.as_slice());
        }
        FileOutcome::Failed(error) => {
            entry["status"] = "failed".into();
            entry["error"] = printable(&error.to_string()).into();
        }
    }
    entry
}

/// Damage is told file by file. A note that holds for several files is told of the first.
fn with_each_note_once(warnings: Vec<Warning>) -> Vec<Warning> {
    let mut told: Vec<(Warning, usize)> = Vec::new();
    let mut places: HashMap<String, usize> = HashMap::new();
    for warning in warnings {
        match places.get(&*warning.message) {
            Some(&at) => told[at].1 += 1,
            None => {
                if !warning.kind.is_damage() {
                    places.insert(warning.message.to_string(), told.len());
                }
                told.push((warning, 0));
            }
        }
    }
    let name_the_others = |(mut warning, others): (Warning, usize)| {
        if let Some(first) = warning.file.take_if(|_| others > 0) {
            let message = format!("{} and {others} more: {}", first.display(), warning.message);
            warning.message = message.into();
        }
        warning
    };
    told.into_iter().map(name_the_others).collect()
}
