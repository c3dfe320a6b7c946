//! Go's duration syntax, plus `d`.

const SECOND: u128 = 1_000_000_000;
const UNITS: [(&str, u128); 9] = [
    ("d", 86_400 * SECOND),
    ("h", 3_600 * SECOND),
    ("m", 60 * SECOND),
    ("s", SECOND),
    ("ms", 1_000_000),
    ("us", 1_000),
    ("µs", 1_000),
    ("μs", 1_000),
    ("ns", 1),
];
const LONGEST: u128 = 366 * 86_400 * SECOND;

/// Whole seconds, rounded up, from `shortest` seconds to 366 days.
pub fn parse(text: &str, shortest: u32) -> Result<i64, &'static str> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    match nanoseconds(unsigned).ok_or("is not a duration; write one like 90m, 1h30m, 1.5h or 2d")? {
        nanos if nanos > 0 && text.starts_with('-') => Err("must not be negative"),
        nanos if nanos < u128::from(shortest) * SECOND => Err("is shorter than the limit of 1 minute"),
        nanos if nanos > LONGEST => Err("is longer than the limit of 366 days"),
        nanos => Ok(nanos.div_ceil(SECOND) as i64),
    }
}

fn nanoseconds(mut text: &str) -> Option<u128> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    if text == "0" {
        return Some(0);
    }
    let mut total = 0_u128;
    loop {
        let (number, rest) = text.split_at_checked(text.find(|c| !is_numeric(c))?)?;
        let (unit, rest) = rest.split_at_checked(rest.find(is_numeric).unwrap_or(rest.len()))?;
        let (_, scale) = UNITS.iter().find(|(name, _)| *name == unit)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if fraction.contains('.') || whole.len() + fraction.len() == 0 {
            return None;
        }
        let fraction = fraction.get(..18).unwrap_or(fraction);
        let digits = whole
            .bytes()
            .chain(fraction.bytes())
            .fold(0_u128, |sum, digit| sum.saturating_mul(10).saturating_add(u128::from(digit - b'0')));
        total = total.saturating_add(digits.saturating_mul(*scale) / 10_u128.pow(fraction.len() as u32));
        text = rest;
        if text.is_empty() {
            return Some(total);
        }
    }
}
