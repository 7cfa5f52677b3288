//! Walking the JSON as a stream, in whatever order its keys come.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Number;
use serde_json::value::RawValue;

use super::track::{OpenFrames, PathId, Paths, Track};
use super::weights::{self, Scale};
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::formats::shared::rounder::ONE;
use crate::formats::speedscope::schema::{Frame, Provenance, whole};
use crate::input::json::Json;
use crate::input::memo::{Digest, Memo};
use crate::model::ProfileBuilder;

/// As much of a file as has been read.
#[derive(Default)]
pub(super) struct File {
    exporter: String,
    pub(super) provenance: Option<Provenance>,
    pub(super) frames: Vec<Frame>,
    pub(super) paths: Paths,
    pub(super) tracks: Vec<Track>,
}

impl File {
    pub(super) fn is_from_any_of(&self, exporters: &[&str]) -> bool {
        exporters.iter().any(|exporter| self.exporter.starts_with(exporter))
    }
}

/// What a profile says of itself, by which to tell whether it is whole.
#[derive(Default)]
struct Claims {
    has_unit: bool,
    /// Whether it has a list of samples or of events, however short.
    has_series: bool,
    end_value: Option<i64>,
    /// The sum of its weights, which profconv states where that is not the end value.
    total: Option<i64>,
}

pub(super) struct Parser<'a, 'b> {
    json: &'a mut Json<'b>,
    profile: &'a mut ProfileBuilder,
    file: &'a mut File,
    /// The path of each sample's text, so that a repeated one is not parsed again.
    known_samples: Memo<PathId>,
    /// Where each profile with no unit starts.
    unitless: Vec<Position>,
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
        Self { json, profile, file, known_samples: Memo::default(), unitless: Vec::new() }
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
        // Beside profiles that have units, one without would leave their metric for another.
        if self.unitless.len() < self.file.tracks.len() {
            let warning = Warning::skipped("skipped the unit of a profile, which is missing");
            self.unitless.iter().for_each(|&at| self.profile.warn(warning.clone().at(at)));
        }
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
            let frame: Frame = this.json.parse()?;
            this.profile.budget().hold(frame.bytes())?;
            this.file.frames.push(frame);
            Ok(())
        })
    }

    fn track(&mut self) -> Result<()> {
        let mut track = Track::new(self.json.position());
        let mut claims = Claims::default();
        let outcome = self.members(|this, key| this.track_member(key, &mut track, &mut claims));
        if outcome.is_ok() {
            self.check(&track, &claims);
        }
        // What is cut off before its unit cannot be added to anything.
        if (outcome.is_ok() || claims.has_unit) && track.entries().next().is_some() {
            self.profile.budget().hold(size_of::<Track>() + track.name.len())?;
            self.unitless.extend(Some(track.position).filter(|_| !claims.has_unit));
            self.file.tracks.push(track);
        }
        outcome
    }

    fn track_member(&mut self, key: &str, track: &mut Track, claims: &mut Claims) -> Result<()> {
        claims.has_series |= matches!(key, "samples" | "events");
        match key {
            "name" => track.name = self.text()?,
            "profconvThread" => track.thread = self.json.parse()?,
            "profconvIdle" => self.elements(|this| {
                this.profile.budget().reserve(&mut track.idle_bounds, 1)?;
                track.idle_bounds.push(this.json.parse()?);
                Ok(())
            })?,
            "profconvTotal" => claims.total = self.json.parse()?,
            "endValue" => {
                claims.end_value = self.json.parse::<Option<Number>>()?.and_then(|it| it.as_i64());
            }
            "unit" => {
                track.scale = self.scale()?;
                claims.has_unit = true;
            }
            "samples" => self.series(track, Self::sample)?,
            "weights" => self.series(track, Self::weight)?,
            "events" => self.events(track)?,
            _ => self.json.skip()?,
        }
        Ok(())
    }

    /// Reads a list whose elements each add to a track.
    fn series(
        &mut self,
        track: &mut Track,
        mut element: impl FnMut(&mut Self, &mut Track) -> Result<()>,
    ) -> Result<()> {
        self.elements(|this| {
            let before = track.bytes();
            element(this, track)?;
            this.profile.budget().hold(track.bytes() - before)
        })
    }

    /// Warns if a profile that was read to its end contradicts itself.
    fn check(&mut self, track: &Track, claims: &Claims) {
        // Other exporters write any end value.
        let total = claims.total.or(claims.end_value).filter(|_| self.file.provenance.is_some());
        let warning = if !claims.has_series {
            Warning::skipped("skipped a profile that has neither samples nor events")
        } else if track.path_count != track.weights.len {
            let unpaired = track.path_count.abs_diff(track.weights.len) as u64;
            Warning::skipped("skipped a sample with no weight, or a weight with no sample")
                .times(unpaired)
        } else if total.is_some_and(|total| i128::from(total) * ONE != track.total()) {
            Warning::skipped("skipped part of a profile, whose weights miss its stated total")
        } else {
            return;
        };
        self.profile.warn(warning.at(track.position));
    }

    fn scale(&mut self) -> Result<Scale> {
        let name = self.text()?;
        let cause = || format!("a profile's unit is `{name:.40}`, which speedscope does not have");
        Scale::named(&name).ok_or_else(|| Error::malformed(cause()))
    }

    /// `[0,4,2]`
    fn sample(&mut self, track: &mut Track) -> Result<()> {
        let known = &mut self.known_samples;
        let paths = &mut self.file.paths;
        let budget = self.profile.budget();
        let mut path_of = |text: &[u8]| {
            let digest = Digest::of(text);
            if let Some(path) = known.get(digest) {
                return Ok(Some(path));
            }
            let numbers = serde_json::from_slice::<Vec<Number>>(text).ok();
            let frames: Option<Vec<u32>> = numbers.and_then(|it| it.iter().map(whole).collect());
            let Some(frames) = frames else { return Ok(None) };
            let call = |caller, &frame| paths.child(caller, frame, budget);
            let path = frames.iter().try_fold(PathId::default(), call)?;
            known.insert(digest, path);
            Ok::<_, Error>(Some(path))
        };
        let path = self.json.with_record(|record| match path_of(record.bytes) {
            // What is not even JSON may have run over the samples after it.
            Ok(None) => serde_json::from_slice::<IgnoredAny>(record.bytes).map(|_| Ok(None)),
            path => Ok(path),
        })??;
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
        self.series(track, |this, track| this.event(&mut open, track))?;
        if open.is_behind {
            let message = "skipped the last events, which are all earlier than one before them";
            self.warn(Warning::skipped(message));
        }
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
        open.advance_to(time, track)?;
        if open.is_behind {
            self.warn(Warning::repaired("an event goes back in time, and is moved forward"));
        }
        match kind {
            EventKind::Open => open.open(frame, &mut self.file.paths, self.profile.budget())?,
            EventKind::Close if open.close(frame) => {}
            EventKind::Close => {
                self.warn(Warning::repaired("an event closes a frame that is not the innermost"));
            }
        }
        Ok(())
    }
}
