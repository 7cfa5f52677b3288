use super::api::{Context, Detail, Format, Match, Reader, Syntax};
use super::v8::nested;
use super::v8::tree::Tree;
use crate::base::error::Result;
use crate::input::Probe;
use crate::input::json::Json;
use crate::model::Unit;

pub(super) const FORMAT: Format = Format {
    name: "heapprofile",
    summary: "V8 sampling heap profiles",
    page: include_str!("../../formats/heapprofile.md"),
    keeps: &[Detail::Stacks],
    reader: Some(Reader::new(Syntax::Json, detect, read)),
    writer: None,
};

fn detect(probe: &Probe<'_>) -> Match {
    Match::Certain
        .when((probe.has_key("head") || probe.has_key("profile")) && probe.contains("\"selfSize\""))
}

fn read(Context { input, profile, .. }: Context<'_>) -> Result<()> {
    let (mut json, mut tree, mut depth) = (Json::new(input), Tree::default(), 1_u64);
    json.expect(b'{')?;
    while depth > 0 {
        match json.next_key()?.as_deref() {
            None => depth -= 1,
            Some("profile") if json.take(b'{')? => depth += 1,
            Some("head") => nested::read(&mut json, &mut tree, profile)?,
            Some(_) => json.skip()?,
        }
    }
    json.finish(profile)?;
    let (size, placed) = (profile.metric("size", Unit::Bytes), tree.place(profile)?);
    tree.own_weights
        .iter()
        .try_for_each(|(slot, &bytes)| profile.add(placed[slot].stack, &[(size, bytes)]))
}
