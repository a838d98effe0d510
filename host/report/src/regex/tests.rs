use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use regex::Regex;
use serde_json::{Value, json};
use surmise_sdk::automata::saved::SavedSfa;

use super::characters::CharSet;
use super::expression::{Count, Expr, Kind};
use super::factoring::Factoring;
use super::polish::folded;
use super::regex;
use super::repeats::{repeat, sequence};

/// Characters that mean something in a pattern, or lie at an edge of Unicode.
const AWKWARD: &str = "\0\t\n\r !#$&()*+,-.:=?[\\]^ab{|}~\x7F\u{A0}é\u{D7FF}\u{E000}\u{10FFFF}";

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!("^(?:{pattern})$")).unwrap()
}

fn words(letters: &[char], longest: usize) -> Vec<String> {
    let mut words = vec![String::new()];
    for at in 0.. {
        let word = words[at].clone();
        if word.chars().count() == longest {
            break;
        }
        words.extend(letters.iter().map(|letter| format!("{word}{letter}")));
    }
    words
}

/// Each state is its verdict and a target for each letter.
fn model(letters: &[char], states: &[(bool, Vec<usize>)]) -> SavedSfa {
    let state = |(accepting, targets): &(bool, Vec<usize>)| {
        let edge = |(letter, to)| json!({ "guard": { "in": [letter] }, "to": to });
        let transitions: Value = letters.iter().zip(targets).map(edge).collect();
        json!({ "accepting": accepting, "transitions": transitions })
    };
    let algebra = json!({ "kind": "equality", "domain": "char", "values": letters });
    let states: Value = states.iter().map(state).collect();
    serde_json::from_value(json!({ "initial": 0, "algebra": algebra, "states": states })).unwrap()
}

#[test]
fn the_regex_of_a_random_model_matches_what_it_accepts() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let awkward: Vec<char> = AWKWARD.chars().collect();
    for _ in 0..120 {
        // The last is outside the alphabet.
        let tried: Vec<char> = awkward.sample(&mut random, 4).copied().collect();
        let (letters, sink) = (&tried[..3], random.random_range(1..=5));
        let mut state = |_| {
            let mut target = |_| random.random_range(0..sink + 2).min(sink);
            let targets = letters.iter().map(&mut target).collect();
            (random.random_bool(0.5), targets)
        };
        let mut states: Vec<(bool, Vec<usize>)> = (0..sink).map(&mut state).collect();
        states.push((false, vec![sink; 3]));

        let pattern = regex(&model(letters, &states)).unwrap();
        assert!(pattern.lines().eq([pattern.trim()]), "{pattern:?}");
        let matcher = whole(&pattern);
        for word in words(&tried, 5) {
            let end = word.chars().try_fold(0, |state, letter| {
                Some(states[state].1[letters.iter().position(|&known| known == letter)?])
            });
            let accepted = end.is_some_and(|end| states[end].0);
            assert_eq!(matcher.is_match(&word), accepted, "{pattern} on {word:?}: {states:?}");
        }
    }
}

/// A pattern as plain text, and as the rules simplify it.
fn random_pattern(depth: u32, random: &mut ChaCha8Rng, rules: &mut Factoring) -> (String, Expr) {
    if depth == 0 {
        let (low, high) = *[('a', 'a'), ('b', 'b'), ('a', 'b')].choose(random).unwrap();
        let class = Kind::Class(CharSet::from_iter([(low, high)]));
        return (format!("[{low}-{high}]"), Expr::new(class));
    }
    let [(a, x), (b, y)] = [depth - 1, random.random_range(0..depth)]
        .map(|depth| random_pattern(depth, random, rules));
    match random.random_range(0..7) {
        0 => (format!("{a}{b}"), sequence([&x, &y])),
        1 => (format!("{b}{a}{b}{a}"), sequence([&y, &x, &y, &x])),
        2 => (format!("({a}|{b})"), rules.either(&x, &y)),
        3 => (format!("({a}|{a}{b})"), rules.either(&x, &sequence([&x, &y]))),
        4 => (format!("({b}{a}|{a})"), rules.either(&sequence([&y, &x]), &x)),
        _ => {
            let min = random.random_range(0..3);
            let max = random.random_bool(0.7).then(|| min + random.random_range(0..3));
            let most = max.map(|max: usize| max.to_string()).unwrap_or_default();
            (format!("({a}){{{min},{most}}}"), repeat(&x, Count { min, max }))
        }
    }
}

/// The last check of a large export may run out of steps, so the rules must be right by themselves.
#[test]
fn rules_keep_the_language_and_know_the_length() {
    let (mut random, words) = (ChaCha8Rng::seed_from_u64(2), words(&['a', 'b'], 7));
    for _ in 0..400 {
        let mut rules = Factoring::new(usize::MAX);
        let (plain, expr) = random_pattern(3, &mut random, &mut rules);
        let expr = folded(&expr, &mut rules);
        let text = expr.text();
        assert_eq!(expr.length, text.len(), "{text}");
        let (theirs, ours) = (whole(&plain), whole(&text));
        for word in &words {
            assert_eq!(ours.is_match(word), theirs.is_match(word), "{plain} as {text} on {word:?}");
        }
    }
}

#[test]
fn a_class_is_spelled_with_just_its_members() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let awkward: Vec<char> = AWKWARD.chars().collect();
    for _ in 0..500 {
        let ranges: Vec<(char, char)> = (0..random.random_range(0..5))
            .map(|_| [(); 2].map(|()| *awkward.choose(&mut random).unwrap()))
            .map(|[a, b]| (a.min(b), a.max(b)))
            .collect();
        let text = CharSet::from_iter(ranges.iter().copied()).text();
        let matcher = whole(&text);
        for &letter in &awkward {
            let member = ranges.iter().any(|&(low, high)| (low..=high).contains(&letter));
            assert_eq!(matcher.is_match(&letter.to_string()), member, "{text} on {letter:?}");
        }
    }
}
