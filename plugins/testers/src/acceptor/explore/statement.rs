//! What a pass shows, what it leaves open, and when that is too much.

use super::generators::{LETTERS, TOKENS};
use super::spread::{Size, Spread};
use crate::acceptor::chart::Chart;
use crate::acceptor::trial::one_verdict_warning;
use crate::counted;
use crate::scheduler::Coverage;

pub(super) struct Evidence<'a> {
    pub chart: &'a Chart<'a>,
    pub coverage: Coverage,
    pub spread: &'a Spread,
    /// How many letters of the spread were tried from every live state.
    pub swept: usize,
}

impl Evidence<'_> {
    pub(super) fn statement(&self) -> String {
        let Self { chart, coverage, .. } = self;
        let (repertoire, tokens) = (chart.repertoire, chart.repertoire.examples.tokens.len());
        let mut statement = coverage.extent("word");
        if chart.live.is_empty() {
            return statement;
        }
        let letters = coverage.finished(LETTERS).then(|| self.letters());
        let tokens = (tokens > 0 && coverage.finished(TOKENS)).then(|| counted(tokens, "token"));
        let tried: Vec<_> = letters.into_iter().chain(tokens).collect();
        if !tried.is_empty() {
            let tried = tried.join(" and ");
            let live = if repertoire.has_labels { "but a dead end" } else { "that can accept" };
            statement += &format!(", among them {tried} from every state {live}");
            if chart.repertoire.word_length.is_some() {
                statement += ", as far as they fit";
            }
        }
        if repertoire.is_text() {
            statement += "; a keyword that no example or token hints at would be missed";
        } else if !self.has_every_letter() {
            statement += "; a guard that holds only other letters would be missed";
        }
        statement
    }

    fn letters_tried(&self) -> usize {
        self.chart.repertoire.notable.len() + self.swept
    }

    fn has_every_letter(&self) -> bool {
        matches!(self.spread.size(), Size::Exactly(all) if all == self.letters_tried())
    }

    fn letters(&self) -> String {
        let tried = self.letters_tried();
        let percent = |all: usize| 100.0 * tried as f64 / all as f64;
        match self.spread.size() {
            _ if self.has_every_letter() => "every letter".into(),
            Size::Exactly(all) => {
                let share = (percent(all) * 10.0).floor() / 10.0;
                format!("{tried} of the {all} letters ({share}%)")
            }
            Size::MoreThan(some) => {
                let share = (percent(some) * 10.0).ceil() / 10.0;
                format!("{tried} of more than {some} letters (under {share}%)")
            }
            Size::Unknown => format!("{tried} letters of an alphabet too big to count"),
        }
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let doubt = one_verdict_warning(self.chart).or_else(|| self.lack_of_examples());
        doubt.into_iter().chain(self.coverage.warning()).collect()
    }

    /// Without a dead state, any word can be made into an accepted one, and examples add little.
    fn lack_of_examples(&self) -> Option<String> {
        let chart = self.chart;
        let has_dead_state = chart.live.len() < chart.states().len();
        let is_thin = chart.repertoire.is_text()
            && has_dead_state
            && chart.repertoire.examples.accept.is_empty();
        let key = if chart.repertoire.has_labels { "words" } else { "accept" };
        is_thin.then(|| {
 format!(            "the evidence is thin: with no accepted example, only forms close to the shortest words \
             were tried. List one word of each form under `{key}` in `[examples]`, and keywords \
             under `tokens`")
        })
    }
}
