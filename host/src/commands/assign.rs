//! Makes a job's assignment of the command line.

use surmise_engine::Cancel;
use surmise_engine::jobs::{self, Assignment, Gauge, Observer, job_of};
use surmise_engine::registry::{Registry, Sources};
use surmise_sdk::Result;

use crate::cli::PipelineArgs;
use crate::concealed::read_pipeline;
use crate::progress;

struct ProgressLine;

impl Observer for ProgressLine {
    fn watch(&self, gauge: Gauge) {
        progress::show(gauge);
    }
}

/// Reads the pipeline and loads its plugins. An error of `body` that blames an option gets that option's line.
pub(super) fn assign<T>(
    arguments: &PipelineArgs,
    sources: &Sources,
    cancel: &Cancel,
    body: impl FnOnce(Assignment<'_>) -> Result<T>,
) -> Result<T> {
    let mut pipeline = read_pipeline(&arguments.pipeline, &arguments.overrides)?;
    pipeline.base.clone_from(&arguments.base);
    let registry = &Registry::load(sources, &pipeline.plugins())?;
    pipeline.read_overrides_as(|| jobs::schema(registry));
    let pipeline = &pipeline;
    let assignment = Assignment { pipeline, registry, cancel, observer: &ProgressLine };
    let result = job_of(pipeline).and_then(|_| body(assignment));
    progress::clear();
    result.map_err(|error| pipeline.locate(error))
}
