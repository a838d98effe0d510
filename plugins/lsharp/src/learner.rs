//! L#'s main loop: the paper's rules, with priors and twins as sources of words worth asking.

use surmise_sdk::{Context, Error, Hypothesis, Learner, Letter, Query, Result, Task, Teacher};

use crate::Options;
use crate::advice::Advice;
use crate::consistency::Consistency;
use crate::prior::Prior;
use crate::rules::Rules;
use crate::twins::Twins;

pub(crate) struct LSharp {
    rules: Rules,
    consistency: Consistency,
    priors: Vec<Prior>,
    twins: Twins,
}

impl LSharp {
    pub(crate) fn new(options: Options, task: &Task, context: &Context) -> Result<Self> {
        Ok(Self {
            rules: Rules::new(options, task, context)?,
            consistency: Consistency::default(),
            priors: task.priors.iter().filter(|it| !Advice::suits(it)).map(Prior::new).collect(),
            twins: Twins::default(),
        })
    }
}

impl Learner for LSharp {
    fn conjecture(&mut self, teacher: &mut dyn Teacher) -> Result<Hypothesis> {
        let Self { rules, consistency, priors, twins } = self;
        loop {
            let size = rules.seen.size();
            priors.iter_mut().try_for_each(|prior| prior.rebuild(rules, teacher))?;
            rules.identify_frontier(teacher)?;
            twins.follow(rules, teacher)?;
            if rules.seen.size() == size
                && !consistency.restore(rules, teacher)?
                && !rules.take_advice(teacher)?
            {
                break;
            }
        }
        if rules.may_be_complete() {
            // No tester will run, so nothing else would expose a glitch.
            rules.confirmations.of_everything(&rules.seen.tree, teacher)?;
        }
        rules.conjecture()
    }

    fn refine(&mut self, counterexample: &[Letter], teacher: &mut dyn Teacher) -> Result<()> {
        self.rules.seen.tree.ask(Query::new(counterexample), teacher)?;
        self.rules.guessing.counterexamples += 1;
        self.consistency.remember(counterexample, &self.rules.seen);
        if self.rules.process_counterexample(counterexample, teacher)? {
            return Ok(());
        }
        Err(Error::failed("the tester's counterexample is a word that the hypothesis gets right"))
    }

    fn assumption(&self) -> Option<String> {
        let presumes = self.rules.guessing.presumes_fatal(&self.rules.seen.basis);
        presumes.then(|| "nothing follows a fatal reply".into())
    }

    fn best_guess(&mut self) -> Option<Hypothesis> {
        self.rules.best_guess()
    }
}
