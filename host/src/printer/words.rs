//! Words and runs, for the terminal.

use serde_json::Value;
use surmise_text::typed_input;

/// Inputs as `query` and `eval` take them, or any other word as JSON.
pub(super) fn word(word: &Value) -> String {
    let Some(inputs) = word.as_array().filter(|it| {
        !it.is_empty() && it.iter().all(|it| it.is_string() || it["input"].is_string())
    }) else {
        return word.to_string();
    };
    let inputs = Vec::from_iter(inputs.iter().map(name));
    inputs.join(if inputs.iter().any(|input| input.contains(' ')) { ", " } else { " " })
}

pub(super) fn name(symbol: &Value) -> String {
    Some(typed_input(symbol)).filter(|text| !text.is_empty()).unwrap_or_else(|| "\"\"".into())
}

/// A line for each step: its number, its input and its output.
pub(super) fn steps(word: &Value, outputs: &Value) -> Vec<String> {
    let [inputs, outputs] = [word, outputs].map(|it| it.as_array().map_or(&[][..], Vec::as_slice));
    let width = inputs.iter().map(|input| name(input).chars().count()).max().unwrap_or(0).min(60);
    let line = |(number, (input, output))| {
        format!("{number:>6}  {:<width$}  -> {}", name(input), name(output))
    };
    (1..).zip(inputs.iter().zip(outputs)).map(line).collect()
}
