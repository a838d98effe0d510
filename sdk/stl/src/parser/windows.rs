//! Spans of time: an operator's `[start,end]`, and a statistic's width.

use super::{ParseError, Parser, Result};
use crate::lexer::Token;
use crate::{Statistic, Window, decimal};

/// Each unit's length in seconds. RTAMT has the first five.
const UNITS: [(&str, f64); 8] = [
    ("ps", 1e-12),
    ("ns", 1e-9),
    ("us", 1e-6),
    ("ms", 1e-3),
    ("s", 1.0),
    ("min", 60.0),
    ("h", 3600.0),
    ("d", 86400.0),
];

/// Turns times into the whole numbers that a formula holds.
pub(crate) struct Scale {
    /// With a step, a number counts samples. Without, it is a position in `marks`.
    step: Option<f64>,
    pub marks: Vec<f64>,
    seconds_per_unit: f64,
    /// Whether some time named its unit.
    pub has_units: bool,
    /// The least width of a `spread`.
    pub narrowest_spread: f64,
}

impl Scale {
    pub(crate) fn grid(step: f64, seconds_per_unit: f64) -> Self {
        Self { step: Some(step), ..Self::exact(seconds_per_unit) }
    }

    pub(crate) fn exact(seconds_per_unit: f64) -> Self {
        Self {
            step: None,
            marks: vec![0.0],
            seconds_per_unit,
            has_units: false,
            narrowest_spread: f64::INFINITY,
        }
    }

    /// `round` picks a sample, from the time in steps and the error that this may have.
    fn place(&mut self, time: f64, round: impl Fn(f64, f64) -> f64) -> usize {
        match self.step {
            // A step such as 1/60 is stored rounded, and 1 / 0.0166667 still means the sixtieth.
            Some(step) => round(time / step, 0.01 + (time / step).min(1e12) * 1e-14) as usize,
            None if time == 0.0 => 0,
            None if time.is_infinite() => usize::MAX,
            None => {
                self.marks.push(time);
                self.marks.len() - 1
            }
        }
    }

    fn in_own_unit(&mut self, time: f64, unit: Option<f64>) -> f64 {
        self.has_units |= unit.is_some();
        unit.map_or(time, |unit| decimal::round(time * unit / self.seconds_per_unit, 15))
    }
}

impl Parser<'_> {
    /// The optional `[start,end]` of an operator that may have one.
    pub(super) fn window_of(&mut self, operator: &Token) -> Result<Window> {
        use Token::{Always, Eventually, Historically, Once, Since, Unless, Until};

        if !matches!(operator, Eventually | Always | Until | Unless | Once | Historically | Since)
            || self.token != Token::Punctuation('[')
        {
            return Ok(Window::UNBOUNDED);
        }
        let opening = self.span.start;
        self.advance()?;
        let (start, start_unit) = self.time()?;
        self.expect(if self.token == Token::Punctuation(':') { ':' } else { ',' })?;
        let (end, end_unit) = self.time()?;
        self.expect(']')?;
        // As in RTAMT, `[1:5ms]` starts at 1 ms.
        let start = self.scale.in_own_unit(start, start_unit.or(end_unit));
        let end = self.scale.in_own_unit(end, end_unit);

        let span = opening..self.consumed;
        let error = |message: &str| Err(ParseError::new(span, message));
        if start > end {
            return error("this window ends before it starts");
        } else if self.atoms.is_some()
            && (self.scale.has_units || [start, end].iter().any(|it| it.fract() > 0.0))
        {
            return error("this window counts steps, so its bounds are whole numbers");
        }
        let window = Window {
            start: self.scale.place(start, |steps, slack| (steps - slack).ceil()),
            end: self.scale.place(end, |steps, slack| (steps + slack).floor()),
        };
        match self.scale.step {
            Some(step) if window.start > window.end => error(&format!(
                "no sample lies in this window; samples are {} apart",
                decimal::text(step)
            )),
            _ => Ok(window),
        }
    }

    /// The comma and the time that follow a statistic's term.
    pub(super) fn width_of(&mut self, statistic: Statistic) -> Result<usize> {
        self.expect(',')?;
        let (width, unit) = self.time()?;
        let width = self.scale.in_own_unit(width, unit);
        if statistic == Statistic::Spread {
            self.scale.narrowest_spread = self.scale.narrowest_spread.min(width);
        }
        Ok(self.scale.place(width, |steps, slack| match statistic {
            Statistic::Change if steps > 0.0 => (steps - 0.5).ceil().max(1.0),
            _ => (steps + slack).floor(),
        }))
    }

    /// The comma and the percentage that follow a percentile's width.
    pub(super) fn percentage(&mut self) -> Result<u8> {
        self.expect(',')?;
        match self.token {
            Token::Number(percent @ 1.0..=100.0) if percent.fract() == 0.0 => {
                self.advance().map(|_| percent as u8)
            }
            _ => Err(self.unexpected("a whole percentage from 1 to 100")),
        }
    }

    /// A time, and the seconds in its unit if it names one.
    fn time(&mut self) -> Result<(f64, Option<f64>)> {
        let time = match &self.token {
            Token::Number(time) => *time,
            Token::Name(name) if let Some(time @ 0.0..) = self.names.constant(name) => time,
            Token::Name(name) if name == "inf" => f64::INFINITY,
            _ => return Err(self.unexpected("a time of 0 or more")),
        };
        self.advance()?;
        let Token::Name(name) = &self.token else { return Ok((time, None)) };
        let Some(&(_, seconds)) = UNITS.iter().find(|(unit, _)| unit == name) else {
            return Err(self.unexpected("a time unit: ps, ns, us, ms, s, min, h or d"));
        };
        self.advance()?;
        Ok((time, Some(seconds)))
    }
}
