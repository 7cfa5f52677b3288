//! Errors and warnings as data.

use profconv::{
    ErrorKind, Position, ProfileBuilder, ReadOptions, StackId, ThreadId, Unit, WarningKind,
};

#[test]
fn an_error_has_a_kind_a_file_and_a_position() {
    let error = ReadOptions::new().read_from(&b"{\"nodes\":\n[}"[..], "p.json").unwrap_err();
    assert_eq!(
        (error.kind(), error.file(), error.position()),
        (ErrorKind::Malformed, Some("p.json".as_ref()), Some(Position::LineColumn(2, 2)))
    );
    assert_eq!(
        profconv::read("absent").unwrap_err().kind(),
        ErrorKind::Io(std::io::ErrorKind::NotFound)
    );
}

#[test]
fn a_warning_has_a_kind_a_count_and_a_position() {
    let text = &b"a;b 1\nbad\nworse\na;c 2\n"[..];
    let profile =
        ReadOptions::new().tolerance(profconv::Tolerance::Salvage).read_bytes(text).unwrap();
    let [warning] = profile.warnings() else { panic!("{:?}", profile.warnings()) };
    assert_eq!(
        (warning.kind, warning.count, warning.position),
        (WarningKind::Skipped, 2, Some(Position::Line(2)))
    );
    assert_eq!(
        ReadOptions::new()
            .tolerance(profconv::Tolerance::Strict)
            .read_from(text, "p")
            .unwrap_err()
            .kind(),
        ErrorKind::Strict
    );
}

#[test]
fn ids_that_a_builder_never_gave_are_errors() {
    let (mut builder, thread) = (ProfileBuilder::new(), ThreadId::default());
    let error = builder.add_sample(StackId::ROOT, thread, &[(Default::default(), 1)]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);

    let (time, stack) =
        (builder.metric("time", Unit::Count), builder.stack(StackId::ROOT, Default::default()));
    builder.add_sample(stack, thread, &[(time, 1)]).unwrap();
    assert_eq!(builder.finish().unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn a_merger_that_overflowed_gives_no_partial_sum() {
    let weighing = |weight: i64| {
        ReadOptions::new().read_from(std::io::Cursor::new(format!("m;f {weight}\n")), "in").unwrap()
    };
    let mut merger = profconv::Merger::new();
    merger.add(weighing(i64::MAX)).unwrap();
    assert_eq!(merger.add(weighing(1)).unwrap_err().kind(), ErrorKind::Limit);
    assert!(merger.add(weighing(1)).is_err() && merger.finish().is_err());
}

#[test]
fn a_file_counts_towards_the_limit_for_each_function_in_it() {
    let (mut builder, file) = (profconv::ProfileBuilder::new(), "p".repeat(16 << 20));
    builder.metric("samples", profconv::Unit::Count);
    for line in 1..=65 {
        builder.frame(profconv::Symbol::script("f", &file, line));
    }
    assert!(builder.finish().unwrap_err().to_string().contains("bytes of names"));
}
