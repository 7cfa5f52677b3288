use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "firefox",
    summary: "",
    page: include_str!("../../formats/firefox.md"),
    keeps: &[],
    reader: None,
};
