//! The long arrays of small integers that hold a profile's samples.

/// Takes short integers that each come after a comma, which is nearly all of a profile's samples.
/// Returns how far it got.
///
/// Their lengths vary at random, so each is read as one word, with no branch on its length.
/// `docs/performance.md` compares the reader that this makes with a general parser.
#[inline]
pub(super) fn plain_integers(text: &[u8], scale: i64, take: &mut impl FnMut(i64)) -> usize {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    let mut at = 0;
    while let Some([b',', window @ ..]) = text[at..].first_chunk::<9>() {
        let values = u64::from_le_bytes(*window) ^ (EACH_BYTE * u64::from(b'0'));
        let non_digits = (values | values.wrapping_add(EACH_BYTE * 6)) & (EACH_BYTE * 0xf0);
        let length = non_digits.trailing_zeros() as usize / 8;
        if length == 0 || window.get(length) != Some(&b',') {
            break;
        }
        // Neighbours are joined into numbers of two digits, then four, then eight.
        let ones = values << (64 - 8 * length);
        let twos = (ones.wrapping_mul(10) + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (twos.wrapping_mul(100) + (twos >> 16)) & 0x0000_ffff_0000_ffff;
        take(i64::from((fours.wrapping_mul(10_000) + (fours >> 32)) as u32) * scale);
        at += 1 + length;
    }
    at
}
