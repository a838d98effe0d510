use proptest::prelude::*;
use surmise_sdk::ErrorKind;

use super::*;

fn compile(pattern: &str) -> Result<Dfa> {
    Dfa::new(&Nfa::new(&[parse(pattern)?], |_, error| error)?)
}

const PIECES: &[&str] = &[
    "a",
    "b",
    "é",
    ".",
    "[^a]",
    r"\d",
    "[a-c]",
    r"\x{D7FF}",
    r"[\x{E000}-\x{10FFFF}]",
    "(?i:a)",
    "(?-u:[ab])",
    "^",
    "$",
    "(a|b)",
    "(ab|)",
    "(",
    ")",
    "|",
    "*",
    "+",
    "?",
    "{2}",
    "{1,2}",
    "{2,}",
    "[",
    "\\",
    r"\b",
    "(?=",
];

proptest! {
    #[test]
    fn any_jumble_of_syntax_is_refused_or_matches_as_the_regex_crate_does(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..7),
        words in prop::collection::vec("[abAé1\n\u{D7FF}\u{E000}]{0,4}", 40),
    ) {
        let pattern = pieces.concat();
        match compile(&pattern) {
            Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Invalid),
            Ok(dfa) => {
                let peer = ::regex::Regex::new(&format!(r"\A(?:{pattern})\z")).unwrap();
                for word in words {
                    prop_assert_eq!(dfa.matched[dfa.run(Dfa::START, &word)].is_some(), peer.is_match(&word), "{:?} on {:?}", pattern, word);
                }
            }
        }
    }

    #[test]
    fn the_first_of_several_patterns_that_matches_wins(
        patterns in prop::collection::vec(prop::collection::vec(prop::sample::select(&PIECES[..15]), 0..3), 1..5),
        words in prop::collection::vec("[abAé1]{0,2}", 40),
    ) {
        let patterns = Vec::from_iter(patterns.iter().map(|pieces| pieces.concat()));
        let trees = Vec::from_iter(patterns.iter().map(|pattern| parse(pattern).unwrap()));
        let dfa = Dfa::new(&Nfa::new(&trees, |_, error| error).unwrap()).unwrap();
        let peer = ::regex::RegexSet::new(patterns.iter().map(|it| format!(r"\A(?:{it})\z"))).unwrap();
        for word in words {
            prop_assert_eq!(dfa.matched[dfa.run(Dfa::START, &word)], peer.matches(&word).iter().next());
        }
    }
}

#[test]
fn a_negated_class_lacks_its_members_on_both_sides_of_the_surrogates() {
    for (pattern, expected) in [
        (r"[^a-\x{D7FF}\x{E000}-\x{F000}]", [true, false, false]),
        (r"(x|[^\x{E000}\x{D7FF}]+)", [true, false, false]),
        (r"[0[^\x{D7FF}\x{E000}]&&[^a]]", [true, false, false]),
        (r"[^[^\x{D7FF}\x{E000}]]", [false, true, true]),
        (r"[^\p{Cn}\p{Co}]", [true, false, false]),
        (r"\P{C}", [true, false, false]),
        (r"[^\x{D7FF}]", [true, false, true]),
    ] {
        let dfa = compile(pattern).unwrap();
        let accepts = |word| dfa.matched[dfa.run(Dfa::START, word)].is_some();
        assert_eq!(["0", "\u{D7FF}", "\u{E000}"].map(accepts), expected, "{pattern}");
    }
}

#[test]
fn refusals_name_their_cause() {
    let cases = [
        ("é(b".into(), "at character 2: unclosed group"),
        ("a(?=b)".into(), "look-around"),
        (r"\ba".into(), "look-around"),
        ("[ab]*a[ab]{30}".into(), "20000 states"),
        ("(a?){9000}".into(), "steps"),
        ("((a{1000}){1000}){1000}".into(), "parts"),
        ("(".repeat(300) + &")".repeat(300), "nested"),
        ("(".repeat(1_000_000), "bytes long"),
    ];
    for (pattern, cause) in cases {
        let error = compile(&pattern).err().expect(cause);
        assert!(error.message().contains(cause), "{error}");
    }
}
