//! Formulas over the steps of a machine, and the words that make them true or false.

use indexmap::IndexSet;
use regex::Regex;
use surmise_sdk::automata::guards::{classes, runs};
use surmise_sdk::stl::host::{Atom, Side, Test};
use surmise_sdk::stl::{Formula, Window};
use surmise_sdk::{Algebra, Error, Guard, Letter, Output, Result, Word};
use surmise_text::suggest;

use super::comparisons;
use super::monitor::Monitor;
use super::search::{Move, Watcher, shortest};
use crate::excerpt::{bad_pattern, point_at};
use crate::machine::{Answers, Labelled, Readable, Symbols};

/// The most classes that a property's guards make, and ranges of each, that a tester is told of.
const MOST_TELLING: usize = 32;

/// `always(…)` around a past-time formula.
pub(crate) struct Property {
    pub name: String,
    pub text: String,
    violation: Query,
    /// What must happen for the property to say anything, if it is an implication.
    premise: Option<Query>,
}

/// A past-time formula, which looks for a step at which it holds.
pub(super) struct Query {
    monitor: Monitor,
    atoms: Vec<Condition>,
    inputs: Classes,
    outputs: Classes,
    /// For each state of the monitor, by class of output and then of input.
    moves: Vec<Vec<Option<Move>>>,
}

/// An atom, ready to be judged.
#[derive(Clone)]
enum Condition {
    Input(Matcher),
    Output(Matcher),
    /// A guard for each input that has the argument.
    Argument(Vec<(usize, Guard)>),
}

#[derive(Clone)]
enum Matcher {
    Is(String),
    Matches(Regex),
}

/// Letters or outputs that no atom tells apart.
#[derive(Default)]
struct Classes {
    /// The class of each output, or of each input of the table or word at hand.
    of: Vec<usize>,
    /// Which atoms hold of each class.
    truths: IndexSet<Vec<bool>>,
}

impl Property {
    pub(crate) fn new(name: &str, text: &str, symbols: &Symbols) -> Result<Self> {
        let (formula, atoms) = parse(text, symbols)?;
        let Some(body) = body(&formula) else {
            return Err(Error::invalid("a property is `always(…)` around a formula about one step and its past")
                .with_help(r#"put all of it inside, as in `always(output("OK") implies once input("LOGIN"))`; a bound goes on `once`"#));
        };
        let query = |formula: Formula| Query::of(&formula, atoms.clone());
        let premise = premise(&body).map(query).transpose()?;
        let violation = query(Formula::Not(body.into()))?;
        Ok(Self { name: name.into(), text: text.into(), violation, premise })
    }

    /// Blames an entry of `[properties]`, in place of a column of the formula.
    pub(crate) fn within_table(error: Error, name: &str) -> Error {
        let blamed = Error::new(error.kind(), error.message()).at(name).at("properties");
        error.help().into_iter().fold(blamed, Error::with_help)
    }

    /// A shortest word of at most `longest` inputs at whose last step it fails.
    pub(crate) fn violation(
        &mut self,
        machine: &Labelled,
        symbols: &Symbols,
        longest: usize,
    ) -> Result<Option<Word>> {
        self.violation.shortest(machine, symbols, longest).map_err(|error| self.blame(error))
    }

    /// Whether its premise never occurs.
    pub(crate) fn is_vacuous(
        &mut self,
        machine: &Labelled,
        symbols: &Symbols,
        longest: usize,
    ) -> Result<bool> {
        let Some(premise) = &mut self.premise else { return Ok(false) };
        let found = premise.shortest(machine, symbols, longest);
        Ok(found.map_err(|error| self.blame(error))?.is_none())
    }

    /// The length of the shortest start of a run that violates it.
    pub(crate) fn first_failure(
        &mut self,
        word: &[Letter],
        answer: &[Output],
        symbols: &Symbols,
    ) -> Result<Option<usize>> {
        self.violation.classify(word, symbols);
        let mut state = 0;
        for (length, (input, &output)) in (1..).zip((0..).map(Letter).zip(answer)) {
            match self.violation.step(state, input, output).map_err(|error| self.blame(error))? {
                Move::To(next) => state = next,
                _ => return Ok(Some(length)),
            }
        }
        Ok(None)
    }

    /// A warning for each atom that nothing in the machine meets, or with none, in the runs so far.
    pub(crate) fn doubts(&self, machine: Option<&Labelled>, symbols: &Symbols) -> Vec<String> {
        let doubts = self.violation.doubts(machine, symbols).into_iter();
        doubts.map(|doubt| format!("in the property `{}`, {doubt}", self.name)).collect()
    }

    /// The letters on both sides of its conditions on arguments, which a tester would otherwise not think of.
    pub(crate) fn telling_letters(&self, symbols: &Symbols) -> Vec<Letter> {
        let (Some(arguments), mut letters) = (&symbols.arguments, Vec::new()) else {
            return Vec::new();
        };
        for (input, algebra) in arguments.inputs().algebras().iter().enumerate() {
            let guards =
                Vec::from_iter(self.violation.guards().filter(|it| it.0 == input).map(|it| &it.1));
            let classes = classes(algebra, guards.iter().copied(), MOST_TELLING)
                .filter(|_| !guards.is_empty());
            for class in classes.unwrap_or_else(|| guards.into_iter().cloned().collect()) {
                let ends = runs(algebra, &class).take(MOST_TELLING).flatten();
                let members =
                    Readable::new(algebra).letter(&class).map(|it| it.1).into_iter().chain(ends);
                letters.extend(members.map(|member| arguments.inputs().letter(input, member)));
            }
        }
        letters
    }

    fn blame(&self, error: Error) -> Error {
        error.context(format!("the property `{}`", self.name))
    }
}

impl Query {
    pub(super) fn new(text: &str, symbols: &Symbols) -> Result<Self> {
        match parse(text, symbols)? {
            (Formula::Always(..), _) => {
                Err(Error::invalid("a query is about a word's last step, and has no `always`")
                    .with_help("leave `always` out, or check the property with `surmise audit`"))
            }
            (formula, atoms) => Self::of(&formula, atoms),
        }
    }

    fn of(formula: &Formula, atoms: Vec<Condition>) -> Result<Self> {
        let (inputs, outputs, moves) = Default::default();
        Ok(Self { monitor: Monitor::new(formula)?, atoms, inputs, outputs, moves })
    }

    /// Those of its conditions on arguments, each with its input.
    fn guards(&self) -> impl Iterator<Item = &(usize, Guard)> {
        self.atoms.iter().flat_map(|atom| match atom {
            Condition::Argument(guards) => &guards[..],
            _ => &[],
        })
    }

    pub(super) fn shortest(
        &mut self,
        machine: &Labelled,
        symbols: &Symbols,
        longest: usize,
    ) -> Result<Option<Word>> {
        let table = machine.table(&Vec::from_iter(self.guards().cloned()))?;
        self.classify(&table.letters, symbols);
        let found =
            shortest(&table.machine, &Vec::from_iter(table.machine.inputs()), self, longest)?;
        Ok(found.map(|word| table.spell(&word)))
    }

    /// An output that never comes may be just what a property is for, so it is no error.
    pub(super) fn doubts(&self, machine: Option<&Labelled>, symbols: &Symbols) -> Vec<String> {
        let (source, mut given) = match machine {
            Some(machine) => ("the model", Vec::from_iter(machine.step_outputs())),
            None => ("these runs", (0..symbols.outputs().len()).map(Output::new).collect()),
        };
        given.sort_unstable();
        let outputs = Vec::from_iter(given.iter().map(|&output| symbols.output_name(output)));
        let inputs = symbols.input_names();
        let doubt = |atom: &Condition| {
            let (noun, names, matcher) = match atom {
                Condition::Input(matcher) => ("input", &inputs, matcher),
                Condition::Output(matcher) => ("output", &outputs, matcher),
                Condition::Argument(_) => return None,
            };
            let (verb, text) = match matcher {
                _ if names.iter().any(|name| matcher.fits(name)) => return None,
                Matcher::Is(name) => (format!("is {name:?}"), name.as_str()),
                Matcher::Matches(regex) => (format!("matches /{regex}/"), regex.as_str()),
            };
            Some(format!("no {noun} of {source} {verb}; {}", suggest(text, names.iter().copied())))
        };
        self.atoms.iter().filter_map(doubt).collect()
    }

    /// Makes these letters its inputs, and takes in the outputs that it has not met yet.
    fn classify(&mut self, letters: &[Letter], symbols: &Symbols) {
        let known = self.inputs.truths.len();
        self.inputs.of.clear();
        for &letter in letters {
            self.inputs.add(self.atoms.iter().map(|atom| atom.holds_of(letter, symbols)));
        }
        if self.inputs.truths.len() > known {
            self.moves.clear();
        }
        for name in symbols.outputs().iter().skip(self.outputs.of.len()) {
            self.outputs.add(
                self.atoms
                    .iter()
                    .map(|atom| matches!(atom, Condition::Output(it) if it.fits(name))),
            );
        }
    }

    #[cold]
    fn add_move(&mut self, state: u32, input: usize, output: usize, slot: usize) -> Result<Move> {
        let (inputs, outputs) = (&self.inputs.truths[input], &self.outputs.truths[output]);
        let (next, holds) = self.monitor.step(state, |atom| inputs[atom] || outputs[atom])?;
        let found = if holds { Move::Hit } else { Move::To(next) };
        self.moves.resize(self.moves.len().max(state as usize + 1), Vec::new());
        let row = &mut self.moves[state as usize];
        row.resize(row.len().max(slot + 1), None);
        Ok(*row[slot].insert(found))
    }
}

impl Watcher for Query {
    #[inline]
    fn step(&mut self, state: u32, input: Letter, output: Output) -> Result<Move> {
        let (input, output) = (self.inputs.of[input.index()], self.outputs.of[output.index()]);
        let slot = output * self.inputs.truths.len() + input;
        match self.moves.get(state as usize).and_then(|row| *row.get(slot)?) {
            Some(known) => Ok(known),
            None => self.add_move(state, input, output, slot),
        }
    }
}

impl Classes {
    fn add(&mut self, truths: impl Iterator<Item = bool>) {
        self.of.push(self.truths.insert_full(truths.collect()).0);
    }
}

impl Condition {
    fn new(atom: &Atom, symbols: &Symbols) -> Result<Self> {
        match &atom.side {
            Side::Argument(name) => {
                comparisons::guards(name, &atom.test, symbols).map(Self::Argument)
            }
            Side::Input => Matcher::new(atom, symbols).map(Self::Input),
            _ => Matcher::new(atom, symbols).map(Self::Output),
        }
    }

    fn holds_of(&self, letter: Letter, symbols: &Symbols) -> bool {
        match (self, &symbols.arguments) {
            (Self::Input(matcher), _) => matcher.fits(&symbols.inputs()[symbols.input_of(letter)]),
            (Self::Argument(guards), Some(arguments)) => {
                let (input, values) = arguments.inputs().split(letter);
                let algebra = &arguments.inputs().algebras()[input];
                guards.iter().any(|(own, guard)| *own == input && algebra.contains(guard, &values))
            }
            _ => false,
        }
    }
}

impl Matcher {
    fn new(atom: &Atom, symbols: &Symbols) -> Result<Self> {
        match (&atom.test, &atom.side) {
            (Test::Is(name), Side::Input) => {
                let input = symbols.named_input(name)?;
                Ok(Self::Is(symbols.inputs()[input.index()].clone()))
            }
            (Test::Is(name), _) => Ok(Self::Is(symbols.secrets.redact(name))),
            (Test::Matches(source), _) => Regex::new(source)
                .map(Self::Matches)
                .map_err(|cause| bad_pattern(&format!("/{source}/"), &cause)),
            _ => unreachable!("the host is built with its own SDK"),
        }
    }

    fn fits(&self, name: &str) -> bool {
        match self {
            Self::Is(own) => own == name,
            Self::Matches(regex) => regex.is_match(name),
        }
    }
}

fn parse(text: &str, symbols: &Symbols) -> Result<(Formula, Vec<Condition>)> {
    if symbols.answers == Answers::WholeWord {
        let noun = symbols.kind().noun();
        return Err(Error::invalid(format!(
            "a property is about inputs and outputs, and {noun} has none"
        ))
        .with_help("ask it with `surmise find MODEL REGEX`"));
    }
    let (formula, atoms) =
        Formula::parse_over_steps(text).map_err(|it| point_at(text, "formula", &it))?;
    let atoms = atoms.iter().map(|atom| Condition::new(atom, symbols));
    Ok((formula, atoms.collect::<Result<_>>()?))
}

/// What must hold at every step.
fn body(formula: &Formula) -> Option<Formula> {
    match formula {
        Formula::Always(Window::UNBOUNDED, inner) => Some((**inner).clone()),
        Formula::And(parts) => parts.iter().map(body).collect::<Option<_>>().map(Formula::And),
        _ => None,
    }
}

/// Where this never holds, `formula` holds whatever its conclusions are.
fn premise(formula: &Formula) -> Option<Formula> {
    match formula {
        Formula::Implies(outer, rest) => {
            Some(Formula::And([(**outer).clone()].into_iter().chain(premise(rest)).collect()))
        }
        Formula::And(parts) => parts.iter().map(premise).collect::<Option<_>>().map(Formula::Or),
        _ => None,
    }
}
