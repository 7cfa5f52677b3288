//! What a recording says about itself: its events, its machine and the build ids of its binaries.
//!
//! A file has these in its header and in "feature" sections after its data. A pipe has them as
//! records, before the samples.

use super::cursor::{ByteOrder, Cursor};
use super::event::{Event, EventId, Events};
use super::record::{Mode, kind};
use super::stream::{RawRecord, RecordHeader};
use crate::model::Id;

pub(super) const BUILD_IDS: u64 = 2;
const HOST_NAME: u64 = 3;
const RELEASE: u64 = 4;
const ARCHITECTURE: u64 = 6;
const EVENT_NAMES: u64 = 12;
/// The samples are in files beside this one.
pub(super) const DIRECTORY: u64 = 24;
const CLOCK: u64 = 29;
/// The features that are read.
pub(super) const USED: [u64; 6] = [BUILD_IDS, HOST_NAME, RELEASE, ARCHITECTURE, EVENT_NAMES, CLOCK];

/// The kind of update that gives an event's name.
const NAME_UPDATE: u64 = 2;
/// The bit of `misc` which says that a build id comes with its length.
const HAS_ID_LENGTH: u16 = 1 << 15;

/// The build id that perf found in a binary.
pub(crate) struct RecordedId {
    pub(crate) path: String,
    pub(crate) build_id: Vec<u8>,
    pub(crate) mode: Mode,
}

#[derive(Default)]
pub(crate) struct Description {
    pub(crate) order: ByteOrder,
    pub(crate) events: Events,
    pub(crate) host_name: Option<String>,
    /// The kernel's release, as `uname -r` prints it.
    pub(crate) release: Option<String>,
    /// As `uname -m` prints it.
    pub(crate) architecture: Option<String>,
    pub(crate) build_ids: Vec<RecordedId>,
    /// What to add to the time of a sample to get nanoseconds since 1970.
    pub(crate) to_wall_clock: Option<u64>,
}

impl Description {
    /// Takes in a feature. `None` if it is damaged.
    pub(super) fn add_feature(&mut self, feature: u64, mut bytes: Cursor<'_>) -> Option<()> {
        match feature {
            HOST_NAME => self.host_name = Some(bytes.counted_text()?),
            RELEASE => self.release = Some(bytes.counted_text()?),
            ARCHITECTURE => self.architecture = Some(bytes.counted_text()?),
            EVENT_NAMES => self.add_event_names(bytes)?,
            BUILD_IDS => {
                while !bytes.rest.is_empty() {
                    let header = RecordHeader::parse(&mut bytes)?;
                    self.add_build_id(header.misc, bytes.part(header.body_size()?)?)?;
                }
            }
            CLOCK => {
                bytes.bytes(8)?; // The version, and which clock it is.
                let wall_clock = bytes.u64()?;
                self.to_wall_clock = Some(wall_clock.wrapping_sub(bytes.u64()?));
            }
            _ => {}
        }
        Some(())
    }

    /// Takes in a record that perf itself wrote. `None` if it is damaged.
    pub(crate) fn add_record(&mut self, record: &RawRecord) -> Option<()> {
        let mut body = record.body();
        match record.kind {
            kind::ATTR => {
                let event = Event::parse(&mut body)?;
                self.events.add(event, body.into_words());
            }
            kind::EVENT_TYPE => {
                let config = body.u64()?;
                let mut events = self.events.all.values_mut();
                let unnamed =
                    |event: &&mut Event| event.config == config && event.stated_name.is_none();
                if let Some(event) = events.find(unnamed) {
                    event.stated_name = Some(body.into_text().into_owned());
                }
            }
            kind::EVENT_UPDATE => {
                let update = body.u64()?;
                if let (NAME_UPDATE, Some(event)) = (update, self.events.with_id(body.u64()?)) {
                    self.events.all[event].stated_name = Some(body.into_text().into_owned());
                }
            }
            kind::BUILD_ID => self.add_build_id(record.misc, body)?,
            kind::FEATURE => self.add_feature(body.u64()?, body)?,
            _ => {}
        }
        Some(())
    }

    fn add_event_names(&mut self, mut bytes: Cursor<'_>) -> Option<()> {
        let count = bytes.u32()?;
        let attr_size = bytes.u32()?;
        for position in 0..count as usize {
            bytes.bytes(attr_size)?;
            let id_count = bytes.u32()?;
            let name = bytes.counted_text()?;
            let first_id = bytes.words(id_count.into())?.get(0);
            let by_position =
                (position < self.events.all.len()).then(|| EventId::from_index(position));
            if let Some(event) = first_id.and_then(|id| self.events.with_id(id)).or(by_position) {
                self.events.all[event].stated_name = Some(name);
            }
        }
        Some(())
    }

    fn add_build_id(&mut self, misc: u16, mut body: Cursor<'_>) -> Option<()> {
        body.i32()?; // The virtual machine, which the mode tells well enough.
        let padded = body.bytes(20)?;
        let stated_length = usize::from(body.bytes(4)?[0]);
        let build_id =
            if misc & HAS_ID_LENGTH == 0 { padded } else { padded.get(..stated_length)? };
        let path = body.into_text().into_owned();
        self.build_ids.push(RecordedId { path, build_id: build_id.to_vec(), mode: Mode::of(misc) });
        Some(())
    }
}
