//! The `bdd` algebra: Boolean functions of named variables, as binary decision diagrams.

mod formula;
mod learner;

use biodivine_lib_bdd::{Bdd, BddNode, BddPointer, BddValuation, BddVariable, BddVariableSet};
use indexmap::{IndexMap, IndexSet};
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use surmise_sdk::automata::guards::GuardLearner;
use surmise_sdk::automata::{Algebra, Pick};
use surmise_sdk::{AlgebraPlugin, Context, Error, Result, Rng};

use crate::decision_tree::{self, best_cut};

const MOST_VARIABLES: usize = 1024;

/// Bit vectors: a letter is the list of the variables that are true, and a guard is a Boolean
/// function of them, such as `req & !ack`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("examples" = [{ "variables": ["req", "ack", "reset"] }]))]
pub(crate) struct Options {
    /// The variables' names. Guards are smallest when variables that belong together are listed together.
    variables: Vec<String>,
}

pub(crate) struct Bdds {
    names: IndexSet<String>,
    variables: BddVariableSet,
}

/// Where a node leads in a guard's JSON form: to a verdict, or to an earlier node in the list.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected true, false or the position of an earlier node")]
enum Branch {
    Verdict(bool),
    Node(usize),
}

impl Bdds {
    pub(crate) fn new(options: Options, _: &Context) -> Result<Self> {
        let count = options.variables.len();
        if !(1..=MOST_VARIABLES).contains(&count) {
            return Err(Error::invalid(format!(
                "there must be 1 to {MOST_VARIABLES} variables, not {count}"
            ))
            .at("variables"));
        }
        let mut names = IndexSet::new();
        for (index, name) in options.variables.into_iter().enumerate() {
            if let Some(twice) = names.replace(name) {
                return Err(Error::invalid(format!("variable {twice:?} is listed twice"))
                    .at(index)
                    .at("variables"));
            }
        }
        Ok(Self { names, variables: BddVariableSet::new_anonymous(count as u16) })
    }

    fn variable(&self, name: &str) -> Result<BddVariable, String> {
        self.names
            .get_index_of(name)
            .map(BddVariable::from_index)
            .ok_or_else(|| format!("{name:?} is not among the `variables`"))
    }

    fn decide(&self, variable: BddVariable, if_false: &Bdd, if_true: &Bdd) -> Bdd {
        Bdd::if_then_else(&self.variables.mk_var(variable), if_true, if_false)
    }

    fn constant(&self, verdict: bool) -> Bdd {
        if verdict { self.variables.mk_true() } else { self.variables.mk_false() }
    }

    /// Lists the nodes under `node` children first, so that equal functions give equal lists.
    fn list_nodes(
        &self,
        bdd: &Bdd,
        node: BddPointer,
        listed: &mut IndexMap<BddPointer, Value>,
    ) -> Branch {
        if let Some(known) =
            node.as_bool().map(Branch::Verdict).or(listed.get_index_of(&node).map(Branch::Node))
        {
            return known;
        }
        let [low, high] = [bdd.low_link_of(node), bdd.high_link_of(node)]
            .map(|child| self.list_nodes(bdd, child, listed));
        Branch::Node(
            listed.insert_full(node, json!([self.names[bdd.var_of(node).to_index()], low, high])).0,
        )
    }
}

impl AlgebraPlugin for Bdds {}

impl Algebra for Bdds {
    type Letter = BddValuation;
    type Predicate = Bdd;

    fn top(&self) -> Bdd {
        self.constant(true)
    }

    fn and(&self, a: &Bdd, b: &Bdd) -> Bdd {
        a.and(b)
    }

    fn or(&self, a: &Bdd, b: &Bdd) -> Bdd {
        a.or(b)
    }

    fn not(&self, bdd: &Bdd) -> Bdd {
        bdd.not()
    }

    fn contains(&self, bdd: &Bdd, letter: &BddValuation) -> bool {
        bdd.eval_in(letter)
    }

    fn singleton(&self, letter: &BddValuation) -> Bdd {
        letter.mk_bdd()
    }

    fn is_empty(&self, bdd: &Bdd) -> bool {
        bdd.is_false()
    }

    fn witness(&self, bdd: &Bdd, pick: Pick) -> Option<BddValuation> {
        let mut rng = match pick {
            Pick::Least => return bdd.first_valuation(),
            Pick::Greatest => return bdd.last_valuation(),
            Pick::Random(number) => Rng::seed_from_u64(number),
        };
        let mut letter = BddValuation::new(self.names.iter().map(|_| rng.random()).collect());
        let mut node = bdd.root_pointer();
        while !node.is_terminal() {
            let (variable, children) =
                (bdd.var_of(node), [bdd.low_link_of(node), bdd.high_link_of(node)]);
            if children[usize::from(letter[variable])].is_zero() {
                letter.flip_value(variable);
            }
            node = children[usize::from(letter[variable])];
        }
        node.is_one().then_some(letter)
    }

    fn letter_to_json(&self, letter: &BddValuation) -> Value {
        self.names
            .iter()
            .zip(letter.as_vector())
            .filter(|(_, set)| **set)
            .map(|(name, _)| name.as_str())
            .collect()
    }

    fn letter_from_json(&self, json: &Value) -> Result<BddValuation, String> {
        let mut letter = BddValuation::all_false(self.variables.num_vars());
        for name in Vec::<&str>::deserialize(json)
            .map_err(|_| format!("a letter is the list of its true variables, not {json}"))?
        {
            letter.set(self.variable(name)?);
        }
        Ok(letter)
    }

    fn predicate_to_json(&self, bdd: &Bdd) -> Value {
        let mut listed = IndexMap::new();
        match self.list_nodes(bdd, bdd.root_pointer(), &mut listed) {
            Branch::Verdict(verdict) => verdict.into(),
            Branch::Node(_) => listed.into_values().collect(),
        }
    }

    fn predicate_from_json(&self, json: &Value) -> Result<Bdd, String> {
        if let Some(verdict) = json.as_bool() {
            return Ok(self.constant(verdict));
        }
        let nodes = Vec::<(&str, Branch, Branch)>::deserialize(json).map_err(|cause| {
            format!(
                "expected true, false or a list of [variable, if false, if true] nodes: {cause}"
            )
        })?;
        if nodes.is_empty() {
            return Err("the list of nodes is empty".into());
        }
        let count = self.variables.num_vars();
        let mut built = vec![BddNode::mk_zero(count), BddNode::mk_one(count)];
        for (position, (name, low, high)) in nodes.into_iter().enumerate() {
            let variable = self.variable(name)?;
            let follow = |branch| match branch {
                Branch::Verdict(verdict) => Ok(BddPointer::from_bool(verdict)),
                Branch::Node(child) if child < position && built[child + 2].var > variable => {
                    Ok(BddPointer::from_index(child + 2))
                }
                Branch::Node(child) => Err(format!(
                    "node {position} leads to {child}, which is not an earlier node on a later variable"
                )),
            };
            built.push(BddNode::mk_node(variable, follow(low)?, follow(high)?));
        }
        // Any operation rebuilds the diagram without its repeated, idle and unreachable nodes.
        Ok(Bdd::from_nodes(&built)?.and(&self.top()))
    }

    fn describe(&self, bdd: &Bdd) -> String {
        formula::describe(self, bdd)
    }

    fn letters(&self, limit: usize) -> Option<Vec<BddValuation>> {
        let count = 1usize.checked_shl(self.names.len() as u32).filter(|&count| count <= limit)?;
        let letter = |bits: usize| {
            BddValuation::new(
                (0..self.names.len()).rev().map(|place| bits >> place & 1 == 1).collect(),
            )
        };
        Some((0..count).map(letter).collect())
    }

    fn partition(&self, groups: &[Vec<BddValuation>]) -> Result<Vec<Bdd>, String> {
        // A variable is proved to matter if flipping it alone changes a letter's group. Among
        // many variables, others fit the samples better by chance, so those come first.
        let group_of: FxHashMap<_, _> = decision_tree::samples::<Self>(groups).collect();
        let mut proved = self.variables.variables();
        proved.retain(|&variable| {
            group_of.iter().any(|(&letter, group)| {
                let mut flipped = letter.clone();
                flipped.flip_value(variable);
                group_of.get(&flipped).is_some_and(|other| other != group)
            })
        });
        decision_tree::partition(self, groups, |samples| {
            let best = |among| best_cut(samples, among, |&variable, letter| letter[variable]);
            let variable = best(proved.clone()).or_else(|_| best(self.variables.variables()))?;
            Ok(self.variables.mk_var(variable))
        })
    }

    fn guard_learner(&self) -> Box<dyn GuardLearner<Self>> {
        Box::<learner::DiagramLearner>::default()
    }
}
