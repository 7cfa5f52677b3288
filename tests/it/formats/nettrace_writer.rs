//! Writing traces as the specification of NetTrace lays them out. A tick is a microsecond, the
//! stated interval is a millisecond, and one thread writes all events.

const WRITER: u64 = 99;

pub struct Event {
    /// Counts the rows of the metadata from 1.
    pub kind: u32,
    pub thread: u64,
    pub stack: u32,
    pub ticks: u64,
    pub payload: Vec<u8>,
    pub dropped_before: u32,
}

pub struct Trace {
    pub bytes: Vec<u8>,
    pub version: u32,
    pub is_compressed: bool,
    pub sequence: u32,
}

pub fn varints(values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|&value| integer_encoding::VarInt::encode_var_vec(value)).collect()
}

/// The bytes after their length, which takes two.
pub fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u16).to_le_bytes()[..], bytes].concat()
}

fn text(text: &str) -> Vec<u8> {
    [varints(&[text.len() as u64]), text.into()].concat()
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect()
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn longs(values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The payload of an event that names 256 bytes of the class `Shop`.
pub fn method(start: u64, name: &str) -> Vec<u8> {
    [longs(&[1, 2, start]), words(&[256, 0, 0]), utf16("Shop"), utf16(name), utf16("void ()")]
        .concat()
}

fn object(name: &str) -> Vec<u8> {
    [vec![5, 5, 1], words(&[4, 4, name.len() as u32]), name.into(), vec![6]].concat()
}

impl Trace {
    pub fn new(version: u32) -> Self {
        let mut trace =
            Self { bytes: b"Nettrace".into(), version, is_compressed: true, sequence: 0 };
        let clock = [vec![0; 16], longs(&[0, 1_000_000]), words(&[8])].concat();
        if version == 4 {
            let start = [words(&[20]), "!FastSerialization.1".into(), object("Trace")].concat();
            trace.bytes.extend([start, clock, words(&[41, 2, 1_000_000]), vec![6]].concat());
            return trace;
        }
        trace.bytes.extend(words(&[0, version, 0]));
        let facts = [clock, words(&[1]), text("ExpectedCPUSamplingRate"), text("1000000")];
        let thread = |index| sized(&varints(&[index, 2, 41, 3, 40 + index]));
        trace.block("", 1, &facts.concat()).block("", 6, &[thread(1), thread(2)].concat())
    }

    fn block(mut self, name: &str, kind: u32, body: &[u8]) -> Self {
        if self.version == 4 {
            self.bytes.extend([object(name), words(&[body.len() as u32])].concat());
            self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
            self.bytes.extend([body, &[6]].concat());
        } else {
            self.bytes.extend([&words(&[kind << 24 | body.len() as u32])[..], body].concat());
        }
        self
    }

    /// Takes each kind of event's provider, id and name.
    pub fn metadata(self, rows: &[(&str, u32, &str)]) -> Self {
        let numbered = rows.iter().zip(1..);
        if self.version == 4 {
            let row = |(&(provider, id, name), kind)| {
                let payload = [words(&[kind]), utf16(provider), words(&[id]), utf16(name)].concat();
                Event { kind: 0, thread: 0, stack: 0, ticks: 0, payload, dropped_before: 0 }
            };
            let body = self.event_rows(&numbered.map(row).collect::<Vec<_>>());
            return self.block("MetadataBlock", 3, &body);
        }
        let row = |(&(provider, id, name), kind): (&(&str, u32, &str), u32)| {
            let fields =
                [varints(&[kind.into()]), text(provider), varints(&[id.into()]), text(name)];
            sized(&[fields.concat(), vec![0; 4]].concat())
        };
        self.block("", 3, &[sized(&[]), numbered.flat_map(row).collect()].concat())
    }

    /// Takes stacks with the innermost address first, and numbers them from 1.
    pub fn stacks(self, stacks: &[&[u64]]) -> Self {
        let row = |stack: &&[u64]| [words(&[8 * stack.len() as u32]), longs(stack)].concat();
        let body = [words(&[1, stacks.len() as u32]), stacks.iter().flat_map(row).collect()];
        self.block("StackBlock", 5, &body.concat())
    }

    pub fn events(mut self, events: &[Event]) -> Self {
        let body = self.event_rows(events);
        self.sequence += events.iter().map(|event| event.dropped_before + 1).sum::<u32>();
        self.block("EventBlock", 2, &body)
    }

    fn event_rows(&self, events: &[Event]) -> Vec<u8> {
        let mut body = [vec![20, 0, u8::from(self.is_compressed), 0], longs(&[0, 0])].concat();
        let mut sequence = self.sequence;
        let mut previous = (0, 0);
        for Event { kind, thread, stack, ticks, payload, dropped_before } in events {
            sequence += dropped_before + 1;
            let size = payload.len() as u32;
            if self.is_compressed {
                let step = u64::from(sequence - previous.0 - 1);
                let elapsed = ticks.wrapping_sub(previous.1);
                let fields = [
                    (*kind).into(),
                    step,
                    WRITER,
                    0,
                    *thread,
                    (*stack).into(),
                    elapsed,
                    size.into(),
                ];
                body.extend([&[0x8f], &varints(&fields)[..], payload].concat());
            } else {
                let activities = vec![0; if self.version == 4 { 32 } else { 4 }];
                let threads = [words(&[*kind, sequence]), longs(&[*thread, WRITER])].concat();
                let rest = [words(&[0, *stack]), longs(&[*ticks]), activities, words(&[size])];
                let row = [threads, rest.concat(), payload.clone()].concat();
                body.extend([words(&[row.len() as u32]), row].concat());
                body.resize(body.len().next_multiple_of(if self.version == 4 { 4 } else { 1 }), 0);
            }
            previous = (sequence, *ticks);
        }
        body
    }

    /// Says that so many events were dropped since the last.
    pub fn sequence_point(mut self, dropped: u32) -> Self {
        self.sequence += dropped;
        let threads = match self.version {
            4 => [words(&[1]), longs(&[WRITER]), words(&[self.sequence])].concat(),
            _ => [words(&[0, 1]), varints(&[WRITER, self.sequence.into()])].concat(),
        };
        self.block("SPBlock", 4, &[longs(&[0]), threads].concat())
    }

    pub fn end(mut self) -> Vec<u8> {
        self.bytes.extend(if self.version == 4 { &[1][..] } else { &[0; 4] });
        self.bytes
    }
}
