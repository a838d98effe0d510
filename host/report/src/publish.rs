//! Writes any job's outcome into the output folder.
//!
//! Invariant: it replaces or removes only what a run wrote, and never a result with a worse one. An
//! outcome that is worse than what the folder holds goes into a subfolder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::Value;
use surmise_engine::jobs::Plan;
use surmise_engine::model::{Model, summary_beside};
use surmise_engine::outcome::Outcome;
use surmise_sdk::{Error, Result};

use crate::automaton::automaton_page;
use crate::files::{DOT, JOURNAL, MODEL, REPORT, SUBFOLDER, SUMMARY, head, is_ours};
use crate::folder::OutputFolder;
use crate::stl;
use crate::title::title_of;

pub struct Publisher {
    folder: OutputFolder,
    title: String,
    /// The priors and the pipeline's other files, with links resolved.
    sources: Vec<PathBuf>,
    journalled: bool,
    /// Whether an unfinished model in the folder is an earlier part of this same run.
    has_precursor: AtomicBool,
}

pub struct Written {
    pub folder: PathBuf,
    pub files: Vec<&'static str>,
    /// Why they are not where the user would look.
    pub notice: Option<String>,
}

impl Publisher {
    /// Takes the folder for one run, unless that would cost the user a file.
    pub fn open(path: PathBuf, plan: &Plan, resumes: bool) -> Result<Self> {
        let resolved = |files: &[PathBuf]| {
            Vec::from_iter(files.iter().filter_map(|file| file.canonicalize().ok()))
        };
        let inputs = resolved(&plan.inputs);
        let optional =
            [plan.yields_automaton.then_some(DOT), plan.wants_journal.then_some(JOURNAL)];
        for name in [MODEL, REPORT, SUMMARY].into_iter().chain(optional.into_iter().flatten()) {
            let cause = match path.join(name).canonicalize() {
                Ok(file) if inputs.contains(&file) => "the pipeline reads",
                _ if !is_ours(&path, name) => "no run of Surmise wrote there",
                _ => continue,
            };
            return Err(Error::invalid(format!(
                "the run would overwrite this file, which {cause}"
            ))
            .in_file(path.join(name).display())
            .with_help("name another folder with `--out`, or move the file"));
        }
        let obstacle = path.join(deepest_place(&path)).join(SUBFOLDER);
        if path.join(MODEL).exists() && obstacle.symlink_metadata().is_ok() {
            return Err(Error::invalid("a run that stops early needs a folder of this name")
                .in_file(obstacle.display())
                .with_help("name another folder with `--out`, or move the file"));
        }
        let folder = OutputFolder::open(path)?;
        if plan.wants_journal {
            folder.reserve_room();
        }
        let sources = [inputs, resolved(&plan.priors)].concat();
        // The first file that a run reads is its pipeline.
        let title = title_of(plan.inputs.first().map_or(folder.path(), PathBuf::as_path));
        let journalled = plan.wants_journal;
        Ok(Self { folder, title, sources, journalled, has_precursor: resumes.into() })
    }

    pub fn journal(&self) -> Option<PathBuf> {
        self.journalled.then(|| self.folder.path().join(JOURNAL))
    }

    pub fn finished_model(&self) -> Option<PathBuf> {
        Some(self.folder.path().join(MODEL)).filter(|model| is_unfinished(model) == Some(false))
    }

    /// Writes the best so far, once a resumed run has caught up with the one before.
    pub fn draft(&self, outcome: &Outcome) -> Result<()> {
        let place = first_place(|place| self.is_expendable(place));
        if !self.holds_better(&place, outcome) {
            self.has_precursor.store(false, Relaxed);
            self.write(&place, outcome)?;
        }
        Ok(())
    }

    pub fn publish(&self, outcome: &Outcome) -> Result<Written> {
        self.folder.release_room();
        let place = first_place(|place| {
            outcome.is_finished() || self.is_expendable(place) && !self.holds_better(place, outcome)
        });
        let mut files = self.write(&place, outcome)?;
        let (top, aside) = (self.folder.path(), self.folder.path().join(&place));
        if place != Path::new("") {
            let notice = format!(
                "the earlier model in {} is kept; this run's is in {}",
                top.display(),
                aside.display()
            );
            return Ok(Written { folder: aside, files, notice: Some(notice) });
        } else if outcome.is_finished() {
            self.clear_subfolders()?;
        }
        files.extend(self.journalled.then_some(JOURNAL));
        Ok(Written { folder: top.into(), files, notice: None })
    }

    fn write(&self, place: &Path, outcome: &Outcome) -> Result<Vec<&'static str>> {
        let Outcome { model, caveats, summary_json: summary, traces, .. } = outcome;
        let mut others = match model {
            Some(Model::Automaton(model)) => {
                vec![
                    (DOT, model.to_dot(*caveats)),
                    (REPORT, automaton_page(&self.title, model, *caveats, Some(summary))?),
                ]
            }
            Some(Model::Stl(model)) => {
                let mut titled = summary.clone();
                titled["name"] = self.title.as_str().into();
                vec![(REPORT, stl::page(model, Some(&titled), traces))]
            }
            None => Vec::new(),
        };
        others.push((SUMMARY, format!("{summary:#}\n")));
        // The model goes first, so that after a kill no summary promises more than it holds.
        let (mut written, mut failure) = (Vec::new(), None);
        if let Some(model) = model {
            self.folder.write(place.join(MODEL), &model.to_json(*caveats)?)?;
            written.push(MODEL);
        }
        // A disk that has no room for one file may have some for the next.
        for (name, text) in others {
            match self.folder.write(place.join(name), &text) {
                Ok(()) => written.push(name),
                Err(error) => drop(failure.get_or_insert(error)),
            }
        }
        self.remove(place, |name| !written.contains(name))?;
        failure.map_or(Ok(written), Err)
    }

    /// Whether the place holds nothing but an unfinished run's files, none of which this run reads.
    fn is_expendable(&self, place: &Path) -> bool {
        let folder = self.folder.path().join(place);
        let holds_no_model = || [DOT, REPORT].iter().all(|name| !folder.join(name).exists());
        [MODEL, REPORT, SUMMARY].iter().all(|name| self.may_remove(&folder, name))
            && (place == Path::new("") && !self.is_source(&folder.join(DOT))
                || self.may_remove(&folder, DOT))
            && is_unfinished(&folder.join(MODEL)).unwrap_or_else(holds_no_model)
    }

    fn holds_better(&self, place: &Path, outcome: &Outcome) -> bool {
        let model = self.folder.path().join(place).join(MODEL);
        // An acceptor's guards improve while its states stay the same.
        let reach = |summary: &Value| ["states", "queries"].map(|key| summary[key].as_u64());
        let is_ahead =
            || summary_beside(&model).is_some_and(|it| reach(&it) > reach(&outcome.summary_json));
        model.exists()
            && (outcome.model.is_none() || self.has_precursor.load(Relaxed) && is_ahead())
    }

    fn is_source(&self, file: &Path) -> bool {
        file.canonicalize().is_ok_and(|file| self.sources.contains(&file))
    }

    fn may_remove(&self, folder: &Path, name: &str) -> bool {
        is_ours(folder, name) && !self.is_source(&folder.join(name))
    }

    /// A finished model outdates the unfinished ones beside it.
    fn clear_subfolders(&self) -> Result<()> {
        for place in deepest_place(self.folder.path())
            .ancestors()
            .filter(|place| place.ends_with(SUBFOLDER) && self.is_expendable(place))
        {
            self.remove(place, |_| true)?;
            // It stays if anything else is in it.
            let _ = fs::remove_dir(self.folder.path().join(place));
        }
        Ok(())
    }

    /// Removes an earlier run's files, which would not match this run's.
    fn remove(&self, place: &Path, is_stale: impl Fn(&&str) -> bool) -> Result<()> {
        let folder = self.folder.path().join(place);
        let stale = [REPORT, DOT, MODEL, SUMMARY].into_iter().filter(is_stale);
        stale
            .filter(|name| self.may_remove(&folder, name))
            .try_for_each(|name| self.folder.remove(place.join(name)))
    }
}

/// `None` if there is no such model.
fn is_unfinished(model: &Path) -> Option<bool> {
    // Neither a formula nor a model of release 1 has a mark of its own.
    let is_stopped =
        |summary: Value| summary["status"] == "stopped" && summary.get("since_change").is_none();
    Some(
        head(model)?.contains(r#""unfinished":true"#)
            || summary_beside(model).is_some_and(is_stopped),
    )
}

/// The place below which there is no subfolder.
fn deepest_place(top: &Path) -> PathBuf {
    first_place(|place| !top.join(place).join(SUBFOLDER).is_dir())
}

/// The first that fits of the folder itself, its subfolder, that one's subfolder and so on.
fn first_place(fits: impl Fn(&Path) -> bool) -> PathBuf {
    let mut place = PathBuf::new();
    while !fits(&place) {
        place.push(SUBFOLDER);
    }
    place
}
