//! A formula as a list of nodes, each of which runs once for each sample.

use super::degree::{Degree, Source};
use super::node::{Arrival, Comparison, Join, Moments, Node, Operands, Wire};
use super::windows::{Since, Until};
use crate::host::Specification;
use crate::logic::{Logic, TOP};
use crate::moving::Moving;
use crate::{Formula, Term, Window};

/// What is wanted of a formula.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    pub logic: Logic,
    /// Only its value at the first sample.
    pub is_single: bool,
}

pub(super) struct Network<'a, S> {
    pub specification: &'a Specification,
    pub comparisons: Vec<&'a Formula>,
    nodes: Vec<Node<S>>,
    /// The values that each node gave in the last run.
    wires: Vec<Vec<Degree<S>>>,
}

impl<'a, S: Source> Network<'a, S> {
    pub(super) fn new(specification: &'a Specification) -> Self {
        Self { specification, comparisons: Vec::new(), nodes: Vec::new(), wires: Vec::new() }
    }

    pub(super) fn run(&mut self, arrival: Arrival) {
        for (wire, node) in self.nodes.iter_mut().enumerate() {
            let (before, rest) = self.wires.split_at_mut(wire);
            rest[0].clear();
            node.run(arrival, before, &mut rest[0]);
        }
    }

    pub(super) fn given(&self, wire: Wire) -> &[Degree<S>] {
        &self.wires[wire]
    }

    pub(super) fn held(&self) -> usize {
        self.nodes.iter().map(Node::held).sum()
    }

    fn add(&mut self, node: Node<S>) -> Wire {
        self.nodes.push(node);
        self.wires.push(Vec::new());
        self.nodes.len() - 1
    }

    pub(super) fn compile(&mut self, formula: &'a Formula, demand: Demand) -> Wire {
        let is_connective = matches!(
            formula,
            Formula::Not(_) | Formula::Implies(..) | Formula::Iff(..) | Formula::Xor(..)
        ) || matches!(formula, Formula::And(parts) | Formula::Or(parts) if !parts.is_empty());
        let of_operands = Demand { is_single: demand.is_single && is_connective, ..demand };
        let operands = formula.operands().into_iter();
        let operands = Vec::from_iter(operands.map(|it| self.compile(it, of_operands)));
        let wire = self.operator(formula, &operands, demand);
        if demand.is_single && !is_connective {
            return self.add(Node::First { of: wire, is_done: false });
        }
        wire
    }

    fn operator(&mut self, formula: &'a Formula, operands: &[Wire], demand: Demand) -> Wire {
        let logic = demand.logic;
        // No arm reads an operand that its operator lacks.
        let [first, second] = [0, 1].map(|at| operands.get(at).copied().unwrap_or_default());
        match formula {
            Formula::Constant(value) => self.add(Node::Number(if *value { TOP } else { -TOP })),
            Formula::Compare(left, relation, right) => {
                let comparison =
                    Comparison { index: self.comparisons.len(), relation: *relation, logic };
                self.comparisons.push(formula);
                if let (Term::Signal(signal), Term::Number(number)) = (left, right) {
                    return self.add(Node::Threshold(*signal, comparison, *number));
                }
                let operands = Operands::new(self.term(left), self.term(right));
                self.add(Node::Compare(operands, comparison, Moments::default()))
            }
            Formula::Not(_) => self.not(first),
            Formula::And(_) => self.chain(operands, Join::And, TOP),
            Formula::Or(_) => self.chain(operands, Join::Or, -TOP),
            Formula::Implies(..) => {
                let failed = self.not(first);
                self.join(failed, Join::OrElse, second)
            }
            Formula::Iff(..) => self.join(first, Join::Iff(logic), second),
            Formula::Xor(..) => {
                let same = self.join(first, Join::Iff(logic), second);
                self.not(same)
            }
            Formula::Eventually(window, _) => self.until(None, *window, first, demand),
            Formula::Always(window, _) => self.always(*window, first, demand),
            Formula::Until(_, window, _) => self.until(Some(first), *window, second, demand),
            Formula::Unless(_, window, _) => {
                let reached = self.until(Some(first), *window, second, demand);
                let throughout = self.always(Window { start: 0, ..*window }, first, demand);
                self.join(reached, Join::OrElse, throughout)
            }
            Formula::Once(window, _) => self.since(None, *window, first),
            Formula::Historically(window, _) => {
                let failed = self.not(first);
                let failed = self.since(None, *window, failed);
                self.not(failed)
            }
            Formula::Since(_, window, _) => self.since(Some(first), *window, second),
            Formula::Previous(_) => self.previous(first, TOP),
            Formula::StrongPrevious(_) => self.previous(first, -TOP),
            Formula::Next(_) => self.next(first, TOP),
            Formula::StrongNext(_) => self.next(first, -TOP),
            Formula::Rise(_) | Formula::Fall(_) => {
                let failed = self.not(first);
                let is_rise = matches!(formula, Formula::Rise(_));
                let (now, before) = if is_rise { (first, failed) } else { (failed, first) };
                let before = self.previous(before, TOP);
                self.join(now, Join::And, before)
            }
        }
    }

    fn term(&mut self, term: &'a Term) -> Wire {
        let node = match term {
            Term::Number(number) => Node::Number(*number),
            Term::Signal(signal) => Node::Signal(*signal),
            Term::Apply(function, inner) => Node::Apply(self.term(inner), *function),
            Term::Combine(left, operator, right) => {
                let operands = Operands::new(self.term(left), self.term(right));
                Node::Join(operands, Join::Arithmetic(*operator))
            }
            Term::Moving(statistic, inner, width) => {
                let moving = Moving::new(*statistic, self.specification.time(*width));
                Node::Moving(self.term(inner), moving.into(), Moments::default())
            }
            Term::Robustness(formula) => {
                let demand = Demand { logic: Logic::Margin, is_single: false };
                Node::Robustness(self.compile(formula, demand))
            }
        };
        self.add(node)
    }

    fn not(&mut self, wire: Wire) -> Wire {
        self.add(Node::Not(wire))
    }

    fn join(&mut self, left: Wire, join: Join, right: Wire) -> Wire {
        self.add(Node::Join(Operands::new(left, right), join))
    }

    fn chain(&mut self, wires: &[Wire], join: Join, of_none: f64) -> Wire {
        let joined = wires.iter().copied().reduce(|left, right| self.join(left, join, right));
        joined.unwrap_or_else(|| self.add(Node::Number(of_none)))
    }

    fn previous(&mut self, of: Wire, before_the_start: f64) -> Wire {
        self.add(Node::Previous { of, values: [Degree::outside(before_the_start)].into(), owed: 0 })
    }

    fn next(&mut self, of: Wire, after_the_end: f64) -> Wire {
        self.add(Node::Next { of, after_the_end, has_begun: false })
    }

    fn until(&mut self, left: Option<Wire>, window: Window, right: Wire, demand: Demand) -> Wire {
        let [start, end] = [window.start, window.end].map(|it| self.specification.time(it));
        let (empty, is_single) = (demand.logic.empty_window(), demand.is_single);
        self.add(match left.map(|left| Operands::new(left, right)) {
            Some(both) => Node::Until(both, Until::new(start, end, empty, is_single).into()),
            None => Node::Eventually(right, Until::new(start, end, empty, is_single).into()),
        })
    }

    fn always(&mut self, window: Window, wire: Wire, demand: Demand) -> Wire {
        let failed = self.not(wire);
        let failed = self.until(None, window, failed, demand);
        self.not(failed)
    }

    fn since(&mut self, left: Option<Wire>, window: Window, right: Wire) -> Wire {
        let [start, end] = [window.start, window.end].map(|it| self.specification.time(it));
        self.add(match left.map(|left| Operands::new(left, right)) {
            Some(both) => Node::Since(both, Since::new(start, end).into(), Moments::default()),
            None => Node::Once(right, Since::new(start, end).into(), Moments::default()),
        })
    }
}
