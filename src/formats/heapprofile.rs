use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "heapprofile",
    summary: "",
    page: include_str!("../../formats/heapprofile.md"),
    keeps: &[],
    reader: None,
};
