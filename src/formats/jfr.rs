use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "jfr",
    summary: "",
    page: include_str!("../../formats/jfr.md"),
    keeps: &[],
    reader: None,
};
