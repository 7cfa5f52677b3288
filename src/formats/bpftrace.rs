use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "bpftrace",
    summary: "",
    page: include_str!("../../formats/bpftrace.md"),
    keeps: &[],
    reader: None,
};
