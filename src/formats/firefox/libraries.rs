//! The binaries of a profile, as the mappings in which its addresses can be looked up.

use serde::Deserialize;
use serde_json::Number;

use crate::model::Mapping;

/// An entry of `libs`. Only those of a Gecko profile have addresses.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Library {
    start: Option<Number>,
    end: Option<Number>,
    offset: Option<Number>,
    name: Option<String>,
    path: Option<String>,
    /// For an ELF file, its build id.
    code_id: Option<String>,
}

impl Library {
    pub(super) fn into_mapping(self) -> Mapping {
        let address = |number: Option<Number>| number?.as_u64();
        let path = self.path.filter(|path| !path.is_empty());
        Mapping {
            // The addresses of a processed profile count from the base of their library. A mapping
            // of all memory is how pprof is told that they need no adjusting.
            start: address(self.start).unwrap_or(0),
            limit: address(self.end).unwrap_or(u64::MAX),
            offset: address(self.offset).unwrap_or(0),
            file: path.or(self.name).unwrap_or_default(),
            build_id: self.code_id.unwrap_or_default().to_ascii_lowercase(),
            ..Mapping::default()
        }
    }
}

#[derive(Default)]
pub(super) struct Libraries {
    mappings: Vec<Mapping>,
    /// The indexes of the mappings that have addresses, sorted by those.
    by_address: Vec<usize>,
}

impl Libraries {
    pub(super) fn new(mappings: Vec<Mapping>) -> Self {
        let has_addresses = |&index: &usize| mappings[index].limit != u64::MAX;
        let mut by_address: Vec<usize> = (0..mappings.len()).filter(has_addresses).collect();
        by_address.sort_by_key(|&index| mappings[index].start);
        Self { mappings, by_address }
    }

    pub(super) fn get(&self, index: usize) -> Option<&Mapping> {
        self.mappings.get(index)
    }

    pub(super) fn at(&self, address: u64) -> Option<&Mapping> {
        let count = self.by_address.partition_point(|&index| self.mappings[index].start <= address);
        let mapping = &self.mappings[*self.by_address[..count].last()?];
        (address < mapping.limit).then_some(mapping)
    }
}
