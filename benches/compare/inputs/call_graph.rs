//! A call graph of 250,000 functions, as Valgrind and cProfile write it. Each function but the first
//! has up to three callers, which share its cost.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::{Program, Sized, name};

const FUNCTIONS: usize = 250_000;

/// Costs are in microseconds.
#[derive(Clone, Default)]
struct Function {
    own: u64,
    inclusive: u64,
    /// The cost of the call from each caller.
    callers: BTreeMap<usize, u64>,
    callees: BTreeMap<usize, u64>,
}

fn file(function: usize) -> String {
    format!("/srv/app/part{}.py", function / 50)
}

fn marshalled_key(function: usize) -> Vec<u8> {
    let text = |text: String| [&[b'z', text.len() as u8], text.as_bytes()].concat();
    [b")\x03".into(), text(file(function)), marshalled_int(function % 50 + 1), text(name(function))]
        .concat()
}

fn marshalled_int(value: usize) -> Vec<u8> {
    [&b"i"[..], &(value as u32).to_le_bytes()].concat()
}

fn marshalled_figures(calls: usize, own: u64, inclusive: u64) -> Vec<u8> {
    let seconds = |cost: u64| [&b"g"[..], &(cost as f64 / 1e6).to_le_bytes()].concat();
    [marshalled_int(calls), marshalled_int(calls), seconds(own), seconds(inclusive)].concat()
}

impl Program {
    fn call_graph(&mut self) -> Vec<Function> {
        let mut graph = vec![Function::default(); FUNCTIONS];
        for id in (0..FUNCTIONS).rev() {
            graph[id].own = self.below(1_000) as u64 + 3;
            graph[id].inclusive = graph[id].own + graph[id].callees.values().sum::<u64>();
            let mut unshared = graph[id].inclusive;
            for shares in (1..=id.min(self.below(3) + 1)).rev() {
                let (caller, cost) = (self.below(id), unshared / shares as u64);
                *graph[id].callers.entry(caller).or_default() += cost;
                *graph[caller].callees.entry(id).or_default() += cost;
                unshared -= cost;
            }
        }
        graph
    }

    pub(super) fn callgrind(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        let graph = self.call_graph();
        writeln!(out, "# callgrind format\nevents: Ir\nsummary: {}", graph[0].inclusive)?;
        for (id, function) in graph.iter().enumerate() {
            writeln!(out, "\nfl={}\nfn={}\n1 {}", file(id), name(id), function.own)?;
            for (&callee, cost) in &function.callees {
                writeln!(out, "cfl={}\ncfn={}\ncalls=1 1\n2 {cost}", file(callee), name(callee))?;
            }
        }
        Ok(graph[0].inclusive)
    }

    pub(super) fn pstats(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        let graph = self.call_graph();
        out.write_all(b"{")?;
        for (id, Function { own, inclusive, callers, .. }) in graph.iter().enumerate() {
            let figures = marshalled_figures(callers.len().max(1), *own, *inclusive);
            out.write_all(&[marshalled_key(id), b")\x05".into(), figures, b"{".into()].concat())?;
            for (&caller, &cost) in callers {
                let figures = marshalled_figures(1, own * cost / inclusive, cost);
                out.write_all(&[marshalled_key(caller), b")\x04".into(), figures].concat())?;
            }
            out.write_all(b"0")?;
        }
        out.write_all(b"0").map(|()| graph[0].inclusive)
    }
}
