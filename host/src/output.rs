//! The output folder: one run holds it at a time, and each file appears whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};
use surmise_sdk::{Error, Result};

use crate::cli::RunOptions;
use crate::config::Pipeline;
use crate::secrets;

pub(crate) struct OutputFolder {
    path: PathBuf,
    /// The system drops the lock with the process, however that ends.
    _lock: File,
}

/// A failure of the disk.
pub(crate) fn disk_error(action: &str, path: &Path, cause: io::Error) -> Error {
    Error::failed(format!("cannot {action} {}: {cause}", path.display()))
}

impl OutputFolder {
    /// Creates the run's folder if need be, and takes its lock.
    pub(crate) fn open(pipeline: &Pipeline, options: &RunOptions) -> Result<Self> {
        let path = options.out.clone().unwrap_or_else(|| Path::new("out").join(pipeline.name()));
        fs::create_dir_all(&path)
            .map_err(|cause| disk_error("create the output folder", &path, cause))?;
        let lock_path = path.join(".lock");
        let lock =
            File::create(&lock_path).map_err(|cause| disk_error("create", &lock_path, cause))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, _lock: lock }),
            Err(TryLockError::Error(cause)) => Err(disk_error("lock", &lock_path, cause)),
            Err(TryLockError::WouldBlock) => Err(Error::invalid(format!(
                "another run is using the output folder {}",
                path.display()
            ))
            .with_help("wait for it to end, or name another folder with `--out`")),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file atomically.
    pub(crate) fn write(&self, name: &str, content: &str) -> Result<()> {
        let (partial, path) = (self.path.join(format!(".{name}.partial")), self.path.join(name));
        let write = || {
            let mut file = File::create(&partial)?;
            file.write_all(content.as_bytes())?;
            file.sync_data()?;
            fs::rename(&partial, &path)
        };
        write().map_err(|cause| disk_error("write", &path, cause))
    }

    /// Removes an earlier run's file, which would not match this run's summary.
    pub(crate) fn remove(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(disk_error("remove", &path, cause))
            }
            _ => Ok(()),
        }
    }

    /// Writes `summary.json` from a struct of its fields, with secrets taken out, and returns it.
    pub(crate) fn write_summary(&self, fields: &impl Serialize) -> Result<Value> {
        let mut summary = json!({ "format": "surmise-summary", "version": 1 });
        if let Value::Object(fields) = serde_json::to_value(fields).map_err(Error::failed)? {
            for (key, mut value) in fields {
                // These hold our own words, which a short secret must not garble.
                if !["pipeline", "status"].contains(&key.as_str()) {
                    secrets::redact_json(&mut value);
                }
                summary[key] = value;
            }
        }
        self.write("summary.json", &format!("{summary:#}\n"))?;
        Ok(summary)
    }
}

/// Writes files with their folders, or none of them if one exists already.
pub(crate) fn write_new_files(files: &[(PathBuf, impl AsRef<[u8]>)]) -> Result<()> {
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
        return Err(Error::invalid(format!("{} exists already", path.display()))
            .with_help("name another folder"));
    }
    files.iter().try_for_each(|(path, content)| {
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(path, content))
            .map_err(|cause| disk_error("write", path, cause))
    })
}
