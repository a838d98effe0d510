//! Regular expressions as shared trees, and their text.
//!
//! Invariant: a node's `length` is that of its text, so candidates are compared without printing.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::characters::CharSet;

/// How often something repeats. No `max` means no bound.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Count {
    pub min: usize,
    pub max: Option<usize>,
}

impl Count {
    pub(super) const ONCE: Self = Self::exactly(1);
    pub(super) const OPTIONAL: Self = Self { min: 0, max: Some(1) };
    pub(super) const STAR: Self = Self { min: 0, max: None };
    pub(super) const PLUS: Self = Self { min: 1, max: None };

    pub(super) const fn exactly(times: usize) -> Self {
        Self { min: times, max: Some(times) }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: self.max.zip(other.max).map(|(a, b)| a + b) }
    }

    /// The least count that allows all that either does.
    pub(super) fn hull(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.zip(other.max).map(|(a, b)| a.max(b)) }
    }

    /// Whether their hull allows nothing more than they do.
    pub(super) fn touches(self, other: Self) -> bool {
        let reaches = |a: Self, b: Self| a.max.is_none_or(|max| b.min <= max + 1);
        reaches(self, other) && reaches(other, self)
    }

    fn text(self) -> String {
        match (self.min, self.max) {
            (0, Some(1)) => "?".into(),
            (0, None) => "*".into(),
            (1, None) => "+".into(),
            (min, None) => format!("{{{min},}}"),
            (min, Some(max)) if min == max => format!("{{{min}}}"),
            (min, Some(max)) => format!("{{{min},{max}}}"),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Class(CharSet),
    /// With no parts, the empty word.
    Sequence(Vec<Expr>),
    Choice(Vec<Expr>),
    Repeat(Expr, Count),
}

#[derive(PartialEq, Eq)]
pub(super) struct Node {
    /// First, so that unequal nodes are told apart at once.
    hash: u64,
    pub kind: Kind,
    /// In bytes, which counts against characters that have to be written raw.
    pub length: usize,
    /// Of its groups.
    pub nesting: usize,
    /// Whether it matches the empty word.
    pub nullable: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Expr(Rc<Node>);

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Deref for Expr {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Kind {
    pub(super) fn children(&self) -> &[Expr] {
        match self {
            Self::Class(_) => &[],
            Self::Sequence(children) | Self::Choice(children) => children,
            Self::Repeat(body, _) => std::slice::from_ref(body),
        }
    }

    fn brackets(&self, child: &Expr) -> bool {
        match self {
            Self::Sequence(_) => matches!(child.kind, Self::Choice(_)),
            Self::Repeat(..) => !matches!(child.kind, Self::Class(_)),
            _ => false,
        }
    }

    /// How many copies to write in place of a count: `ss` and `www` read better than `w{3}`.
    fn copies(&self) -> Option<usize> {
        let Self::Repeat(body, count) = self else { return None };
        (body.length <= 2 && !self.brackets(body) && count.max == Some(count.min))
            .then_some(count.min)
            .filter(|copies| copies * body.length <= 4)
    }
}

impl Expr {
    /// The node as it is given, not simplified.
    pub(super) fn new(kind: Kind) -> Self {
        let children = kind.children();
        let bracketed = |child| usize::from(kind.brackets(child));
        let inside: usize = children.iter().map(|child| child.length + 2 * bracketed(child)).sum();
        let (length, nullable) = match &kind {
            Kind::Class(letters) => (letters.text().len(), false),
            Kind::Sequence(parts) => (inside, parts.iter().all(|part| part.nullable)),
            Kind::Choice(branches) => {
                (inside + branches.len() - 1, branches.iter().any(|branch| branch.nullable))
            }
            Kind::Repeat(body, count) => (
                kind.copies().map_or_else(|| inside + count.text().len(), |copies| copies * inside),
                body.nullable || count.min == 0,
            ),
        };
        let nesting =
            children.iter().map(|child| child.nesting + bracketed(child)).max().unwrap_or(0);
        Self(Rc::new(Node { hash: FxBuildHasher.hash_one(&kind), kind, length, nesting, nullable }))
    }

    pub(super) fn empty_word() -> Self {
        Self::new(Kind::Sequence(Vec::new()))
    }

    /// The expression as a sequence.
    pub(super) fn parts(&self) -> &[Self] {
        match &self.kind {
            Kind::Sequence(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// The expression as a repeat.
    pub(super) fn counted(&self) -> (&Self, Count) {
        match &self.kind {
            Kind::Repeat(body, count) => (body, *count),
            _ => (self, Count::ONCE),
        }
    }

    /// The least letter of the first class in its text.
    pub(super) fn initial(&self) -> Option<char> {
        match &self.kind {
            Kind::Class(letters) => letters.least(),
            other => other.children().first()?.initial(),
        }
    }

    pub(super) fn text(&self) -> String {
        let child = |child: &Self| match self.kind.brackets(child) {
            true => format!("({})", child.text()),
            false => child.text(),
        };
        match &self.kind {
            Kind::Class(letters) => letters.text(),
            Kind::Sequence(parts) => parts.iter().map(child).collect(),
            Kind::Choice(branches) => branches.iter().map(child).collect::<Vec<_>>().join("|"),
            Kind::Repeat(body, count) => match self.kind.copies() {
                Some(copies) => child(body).repeat(copies),
                None => child(body) + &count.text(),
            },
        }
    }
}
