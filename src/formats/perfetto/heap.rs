//! heapprofd's dumps. Each repeats the figures of those before it, so a stack's last ones hold.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::proto::{HeapSample, ProcessHeapSamples, TracePacket};
use super::sequences::Sequence;
use super::symbols::Symbols;
use super::tracks::{Task, Tracks};
use crate::base::error::{Error, Position, Result};
use crate::base::limits;
use crate::base::text::from_bytes;
use crate::base::warning::Warning;
use crate::model::{
    Label, LabelSetId, Measure, MetricId, ProfileBuilder, SampleKey, StackId, Unit,
};

/// The runtime reports allocations in Java's heap, and never their release.
const JAVA_HEAP: &[u8] = b"com.android.art";
const METRICS: [(&str, Unit); 5] = [
    ("inuse_space", Unit::Bytes),
    ("peak_space", Unit::Bytes),
    ("alloc_space", Unit::Bytes),
    ("inuse_samples", Unit::Count),
    ("alloc_samples", Unit::Count),
];

/// A value for each of [`METRICS`].
type Figures = [i64; 5];

pub(super) struct Heap<'a> {
    symbols: &'a Symbols,
    /// By sequence, the parts of a dump that is not yet whole. Its stacks may be defined last.
    unfinished: HashMap<u32, Vec<ProcessHeapSamples>>,
    /// The number of entries in those.
    waiting: usize,
    /// By process, heap and id of the call stack.
    sites: BTreeMap<(i64, LabelSetId, u64), Site>,
    /// Sites that heapprofd forgot once all was freed, and whose ids have come again.
    retired: Vec<Site>,
}

struct Site {
    pid: i64,
    heap: LabelSetId,
    stack: StackId,
    time: i64,
    allocated: i64,
    figures: Figures,
}

impl<'a> Heap<'a> {
    pub(super) fn new(symbols: &'a Symbols) -> Self {
        Self {
            symbols,
            unfinished: HashMap::new(),
            waiting: 0,
            sites: BTreeMap::new(),
            retired: Vec::new(),
        }
    }

    /// Takes the part of a dump, if any, in the packet that the sequence has last entered.
    pub(super) fn add(
        &mut self,
        packet: &mut TracePacket,
        sequence: &mut Sequence,
        at: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<()> {
        let Some(part) = packet.profile_packet.take() else { return Ok(()) };
        let mut dumps = self.unfinished.remove(&packet.sequence_id).unwrap_or_default();
        self.waiting += part.process_dumps.iter().map(entries_of).sum::<usize>();
        limits::HELD_BYTES.check(self.waiting.saturating_mul(size_of::<ProcessHeapSamples>()))?;
        dumps.extend(part.process_dumps);
        if part.continued {
            self.unfinished.insert(packet.sequence_id, dumps);
            return Ok(());
        }
        for dump in dumps {
            self.waiting -= entries_of(&dump);
            let has_failed = dump.buffer_overran || dump.buffer_corrupted || dump.client_error != 0;
            if has_failed || dump.hit_guardrail {
                profile
                    .warn(Warning::cut_off("heapprofd stopped following a process early").at(at));
            }
            let label = Label::text("heap", from_bytes(&dump.heap_name));
            let heap = profile.labels(if dump.heap_name.is_empty() { vec![] } else { vec![label] });
            for sample in &dump.samples {
                let site = Site {
                    pid: dump.pid,
                    heap,
                    stack: sequence.interned.stack(
                        sample.callstack_id,
                        self.symbols,
                        at,
                        profile,
                    )?,
                    time: sequence.time.unwrap_or(0),
                    allocated: sample.self_allocated,
                    figures: figures_of(sample, dump.heap_name != JAVA_HEAP)?,
                };
                self.replace(sample.callstack_id, site, profile)?;
            }
        }
        Ok(())
    }

    fn replace(&mut self, id: u64, site: Site, profile: &ProfileBuilder) -> Result<()> {
        let allocated = site.allocated;
        match self.sites.insert((site.pid, site.heap, id), site) {
            Some(old) if old.allocated <= allocated => Ok(()),
            old => {
                self.retired.extend(old);
                profile.budget().hold(2 * size_of::<Site>())
            }
        }
    }

    /// Gives the first of the metrics that have any weight. Allocations have no time order, but
    /// beside other weight they take their dump's time, so that the rest keeps its order.
    pub(super) fn finish(
        self,
        tracks: &Tracks,
        is_alone: bool,
        end: Position,
        profile: &mut ProfileBuilder,
    ) -> Result<Option<MetricId>> {
        if !self.unfinished.is_empty() {
            profile.warn(Warning::cut_off("skipped the last heap dump, which is cut off").at(end));
        }
        let sites = || self.retired.iter().chain(self.sites.values());
        let used = (0..METRICS.len()).filter(|&index| sites().any(|it| it.figures[index] != 0));
        let declare = |index: usize| {
            let (name, unit) = METRICS[index];
            (index, profile.metric_of(name, unit, Measure::Allocation))
        };
        let metrics: Vec<(usize, MetricId)> = used.map(declare).collect();
        for site in sites() {
            let thread = profile.thread(tracks.thread(Task { pid: Some(site.pid), tid: None }));
            let key = SampleKey { stack: site.stack, thread, labels: site.heap };
            let values: Vec<_> = metrics.iter().map(|&(at, id)| (id, site.figures[at])).collect();
            if is_alone {
                profile.add(key, &values)?
            } else {
                profile.add_at(key, site.time, &values)?
            }
        }
        Ok(metrics.first().map(|&(_, metric)| metric))
    }
}

fn entries_of(dump: &ProcessHeapSamples) -> usize {
    1 + dump.samples.len()
}

fn figures_of(sample: &HeapSample, has_releases: bool) -> Result<Figures> {
    let &HeapSample { self_allocated, self_freed, alloc_count, free_count, self_max, .. } = sample;
    let is_sound =
        (0..=self_allocated).contains(&self_freed) && (0..=alloc_count).contains(&free_count);
    if !is_sound {
        return Err(Error::malformed("a heap dump frees more than it allocates"));
    }
    let in_use = |allocated: i64, freed: i64| if has_releases { allocated - freed } else { 0 };
    Ok([
        in_use(self_allocated, self_freed),
        self_max,
        self_allocated,
        in_use(alloc_count, free_count),
        alloc_count,
    ])
}
