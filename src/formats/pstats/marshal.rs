//! The part of Python's `marshal` format that statistics use, in every version since Python 2.

use crate::base::budget::Budget;
use crate::base::error::{Error, Position};

/// Set in a type code if later objects may refer to this one.
pub(super) const REFERABLE: u8 = 0x80;
/// Statistics nest three containers deep, but a code object nests as deep as its source does.
const MOST_DEPTH: u32 = 200;
const LONG_DIGIT_BITS: u32 = 15;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// `None`, an object that is still being read, or a constant that only code objects have.
    Nothing,
    Integer(i64),
    Float(f64),
    Text(&'a [u8]),
    /// A tuple or a list.
    Sequence(Items),
    /// Keys and values in turn.
    Dictionary(Items),
    /// Compiled code, of which only the name is kept.
    Code(&'a [u8]),
}

/// The contents of a container; see [`Unmarshaller::items`].
#[derive(Clone, Copy)]
pub(super) struct Items {
    lifetime: Lifetime,
    /// The budget keeps a list of values far shorter than this can count.
    start: u32,
    end: u32,
}

/// How long the contents of a container are kept.
#[derive(Clone, Copy)]
enum Lifetime {
    Entry,
    /// A later object may refer to the container, or to one that it is in.
    File,
}

/// Why an object could not be read.
pub(super) enum Stop {
    CutOff,
    Malformed(&'static str),
    OverLimit(Error),
}

pub(super) struct Unmarshaller<'a> {
    bytes: &'a [u8],
    at: usize,
    budget: Budget,
    /// The contents of finished containers, by their [`Lifetime`].
    items: [Vec<Value<'a>>; 2],
    /// That of the container which is being read.
    lifetime: Lifetime,
    /// The contents of the containers that are being read, outermost first.
    pending: Vec<Value<'a>>,
    /// Python 3 refers back to any object.
    referable: Vec<Value<'a>>,
    /// Python 2 refers back to interned strings.
    interned: Vec<Value<'a>>,
}

impl<'a> Unmarshaller<'a> {
    /// Starts inside the dictionary with which the bytes begin.
    pub(super) fn in_dictionary(bytes: &'a [u8], budget: Budget) -> Option<Self> {
        let code = bytes.first().filter(|&code| code & !REFERABLE == b'{')?;
        let referable = Vec::from_iter((code & REFERABLE != 0).then_some(Value::Nothing));
        Some(Self {
            bytes,
            at: 1,
            budget,
            items: Default::default(),
            lifetime: Lifetime::Entry,
            pending: Vec::new(),
            referable,
            interned: Vec::new(),
        })
    }

    /// The next key and value of the outer dictionary. The contents of the last are then gone.
    pub(super) fn next_entry(&mut self) -> Result<Option<[Value<'a>; 2]>, Stop> {
        self.items[Lifetime::Entry as usize].clear();
        self.pending.clear();
        self.entry(0)?;
        Ok(self.pending.first_chunk().copied())
    }

    pub(super) fn items(&self, items: Items) -> &[Value<'a>] {
        &self.items[items.lifetime as usize][items.start as usize..items.end as usize]
    }

    pub(super) fn position(&self) -> Position {
        Position::Byte(self.at as u64)
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    /// Reads a key and its value, unless the dictionary ends.
    #[inline(never)]
    fn entry(&mut self, depth: u32) -> Result<bool, Stop> {
        if self.rest().starts_with(b"0") {
            self.at += 1;
            return Ok(false);
        }
        self.values(2, depth).map(|()| true)
    }

    /// Reads objects, and leaves them pending.
    #[inline(never)]
    fn values(&mut self, count: usize, depth: u32) -> Result<(), Stop> {
        if depth > MOST_DEPTH && count > 0 {
            return Err(Stop::Malformed("the data is nested deeper than statistics are"));
        }
        for _ in 0..count {
            let [code] = self.array()?;
            if code & REFERABLE == 0 {
                self.value(code, depth + 1)?;
            } else {
                self.referable(code & !REFERABLE, depth + 1)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn referable(&mut self, code: u8, depth: u32) -> Result<(), Stop> {
        // A container takes its number before its contents take theirs.
        let slot = self.referable.len();
        push(&mut self.referable, Value::Nothing, &self.budget)?;
        let outer = std::mem::replace(&mut self.lifetime, Lifetime::File);
        self.value(code, depth)?;
        self.lifetime = outer;
        self.referable[slot] = self.pending[self.pending.len() - 1];
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, code: u8, depth: u32) -> Result<(), Stop> {
        let value = match code {
            b'N' | b'.' | b'S' => Value::Nothing,
            b'F' | b'T' => Value::Integer((code == b'T').into()),
            b'i' => Value::Integer(i32::from_le_bytes(self.array()?).into()),
            b'I' => Value::Integer(i64::from_le_bytes(self.array()?)),
            b'l' => self.long()?.map_or(Value::Nothing, Value::Integer),
            b'g' => Value::Float(f64::from_le_bytes(self.array()?)),
            b'f' => {
                let text = str::from_utf8(self.text(code)?).ok();
                let number = text.and_then(|text| text.parse().ok());
                Value::Float(number.ok_or(Stop::Malformed("a float is no number"))?)
            }
            b's' | b'u' | b'a' | b'A' | b'z' | b'Z' => Value::Text(self.text(code)?),
            b't' => {
                let text = Value::Text(self.text(code)?);
                push(&mut self.interned, text, &self.budget)?;
                text
            }
            b'r' | b'R' => {
                let index = self.length(code)?;
                let known = if code == b'r' { &self.referable } else { &self.interned };
                *known.get(index).ok_or(Stop::Malformed("a reference leads nowhere"))?
            }
            b'(' | b')' | b'[' | b'<' | b'>' => {
                let length = self.length(code)?;
                Value::Sequence(self.sequence(length, depth)?)
            }
            b'{' => {
                let start = self.pending.len();
                while self.entry(depth)? {}
                Value::Dictionary(self.store(start)?)
            }
            b'c' => Value::Code(self.code(depth)?),
            // A complex number, and a slice.
            b'y' => self.take(16).map(|_| Value::Nothing)?,
            b':' => self.sequence(3, depth).map(|_| Value::Nothing)?,
            _ => return Err(Stop::Malformed("an object is of an unknown type")),
        };
        push(&mut self.pending, value, &self.budget)
    }

    #[inline]
    fn sequence(&mut self, length: usize, depth: u32) -> Result<Items, Stop> {
        let start = self.pending.len();
        self.values(length, depth)?;
        self.store(start)
    }

    /// Ends the container whose contents are pending from `start` on.
    #[inline]
    fn store(&mut self, start: usize) -> Result<Items, Stop> {
        let items = &mut self.items[self.lifetime as usize];
        let contents = &self.pending[start..];
        self.budget.reserve(items, contents.len()).map_err(Stop::OverLimit)?;
        let first = items.len() as u32;
        items.extend_from_slice(contents);
        self.pending.truncate(start);
        Ok(Items { lifetime: self.lifetime, start: first, end: items.len() as u32 })
    }

    /// Reads a code object, and gives its name. The file does not say which Python wrote it, but the layout does:
    ///
    /// | Python | Integers | Then eight objects, the first line, and |
    /// |---|---|---|
    /// | 2 | 4 | one table |
    /// | 3.0 to 3.7 | 5 | one table |
    /// | 3.8 to 3.10 | 6 | one table |
    /// | 3.11 and later | 5 | two tables |
    #[cold]
    fn code(&mut self, depth: u32) -> Result<&'a [u8], Stop> {
        // The first object is the bytecode. The highest byte of its length is zero.
        let start = self.rest();
        let has_bytecode_after = |integers: usize| match start.get(4 * integers..) {
            Some([code, a, b, c, 0, ..]) => {
                matches!(code & !REFERABLE, b's' | b'r') && [*a, *b, *c] != [0; 3]
            }
            _ => false,
        };
        let integers = [4, 5].into_iter().find(|&count| has_bytecode_after(count)).unwrap_or(6);
        self.take(4 * integers)?;
        let objects = self.sequence(8, depth)?;
        let (name, tables) = match *self.items(objects) {
            // Python 3.11 has the kinds of its variables, as bytes, where others have a tuple.
            [_, _, _, _, Value::Text(_), _, Value::Text(name), _] => (name, 2),
            [.., Value::Text(name)] => (name, 1),
            _ => return Err(Stop::Malformed("a code object has no name")),
        };
        self.take(4)?;
        self.sequence(tables, depth)?;
        Ok(name)
    }

    /// Reads a count of digits, negative for a negative number, and the digits from the lowest up.
    /// Returns `None` if the number needs more than 64 bits.
    fn long(&mut self) -> Result<Option<i64>, Stop> {
        let count = i32::from_le_bytes(self.array()?);
        let digits = self.take((count.unsigned_abs() as usize).saturating_mul(2))?;
        let size = digits.chunks_exact(2).rev().try_fold(0_i64, |sum, digit| {
            let digit = u16::from_le_bytes([digit[0], digit[1]]);
            sum.checked_mul(1 << LONG_DIGIT_BITS)?.checked_add(digit.into())
        });
        Ok(size.map(|size| if count < 0 { -size } else { size }))
    }

    fn text(&mut self, code: u8) -> Result<&'a [u8], Stop> {
        let length = self.length(code)?;
        self.take(length)
    }

    fn length(&mut self, code: u8) -> Result<usize, Stop> {
        Ok(match code {
            b'f' | b'z' | b'Z' | b')' => u8::from_le_bytes(self.array()?).into(),
            _ => u32::from_le_bytes(self.array()?) as usize,
        })
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Stop> {
        self.take(N)?.try_into().map_err(|_| Stop::CutOff)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], Stop> {
        let taken = self.rest().get(..length).ok_or(Stop::CutOff)?;
        self.at += length;
        Ok(taken)
    }
}

#[inline(always)]
fn push<'a>(list: &mut Vec<Value<'a>>, value: Value<'a>, budget: &Budget) -> Result<(), Stop> {
    budget.reserve(list, 1).map_err(Stop::OverLimit)?;
    list.push(value);
    Ok(())
}
