use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "hotshot",
    summary: "",
    page: include_str!("../../formats/hotshot.md"),
    keeps: &[],
    reader: None,
};
