//! Comparing the means of two sets of measurements, given their spread.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// The confidence of the intervals that reports show.
const CONFIDENCE: f64 = 0.95;

/// Two means, and how sure it is that they differ.
#[derive(Clone, Copy, Debug)]
pub(super) struct Difference {
    pub(super) old: f64,
    pub(super) new: f64,
    /// Half the width of the confidence interval of [`Self::percent`].
    pub(super) margin: f64,
    /// The chance that noise alone gives so large a change in this direction.
    pub(super) p_value: f64,
}

impl Difference {
    /// Welch's t-test. Each side needs two values at least.
    pub(super) fn between(old: &[f64], new: &[f64]) -> Self {
        let [old, new] = [old, new].map(Mean::of);
        let variance = old.variance + new.variance;
        // The Welch-Satterthwaite equation. It has no value if neither side varies.
        let freedom = variance.powi(2)
            / (old.variance.powi(2) / old.freedom + new.variance.powi(2) / new.freedom);
        let Ok(distribution) = StudentsT::new(0.0, 1.0, freedom) else {
            let p_value = if old.value == new.value { 1.0 } else { 0.0 };
            return Self { old: old.value, new: new.value, margin: 0.0, p_value };
        };
        // The standard error of a quotient, by the delta method.
        let ratio = new.value / old.value;
        let error = (new.variance + ratio.powi(2) * old.variance).sqrt() / old.value.abs();
        Self {
            old: old.value,
            new: new.value,
            margin: 100.0 * error * distribution.inverse_cdf(0.5 + CONFIDENCE / 2.0),
            p_value: distribution.sf((new.value - old.value).abs() / variance.sqrt()),
        }
    }

    /// The change as a percentage of the old mean. Growth from nothing is infinite.
    pub(super) fn percent(&self) -> f64 {
        if self.new == self.old { 0.0 } else { 100.0 * (self.new - self.old) / self.old.abs() }
    }

    /// Whether it grew by more than `limit` percent.
    pub(super) fn exceeds(&self, limit: f64) -> bool {
        // The margin lets growth of exactly the limit pass, whichever way a float has rounded it.
        self.percent() > limit + 1e-12 * (1.0 + limit)
    }
}

struct Mean {
    value: f64,
    /// The variance of the mean itself.
    variance: f64,
    freedom: f64,
}

impl Mean {
    fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let is_constant = values.iter().all(|&value| value == values[0]);
        let variance = if is_constant { 0.0 } else { values.variance() / count };
        Self { value: values.iter().sum::<f64>() / count, variance, freedom: count - 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::Difference;

    /// Both variances are 2.5, so t = 4 with 8 degrees of freedom. Tables give a one-sided
    /// probability of 0.001975 for that, and 2.306 for the 97.5th percentile.
    #[test]
    fn welch_agrees_with_the_tables() {
        let found =
            Difference::between(&[98., 99., 100., 101., 102.], &[102., 103., 104., 105., 106.]);
        assert_eq!(found.percent(), 4.0);
        assert!((found.p_value - 0.001975).abs() < 1e-6, "{found:?}");
        let margin = 2.306 * (0.5_f64 + 1.04 * 1.04 * 0.5).sqrt();
        assert!((found.margin - margin).abs() < 1e-3, "{found:?}");
    }

    #[test]
    fn measurements_that_never_vary_are_certain() {
        assert_eq!(Difference::between(&[5., 5., 5.], &[6., 6., 6.]).p_value, 0.0);
        assert_eq!(Difference::between(&[5., 5., 5.], &[5., 5., 5.]).p_value, 1.0);
    }
}
