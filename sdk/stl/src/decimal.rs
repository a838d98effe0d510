//! Numbers as people write them.

/// The number in `low..=high` with the fewest significant digits, and among those the nearest to
/// the middle. A threshold chosen this way is short, and prints and parses back unchanged.
pub fn shortest_decimal(low: f64, high: f64) -> f64 {
    if low <= 0.0 && 0.0 <= high {
        return 0.0;
    }
    let middle = low.midpoint(high);
    (1..=17)
        .map(|digits| round(middle, digits))
        .find(|value| (low..=high).contains(value))
        .unwrap_or(middle)
}

/// Rounds to significant decimal digits.
pub(crate) fn round(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// The shortest text that parses back to `value`, here and in RTAMT.
pub(crate) fn text(value: f64) -> String {
    if value.is_infinite() {
        // Neither grammar has a word for infinity, but both read an overflowing literal as one.
        if value > 0.0 { "1e999" } else { "-1e999" }.into()
    } else if value == 0.0 || (1e-5..1e15).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// The exact product of `times` and the decimal that `value` is printed as.
pub(crate) fn product(value: f64, times: usize) -> String {
    let printed = value.to_string();
    let (whole, fraction) = printed.split_once('.').unwrap_or((&printed, ""));
    let digits = format!("{whole}{fraction}").parse::<u128>().ok();
    let Some(product) = digits.and_then(|digits| digits.checked_mul(times as u128)) else {
        return text(value * times as f64);
    };
    let product = format!("{product:00$}", fraction.len() + 1);
    let (whole, fraction) = product.split_at(product.len() - fraction.len());
    format!("{whole}.{}", fraction.trim_end_matches('0')).trim_end_matches('.').into()
}
