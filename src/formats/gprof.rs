use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "gprof",
    summary: "",
    page: include_str!("../../formats/gprof.md"),
    keeps: &[],
    reader: None,
};
