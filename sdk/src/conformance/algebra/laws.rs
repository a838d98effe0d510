//! Holds an algebra's methods to what `contains` says of sample letters. Every Boolean law follows.

use rand::{RngExt, SeedableRng};
use surmise_automata::guards::Mistake;

use super::{is_ordered, random_letters};
use crate::{Algebra, DynAlgebra, Error, Guard, Letter, Pick, Result, Rng};

const RANDOM_LETTERS: usize = 10;
const COMBINATIONS: usize = 80;
/// Enough for 128-bit letters. An order may be dense, so the search need not end.
const MOST_HALVINGS: usize = 130;
const NEAREST_LETTERS: usize = 4;
/// The most mistakes that a guard learner may need for a guard made of two or three letters.
const MOST_MISTAKES: usize = 2000;

/// Checks an algebra's Boolean operations, witnesses, JSON and readable forms, order, list of letters,
/// partition function and guard learner. The simplest predicates come first, so a failure shows a small case.
pub fn check_algebra(algebra: &DynAlgebra) -> Result<()> {
    crate::bridge::panics::catch("the algebra", || {
        let mut rng = Rng::seed_from_u64(0);
        let mut letters = random_letters(algebra, RANDOM_LETTERS, &mut rng)?;
        for end in [Pick::Least, Pick::Greatest]
            .into_iter()
            .filter_map(|pick| algebra.witness(&algebra.top(), pick))
        {
            letters.retain(|&letter| letter != end);
            letters.insert(0, end);
        }
        let mut check = Check { algebra, letters, rng };
        let mut predicates = check.atoms()?;
        // The order is checked by way of the operations, and would take the blame for their faults.
        let ranges =
            check.order().or_else(|fault| check.operations(&mut predicates).and(Err(fault)))?;
        predicates.extend(ranges);
        let mut guards = check.some_of(&predicates, 4);
        // A fault in an operation would also spoil the derived partition function, and be blamed on it.
        check.operations(&mut predicates)?;
        let mut parts = check.partitions()?;
        guards.extend(check.some_of(&parts, 2));
        check.operations(&mut parts)?;
        predicates.extend(parts);
        predicates.iter().try_for_each(|predicate| check.witnesses_and_json(predicate))?;
        check.listing()?;
        check.descriptions()?;
        guards.iter().try_for_each(|guard| {
            check.guard_learner(guard).and_then(|()| check.guard_learner(&algebra.not(guard)))
        })
    })
}

struct Check<'a> {
    algebra: &'a DynAlgebra,
    letters: Vec<Letter>,
    rng: Rng,
}

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::failed(complaint())) }
}

impl Check<'_> {
    fn show(&self, letter: &Letter) -> String {
        self.algebra.letter_to_json(letter).to_string()
    }

    fn some_of(&mut self, predicates: &[Guard], count: usize) -> Vec<Guard> {
        (0..count.min(predicates.len()))
            .map(|_| predicates[self.rng.random_range(0..predicates.len())].clone())
            .collect()
    }

    /// Checks `predicate`, which `origin` made, on the sample letters and on its own ends.
    fn holds_just(
        &self,
        predicate: &Guard,
        origin: impl Fn() -> String,
        expected: impl Fn(&Letter) -> bool,
    ) -> Result<()> {
        let ends = [Pick::Least, Pick::Greatest]
            .into_iter()
            .filter_map(|pick| self.algebra.witness(predicate, pick));
        self.letters.iter().copied().chain(ends).try_for_each(|letter| {
            require(self.algebra.contains(predicate, &letter) == expected(&letter), || {
                let verb = if expected(&letter) { "should" } else { "should not" };
                format!(
                    "{} gave {}, but it {verb} contain {}",
                    origin(),
                    self.algebra.describe(predicate),
                    self.show(&letter)
                )
            })
        })
    }

    fn atoms(&self) -> Result<Vec<Guard>> {
        let algebra = self.algebra;
        let mut atoms = vec![algebra.top(), algebra.bottom()];
        self.holds_just(&atoms[0], || "`top`".into(), |_| true)?;
        self.holds_just(&atoms[1], || "`not` of `top`".into(), |_| false)?;
        for letter in &self.letters {
            let singleton = algebra.singleton(letter);
            self.holds_just(
                &singleton,
                || format!("`singleton` of {}", self.show(letter)),
                |other| other == letter,
            )?;
            self.negation(&singleton)?;
            require(
                algebra.letter_from_json(&algebra.letter_to_json(letter)) == Ok(*letter),
                || {
                    format!(
                        "the letter {} does not come back from its JSON form",
                        self.show(letter)
                    )
                },
            )?;
            atoms.push(singleton);
        }
        require(
            algebra.word_from_json(&algebra.word_to_json(&self.letters)).as_ref()
                == Ok(&self.letters),
            || "`words_are_strings` is true, but letters are not single characters".into(),
        )?;
        Ok(atoms)
    }

    fn negation(&self, predicate: &Guard) -> Result<Guard> {
        let negation = self.algebra.not(predicate);
        let origin = || format!("`not` of {}", self.algebra.describe(predicate));
        self.holds_just(&negation, origin, |letter| !self.algebra.contains(predicate, letter))?;
        Ok(negation)
    }

    fn operations(&mut self, predicates: &mut Vec<Guard>) -> Result<()> {
        let algebra = self.algebra;
        predicates.extend([algebra.top(), algebra.bottom()]);
        for _ in 0..COMBINATIONS {
            let pair = self.some_of(predicates, 2);
            let (a, b) = (&pair[0], &pair[1]);
            let origin =
                |name| format!("`{name}` of {} and {}", algebra.describe(a), algebra.describe(b));
            let (both, either) = (algebra.and(a, b), algebra.or(a, b));
            self.holds_just(
                &both,
                || origin("and"),
                |letter| algebra.contains(a, letter) && algebra.contains(b, letter),
            )?;
            self.holds_just(
                &either,
                || origin("or"),
                |letter| algebra.contains(a, letter) || algebra.contains(b, letter),
            )?;
            let negation = self.negation(a)?;
            // Witnesses of these look at letters that no sample has.
            self.holds_just(
                &algebra.and(a, &negation),
                || format!("`and` of {} and its `not`", algebra.describe(a)),
                |_| false,
            )?;
            self.same(
                &algebra.or(a, &negation),
                &algebra.top(),
                "`or` of a predicate and its `not`",
            )?;
            self.same(
                &algebra.not(&either),
                &algebra.and(&negation, &algebra.not(b)),
                "De Morgan's law",
            )?;
            predicates.extend(
                [either, both, negation].into_iter().filter(|result| !algebra.is_empty(result)),
            );
        }
        Ok(())
    }

    fn difference(&self, a: &Guard, b: &Guard, pick: Pick) -> Option<Letter> {
        let only_in = |a, b| self.algebra.witness(&self.algebra.and(a, &self.algebra.not(b)), pick);
        only_in(a, b).or_else(|| only_in(b, a))
    }

    fn same(&self, a: &Guard, b: &Guard, what: &str) -> Result<()> {
        let Some(letter) = self.difference(a, b, Pick::Least) else { return Ok(()) };
        let (a, b) = (self.algebra.describe(a), self.algebra.describe(b));
        Err(Error::failed(format!(
            "{what} fails: {a} should equal {b}, but they differ on {}",
            self.show(&letter)
        )))
    }

    /// That a witness lies in its predicate is checked on every call, by the bridge.
    fn witnesses_and_json(&mut self, predicate: &Guard) -> Result<()> {
        let algebra = self.algebra;
        let name = algebra.describe(predicate);
        let empty = algebra.is_empty(predicate);
        require(
            !empty || !self.letters.iter().any(|letter| algebra.contains(predicate, letter)),
            || format!("{name} contains a letter, yet counts as empty"),
        )?;
        for pick in
            [Pick::Least, Pick::Greatest, Pick::Random(self.rng.random()), Pick::Random(u64::MAX)]
        {
            let witness = algebra.witness(predicate, pick);
            require(witness.is_none() == empty, || {
                format!("`witness` of {name} with {pick:?} disagrees with `is_empty`")
            })?;
            require(witness == algebra.witness(predicate, pick), || {
                format!("`witness` of {name} with {pick:?} changes from call to call")
            })?;
        }
        let json = algebra.predicate_to_json(predicate);
        let read = algebra
            .predicate_from_json(&json)
            .map_err(|cause| Error::failed(format!("its own guard {json} is refused: {cause}")))?;
        self.same(&read, predicate, "reading a guard's JSON form")
    }

    /// Checks `range`, `between` and the end witnesses against one another, and returns some ranges.
    fn order(&self) -> Result<Vec<Guard>> {
        let (algebra, mut ranges) = (self.algebra, Vec::new());
        if !is_ordered(algebra) {
            return Ok(ranges);
        }
        let range = |low: &Letter, high: &Letter| {
            algebra.range(low, high).ok_or_else(|| Error::failed("it has `between` but no `range`"))
        };
        let at_most =
            |a: &Letter, b: &Letter| range(a, b).is_ok_and(|range| !algebra.is_empty(&range));
        for pair in self.letters.windows(2) {
            let (low, high) = if algebra.is_empty(&range(&pair[0], &pair[1])?) {
                (pair[1], pair[0])
            } else {
                (pair[0], pair[1])
            };
            let (span, ends) =
                (range(&low, &high)?, format!("{} and {}", self.show(&low), self.show(&high)));
            require(!at_most(&high, &low), || {
                format!("`range` of {ends} is not empty either way round")
            })?;
            self.holds_just(
                &span,
                || format!("`range` of {ends}"),
                |letter| at_most(&low, letter) && at_most(letter, &high),
            )?;
            let witnesses = [Pick::Least, Pick::Greatest].map(|pick| algebra.witness(&span, pick));
            require(witnesses == [Some(low), Some(high)], || {
                format!("the least and greatest witnesses of a range should be its ends, {ends}")
            })?;
            self.bisections(low, high)?;
            ranges.push(span);
        }
        Ok(ranges)
    }

    /// Searches a range for each of its ends, as a learner does for a boundary. Halving may jump over a gap of
    /// two or three letters, so those are tried as well.
    fn bisections(&self, low: Letter, high: Letter) -> Result<()> {
        for near_end in [Pick::Least, Pick::Greatest] {
            let (end, other) = if near_end == Pick::Least { (low, high) } else { (high, low) };
            let up_to =
                |letter| if near_end == Pick::Least { (end, letter) } else { (letter, end) };
            let mut far = other;
            for _ in 0..MOST_HALVINGS {
                let Some(middle) = self.between(up_to(far))? else { break };
                far = middle;
            }
            let mut inner = self.strictly_between((low, high))?;
            for _ in 0..NEAREST_LETTERS {
                let Some(next) = self.algebra.witness(&inner, near_end) else { break };
                self.between(up_to(next))?;
                inner = self.algebra.and(&inner, &self.algebra.not(&self.algebra.singleton(&next)));
            }
        }
        Ok(())
    }

    fn strictly_between(&self, (low, high): (Letter, Letter)) -> Result<Guard> {
        let algebra = self.algebra;
        let span = algebra.range(&low, &high);
        let span = span.ok_or_else(|| Error::failed("it has `between` but no `range`"))?;
        let ends = algebra.or(&algebra.singleton(&low), &algebra.singleton(&high));
        Ok(algebra.and(&span, &algebra.not(&ends)))
    }

    /// What `between` gives, if that is right.
    fn between(&self, (low, high): (Letter, Letter)) -> Result<Option<Letter>> {
        let inner = self.strictly_between((low, high))?;
        let middle = self.algebra.between(&low, &high);
        let fault = match (middle, self.algebra.witness(&inner, Pick::Least)) {
            (Some(middle), _) if !self.algebra.contains(&inner, &middle) => {
                format!("{}, which is not strictly between them", self.show(&middle))
            }
            (None, Some(missed)) => {
                format!("nothing, but {} lies between them", self.show(&missed))
            }
            _ => return Ok(middle),
        };
        let (low, high) = (self.show(&low), self.show(&high));
        Err(Error::failed(format!("`between` of {low} and {high} gave {fault}")))
    }

    /// A long guard may be summed up, so only the simplest must read differently.
    fn descriptions(&self) -> Result<()> {
        let algebra = self.algebra;
        let mut guards =
            vec![("`top`".to_owned(), algebra.top()), ("its `not`".into(), algebra.bottom())];
        if let [letter, _, ..] = &self.letters[..] {
            guards
                .push((format!("`singleton` of {}", self.show(letter)), algebra.singleton(letter)));
        }
        for method in ["describe", "describe_as"] {
            let describe = |guard| match method {
                "describe" => algebra.describe(guard),
                _ => algebra.describe_as(guard, &["x"]),
            };
            for (position, (later, guard)) in guards.iter().enumerate() {
                let text = describe(guard);
                if let Some((earlier, _)) =
                    guards[..position].iter().find(|it| describe(&it.1) == text)
                {
                    return Err(Error::failed(format!(
                        "`{method}` gives {text:?} both for {earlier} and for {later}"
                    ))
                    .with_help("reports and diagrams show a guard by this text alone"));
                }
            }
        }
        Ok(())
    }

    /// That each part holds its own group is checked on every call, by the bridge.
    fn partitions(&self) -> Result<Vec<Guard>> {
        let (algebra, mut all) = (self.algebra, Vec::new());
        for count in 1..=self.letters.len().min(6) {
            let mut groups = vec![Vec::new(); 4];
            self.letters
                .iter()
                .rev()
                .take(count)
                .enumerate()
                .for_each(|(index, &letter)| groups[1 + index % 3].push(letter));
            let Ok(parts) = algebra.partition(&groups) else { break };
            let mut covered = algebra.bottom();
            for part in &parts {
                self.same(
                    &algebra.and(&covered, part),
                    &algebra.bottom(),
                    "keeping the parts of a `partition` disjoint",
                )?;
                covered = algebra.or(&covered, part);
            }
            self.same(&covered, &algebra.top(), "covering the alphabet with a `partition`")?;
            all.extend(parts);
        }
        Ok(all)
    }

    fn listing(&self) -> Result<()> {
        let algebra = self.algebra;
        require(algebra.notable_letters() == algebra.notable_letters(), || {
            "`notable_letters` differs from one call to the next".into()
        })?;
        let Some(all) = algebra.letters(256) else { return Ok(()) };
        require(
            all.len() <= 256 && algebra.letters(all.len().saturating_sub(1)).is_none(),
            || "`letters` ignores its limit".into(),
        )?;
        let listed = all.iter().fold(algebra.bottom(), |listed, letter| {
            algebra.or(&listed, &algebra.singleton(letter))
        });
        self.same(&listed, &algebra.top(), "listing the alphabet with `letters`")
    }

    fn guard_learner(&mut self, guard: &Guard) -> Result<()> {
        let algebra = self.algebra;
        let (mut learner, mut guess) = (algebra.guard_learner(), algebra.bottom());
        for _ in 0..MOST_MISTAKES {
            let pick = Pick::Random(self.rng.random());
            let Some(letter) = self.difference(&guess, guard, pick) else { return Ok(()) };
            let mistake = Mistake::new(guess, letter, algebra.top());
            guess = learner
                .refine(algebra, &mistake, &mut |letter| Ok(algebra.contains(guard, letter)))?;
        }
        Err(Error::failed(format!(
            "its guard learner had not learned {} after {MOST_MISTAKES} mistakes",
            algebra.describe(guard)
        ))
        .with_help(
            "implement `between` and `range` if letters have an order, or else `guard_learner`",
        ))
    }
}
