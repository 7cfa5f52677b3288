use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "perf",
    summary: "",
    page: include_str!("../../formats/perf.md"),
    keeps: &[],
    reader: None,
};
