use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "trace-event",
    summary: "",
    page: include_str!("../../formats/trace-event.md"),
    keeps: &[],
    reader: None,
};
