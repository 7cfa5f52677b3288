use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "dtrace",
    summary: "",
    page: include_str!("../../formats/dtrace.md"),
    keeps: &[],
    reader: None,
};
