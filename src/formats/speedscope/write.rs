//! Writing one sampled profile per thread, as a stream.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde::Serialize;

use super::schema::{self, Frame, Provenance, ThreadFields};
use crate::analysis::sequence::{self, Sequence};
use crate::base::error::Result;
use crate::base::json::ControlsEscaped;
use crate::formats::api::Job;
use crate::model::labels;
use crate::model::{Id, Profile, StackId, Table, Thread, ThreadRoots, Unit};

pub(crate) fn write(job: &mut Job<'_>) -> Result<()> {
    let (profile, out) = (job.profile, &mut *job.out);
    let ordered = if job.options.aggregate { None } else { sequence::in_time_order(profile) };
    let in_time_order = ordered.is_some();
    let sequences = ordered.unwrap_or_else(|| sequence::aggregated(profile));
    let mut speller = Speller::new(profile);
    let stacks = sequences.values().flat_map(Sequence::iter);
    profile.stacks.check_frames_of(stacks.map(|(stack, _)| stack))?;

    let (names, metric) = (labels::of_threads(profile), profile.default_metric());
    let (no_thread, no_samples) = (Thread::default(), Sequence::default());
    let mut threads: Vec<_> = (sequences.iter().filter(|(_, sequence)| sequence.total > 0))
        .map(|(id, sequence)| (&profile.threads[id], &names[id], sequence))
        .collect();
    // speedscope refuses a file with no profile.
    if threads.is_empty() {
        threads.push((&no_thread, &metric.name, &no_samples));
    }
    let heaviest = (0..threads.len()).min_by_key(|&at| Reverse(threads[at].2.total));

    write_heading(profile, in_time_order, out)?;
    write!(out, ",\n\"activeProfileIndex\":{},\"profiles\":[", heaviest.unwrap_or(0))?;
    let unit = if metric.unit == Unit::Count { "none" } else { metric.unit.name() };
    for (at, &(thread, name, sequence)) in threads.iter().enumerate() {
        out.write_all(if at == 0 { b"\n" } else { b",\n" })?;
        let name = if *thread == no_thread && threads.len() == 1 { &metric.name } else { name };
        write_json(r#"{"type":"sampled","name":"#, name, out)?;
        write_json(r#","profconvThread":"#, &ThreadFields::from(thread.clone()), out)?;
        write!(out, r#","unit":"{unit}","startValue":0,"endValue":{}"#, sequence.total)?;
        write_samples(sequence, &mut speller, out)?;
        out.write_all(b"}")?;
    }
    Ok(out.write_all(b"\n]}\n")?)
}

fn write_json(before: &str, value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(before.as_bytes())?;
    Ok(serde_json::to_writer(ControlsEscaped(out), value)?)
}

/// The frames come before the profiles, so that a file that is cut off can still be read.
fn write_heading(profile: &Profile, in_time_order: bool, out: &mut dyn Write) -> io::Result<()> {
    let provenance = Provenance {
        metric: profile.default_metric().name.clone(),
        in_time_order,
        command_roots: profile.about.thread_roots == ThreadRoots::ByCommand,
        duration_nanoseconds: profile.about.duration,
    };
    write_json(r#"{"$schema":"#, &schema::URL, out)?;
    write_json(r#","exporter":"#, &concat!("profconv@", env!("CARGO_PKG_VERSION")), out)?;
    write_json(r#","name":"#, &provenance.metric, out)?;
    write_json(",\n\"profconv\":", &provenance, out)?;
    out.write_all(b",\n\"shared\":{\"frames\":[")?;
    for (function, symbol) in profile.symbols() {
        write_json(if function.index() == 0 { "\n" } else { ",\n" }, &Frame::of(symbol), out)?;
    }
    out.write_all(b"\n]}")
}

fn write_samples(
    sequence: &Sequence,
    speller: &mut Speller<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    out.write_all(b",\n\"samples\":[")?;
    for (at, (stack, _)) in sequence.iter().enumerate() {
        out.write_all(&speller.spell(stack)[usize::from(at == 0)..])?;
    }
    out.write_all(b"],\n\"weights\":[")?;
    for (at, (_, weight)) in sequence.iter().enumerate() {
        out.write_all(&b","[usize::from(at == 0)..])?;
        out.write_all(itoa::Buffer::new().format(weight).as_bytes())?;
    }
    out.write_all(b"]")
}

/// Spells stacks as `,[3,0,7]`, keeping the start that each shares with the one before.
struct Speller<'a> {
    profile: &'a Profile,
    depths: Table<StackId, u32>,
    text: Vec<u8>,
    /// The root and each stack down to the last one spelled, with where its text ends.
    path: Vec<(StackId, usize)>,
    unspelled: Vec<StackId>,
}

impl<'a> Speller<'a> {
    fn new(profile: &'a Profile) -> Self {
        let depths = profile.stacks.depths();
        let path = vec![(StackId::ROOT, 1)];
        Self { profile, depths, text: b",".to_vec(), path, unspelled: Vec::new() }
    }

    fn spell(&mut self, mut stack: StackId) -> &[u8] {
        let mut depth = self.depths[stack] as usize;
        while self.path.get(depth).is_none_or(|&(spelled, _)| spelled != stack) {
            self.unspelled.push(stack);
            (stack, depth) = (self.profile.stacks.node(stack).parent, depth - 1);
        }
        self.path.truncate(depth + 1);
        self.text.truncate(self.path[depth].1);
        while let Some(stack) = self.unspelled.pop() {
            let index = self.profile.leaf_function(stack).index() as u32;
            self.text.push(if self.path.len() == 1 { b'[' } else { b',' });
            self.text.extend_from_slice(itoa::Buffer::new().format(index).as_bytes());
            self.path.push((stack, self.text.len()));
        }
        self.text.push(b']');
        &self.text
    }
}
