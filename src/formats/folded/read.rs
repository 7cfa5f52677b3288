//! Reading `main;parse;lex 12`.

use super::layout::{Layout, is_caption, is_log_line, is_sentence};
use super::{is_comment, split_count};
use crate::base::error::{Error, Result};
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::input::blocks::{Block, BlockParser, read_in_parallel, whole_lines};
use crate::input::memo::Memo;
use crate::input::{lines, number};
use crate::model::labels::{NO_BREAK_SPACE, is_count};
use crate::model::{
    FrameId, Measure, Metric, MetricId, MetricSum, ProfileBuilder, StackId, Symbol, Unit,
    round_keeping_total,
};

/// Fractions of a count are summed in billionths.
const FRACTION_DIGITS: i32 = 9;
const ONE: i128 = 10_i128.pow(FRACTION_DIGITS as u32);

const LONGEST_SENTENCE: usize = 200;

/// One column of counts.
#[derive(Clone, Copy)]
struct Column {
    whole: MetricId,
    /// Exists only until the fractions are rounded.
    fraction: MetricId,
}

#[derive(Clone)]
struct Parser {
    banner_end: u64,
    /// From the last field of a line backwards.
    columns: Vec<Column>,
    stacks: Memo<StackId>,
    frames: Memo<FrameId>,
    values: Vec<(MetricId, i64)>,
}

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let layout = Layout::of(&input.probe()?);
    let (name, unit) = layout.metric.unwrap_or((Metric::SAMPLES, Unit::Count));
    let names: &[&str] = if layout.is_differential { &["after", "before"] } else { &[name] };
    let column = |name: &&str| Column {
        whole: profile.metric(name, unit),
        fraction: profile.metric(&format!("fractions of {name}"), unit),
    };
    let columns: Vec<Column> = names.iter().map(column).collect();
    profile.about().has_labels_only = true;
    profile.about().has_no_unit = layout.metric.is_none();
    let (stacks, frames, values) = Default::default();
    let parser =
        Parser { banner_end: layout.banner_end, columns: columns.clone(), stacks, frames, values };
    read_in_parallel(input, parser, profile)?;
    profile.settle_strays();

    if layout.is_differential {
        profile.warn(Warning::note(
            "each line has two counts; they are the metrics `before` and `after`",
        ));
    }
    if columns.iter().any(|column| profile.so_far().metrics[column.fraction].total > 0) {
        round_fractions(profile, &columns)?;
    }
    let keep = |(name, column): (&&str, &Column)| MetricSum {
        metric: Metric::new(name, unit, Measure::Unstated),
        sources: vec![column.whole],
    };
    profile.redefine_metrics(&names.iter().zip(&columns).map(keep).collect::<Vec<_>>())
}

fn round_fractions(builder: &mut ProfileBuilder, columns: &[Column]) -> Result<()> {
    // Ties go to the earlier row, so the rows must first be in an order that is the input's alone.
    let sorted = std::mem::take(builder).finish()?;
    *builder = ProfileBuilder::like(&sorted);
    let translation = builder.translate(&sorted);
    let stacks = builder.copy_stacks(&sorted, &translation);
    for column in columns {
        let value = |row, metric| i128::from(sorted.samples.value(row, metric));
        let rows = || sorted.samples.rows();
        let exact: Vec<i128> = rows()
            .map(|(row, _)| value(row, column.whole) * ONE + value(row, column.fraction))
            .collect();
        for ((_, key), count) in rows().zip(round_keeping_total(&exact, ONE)) {
            builder.add(stacks[key.stack], &[(column.whole, count)])?;
        }
    }
    Ok(())
}

impl BlockParser for Parser {
    fn whole_records(&self, text: &[u8]) -> usize {
        whole_lines(text)
    }

    fn parse(&mut self, block: &Block<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        for raw in lines::split(block.bytes) {
            let line = raw.trim_ascii_end();
            if line.is_empty() || is_comment(line) {
                continue;
            }
            let in_banner =
                block.offset + ((block.offset_of(line) + line.len()) as u64) < self.banner_end;
            let at_line = |error: Error| error.at(block.position_of(line));
            if in_banner || !self.add_line(line, block, profile).map_err(at_line)? {
                profile.note_stray(
                    block.bad_line(raw, "skipped a line that is not a stack and a count"),
                );
            } else {
                profile.note_record();
            }
        }
        Ok(())
    }
}

impl Parser {
    /// False if the line is no stack.
    fn add_line(
        &mut self,
        line: &[u8],
        block: &Block<'_>,
        profile: &mut ProfileBuilder,
    ) -> Result<bool> {
        let mut text = line;
        self.values.clear();
        for column in &self.columns {
            let Some((rest, count)) = split_count(text) else { return Ok(false) };
            text = rest;
            if let Some(count) = number::weight(count)? {
                self.values.push((column.whole, count));
                continue;
            }
            let exact = number::shifted(count, FRACTION_DIGITS).ok_or_else(Error::overflow)?;
            let whole = i64::try_from(exact / ONE).map_err(|_| Error::overflow())?;
            self.values.extend([(column.whole, whole), (column.fraction, (exact % ONE) as i64)]);
            if exact % ONE != 0 {
                let message = "rounded a fractional count, so that the total holds";
                profile.warn(Warning::repaired(message).at(block.position_of(line)));
            }
        }
        if text.len() < LONGEST_SENTENCE && !text.contains(&b';') {
            if is_caption(text) {
                return Ok(false);
            }
            let spaces = text.iter().filter(|&&byte| byte == b' ').count();
            if is_log_line(text) || spaces > 1 && is_sentence(text) {
                profile.warn(
                    Warning::note("counted a line that reads like a sentence")
                        .at(block.position_of(line)),
                );
            }
        }
        crate::base::limits::STACK_DEPTH.check(if text.len() > 1 << 20 {
            memchr::memchr_iter(b';', text).count()
        } else {
            0
        })?;
        let stack = self.stacks.get_or_insert_with(text, || {
            let labels = bstr::ByteSlice::split_str(text, ";").filter(|label| !label.is_empty());
            labels.fold(StackId::ROOT, |stack, label| {
                let frame = self.frames.get_or_insert_with(label, || frame(label, profile));
                profile.stack(stack, frame)
            })
        });
        profile.add(stack, &self.values)?;
        Ok(true)
    }
}

fn frame(label: &[u8], profile: &mut ProfileBuilder) -> FrameId {
    let mut label = String::from_utf8_lossy(label);
    if let Some((name, number)) = label.rsplit_once(NO_BREAK_SPACE)
        && is_count(number.as_bytes())
    {
        label = format!("{name} {number}").into();
    }
    profile.frame(Symbol::as_written(&label))
}
