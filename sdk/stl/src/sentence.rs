//! Formulas in plain English.

use crate::{Formula, Function, Operator, Relation, Signature, Statistic, Term, Window, decimal};

impl Formula {
    /// The formula as a clause, such as `speed stays at or below 30 from time 5 to 20`.
    pub fn to_sentence(&self, signature: &Signature) -> String {
        Narrator { signature, nested: false }.clause(self)
    }
}

#[derive(Clone, Copy)]
struct Narrator<'a> {
    signature: &'a Signature,
    /// Inside a temporal operator, where windows count from a moment other than the start.
    nested: bool,
}

impl Narrator<'_> {
    fn clause(self, formula: &Formula) -> String {
        let inside = Self { nested: true, ..self };
        let join = |parts: &[Formula], word| {
            parts.iter().map(|part| self.part(part)).collect::<Vec<_>>().join(word)
        };
        match formula {
            _ if let Some(sentence) = self.share(formula).or_else(|| self.band(formula)) => {
                sentence
            }
            Formula::Constant(value) => {
                if *value { "any trace qualifies" } else { "no trace qualifies" }.into()
            }
            Formula::Compare(..) => self.state(formula, "is"),
            Formula::Not(inner) => format!("it is not so that {}", self.part(inner)),
            Formula::And(parts) => join(parts, ", and "),
            Formula::Or(parts) => join(parts, ", or "),
            Formula::Implies(left, right) => {
                format!("if {}, then {}", self.part(left), self.part(right))
            }
            Formula::Eventually(window, inner) => match &**inner {
                Formula::Compare(..) if window.start == window.end => {
                    format!("{} {}", self.state(inner, "is"), self.when(window))
                }
                Formula::Compare(..) => {
                    format!("{} at some point {}", self.state(inner, "is"), self.when(window))
                }
                Formula::Always(Window { start: 0, end }, held)
                    if *end != usize::MAX && is_comparison(held) =>
                {
                    format!(
                        "{} for a stretch of {} that starts {}",
                        self.state(held, "stays"),
                        self.time(*end),
                        self.sometime(window)
                    )
                }
                _ => format!("{}, {}", self.sometime(window), inside.part(inner)),
            },
            Formula::Always(window, inner) => match &**inner {
                Formula::Compare(..) => {
                    let verb = if window.start == window.end { "is" } else { "stays" };
                    format!("{} {}", self.state(inner, verb), self.when(window))
                }
                Formula::Eventually(Window { start: 0, end }, seen)
                    if *end != usize::MAX && is_comparison(seen) =>
                {
                    format!(
                        "{} at least once in every stretch of {} that starts {}",
                        self.state(seen, "is"),
                        self.time(*end),
                        self.when(window)
                    )
                }
                _ => format!("at every point {}, {}", self.when(window), inside.part(inner)),
            },
            Formula::Until(left, window, right) => {
                format!(
                    "{} until, {}, {}",
                    inside.part(left),
                    self.sometime(window),
                    inside.part(right)
                )
            }
            Formula::Previous(inner) => {
                format!("at any sample just before, {}", inside.part(inner))
            }
            Formula::StrongPrevious(inner) => {
                format!("at the sample just before, {}", inside.part(inner))
            }
            Formula::Once(window, inner) => {
                format!("at some point {}, {}", self.earlier(window), inside.part(inner))
            }
            Formula::Historically(window, inner) => {
                format!("at every point {}, {}", self.earlier(window), inside.part(inner))
            }
            Formula::Since(left, window, right) => {
                let (left, right) = (inside.part(left), inside.part(right));
                format!("{left} ever since, at some point {}, {right}", self.earlier(window))
            }
            Formula::Next(inner) => format!("at any sample just after, {}", inside.part(inner)),
            Formula::StrongNext(inner) => {
                format!("at the sample just after, {}", inside.part(inner))
            }
            Formula::Unless(left, window, right) => {
                let (left, right) = (inside.part(left), inside.part(right));
                format!("{left} unless, {}, {right}", self.sometime(window))
            }
            Formula::Rise(inner) => format!("it begins to be so that {}", self.part(inner)),
            Formula::Fall(inner) => format!("it ceases to be so that {}", self.part(inner)),
            Formula::Iff(left, right) => {
                format!("{} exactly if {}", self.part(left), self.part(right))
            }
            Formula::Xor(left, right) => {
                format!("either {} or {}, but not both", self.part(left), self.part(right))
            }
        }
    }

    /// A clause within another, in brackets if its own commas would blur into the outer ones.
    fn part(self, formula: &Formula) -> String {
        match formula {
            Formula::And(_)
            | Formula::Or(_)
            | Formula::Implies(..)
            | Formula::Until(..)
            | Formula::Since(..)
            | Formula::Unless(..)
            | Formula::Iff(..)
            | Formula::Xor(..)
            | Formula::Not(_) => {
                format!("({})", self.clause(formula))
            }
            _ => self.clause(formula),
        }
    }

    fn state(self, formula: &Formula, verb: &str) -> String {
        let Formula::Compare(left, relation, right) = formula else { return self.part(formula) };
        let (left, right) = (self.term(left), self.term(right));
        format!("{left} {verb} {} {right}", relation_words(*relation))
    }

    /// A percentile at one time speaks of a share of the samples before it.
    fn share(self, formula: &Formula) -> Option<String> {
        let (Formula::Eventually(at, inner) | Formula::Always(at, inner)) = formula else {
            return None;
        };
        let Formula::Compare(
            Term::Moving(Statistic::Percentile(percent), term, width),
            relation,
            level,
        ) = &**inner
        else {
            return None;
        };
        let share = match relation {
            Relation::Greater | Relation::GreaterOrEqual => {
                format!("more than {}", 100 - percent.min(&100))
            }
            Relation::Less | Relation::LessOrEqual => format!("at least {percent}"),
            Relation::Equal | Relation::NotEqual => return None,
        };
        let start = at.end.checked_sub(*width).filter(|_| at.start == at.end)?;
        let (term, level, when) =
            (self.term(term), self.term(level), self.when(&Window { start, ..*at }));
        Some(format!(
            "{term} is {} {level} in {share}% of the samples {when}",
            relation_words(*relation)
        ))
    }

    /// A lower and an upper bound on one term.
    fn band(self, formula: &Formula) -> Option<String> {
        let Formula::Always(window, inner) = formula else { return None };
        let Formula::And(parts) = &**inner else { return None };
        let [
            Formula::Compare(term, Relation::GreaterOrEqual, low),
            Formula::Compare(same, Relation::LessOrEqual, high),
        ] = &parts[..]
        else {
            return None;
        };
        (term == same).then(|| {
            let [term, low, high] = [term, low, high].map(|it| self.term(it));
            format!("{term} stays between {low} and {high} {}", self.when(window))
        })
    }

    fn term(self, term: &Term) -> String {
        match term {
            Term::Signal(signal) => self.signature.signals[*signal].clone(),
            Term::Apply(Function::Abs, inner)
                if let Term::Combine(a, Operator::Subtract, b) = &**inner =>
            {
                format!("the distance between {} and {}", self.term(a), self.term(b))
            }
            Term::Moving(statistic, inner, width) if *width != usize::MAX => {
                let statistic = match statistic {
                    Statistic::Mean => "the mean of".into(),
                    Statistic::Spread => "the spread of".into(),
                    Statistic::Change => "the change in".into(),
                    Statistic::Percentile(percent) => format!("percentile {percent} of"),
                };
                match **inner {
                    Term::Moving(..) => {
                        format!("{statistic} ({}) over {}", self.term(inner), self.time(*width))
                    }
                    _ => format!("{statistic} {} over {}", self.term(inner), self.time(*width)),
                }
            }
            _ => term.to_text(self.signature),
        }
    }

    fn time(self, sample: usize) -> String {
        decimal::text(self.signature.time(sample))
    }

    fn sometime(self, window: &Window) -> String {
        if window.start == window.end {
            self.when(window)
        } else {
            format!("at some point {}", self.when(window))
        }
    }

    fn earlier(self, window: &Window) -> String {
        let (start, end) = (self.time(window.start), self.time(window.end));
        match (window.start, window.end) {
            (0, usize::MAX) => "so far".into(),
            (_, usize::MAX) => format!("{start} or more earlier"),
            _ => format!("from {start} to {end} earlier"),
        }
    }

    fn when(self, window: &Window) -> String {
        let (start, end) = (self.time(window.start), self.time(window.end));
        match (self.nested, window.start, window.end) {
            (false, 0, usize::MAX) => "in the trace".into(),
            (false, _, usize::MAX) => format!("from time {start} on"),
            (false, first, last) if first == last => format!("at time {start}"),
            (false, ..) => format!("from time {start} to {end}"),
            (true, 0, usize::MAX) => "from then on".into(),
            (true, _, usize::MAX) => format!("from {start} later on"),
            (true, first, last) if first == last => format!("{start} later"),
            (true, ..) => format!("from {start} to {end} later"),
        }
    }
}

fn relation_words(relation: Relation) -> &'static str {
    match relation {
        Relation::Less => "below",
        Relation::LessOrEqual => "at or below",
        Relation::Greater => "above",
        Relation::GreaterOrEqual => "at or above",
        Relation::Equal => "equal to",
        Relation::NotEqual => "different from",
    }
}

fn is_comparison(formula: &Formula) -> bool {
    matches!(formula, Formula::Compare(..))
}
