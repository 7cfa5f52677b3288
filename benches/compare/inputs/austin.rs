//! Austin's text, in wall mode.

use std::io::{self, Write};

use super::{Node, Program, Sized, name};

impl Program {
    pub(super) fn austin(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        writeln!(out, "# austin: 3.7.0\n# interval: 1000\n# mode: wall\n")?;
        let frame = |&Node { function, .. }: &Node| {
            format!(";/srv/app/part{}.py:{}:{}", function % 80, name(function), function % 500 + 1)
        };
        let frames: Vec<String> = self.nodes.iter().map(frame).collect();
        let mut total = 0;
        while out.left > 0 {
            let (node, microseconds) = (self.draw(), 1_000 + self.below(200) as u64);
            let stack: String = self.root_first(node).map(|node| frames[node].as_str()).collect();
            writeln!(out, "P7000;T0:{}{stack} {microseconds}", 7_000 + node % 4)?;
            total += microseconds;
        }
        writeln!(out, "\n# duration: {total}").map(|()| total)
    }
}
