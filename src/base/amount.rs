//! Numbers as people read them.

use thousands::Separable;

use super::unit::Unit;

/// A count with its digits grouped, or a time or a size in the largest unit that it fills.
pub(crate) fn readable(value: i64, unit: Unit) -> String {
    let (own_size, steps): (i64, &[(&str, i64)]) = match unit.nanoseconds() {
        Some(size) => (size, &[("s", 1_000_000_000), ("ms", 1_000_000), ("µs", 1_000), ("ns", 1)]),
        None if unit == Unit::Bytes => {
            (1, &[("TiB", 1 << 40), ("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10), ("B", 1)])
        }
        None => return value.separate_with_commas(),
    };
    let exact = value as f64 * own_size as f64;
    let fits = |&&(_, size): &&(&str, i64)| exact.abs() >= size as f64 || size == own_size;
    match steps.iter().find(fits) {
        Some(&(name, size)) if size == own_size => format!("{value} {name}"),
        Some(&(name, size)) => format!("{:.2} {name}", exact / size as f64),
        None => value.separate_with_commas(),
    }
}

pub(crate) fn percent(part: i64, whole: i64) -> String {
    if whole == 0 { "-".to_owned() } else { format!("{:.2}%", part as f64 * 100.0 / whole as f64) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_precision_is_claimed_beyond_the_unit() {
        assert_eq!(readable(0, Unit::Microseconds), "0 µs");
        assert_eq!(readable(999, Unit::Microseconds), "999 µs");
        assert_eq!(readable(-1_500, Unit::Microseconds), "-1.50 ms");
        assert_eq!(readable(3 << 20, Unit::Bytes), "3.00 MiB");
        assert_eq!(readable(-1_234_567, Unit::Count), "-1,234,567");
    }
}
