//! A report that `monitor` or `eval` writes where the user says.

use std::path::{Path, PathBuf};

use serde_json::json;
use surmise_engine::disk::disk_error;
use surmise_engine::model::StlModel;
use surmise_engine::outcome::traces::Traces;
use surmise_engine::signals::Monitored;
use surmise_sdk::{Error, Result};

use crate::{files, monitor, stl};

pub struct ReportFile(PathBuf);

impl ReportFile {
    /// Checks the place now, as the data may take days to come. Only an earlier report is replaced.
    pub fn open(path: &Path) -> Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let cause = match files::head(path) {
            Some(head) if head.is_empty() || files::is_page(&head) => None,
            _ if path.exists() => Some("this is not a report, and would be overwritten"),
            _ => folder.filter(|it| !it.is_dir()).map(|_| "the report's folder does not exist"),
        };
        cause.map_or(Ok(Self(path.into())), |it| Err(Error::invalid(it).in_file(path.display())))
    }

    pub fn write_monitored(self, monitored: &Monitored) -> Result<()> {
        self.write(monitor::page(monitored))
    }

    pub fn write_evaluated(
        self,
        model: &StlModel,
        data: &Path,
        traces: &Traces,
        warnings: &[String],
    ) -> Result<()> {
        let heading =
            json!({ "name": data.display().to_string(), "statement": "", "warnings": warnings });
        self.write(stl::page(model, Some(&heading), traces))
    }

    fn write(self, page: String) -> Result<()> {
        std::fs::write(&self.0, page).map_err(|it| disk_error("write", &self.0, it))?;
        tracing::info!("wrote {}", self.0.display());
        Ok(())
    }
}
