//! Integers in as few bytes as they need, for what has to be kept per sample.

use integer_encoding::VarInt;

const MOST_BYTES: usize = 10;

/// Appends a number as protobuf has it: a signed type with the sign in its lowest bit.
#[inline]
pub(crate) fn push_varint(value: impl VarInt, out: &mut Vec<u8>) {
    // Making room for the longest spares a call to copy a few bytes.
    let start = out.len();
    out.extend_from_slice(&[0; MOST_BYTES]);
    let length = value.encode_var(&mut out[start..]);
    out.truncate(start + length);
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Varints(Vec<u8>);

impl Varints {
    /// Values near zero, of either sign, are the shortest.
    #[inline]
    pub(crate) fn push(&mut self, value: i64) {
        push_varint(value, &mut self.0);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = i64> {
        let mut rest = self.0.as_slice();
        std::iter::from_fn(
            #[inline(always)]
            move || {
                // The crate's decoder is not inlined, which cost 2% of the trace benchmark.
                let (value, length) = match *rest {
                    [low @ ..0x80, ..] => (unfolded(low.into()), 1),
                    [low, high @ ..0x80, ..] => {
                        (unfolded(i64::from(low & 0x7f) | i64::from(high) << 7), 2)
                    }
                    _ => i64::decode_var(rest)?,
                };
                rest = &rest[length..];
                Some(value)
            },
        )
    }
}

/// The lowest bit of a stored value is its sign.
#[inline]
fn unfolded(stored: i64) -> i64 {
    stored >> 1 ^ -(stored & 1)
}

#[cfg(test)]
mod tests {
    use super::Varints;

    #[test]
    fn short_values_survive() {
        let mut packed = Varints::default();
        (-9_000..9_000).for_each(|value| packed.push(value));
        assert!(packed.iter().eq(-9_000..9_000));
    }

    #[test]
    fn extremes_survive() {
        let values = [0, -1, 63, 64, -65, i64::MAX, i64::MIN];
        let mut packed = Varints::default();
        values.iter().for_each(|&value| packed.push(value));
        assert_eq!(packed.iter().collect::<Vec<_>>(), values);
        assert_eq!(packed.bytes(), 1 + 1 + 1 + 2 + 2 + 10 + 10);
    }
}
