use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "stackprof",
    summary: "",
    page: include_str!("../../formats/stackprof.md"),
    keeps: &[],
    reader: None,
};
