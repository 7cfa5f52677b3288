use super::Format;

// Not written yet.
pub(super) const FORMAT: Format = Format {
    name: "pprof",
    summary: "",
    page: include_str!("../../../formats/pprof.md"),
    keeps: &[],
    reader: None,
};

pub(crate) fn write(_: &mut crate::output::Job<'_>) -> crate::Result<()> {
    Err(crate::Error::unsupported("not written yet"))
}
