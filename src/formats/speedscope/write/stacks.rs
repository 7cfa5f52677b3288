//! Writing a lane's stacks: whole in a sampled profile, or as the changes between them in an
//! evented one.

use std::io::{self, Write};

use super::lane::Lane;
use crate::model::{Id, Profile, StackId, Table};

/// Steps from one stack to the next, in time that follows how much they differ.
pub(super) struct StackWriter<'a> {
    profile: &'a Profile,
    depths: Table<StackId, u32>,
    /// Each stack on the way down to the current one. The root is left out.
    path: Vec<StackId>,
    /// The stacks that the next step adds to the path, innermost first.
    pending: Vec<StackId>,
}

impl<'a> StackWriter<'a> {
    pub(super) fn new(profile: &'a Profile) -> Self {
        Self { profile, depths: profile.stacks.depths(), path: Vec::new(), pending: Vec::new() }
    }

    /// `"samples":[[3,0],[3,7]],"weights":[5,2]`
    pub(super) fn write_samples(&mut self, lane: &Lane, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(b"\"samples\":[")?;
        // The text of the current stack, and where that of each stack on its path ends.
        let mut text = b",[".to_vec();
        let mut ends = vec![text.len()];
        self.path.clear();
        for (at, entry) in lane.iter().enumerate() {
            let shared = self.plan_step(entry.stack);
            self.path.truncate(shared);
            ends.truncate(shared + 1);
            text.truncate(ends[shared]);
            while let Some(stack) = self.pending.pop() {
                if !self.path.is_empty() {
                    text.push(b',');
                }
                text.extend_from_slice(itoa::Buffer::new().format(self.frame(stack)).as_bytes());
                self.path.push(stack);
                ends.push(text.len());
            }
            text.push(b']');
            out.write_all(&text[usize::from(at == 0)..])?;
        }
        out.write_all(b"],\n\"weights\":")?;
        super::write_numbers(lane.iter().map(|entry| entry.weight), out)
    }

    /// `"events":[{"type":"O","frame":3,"at":0},{"type":"C","frame":3,"at":5}]`
    pub(super) fn write_events(&mut self, lane: &Lane, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(b"\"events\":[")?;
        let mut events = Events { out, separator: b"" };
        let mut end = 0;
        self.path.clear();
        for entry in lane.iter() {
            if entry.start > end {
                self.step(StackId::ROOT, end, &mut events)?;
            }
            self.step(entry.stack, entry.start, &mut events)?;
            end = entry.end();
        }
        self.step(StackId::ROOT, end, &mut events)?;
        out.write_all(b"]")
    }

    /// Closes and opens the frames in which `stack` differs from the current one.
    fn step(&mut self, stack: StackId, time: i64, events: &mut Events<'_>) -> io::Result<()> {
        let mut shared = self.plan_step(stack);
        // A call that only moves to another line goes on.
        while let (Some(&old), Some(&new)) = (self.path.get(shared), self.pending.last())
            && self.frame(old) == self.frame(new)
        {
            self.path[shared] = new;
            self.pending.pop();
            shared += 1;
        }
        for &closed in self.path[shared..].iter().rev() {
            events.write(b'C', self.frame(closed), time)?;
        }
        self.path.truncate(shared);
        while let Some(opened) = self.pending.pop() {
            events.write(b'O', self.frame(opened), time)?;
            self.path.push(opened);
        }
        Ok(())
    }

    /// Fills `pending` for a step to `stack`, and returns how much of the path stays.
    fn plan_step(&mut self, mut stack: StackId) -> usize {
        let mut depth = self.depths[stack] as usize;
        while depth > 0 && self.path.get(depth - 1) != Some(&stack) {
            self.pending.push(stack);
            stack = self.profile.stacks.node(stack).parent;
            depth -= 1;
        }
        depth
    }

    /// The index in `shared.frames` of a stack's innermost function.
    fn frame(&self, stack: StackId) -> usize {
        self.profile.leaf_function(stack).index()
    }
}

struct Events<'a> {
    out: &'a mut dyn Write,
    /// What to write before the next event.
    separator: &'static [u8],
}

impl Events<'_> {
    fn write(&mut self, kind: u8, frame: usize, time: i64) -> io::Result<()> {
        let mut frame_digits = itoa::Buffer::new();
        let mut time_digits = itoa::Buffer::new();
        let parts: [&[u8]; 8] = [
            std::mem::replace(&mut self.separator, b","),
            br#"{"type":""#,
            &[kind],
            br#"","frame":"#,
            frame_digits.format(frame).as_bytes(),
            br#","at":"#,
            time_digits.format(time).as_bytes(),
            b"}",
        ];
        parts.iter().try_for_each(|part| self.out.write_all(part))
    }
}
