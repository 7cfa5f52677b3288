//! Walking the JSON as a stream, and packing the tables that are used.
//!
//! Gecko stores a table by row, `{"schema": {"stack": 0}, "data": [[4], [7]]}`, and a processed
//! profile by column, `{"stack": [4, 7]}`.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::document::{Process, Strings, Thread};
use super::libraries::{Libraries, Library};
use super::table::{Cell, Column, Key, Table};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::input::Input;
use crate::input::json::Json;
use crate::model::Mapping;

/// Processes nest two or three deep.
const MOST_NESTING: usize = 16;
/// The rows of Gecko's tables have about ten cells. Any beyond this many are not read.
const MOST_CELLS_IN_A_ROW: usize = 32;
/// No number that a profiler writes is longer.
const LONGEST_NUMBER: usize = 32;

/// Adds the document's processes, each after those within it. After an error, those that were
/// begun are there too, with their whole threads.
pub(super) fn document(
    json: &mut Json<'_>,
    processes: &mut Vec<Process>,
    budget: &Budget,
) -> Result<()> {
    let outcome = Parser { json, budget }.process(processes, 0);
    outcome.map_err(|error| error.at(json.position()))
}

struct Parser<'a, 'b> {
    json: &'a mut Json<'b>,
    budget: &'a Budget,
}

impl Parser<'_, '_> {
    fn process(&mut self, processes: &mut Vec<Process>, depth: usize) -> Result<()> {
        if depth > MOST_NESTING {
            return Err(Error::malformed("processes are nested too deeply"));
        }
        let mut process = Process::default();
        let outcome = self.members(|this, key| {
            match key {
                "meta" => process.meta = this.json.parse()?,
                "libs" => process.libraries = this.libraries()?,
                "shared" => process.shared = this.thread()?,
                "threads" => this.threads(&mut process.threads, processes, depth)?,
                "processes" => this.elements(|this| this.process(processes, depth + 1))?,
                // A recording from the old DevTools panel has the real profile here.
                "profile" => this.process(processes, depth + 1)?,
                _ => this.skip(0)?,
            }
            Ok(())
        });
        if !process.threads.is_empty() {
            self.budget.reserve(processes, 1)?;
            processes.push(process);
        }
        outcome
    }

    fn threads(
        &mut self,
        threads: &mut Vec<Thread>,
        processes: &mut Vec<Process>,
        depth: usize,
    ) -> Result<()> {
        self.elements(|this| {
            // Gecko's version 3 lists each child process among the threads.
            if this.json.peek()? == Some(b'"') {
                return this.embedded(|child| child.process(processes, depth + 1));
            }
            this.budget.reserve(threads, 1)?;
            threads.push(this.thread()?);
            Ok(())
        })
    }

    /// Parses a document that is held in a string.
    fn embedded<T>(&mut self, parse: impl FnOnce(&mut Parser<'_, '_>) -> Result<T>) -> Result<T> {
        let mut input = Input::from_bytes(self.json.parse::<String>()?.into_bytes());
        let outcome = parse(&mut Parser { json: &mut Json::new(&mut input), budget: self.budget });
        outcome.map_err(|error| error.within("in the JSON that a string holds"))
    }

    fn libraries(&mut self) -> Result<Libraries> {
        if self.json.peek()? == Some(b'"') {
            return self.embedded(|list| list.library_list());
        }
        self.library_list()
    }

    fn library_list(&mut self) -> Result<Libraries> {
        let mut mappings = Vec::new();
        self.elements(|this| {
            let mapping = this.json.parse::<Library>()?.into_mapping();
            this.budget.hold(size_of::<Mapping>() + mapping.file.len() + mapping.build_id.len())?;
            mappings.push(mapping);
            Ok(())
        })?;
        Ok(Libraries::new(mappings))
    }

    fn thread(&mut self) -> Result<Thread> {
        let mut thread = Thread::default();
        self.members(|this, key| {
            match key {
                "name" => thread.name = this.scalar()?,
                "processName" => thread.process_name = this.scalar()?,
                "processType" => thread.process_type = this.scalar()?,
                "pid" => thread.pid = this.scalar()?,
                "tid" => thread.tid = this.scalar()?,
                "isMainThread" => thread.is_main_thread = this.scalar()?,
                "samples" => thread.samples = this.table()?,
                "jsAllocations" => thread.js_allocations = this.table()?,
                "nativeAllocations" => thread.native_allocations = this.table()?,
                "stackTable" => thread.stacks = this.table()?,
                "frameTable" => thread.frames = this.table()?,
                "funcTable" => thread.functions = this.table()?,
                "resourceTable" => thread.resources = this.table()?,
                "sources" => thread.sources = this.table()?,
                "stringArray" | "stringTable" => thread.strings = this.strings()?,
                _ => this.skip(0)?,
            }
            Ok(())
        })?;
        Ok(thread)
    }

    fn strings(&mut self) -> Result<Strings> {
        let mut strings = Strings::default();
        self.elements(|this| {
            let string = this.json.parse::<Option<String>>()?.unwrap_or_default();
            this.budget.hold(size_of::<usize>() + string.len())?;
            strings.push(&string);
            Ok(())
        })?;
        Ok(strings)
    }

    fn table(&mut self) -> Result<Table> {
        if self.json.peek()? == Some(b'[') {
            return Err(Error::unsupported("Gecko profiles from before version 3 are not read"));
        }
        let budget = self.budget;
        let mut table = Table::default();
        let mut schema = BTreeMap::<String, usize>::new();
        let mut by_position = Vec::new();
        self.members(|this, name| {
            match (name, Key::named(name)) {
                ("schema", _) => schema = this.json.parse()?,
                ("data", _) => by_position = this.rows()?,
                ("length", _) => table.stated_length = this.scalar()?.as_u64(),
                ("weightType", _) => table.weight_type = this.json.parse()?,
                (_, Some(key)) => {
                    let mut column = Column::default();
                    this.cells(|cell| column.push(cell, budget))?;
                    table.insert(key, column, budget)?;
                }
                (_, None) => this.skip(0)?,
            }
            Ok(())
        })?;
        for (name, position) in schema {
            if let (Some(key), Some(column)) = (Key::named(&name), by_position.get_mut(position)) {
                table.insert(key, std::mem::take(column), budget)?;
            }
        }
        Ok(table)
    }

    /// The columns of a list of rows. A row may leave out its last cells.
    fn rows(&mut self) -> Result<Vec<Column>> {
        let budget = self.budget;
        let mut columns: Vec<Column> = Vec::new();
        let mut row_count = 0;
        let pad = |column: &mut Column, length: usize| {
            (column.len()..length).try_for_each(|_| column.push(Cell::Absent, budget))
        };
        self.elements(|this| {
            let mut positions = 0..MOST_CELLS_IN_A_ROW;
            this.cells(|cell| {
                let Some(position) = positions.next() else { return Ok(()) };
                if position == columns.len() {
                    columns.push(Column::default());
                }
                pad(&mut columns[position], row_count)?;
                columns[position].push(cell, budget)
            })?;
            row_count += 1;
            Ok(())
        })?;
        columns.iter_mut().try_for_each(|column| pad(column, row_count))?;
        Ok(columns)
    }

    /// Passes on each element of an array as a cell.
    fn cells(&mut self, mut take: impl FnMut(Cell) -> Result<()>) -> Result<()> {
        self.elements(|this| {
            take(this.json.with_record(|record| match Cell::parse(record.bytes) {
                Some(cell) => Ok(cell),
                None if matches!(record.bytes.first(), Some(b'-' | b'0'..=b'9')) => {
                    serde_json::from_slice::<f64>(record.bytes).map(|_| Cell::TooLarge)
                }
                None => serde_json::from_str::<IgnoredAny>(&record.text()).map(|_| Cell::Absent),
            })?)?;
            // Nearly all of a large file is plain cells, which can be taken where they lie.
            let input = this.json.input();
            let mut rest = input.buffered();
            while let Some((cell, after)) = plain_cell(rest) {
                take(cell)?;
                rest = after;
            }
            input.advance(input.buffered().len() - rest.len());
            Ok(())
        })
    }

    /// A string, a number or a boolean. Anything else is null.
    fn scalar(&mut self) -> Result<Value> {
        if matches!(self.json.peek()?, Some(b'{' | b'[')) {
            return self.skip(0).map(|()| Value::Null);
        }
        let value: Value = self.json.parse()?;
        self.budget.hold(value.as_str().map_or(0, str::len))?;
        Ok(value)
    }

    /// Moves past a value, and checks its syntax on the way. Without that, damage that began in
    /// one thread's markers and ended in another's would take the threads between with it.
    fn skip(&mut self, depth: usize) -> Result<()> {
        match self.json.peek()? {
            Some(b'{') if depth < MOST_NESTING => self.members(|this, _| this.skip(depth + 1)),
            Some(b'[') => self.cells(|_| Ok(())),
            _ => self.json.parse::<IgnoredAny>().map(drop),
        }
    }

    /// Visits each member of an object. `null` stands for an empty one.
    fn members(&mut self, mut member: impl FnMut(&mut Self, &str) -> Result<()>) -> Result<()> {
        if self.open(b'{')? {
            while let Some(key) = self.json.next_key()? {
                member(self, &key)?;
            }
        }
        Ok(())
    }

    /// Visits each element of an array. `null` stands for an empty one.
    fn elements(&mut self, mut element: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.open(b'[')? {
            while self.json.next_element()? {
                element(self)?;
            }
        }
        Ok(())
    }

    /// Moves past an opening bracket. False if there is `null` instead.
    fn open(&mut self, bracket: u8) -> Result<bool> {
        if self.json.peek()? == Some(b'n') {
            return self.json.parse::<()>().map(|()| false);
        }
        self.json.expect(bracket).map(|()| true)
    }
}

/// The cell after a comma, and what follows it. `None` unless its end is in sight.
#[inline]
fn plain_cell(text: &[u8]) -> Option<(Cell, &[u8])> {
    let text = text.strip_prefix(b",")?;
    let length = text.iter().take(LONGEST_NUMBER).position(|byte| matches!(byte, b',' | b']'))?;
    Some((Cell::parse(text[..length].trim_ascii())?, &text[length..]))
}
