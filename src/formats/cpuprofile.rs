use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "cpuprofile",
    summary: "",
    page: include_str!("../../formats/cpuprofile.md"),
    keeps: &[],
    reader: None,
};
