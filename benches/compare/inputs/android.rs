//! Call stack samples of four threads, as Perfetto's traced_perf and simpleperf write them.

use std::io::{self, Write};

use super::wire::{message, nested, number};
use super::{FUNCTIONS, MODULES, PATHS, Program, Sized, name};

const PID: i64 = 7_000;
const THREADS: usize = 4;
/// In nanoseconds.
const PERIOD: i64 = 250_000;

fn thread(node: usize) -> i64 {
    PID + (node % THREADS) as i64
}

/// A `TracePacket` of the trace's one sequence.
fn packet(fields: &[Vec<u8>]) -> Vec<u8> {
    message(1, &[number(10, 1), fields.concat()])
}

/// An entry of `InternedData`, whose ids count from 1.
fn interned(table: i64, index: usize, fields: &[u8]) -> Vec<u8> {
    message(table, &[number(1, index as i64 + 1), fields.into()])
}

/// One of simpleperf's `Record`s, after its length.
fn record(kind: i64, fields: &[Vec<u8>]) -> Vec<u8> {
    let record = message(kind, fields);
    [(record.len() as u32).to_le_bytes().into(), record].concat()
}

impl Program {
    /// A call stack is defined by the first sample that has it.
    pub(super) fn perfetto(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        let timebase = message(1, &[number(1, PERIOD), number(4, 1)]);
        let mut tables =
            vec![interned(17, 0, &nested(2, b"server")), interned(19, 0, &number(7, 1))];
        for function in 0..FUNCTIONS {
            tables.push(interned(5, function, &nested(2, name(function).as_bytes())));
            let frame = [number(2, function as i64 + 1), number(3, 1)].concat();
            tables.push(interned(6, function, &frame));
        }
        let defaults = nested(59, &nested(12, &timebase));
        out.write_all(&packet(&[number(13, 1), defaults, message(12, &tables)]))?;
        let mut is_defined = vec![false; PATHS];
        let mut samples = 0;
        while out.left > 0 {
            let node = self.draw();
            samples += 1;
            let sample = [number(2, PID), number(3, thread(node)), number(4, node as i64 + 1)];
            let mut fields = vec![number(8, samples * PERIOD), number(13, 2), message(66, &sample)];
            if !std::mem::replace(&mut is_defined[node], true) {
                let frame = |node: usize| number(2, self.nodes[node].function as i64 + 1);
                let frames: Vec<_> = self.root_first(node).map(frame).collect();
                fields.push(nested(12, &interned(7, node, &frames.concat())));
            }
            out.write_all(&packet(&fields))?;
        }
        Ok(samples as u64)
    }

    pub(super) fn simpleperf(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        out.write_all(b"SIMPLEPERF\x01\x00")?;
        out.write_all(&record(5, &[nested(1, b"cpu-clock")]))?;
        let entry = |function: usize| {
            let function = function as i64;
            message(3, &[number(1, function * 0x1000), number(2, 0), number(3, function)])
        };
        let entries: Vec<_> = self.nodes.iter().map(|node| entry(node.function)).collect();
        let mut samples = 0;
        while out.left > 0 {
            let node = self.draw();
            samples += 1;
            let mut fields = vec![number(1, samples * PERIOD), number(2, thread(node))];
            fields.extend(self.leaf_first(node).map(|node| entries[node].clone()));
            fields.extend([number(4, PERIOD), number(5, 0)]);
            out.write_all(&record(1, &fields))?;
        }
        let symbols = (0..FUNCTIONS).flat_map(|it| nested(3, name(it).as_bytes())).collect();
        out.write_all(&record(3, &[number(1, 0), nested(2, MODULES[0].as_bytes()), symbols]))?;
        for id in (0..THREADS).map(thread) {
            out.write_all(&record(4, &[number(1, id), number(2, PID), nested(3, b"server")]))?;
        }
        out.write_all(&[0; 4]).map(|()| samples as u64)
    }
}
