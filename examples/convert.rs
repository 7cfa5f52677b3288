//! Converts a profile without its idle time: `cargo run --example convert -- IN OUT`.

use std::fs::File;

use profconv::{OutputFormat, Transform};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: convert IN OUT".into());
    };
    let format = OutputFormat::for_path(output).ok_or("the output's name gives no format")?;
    let profile = profconv::read(input)?.apply(&Transform::NoIdle)?;
    let losses = profconv::write(&profile, format, File::create(output)?)?;
    for warning in profile.warnings().iter().chain(&losses) {
        eprintln!("warning: {warning}");
    }
    Ok(())
}
