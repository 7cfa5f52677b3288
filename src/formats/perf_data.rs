use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "perf-data",
    summary: "",
    page: include_str!("../../formats/perf-data.md"),
    keeps: &[],
    reader: None,
};
