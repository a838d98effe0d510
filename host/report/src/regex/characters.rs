//! Sets of characters, and their spelling in the syntax that Rust's `regex`, Python and PCRE share.
//!
//! Invariant: ranges are sorted, and no two overlap or touch. U+D7FF touches U+E000, since the
//! surrogates are not characters; Rust's `regex` misreads a negated class that parts them.

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct CharSet(Vec<(char, char)>);

pub(super) fn after(letter: char) -> Option<char> {
    (letter..=char::MAX).nth(1)
}

pub(super) fn before(letter: char) -> Option<char> {
    ('\0'..letter).next_back()
}

impl FromIterator<(char, char)> for CharSet {
    fn from_iter<I: IntoIterator<Item = (char, char)>>(ranges: I) -> Self {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = after(kept.1).is_none_or(|beyond| next.0 <= beyond);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }
}

impl CharSet {
    pub(super) fn ranges(&self) -> impl Iterator<Item = (char, char)> {
        self.0.iter().copied()
    }

    pub(super) fn least(&self) -> Option<char> {
        self.0.first().map(|range| range.0)
    }

    pub(super) fn contains(&self, letter: char) -> bool {
        let at = self.0.partition_point(|range| range.1 < letter);
        self.0.get(at).is_some_and(|range| range.0 <= letter)
    }

    pub(super) fn union(&self, other: &Self) -> Self {
        self.ranges().chain(other.ranges()).collect()
    }

    pub(super) fn without(&self, other: &Self) -> Self {
        self.complement().union(other).complement()
    }

    /// Within all of Unicode, which is what a negated class means whatever the model's alphabet.
    fn complement(&self) -> Self {
        let mut gaps = Vec::new();
        let mut start = Some('\0');
        for (low, high) in self.ranges() {
            gaps.extend(start.zip(before(low)));
            start = after(high);
        }
        gaps.extend(start.map(|start| (start, char::MAX)));
        Self(gaps)
    }

    /// The shortest spelling, as one atom. The engines disagree on `\d`, `\w` and `\s`, but not on
    /// what one of those and its opposite hold together.
    pub(super) fn text(&self) -> String {
        let others = self.complement();
        match (&self.0[..], &others.0[..]) {
            ([], _) => r"[^\s\S]".into(),
            (_, []) => r"[\s\S]".into(),
            (_, [('\n', '\n')]) => ".".into(),
            (&[(low, high)], _) if low == high => spell(low, r"\.+*?()|[]{}^$"),
            _ => {
                let spellings =
                    [format!("[{}]", self.members()), format!("[^{}]", others.members())];
                spellings.into_iter().min_by_key(String::len).unwrap_or_default()
            }
        }
    }

    /// No character is written twice, so `&&`, `~~` and `[:a:]` cannot arise.
    fn members(&self) -> String {
        const SPECIAL: &str = r"\[]^-";
        let mut text = String::new();
        for (low, high) in self.ranges() {
            text += &spell(low, SPECIAL);
            if high != low {
                text += if after(low) == Some(high) { "" } else { "-" };
                text += &spell(high, SPECIAL);
            }
        }
        text
    }
}

/// Past U+00FF there is no shared escape: Python lacks `\x{…}`, and PCRE lacks `\u`.
fn spell(letter: char, special: &str) -> String {
    match letter {
        _ if special.contains(letter) => format!("\\{letter}"),
        '\t' | '\n' | '\r' => letter.escape_default().to_string(),
        '\0'..='\x1F' | '\x7F'..='\u{A0}' | '\u{AD}' => format!("\\x{:02X}", u32::from(letter)),
        _ => letter.into(),
    }
}
