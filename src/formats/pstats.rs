use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "pstats",
    summary: "",
    page: include_str!("../../formats/pstats.md"),
    keeps: &[],
    reader: None,
};
