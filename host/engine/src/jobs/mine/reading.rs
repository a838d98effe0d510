//! Reads a log, and applies its rules. What comes out has steps or whole words, and no raw messages.

use std::borrow::Cow;
use std::path::Path;

use indexmap::IndexMap;
use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::Value;
use surmise_data::log::{self, Event, LogFormat, RawLog, Session, Shape, ValueId};
use surmise_sdk::{Error, Result};
use surmise_text::count;

use super::rules::{Rule, apply, compile};
use super::settings::Log;

/// As in the oracles, it joins the outputs of several messages.
const SEPARATOR: &str = "+";

/// A name is a string, or else its JSON.
pub(super) fn name(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Into::into)
}

pub(super) fn read(path: &Path, settings: &Log) -> Result<RawLog> {
    let rules = settings.rules.iter().enumerate();
    let rules =
        rules.map(|(at, rule)| Rule::new(rule).map_err(|it| it.at(at).at("rules").at("log")));
    let rules = rules.collect::<Result<Vec<_>>>()?;
    let pattern = settings.trace_pattern.as_deref().map(compile).transpose();
    let pattern = pattern.map_err(|error| error.at("trace_pattern").at("log"))?;
    let mut flags = settings.reading.clone();
    if pattern.is_some() && flags.message_column.is_none() {
        flags.format.get_or_insert(LogFormat::Text);
    }
    let mut log = log::read(path, &flags)?;
    if let Some(pattern) = pattern {
        split(&mut log, &pattern)?;
    }
    if log.shape == Some(Shape::Messages) && !rules.iter().any(Rule::gives_input) {
        return Err(Error::invalid("the log has raw messages, and no rule makes an input of one")
            .in_file(path.display())
            .with_help(r#"under `[log]`, write `rules = [{ pattern = '^(\w+) -> (\d+)', input = "${1}", output = "${2}" }]`"#));
    } else if !rules.is_empty() {
        Mapper { rules: &rules, is_used: vec![false; rules.len()], known: FxHashMap::default() }
            .map(&mut log);
    }
    if log.shape == Some(Shape::Steps) {
        log.sessions.retain(|session| !session.events.is_empty());
    }
    match log.sessions.is_empty() {
        true => Err(Error::invalid(
            log.warnings
                .iter()
                .fold("the log has no events".into(), |all: String, it| all + "; " + it),
        )
        .in_file(path.display())),
        false => Ok(log),
    }
}

/// Sorts raw messages into the sessions that they name.
fn split(log: &mut RawLog, pattern: &Regex) -> Result<()> {
    if log.shape != Some(Shape::Messages) {
        let error = Error::invalid("`trace_pattern` is for raw text, and this log has columns");
        return Err(error.with_help("use `trace_column`").at("trace_pattern").at("log"));
    }
    let (mut sessions, mut strays) = (IndexMap::<_, Session>::new(), Strays::default());
    for whole in &log.sessions {
        for &event in &whole.events {
            let text = log.value(event.input).as_str().unwrap_or_default();
            let Some(groups) = pattern.captures(text) else {
                strays.add(log, whole, event);
                continue;
            };
            let name = groups.get(1).unwrap_or(groups.get_match()).as_str();
            let new = || Session {
                name: Some(name.into()),
                file: whole.file,
                line: event.line,
                ..Session::default()
            };
            sessions.entry((whole.file, name)).or_insert_with(new).events.push(event);
        }
    }
    log.sessions = sessions.into_values().collect();
    log.warnings.extend(strays.warning("in which `trace_pattern` finds no session"));
    Ok(())
}

/// Messages that are left out.
#[derive(Default)]
struct Strays {
    count: usize,
    first: Option<String>,
}

impl Strays {
    fn add(&mut self, log: &RawLog, session: &Session, event: Event) {
        self.count += 1;
        self.first.get_or_insert_with(|| log.place(session, event.line));
    }

    fn warning(self, why: &str) -> Option<String> {
        Some(format!("left out {} {why}; the first is {}", count(self.count, "line"), self.first?))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Input,
    Output,
    Either,
}

/// What a rule has made of a text.
#[derive(Clone, Copy)]
struct Mapped {
    input: Option<ValueId>,
    output: Option<ValueId>,
}

struct Mapper<'a> {
    rules: &'a [Rule],
    is_used: Vec<bool>,
    /// By the text and the input that it answers, since a log repeats itself.
    known: FxHashMap<(Side, ValueId, Option<ValueId>), Option<Mapped>>,
}

impl Mapper<'_> {
    fn map(mut self, log: &mut RawLog) {
        let (empty, mut sessions) = (log.text(""), std::mem::take(&mut log.sessions));
        let (mut unmatched, mut unasked) = (Strays::default(), Strays::default());
        for session in &mut sessions {
            // Replies to an input that was dropped go with it.
            let mut is_dropping = false;
            for event in std::mem::take(&mut session.events) {
                if log.shape != Some(Shape::Messages) {
                    let event = self.step(event, log);
                    session.events.extend((event.input != empty).then_some(event));
                    continue;
                }
                let latest = session.events.last().map(|it| it.input);
                match (
                    self.look_up(Side::Either, event.input, latest, log),
                    session.events.last_mut(),
                ) {
                    (None, _) => unmatched.add(log, session, event),
                    (Some(Mapped { input: Some(input), output }), _) => {
                        is_dropping = input == empty;
                        let output = output.or(Some(empty));
                        session.events.extend((!is_dropping).then_some(Event {
                            input,
                            output,
                            ..event
                        }));
                    }
                    (Some(Mapped { output, .. }), _) if is_dropping || output == Some(empty) => {}
                    (Some(Mapped { output, .. }), Some(asked)) if asked.output == Some(empty) => {
                        asked.output = output
                    }
                    (Some(Mapped { output, .. }), Some(asked)) => {
                        let both =
                            [asked.output, output].map(|it| name(log.value(it.unwrap_or(empty))));
                        asked.output = Some(log.text(&both.join(SEPARATOR)));
                    }
                    (Some(_), None) => unasked.add(log, session, event),
                }
            }
            let label = session
                .label
                .and_then(|label| self.look_up(Side::Output, label, None, log)?.output);
            session.label = label.or(session.label);
        }
        log.sessions = sessions;
        log.shape =
            log.shape.map(|shape| if shape == Shape::Messages { Shape::Steps } else { shape });
        log.warnings.extend(unmatched.warning("that no rule matches"));
        log.warnings.extend(unasked.warning("with an output before any input"));
        let idle =
            self.rules.iter().zip(self.is_used).enumerate().filter(|(_, (_, is_used))| !is_used);
        log.warnings
            .extend(idle.map(|(at, _)| format!("`rules[{at}]` was never the first to match")));
    }

    /// Text that no rule matches stays as it is.
    fn step(&mut self, event: Event, log: &mut RawLog) -> Event {
        let own = self.look_up(Side::Input, event.input, None, log);
        let input = own.and_then(|it| it.input).unwrap_or(event.input);
        let output = event.output.map(|output| {
            let given = own.and_then(|it| it.output);
            given
                .or_else(|| self.look_up(Side::Output, output, Some(input), log)?.output)
                .unwrap_or(output)
        });
        Event { input, output, ..event }
    }

    fn look_up(
        &mut self,
        side: Side,
        text: ValueId,
        latest: Option<ValueId>,
        log: &mut RawLog,
    ) -> Option<Mapped> {
        *self.known.entry((side, text, latest)).or_insert_with(|| {
            let eligible =
                |rule: &Rule| side == Side::Either || rule.gives_input() == (side == Side::Input);
            let latest = latest.map(|input| name(log.value(input)));
            let reading = apply(self.rules, eligible, &name(log.value(text)), latest.as_deref())?;
            self.is_used[reading.rule] = true;
            let [input, output] =
                [reading.input, reading.output].map(|it| it.map(|it| log.text(&it)));
            Some(Mapped { input, output })
        })
    }
}
