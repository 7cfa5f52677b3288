use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "gperftools",
    summary: "",
    page: include_str!("../../formats/gperftools.md"),
    keeps: &[],
    reader: None,
};
