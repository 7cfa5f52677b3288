//! What must hold for every entry of the registry.

use profconv::{Format, OutputFormat, Profile, ReadOptions};

use crate::support::{golden_inputs, run};

#[test]
fn every_reader_has_a_golden_case() {
    let inputs = golden_inputs();
    let lacks_case = |format: &&Format| inputs.iter().all(|input| input.format != format.name());
    let readers = Format::all().filter(|format| format.is_readable());
    assert_eq!(readers.filter(lacks_case).map(Format::name).collect::<Vec<_>>(), [""; 0]);
}

/// Detection refuses a tie, so a file that two readers claim equally fails here.
#[test]
fn every_golden_case_has_one_surest_reader() {
    for input in golden_inputs() {
        let profile = profconv::read_bytes(&input.bytes);
        let profile = profile.unwrap_or_else(|error| panic!("{}: {error}", input.path.display()));
        assert_eq!(profile.formats(), [&input.format], "{}", input.path.display());
    }
}

#[test]
fn a_file_that_two_readers_claim_equally_is_refused() {
    let both =
        r#"{"$schema":"https://www.speedscope.app/file-format-schema.json","traceEvents":[]}"#;
    run(both, &["top", "-"]).fails("could be devtools or speedscope").fails("--from");
}

fn is_damaged(profile: &Profile) -> bool {
    profile.warnings().iter().any(|warning| warning.kind.is_damage())
}

/// The total in nanoseconds if it is a time, so that a change of unit does not show.
fn total(profile: &Profile, scale: Option<i64>) -> i128 {
    i128::from(profile.default_metric().total) * i128::from(scale.unwrap_or(1))
}

#[test]
fn every_golden_case_reads_back_from_every_format_that_is_read() {
    let readable = OutputFormat::ALL.iter().filter(|format| format.format().is_readable());
    for input in golden_inputs() {
        let source = ReadOptions::new().time_order(true).read_bytes(&input.bytes).unwrap();
        for &format in readable.clone() {
            let case = format!("{} through {format}", input.path.display());
            let mut bytes = Vec::new();
            profconv::write(&source, format, &mut bytes).expect(&case);
            let copy = profconv::read_bytes(&bytes).expect(&case);
            assert!(!is_damaged(&copy) || is_damaged(&source), "{case}: {:?}", copy.warnings());
            assert_eq!(copy.formats(), [format.name()], "{case}");
            let units = [&source, &copy].map(|it| it.default_metric().unit.nanoseconds());
            let scales = if units.contains(&None) { [None; 2] } else { units };
            assert_eq!(total(&copy, scales[1]), total(&source, scales[0]), "{case}");
        }
    }
}

#[test]
fn every_file_name_of_a_writer_asks_for_that_writer() {
    for &format in OutputFormat::ALL {
        for pattern in format.file_names() {
            let name = pattern.replace('*', "x");
            assert_eq!(OutputFormat::for_path(&name), Some(format), "{name}");
        }
        assert_eq!(OutputFormat::for_path(format!("x.{}", format.extension())), Some(format));
    }
}
