//! The end of a profile, which says what was at its addresses: a memory map, or Java's symbols.
//!
//! ```text
//! 00400000-00452000 r-xp 00000000 08:02 173521  $build/app
//! 00400000-00452000: /usr/bin/app (@1000) 5f0c3a
//! build=/srv
//! 0x0000006 shop.Cart.add (Cart.java:12)
//! ```

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::text::base_name;
use crate::input::number;
use crate::model::{Mapping, MappingRole, Symbol};

#[derive(Default)]
pub(super) struct AddressSpace {
    /// Each mapping under its start address.
    mappings: BTreeMap<u64, Mapping>,
    has_program: bool,
    /// What `$name` stands for at the start of a path.
    variables: HashMap<String, String>,
    symbols: HashMap<u64, String>,
}

impl AddressSpace {
    /// Takes in a line of the memory map or of Java's symbols. False if it is neither.
    pub(super) fn read_line(&mut self, line: &str, budget: &Budget) -> Result<bool> {
        if let Some((address, text)) = symbol_line(line) {
            budget.hold(size_of::<(u64, String)>() + text.len())?;
            self.symbols.insert(address, text.to_owned());
        } else if let Some(line) = MapLine::parse(line) {
            self.add_mapping(&line, budget)?;
        } else if let Some((name, value)) = variable_line(line) {
            budget.hold(size_of::<(String, String)>() + line.len())?;
            self.variables.insert(name.to_owned(), value.to_owned());
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn add_mapping(&mut self, line: &MapLine<'_>, budget: &Budget) -> Result<()> {
        let file = self.expand(line.path.trim_end_matches(" (deleted)"));
        budget.hold(size_of::<Mapping>() + file.len() + line.build_id.len())?;
        // pprof takes the first code that is in no library for the program.
        let is_program = !self.has_program && line.is_code && may_be_program(&file);
        self.has_program |= is_program;
        let mapping = Mapping {
            role: if is_program { MappingRole::Program } else { MappingRole::Other },
            start: line.start,
            limit: line.limit,
            offset: line.offset,
            file,
            build_id: line.build_id.to_owned(),
            inode: line.inode,
            ..Mapping::default()
        };
        self.mappings.insert(line.start, mapping);
        Ok(())
    }

    fn expand(&self, path: &str) -> String {
        let (head, tail) = path.split_at(path.find('/').unwrap_or(path.len()));
        let value = head.strip_prefix('$').and_then(|name| self.variables.get(name));
        value.map_or(head, String::as_str).to_owned() + tail
    }

    pub(super) fn program(&self) -> Option<&Mapping> {
        self.mappings.values().find(|mapping| mapping.role == MappingRole::Program)
    }

    pub(super) fn mapping_at(&self, address: u64) -> Option<&Mapping> {
        let (_, mapping) = self.mappings.range(..=address).next_back()?;
        (address < mapping.limit).then_some(mapping)
    }

    pub(super) fn has_symbols(&self) -> bool {
        !self.symbols.is_empty()
    }

    /// The function and the running line that Java's symbols give an address. Their text is
    /// `shop.Cart.add (Cart.java:12)`, `inflate (/lib/libz.so)` or `GC`.
    pub(super) fn symbol_at(&self, address: u64) -> Option<(Symbol<'_>, u32)> {
        let text = self.symbols.get(&address)?;
        let Some((name, place)) = text.strip_suffix(')').and_then(|text| text.rsplit_once(" ("))
        else {
            return Some((Symbol::native(text), 0));
        };
        let symbol = Symbol::native(name.trim_end());
        Some(match file_and_line(place) {
            Some((file, line)) => (symbol.defined_at(file, 0), line),
            None => (symbol.in_module(place), 0),
        })
    }
}

/// Whether a last line with no line break may be a symbol that has lost the end of its name.
pub(super) fn may_be_cut_symbol(line: &str) -> bool {
    line.starts_with('0') && MapLine::parse(line).is_none() && !line.ends_with(')')
}

/// Java gives negative lines to code that has none.
fn file_and_line(place: &str) -> Option<(&str, u32)> {
    let (file, line) = place.rsplit_once(':')?;
    Some((file, line.parse::<i64>().ok()?.try_into().unwrap_or(0)))
}

fn may_be_program(path: &str) -> bool {
    let name = base_name(path);
    let is_library = name.ends_with(".so") || name.contains(".so.");
    !path.is_empty() && !path.starts_with('[') && !is_library
}

/// One range of the memory map.
#[derive(Default)]
struct MapLine<'a> {
    start: u64,
    limit: u64,
    offset: u64,
    is_code: bool,
    path: &'a str,
    build_id: &'a str,
    inode: u64,
}

impl<'a> MapLine<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (range, rest) = first_word(line);
        let (start, limit) = range.split_once('-')?;
        let (limit, fields) = match limit.strip_suffix(':') {
            Some(limit) => (limit, Self::brief_fields(rest)?),
            None => (limit, Self::proc_maps_fields(rest)?),
        };
        Some(Self { start: hex(start)?, limit: hex(limit)?, ..fields })
    }

    /// `r-xp 00000000 08:02 173521  /srv/app`
    fn proc_maps_fields(text: &'a str) -> Option<Self> {
        let (permissions, rest) = first_word(text);
        let (offset, rest) = first_word(rest);
        let (device, rest) = first_word(rest);
        let (inode, path) = first_word(rest);
        let is_sound = permissions.chars().all(|flag| "-rwxps".contains(flag))
            && device.split(':').all(|part| hex(part).is_some())
            && number::is_digits(inode.as_bytes());
        let offset = hex(offset).filter(|_| is_sound)?;
        let inode = inode.parse().unwrap_or(0);
        Some(Self { offset, is_code: permissions.contains('x'), path, inode, ..Self::default() })
    }

    /// `/srv/app (@1000) 5f0c3a`, where the offset and the build id may be absent.
    fn brief_fields(text: &'a str) -> Option<Self> {
        let (text, build_id) = match text.rsplit_once(' ') {
            Some((rest, id)) if number::is_hex(id.as_bytes()) => (rest.trim_end(), id),
            _ => (text, ""),
        };
        let (path, offset) = match text.rsplit_once(" (@") {
            Some((path, offset)) => (path, hex(offset.strip_suffix(')')?)?),
            None => (text, 0),
        };
        Some(Self { offset, is_code: true, path, build_id, ..Self::default() })
    }
}

fn symbol_line(line: &str) -> Option<(u64, &str)> {
    let (address, text) = first_word(line);
    Some((hex(address.strip_prefix("0x")?)?, text)).filter(|_| !text.is_empty())
}

fn variable_line(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    let name = name.trim_end();
    let is_name = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_name.then_some((name, value.trim_start()))
}

pub(super) fn hex(text: &str) -> Option<u64> {
    let digits = text.strip_prefix("0x").unwrap_or(text);
    u64::from_str_radix(digits, 16).ok().filter(|_| number::is_hex(digits.as_bytes()))
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    (word, rest.trim_start())
}
