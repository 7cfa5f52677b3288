//! Counting threads before they are parsed, since two bytes of JSON make a kilobyte of tables.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::error::Result;
use crate::base::limits;
use crate::input::json::Document;
use crate::model::ProfileBuilder;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline {
    profile: Option<Box<Outline>>,
    threads: Vec<IgnoredAny>,
    #[serde(deserialize_with = "sum")]
    processes: usize,
}

impl Outline {
    /// Of its threads and processes, itself included.
    fn count(&self) -> usize {
        1 + self.threads.len() + self.processes + self.profile.as_deref().map_or(0, Self::count)
    }
}

#[derive(Deserialize)]
#[serde(from = "Outline")]
struct Count(u32);

impl From<Outline> for Count {
    fn from(outline: Outline) -> Self {
        Self(outline.count().try_into().unwrap_or(u32::MAX))
    }
}

fn sum<'de, D: serde::Deserializer<'de>>(list: D) -> Result<usize, D::Error> {
    Ok(Vec::<Count>::deserialize(list)?.iter().map(|count| count.0 as usize).sum())
}

/// Refuses a document with too many threads and processes.
pub(super) fn check(document: &Document) -> Result<()> {
    limits::THREADS.check(document.objects()).or_else(|_| {
        // The real parse will give any warning again.
        let outline: Outline = document.parse(&mut ProfileBuilder::new())?;
        limits::THREADS.check(outline.count())
    })
}
