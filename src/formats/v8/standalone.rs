//! A whole CPU profile in one object: a `.cpuprofile`, or the payload of a `CpuProfile` event.

use super::nested;
use super::node::NodeParser;
use super::recording::{Keep, Recording};
use crate::base::budget::Budget;
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::input::json::Json;
use crate::input::number;
use crate::model::ProfileBuilder;

const MICROSECOND: i128 = 1_000;
const SECOND: i128 = 1_000_000_000;

/// The members that only make sense together, which come in any order.
#[derive(Default)]
struct Members {
    samples: Numbers,
    /// In nanoseconds.
    deltas: Numbers,
    timestamps: Vec<i64>,
    /// The running line of each sample, which DevTools and we write.
    lines: Numbers,
    /// In billionths of whatever unit the file has.
    start: Option<i128>,
    end: Option<i128>,
    is_nested: bool,
    /// The tree has been read to its end.
    has_tree: bool,
}

/// Four bytes a number, with the few that need more on the side.
#[derive(Default)]
struct Numbers {
    small: Vec<i32>,
    large: Vec<i64>,
}

impl Numbers {
    /// Stands in `small` for the next number of `large`.
    const LARGE: i32 = i32::MIN;

    fn read(&mut self, json: &mut Json<'_>, shift: u32, budget: &Budget) -> Result<()> {
        json.numbers(shift, budget, |number| {
            let small = number.try_into().unwrap_or(Self::LARGE);
            self.small.push(small);
            if small == Self::LARGE {
                self.large.push(number);
            }
        })
    }

    fn truncate(&mut self, length: usize) {
        self.small.truncate(length);
    }

    fn len(&self) -> usize {
        self.small.len()
    }

    fn iter(&self) -> impl Iterator<Item = i64> {
        let mut large = self.large.iter().copied();
        self.small.iter().map(move |&small| {
            if small == Self::LARGE { large.next().unwrap_or(0) } else { small.into() }
        })
    }
}

/// Reads the object that `json` stands at. The recording is not closed yet.
pub(in crate::formats) fn read(
    json: &mut Json<'_>,
    keep: Keep,
    position: Position,
    profile: &mut ProfileBuilder,
) -> Result<Recording> {
    let mut recording = Recording::new(keep);
    let mut members = Members::default();
    match members.read(json, &mut recording, profile) {
        Err(_) if json.ended_early() && members.has_tree && members.samples.len() > 0 => {
            members.keep_whole_samples();
            let message = "the profile is cut off; every whole sample is kept";
            profile.warn(Warning::cut_off(message).at(json.position()));
        }
        outcome => outcome?,
    }
    members.add_to(&mut recording, position, profile)?;
    Ok(recording)
}

fn read_nodes(
    json: &mut Json<'_>,
    recording: &mut Recording,
    profile: &mut ProfileBuilder,
) -> Result<()> {
    let mut parser = NodeParser::default();
    json.expect(b'[')?;
    while json.next_element()? {
        let (node, frame) = json.with_record(|record| parser.parse(record, profile))?;
        recording.tree.add(&node, frame);
    }
    Ok(())
}

impl Members {
    fn read(
        &mut self,
        json: &mut Json<'_>,
        recording: &mut Recording,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let billionths =
            |json: &mut Json<'_>| json.with_record(|record| Ok(number::shifted(record.bytes, 9)));
        let mut open_objects = 1_u64;
        json.expect(b'{')?;
        while open_objects > 0 {
            match json.next_key()?.as_deref() {
                None => open_objects -= 1,
                // A member that is `null` is as good as absent.
                Some(_) if json.peek()? == Some(b'n') => json.skip()?,
                // The inspector protocol's reply, saved as it came.
                Some("result" | "profile") if json.take(b'{')? => open_objects += 1,
                Some("nodes") => {
                    read_nodes(json, recording, profile)?;
                    self.has_tree = true;
                }
                Some("head") => {
                    nested::read(json, &mut recording.tree, profile)?;
                    self.is_nested = true;
                    self.has_tree = true;
                }
                Some("samples") => self.samples.read(json, 0, profile.budget())?,
                Some("timeDeltas") => self.deltas.read(json, 3, profile.budget())?,
                Some("lines") => self.lines.read(json, 0, profile.budget())?,
                Some("timestamps") => {
                    json.numbers(3, profile.budget(), |time| self.timestamps.push(time))?
                }
                Some("startTime") => self.start = billionths(json)?,
                Some("endTime") => self.end = billionths(json)?,
                Some(_) => json.skip()?,
            }
        }
        Ok(())
    }

    /// After a cut, keeps the samples that have their times, or all if none has one.
    fn keep_whole_samples(&mut self) {
        let times = self.deltas.len().max(self.timestamps.len());
        if times != self.samples.len() {
            self.end = None;
        }
        if times > 0 {
            self.samples.truncate(times);
            self.deltas.truncate(self.samples.len());
            self.timestamps.truncate(self.samples.len());
        }
    }

    fn add_to(
        mut self,
        recording: &mut Recording,
        position: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let unit = self.unit_of_start_and_end();
        let in_nanoseconds = |time: i128| {
            i64::try_from(time / (SECOND / unit)).map_err(|_| Error::overflow().at(position))
        };
        recording.start = self.start.map_or(Ok(0), in_nanoseconds)?;
        recording.end = self.end.map(in_nanoseconds).transpose()?;
        let samples = self.samples.iter();
        let times = if self.samples.len() == 0 {
            for (slot, &hits) in std::mem::take(&mut recording.tree.own_weights).iter() {
                recording.add_untimed(slot, hits);
            }
            0
        } else if self.deltas.len() > 0 {
            let deltas = self.deltas.iter().chain(std::iter::repeat(0));
            let mut lines = self.lines.iter().map(|line| line.try_into().unwrap_or(0));
            for (node, delta) in samples.zip(deltas) {
                recording.add_after(delta, node, lines.next());
            }
            self.deltas.len()
        } else if let Some(&last) = self.timestamps.last() {
            // One more than there are samples is the end of the last.
            if self.timestamps.len() == self.samples.len() + 1 {
                recording.end = self.timestamps.pop();
            }
            recording.start = 0;
            let times = self.timestamps.iter().copied().chain(std::iter::repeat(last));
            samples.zip(times).for_each(|(node, time)| recording.add_at(time, node));
            self.timestamps.len()
        } else {
            for node in samples {
                let slot = recording.tree.slot(node);
                recording.add_untimed(slot, 1);
            }
            self.samples.len()
        };
        profile.warn(unequal_lengths(self.samples.len(), times).at(position));
        Ok(())
    }

    /// The nested shape has seconds there, though some converters write microseconds.
    fn unit_of_start_and_end(&self) -> i128 {
        let reaches_last_sample =
            |(end, &last): (i128, &i64)| end / (SECOND / MICROSECOND) >= i128::from(last);
        let fits_microseconds =
            self.end.zip(self.timestamps.last()).is_some_and(reaches_last_sample);
        if self.is_nested && self.deltas.len() == 0 && !fits_microseconds {
            SECOND
        } else {
            MICROSECOND
        }
    }
}

/// The warning for arrays that should be equally long, which occurs no times if they are.
///
/// A profiler that is stopped between a sample and its time leaves them one apart. Any more means
/// that a stretch of one is gone, and that all after it would be paired wrongly.
pub(in crate::formats) fn unequal_lengths(samples: usize, times: usize) -> Warning {
    let warning = match samples.abs_diff(times) {
        0 | 1 => Warning::repaired("a sample has no time, or a time has no sample"),
        _ => Warning::skipped("skipped the time of a sample, as the two arrays differ in length"),
    };
    warning.times(samples.abs_diff(times) as u64)
}
