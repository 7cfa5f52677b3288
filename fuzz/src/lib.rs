//! What every fuzz target does: read, write every format, and check that no weight went missing.

use std::io::{Cursor, sink};
use std::num::NonZeroUsize;

use profconv::{Format, OutputFormat, Profile, ReadOptions};

/// Reads `bytes` as the named format, or as whatever they are detected to be.
pub fn convert(bytes: &[u8], format: Option<&str>) {
    // That format starts another program.
    if bytes.starts_with(b"PERFILE2")
        || bytes.starts_with(b"2ELIFREP")
        || bytes.starts_with(b"PERFFILE")
    {
        return;
    }
    let mut options = ReadOptions::new().time_order(true).jobs(NonZeroUsize::MIN);
    if let Some(name) = format {
        options = options.format(Format::named(name).expect("a target names a format"));
    }
    let read = |options: ReadOptions| options.read_from(Cursor::new(bytes.to_vec()), "input");
    let Ok(profile) = read(options.clone()) else { return };

    let small_blocks =
        read(options.block_size(NonZeroUsize::new(48).unwrap())).expect("it was read in one block");
    let stacks = folded(&profile);
    assert_eq!(stacks, folded(&small_blocks), "the size of a block changed the result");
    if let Some(stacks) = stacks {
        let weight = |line: &str| line.rsplit(' ').next().unwrap().parse::<i64>().unwrap();
        assert_eq!(stacks.lines().map(weight).sum::<i64>(), profile.default_metric().total);
    }
    // One other writer a run keeps the runs quick. An error is a fair answer; a panic is not.
    let format = OutputFormat::ALL[bytes.len() % OutputFormat::ALL.len()];
    drop(profconv::write(&profile, format, sink()));
    profile.functions().for_each(drop);
}

fn folded(profile: &Profile) -> Option<String> {
    let mut text = Vec::new();
    profconv::write(profile, OutputFormat::Folded, &mut text).ok()?;
    Some(String::from_utf8(text).expect("folded output is UTF-8"))
}
