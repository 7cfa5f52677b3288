//! The markup above the bars: title, facts, caveats, legend and buttons.

use quick_xml::escape::partial_escape;

use super::draw::{MARGIN, Picture};
use crate::base::text::printable;
use crate::base::warning::WarningKind;
use crate::formats::shared::heading::{CAVEAT_START, share, wrap};

const TITLE_BASELINE: usize = 26;
const LINE_HEIGHT: usize = 17;
/// The mean width of a character, in the widest of the usual sans-serif fonts.
const TEXT_CHARACTER: f64 = 6.6;
const TITLE_CHARACTER: f64 = 10.6;

/// The top of a picture, laid out from the title down.
pub(super) struct Banner {
    pub(super) markup: String,
    /// The baseline of the last line.
    baseline: usize,
    /// The room between the margins, in pixels.
    width: f64,
}

impl Banner {
    pub(super) fn new(picture: &Picture<'_>, width: f64) -> Self {
        let mut banner = Self { markup: String::new(), baseline: TITLE_BASELINE, width };
        banner.add_title(&printable(&picture.title));
        banner.add_paragraph("facts", &picture.heading.facts.join(" · "));
        for caveat in &picture.heading.caveats {
            let class = match caveat.kind {
                WarningKind::Note => "caveat note",
                WarningKind::Estimated => "caveat estimate",
                _ => "caveat damage",
            };
            banner.add_paragraph(class, &format!("{CAVEAT_START}{}", caveat.text));
        }
        banner.add_key(picture);
        banner
    }

    pub(super) fn height(&self) -> usize {
        self.baseline + 10
    }

    fn add_title(&mut self, title: &str) {
        let lines = wrap(title, (self.width / TITLE_CHARACTER) as usize);
        for (at, line) in lines.iter().enumerate() {
            self.baseline += if at == 0 { 0 } else { LINE_HEIGHT + 4 };
            self.add_line("title", line);
        }
        self.baseline += 3;
    }

    fn add_paragraph(&mut self, class: &str, text: &str) {
        self.markup += &format!("<g class=\"{class}\">");
        for line in wrap(text, (self.width / TEXT_CHARACTER) as usize) {
            self.baseline += LINE_HEIGHT;
            self.add_line("line", &line);
        }
        self.markup += "</g>\n";
    }

    fn add_line(&mut self, class: &str, text: &str) {
        let text = partial_escape(text);
        let y = self.baseline;
        self.markup += &format!("<text class=\"{class}\" x=\"{MARGIN}\" y=\"{y}\">{text}</text>");
    }

    /// The legend, in whose place the script shows the bar under the pointer, and the buttons.
    fn add_key(&mut self, picture: &Picture<'_>) {
        self.baseline += LINE_HEIGHT + 4;
        self.markup += "<g id=\"legend\">";
        let mut x = 0.0;
        for (color, text) in picture.faces.legend() {
            let (left, y) = self.place(&mut x, text.len() + 5);
            let top = y - 10;
            self.markup += &format!(
                "<rect x=\"{left:.0}\" y=\"{top}\" width=\"11\" height=\"11\" fill=\"{color}\"/>\
                 <text x=\"{:.0}\" y=\"{y}\">{text}</text>",
                left + 15.0
            );
        }
        let rows = &picture.rows;
        if rows.hidden > 0 {
            let share = share(rows.hidden_weight, picture.metric.total);
            let text = format!("{} deeper rows ({share}) are folded away", rows.hidden);
            let (left, y) = self.place(&mut x, text.len());
            self.markup += &format!("<text id=\"deeper\" x=\"{left:.0}\" y=\"{y}\">{text}</text>");
        }
        let y = self.baseline;
        self.markup += &format!(
            "</g>\n<text id=\"details\" x=\"{MARGIN}\" y=\"{y}\"/>\n\
             <text id=\"buttons\" y=\"{y}\" text-anchor=\"end\"/>\n"
        );
    }

    /// Where an entry of the legend goes. It starts a new line if this one is full.
    fn place(&mut self, x: &mut f64, columns: usize) -> (f64, usize) {
        let length = columns as f64 * TEXT_CHARACTER;
        if *x > 0.0 && *x + length > self.width {
            *x = 0.0;
            self.baseline += LINE_HEIGHT;
        }
        *x += length;
        (MARGIN + *x - length, self.baseline)
    }
}
