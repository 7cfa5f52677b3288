//! The JSON of `--preprocess`, in which a stack is pairs of an index into `code` and an offset.
//!
//! ```text
//! {"code": [{"name": "fib /srv/shop/shop.js:1:13", "type": "JS", "kind": "Unopt"}],
//!  "functions": [...], "ticks": [{"tm": 286020, "vm": 0, "s": [0, 18, -1, 4096]}]}
//! ```

use bstr::ByteSlice;
use serde::Deserialize;

use super::code::Code;
use super::ticks::Ticks;
use crate::base::error::{Error, Position, Result};
use crate::base::warning::Warning;
use crate::input::json::Json;
use crate::input::{Input, Probe};
use crate::model::{FrameId, ProfileBuilder, Symbol};

#[derive(Deserialize)]
struct Entry {
    name: String,
    #[serde(rename = "type")]
    origin: Origin,
    #[serde(default)]
    kind: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Origin {
    Js,
    Code,
    SharedLib,
    /// A function of a binary, which `nm` has named.
    Cpp,
}

#[derive(Deserialize)]
struct Tick {
    #[serde(rename = "tm")]
    microseconds: f64,
    #[serde(rename = "vm")]
    state: i64,
    /// An unknown address has the index -1, and itself for an offset, which fits only a float.
    #[serde(rename = "s")]
    stack: Vec<Option<f64>>,
}

/// Where the document starts, if it is in this form.
pub(super) fn start(probe: &Probe<'_>) -> Option<usize> {
    let json = probe.json.as_ref().filter(|json| !json.is_array)?;
    let code = json.value("code").filter(|code| code.starts_with(b"["))?;
    let origins = ["\"SHARED_LIB\"", "\"CPP\"", "\"CODE\"", "\"JS\""];
    origins.iter().any(|origin| code.contains_str(origin)).then_some(json.start)
}

pub(super) fn read(input: &mut Input, start: usize, profile: &mut ProfileBuilder) -> Result<()> {
    if !input.advance(start).trim_ascii().is_empty() {
        profile.warn(Warning::surrounding("skipped text before the JSON").at(Position::Line(1)));
    }
    let mut json = Json::new(input);
    match read_members(&mut json, profile) {
        Ok(()) => json.finish(profile),
        Err(_) if json.ended_early() => {
            profile.warn(Warning::cut_off("the JSON is cut off").at(json.position()));
            Ok(())
        }
        Err(error) => Err(error),
    }
}

fn read_members(json: &mut Json<'_>, profile: &mut ProfileBuilder) -> Result<()> {
    let mut ticks = Ticks::new(profile);
    let mut code = Vec::new();
    json.expect(b'{')?;
    while let Some(key) = json.next_key()? {
        if key != "code" && key != "ticks" {
            json.skip()?;
            continue;
        }
        json.expect(b'[')?;
        while json.next_element()? {
            if key == "code" {
                profile.budget().reserve(&mut code, 1)?;
                code.push(json.parse::<Entry>()?.intern(profile).frame);
            } else {
                let added = json.parse::<Tick>()?.add(&code, &mut ticks, profile);
                added.map_err(|error| error.at(json.position()))?;
            }
        }
    }
    Ok(())
}

impl Entry {
    fn intern(&self, profile: &mut ProfileBuilder) -> Code {
        match self.origin {
            Origin::Js => Code::javascript(&self.name, profile),
            Origin::Code => Code::of_engine(&self.kind, &self.name, profile),
            Origin::SharedLib => Code::of_library(&self.name, profile),
            Origin::Cpp => Code::native(Symbol::native(&self.name), profile),
        }
    }
}

impl Tick {
    fn add(&self, code: &[FrameId], ticks: &mut Ticks, profile: &mut ProfileBuilder) -> Result<()> {
        let undefined = || Error::malformed("a tick refers to code that is not listed before it");
        ticks.frames.clear();
        for index in self.stack.iter().step_by(2) {
            let known = index.filter(|&index| index >= 0.0);
            let frame = known.map(|index| code.get(index as usize).ok_or_else(undefined));
            ticks.frames.push(frame.transpose()?.copied());
        }
        ticks.add(self.microseconds as i64, self.state, profile)
    }
}
