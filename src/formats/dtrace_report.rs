use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "dtrace-report",
    summary: "",
    page: include_str!("../../formats/dtrace-report.md"),
    keeps: &[],
    reader: None,
};
