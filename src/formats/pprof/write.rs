//! Writing the tables and then the samples, so that any start of the file can still be read.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;

use super::tables::TableWriter;
use super::{proto, threads};
use crate::base::error::Result;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::formats::api::{DiffJob, Job};
use crate::formats::shared::caveats;
use crate::formats::shared::locations::Locations;
use crate::model::{LabelSetId, Profile, Table, ThreadId};
use crate::transform::calls_without_callers;

/// The compressor is slow on small pieces.
const BATCH_BYTES: usize = 64 << 10;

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
    let thread_labels: Table<ThreadId, _> =
        profile.threads.values().map(|thread| tables.labels(&threads::to_labels(thread))).collect();
    let other_labels: Table<LabelSetId, _> =
        profile.label_sets.values().map(|labels| tables.labels(labels)).collect();

    let locations = Locations::of(profile, |frames| tables.location(frames));

    let mut gzip = GzEncoder::new(&mut *job.out, Compression::new(2));
    for part in tables.finish(&caveats::to_comments(profile, job.warnings.as_slice())) {
        gzip.write_all(&part)?;
    }
    let mut batch = Vec::new();
    let mut message = proto::OneSample::default();
    for (row, key) in profile.samples.rows() {
        let sample = &mut message.sample;
        sample.clear();
        sample.locations.extend(locations.leaf_first(key.stack).map(u64::from));
        sample.values.extend(profile.metrics.ids().map(|id| profile.samples.value(row, id)));
        sample.labels.extend(thread_labels[key.thread].iter().chain(&other_labels[key.labels]));
        message.encode(&mut batch).map_err(std::io::Error::other)?;
        if batch.len() >= BATCH_BYTES {
            gzip.write_all(&batch)?;
            batch.clear();
        }
    }
    gzip.write_all(&batch)?;
    gzip.finish()?;
    Ok(())
}

/// Writes new minus old, as one signed metric.
pub(super) fn write_diff(job: &mut DiffJob<'_>) -> Result<()> {
    let profile = &job.overlay.difference()?;
    write(&mut Job { profile, options: job.options, out: job.out, warnings: job.warnings })
}

fn check_frames(profile: &Profile) -> Result<()> {
    profile.stacks.check_frames_of(profile.samples.rows().map(|(_, key)| key.stack))
}
