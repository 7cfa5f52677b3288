//! Prints the hottest functions of a profile, and the weight of each thread:
//! `cargo run --example hottest -- IN`.

use std::collections::BTreeMap;

use profconv::{Top, TopOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: hottest IN")?;
    let profile = profconv::read_bytes(&std::fs::read(path)?)?;
    println!("{}", profile.summary());

    let mut options = TopOptions::default();
    options.limit = 5;
    for (function, cost) in Top::new(&profile, &options)?.functions() {
        println!("{:>12} {}", cost.own.unwrap_or(0), function.name);
    }

    let mut threads = BTreeMap::<&str, i64>::new();
    for sample in profile.samples() {
        *threads.entry(&sample.thread().name).or_default() += sample.weight();
    }
    println!("{threads:?}");
    Ok(())
}
