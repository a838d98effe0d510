//! A request's body. Each value is encoded for its place, so that it stays a value.

use indexmap::IndexMap;
use serde_json::Value;
use surmise_sdk::{Error, Result};

use super::options::{self, Field};
use crate::readable::{json_escaped, percent_encoded};
use crate::variables::{Piece, Template, Values, Variable, Variables};

const FORM: &str = "application/x-www-form-urlencoded";

#[derive(Clone)]
pub(super) enum Body {
    Json(Json),
    Form(Fields),
    Text(Template, Escape),
}

#[derive(Clone)]
pub(super) enum Json {
    Fixed(Value),
    Text(Template),
    /// A number, unless a capture has made it something else.
    Number(Template),
    /// An argument, in its own JSON form.
    Argument(Variable),
    List(Vec<Json>),
    Table(Vec<(Template, Json)>),
}

#[derive(Clone, Default)]
pub(super) struct Fields(Vec<(Template, Template)>);

#[derive(Clone, Copy)]
pub(super) enum Escape {
    None,
    Json,
    Form,
    Markup,
}

impl Body {
    pub(super) fn new(
        request: &options::Request,
        content_type: &str,
        variables: &Variables,
    ) -> Result<Option<Self>> {
        Ok(Some(match (&request.json, &request.form, &request.body) {
            (None, None, None) => return Ok(None),
            (Some(json), None, None) => {
                Self::Json(Json::new(json, variables).map_err(|error| error.at("json"))?)
            }
            (None, Some(form), None) => {
                Self::Form(Fields::new(form, variables).map_err(|error| error.at("form"))?)
            }
            (None, None, Some(text)) => Self::Text(
                Template::new(text, variables).map_err(|error| error.at("body"))?,
                Escape::of(content_type),
            ),
            _ => return Err(Error::invalid("a request has only one of `json`, `form` and `body`")),
        }))
    }

    pub(super) fn content_type(&self) -> Option<&'static str> {
        match self {
            Self::Json(_) => Some("application/json"),
            Self::Form(_) => Some(FORM),
            Self::Text(..) => None,
        }
    }

    pub(super) fn fill(&self, values: &Values) -> Vec<u8> {
        match self {
            Self::Json(json) => json.fill(values).into(),
            Self::Form(fields) => fields.fill(values).into(),
            Self::Text(text, escape) => text.fill_with(values, |value| escape.apply(value)),
        }
    }
}

impl Json {
    fn new(json: &Value, variables: &Variables) -> Result<Self> {
        Ok(match json {
            Value::String(text) => {
                let text = Template::new(text, variables)?;
                match text.pieces() {
                    [Piece::Value(only)] if variables.is_number(*only) => Self::Number(text),
                    [Piece::Value(only)] if variables.is_argument(*only) => Self::Argument(*only),
                    _ => Self::Text(text),
                }
            }
            Value::Array(items) => {
                Self::List(crate::settings::each(items, |_, item| Self::new(item, variables))?)
            }
            Value::Object(table) => {
                let entry =
                    |key, item| Ok((Template::new(key, variables)?, Self::new(item, variables)?));
                let entries = table
                    .iter()
                    .map(|(key, item)| entry(key, item).map_err(|it: Error| it.at(key)));
                Self::Table(entries.collect::<Result<_>>()?)
            }
            _ => Self::Fixed(json.clone()),
        })
    }

    /// As text, so that a number keeps all its digits.
    fn fill(&self, values: &Values) -> String {
        let text =
            |template: &Template| String::from_utf8_lossy(&template.fill(values)).into_owned();
        let string = |template| Value::from(text(template)).to_string();
        match self {
            Self::Fixed(value) => value.to_string(),
            Self::Argument(argument) => values.argument(*argument).to_string(),
            Self::Number(template) if text(template).parse::<serde_json::Number>().is_ok() => {
                text(template)
            }
            Self::Text(template) | Self::Number(template) => string(template),
            Self::List(items) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|it| it.fill(values))).join(","))
            }
            Self::Table(entries) => {
                let entries = entries
                    .iter()
                    .map(|(key, item)| format!("{}:{}", string(key), item.fill(values)));
                format!("{{{}}}", Vec::from_iter(entries).join(","))
            }
        }
    }
}

impl Fields {
    pub(super) fn new(table: &IndexMap<String, Field>, variables: &Variables) -> Result<Self> {
        let mut fields = Vec::new();
        for (name, field) in table {
            let template =
                |text: &str| Template::new(text, variables).map_err(|error| error.at(name));
            let texts = match field {
                Field::Text(text) => vec![text.clone()],
                Field::Number(number) => vec![number.to_string()],
                Field::Truth(truth) => vec![truth.to_string()],
                Field::List(texts) => texts.clone(),
            };
            for text in texts {
                fields.push((template(name)?, template(&text)?));
            }
        }
        Ok(Self(fields))
    }

    pub(super) fn fill(&self, values: &Values) -> String {
        let encoded = |template: &Template| percent_encoded(&template.fill(values));
        let pairs =
            self.0.iter().map(|(name, value)| format!("{}={}", encoded(name), encoded(value)));
        Vec::from_iter(pairs).join("&")
    }
}

impl Escape {
    fn of(content_type: &str) -> Self {
        let media = content_type.split(';').next().unwrap_or_default().trim().to_lowercase();
        match media {
            _ if media == FORM => Self::Form,
            _ if media.ends_with("json") => Self::Json,
            _ if media.ends_with("xml") || media.ends_with("html") => Self::Markup,
            _ => Self::None,
        }
    }

    fn apply(self, value: &[u8]) -> Vec<u8> {
        let text = String::from_utf8_lossy(value);
        match self {
            Self::None => value.into(),
            Self::Json => json_escaped(&text).into(),
            Self::Form => percent_encoded(value).into(),
            Self::Markup => html_escape::encode_quoted_attribute(&text).as_bytes().into(),
        }
    }
}
