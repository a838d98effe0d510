//! Warnings of training data that would mislead a model.

use std::collections::BTreeMap;

use surmise_sdk::stl::Signature;

use super::items::Item;

/// The starts of words that name a verdict.
const VERDICTS: [&str; 12] = [
    "abnormal",
    "anomal",
    "attack",
    "changepoint",
    "class",
    "defect",
    "fail",
    "fault",
    "label",
    "outlier",
    "target",
    "broken",
];
/// Interpolation gives a code a few other values.
const MOSTLY: f64 = 0.9;
const LARGEST_CODE: f64 = 100.0;

/// A model would read the answer off them.
pub(super) fn labels_in_disguise(signals: &[String], items: &[Item]) -> Vec<String> {
    let warning = |(signal, name): (usize, &String)| {
        let values = || items.iter().flat_map(|item| item.example.trace.signal(signal));
        let is_code = |largest: f64| {
            let codes = values().filter(|it| it.abs() <= largest && it.fract() == 0.0);
            codes.count() as f64 >= MOSTLY * values().count() as f64
        };
        let lower = name.to_lowercase();
        let mut words = lower.split(|letter: char| !letter.is_alphabetic());
        let is_verdict = words.any(|word| VERDICTS.iter().any(|start| word.starts_with(start)));
        (is_verdict && is_code(LARGEST_CODE) || is_code(1.0) && gives_away(signal, items)).then(|| {
            format!(
                "the signal `{name}` looks like a label, which a model would simply read off; if it is one, list it \
                 under `ignore`, or make it the `label_column` and set `window`"
            )
        })
    };
    signals.iter().enumerate().filter_map(warning).collect()
}

/// Whether it is never raised under one label, and nearly always under each other.
fn gives_away(signal: usize, items: &[Item]) -> bool {
    let mut raised = BTreeMap::<&str, (f64, f64)>::new();
    for item in items {
        let (raised, all) = raised.entry(item.label()).or_default();
        *raised += f64::from(item.example.trace.signal(signal).iter().any(|&it| it != 0.0));
        *all += 1.0;
    }
    let never = raised.values().filter(|(raised, _)| *raised == 0.0).count();
    let always = raised.values().filter(|(raised, all)| *raised >= MOSTLY * all).count();
    // A lone signal is all that there is to learn from.
    let is_alone = items[0].example.trace.values().len() == items[0].example.trace.samples();
    never == 1 && always > 0 && never + always == raised.len() && !is_alone
}

/// Readings such as -9999, which would stretch an envelope until nothing leaves it.
pub(super) fn wild_readings(signature: &Signature, items: &[Item]) -> Vec<String> {
    /// One is wild if it lies this many ranges beyond all but the outer readings: the last two, and one in so many.
    const RANGES: f64 = 5.0;
    const ONE_IN: usize = 200;
    let warning = |(signal, name): (usize, &String)| {
        let mut values =
            Vec::from_iter(items.iter().flat_map(|it| it.example.trace.signal(signal)).copied());
        let (outer, last) = (2 + values.len() / ONE_IN, values.len() - 1);
        let [low, high] =
            [outer, last - outer].map(|at| *values.select_nth_unstable_by(at, f64::total_cmp).1);
        let is_wild =
            |value: &f64| (value - high).max(low - value) > RANGES * (high - low) && low < high;
        items.iter().find_map(|Item { example, start, .. }| {
            let own = example.trace.signal(signal);
            let at = own.iter().position(is_wild)?;
            let (value, time) = (own[at], example.origin.describe(signature.time(start + at)));
            Some(format!(
                "`{name}` is {value} at time {time} in `{}`, far from its other readings, and its bounds will allow \
                 as much; if that reading is not healthy, empty its cell",
                example.name
            ))
        })
    };
    signature.signals.iter().enumerate().filter_map(warning).collect()
}
