use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "xctrace",
    summary: "",
    page: include_str!("../../formats/xctrace.md"),
    keeps: &[],
    reader: None,
};
