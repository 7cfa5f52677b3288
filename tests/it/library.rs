//! Errors and warnings as data.

use profconv::{ErrorKind, Position, ReadOptions, WarningKind};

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
    let profile = ReadOptions::new().read_from(text, "p").unwrap();
    let [warning] = profile.warnings() else { panic!("{:?}", profile.warnings()) };
    assert_eq!(
        (warning.kind, warning.count, warning.position),
        (WarningKind::Skipped, 2, Some(Position::Line(2)))
    );
    assert_eq!(
        ReadOptions::new().strict(true).read_from(text, "p").unwrap_err().kind(),
        ErrorKind::Strict
    );
}
