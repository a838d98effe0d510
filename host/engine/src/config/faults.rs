//! Finds where a value breaks a JSON Schema of draft 2020-12.
//!
//! It knows the keywords that describe options. Any other, like a reference to another document or a
//! pattern that needs backtracking, refuses nothing: the component still reads its options itself.

use std::cmp::Ordering;

use serde_json::{Map, Number, Value};

/// References that go deeper than this lead round in a circle.
const MAX_DEPTH: usize = 200;

pub(super) struct Fault<'a> {
    /// The keys and indices that lead to the value.
    pub path: Vec<String>,
    pub value: &'a Value,
    pub kind: Kind<'a>,
}

pub(super) enum Kind<'a> {
    UnknownKey {
        key: &'a str,
        known: Vec<&'a str>,
    },
    MissingKey(&'a str),
    NotAmong(&'a [Value]),
    WrongType(&'a [Value]),
    /// Each alternative has these faults.
    NoAlternative(Vec<Vec<Fault<'a>>>),
    /// A predicate, to follow the value.
    Other(String),
}

pub(super) fn faults<'a>(schema: &'a Value, value: &'a Value) -> Vec<Fault<'a>> {
    Place { root: schema, path: Vec::new(), value, depth: 0 }.faults(schema)
}

/// Whether the value at `path` is at fault only for not being text, in the form that its tables have chosen.
pub(super) fn wants_text(faults: &[Fault<'_>], path: &[String]) -> bool {
    faults.iter().filter(|fault| path.starts_with(&fault.path)).any(|fault| match &fault.kind {
        Kind::WrongType(types) => fault.path == path && types.iter().any(|it| it == "string"),
        Kind::NoAlternative(each) => {
            // A form whose constant is not met is that of another `kind` or job.
            let is_other = |inner: &Fault<'_>| {
                matches!(inner.kind, Kind::NotAmong([_]))
                    && inner.path.len() == fault.path.len() + 1
            };
            each.iter().any(|faults| !faults.iter().any(is_other) && wants_text(faults, path))
        }
        _ => false,
    })
}

#[derive(Clone)]
struct Place<'a> {
    root: &'a Value,
    path: Vec<String>,
    value: &'a Value,
    depth: usize,
}

impl<'a> Place<'a> {
    fn inner(&self, key: impl ToString, value: &'a Value) -> Self {
        Self { path: [&self.path[..], &[key.to_string()]].concat(), value, depth: 0, ..*self }
    }

    fn fault(&self, kind: Kind<'a>) -> Fault<'a> {
        Fault { path: self.path.clone(), value: self.value, kind }
    }

    fn fits(&self, schema: &'a Value) -> bool {
        self.faults(schema).is_empty()
    }

    fn faults(&self, schema: &'a Value) -> Vec<Fault<'a>> {
        if *schema == false {
            return vec![self.fault(Kind::Other("is not allowed".into()))];
        } else if !schema.is_object() || self.depth == MAX_DEPTH {
            return Vec::new();
        }
        let here = Self { depth: self.depth + 1, ..self.clone() };
        let own = own_faults(schema, self.value).into_iter().chain(here.choice_faults(schema));
        let mut found: Vec<_> = own.map(|kind| self.fault(kind)).collect();
        found.extend(here.conjuncts(schema).into_iter().flat_map(|part| here.faults(part)));
        match self.value {
            Value::Array(items) => found.extend(here.item_faults(schema, items)),
            Value::Object(table) => found.extend(here.key_faults(schema, table)),
            _ => {}
        }
        found
    }

    /// The other schemas that the value must fit as well.
    fn conjuncts(&self, schema: &'a Value) -> Vec<&'a Value> {
        let target =
            schema["$ref"].as_str().and_then(|to| self.root.pointer(to.strip_prefix('#')?));
        let branch =
            schema.get("if").map(|test| &schema[if self.fits(test) { "then" } else { "else" }]);
        list(&schema["allOf"]).iter().chain(target).chain(branch).collect()
    }

    fn choice_faults(&self, schema: &'a Value) -> Vec<Kind<'a>> {
        let mut found = Vec::new();
        for keyword in ["anyOf", "oneOf"] {
            let each: Vec<_> = list(&schema[keyword]).iter().map(|it| self.faults(it)).collect();
            match each.iter().filter(|faults| faults.is_empty()).count() {
                0 if !each.is_empty() => found.push(Kind::NoAlternative(each)),
                2.. if keyword == "oneOf" => found.push(Kind::Other("fits several forms".into())),
                _ => {}
            }
        }
        let is_barred = schema.get("not").is_some_and(|barred| self.fits(barred));
        found.extend(is_barred.then(|| Kind::Other("is not allowed".into())));
        found
    }

    fn item_faults(&self, schema: &'a Value, items: &'a [Value]) -> Vec<Fault<'a>> {
        let first = list(&schema["prefixItems"]);
        let check = |(index, item)| {
            self.inner(index, item).faults(first.get(index).unwrap_or(&schema["items"]))
        };
        items.iter().enumerate().flat_map(check).collect()
    }

    fn key_faults(&self, schema: &'a Value, table: &'a Map<String, Value>) -> Vec<Fault<'a>> {
        let mut found = Vec::new();
        for (key, value) in table {
            let mut parts = schemas_of_key(schema, key);
            if parts.is_empty() {
                let unevaluated =
                    || schema.get("unevaluatedProperties").filter(|_| !self.describes(schema, key));
                parts.extend(schema.get("additionalProperties").or_else(unevaluated));
                if parts == [&Value::Bool(false)] {
                    let known = entries(&schema["properties"]).map(|(key, _)| key.as_str());
                    found.push(self.fault(Kind::UnknownKey { key, known: known.collect() }));
                    continue;
                }
            }
            found.extend(parts.into_iter().flat_map(|part| self.inner(key, value).faults(part)));
            let name = Value::from(key.as_str());
            if !(Place { value: &name, ..self.inner(key, value) }).fits(&schema["propertyNames"]) {
                found.push(self.fault(Kind::Other(format!("cannot have the key {name}"))));
            }
        }
        let required = list(&schema["required"]).iter().filter_map(Value::as_str);
        let missing = required.filter(|key| !table.contains_key(*key));
        found.extend(missing.map(|key| self.fault(Kind::MissingKey(key))));
        found
    }

    /// Whether one of the schema's parts that applies has a say about the key.
    fn describes(&self, schema: &'a Value, key: &str) -> bool {
        let here = Self { depth: self.depth + 1, ..self.clone() };
        let choices = ["anyOf", "oneOf"].into_iter().flat_map(|keyword| list(&schema[keyword]));
        let mut parts = choices
            .chain(schema.get("if"))
            .filter(|part| here.fits(part))
            .chain(here.conjuncts(schema));
        self.depth < MAX_DEPTH
            && parts.any(|part| {
                !schemas_of_key(part, key).is_empty()
                    || ["additionalProperties", "unevaluatedProperties"]
                        .iter()
                        .any(|it| part.get(it).is_some())
                    || here.describes(part, key)
            })
    }
}

/// The faults that need no other schema.
fn own_faults<'a>(schema: &'a Value, value: &Value) -> Vec<Kind<'a>> {
    let mut found = Vec::new();
    let types =
        schema.get("type").map(|it| it.as_array().map_or(std::slice::from_ref(it), |all| all));
    found
        .extend(types.filter(|all| !all.iter().any(|it| has_type(value, it))).map(Kind::WrongType));
    let choices = [schema.get("const").map(std::slice::from_ref), schema.get("enum").map(list)];
    let unmet = choices.into_iter().flatten().filter(|all| !all.iter().any(|it| equal(it, value)));
    found.extend(unmet.map(Kind::NotAmong));

    let mut complaints = Vec::new();
    let size = match value {
        Value::Number(number) => {
            for (keyword, is_past, words) in [
                ("minimum", Ordering::is_lt as fn(_) -> _, "less than the minimum"),
                ("maximum", Ordering::is_gt, "greater than the maximum"),
                ("exclusiveMinimum", Ordering::is_le, "less than or equal to the minimum"),
                ("exclusiveMaximum", Ordering::is_ge, "greater than or equal to the maximum"),
            ] {
                let bound = schema[keyword].as_number().filter(|it| is_past(compare(number, it)));
                complaints.extend(bound.map(|bound| format!("is {words} of {bound}")));
            }
            // A fraction's multiples are a matter of rounding.
            let is_off = |step: &u64| {
                *step > 0 && number.as_i128().is_none_or(|it| it % i128::from(*step) != 0)
            };
            let step = schema["multipleOf"].as_u64().filter(|_| !number.is_f64()).filter(is_off);
            complaints.extend(step.map(|step| format!("is not a multiple of {step}")));
            None
        }
        Value::String(text) => {
            let pattern = schema["pattern"].as_str().filter(|it| matches(it, text) == Some(false));
            complaints.extend(pattern.map(|pattern| format!("does not match {pattern:?}")));
            Some(("Length", text.chars().count(), "character"))
        }
        Value::Array(items) => {
            let mut seen = rustc_hash::FxHashSet::default();
            let repeats = schema["uniqueItems"] == true && !items.iter().all(|it| seen.insert(it));
            complaints.extend(repeats.then(|| "has an item twice".into()));
            Some(("Items", items.len(), "item"))
        }
        Value::Object(table) => Some(("Properties", table.len(), "key")),
        _ => None,
    };
    if let Some((keyword, size, noun)) = size {
        for (end, past, words) in
            [("min", Ordering::Less, "less"), ("max", Ordering::Greater, "more")]
        {
            let bound = schema[format!("{end}{keyword}")].as_u64();
            let bound = bound.filter(|bound| (size as u64).cmp(bound) == past);
            complaints.extend(
                bound.map(|it| format!("has {words} than {}", surmise_text::count(it, noun))),
            );
        }
    }
    found.extend(complaints.into_iter().map(Kind::Other));
    found
}

fn schemas_of_key<'a>(schema: &'a Value, key: &str) -> Vec<&'a Value> {
    let patterns = entries(&schema["patternProperties"]);
    let matching = patterns.filter(|(pattern, _)| matches(pattern, key) != Some(false));
    schema["properties"].get(key).into_iter().chain(matching.map(|(_, part)| part)).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn matches(pattern: &str, text: &str) -> Option<bool> {
    Some(regex::Regex::new(pattern).ok()?.is_match(text))
}

fn has_type(value: &Value, name: &Value) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(_) => {
            name == "number"
                || name == "integer" && value.as_f64().is_some_and(|it| it.fract() == 0.0)
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

fn equal(a: &Value, b: &Value) -> bool {
    a.as_number().zip(b.as_number()).map_or_else(|| a == b, |(a, b)| compare(a, b).is_eq())
}

/// Exact for integers, which a float would round.
fn compare(a: &Number, b: &Number) -> Ordering {
    match a.as_i128().zip(b.as_i128()) {
        Some((a, b)) => a.cmp(&b),
        None => a.as_f64().partial_cmp(&b.as_f64()).unwrap_or(Ordering::Equal),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};
    use serde_json::json;

    use super::*;

    fn keyed(inner: BoxedStrategy<Value>, most: usize) -> impl Strategy<Value = Value> {
        prop::collection::vec((select(&["a", "b", "ab"][..]), inner), 0..=most)
            .prop_map(Value::from_iter)
    }

    fn values() -> BoxedStrategy<Value> {
        let leaves = json!([null, true, 0, 1, 2, -3, 1.5, u64::MAX, "", "a", "ab", "é"]);
        let nest = |inner: BoxedStrategy<Value>| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                keyed(inner, 3)
            ]
        };
        select(list(&leaves).to_vec()).prop_recursive(2, 8, 3, nest).boxed()
    }

    fn schemas() -> impl Strategy<Value = Value> {
        let simple = json!([
            ["type", "integer"],
            ["type", ["string", "null"]],
            ["type", "object"],
            ["type", "array"],
            ["type", "number"],
            ["const", 1],
            ["enum", ["a", 2, null]],
            ["minimum", 1],
            ["maximum", 1.5],
            ["maximum", u64::MAX - 1],
            ["exclusiveMinimum", 0],
            ["exclusiveMaximum", 2],
            ["minLength", 2],
            ["maxLength", 1],
            ["pattern", "^a$"],
            ["minItems", 1],
            ["maxItems", 1],
            ["uniqueItems", true],
            ["required", ["a"]],
            ["minProperties", 1],
            ["maxProperties", 1],
            ["additionalProperties", false],
            ["unevaluatedProperties", false],
            ["$ref", "#/$defs/pair"],
        ]);
        let object = |pairs: Vec<Value>| {
            Value::from_iter(pairs.iter().map(|it| (it[0].as_str().unwrap(), it[1].clone())))
        };
        let simple = subsequence(list(&simple).to_vec(), 0..3);
        simple.clone().prop_map(object).prop_recursive(3, 12, 3, move |inner| {
            let single =
                ["items", "additionalProperties", "propertyNames", "not", "if", "then", "else"];
            let several = ["anyOf", "oneOf", "allOf", "prefixItems"];
            let nested = prop_oneof![
                (select(single.to_vec()), inner.clone()).prop_map(|it| json!(it)),
                (select(several.to_vec()), prop::collection::vec(inner.clone(), 1..3))
                    .prop_map(|it| json!(it)),
                (select(vec!["properties", "patternProperties"]), keyed(inner, 2))
                    .prop_map(|it| json!(it)),
            ];
            (simple.clone(), prop::collection::vec(nested, 1..3))
                .prop_map(move |(a, b)| object([a, b].concat()))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 600, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_accepts_what_a_full_validator_does(mut schema in schemas(), values in prop::collection::vec(values(), 20)) {
            schema["$defs"] = json!({ "pair": { "maxItems": 2, "properties": { "b": { "$ref": "#/$defs/pair" } } } });
            let peer = jsonschema::validator_for(&schema).unwrap();
            for value in &values {
                prop_assert_eq!(faults(&schema, value).is_empty(), peer.is_valid(value), "{} on {}", schema, value);
            }
        }
    }

    #[test]
    fn a_circle_of_references_ends() {
        assert!(faults(&json!({ "$ref": "#" }), &json!(1)).is_empty());
    }
}
