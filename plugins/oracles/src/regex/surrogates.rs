//! Mends the one negation that `regex-syntax` gets wrong.
//!
//! U+D7FF and U+E000 are neighbours, since the surrogates between them are not characters. Where one
//! range of a class ends at the first and another starts at the second, the crate sees a gap, and
//! its complement holds them both. A range across the gap adds no character, and joins the two.

use regex_syntax::ast::{
    Ast, ClassBracketed, ClassSet, ClassSetItem, ClassSetRange, ClassSetUnion, Literal, LiteralKind,
};
use regex_syntax::hir::translate::Translator;
use regex_syntax::hir::{Class, HirKind};

const BEFORE: char = '\u{D7FF}';
const AFTER: char = '\u{E000}';

/// The parser has limited the depth.
pub(super) fn bridge(ast: &mut Ast, pattern: &str) {
    match ast {
        Ast::ClassBracketed(class) => bridge_class(class, pattern),
        Ast::Repetition(repetition) => bridge(&mut repetition.ast, pattern),
        Ast::Group(group) => bridge(&mut group.ast, pattern),
        Ast::Alternation(choice) => choice.asts.iter_mut().for_each(|ast| bridge(ast, pattern)),
        Ast::Concat(parts) => parts.asts.iter_mut().for_each(|ast| bridge(ast, pattern)),
        _ => {}
    }
}

fn bridge_class(class: &mut ClassBracketed, pattern: &str) {
    bridge_set(&mut class.kind, pattern);
    if !class.negated {
        return;
    }
    let members = ClassBracketed { negated: false, ..class.clone() };
    if has_gap(&members, pattern) {
        let span = class.span;
        let [start, end] =
            [BEFORE, AFTER].map(|c| Literal { span, kind: LiteralKind::Verbatim, c });
        let items = vec![
            ClassSetItem::Bracketed(Box::new(members)),
            ClassSetItem::Range(ClassSetRange { span, start, end }),
        ];
        class.kind = ClassSet::union(ClassSetUnion { span, items });
    }
}

fn bridge_set(set: &mut ClassSet, pattern: &str) {
    match set {
        ClassSet::Item(item) => bridge_item(item, pattern),
        ClassSet::BinaryOp(operation) => {
            bridge_set(&mut operation.lhs, pattern);
            bridge_set(&mut operation.rhs, pattern);
        }
    }
}

fn bridge_item(item: &mut ClassSetItem, pattern: &str) {
    match item {
        ClassSetItem::Bracketed(class) => bridge_class(class, pattern),
        ClassSetItem::Union(union) => {
            union.items.iter_mut().for_each(|item| bridge_item(item, pattern));
        }
        _ => {}
    }
}

fn has_gap(class: &ClassBracketed, pattern: &str) -> bool {
    // An error is reported when the whole pattern is translated.
    let Ok(hir) = Translator::new().translate(pattern, &Ast::class_bracketed(class.clone())) else {
        return false;
    };
    let HirKind::Class(Class::Unicode(set)) = hir.kind() else { return false };
    set.ranges().windows(2).any(|pair| (pair[0].end(), pair[1].start()) == (BEFORE, AFTER))
}
