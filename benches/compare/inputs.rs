//! Seeded inputs. All but the call graphs are samples of one random program: 60,000 call
//! paths through 6,000 functions, some 30 frames deep, of which a few are hot and most are rare.

mod android;
mod austin;
mod call_graph;
mod heaptrack;
mod nettrace;
#[path = "../../tests/it/formats/nettrace_writer.rs"]
mod nettrace_writer;
#[path = "../../tests/it/formats/wire.rs"]
mod wire;

use std::io::{self, Write};

const FUNCTIONS: usize = 6_000;
const PATHS: usize = 60_000;
const MODULES: [&str; 3] =
    ["/srv/app/server", "/usr/lib/x86_64-linux-gnu/libc.so.6", "[kernel.kallsyms]"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Perf,
    Dtrace,
    Folded,
    Luau,
    Trace,
    Cpuprofile,
    Heaptrack,
    Hotshot,
    Austin,
    Nettrace,
    Perfetto,
    Simpleperf,
    Callgrind,
    Pstats,
}

struct Node {
    parent: usize,
    function: usize,
    depth: usize,
}

pub struct Program {
    nodes: Vec<Node>,
    state: u64,
}

/// Counts bytes, so that a generator knows when to stop.
struct Sized<'a> {
    out: &'a mut dyn Write,
    left: i64,
}

impl Write for Sized<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.left -= bytes.len() as i64;
        self.out.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// Writes about this many megabytes, except that a call graph has one size. Returns the number of
/// samples, or their summed weight where a record has one.
pub fn generate(kind: Kind, megabytes: i64, out: impl Write) -> io::Result<u64> {
    let mut buffered = io::BufWriter::with_capacity(1 << 20, out);
    let (mut program, mut out) =
        (Program::new(), Sized { out: &mut buffered, left: megabytes * 1_000_000 });
    let total = match kind {
        Kind::Perf => program.perf(&mut out),
        Kind::Dtrace | Kind::Folded | Kind::Luau => program.counted(kind, &mut out),
        Kind::Trace => program.trace(&mut out),
        Kind::Cpuprofile => program.cpuprofile(&mut out),
        Kind::Heaptrack => program.heaptrack(&mut out),
        Kind::Hotshot => program.hotshot(&mut out),
        Kind::Austin => program.austin(&mut out),
        Kind::Nettrace => program.nettrace(&mut out),
        Kind::Perfetto => program.perfetto(&mut out),
        Kind::Simpleperf => program.simpleperf(&mut out),
        Kind::Callgrind => program.callgrind(&mut out),
        Kind::Pstats => program.pstats(&mut out),
    }?;
    out.flush().map(|()| total)
}

fn name(function: usize) -> String {
    format!("service{}_Handler{}_process_item_{function}", function % 23, function % 101)
}

fn address(function: usize) -> u64 {
    0x5600_0000_0000 + function as u64 * 0x1000
}

fn joined(numbers: impl Iterator<Item = usize>) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(",")
}

impl Program {
    fn new() -> Self {
        let mut program = Self { nodes: vec![Node { parent: 0, function: 0, depth: 1 }], state: 1 };
        for known in 1..PATHS {
            let rivals = [program.below(known), program.below(known)];
            let parent = rivals.into_iter().max_by_key(|&node| program.nodes[node].depth).unwrap();
            let node = Node {
                parent,
                function: program.below(FUNCTIONS),
                depth: program.nodes[parent].depth + 1,
            };
            program.nodes.push(node);
        }
        program
    }

    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % bound
    }

    /// Any node but the root, by Zipf's law.
    fn draw(&mut self) -> usize {
        let rank = (PATHS as f64).powf(self.below(1 << 30) as f64 / f64::from(1 << 30)) as usize;
        rank * 7_919 % (PATHS - 1) + 1
    }

    fn leaf_first(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| (node != 0).then(|| self.nodes[node].parent))
    }

    fn root_first(&self, node: usize) -> impl Iterator<Item = usize> {
        self.leaf_first(node).collect::<Vec<_>>().into_iter().rev()
    }

    fn perf(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        let line = |function: usize, offset: usize| {
            format!(
                "\t{:16x} {}+{offset:#x} ({})\n",
                address(function) + offset as u64,
                name(function),
                MODULES[function % 3]
            )
        };
        let sites: Vec<String> = self
            .nodes
            .iter()
            .enumerate()
            .map(|(at, node)| line(node.function, at % 9 * 29))
            .collect();
        let mut samples = 0;
        while out.left > 0 {
            let (node, period, offset) =
                (self.draw(), 200_000 + self.below(100_000), self.below(256));
            samples += 1;
            writeln!(
                out,
                "server {} [000] {:.6}: {period:10} cycles:P: ",
                7_000 + node % 4,
                samples as f64 / 4e3
            )?;
            out.write_all(line(self.nodes[node].function, offset).as_bytes())?;
            self.leaf_first(node)
                .skip(1)
                .try_for_each(|caller| out.write_all(sites[caller].as_bytes()))?;
            writeln!(out)?;
        }
        Ok(samples)
    }

    fn counted(&mut self, kind: Kind, out: &mut Sized<'_>) -> io::Result<u64> {
        let frame = |&Node { function, .. }: &Node| match kind {
            Kind::Dtrace => {
                format!("              server`{}+{:#x}\n", name(function), function % 200)
            }
            Kind::Luau => {
                format!("./game{}.luau,{},{}", function % 80, name(function), function % 500 + 1)
            }
            _ => name(function),
        };
        let (frames, mut total): (Vec<String>, _) = (self.nodes.iter().map(frame).collect(), 0);
        while out.left > 0 {
            let (node, weight) = (self.draw(), self.below(500) + 1);
            let mut stack: Vec<&str> =
                self.leaf_first(node).map(|node| frames[node].as_str()).collect();
            match kind {
                Kind::Dtrace => writeln!(out, "\n{}{weight:17}", stack.concat())?,
                Kind::Luau => writeln!(out, "{weight} {}", stack.join(";"))?,
                _ => {
                    stack.reverse();
                    writeln!(out, "{} {weight}", stack.join(";"))?;
                }
            }
            total += weight as u64;
        }
        Ok(total)
    }

    fn v8_nodes(&self) -> String {
        let node = |(id, &Node { parent, function, .. }): (usize, &Node)| {
            let (name, parent) = if id == 0 {
                ("(root)".to_owned(), String::new())
            } else {
                (name(function), format!(r#","parent":{}"#, parent + 1))
            };
            let url = if id == 0 {
                String::new()
            } else {
                format!("https://example.com/js/part{}.js", function % 80)
            };
            let frame = format!(
                r#""functionName":"{name}","scriptId":"{}","url":"{url}","lineNumber":{},"columnNumber":8"#,
                function % 80,
                function % 500
            );
            format!(r#"{{"id":{},"callFrame":{{{frame}}}{parent}}}"#, id + 1)
        };
        self.nodes.iter().enumerate().map(node).collect::<Vec<_>>().join(",")
    }

    /// The arrays `samples` and `timeDeltas`.
    fn v8_samples(&mut self, count: usize) -> [String; 2] {
        [
            joined((0..count).map(|_| self.draw() + 1)),
            joined((0..count).map(|_| 100 + self.below(60))),
        ]
    }

    /// As Chrome writes it: spans are most of the bytes, and the samples come last.
    fn trace(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        let (nodes, mut spans) = (self.v8_nodes(), 0);
        out.left -= nodes.len() as i64;
        writeln!(out, r#"{{"traceEvents":["#)?;
        while out.left > spans * 10 {
            spans += 1;
            let data = r#"{"frame":"C41F09A2E7B3","functionName":"onTimer","lineNumber":12,"url":"https://example.com/js/part1.js"}"#;
            writeln!(
                out,
                r#"{{"args":{{"data":{data}}},"cat":"devtools.timeline","dur":80,"name":"FunctionCall","ph":"X","pid":1,"tdur":79,"tid":1,"ts":{0},"tts":{0}}},"#,
                spans * 130
            )?;
        }
        let mut event = |name: &str, data: String, end: &str| {
            writeln!(
                out,
                r#"{{"args":{{"data":{{{data}}}}},"id":"0x1","name":"{name}","ph":"P","pid":1,"tid":1,"ts":0}}{end}"#
            )
        };
        event("Profile", r#""startTime":0"#.to_owned(), ",")?;
        for _ in 0..spans / 1_000 {
            let [samples, deltas] = self.v8_samples(1_000);
            event(
                "ProfileChunk",
                format!(r#""cpuProfile":{{"samples":[{samples}]}},"timeDeltas":[{deltas}]"#),
                ",",
            )?;
        }
        event("ProfileChunk", format!(r#""cpuProfile":{{"nodes":[{nodes}]}}"#), "]}")?;
        Ok(spans as u64 / 1_000 * 1_000)
    }

    fn cpuprofile(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        write!(out, r#"{{"nodes":[{}],"startTime":0,"#, self.v8_nodes())?;
        let count = out.left.max(10) as usize / 10;
        let [samples, deltas] = self.v8_samples(count);
        write!(out, r#""samples":[{samples}],"timeDeltas":[{deltas}]}}"#).map(|()| count as u64)
    }

    /// A walk from each drawn path to the next. Returns the time that passes within the root.
    fn hotshot(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        let number = |value: usize| {
            if value < 0x80 {
                vec![value as u8]
            } else {
                vec![value as u8 | 0x80, (value >> 7) as u8]
            }
        };
        out.write_all(b"\x13\x0fhotshot-version\x031.0\x33\x00\x53\x01\x23\x00\x06app.py")?;
        for function in 0..FUNCTIONS {
            out.write_all(
                &[
                    &[0x43, 0][..],
                    &number(function + 1),
                    &number(name(function).len()),
                    name(function).as_bytes(),
                ]
                .concat(),
            )?;
        }
        out.write_all(&[0, 1, 0])?;
        let mut total = 0;
        while out.left > 0 {
            let node = self.draw();
            let path: Vec<usize> = self.leaf_first(node).filter(|&node| node != 0).collect();
            let deltas: Vec<u8> = (0..path.len() * 2).map(|_| self.below(3) as u8).collect();
            let (entries, exits) = deltas.split_at(path.len());
            for (&node, &delta) in path.iter().rev().zip(entries) {
                out.write_all(
                    &[&[0][..], &number(self.nodes[node].function + 1), &[delta]].concat(),
                )?;
            }
            exits.iter().try_for_each(|delta| out.write_all(&[delta << 2 | 1]))?;
            total += deltas.iter().map(|&delta| u64::from(delta)).sum::<u64>();
        }
        out.write_all(&[1]).map(|()| total)
    }
}
