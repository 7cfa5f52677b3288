//! Reading `main;parse;lex 12`, on all cores.

use bstr::ByteSlice;

use super::fractions::{self, Column};
use super::layout::Layout;
use super::line::{self, has_several_frames, is_comment, is_stack, split_count};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::api::Context;
use crate::input::blocks::{Block, BlockParser, read_in_parallel, whole_lines};
use crate::input::memo::Memo;
use crate::input::{lines, log_prefix};
use crate::model::{FrameId, Measure, Metric, MetricId, MetricSum, ProfileBuilder, StackId, Unit};

#[derive(Clone, Default)]
struct Parser {
    /// From the last field of a line backwards.
    columns: Vec<Column>,
    /// What the text before the counts means. It is `None` for text that is no stack.
    stacks: Memo<Option<StackId>>,
    frames: Memo<FrameId>,
    /// The counts of the line being read.
    values: Vec<(MetricId, i64)>,
}

pub(super) fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let layout = Layout::of(&input.probe()?);
    profile.about().has_labels_only = true;
    profile.about().has_no_unit = layout.metric.is_none();
    let unstated = |name| Metric::new(name, Unit::Count, Measure::Unstated);
    let mut metrics = if layout.is_differential {
        vec![unstated("after"), unstated("before")]
    } else {
        vec![layout.metric.unwrap_or_else(|| unstated(Metric::SAMPLES))]
    };
    let columns: Vec<Column> = metrics.iter().map(|metric| Column::new(metric, profile)).collect();
    read_in_parallel(input, Parser { columns: columns.clone(), ..Parser::default() }, profile)?;

    if layout.is_differential {
        let message = "each line has two counts; they are the metrics `before` and `after`";
        profile.warn(Warning::note(message));
    }
    fractions::settle(&columns, &mut metrics, profile)?;
    let keep =
        |(metric, column): (Metric, Column)| MetricSum { metric, sources: vec![column.whole] };
    profile.redefine_metrics(&metrics.into_iter().zip(columns).map(keep).collect::<Vec<_>>())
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
            if self.add_line(line, profile).map_err(|error| error.at(block.position_of(line)))? {
                profile.note_record();
            } else if has_several_frames(line) && !log_prefix::is_prompt(line)
                || lines::is_binary(line)
            {
                profile.warn(broken_stack(raw, block));
            } else {
                profile.note_stray(
                    block.bad_line(raw, "skipped a line that is not a stack and a count"),
                );
            }
        }
        Ok(())
    }
}

impl Parser {
    /// False if the line is no stack.
    fn add_line(&mut self, line: &[u8], profile: &mut ProfileBuilder) -> Result<bool> {
        let mut text = line;
        self.values.clear();
        for column in &self.columns {
            let Some((rest, count)) = split_count(text) else { return Ok(false) };
            column.parse(count, &mut self.values)?;
            text = rest;
        }
        let stack = self.stacks.get_or_insert_with(text, || {
            is_stack(text).then(|| intern_stack(text, &mut self.frames, profile))
        });
        let Some(stack) = stack else { return Ok(false) };
        // The builder finds too deep a stack only at the end, when its line is no longer known.
        if text.len() as u64 > limits::STACK_DEPTH.most {
            limits::STACK_DEPTH.check(labels(text).count())?;
        }
        profile.add(stack, &self.values)?;
        Ok(true)
    }
}

/// The warning for frames with no count after them, whose weight is missing wherever they are.
fn broken_stack(line: &[u8], block: &Block<'_>) -> Warning {
    // An editor adds a line feed to a file that is cut. `4,000` is whole, and is no count.
    let is_cut =
        block.is_last_line(line) && !line.trim_ascii_end().last().is_some_and(u8::is_ascii_digit);
    if is_cut {
        Warning::cut_off("skipped the last record, which is cut off").at(block.position_of(line))
    } else {
        block.bad_line(line, "skipped a stack whose count is unreadable")
    }
}

fn labels(stack: &[u8]) -> impl Iterator<Item = &[u8]> {
    stack.split_str(";").filter(|label| !label.is_empty())
}

fn intern_stack(text: &[u8], frames: &mut Memo<FrameId>, profile: &mut ProfileBuilder) -> StackId {
    let mut stack = StackId::ROOT;
    for label in labels(text) {
        let frame = frames.get_or_insert_with(label, || line::frame(label, profile));
        stack = profile.stack(stack, frame);
    }
    stack
}
