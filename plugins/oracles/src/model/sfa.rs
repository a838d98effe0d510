//! Simulates a symbolic automaton, or a labeller.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use surmise_sdk::automata::saved::{SavedLabeller, SavedSfa};
use surmise_sdk::automata::sfa::Translation;
use surmise_sdk::{
    Algebra, AlgebraConfig, Context, Description, DynAlgebra, Error, Guard, Oracle, Pick, Result,
    Session, Sfa, StateId, WhiteBox,
};

use super::blame_file;

#[derive(Clone)]
struct Simulated {
    saved: Arc<SavedSfa>,
    /// The model's own algebra. The pipeline's is another instance, and may be of another kind.
    algebra: DynAlgebra,
    sfa: Arc<Sfa<Guard>>,
    /// Each state's label, if it is a labeller.
    labels: Option<Arc<[String]>>,
    file: String,
}

pub(super) fn build(
    saved: SavedSfa,
    labels: Option<Arc<[String]>>,
    path: &Path,
    context: &Context,
) -> Result<Box<dyn Oracle>> {
    let file = path.display().to_string();
    let algebra = context
        .algebra(&AlgebraConfig(saved.algebra.clone()))
        .map_err(|error| blame_file(&error, "algebra", &file))?;
    let sfa = saved.load(&algebra).map_err(|cause| Error::invalid(cause).in_file(&file))?;
    Ok(Box::new(Simulated { saved: Arc::new(saved), algebra, sfa: Arc::new(sfa), labels, file }))
}

impl Simulated {
    /// The model over `algebra`, whose letters must be some or all of its own. States keep their numbers.
    fn over(&self, algebra: &DynAlgebra) -> Result<Sfa<Guard>> {
        let refuse = |cause| {
            Error::invalid(format!(
                "the model in {} does not fit the pipeline's algebra: {cause}",
                self.file
            ))
            .with_help("leave out `[algebra]` to use the model's own")
        };
        // Queries go to the model's own algebra, which must be able to read them.
        for letter in [Pick::Least, Pick::Greatest]
            .into_iter()
            .filter_map(|pick| algebra.witness(&algebra.top(), pick))
        {
            self.algebra.letter_from_json(&algebra.letter_to_json(&letter)).map_err(refuse)?;
        }
        if algebra.config() == self.algebra.config() {
            return self.saved.load(algebra).map_err(refuse);
        }
        let moved =
            Translation::new(&self.algebra, algebra).translate(&self.sfa).ok_or_else(|| {
                refuse(
                    "its guards have another form, and the alphabet is neither small nor ordered"
                        .into(),
                )
            })?;
        moved.check(algebra).map_err(refuse)?;
        Ok(moved)
    }

    /// The state that the word leads to.
    fn run(&self, word: &Value) -> Result<StateId> {
        // The pipeline's algebra may write as a string what the model's writes as a list.
        let spelled = word.as_str().map(|text| text.chars().map(String::from).collect::<Value>());
        let word = self.algebra.word_from_json(spelled.as_ref().unwrap_or(word));
        let word = word.map_err(|cause| Error::invalid(cause).in_file(&self.file))?;
        let step = |state, letter| self.sfa.step(&self.algebra, state, letter);
        let end = word.iter().try_fold(self.sfa.initial, step);
        end.ok_or_else(|| {
            Error::failed("the model's algebra puts a letter in none of a state's guards")
        })
    }

    fn labels(&self) -> Result<&[String]> {
        self.labels.as_deref().ok_or_else(|| Error::failed("the model is not a labeller"))
    }
}

impl Oracle for Simulated {
    fn describe(&self) -> Description {
        let mut description = Description::acceptor(self.file.as_str());
        description.has_labels = self.labels.is_some();
        description.algebra = Some(self.saved.algebra.clone());
        (description.white_box, description.deterministic, description.copies) = (true, true, None);
        description
    }

    fn open(&self, _worker: usize) -> Result<Box<dyn Session>> {
        Ok(Box::new(self.clone()))
    }

    fn check_algebra(&self, algebra: &DynAlgebra) -> Result<()> {
        self.over(algebra).map(drop)
    }

    fn model(&self, algebra: Option<&DynAlgebra>) -> Result<WhiteBox> {
        self.over(algebra.unwrap_or(&self.algebra)).map(WhiteBox::Sfa)
    }

    fn saved_model(&self, algebra: Option<&DynAlgebra>) -> Result<Value> {
        let algebra = algebra.unwrap_or(&self.algebra);
        let outline = SavedSfa::new(&self.over(algebra)?, algebra, algebra.config(), Vec::new());
        Ok(json!(SavedLabeller::new(outline, self.labels()?.iter().cloned())))
    }
}

impl Session for Simulated {
    fn accepts(&mut self, word: &Value) -> Result<bool> {
        Ok(self.sfa.states[self.run(word)?.index()].accepting)
    }

    fn label(&mut self, word: &Value) -> Result<String> {
        Ok(self.labels()?[self.run(word)?.index()].clone())
    }
}
