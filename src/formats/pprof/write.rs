//! Writing the tables and then the samples, so that any start of the file can still be read.

use std::ops::Range;

use super::gzip;
use super::samples::SampleWriter;
use super::tables::TableWriter;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::api::{DiffJob, Job};
use crate::formats::shared::caveats;
use crate::model::Profile;
use crate::transform::calls_without_callers;

/// What a thread encodes and compresses at a time. Less would make the file larger.
const SAMPLE_BYTES_AT_ONCE: usize = 1 << 20;
const ROWS_AT_ONCE: usize = 1 << 14;
/// A file that has no table in several parts is compressed whole, on one thread.
const FEWEST_PARTS: usize = 6;

/// Some rows of one table, or fields that are ready.
#[derive(Clone)]
enum Part<'a> {
    Encoded(&'a [u8]),
    Locations(Range<usize>),
    Functions(Range<usize>),
    Strings(Range<usize>),
    Samples(Range<usize>),
}

pub(crate) fn write(job: &mut Job<'_>) -> Result<()> {
    let mut profile = job.profile;
    let flattened;
    if let Err(too_many) = check_frames(profile) {
        // Every call has a count, so a single deep stack has a sample at each of its levels.
        profile.calls_metric().ok_or(too_many)?;
        flattened = calls_without_callers(profile.clone())?;
        profile = &flattened;
        check_frames(profile)?;
        job.warnings
            .push(Warning::note("the stacks are so deep that call counts lose their callers"));
    }
    limits::OUTPUT_VALUES.check(profile.samples.len().saturating_mul(profile.metrics.len()))?;

    let mut tables = TableWriter::new(profile);
    let samples = SampleWriter::new(profile, &mut tables);
    let tables = tables.finish(&caveats::to_comments(profile, job.warnings.as_slice()));
    let code = &tables.code;
    let mut parts = vec![Part::Encoded(&tables.first)];
    parts.extend(stretches(code.location_count()).map(Part::Locations));
    parts.extend(stretches(code.functions.len()).map(Part::Functions));
    parts.extend(stretches(tables.strings.len()).map(Part::Strings));
    parts.push(Part::Encoded(&tables.last));
    parts.extend(samples.stretches(SAMPLE_BYTES_AT_ONCE).into_iter().map(Part::Samples));

    let is_small = parts.len() <= FEWEST_PARTS;
    let pieces: Vec<&[Part<'_>]> = parts.chunks(if is_small { FEWEST_PARTS } else { 1 }).collect();
    let encode = |at: usize| {
        let mut bytes = Vec::new();
        for part in pieces[at].iter().cloned() {
            match part {
                Part::Encoded(encoded) => bytes.extend_from_slice(encoded),
                Part::Locations(rows) => code.encode_locations(rows, &mut bytes)?,
                Part::Functions(rows) => code.encode_functions(rows, &mut bytes)?,
                Part::Strings(rows) => tables.strings.encode(rows, &mut bytes)?,
                Part::Samples(rows) => samples.encode(rows, &mut bytes)?,
            }
        }
        Ok(bytes)
    };
    gzip::write(pieces.len(), job.options.job_count(), encode, job.out)
}

fn stretches(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(ROWS_AT_ONCE).map(move |start| start..rows.min(start + ROWS_AT_ONCE))
}

/// Writes new minus old, as one signed metric.
pub(super) fn write_diff(job: &mut DiffJob<'_>) -> Result<()> {
    let profile = &job.overlay.difference()?;
    write(&mut Job { profile, options: job.options, out: job.out, warnings: job.warnings })
}

fn check_frames(profile: &Profile) -> Result<()> {
    profile.stacks.check_frames_of(profile.samples.rows().map(|(_, key)| key.stack))
}
