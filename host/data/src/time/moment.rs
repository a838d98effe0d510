//! A time as its file wrote it, so that two can be subtracted before anything is rounded.

/// The most digits that are kept exactly. Aligning two such numbers cannot overflow.
const MAX_DIGITS: usize = 19;
/// Every number of this many digits survives as a float.
const FLOAT_DIGITS: usize = 15;
/// With no more digits than this before its point, a float loses nothing that a clock can tell.
const SMALL_DIGITS: usize = 6;

const POWERS_OF_TEN: [u64; MAX_DIGITS + 1] = {
    let mut powers = [1; MAX_DIGITS + 1];
    let mut exponent = 1;
    while exponent <= MAX_DIGITS {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Moment {
    /// `digits` × 10^−`decimals`.
    Decimal {
        digits: i128,
        decimals: u8,
    },
    Float(f64),
}

impl Default for Moment {
    fn default() -> Self {
        Self::seconds(0, 0)
    }
}

impl Moment {
    pub(crate) fn seconds(whole: i64, nanoseconds: i32) -> Self {
        match i128::from(nanoseconds) {
            0 => Self::Decimal { digits: whole.into(), decimals: 0 },
            part => Self::Decimal { digits: i128::from(whole) * 1_000_000_000 + part, decimals: 9 },
        }
    }

    /// Reads digits with an optional point, unless a float would serve as well.
    #[inline]
    pub(crate) fn decimal(text: &str) -> Option<Self> {
        let (mut digits, mut point) = (0u64, None);
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add((byte - b'0').into()),
                b'.' if point.is_none() => point = Some(at),
                _ => return None,
            }
        }
        let whole = point.unwrap_or(text.len());
        let count = text.len() - usize::from(point.is_some());
        let most = if whole > SMALL_DIGITS { MAX_DIGITS } else { FLOAT_DIGITS };
        (1..=most)
            .contains(&count)
            .then(|| Self::Decimal { digits: digits.into(), decimals: (count - whole) as u8 })
    }

    pub(crate) fn has_decimals(self) -> bool {
        matches!(self, Self::Decimal { decimals: 1.., .. })
    }

    #[inline]
    pub(crate) fn since(self, earlier: Self) -> f64 {
        let (Self::Decimal { digits: a, decimals: m }, Self::Decimal { digits: b, decimals: n }) =
            (self, earlier)
        else {
            return self.to_f64() - earlier.to_f64();
        };
        let decimals = m.max(n);
        let aligned = |digits: i128, own| digits * i128::from(power_of_ten(decimals - own));
        Self::Decimal { digits: aligned(a, m) - aligned(b, n), decimals }.to_f64()
    }

    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        match self {
            Self::Float(value) => value,
            // Both operands are exact, so the quotient is the nearest float.
            Self::Decimal { digits, decimals } if digits.unsigned_abs() < 1 << 53 => {
                digits as i64 as f64 / power_of_ten(decimals) as f64
            }
            Self::Decimal { digits, decimals } => {
                let unit = i128::from(power_of_ten(decimals));
                (digits / unit) as f64 + (digits % unit) as f64 / unit as f64
            }
        }
    }

    /// For a moment in seconds.
    pub(crate) fn nanoseconds(self) -> i128 {
        match self {
            Self::Float(value) => (value * 1e9) as i128,
            Self::Decimal { digits, decimals } => {
                digits * 1_000_000_000 / i128::from(power_of_ten(decimals))
            }
        }
    }
}

fn power_of_ten(exponent: u8) -> u64 {
    POWERS_OF_TEN[usize::from(exponent)]
}
