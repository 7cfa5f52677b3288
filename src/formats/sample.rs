use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "sample",
    summary: "",
    page: include_str!("../../formats/sample.md"),
    keeps: &[],
    reader: None,
};
