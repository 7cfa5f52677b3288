//! Writes recordings as the kernel's `perf_event.h` and perf's `util/header.c` lay them out.

use crate::support::{Folder, Run, binary, project};

pub const KERNEL_MARK: u64 = -128_i64 as u64;
pub const USER_MARK: u64 = -512_i64 as u64;
pub const KERNEL: u16 = 1;
pub const USER: u16 = 2;

/// Bits of `sample_type`.
pub const READ: u64 = 1 << 4;
pub const CALLCHAIN: u64 = 1 << 5;
pub const RAW: u64 = 1 << 10;
pub const BRANCH_STACK: u64 = 1 << 11;
pub const REGS_USER: u64 = 1 << 12;
pub const STACK_USER: u64 = 1 << 13;
/// Every sample has an identifier, an address, a thread, a time and a period.
const USUAL_FIELDS: u64 = 1 << 16 | 1 << 8 | 0b111;
const SAMPLE_ID_ALL: u64 = 1 << 18;
pub const USE_CLOCKID: u64 = 1 << 25;

/// The build id of `tests/binaries/chain`, as `readelf -n` prints it.
pub const CHAIN_ID: &str = "8a555fc6ab610ab448bcd226fa7e7f679cd0c706";

/// A file of `tests/binaries`.
pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(project("tests/binaries").join(name)).unwrap()
}

pub fn from_hex(text: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&text[at..at + 2], 16).unwrap();
    (0..text.len()).step_by(2).map(byte).collect()
}

/// Text with its NUL, padded to whole words.
pub fn padded(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(8), 0);
    bytes
}

/// An event. Its id is its position plus one.
#[derive(Clone, Default)]
pub struct Event {
    pub name: &'static str,
    /// The fields beyond the usual ones.
    pub fields: u64,
    pub read_format: u64,
    pub flags: u64,
    pub branch_type: u64,
    pub registers: u64,
}

impl Event {
    pub fn with_chains(name: &'static str) -> Self {
        Self { name, fields: CALLCHAIN, ..Self::default() }
    }
}

#[derive(Clone, Default)]
pub struct Recording {
    pub is_big_endian: bool,
    pub events: Vec<Event>,
    pub records: Vec<u8>,
    /// By number, in order.
    pub features: std::collections::BTreeMap<u64, Vec<u8>>,
    /// The time of the last record. The next one is a nanosecond later.
    pub time: u64,
}

impl Recording {
    pub fn of(events: &[Event]) -> Self {
        Self { events: events.to_vec(), time: 1000, ..Self::default() }
    }

    /// Samples of `cycles`, in which the process 7 is `app` and has `/srv/chain` at its usual place.
    pub fn of_chain(event: Event) -> Self {
        let mut recording = Self::of(&[event]);
        recording.comm(7, "app").mmap(7, 0x40_0000, "/srv/chain");
        recording
    }

    pub fn words(&self, words: &[u64]) -> Vec<u8> {
        let bytes = if self.is_big_endian { u64::to_be_bytes } else { u64::to_le_bytes };
        words.iter().copied().flat_map(bytes).collect()
    }

    pub fn halves(&self, halves: &[u32]) -> Vec<u8> {
        let bytes = if self.is_big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
        halves.iter().copied().flat_map(bytes).collect()
    }

    fn framed(&self, kind: u32, misc: u16, body: &[u8]) -> Vec<u8> {
        let bytes = if self.is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
        [&self.halves(&[kind])[..], &bytes(misc), &bytes(body.len() as u16 + 8), body].concat()
    }

    /// Adds a record as it is, like those that perf writes itself.
    pub fn bare(&mut self, kind: u32, misc: u16, body: &[u8]) -> &mut Self {
        self.records.extend(self.framed(kind, misc, body));
        self
    }

    /// Adds a record of the kernel, which ends with its thread, its time and its event.
    pub fn record(&mut self, kind: u32, misc: u16, body: &[u8]) -> &mut Self {
        self.time += 1;
        self.bare(kind, misc, &[body, &self.words(&[0, self.time, 1])].concat())
    }

    pub fn comm(&mut self, pid: u32, name: &str) -> &mut Self {
        self.record(3, USER, &[self.halves(&[pid, pid]), padded(name)].concat())
    }

    pub fn fork(&mut self, child: u32, parent: u32) -> &mut Self {
        self.record(
            7,
            0,
            &[self.halves(&[child, parent, child, parent]), self.words(&[0])].concat(),
        )
    }

    /// Maps the first page of a file.
    pub fn mmap(&mut self, pid: u32, start: u64, path: &str) -> &mut Self {
        self.mmap_range(USER, pid, [start, 0x1000, 0], path)
    }

    /// `range` is the start, the length and the offset.
    pub fn mmap_range(&mut self, mode: u16, pid: u32, range: [u64; 3], path: &str) -> &mut Self {
        self.record(1, mode, &[self.halves(&[pid, pid]), self.words(&range), padded(path)].concat())
    }

    /// Adds a sample in user mode. `rest` has the fields after the period.
    pub fn sample_of(&mut self, event: u64, pid: u32, period: u64, rest: &[u8]) -> &mut Self {
        self.time += 1;
        let start = [self.words(&[event + 1, 0]), self.halves(&[pid, pid])].concat();
        self.bare(9, USER, &[&start, &self.words(&[self.time, period]), rest].concat())
    }

    /// A call chain as a sample holds it.
    pub fn chain(&self, entries: &[u64]) -> Vec<u8> {
        self.words(&[&[entries.len() as u64], entries].concat())
    }

    /// Adds a sample of the first event with these user addresses, innermost first.
    pub fn sample(&mut self, pid: u32, period: u64, addresses: &[u64]) -> &mut Self {
        self.sample_of(0, pid, period, &self.chain(&[&[USER_MARK], addresses].concat()))
    }

    pub fn end_round(&mut self) -> &mut Self {
        self.bare(68, 0, &[])
    }

    pub fn build_id(&mut self, mode: u16, path: &str, id: &str) -> &mut Self {
        let body = [self.halves(&[u32::MAX]), from_hex(id), vec![0; 4], padded(path)].concat();
        let record = self.framed(0, mode, &body);
        self.features.entry(2).or_default().extend(record);
        self
    }

    pub fn feature(&mut self, number: u64, bytes: Vec<u8>) -> &mut Self {
        self.features.insert(number, bytes);
        self
    }

    pub fn architecture(&mut self, name: &str) -> &mut Self {
        self.feature(6, self.counted(name))
    }

    fn counted(&self, text: &str) -> Vec<u8> {
        [self.halves(&[padded(text).len() as u32]), padded(text)].concat()
    }

    fn attr(&self, position: usize) -> Vec<u8> {
        let Event { fields, read_format, flags, branch_type, registers, .. } =
            self.events[position];
        let flags = flags | SAMPLE_ID_ALL;
        let flags = if self.is_big_endian { flags.reverse_bits() } else { flags };
        let words = [position as u64, 1, USUAL_FIELDS | fields, read_format, flags, 0, 0, 0];
        [self.halves(&[0, 96]), self.words(&words), self.words(&[branch_type, registers, 0])]
            .concat()
    }

    fn all_features(&self) -> std::collections::BTreeMap<u64, Vec<u8>> {
        let mut names = self.halves(&[self.events.len() as u32, 96]);
        for (position, event) in self.events.iter().enumerate() {
            let id = self.words(&[position as u64 + 1]);
            names.extend(
                [self.attr(position), self.halves(&[1]), self.counted(event.name), id].concat(),
            );
        }
        let mut features = self.features.clone();
        features.extend([(3, self.counted("elsewhere")), (12, names)]);
        features
    }

    fn magic(&self) -> Vec<u8> {
        self.words(&[u64::from_le_bytes(*b"PERFILE2")])
    }

    /// Where the records of [`Self::file`] start.
    pub fn records_offset(&self) -> usize {
        104 + self.events.len() * (8 + 112)
    }

    pub fn file(&self) -> Vec<u8> {
        let count = self.events.len() as u64;
        let features = self.all_features();
        let bitmap = features.keys().map(|number| 1 << number).sum();
        let records = [self.records_offset() as u64, self.records.len() as u64];
        let mut file = self.magic();
        file.extend(self.words(&[104, 112, 104 + count * 8, count * 112, records[0], records[1]]));
        file.extend(self.words(&[0, 0, bitmap, 0, 0, 0]));
        file.extend(self.words(&Vec::from_iter(1..=count)));
        for position in 0..count {
            file.extend(
                [self.attr(position as usize), self.words(&[104 + position * 8, 8])].concat(),
            );
        }
        file.extend(&self.records);
        let mut offset = (file.len() + features.len() * 16) as u64;
        for bytes in features.values() {
            file.extend(self.words(&[offset, bytes.len() as u64]));
            offset += bytes.len() as u64;
        }
        file.extend(features.values().flatten());
        file
    }

    pub fn pipe(&self) -> Vec<u8> {
        let mut pipe = [self.magic(), self.words(&[16])].concat();
        for position in 0..self.events.len() {
            let body = [self.attr(position), self.words(&[position as u64 + 1])].concat();
            pipe.extend(self.framed(64, 0, &body));
        }
        for (&number, bytes) in &self.all_features() {
            pipe.extend(self.framed(80, 0, &[&self.words(&[number])[..], bytes].concat()));
        }
        [pipe, self.records.clone()].concat()
    }
}

/// The files of a recorded machine, for `--symfs`.
pub struct Machine(pub Folder);

impl Machine {
    /// Each file is a path on the machine and the name of a fixture.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Folder::with(&[("root/empty", "")]);
        files.iter().for_each(|(path, name)| folder.write(&format!("root{path}"), fixture(name)));
        Self(folder)
    }

    /// Runs the binary on a profile, with no perf and no home folder but the machine's own.
    pub fn run(&self, profile: &[u8], args: &str) -> Run {
        let mut command = self.0.command(binary());
        command.env("PATH", "").env("HOME", self.0.path("home"));
        Run::of(command.args(args.split(' ')).args(["-", "--symfs", "root"]), profile)
    }

    pub fn folded(&self, recording: &Recording) -> Run {
        self.run(&recording.file(), "-t folded")
    }
}
