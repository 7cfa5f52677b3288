//! A .NET trace of four threads. Each stretch between sequence points defines its stacks anew.

use std::collections::HashMap;
use std::io::{self, Write};

use super::nettrace_writer::{Event, Trace, method};
use super::{FUNCTIONS, Program, Sized, address, name};

const SAMPLE: u32 = 1;
const RUNDOWN: u32 = 2;
const MANAGED: [u8; 4] = [2, 0, 0, 0];
const THREADS: u64 = 4;
const SAMPLES_PER_STRETCH: u64 = 4_000;

impl Program {
    pub(super) fn nettrace(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        let mut trace = Trace::new(4).metadata(&[
            ("Microsoft-DotNETCore-SampleProfiler", 0, ""),
            ("Microsoft-Windows-DotNETRuntimeRundown", 144, ""),
        ]);
        let event = |kind, serial: u64, stack, payload| {
            let (thread, ticks) = (serial % THREADS + 1, serial / THREADS * 1_100);
            Event { kind, thread, stack, ticks, payload, dropped_before: 0 }
        };
        let mut samples = 0;
        while (trace.bytes.len() as i64) < out.left {
            let mut ids = HashMap::new();
            let mut stacks: Vec<Vec<u64>> = Vec::new();
            let mut events = Vec::new();
            for _ in 0..SAMPLES_PER_STRETCH {
                let node = self.draw();
                let stack = *ids.entry(node).or_insert_with(|| {
                    let site = |node: usize| address(self.nodes[node].function) + 4;
                    stacks.push(self.leaf_first(node).map(site).collect());
                    stacks.len() as u32
                });
                events.push(event(SAMPLE, samples, stack, MANAGED.into()));
                samples += 1;
            }
            let stacks: Vec<&[u64]> = stacks.iter().map(Vec::as_slice).collect();
            trace = trace.stacks(&stacks).events(&events).sequence_point(0);
        }
        let listed = |it| event(RUNDOWN, samples, 0, method(address(it), &name(it)));
        let rundown: Vec<Event> = (0..FUNCTIONS).map(listed).collect();
        out.write_all(&trace.events(&rundown).end()).map(|()| samples)
    }
}
