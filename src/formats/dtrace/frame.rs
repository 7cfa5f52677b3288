//! What the text of a frame says: ``libc.so.1`read+0xa``, a bare address, a Java method, or the
//! note of a ustack helper.

use bstr::ByteSlice;

use crate::base::text;
use crate::input::number::is_hex;
use crate::model::{FrameId, ProfileBuilder, Site, Symbol};

#[derive(Clone, Copy)]
pub(super) enum StackLine {
    Frame(FrameId),
    /// `[ shop.py:3 (load) ]`: the script that the interpreter's frame on the line above is running.
    Note(FrameId),
}

impl StackLine {
    pub(super) fn parse(text: &[u8], profile: &mut ProfileBuilder) -> Self {
        let before_offset = text.rsplit_once_str("+0x").filter(|(_, offset)| is_hex(offset));
        let text = text::from_bytes(before_offset.map_or(text, |(text, _)| text));
        if let Some((name, file, line)) = script_position(&text) {
            let function = profile.function(Symbol::script(name, file, 0));
            return Self::Note(profile.frame_at(function, Site::at_line(line)));
        }
        let (module, name) = text.split_once('`').unwrap_or(("", &text));
        Self::Frame(profile.frame(Symbol::native(name).in_module(module)))
    }
}

/// The name, file and line in a note of Python's ustack helper.
fn script_position(text: &str) -> Option<(&str, &str, u32)> {
    let (place, name) = text.strip_prefix("[ ")?.strip_suffix(") ]")?.rsplit_once(" (")?;
    let (file, line) = place.rsplit_once(':')?;
    Some((name, file, line.parse().ok()?))
}

/// The interpreter's frame, at the line of the script that it is running.
pub(super) fn at_line_of(frame: FrameId, note: FrameId, profile: &mut ProfileBuilder) -> FrameId {
    let built = profile.so_far();
    let function = built.frames[frame].function;
    let note = built.frames[note];
    let file = built.symbol(note.function).file.to_owned();
    profile.frame_at(function, Site { file: &file, ..Site::at_line(note.line) })
}

/// Whether it is a frame by its text alone: ``module`function``, `function+0x1c` or an address.
pub(super) fn is_telling_frame(text: &[u8]) -> bool {
    let is_module = |module: &[u8]| !module.is_empty() && !module.contains(&b' ');
    let has_offset = text.rsplit_once_str("+0x").is_some_and(|(_, offset)| is_hex(offset));
    text.strip_prefix(b"0x").is_some_and(is_hex)
        || has_offset
        || text.split_once_str("`").is_some_and(|(module, function)| {
            is_module(module) && !function.is_empty() && !function.contains(&b'`')
        })
}
