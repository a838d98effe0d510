//! Splits a formula's text into tokens, one at a time.

use std::ops::Range;

use crate::{Function, Operator, ParseError, Relation, Statistic};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    Number(f64),
    Name(String),
    Constant(bool),
    Relation(Relation),
    Operator(Operator),
    Function(Function),
    /// An operation that is written as a function.
    Call(Operator),
    Statistic(Statistic),
    Not,
    And,
    Or,
    Implies,
    Eventually,
    Always,
    Until,
    Previous,
    StrongPrevious,
    Once,
    Historically,
    Since,
    Next,
    StrongNext,
    Unless,
    Rise,
    Fall,
    Iff,
    Xor,
    Punctuation(char),
    End,
}

/// Longer symbols stand before their prefixes.
const SYMBOLS: &[(&str, Token)] = &[
    ("<->", Token::Iff),
    ("!==", Token::Relation(Relation::NotEqual)),
    ("!=", Token::Relation(Relation::NotEqual)),
    ("==", Token::Relation(Relation::Equal)),
    ("<=", Token::Relation(Relation::LessOrEqual)),
    (">=", Token::Relation(Relation::GreaterOrEqual)),
    ("<", Token::Relation(Relation::Less)),
    (">", Token::Relation(Relation::Greater)),
    ("->", Token::Implies),
    ("&&", Token::And),
    ("&", Token::And),
    ("||", Token::Or),
    ("|", Token::Or),
    ("!", Token::Not),
    ("+", Token::Operator(Operator::Add)),
    ("-", Token::Operator(Operator::Subtract)),
    ("*", Token::Operator(Operator::Multiply)),
    ("/", Token::Operator(Operator::Divide)),
];

pub(crate) fn keyword(word: &str) -> Option<Token> {
    Some(match word {
        "true" | "TRUE" => Token::Constant(true),
        "false" | "FALSE" => Token::Constant(false),
        "abs" => Token::Function(Function::Abs),
        "sqrt" => Token::Function(Function::Sqrt),
        "exp" => Token::Function(Function::Exp),
        "pow" => Token::Call(Operator::Power),
        "not" => Token::Not,
        "and" => Token::And,
        "or" => Token::Or,
        "implies" => Token::Implies,
        "eventually" | "F" => Token::Eventually,
        "always" | "G" => Token::Always,
        "until" | "U" => Token::Until,
        _ => return None,
    })
}

// The words below are read as names, since a signal may have one. The parser decides which is meant.

pub(crate) fn prefix_word(word: &str) -> Option<Token> {
    Some(match word {
        "prev" | "Y" => Token::Previous,
        "s_prev" | "sY" => Token::StrongPrevious,
        "next" | "X" => Token::Next,
        "s_next" | "sX" => Token::StrongNext,
        "once" | "O" => Token::Once,
        "historically" | "H" => Token::Historically,
        _ => return None,
    })
}

pub(crate) fn infix_word(word: &str) -> Option<Token> {
    Some(match word {
        "since" | "S" => Token::Since,
        "unless" | "W" => Token::Unless,
        "iff" => Token::Iff,
        "xor" => Token::Xor,
        _ => return None,
    })
}

pub(crate) fn function_word(word: &str) -> Option<Token> {
    Some(match word {
        "rise" => Token::Rise,
        "fall" => Token::Fall,
        "min" => Token::Call(Operator::Min),
        "max" => Token::Call(Operator::Max),
        "mean" => Token::Statistic(Statistic::Mean),
        "spread" => Token::Statistic(Statistic::Spread),
        "change" => Token::Statistic(Statistic::Change),
        // The parser fills in the percentage.
        "percentile" => Token::Statistic(Statistic::Percentile(0)),
        _ => return None,
    })
}

/// The text with a space for each byte of its comments, so that places in it stay the same.
pub(crate) fn without_comments(text: &str) -> Result<String, ParseError> {
    let mut kept = String::with_capacity(text.len());
    while let Some(found) = text[kept.len()..].find(['"', '/']) {
        let start = kept.len() + found;
        let rest = &text[start..];
        kept += &text[kept.len()..start];
        if rest.starts_with("//") {
            kept += &" ".repeat(rest.find(['\r', '\n']).unwrap_or(rest.len()));
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let unclosed = || ParseError::new(start..start + 2, "this comment has no closing `*/`");
            kept += &" ".repeat(comment.find("*/").ok_or_else(unclosed)? + 4);
        } else {
            kept += &text[token(text, start)?.1];
        }
    }
    kept += &text[kept.len()..];
    Ok(kept)
}

/// The length of the unquoted name that `text` starts with.
pub(crate) fn name_length(text: &str) -> usize {
    if !text.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c)) {
        return 0;
    }
    text.find(|c: char| !(c.is_alphanumeric() || "_$.".contains(c))).unwrap_or(text.len())
}

/// The first token at or after byte `from`, and where it stands.
pub(crate) fn token(text: &str, from: usize) -> Result<(Token, Range<usize>), ParseError> {
    let rest = text[from..].trim_start();
    let start = text.len() - rest.len();
    let error = |length, message: &str| ParseError::new(start..start + length, message);
    let (token, length) = match rest.chars().next() {
        None => (Token::End, 0),
        Some(c @ ('(' | ')' | '[' | ']' | ',' | ':' | ';' | '@')) => (Token::Punctuation(c), 1),
        Some('0'..='9' | '.') => {
            let length = number_length(rest);
            let number = rest[..length].replace('_', "").parse();
            (Token::Number(number.map_err(|_| error(length, "this is not a number"))?), length)
        }
        Some('"') => {
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter();
            let name = strings.next().and_then(Result::ok);
            let name = name
                .ok_or_else(|| error(1, "this quoted name is not closed, or has a bad escape"))?;
            (Token::Name(name), strings.byte_offset())
        }
        Some(_) if name_length(rest) > 0 => {
            let word = &rest[..name_length(rest)];
            (keyword(word).unwrap_or_else(|| Token::Name(word.into())), word.len())
        }
        Some(other) => match SYMBOLS.iter().find(|(symbol, _)| rest.starts_with(symbol)) {
            Some((symbol, token)) => (token.clone(), symbol.len()),
            None if other == '=' => return Err(error(1, "equality is written `==`")),
            None => {
                return Err(error(other.len_utf8(), &format!("unexpected character {other:?}")));
            }
        },
    };
    Ok((token, start..start + length))
}

fn number_length(text: &str) -> usize {
    let digits_end = |from: usize| {
        from + text[from..]
            .bytes()
            .take_while(|byte| byte.is_ascii_digit() || b"._".contains(byte))
            .count()
    };
    let mantissa = digits_end(0);
    match text.as_bytes()[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits_end(mantissa + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_end(mantissa + 2),
        _ => mantissa,
    }
}

/// The names in a formula's text, up to its first error.
#[doc(hidden)]
pub fn names_in(text: &str) -> Vec<String> {
    let (mut names, mut from) = (Vec::new(), 0);
    while let Ok((token, span)) = token(text, from) {
        match token {
            Token::End => break,
            Token::Name(name) if name != "inf" => names.push(name),
            _ => {}
        }
        from = span.end;
    }
    names
}
