//! Kubernetes quantities, compared exactly.

use std::cmp::Ordering;

use serde_json::Value;

use crate::reading::Input;

const NANOS_PER_MILLI: i128 = 1_000_000;

/// An amount in billionths, which is as fine as Kubernetes goes, with the spelling that it came in.
#[derive(Clone, Debug)]
pub struct Quantity {
    nanos: i128,
    text: String,
}

impl Quantity {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let nanos = nanos(text).ok_or("is not a quantity; write one like 500m, 2, 1.5Gi or 1G")?;
        Ok(Self { nanos, text: text.to_owned() })
    }

    pub fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::parse(text).ok(),
            Value::Number(number) => Self::parse(&number.to_string()).ok(),
            _ => None,
        }
    }

    /// An amount to write into a pod. The API server would round one finer than `1m`.
    pub fn read(input: Input<'_, '_>) -> Option<Self> {
        input.parsed(|text| match Self::parse(text)? {
            amount if amount.nanos < 0 => Err("must not be negative"),
            amount if amount.nanos / 1_000_000_000 > i128::from(i64::MAX) => {
                Err("is too large for Kubernetes")
            }
            amount if amount.nanos % NANOS_PER_MILLI != 0 => Err("is finer than 1m, the smallest step"),
            amount => Ok(amount),
        })
    }

    pub fn zero() -> Self {
        Self { nanos: 0, text: "0".to_owned() }
    }

    /// Spelled with the largest suffix that leaves a whole number, and rounded up to `1m`.
    pub fn plus(&self, other: &Self) -> Self {
        const UNIT: i128 = 1_000_000_000;
        const SUFFIXES: [(i128, &str); 5] =
            [(UNIT << 30, "Gi"), (UNIT << 20, "Mi"), (UNIT << 10, "Ki"), (UNIT, ""), (NANOS_PER_MILLI, "m")];
        let nanos = self.nanos.saturating_add(other.nanos).saturating_add(NANOS_PER_MILLI - 1)
            / NANOS_PER_MILLI
            * NANOS_PER_MILLI;
        let (size, suffix) = SUFFIXES.into_iter().find(|(size, _)| nanos % size == 0).unwrap_or((1, "n"));
        Self { nanos, text: format!("{}{suffix}", nanos / size) }
    }

    /// In cores or bytes, for sums that need not be exact.
    pub fn approximately(&self) -> f64 {
        self.nanos as f64 / 1e9
    }

    pub fn is_zero(&self) -> bool {
        self.nanos == 0
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// Rounds away from zero and saturates, as Kubernetes does.
fn nanos(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let number_length = unsigned.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
    let (number, suffix) = unsigned.split_at_checked(number_length)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || whole.len() + fraction.len() == 0 {
        return None;
    }
    let fraction = fraction.trim_end_matches('0');
    let mut digits = whole.bytes().chain(fraction.bytes());
    let digits =
        digits.try_fold(0_u128, |sum, digit| sum.checked_mul(10)?.checked_add(u128::from(digit - b'0')))?;
    let (power_of_two, power_of_ten) = scale(suffix)?;
    let exponent = i64::from(power_of_ten) + 9 - i64::try_from(fraction.len()).ok()?;
    let factor = 10_u128.saturating_pow(u32::try_from(exponent.unsigned_abs()).unwrap_or(u32::MAX));
    let scaled = digits.saturating_mul(1 << power_of_two);
    let size = if exponent < 0 { scaled.div_ceil(factor) } else { scaled.saturating_mul(factor) };
    let size = i128::try_from(size).unwrap_or(i128::MAX);
    Some(if text.starts_with('-') { -size } else { size })
}

/// A suffix as powers of two and of ten.
fn scale(suffix: &str) -> Option<(u32, i32)> {
    const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    let binary = BINARY.iter().zip(1..).find(|(name, _)| **name == suffix).map(|(_, step)| (step * 10, 0));
    let decimal = DECIMAL.iter().zip(-3..).find(|(name, _)| **name == suffix).map(|(_, step)| (0, step * 3));
    binary.or(decimal).or_else(|| Some((0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)))
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}
