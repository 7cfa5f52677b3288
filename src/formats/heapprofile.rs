//! V8's sampling heap profiles, as `node --heap-prof` and DevTools give them.
//!
//! ```text
//! {"head":{"callFrame":{"functionName":"(root)"},"selfSize":0,"id":1,"children":[
//!   {"callFrame":{"functionName":"grow","url":"file:///app.js"},"selfSize":524304,"children":[]}]},
//! ```

use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::v8::nested;
use super::v8::tree::Tree;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::input::Probe;
use crate::input::json::Json;
use crate::model::{Measure, ProfileBuilder, Unit};

pub(super) const FORMAT: Format = Format {
    name: "heapprofile",
    summary: "V8 sampling heap profiles",
    page: include_str!("../../formats/heapprofile.md"),
    keeps: &[Detail::Stacks],
    reader: Some(Reader::new(Syntax::Json, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    let has_tree = ["head", "profile", "result"].iter().any(|key| probe.has_key(key));
    Match::Certain.when(has_tree && probe.contains("\"selfSize\""))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let mut json = Json::new(input);
    let mut tree = Tree::default();
    match read_tree(&mut json, &mut tree, profile) {
        Err(_) if json.ended_early() => {
            let message = "the profile is cut off; every whole node is kept";
            profile.warn(Warning::cut_off(message).at(json.position()));
        }
        outcome => outcome?,
    }
    json.finish(profile)?;
    profile.about().is_of_one_thread = true;
    let size = profile.metric_of("size", Unit::Bytes, Measure::Allocation);
    let placed = tree.place(profile)?;
    for (slot, &bytes) in tree.own_weights.iter() {
        profile.add(placed[slot].stack, &[(size, bytes)])?;
    }
    Ok(())
}

fn read_tree(json: &mut Json<'_>, tree: &mut Tree, profile: &mut ProfileBuilder) -> Result<()> {
    let mut open_objects = 1_u64;
    json.expect(b'{')?;
    while open_objects > 0 {
        match json.next_key()?.as_deref() {
            None => open_objects -= 1,
            // The inspector protocol's reply, saved as it came.
            Some("result" | "profile") if json.take(b'{')? => open_objects += 1,
            Some("head") => nested::read(json, tree, profile)?,
            Some(_) => json.skip()?,
        }
    }
    Ok(())
}
