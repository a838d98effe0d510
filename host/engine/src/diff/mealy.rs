//! The differences between two Mealy machines, grouped by the input and the two outputs at which
//! a word first tells them apart.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::Value;
use surmise_sdk::automata::mealy::Transition;
use surmise_sdk::{Error, Letter, Mealy, NamedMealy, Output, Result, StateId, Word};

use super::comparison::{Comparison, Difference, MAX_DIFFERENCES, MAX_PAIRS};
use super::reached::Reached;
use super::renaming::{self, Renaming};

pub(super) fn compare(a: &NamedMealy, b: &NamedMealy, listed: usize) -> Result<Comparison> {
    let [ours, theirs] = [a, b].map(|model| model.inputs.iter().collect::<IndexSet<_>>());
    let shared: Vec<&String> = ours.intersection(&theirs).copied().collect();
    if shared.is_empty() {
        return Err(Error::invalid("they have no input in common")
            .with_help("inputs are matched by name, letter case included"));
    }
    let machines =
        [restricted(&a.machine, &ours, &shared)?, restricted(&b.machine, &theirs, &shared)?];
    let [left, right] = &machines;

    let is_whole = machines.iter().flat_map(Mealy::table).all(Transition::is_known);
    let mut renaming = Renaming::by_name(&a.outputs, &b.outputs);
    // Guessing at new names takes whole rows to compare.
    if is_whole {
        renaming = choose_renaming(left, right, &renaming)?;
    }
    let mut walk = Walk::new(left, right, &renaming, listed);
    if is_whole && !walk.complete && walk.groups.is_empty() {
        walk.groups.extend(first_difference(left, right, &renaming)?.map(|word| (vec![word], 1)));
    }
    let answer = |machine: &Mealy, names: &[String], word: &Word| {
        machine.run(word).last().map(|output| names[output.index()].as_str()).into()
    };
    let spell = |word: &Word| -> Value {
        word.iter().map(|input| shared[input.index()].as_str()).collect()
    };
    let difference = |(words, count): &(Vec<Word>, u32)| Difference {
        word: spell(&words[0]),
        a: answer(left, &a.outputs, &words[0]),
        b: answer(right, &b.outputs, &words[0]),
        count: *count,
        words: words.iter().map(spell).collect(),
        parting: None,
    };
    let names = walk.agreed.iter().map(|&(ours, theirs, at, input)| {
        (&a.outputs[ours.index()], &b.outputs[theirs.index()], at, input)
    });
    let renamed = Vec::from_iter(names.filter(|(ours, theirs, ..)| ours != theirs));
    let witness = |at, input| walk.words(at, input).next().as_ref().map(spell).into();
    let [unknown_in_a, unknown_in_b] =
        walk.unknown.map(|it| it.map(|(at, input)| witness(at, input)));
    Ok(Comparison {
        unknown_in_a,
        unknown_in_b,
        renamed: renamed.iter().map(|&(ours, theirs, ..)| (ours.clone(), theirs.clone())).collect(),
        renamed_at: renamed
            .iter()
            .map(|&(ours, _, at, input)| (ours.clone(), witness(at, input)))
            .collect(),
        differences: walk.groups.iter().map(difference).collect(),
        only_in_a: ours.difference(&theirs).map(|&input| input.clone()).collect(),
        only_in_b: theirs.difference(&ours).map(|&input| input.clone()).collect(),
        complete: walk.complete,
        ..Comparison::default()
    })
}

/// A name that both machines use means the same in both, unless much speaks against that.
fn choose_renaming(a: &Mealy, b: &Mealy, by_name: &Renaming) -> Result<Renaming> {
    let anchored = renaming::infer(a, b, by_name);
    if anchored.misfits == 0 {
        return Ok(anchored.renaming);
    }
    let free = renaming::infer(a, b, &Renaming::default());
    let reshuffled = anchored.misfits > 4 * (free.misfits + 1)
        || first_difference(a, b, &free.renaming)?.is_none();
    Ok(if reshuffled { free.renaming } else { anchored.renaming })
}

/// The minimal machine over the `kept` inputs, in their order.
fn restricted(machine: &Mealy, inputs: &IndexSet<&String>, kept: &[&String]) -> Result<Mealy> {
    let columns: Vec<usize> = kept.iter().filter_map(|input| inputs.get_index_of(input)).collect();
    let table = machine
        .states()
        .flat_map(|state| columns.iter().map(move |&column| machine.row(state)[column]));
    Ok(Mealy::new(columns.len(), machine.initial(), table.collect())
        .map_err(Error::failed)?
        .minimised())
}

/// Needs memory only in proportion to the machines, however big their product is.
fn first_difference(a: &Mealy, b: &Mealy, renaming: &Renaming) -> Result<Option<Word>> {
    let rename = |&Transition { to, output }: &Transition| Transition {
        to,
        output: renaming.of(output).unwrap_or(Output::UNKNOWN),
    };
    let renamed = Mealy::new(a.input_count(), a.initial(), a.table().iter().map(rename).collect())
        .map_err(Error::failed)?;
    Ok(renamed.shortest_difference(b))
}

/// A breadth-first walk of the product that follows only the transitions on which both agree.
struct Walk {
    reached: Reached<(StateId, StateId), Letter>,
    /// For each group of differences, some of its shortest words and how many there are.
    groups: Vec<(Vec<Word>, u32)>,
    /// The pairs of outputs that were met and taken as the same, each with the pair of states and the input
    /// that first gave it.
    agreed: Vec<(Output, Output, usize, Letter)>,
    /// For each machine, where it first has an unknown transition.
    unknown: [Option<(usize, Letter)>; 2],
    complete: bool,
}

impl Walk {
    fn new(a: &Mealy, b: &Mealy, renaming: &Renaming, listed: usize) -> Self {
        let most_pairs = MAX_PAIRS.max(a.state_count() + 1);
        let mut reached = Reached::<_, Letter>::new((a.initial(), b.initial()), listed);
        let mut groups = IndexMap::<_, (Vec<usize>, u32), FxBuildHasher>::default();
        let (mut agreed, mut unknown) = (FxHashMap::default(), [None; 2]);
        let mut at = 0;
        while let Some(pair) = reached
            .pair(at)
            .filter(|_| reached.len() < most_pairs && groups.len() < MAX_DIFFERENCES)
        {
            for (input, (ours, theirs)) in a.inputs().zip(a.row(pair.0).iter().zip(b.row(pair.1))) {
                if !ours.is_known() || !theirs.is_known() {
                    for (first, step) in unknown.iter_mut().zip([ours, theirs]) {
                        *first = first.or((!step.is_known()).then_some((at, input)));
                    }
                    continue;
                } else if renaming.of(ours.output) != Some(theirs.output) {
                    let (sources, count) =
                        groups.entry((input, ours.output, theirs.output)).or_default();
                    if sources
                        .first()
                        .is_none_or(|&first| reached.depth(first) == reached.depth(at))
                    {
                        sources.extend((sources.len() < listed).then_some(at));
                        *count = count.saturating_add(reached.ways(at));
                    }
                    continue;
                }
                agreed.entry((ours.output, theirs.output)).or_insert((at, input));
                if (ours.to, theirs.to) != pair {
                    reached.add((ours.to, theirs.to), at, input);
                }
            }
            at += 1;
        }
        let agreed = agreed
            .into_iter()
            .map(|((ours, theirs), (at, input))| (ours, theirs, at, input))
            .collect();
        let mut walk =
            Self { complete: at == reached.len(), reached, groups: Vec::new(), agreed, unknown };
        for ((input, ..), (sources, count)) in groups {
            let words =
                sources.into_iter().flat_map(|at| walk.words(at, input)).take(listed).collect();
            walk.groups.push((words, count));
        }
        walk
    }

    /// The shortest words that end with `input` in the pair of states at this position.
    fn words(&self, at: usize, input: Letter) -> impl Iterator<Item = Word> {
        self.reached.paths(at).map(move |path| [path, vec![input]].concat())
    }
}
