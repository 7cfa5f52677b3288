//! Values by the layouts in the metadata. They stay as bytes until a field is asked for.

use std::borrow::Cow;
use std::cell::Cell;

use hashbrown::HashMap;

use super::cursor::{Cursor, Text};
use super::metadata::{ClassId, Classes, Encoding, Field};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::limits;

/// Real types nest three deep, and a damaged one may hold itself.
const MOST_NESTING: usize = 16;

/// The types of one chunk, and the constants that its events refer to.
pub(super) struct Pools<'a> {
    pub(super) classes: Classes,
    string_class: Option<ClassId>,
    constants: HashMap<(ClassId, u64), &'a [u8]>,
    /// A key is short and its constant may be long, so what is looked up is counted.
    bytes_used: Cell<usize>,
    chunk_bytes: usize,
}

impl<'a> Pools<'a> {
    pub(super) fn new(classes: Classes, chunk_bytes: usize) -> Self {
        let strings = classes.iter().filter(|(_, class)| class.encoding == Encoding::Text);
        let string_class = strings.map(|(&id, _)| id).min_by_key(|id| id.0);
        Self {
            classes,
            string_class,
            constants: HashMap::new(),
            bytes_used: Cell::new(0),
            chunk_bytes,
        }
    }

    /// Takes in the pools of a checkpoint event, as far as they are sound. False if not all are.
    pub(super) fn add_checkpoint(&mut self, mut body: Cursor<'a>, budget: &Budget) -> Result<bool> {
        // It opens with a start time, a duration, a link to the one before, and its purpose.
        let pool_count = body.skip_varints(3).and_then(|()| body.byte()).and_then(|_| body.count());
        let Some(pool_count) = pool_count else { return Ok(false) };
        for _ in 0..pool_count {
            let Some((class, count)) = body.varint().map(ClassId).zip(body.count()) else {
                return Ok(false);
            };
            budget.hold(count.saturating_mul(size_of::<((ClassId, u64), &[u8])>()))?;
            if (0..count).try_for_each(|_| self.add_constant(class, &mut body)).is_none() {
                return Ok(false);
            }
        }
        // Bytes that were overwritten seldom parse to the very end.
        Ok(body.0.is_empty())
    }

    fn add_constant(&mut self, class: ClassId, body: &mut Cursor<'a>) -> Option<()> {
        let key = body.varint()?;
        let start = body.0;
        self.skip(class, body, 0)?;
        self.constants.insert((class, key), &start[..start.len() - body.0.len()]);
        Some(())
    }

    /// `None` unless the bytes are exactly one value of the class.
    pub(super) fn value(&'a self, class: ClassId, bytes: Cursor<'a>) -> Option<Value<'a>> {
        let mut rest = bytes;
        self.skip(class, &mut rest, 0)?;
        rest.0.is_empty().then_some(Value { pools: self, class, is_pooled: false, bytes })
    }

    /// Refuses a chunk that would take far more time than its size warrants.
    pub(super) fn check_look_ups(&self) -> Result<()> {
        limits::LOOK_UPS.check(self.bytes_used.get() / self.chunk_bytes.max(1))
    }

    fn constant(&'a self, class: ClassId, key: u64) -> Option<Value<'a>> {
        let &bytes = self.constants.get(&(class, key))?;
        self.bytes_used.set(self.bytes_used.get().saturating_add(bytes.len()));
        self.check_look_ups().ok()?;
        Some(Value { pools: self, class, is_pooled: false, bytes: Cursor(bytes) })
    }

    fn skip(&self, class: ClassId, bytes: &mut Cursor<'_>, depth: usize) -> Option<()> {
        let class = self.classes.get(&class)?;
        match class.encoding {
            Encoding::Byte => bytes.byte().map(drop),
            Encoding::Int | Encoding::Long => bytes.varint().map(drop),
            Encoding::Float { width } => bytes.take(width).map(drop),
            Encoding::Text => bytes.text().map(drop),
            // Each value within another takes a byte, or else time would not be linear.
            Encoding::Fields if depth > MOST_NESTING || depth > 0 && class.fields.is_empty() => {
                None
            }
            Encoding::Fields => {
                class.fields.iter().try_for_each(|field| self.skip_field(field, bytes, depth + 1))
            }
        }
    }

    fn skip_field(&self, field: &Field, bytes: &mut Cursor<'_>, depth: usize) -> Option<()> {
        let count = if field.is_array { bytes.count()? } else { 1 };
        (0..count).try_for_each(|_| self.skip_element(field, bytes, depth))
    }

    fn skip_element(&self, field: &Field, bytes: &mut Cursor<'_>, depth: usize) -> Option<()> {
        if field.is_pooled {
            bytes.varint().map(drop)
        } else {
            self.skip(field.class, bytes, depth)
        }
    }
}

/// A value, or the key of one. Asking for what it does not have gives `None`.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pools: &'a Pools<'a>,
    class: ClassId,
    is_pooled: bool,
    bytes: Cursor<'a>,
}

impl<'a> Value<'a> {
    /// Equal keys in one field are equal values. An unknown key of 0 is null.
    pub(super) fn key(mut self) -> Option<u64> {
        self.is_pooled.then(|| self.bytes.varint())?
    }

    pub(super) fn resolved(self) -> Option<Self> {
        if self.is_pooled { self.pools.constant(self.class, self.key()?) } else { Some(self) }
    }

    fn find(self, name: &str) -> Option<(&'a Field, Cursor<'a>)> {
        let Self { pools, class, mut bytes, .. } = self.resolved()?;
        for field in &pools.classes.get(&class)?.fields {
            if field.name == name {
                return Some((field, bytes));
            }
            pools.skip_field(field, &mut bytes, 1)?;
        }
        None
    }

    fn of_field(self, field: &Field, bytes: Cursor<'a>) -> Self {
        Self { class: field.class, is_pooled: field.is_pooled, bytes, ..self }
    }

    pub(super) fn field(self, name: &str) -> Option<Self> {
        let (field, bytes) = self.find(name).filter(|(field, _)| !field.is_array)?;
        Some(self.of_field(field, bytes))
    }

    pub(super) fn elements(self, name: &str) -> Option<impl Iterator<Item = Self>> {
        let (field, mut bytes) = self.find(name).filter(|(field, _)| field.is_array)?;
        Some((0..bytes.count()?).map_while(move |_| {
            let element = self.of_field(field, bytes);
            self.pools.skip_element(field, &mut bytes, 1).map(|()| element)
        }))
    }

    pub(super) fn integer(self, name: &str) -> Option<i64> {
        let Self { pools, class, mut bytes, .. } = self.field(name)?.resolved()?;
        match pools.classes.get(&class)?.encoding {
            Encoding::Byte => bytes.byte().map(i64::from),
            Encoding::Int => bytes.varint().map(|bits| i64::from(bits as i32)),
            Encoding::Long => bytes.varint().map(|bits| bits as i64),
            Encoding::Float { .. } | Encoding::Text | Encoding::Fields => None,
        }
    }

    /// A string, or the one that a symbol or a frame type wraps.
    pub(super) fn text(self, name: &str) -> Option<Cow<'a, str>> {
        let mut value = self.field(name)?;
        for _ in 0..MOST_NESTING {
            value = value.resolved()?;
            let class = self.pools.classes.get(&value.class)?;
            value = match (class.encoding, &class.fields[..]) {
                (Encoding::Fields, [only]) => value.field(&only.name)?,
                (Encoding::Text, _) => match value.bytes.text()? {
                    Text::Inline(text) => return Some(text),
                    Text::Pooled(key) => self.pools.constant(self.pools.string_class?, key)?,
                },
                _ => return None,
            };
        }
        None
    }
}
