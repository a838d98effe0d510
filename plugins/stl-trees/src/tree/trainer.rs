//! Grows, refits and prunes a tree on its training traces. An error weighs its class's cost.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use surmise_sdk::stl::Tree;
use surmise_sdk::{Result, TrainingSet};

use super::node::{Node, Question, Split};
use super::options::{TUNING, TreeOptions};
use super::shapes;
use crate::group::{Group, Member, exact, weight};
use crate::impurity::Impurity;
use crate::primitive::{Probe, level_between};
use crate::search::{Candidate, Search};
use crate::view::Shape;

pub(super) struct Trainer<'a> {
    pub options: &'a TreeOptions,
    pub set: &'a TrainingSet,
    /// The traces that it learns from.
    pub all: Vec<usize>,
    /// How many traces each class has.
    pub sizes: Vec<usize>,
    pub search: Search<'a>,
    /// Each class's, where the least is 1.
    costs: Vec<f32>,
    /// The errors that any node must save.
    pub least_price: f64,
    /// How many traces growth has put in leaves.
    settled: Cell<usize>,
    /// The best plain split of each group that growth has met, which it meets again when it tries shapes.
    plain: RefCell<BTreeMap<Vec<usize>, Option<Candidate>>>,
}

impl<'a> Trainer<'a> {
    pub(super) fn new(
        options: &'a TreeOptions,
        set: &'a TrainingSet,
        search: Search<'a>,
        all: Vec<usize>,
    ) -> Self {
        let sizes = crate::class_sizes(set, &all);
        let mut sorted = sizes.clone();
        sorted.sort_unstable();
        // A question must earn its place against the second largest class, however small that is.
        let runner_up = sorted.iter().nth_back(1).map_or(0.0, |&size| size as f64);
        // Nor may large classes price a rare one out. A handful of traces is as likely a mistyped label.
        let rarest = sorted.iter().find(|&&size| size >= 5).map_or(0.0, |&size| size as f64);
        let least_price = options.prune.unwrap_or(
            f64::min(1.5, runner_up / 3.0).max(f64::min(runner_up / 80.0, rarest / 3.0)),
        );
        let cheapest = set.costs().iter().copied().fold(f64::MAX, f64::min);
        let costs = set.costs().iter().map(|cost| exact((cost / cheapest).min(1e9))).collect();
        Self {
            options,
            set,
            all,
            sizes,
            search,
            costs,
            least_price,
            settled: Cell::new(0),
            plain: RefCell::default(),
        }
    }

    /// The errors that a node of this tree must save. Among thousands of windows some fit a few wrong labels
    /// by chance, the more so the more there are.
    pub(super) fn price(&self, root: &Node) -> f64 {
        let by_chance = || self.least_price.max(0.6 * self.errors(root, &self.all).sqrt());
        self.options.prune.unwrap_or_else(by_chance)
    }

    pub(super) fn is_plain(&self, Probe { event, percent, .. }: Probe) -> bool {
        percent.is_none()
            && event.view.shape == Shape::Level
            && event.view.base < self.search.samples.signals
    }

    pub(super) fn grow_all(&self, with_shapes: bool) -> Result<Node> {
        let depth = self.options.max_depth.unwrap_or(self.sizes.len() + 4).min(Tree::MAX_DEPTH);
        self.grow(&self.all, &mut vec![f32::INFINITY; self.set.traces().len()], depth, with_shapes)
    }

    /// `paths` holds each trace's robustness for the path so far, kept as a running minimum.
    fn grow(
        &self,
        traces: &[usize],
        paths: &mut [f32],
        depth: usize,
        with_shapes: bool,
    ) -> Result<Node> {
        let (leaf, members) =
            (self.leaf(traces), Vec::from_iter(traces.iter().map(|&it| self.member(it))));
        let (total, errors) = (weight(members.iter()), self.errors(&leaf, traces));
        let is_settled =
            total - errors >= self.options.purity * total || errors <= self.least_price;
        let question = match is_settled || depth == 0 || traces.len() < self.options.min_node_size {
            true => None,
            false => self.choose(&members, paths, with_shapes)?,
        };
        let Some(question) = question else {
            self.settled.set(self.settled.get() + traces.len());
            // Refitting takes about as long again.
            self.search
                .context
                .progress(self.settled.get() as u64, Some(2 * self.all.len() as u64));
            return Ok(leaf);
        };
        for &trace in traces {
            paths[trace] = paths[trace].min(question.robustness[trace].abs() as f32);
        }
        let [fails, holds] = question.divide(traces);
        let children = [
            self.grow(&fails, paths, depth - 1, with_shapes)?,
            self.grow(&holds, paths, depth - 1, with_shapes)?,
        ];
        Ok(Node::split(question, children))
    }

    fn choose(
        &self,
        members: &[Member],
        paths: &[f32],
        with_shapes: bool,
    ) -> Result<Option<Question>> {
        let (search, impurity) = (&self.search, self.options.impurity);
        let group = Group::new(members, self.options.robustness_weighted.then_some(paths));
        let known = self.plain.borrow().get(&group.traces).copied();
        let plain = known.map_or_else(
            || search.best(&group, &search.plain_views(), impurity, f64::INFINITY),
            Ok,
        )?;
        self.plain.borrow_mut().insert(group.traces.clone(), plain);
        let plain = plain.map(|best| self.question(best, &group.traces));
        if !with_shapes {
            return Ok(plain);
        }
        let holds = |it: &&Member| plain.as_ref().is_some_and(|plain| plain.side(it.trace) == 1);
        let sides: [Vec<Member>; 2] = members.iter().partition(holds).into();
        let left = sides.iter().map(|side| Group::new(side, None).impurity(impurity)).sum();
        let is_eager = members.len() == self.all.len() && members.len() < TUNING.tiny;
        let shape = shapes::clearly_better(
            search,
            &Group { paths: None, ..group },
            impurity,
            left,
            is_eager,
        )?;
        let traces = Vec::from_iter(members.iter().map(|it| it.trace));
        Ok(shape.map(|best| self.question(best, &traces)).or(plain))
    }

    /// The traces that just one subtree gets right, each with that side as its class. No other cares which way it goes.
    pub(super) fn wishes(&self, split: &Split, traces: &[usize]) -> Vec<Member> {
        let wish = |&trace: &usize| {
            let is_right = |child: &Node| child.predict(trace) == self.set.classes()[trace];
            let [fails, holds] = split.children.each_ref().map(is_right);
            (fails != holds).then(|| Member { class: usize::from(holds), ..self.member(trace) })
        };
        traces.iter().filter_map(wish).collect()
    }

    /// The question that denies the fewest wishes, and at most `ceiling`, and whether its sides must be swapped
    /// for that. It is plain, unless one like `probe` denies fewer.
    pub(super) fn solve(
        &self,
        probe: Probe,
        wishes: &[Member],
        ceiling: f64,
    ) -> Result<Option<(Question, bool)>> {
        let (search, group, impurity) =
            (&self.search, Group::new(wishes, None), Impurity::Misclassification);
        let like = match self.is_plain(probe) || group.classes.len() < 2 {
            true => None,
            false => shapes::like(search, &group, probe, impurity, ceiling)?,
        };
        let ceiling = like.map_or(ceiling, |like| like.cut.score);
        let best = search.best(&group, &search.plain_views(), impurity, ceiling)?.or(like);
        let question = best.map(|best| self.question(best, &group.traces));
        let is_swapped =
            question.as_ref().is_some_and(|it| 2.0 * it.denies(wishes) > weight(wishes.iter()));
        Ok(question.map(|question| (question, is_swapped)))
    }

    /// Solves each node again, from the root down. The training error never rises.
    pub(super) fn refit(&self, node: &mut Node, traces: &[usize]) -> Result<()> {
        let Node::Split(split) = node else { return Ok(()) };
        let mut wishes = self.wishes(split, traces);
        if wishes != split.fitted {
            let Question { probe, .. } = split.question;
            if let Some((question, is_swapped)) =
                self.solve(probe, &wishes, split.question.denies(&wishes))?
            {
                split.question = question;
                if is_swapped {
                    split.children.swap(0, 1);
                    wishes.iter_mut().for_each(|wish| wish.class ^= 1);
                }
            }
            split.fitted = wishes;
        }
        let sides = split.question.divide(traces);
        split
            .children
            .iter_mut()
            .zip(sides)
            .try_for_each(|(child, traces)| self.refit(child, &traces))
    }

    /// Replaces each node by a leaf or by one of its subtrees, unless it saves more than `price`
    /// errors for each split that it adds.
    pub(super) fn prune(&self, node: Node, traces: &[usize], price: f64) -> Result<Node> {
        let mut best = self.leaf(traces);
        let Node::Split(mut split) = node else { return Ok(best) };
        let ([fails, holds], [failing, holding]) = (split.children, split.question.divide(traces));
        split.children = [self.prune(fails, &failing, price)?, self.prune(holds, &holding, price)?];
        let cost = |node: &Node, price: f64| {
            self.errors(node, traces) + price * node.probes().len() as f64
        };
        let (mut raised, kept) = (split.children.clone(), Node::Split(split));
        for child in &mut raised {
            // A subtree was fitted to its own side only. One that comes close deserves to see both.
            if self.options.refit
                && cost(child, price) > cost(&kept, price)
                && cost(child, 4.0 * price) < cost(&kept, 4.0 * price)
            {
                self.refit(child, traces)?;
            }
        }
        for node in raised.into_iter().chain([kept]) {
            if cost(&node, price) < cost(&best, price) {
                best = node;
            }
        }
        Ok(best)
    }

    /// The candidate as a formula that divides `traces` as its cut does. The search saw rounded
    /// samples, so the threshold is placed among the true ones.
    fn question(&self, Candidate { cut, probe }: Candidate, traces: &[usize]) -> Question {
        let samples = self.search.samples;
        let (scale, at_zero) = (samples.scale(probe.event), samples.primitive(probe, 0.0));
        let peaks = Vec::from_iter(self.set.traces().iter().map(|trace| at_zero.robustness(trace)));
        // A statistic of rounded samples is a little off, either way.
        let limit = if self.is_plain(probe) { cut.below } else { cut.below.midpoint(cut.above) };
        let side = |holds| {
            let own = traces.iter().map(|&trace| peaks[trace]);
            own.filter(move |&peak| (scale.apply(peak) > limit) == holds)
        };
        let (below, above) = (
            side(false).fold(f64::NEG_INFINITY, f64::max),
            side(true).fold(f64::INFINITY, f64::min),
        );
        let level = if above.is_finite() {
            level_between(below, above, scale.spread)
        } else {
            scale.undo(limit)
        };
        let robustness = peaks.iter().map(|peak| (peak - level) / scale.spread).collect();
        Question { probe, formula: samples.primitive(probe, level), robustness }
    }

    fn member(&self, trace: usize) -> Member {
        let class = self.set.classes()[trace];
        Member { class, trace, weight: self.costs[class] }
    }

    /// For the class that is dearest to miss here. A tie goes to the lowest.
    fn leaf(&self, traces: &[usize]) -> Node {
        let sizes = crate::class_sizes(self.set, traces).into_iter().zip(&self.costs);
        let losses = sizes.map(|(size, &cost)| size as f64 * f64::from(cost)).enumerate();
        Node::Leaf(losses.rev().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0)
    }

    pub(super) fn errors(&self, node: &Node, traces: &[usize]) -> f64 {
        let members = traces.iter().map(|&trace| self.member(trace));
        members.filter(|it| node.predict(it.trace) != it.class).map(|it| f64::from(it.weight)).sum()
    }
}
