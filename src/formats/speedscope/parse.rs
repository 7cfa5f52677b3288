//! Walking the JSON as a stream, in whatever order its keys come.

use serde::Deserialize;
use serde_json::Number;
use serde_json::value::RawValue;

use super::schema::{Frame, Provenance, whole};
use super::track::{OpenFrames, PathId, Paths, Track};
use super::weights::{self, Scale};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::input::json::Json;
use crate::input::memo::{Digest, Memo};
use crate::model::ProfileBuilder;

/// As much of a file as has been read.
#[derive(Default)]
pub(super) struct File {
    pub(super) exporter: String,
    pub(super) provenance: Option<Provenance>,
    pub(super) frames: Vec<Frame>,
    pub(super) paths: Paths,
    pub(super) tracks: Vec<Track>,
}

pub(super) struct Parser<'a, 'b> {
    json: &'a mut Json<'b>,
    profile: &'a mut ProfileBuilder,
    file: &'a mut File,
    known_samples: Memo<PathId>,
}

/// `{"type":"O","frame":3,"at":1.5}`
#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: EventKind,
    frame: Number,
    #[serde(borrow)]
    at: &'a RawValue,
}

#[derive(Deserialize)]
enum EventKind {
    #[serde(rename = "O")]
    Open,
    #[serde(rename = "C")]
    Close,
}

impl<'a, 'b> Parser<'a, 'b> {
    pub(super) fn new(
        json: &'a mut Json<'b>,
        profile: &'a mut ProfileBuilder,
        file: &'a mut File,
    ) -> Self {
        Self { json, profile, file, known_samples: Memo::default() }
    }

    pub(super) fn document(&mut self) -> Result<()> {
        self.members(|this, key| {
            match key {
                "exporter" => this.file.exporter = this.text()?,
                "profconv" => this.file.provenance = this.json.parse()?,
                "shared" => this.members(Self::shared_member)?,
                "profiles" => this.elements(Self::track)?,
                _ => this.json.skip()?,
            }
            Ok(())
        })?;
        self.json.finish(self.profile)
    }

    fn members(&mut self, mut member: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        self.json.expect(b'{')?;
        while let Some(key) = self.json.next_key()? {
            member(self, &key)?;
        }
        Ok(())
    }

    fn elements(&mut self, mut element: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.json.expect(b'[')?;
        while self.json.next_element()? {
            element(self).map_err(|error| error.at(self.json.position()))?;
        }
        Ok(())
    }

    fn text(&mut self) -> Result<String> {
        Ok(self.json.parse::<Option<String>>()?.unwrap_or_default())
    }

    fn warn(&mut self, warning: Warning) {
        self.profile.warn(warning.at(self.json.position()));
    }

    fn shared_member(&mut self, key: &str) -> Result<()> {
        if key != "frames" {
            return self.json.skip();
        }
        self.elements(|this| {
            this.file.frames.push(this.json.parse()?);
            limits::STACKS.check(this.file.frames.len())
        })
    }

    fn track(&mut self) -> Result<()> {
        let (mut track, mut has_unit) = (Track::new(self.json.position()), false);
        let outcome = self.members(|this, key| {
            match key {
                "name" => track.name = this.text()?,
                "profconvThread" => track.thread = this.json.parse()?,
                "unit" => (track.scale, has_unit) = (this.scale()?, true),
                "samples" => this.elements(|this| this.sample(&mut track))?,
                "weights" => this.elements(|this| this.weight(&mut track))?,
                "events" => this.events(&mut track)?,
                _ => this.json.skip()?,
            }
            Ok(())
        });
        if outcome.is_ok() && track.path_count != track.weights.len {
            let message = "skipped a sample with no weight, or a weight with no sample";
            let unpaired = track.path_count.abs_diff(track.weights.len) as u64;
            self.profile.warn(Warning::skipped(message).at(track.position).times(unpaired));
        }
        // What is cut off before its unit cannot be added to anything.
        if (outcome.is_ok() || has_unit) && track.entries().next().is_some() {
            self.file.tracks.push(track);
            limits::THREADS.check(self.file.tracks.len())?;
        }
        outcome
    }

    fn scale(&mut self) -> Result<Scale> {
        Ok(Scale::named(&self.text()?).unwrap_or_else(|| {
            self.warn(Warning::note("a profile's unit is not known, and is taken for a count"));
            Scale::COUNT
        }))
    }

    /// `[0,4,2]`
    fn sample(&mut self, track: &mut Track) -> Result<()> {
        let (known, paths) = (&mut self.known_samples, &mut self.file.paths);
        let mut path_of = |text: &[u8]| {
            let digest = Digest::of(text);
            if let Some(path) = known.get(digest) {
                return Ok(Some(path));
            }
            let numbers = serde_json::from_slice::<Vec<Number>>(text).ok();
            let frames: Option<Vec<u32>> = numbers.and_then(|it| it.iter().map(whole).collect());
            let Some(frames) = frames else { return Ok(None) };
            limits::STACK_DEPTH.check(frames.len())?;
            let path = frames.iter().try_fold(PathId::default(), |at, &it| paths.child(at, it))?;
            known.insert(digest, path);
            Ok::<_, Error>(Some(path))
        };
        let path = self.json.with_record(|record| Ok(path_of(record.bytes)))??;
        if path.is_none() {
            self.warn(Warning::repaired("a sample is no list of frames, and stands as unknown"));
        }
        track.push_path(Some(path.unwrap_or_default()));
        Ok(())
    }

    fn weight(&mut self, track: &mut Track) -> Result<()> {
        let (parts, is_number) = self.json.with_record(|record| {
            let parts = weights::parts(record.bytes);
            Ok((parts, parts.is_some() || serde_json::from_slice::<f64>(record.bytes).is_ok()))
        })?;
        match parts {
            Some(parts @ 0..) => track.weights.push(parts),
            None if is_number => Err(Error::overflow()),
            _ => {
                self.warn(Warning::skipped("skipped a weight that is negative or no number"));
                track.weights.push(0)
            }
        }
    }

    fn events(&mut self, track: &mut Track) -> Result<()> {
        let mut open = OpenFrames::default();
        self.elements(|this| this.event(&mut open, track))?;
        let message = "a frame is never closed, and ends at the last event";
        self.warn(Warning::repaired(message).times(open.depth() as u64));
        Ok(())
    }

    fn event(&mut self, open: &mut OpenFrames, track: &mut Track) -> Result<()> {
        let event = self.json.with_record(|record| {
            Ok(serde_json::from_slice::<Event<'_>>(record.bytes).ok().and_then(|event| {
                Some((event.kind, whole(&event.frame)?, weights::parts(event.at.get().as_bytes())?))
            }))
        })?;
        let Some((kind, frame, time)) = event else {
            self.warn(Warning::skipped("skipped an event that lacks a type, a frame or a time"));
            return Ok(());
        };
        if !open.advance_to(time, track)? {
            self.warn(Warning::repaired("an event goes back in time, and is moved forward"));
        }
        match kind {
            EventKind::Open => open.open(frame, &mut self.file.paths)?,
            EventKind::Close if open.close(frame) => {}
            EventKind::Close => {
                self.warn(Warning::repaired("an event closes a frame that is not the innermost"));
            }
        }
        Ok(())
    }
}
