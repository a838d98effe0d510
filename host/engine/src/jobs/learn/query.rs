//! One word, with what went over the wire.
//!
//! It talks to a session of its own, because a cached, retried or voted answer is not what its user wants to see.

use surmise_sdk::{Exchange, Result, Session};

use super::setup::Setup;
use crate::jobs::job::Assignment;
use crate::machine::{Answers, parse_word};
use surmise_text::typed_input;

/// A reset, a step or a whole word. Secrets are still in it.
pub struct Exchanged {
    pub title: String,
    pub exchange: Option<Exchange>,
    pub output: Option<String>,
}

/// Puts the word in `text` to the system, and hands over each exchange as it happens.
pub fn query(
    assignment: Assignment<'_>,
    text: &str,
    show: impl Fn(Exchanged) -> Result<()>,
) -> Result<()> {
    let (setup, symbols) = Setup::new(assignment, None)?;
    let word = setup.settings.limits.admit(parse_word(text, &symbols)?)?;
    let mut session = setup.oracle.component.open(0)?;
    // An exchange is shown even if its call failed: that is when it is most needed.
    let show = |title: &str, session: &dyn Session, result: Result<Option<String>>| {
        let output = result.clone().unwrap_or_default();
        show(Exchanged { title: title.into(), exchange: session.last_exchange(), output })?;
        result.map(drop)
    };
    if symbols.answers == Answers::WholeWord {
        let word = symbols.word_to_json(&word);
        let verdict = symbols.put(&word, &mut *session).map(|name| Some(name.into()));
        return show(&word.to_string(), &*session, verdict);
    }
    let reset = session.reset();
    show("(reset)", &*session, reset.map(|()| None))?;
    word.iter().try_for_each(|&input| {
        let output = symbols.send(input, &mut *session);
        show(&typed_input(&symbols.letter_to_json(input)), &*session, output.map(Some))
    })
}
