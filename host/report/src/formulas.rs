//! A tree's formulas as text, for `monitor` or for RTAMT.

use serde_json::json;
use surmise_engine::model::{Scope, StlModel, Windows, clauses};
use surmise_sdk::stl::host::RtamtWriter;
use surmise_sdk::stl::{Formula, Term};
use surmise_sdk::{Error, Result};

/// The positive label's formula, or each label's under a comment.
pub(crate) fn formulas(model: &StlModel, is_for_rtamt: bool) -> Result<String> {
    let mut formulas = model.formulas();
    if formulas.is_empty() {
        return Err(Error::invalid("a forest has no single formula")
            .with_help("learn one tree, or export the forest to `json` or `html`"));
    }
    if let Some(class) = model.positive {
        formulas = vec![formulas.swap_remove(class)];
        let label = formulas[0].0;
        match model.scope {
            Scope::Windows(Windows { length, .. }) => tracing::warn!(
                "this formula holds on one window of {} that the model labels `{label}`, so `monitor` judges only a \
                 recording's start; use `eval`, or `monitor --series` for the window that starts at each sample",
                model.vocabulary().time(length)
            ),
            _ => tracing::info!("this formula holds on the traces that the model labels `{label}`"),
        }
    }
    let section = |(label, formula): &(&str, Formula)| {
        let heading = model.positive.is_none().then(|| format!("// {}\n", json!(label)));
        let text =
            if is_for_rtamt { for_rtamt(model, formula)? } else { for_monitor(model, formula) };
        Ok(heading.unwrap_or_default() + &text + "\n")
    };
    let text = formulas.iter().map(section).collect::<Result<_>>()?;
    if is_for_rtamt {
        advise_on_rtamt(model);
    }
    Ok(text)
}

fn for_monitor(model: &StlModel, formula: &Formula) -> String {
    let mut text = formula.to_text(model.vocabulary());
    if model.scope == Scope::Samples && matches!(formula, Formula::And(_)) {
        text = Vec::from_iter(clauses(formula).iter().map(|it| it.to_text(model.vocabulary())))
            .join("\nand ");
    }
    String::from_iter(model.derived.definitions(&text).into_iter().map(|it| it + ";\n")) + &text
}

/// Each variable that is not a measured signal is defined in a comment.
fn for_rtamt(model: &StlModel, formula: &Formula) -> Result<String> {
    let (vocabulary, writer) = (model.vocabulary(), RtamtWriter::new(model.vocabulary()));
    let text = writer.write(formula);
    if text.contains(",inf]") {
        return Err(Error::invalid("RTAMT has no window that starts later and never ends"));
    }
    let names = vocabulary.rtamt_names();
    let derived = model.derived.used_by(&formula.to_text(vocabulary)).into_iter();
    let variables =
        derived.map(|(at, term)| (names[at].clone(), term.clone())).chain(writer.variables());
    let define =
        |(name, term): (String, Term)| format!("// {name} = {}\n", term.to_text(vocabulary));
    let definitions = String::from_iter(variables.map(define));
    if !definitions.is_empty() {
        tracing::info!("RTAMT must be given the values of each variable that a comment defines");
    }
    Ok(definitions + &text)
}

fn advise_on_rtamt(model: &StlModel) {
    // RTAMT divides the bounds by the period exactly, and few floats are exact decimals.
    let period = match model.vocabulary().step {
        step if step.fract() == 0.0 => step.to_string(),
        step => format!("Fraction('{step}')"),
    };
    tracing::info!("give RTAMT the model's step with `set_sampling_period({period})`");
    let names = model.vocabulary().signals.iter().zip(model.vocabulary().rtamt_names());
    for (signal, variable) in names.filter(|(signal, variable)| *signal != variable) {
        tracing::warn!(
            "RTAMT does not allow the name `{signal}`, so that signal is written `{variable}`"
        );
    }
}
