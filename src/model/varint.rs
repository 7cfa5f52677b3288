//! Integers in as few bytes as they need, for what has to be kept per sample.

#[derive(Clone, Debug, Default)]
pub(crate) struct Varints(Vec<u8>);

impl Varints {
    /// Values near zero, of either sign, are the shortest.
    #[inline]
    pub(crate) fn push(&mut self, value: i64) {
        let mut zigzag = ((value << 1) ^ (value >> 63)) as u64;
        while zigzag >= 0x80 {
            self.0.push(zigzag as u8 | 0x80);
            zigzag >>= 7;
        }
        self.0.push(zigzag as u8);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = i64> {
        let mut bytes = self.0.iter();
        std::iter::from_fn(move || {
            let (mut zigzag, mut shift) = (0_u64, 0);
            loop {
                let byte = *bytes.next()?;
                zigzag |= u64::from(byte & 0x7f) << shift;
                if byte < 0x80 {
                    return Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
                }
                shift += 7;
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Varints;

    #[test]
    fn extremes_survive() {
        let values = [0, -1, 63, 64, -65, i64::MAX, i64::MIN];
        let mut packed = Varints::default();
        values.iter().for_each(|&value| packed.push(value));
        assert_eq!(packed.iter().collect::<Vec<_>>(), values);
        assert_eq!(packed.bytes(), 1 + 1 + 1 + 2 + 2 + 10 + 10);
    }
}
