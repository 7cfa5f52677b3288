//! The file around the data: the viewer's markup, style and script, and the block that holds the
//! data as gzip in base64. No text of a profile but its title is ever written as markup.

use std::io::{BufWriter, Read, Write};
use std::sync::LazyLock;

use bstr::ByteSlice;
use data_encoding::BASE64;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use quick_xml::escape::escape;
use sha2::{Digest, Sha256};

use super::schema::{Data, VERSION};
use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::base::text::printable;

/// The mark by which a report is known.
pub(super) const GENERATOR: &str = r#"<meta name="generator" content="profconv">"#;
/// The version follows it, then `">`, the data, and `</script>`.
const DATA_START: &str =
    r#"<script id="profconv-data" type="application/octet-stream" data-version=""#;

/// The three bytes of `"",` become a `String` of 24, and the JSON is held beside it.
const HELD_PER_JSON_BYTE: usize = 9;

macro_rules! web_files {
    ($($name:literal)*) => { &[$(include_str!(concat!("../../../web/", $name))),*] };
}

const BODY: &str = include_str!("../../../web/page.html");
const STYLES: &[&str] = web_files!("theme.css" "page.css" "tables.css" "overlays.css");
/// They become one script, so no two may declare the same name, and `main.js` comes last.
const MODULES: &[&str] = web_files!(
    "activity.js" "amounts.js" "call-tree.js" "cells.js" "chooser.js" "columns.js" "costs.js"
    "data.js" "details.js" "dom.js" "figures.js" "flame-graph.js" "flame-layout.js"
    "flame-paint.js" "flame-tree.js" "header.js" "keys.js" "legend.js" "memo.js" "palette.js"
    "report.js" "search.js" "selection.js" "table.js" "timeline.js" "toolbar.js" "tooltip.js"
    "view.js" "main.js"
);

/// The parts that are the same in every report.
struct Viewer {
    style: String,
    script: String,
    /// The Content-Security-Policy, which allows that style and that script, and no request.
    policy: String,
}

static VIEWER: LazyLock<Viewer> = LazyLock::new(|| {
    let style = joined(STYLES.iter().flat_map(|sheet| sheet.lines()));
    let script = joined(MODULES.iter().flat_map(|module| lines_without_imports(module)));
    let policy = format!(
        "default-src 'none'; script-src '{}'; style-src '{}'; img-src data:; \
         base-uri 'none'; form-action 'none'",
        hash_source(&script),
        hash_source(&style)
    );
    Viewer { style, script, policy }
});

/// Writes the whole file. The script comes before the data, so a file that is cut off says so.
pub(super) fn write(data: &Data, out: &mut dyn Write) -> Result<()> {
    let title = escape(printable(&data.title));
    let Viewer { style, script, policy } = &*VIEWER;
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
{GENERATOR}
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} - profconv</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<script type="module">{script}</script>
</head>
<body>
{BODY}{DATA_START}{VERSION}">{}</script>
</body>
</html>
"#,
        BASE64.encode(&compressed(data)?)
    )?;
    Ok(())
}

fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// A browser loads no module from a `file:` address, so the page has them all in one scope.
fn lines_without_imports(module: &str) -> impl Iterator<Item = &str> {
    let mut is_in_import = false;
    module.lines().filter(move |line| {
        let is_import = is_in_import || line.starts_with("import ");
        is_in_import = is_import && !line.ends_with(';');
        !is_import
    })
}

/// The term by which a Content-Security-Policy allows exactly this inline text.
fn hash_source(text: &str) -> String {
    format!("sha256-{}", BASE64.encode(&Sha256::digest(text)))
}

fn compressed(data: &Data) -> std::io::Result<Vec<u8>> {
    let mut json = BufWriter::new(GzEncoder::new(Vec::new(), Compression::default()));
    serde_json::to_writer(&mut json, data)?;
    json.into_inner()?.finish()
}

/// Takes the data out of a report.
pub(super) fn read(file: &[u8], budget: &Budget) -> Result<Data> {
    let cut_off = || {
        Error::malformed("the report is cut off before the end of its data")
            .at(Position::Byte(file.len() as u64))
    };
    let (before, block) = file.split_once_str(DATA_START).ok_or_else(cut_off)?;
    let (version, block) = block.split_once_str("\">").ok_or_else(cut_off)?;
    let (base64, after) = block.split_once_str("</script>").ok_or_else(cut_off)?;
    let position = Position::Byte(before.len() as u64);
    if version != VERSION.as_bytes() {
        let cause = format!(
            "the report's data is version {}, which needs a newer profconv",
            printable(&version.to_str_lossy())
        );
        return Err(Error::unsupported(cause).at(position));
    }
    if after.contains_str(DATA_START) {
        return Err(Error::unsupported("the file holds several reports; give each as a file"));
    }
    decoded(base64, budget).map_err(|error| error.at(position))
}

fn decoded(base64: &[u8], budget: &Budget) -> Result<Data> {
    let base64: Vec<u8> = base64.iter().copied().filter(|it| !it.is_ascii_whitespace()).collect();
    let gzip = BASE64.decode(&base64).map_err(damaged)?;
    let mut json = Vec::new();
    let mut decoder = GzDecoder::new(&gzip[..]);
    while let more @ 1.. = decoder.by_ref().take(1 << 20).read_to_end(&mut json).map_err(damaged)? {
        budget.hold(more * HELD_PER_JSON_BYTE)?;
    }
    serde_json::from_slice(&json).map_err(damaged)
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::malformed(format!("the report's data is damaged: {cause}"))
}
