//! A log of `node --prof`: the code of every function, then the ticks.

use std::io::{self, Write};

use super::{FUNCTIONS, Program, Sized, address, name};

impl Program {
    pub(super) fn v8_log(&mut self, out: &mut Sized<'_>) -> io::Result<u64> {
        writeln!(out, "v8-version,11,3,244,8,-node.38,0\nprofiler,begin,1000")?;
        for function in 0..FUNCTIONS {
            let start = address(function);
            let place = format!("/srv/app/part{}.js:{}:9", function % 80, function % 500 + 1);
            let name = name(function);
            writeln!(out, "code-creation,JS,10,0,{start:#x},256,{name} {place},{function:#x},~")?;
        }
        let mut ticks = 0;
        while out.left > 0 {
            let node = self.draw();
            ticks += 1;
            let counter = address(self.nodes[node].function) + self.below(256) as u64;
            write!(out, "tick,{counter:#x},{},0,0x0,0", ticks * 1_100)?;
            for caller in self.leaf_first(node).skip(1) {
                write!(out, ",{:#x}", address(self.nodes[caller].function) + 4)?;
            }
            writeln!(out)?;
        }
        writeln!(out, "profiler,end").map(|()| ticks)
    }
}
