//! The JSON of Valgrind's DHAT and of the `dhat` crate: figures for each allocating stack, then the
//! table of frames that those stacks list, innermost first.
//!
//! ```text
//! {"dhatFileVersion":2,"mode":"heap","bklt":true,"bkacc":false,"tu":"instrs","te":300621
//! ,"pps":[{"tb":448,"tbk":7,"gb":64,"gbk":1,"eb":0,"ebk":0,"fs":[1,2]}]
//! ,"ftbl":["[root]","0x109180: scratch (store.c:9)","0x10924D: main (store.c:15)"]}
//! ```

use serde::Deserialize;

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::shared::heap_metrics::HeapFigure;
use super::shared::valgrind_stack::{self, Location};
use crate::base::error::{Error, Result};
use crate::base::text::base_name;
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::input::json::Json;
use crate::model::{Measure, Metric, ProfileBuilder, StackId, Unit};

pub(super) const FORMAT: Format = Format {
    name: "dhat",
    summary: "Valgrind's DHAT, and Rust's dhat crate",
    page: include_str!("../../formats/dhat.md"),
    keeps: &[Detail::Stacks, Detail::Lines],
    reader: Some(Reader::new(Syntax::Json, detect, read)),
    writer: None,
};

const NEWEST_VERSION: u64 = 2;

#[derive(Default)]
struct Report {
    mode: String,
    /// What `tb` counts, if it is not bytes.
    weight_name: Option<String>,
    /// What `tbk` counts, if it is not blocks.
    count_name: Option<String>,
    time_unit: String,
    end_time: Option<i64>,
    points: Vec<ProgramPoint>,
    locations: Vec<Location>,
}

/// The figures of one stack. Which of them it has depends on the mode.
#[derive(Deserialize)]
struct ProgramPoint {
    #[serde(rename = "tb")]
    bytes: u64,
    #[serde(rename = "tbk")]
    blocks: u64,
    #[serde(rename = "gb")]
    bytes_at_peak: Option<u64>,
    #[serde(rename = "gbk")]
    blocks_at_peak: Option<u64>,
    #[serde(rename = "eb", alias = "fb")]
    bytes_at_end: Option<u64>,
    #[serde(rename = "ebk", alias = "fbk")]
    blocks_at_end: Option<u64>,
    #[serde(rename = "rb")]
    bytes_read: Option<u64>,
    #[serde(rename = "wb")]
    bytes_written: Option<u64>,
    #[serde(rename = "fs")]
    frames: Vec<usize>,
}

type Column = (Metric, fn(&ProgramPoint) -> Option<u64>);

fn detect(probe: &Probe<'_>) -> Match {
    Match::Certain.when(probe.has_key("dhatFileVersion"))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut json = Json::new(input);
    let mut report = Report::default();
    let is_cut = match report.read(&mut json, profile) {
        // Stacks alone are no use without any of their names.
        Err(_) if json.ended_early() && !report.locations.is_empty() => true,
        outcome => outcome.map(|()| false)?,
    };
    if is_cut {
        let message = "the file is cut off; frames whose names are missing are [unknown]";
        profile.warn(Warning::cut_off(message).at(json.position()));
    }
    json.finish(profile)?;
    if report.time_unit == "µs" {
        profile.about().duration = report.end_time.and_then(|end| end.checked_mul(1_000));
    }
    report.add_to(profile, is_cut)
}

impl Report {
    fn read(&mut self, json: &mut Json<'_>, profile: &mut ProfileBuilder) -> Result<()> {
        json.expect(b'{')?;
        while let Some(key) = json.next_key()? {
            match key.as_str() {
                "dhatFileVersion" => check_version(json.parse()?)?,
                "mode" => self.mode = json.parse()?,
                "bsu" => self.weight_name = json.parse()?,
                "bksu" => self.count_name = json.parse()?,
                "tu" => self.time_unit = json.parse()?,
                "te" => self.end_time = json.parse()?,
                // Version 1, of Valgrind 3.15 and 3.16, has the same figures under other keys.
                "pps" | "aps" => {
                    json.expect(b'[')?;
                    while json.next_element()? {
                        let point: ProgramPoint = json.parse()?;
                        profile.budget().hold(size_of_val(&point.frames[..]))?;
                        profile.budget().reserve(&mut self.points, 1)?;
                        self.points.push(point);
                    }
                }
                "ftbl" => {
                    json.expect(b'[')?;
                    while json.next_element()? {
                        profile.budget().reserve(&mut self.locations, 1)?;
                        self.locations.push(Location::parse(&json.parse::<String>()?, profile));
                    }
                }
                _ => json.skip()?,
            }
        }
        Ok(())
    }

    fn is_of_heap(&self) -> bool {
        self.mode != "copy" && self.weight_name.as_deref().is_none_or(|name| name == "bytes")
    }

    /// The metrics that the file has, with DHAT's default first.
    fn columns(&self) -> Vec<Column> {
        let bytes = |name: &str| Metric::new(name, Unit::Bytes, Measure::Unstated);
        let count = |name: &str| Metric::new(name, Unit::Count, Measure::Unstated);
        let (weight, occurrences) = if self.is_of_heap() {
            (HeapFigure::Allocated.metric(), HeapFigure::Allocations.metric())
        } else if self.mode == "copy" {
            (bytes("copied"), count("copies"))
        } else {
            let weight = count(self.weight_name.as_deref().unwrap_or("units"));
            (weight, count(self.count_name.as_deref().unwrap_or("events")))
        };
        let mut columns: Vec<Column> = vec![
            (weight, |point| Some(point.bytes)),
            (occurrences, |point| Some(point.blocks)),
            (HeapFigure::Peak.metric(), |point| point.bytes_at_peak),
            (HeapFigure::PeakBlocks.metric(), |point| point.blocks_at_peak),
            (HeapFigure::Leaked.metric(), |point| point.bytes_at_end),
            (HeapFigure::LeakedBlocks.metric(), |point| point.blocks_at_end),
            (bytes("read"), |point| point.bytes_read),
            (bytes("written"), |point| point.bytes_written),
        ];
        columns.retain(|(_, figure)| self.points.iter().any(|point| figure(point).is_some()));
        columns
    }

    fn add_to(&self, profile: &mut ProfileBuilder, is_cut: bool) -> Result<()> {
        let columns = self.columns().into_iter();
        let columns: Vec<_> =
            columns.map(|(metric, figure)| (profile.declare(metric), figure)).collect();
        let unknown = Location::parse("???", profile);
        let mut locations = Vec::new();
        for point in &self.points {
            locations.clear();
            for &index in &point.frames {
                let location = self.locations.get(index).copied();
                if location.is_none() && !is_cut {
                    profile.warn(Warning::skipped("skipped a frame that is not in `ftbl`"));
                }
                let location = location.unwrap_or(unknown);
                if !(self.is_of_heap() && is_valgrinds_allocator(location, profile)) {
                    locations.push(location);
                }
            }
            let stack = valgrind_stack::stack(StackId::ROOT, &locations, profile);
            for &(metric, figure) in &columns {
                let value = figure(point).unwrap_or(0).try_into().map_err(|_| Error::overflow())?;
                profile.add(stack, &[(metric, value)])?;
            }
        }
        Ok(())
    }
}

fn check_version(version: u64) -> Result<()> {
    if version <= NEWEST_VERSION {
        return Ok(());
    }
    Err(Error::unsupported(format!(
        "this is version {version} of DHAT's format, and those up to {NEWEST_VERSION} are read"
    )))
}

/// DHAT leaves out its own `malloc` and `operator new`, but only if it was built with debug
/// information, since it knows them by their source file.
fn is_valgrinds_allocator(location: Location, profile: &ProfileBuilder) -> bool {
    base_name(profile.so_far().symbol(location.function()).module).starts_with("vgpreload_")
}
