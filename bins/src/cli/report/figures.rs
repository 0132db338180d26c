//! Numbers and times as the page writes them.
#![allow(clippy::cast_precision_loss)]

use std::borrow::Borrow;

use tenter_lib::text::printable;

/// As in `1,234,567`.
pub fn count(number: impl Borrow<u64>) -> String {
    let mut digits = number.borrow().to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

/// Microseconds in the unit that reads best.
pub fn length(micros: impl Borrow<u64>) -> String {
    const UNITS: [(u64, &str); 5] = [
        (86_400_000_000, "d"),
        (3_600_000_000, "h"),
        (60_000_000, "min"),
        (1_000_000, "s"),
        (1000, "ms"),
    ];
    let micros = *micros.borrow();
    let (size, unit) = UNITS
        .into_iter()
        .find(|&(size, _)| micros >= size)
        .unwrap_or((1, "µs"));
    let decimals = usize::from(micros < 10 * size && !micros.is_multiple_of(size));
    format!("{:.decimals$} {unit}", micros as f64 / size as f64)
}

/// A journal's stamp to the minute.
pub fn moment(stamp: &str) -> String {
    printable(stamp.get(..16).unwrap_or(stamp)).replace('T', " ")
}

pub fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// Where a number lies between two powers of ten, in percent of a logarithmic axis.
pub fn logarithmic(number: u64, (low, high): (u32, u32)) -> f64 {
    let place = ((number.max(1) as f64).log10() - f64::from(low)) / f64::from(high - low);
    100.0 * place.clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_well() {
        assert_eq!(
            [0, 999, 1000, 1_234_567].map(count),
            ["0", "999", "1,000", "1,234,567"]
        );
        assert_eq!(
            [87, 1000, 1540, 25_000_000, 5_400_000_000].map(length),
            ["87 µs", "1 ms", "1.5 ms", "25 s", "1.5 h"]
        );
        assert_eq!(logarithmic(100, (1, 5)).to_string(), "25");
    }
}
