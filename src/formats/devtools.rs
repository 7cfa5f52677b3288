use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "devtools",
    summary: "",
    page: include_str!("../../formats/devtools.md"),
    keeps: &[],
    reader: None,
};
