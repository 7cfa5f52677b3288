//! The labels of the samples that are being read, and the threads among them.

use hashbrown::HashMap;

use super::strings::Strings;
use super::{proto, threads};
use crate::base::error::Result;
use crate::model::{Label, LabelSetId, LabelValue, ProfileBuilder, ThreadId};

pub(super) struct Labels<'a> {
    strings: &'a Strings<'a>,
    /// Whether a comment of ours says that some of the labels are threads.
    hold_threads: bool,
    known: HashMap<Vec<proto::Label>, (ThreadId, LabelSetId)>,
}

impl<'a> Labels<'a> {
    pub(super) fn new(
        tables: &proto::Tables,
        strings: &'a Strings<'a>,
        profile: &mut ProfileBuilder,
    ) -> Result<Self> {
        let mut roots = None;
        for &comment in &tables.comments {
            roots = roots.max(threads::roots_of_comment(&strings.get(comment)?));
        }
        profile.about().thread_roots = roots.unwrap_or_default();
        Ok(Self { strings, hold_threads: roots.is_some(), known: HashMap::new() })
    }

    pub(super) fn get(
        &mut self,
        encoded: &[proto::Label],
        profile: &mut ProfileBuilder,
    ) -> Result<(ThreadId, LabelSetId)> {
        if let Some(&ids) = self.known.get(encoded) {
            return Ok(ids);
        }
        let mut labels = encoded.iter().map(|label| self.decode(label)).collect::<Result<_>>()?;
        let thread = self.hold_threads.then(|| threads::take_from(&mut labels));
        let ids = (profile.thread(thread.unwrap_or_default()), profile.labels(labels));
        self.known.insert(encoded.to_vec(), ids);
        Ok(ids)
    }

    fn decode(&self, label: &proto::Label) -> Result<Label> {
        let text = |index| self.strings.get(index).map(String::from);
        let value = match label.text {
            0 => LabelValue::Number { value: label.number, unit: text(label.unit)? },
            index => LabelValue::Text(text(index)?),
        };
        Ok(Label { key: text(label.key)?, value })
    }
}
