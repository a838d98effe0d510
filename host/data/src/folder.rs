//! A folder of tables, one a trace, with a subfolder for each label.

use std::path::{Path, PathBuf};

use surmise_sdk::{Error, Result};
use surmise_text::count;

use crate::flags::{Columns, DataFlags, DataFormat};
use crate::recording::{Recordings, are_all_gaps, no_traces};
use crate::source::extension;

pub(crate) fn read(folder: &Path, flags: &DataFlags, found: &mut Columns) -> Result<Recordings> {
    let mut all = Recordings::default();
    let (subfolders, loose) = list(folder, &mut all.warnings)?;
    let mut files = Vec::new();
    for subfolder in &subfolders {
        let (deeper, tables) = list(subfolder, &mut all.warnings)?;
        all.warnings.extend(deeper.iter().map(|deeper| {
            format!("the folder {} is too deep, and was left out", deeper.display())
        }));
        let label =
            subfolder.file_name().and_then(|name| crate::cells::label(&name.to_string_lossy()));
        files.extend(tables.into_iter().map(|path| (path, label.clone())));
    }
    if files.is_empty() {
        files.extend(loose.into_iter().map(|path| (path, None)));
    } else if !loose.is_empty() {
        all.warnings.push(format!(
            "left out {} outside the labels' subfolders",
            count(loose.len(), "file")
        ));
    }

    let mut tables: Vec<Recordings> =
        files.iter().map(|(path, _)| read_table(path, flags, found)).collect::<Result<_>>()?;
    leave_out_empty_text(&mut tables);
    // Folders of long recordings sort them by plant or by experiment.
    let mut traces = tables.iter().flat_map(|table| &table.traces);
    if flags.purpose.labels_rows && traces.any(|it| it.row_labels.iter().any(|it| it.1.is_some())) {
        files.iter_mut().for_each(|(_, label)| *label = None);
    }
    for ((path, label), mut file) in files.into_iter().zip(tables) {
        if all.traces.is_empty() {
            (all.signals, all.seconds_per_unit) = (file.signals.clone(), file.seconds_per_unit);
        } else if let Some((own, earlier)) = file.seconds_per_unit.zip(all.seconds_per_unit)
            && own != earlier
        {
            let message = format!(
                "this file's unit of time is {own} s, but that of earlier files is {earlier} s"
            );
            return Err(Error::invalid(message).in_file(path.display()));
        }
        all.seconds_per_unit = all.seconds_per_unit.or(file.seconds_per_unit);
        let order: Option<Vec<usize>> = all
            .signals
            .iter()
            .map(|signal| file.signals.iter().position(|own| own == signal))
            .collect();
        let Some(order) = order.filter(|order| order.len() == file.signals.len()) else {
            let message = format!(
                "this file's signals are {}, but earlier files have {}",
                file.signals.join(", "),
                all.signals.join(", ")
            );
            return Err(Error::invalid(message)
                .in_file(path.display())
                .with_help("list the signals to use with `signals` or `--signals`"));
        };
        let (name, several) = (
            path.strip_prefix(folder).unwrap_or(&path).display().to_string(),
            file.traces.len() > 1,
        );
        for trace in &mut file.traces {
            trace.name = if several { format!("{name}#{}", trace.name) } else { name.clone() };
            trace.readings =
                order.iter().map(|&signal| std::mem::take(&mut trace.readings[signal])).collect();
            if let Some((own, folders)) =
                trace.label.as_ref().zip(label.as_ref()).filter(|(own, folders)| own != folders)
            {
                let message = format!(
                    "trace `{}` has two labels: `{own}` in its file, and `{folders}` by its folder",
                    trace.name
                );
                return Err(Error::invalid(message).in_file(&trace.place));
            }
            trace.label = trace.label.take().or(label.clone());
        }
        all.traces.append(&mut file.traces);
        file.warnings.retain(|warning| !all.warnings.contains(warning));
        all.warnings.append(&mut file.warnings);
    }
    Ok(all)
}

fn read_table(path: &Path, flags: &DataFlags, found: &mut Columns) -> Result<Recordings> {
    let format = if extension(path) == "xlsx" { DataFormat::Xlsx } else { DataFormat::Table };
    let mut flags = DataFlags { format: Some(format), ..flags.clone() };
    // One file's dates may settle the order of day and month for the next.
    let settled = &mut flags.purpose.columns.time_format;
    *settled = settled.take().or(found.time_format.clone());
    let table = crate::file::read(path, &flags, found)?;
    if table.traces.is_empty() { Err(no_traces(path.display())) } else { Ok(table) }
}

/// A column of notes is left out of a file that has a note, so it must go from those that have none.
fn leave_out_empty_text(tables: &mut [Recordings]) {
    let Some(fewest) =
        tables.iter().map(|table| &table.signals).min_by_key(|names| names.len()).cloned()
    else {
        return;
    };
    for Recordings { signals, traces, .. } in
        tables.iter_mut().filter(|table| table.signals.len() > fewest.len())
    {
        for signal in (0..signals.len()).rev() {
            if !fewest.contains(&signals[signal])
                && traces.iter().all(|trace| are_all_gaps(&trace.readings[signal]))
            {
                signals.remove(signal);
                traces.iter_mut().for_each(|trace| drop(trace.readings.remove(signal)));
            }
        }
    }
}

/// A folder's subfolders and tables, sorted by name, without hidden ones.
fn list(folder: &Path, warnings: &mut Vec<String>) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let entries =
        std::fs::read_dir(folder).and_then(|entries| entries.collect::<std::io::Result<Vec<_>>>());
    let entries = entries.map_err(|cause| {
        Error::invalid(format!("cannot read the folder: {cause}")).in_file(folder.display())
    })?;
    // Excel keeps a `~$` file beside each open workbook.
    let is_hidden = |name: &str| name.starts_with('.') || name.starts_with("~$");
    let visible = entries.iter().filter(|entry| !is_hidden(&entry.file_name().to_string_lossy()));
    let (mut paths, others): (Vec<PathBuf>, Vec<PathBuf>) =
        visible.map(|entry| entry.path()).partition(|path| {
            path.is_dir() || ["csv", "tsv", "txt", "xlsx"].contains(&extension(path).as_str())
        });
    warnings.extend(others.iter().min().map(|first| {
        format!(
            "left out {} not named .csv, .tsv, .txt or .xlsx, such as {}",
            count(others.len(), "file"),
            first.display()
        )
    }));
    paths.sort();
    Ok(paths.into_iter().partition(|path| path.is_dir()))
}
