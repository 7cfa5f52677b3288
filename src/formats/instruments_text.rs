use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "instruments-text",
    summary: "",
    page: include_str!("../../formats/instruments-text.md"),
    keeps: &[],
    reader: None,
};
