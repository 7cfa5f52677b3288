use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "dtrace-flow",
    summary: "",
    page: include_str!("../../formats/dtrace-flow.md"),
    keeps: &[],
    reader: None,
};
