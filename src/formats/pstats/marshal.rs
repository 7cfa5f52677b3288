//! The part of Python's `marshal` format that statistics use, in every version since Python 2.

use crate::base::error::{Error, Position};
use crate::base::limits;

/// Set in a type code if later objects may refer to this one.
pub(super) const REFERABLE: u8 = 0x80;
/// Statistics nest three containers below the outer dictionary.
const MOST_DEPTH: u32 = 8;
const LONG_DIGIT_BITS: u32 = 15;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// `None`, or an object that is still being read.
    Nothing,
    Integer(i64),
    Float(f64),
    Text(&'a [u8]),
    /// A tuple or a list.
    Sequence(Items),
    /// Keys and values in turn.
    Dictionary(Items),
}

/// The contents of a container; see [`Unmarshaller::items`].
#[derive(Clone, Copy)]
pub(super) struct Items {
    start: usize,
    end: usize,
}

pub(super) enum Stop {
    CutOff,
    Failed(Error),
}

pub(super) struct Unmarshaller<'a> {
    bytes: &'a [u8],
    at: usize,
    items: Vec<Value<'a>>,
    /// Python 3 refers back to any object.
    referable: Vec<Value<'a>>,
    /// Python 2 refers back to interned strings.
    interned: Vec<Value<'a>>,
}

impl<'a> Unmarshaller<'a> {
    /// Starts inside the dictionary with which the bytes begin.
    pub(super) fn in_dictionary(bytes: &'a [u8]) -> Option<Self> {
        let code = bytes.first().filter(|&code| code & !REFERABLE == b'{')?;
        let referable = Vec::from_iter((code & REFERABLE != 0).then_some(Value::Nothing));
        Some(Self { bytes, at: 1, items: Vec::new(), referable, interned: Vec::new() })
    }

    /// The next key and value of the outer dictionary.
    pub(super) fn next_entry(&mut self) -> Result<Option<[Value<'a>; 2]>, Stop> {
        self.entry(0)
    }

    pub(super) fn items(&self, items: Items) -> &[Value<'a>] {
        &self.items[items.start..items.end]
    }

    pub(super) fn position(&self) -> Position {
        Position::Byte(self.at as u64)
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn entry(&mut self, depth: u32) -> Result<Option<[Value<'a>; 2]>, Stop> {
        if self.rest().starts_with(b"0") {
            self.at += 1;
            return Ok(None);
        }
        Ok(Some([self.value(depth)?, self.value(depth)?]))
    }

    fn value(&mut self, depth: u32) -> Result<Value<'a>, Stop> {
        if depth > MOST_DEPTH {
            return Err(self.malformed("the data is nested deeper than statistics are"));
        }
        let [code] = self.array()?;
        // A container takes its number before its contents take theirs.
        let slot = (code & REFERABLE != 0).then_some(self.referable.len());
        self.referable.extend(slot.map(|_| Value::Nothing));
        let value = self.contents(code & !REFERABLE, depth + 1)?;
        if let Some(slot) = slot {
            self.referable[slot] = value;
        }
        Ok(value)
    }

    fn contents(&mut self, code: u8, depth: u32) -> Result<Value<'a>, Stop> {
        Ok(match code {
            b'N' => Value::Nothing,
            b'F' | b'T' => Value::Integer((code == b'T').into()),
            b'i' => Value::Integer(i32::from_le_bytes(self.array()?).into()),
            b'I' => Value::Integer(i64::from_le_bytes(self.array()?)),
            b'l' => Value::Integer(self.long()?),
            b'g' => Value::Float(f64::from_le_bytes(self.array()?)),
            b'f' => {
                let number =
                    std::str::from_utf8(self.text(code)?).ok().and_then(|it| it.parse().ok());
                Value::Float(number.ok_or_else(|| self.malformed("a float is no number"))?)
            }
            b's' | b'u' | b'a' | b'A' | b'z' | b'Z' => Value::Text(self.text(code)?),
            b't' => {
                let text = Value::Text(self.text(code)?);
                self.interned.push(text);
                text
            }
            b'r' | b'R' => {
                let index = self.length(code)?;
                let known = if code == b'r' { &self.referable } else { &self.interned };
                *known.get(index).ok_or_else(|| self.malformed("a reference leads nowhere"))?
            }
            b'(' | b')' | b'[' => {
                let mut items = Vec::new();
                for _ in 0..self.length(code)? {
                    items.push(self.value(depth)?);
                    self.check_count(items.len())?;
                }
                Value::Sequence(self.store(&items))
            }
            b'{' => {
                let mut items = Vec::new();
                while let Some(entry) = self.entry(depth)? {
                    items.extend(entry);
                    self.check_count(items.len())?;
                }
                Value::Dictionary(self.store(&items))
            }
            _ => return Err(self.malformed("an object is of a type that statistics do not have")),
        })
    }

    fn store(&mut self, items: &[Value<'a>]) -> Items {
        let start = self.items.len();
        self.items.extend_from_slice(items);
        Items { start, end: self.items.len() }
    }

    fn check_count(&self, more: usize) -> Result<(), Stop> {
        let outcome = limits::STACKS.check(self.items.len().saturating_add(more));
        outcome.map_err(|error| Stop::Failed(error.at(self.position())))
    }

    /// A count of digits, negative for a negative number, and the digits from the lowest up.
    fn long(&mut self) -> Result<i64, Stop> {
        let count = i32::from_le_bytes(self.array()?);
        let digits = self.take((count.unsigned_abs() as usize).saturating_mul(2))?;
        let size = digits.chunks_exact(2).rev().try_fold(0_i64, |sum, digit| {
            let digit = u16::from_le_bytes([digit[0], digit[1]]);
            sum.checked_mul(1 << LONG_DIGIT_BITS)?.checked_add(digit.into())
        });
        let size = size.ok_or_else(|| Stop::Failed(Error::overflow().at(self.position())))?;
        Ok(if count < 0 { -size } else { size })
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

    fn malformed(&self, cause: &str) -> Stop {
        Stop::Failed(Error::malformed(cause).at(self.position()))
    }
}
