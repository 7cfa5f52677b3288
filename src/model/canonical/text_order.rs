//! Sorting by long texts that share their starts, as names do.

use std::cmp::Ordering;

/// With the byte for its length, a piece fills two machine words.
const PIECE_BYTES: usize = 15;

/// The ids in the order of their texts, and where those are equal, in the order of `tie`.
///
/// Texts are compared a piece at a time, and each piece is copied beside its id. So a text is
/// fetched once for each piece that it shares with another, and not once for each comparison.
pub(super) fn sorted<'a, I: Copy>(
    ids: impl Iterator<Item = I>,
    text: impl Fn(I) -> &'a [u8],
    tie: impl Fn(I, I) -> Ordering,
) -> Vec<I> {
    let mut rows: Vec<(Piece, I)> = ids.map(|id| (Piece::default(), id)).collect();
    // Each stretch of rows that is yet to be sorted, and the number of bytes that they share.
    let mut pending = vec![(&mut rows[..], 0)];
    while let Some((stretch, shared)) = pending.pop() {
        for (piece, id) in stretch.iter_mut() {
            piece.fill(&text(*id)[shared..]);
        }
        stretch.sort_unstable_by_key(|(piece, _)| piece.rank());
        for same in stretch.chunk_by_mut(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
            if same[0].0.is_last() {
                same.sort_unstable_by(|a, b| tie(a.1, b.1));
            } else {
                pending.push((same, shared + PIECE_BYTES));
            }
        }
    }
    rows.into_iter().map(|(_, id)| id).collect()
}

/// The next bytes of a text, padded with zeros, and then how many of them there are.
#[derive(Clone, Copy, Default, PartialEq)]
struct Piece([u8; PIECE_BYTES + 1]);

impl Piece {
    #[inline]
    fn fill(&mut self, rest: &[u8]) {
        let length = rest.len().min(PIECE_BYTES);
        self.0 = Default::default();
        self.0[..length].copy_from_slice(&rest[..length]);
        self.0[PIECE_BYTES] = length as u8;
    }

    #[inline]
    fn rank(self) -> u128 {
        u128::from_be_bytes(self.0)
    }

    fn is_last(self) -> bool {
        usize::from(self.0[PIECE_BYTES]) < PIECE_BYTES
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::model::seeded())]

        #[test]
        fn it_agrees_with_a_plain_sort(
            texts in prop::collection::vec("(a{14}){0,2}[\\x00aé]{0,4}", 0..200),
        ) {
            let mut expected: Vec<usize> = (0..texts.len()).rev().collect();
            expected.sort_by_key(|&at| &texts[at]);
            prop_assert_eq!(super::sorted(0..texts.len(), |at| texts[at].as_bytes(), |a, b| b.cmp(&a)), expected);
        }
    }
}
