use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "guider",
    summary: "",
    page: include_str!("../../formats/guider.md"),
    keeps: &[],
    reader: None,
};
