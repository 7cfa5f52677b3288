//! The fuzz target: read, write, and check that no weight went missing.
//!
//! `FORMAT` in the environment names any reader of the registry. Without it, detection picks one.
//! With `FORMAT=symbols` the input is no profile, but each file that a recording gets names from.
#![no_main]

use std::io::sink;
use std::num::NonZeroUsize;
use std::sync::LazyLock;

use profconv::{Format, OutputFormat, Profile, ReadOptions, Tolerance};

static FORMAT: LazyLock<Option<&Format>> = LazyLock::new(|| {
    let name = std::env::var("FORMAT").ok().filter(|name| name != "detect")?;
    Some(Format::named(&name).expect("FORMAT names a format"))
});

static IS_SYMBOLS: LazyLock<bool> =
    LazyLock::new(|| std::env::var("FORMAT").is_ok_and(|name| name == "symbols"));

libfuzzer_sys::fuzz_target!(|bytes| if *IS_SYMBOLS { symbolize(bytes) } else { convert(bytes) });

fn symbolize(bytes: &[u8]) {
    let root = std::env::temp_dir().join(format!("profconv-fuzz-{}", std::process::id()));
    for name in ["srv/chain", "srv/jit-7.dump", "tmp/perf-7.map", "kallsyms"] {
        std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        std::fs::write(root.join(name), bytes).unwrap();
    }
    let options =
        ReadOptions::new().symfs(&root).kallsyms(root.join("kallsyms")).jobs(NonZeroUsize::MIN);
    let profile = options.read_bytes(include_bytes!("../../tests/binaries/everything.data"));
    assert_eq!(profile.expect("the recording is whole").default_metric().total, 2);
    std::fs::remove_dir_all(root).unwrap();
}

fn convert(bytes: &[u8]) {
    let mut options =
        ReadOptions::new().time_order(true).tolerance(Tolerance::Salvage).jobs(NonZeroUsize::MIN);
    if let Some(format) = *FORMAT {
        options = options.format(format);
    }
    let read = |options: ReadOptions| options.read_bytes(bytes);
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
