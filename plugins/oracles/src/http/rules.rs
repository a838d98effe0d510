//! What is made of a reply: captures, and an output.

use surmise_sdk::{Error, Result};

use super::options::{self, Status, Statuses};
use super::source::{Evidence, Source};
use crate::pattern::Pattern;
use crate::rules::{self, Input, Subject};
use crate::variables::{Values, Variable, Variables, Watch};

const WHOLE: &str = "(.*)";

pub(super) struct Rule {
    /// Three digits each, or `x` for any. Empty for any status.
    statuses: Vec<String>,
    source: Source,
    rule: rules::Rule,
    /// On whether any reply has its `header` or `json`, unless only some statuses need to.
    watch: Option<Watch>,
}

#[derive(Clone)]
pub(super) struct Capture {
    variable: Variable,
    watch: Watch,
    source: Source,
    pattern: Option<Pattern>,
}

impl Status {
    pub(super) fn text(&self) -> String {
        match self {
            Self::Code(code) => code.to_string(),
            Self::Class(text) => text.clone(),
        }
    }
}

impl Rule {
    pub(super) fn new(
        index: usize,
        rule: &options::Rule,
        names: &[&str],
        variables: &mut Variables,
    ) -> Result<Self> {
        let statuses = match &rule.status {
            None => &[][..],
            Some(Statuses::One(status)) => std::slice::from_ref(status),
            Some(Statuses::Several(statuses)) => statuses,
        };
        let statuses = Vec::from_iter(statuses.iter().map(|it| it.text().to_lowercase()));
        let is_status =
            |it: &str| it.len() == 3 && it.chars().all(|it| it == 'x' || it.is_ascii_digit());
        if let Some(status) = statuses.iter().find(|status| !is_status(status)) {
            let error = Error::invalid(format!("`{status}` is not a status"));
            return Err(error.with_help(r#"write `404`, `"4xx"` or `[401, 403]`"#).at("status"));
        }
        let source = match Source::new(&rule.place, &None)? {
            Source::Body if rule.pattern.is_none() => Source::Nothing,
            source => source,
        };
        let options::Rule { output, capture, inputs, .. } = rule;
        let pattern = rule.pattern.as_deref();
        let pattern = pattern.unwrap_or(if matches!(source, Source::Nothing) { "" } else { WHOLE });
        let written = rules::Written { index, pattern, output, capture, inputs, has_status: true };
        let place =
            rule.place.json.as_ref().or(rule.place.header.as_ref()).filter(|_| statuses.is_empty());
        let watch = place.map(|place| variables.watches.add(format!(
            "`rules[{index}]` never found `{place}` in a reply, so the model may lack what it tells apart; check it with `surmise query`"
        )));
        Ok(Self { statuses, source, watch, rule: rules::Rule::new(&written, names, variables)? })
    }

    /// Captures and returns the output, if all of its conditions hold.
    pub(super) fn apply(
        &self,
        input: Option<Input>,
        evidence: &Evidence<'_>,
        values: &mut Values,
    ) -> Result<Option<String>> {
        let status = &evidence.response.status;
        let fits =
            |wanted: &String| wanted.chars().zip(status.chars()).all(|(a, b)| a == b || a == 'x');
        if !self.statuses.is_empty() && !self.statuses.iter().any(fits) {
            return Ok(None);
        }
        let texts = evidence.texts(&self.source)?;
        if let Some(watch) = self.watch.filter(|_| !texts.is_empty()) {
            values.variables().watches.note_match(watch);
        }
        let Some(text) = texts.iter().find(|text| self.rule.matches(input, text)) else {
            return Ok(None);
        };
        let subject = Subject { text, is_html: evidence.is_markup(&self.source), status };
        Ok(self.rule.apply(subject, values).map(|draft| draft.finish(values)))
    }
}

impl Capture {
    pub(super) fn new(
        name: &str,
        capture: &options::Capture,
        place: &str,
        variables: &mut Variables,
    ) -> Result<Self> {
        let (variable, watch) = variables.capture(name, place)?;
        let pattern = Pattern::optional(&capture.pattern, "pattern")?;
        Ok(Self { variable, watch, source: Source::new(&capture.place, &capture.cookie)?, pattern })
    }

    pub(super) fn apply(&self, evidence: &Evidence<'_>, values: &mut Values) -> Result<()> {
        let texts = evidence.texts(&self.source)?;
        let found = texts.iter().find_map(|text| match &self.pattern {
            None => {
                Some(&text[..]).filter(|it| !it.is_empty() || !matches!(self.source, Source::Body))
            }
            Some(pattern) => {
                let groups = pattern.captures(text)?;
                groups.get(usize::from(groups.len() > 1)).map(|group| group.as_bytes())
            }
        });
        if let Some(found) = found {
            let subject =
                Subject { is_html: evidence.is_markup(&self.source), ..Subject::default() };
            let value = subject.admit(found, self.variable, values);
            values.set(self.variable, value, self.watch);
        }
        Ok(())
    }
}
