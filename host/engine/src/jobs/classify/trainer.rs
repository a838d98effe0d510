//! Trains a pipeline's classifier, on all traces or fold by fold.

use std::sync::{Arc, Mutex, PoisonError};

use surmise_sdk::host::Role;
use surmise_sdk::stl::Tree;
use surmise_sdk::{Ability, Error, ErrorKind, Result, TrainingSet};

use super::settings::Settings;
use crate::control::Control;
use crate::jobs::job::{Assignment, Gauge, Progress};
use crate::registry::Builder;

pub(super) fn primitives(trees: &[Tree]) -> usize {
    trees.iter().map(Tree::primitives).sum()
}

pub(super) struct Trainer<'a> {
    builder: Builder,
    settings: &'a Settings,
    control: Arc<Control>,
    pub kind: String,
    pub bounds_healthy_data: bool,
    pub weighs_costs: bool,
    /// Which training is under way: 0 is the model's, and the rest are those of so many folds. None while reading.
    round: Arc<Mutex<Option<[usize; 2]>>>,
}

impl<'a> Trainer<'a> {
    pub(super) fn new(
        Assignment { pipeline, registry, cancel, .. }: Assignment<'_>,
        settings: &'a Settings,
    ) -> Result<Self> {
        let control = Control::start(cancel, None);
        let builder = Builder::new(registry, pipeline.folder(), pipeline.seed(), &control);
        let kind =
            builder.classifier(&settings.classifier).map_err(|error| error.at("classifier"))?.kind;
        let component = registry.find(Role::Classifier, &kind)?;
        let [bounds_healthy_data, weighs_costs] =
            [Ability::BoundHealthyData, Ability::WeighCosts].map(|it| component.is_able_to(it));
        if !weighs_costs && !settings.evaluate.costs.is_empty() {
            let error = Error::invalid(format!("classifier `{kind}` does not weigh costs"));
            return Err(error.at("costs").at("evaluate"));
        }
        Ok(Self {
            builder,
            settings,
            control,
            kind,
            bounds_healthy_data,
            weighs_costs,
            round: Arc::default(),
        })
    }

    /// Each training has a classifier of its own, so that none can remember a trace held out from it.
    pub(super) fn train(&self, set: &TrainingSet, round: [usize; 2]) -> Result<Vec<Tree>> {
        self.control.check()?;
        self.control.set_progress(0, None);
        *self.round.lock().unwrap_or_else(PoisonError::into_inner) = Some(round);
        let mut built = self.builder.classifier(&self.settings.classifier)?;
        built.component.train(set).map_err(|error| match error.kind() {
            ErrorKind::Failed if !error.message().contains(&built.label) => {
                error.context(&built.label)
            }
            _ => error,
        })
    }

    pub(super) fn gauge(&self) -> Gauge {
        let (control, round) = (self.control.clone(), self.round.clone());
        Arc::new(move || {
            let (done, total) = control.progress();
            let share = total.map_or(0.0, |total| (done as f64 / total as f64).min(1.0));
            let round = *round.lock().unwrap_or_else(PoisonError::into_inner);
            round.map_or(Progress::Reading, |[round, folds]| Progress::Training {
                round,
                folds,
                share,
            })
        })
    }
}
