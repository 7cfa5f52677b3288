use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "bcc",
    summary: "",
    page: include_str!("../../formats/bcc.md"),
    keeps: &[],
    reader: None,
};
