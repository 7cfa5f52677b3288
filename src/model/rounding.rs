//! Making integers of fractions without changing their sum.

use std::cmp::Reverse;

/// Divides each numerator by `divisor`, so that the results add up to the rounded exact sum.
///
/// Each result is its exact value rounded down or up. The largest remainders go up, and the
/// earliest among equals. `divisor` must be positive, and the results must fit.
pub(crate) fn round_keeping_total(numerators: &[i128], divisor: i128) -> Vec<i64> {
    let mut results = Vec::with_capacity(numerators.len());
    let mut inexact = Vec::new();
    for (at, numerator) in numerators.iter().enumerate() {
        let result = numerator.div_euclid(divisor);
        results.push(result as i64);
        let remainder = numerator - result * divisor;
        inexact.extend((remainder != 0).then_some((Reverse(remainder), at)));
    }
    let missing = (inexact.iter().map(|(it, _)| it.0).sum::<i128>() + divisor / 2) / divisor;
    inexact.sort_unstable();
    for &(_, at) in inexact.iter().take(missing as usize) {
        results[at] = results[at].saturating_add(1);
    }
    results
}

/// Splits `total` exactly, in proportion to `shares`; evenly if none of them is positive.
pub(crate) fn apportion(total: i64, shares: &[i64]) -> Vec<i64> {
    let exact_sum = |sum: i64, &share: &i64| sum.checked_add(share).filter(|_| share >= 0);
    if shares.iter().try_fold(0, exact_sum) == Some(total) {
        return shares.to_vec();
    }
    let even = shares.iter().all(|&share| share <= 0);
    let shares = shares.iter().map(|&share| if even { 1 } else { i128::from(share.max(0)) });
    let numerators: Vec<i128> = shares.clone().map(|share| share * i128::from(total)).collect();
    round_keeping_total(&numerators, shares.sum::<i128>().max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_fractions_do_not_vanish() {
        assert_eq!(round_keeping_total(&[4; 10], 10).iter().sum::<i64>(), 4);
        assert_eq!(round_keeping_total(&[12, 19, 30], 10), [1, 2, 3]);
    }

    #[test]
    fn shares_add_up() {
        assert_eq!(apportion(400, &[3, 1]), [300, 100]);
        assert_eq!(apportion(10, &[0, 0, 0]), [4, 3, 3]);
        assert_eq!(apportion(-5, &[1, 1]), [-2, -3]);
    }
}
