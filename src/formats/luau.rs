use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "luau",
    summary: "",
    page: include_str!("../../formats/luau.md"),
    keeps: &[],
    reader: None,
};
