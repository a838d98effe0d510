//! What a report is called: the name that the user gave to a file or a folder.

use std::path::Path;

use crate::files::SUBFOLDER;

/// Every project has files and folders of these names, so they tell no report from another.
const COMMON_NAMES: [&str; 4] = ["pipeline", "model", "out", SUBFOLDER];

pub(crate) fn is_telling(name: &str) -> bool {
    !COMMON_NAMES.contains(&name)
}

/// The file's name without its extension, or else that of the nearest folder whose name is telling.
pub(crate) fn title_of(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    if is_telling(&stem) {
        return stem.into();
    }
    let folder = file.with_file_name(".").canonicalize().unwrap_or_default();
    let mut names = folder.ancestors().filter_map(Path::file_name).map(|it| it.to_string_lossy());
    names.find(|name| is_telling(name)).unwrap_or(stem).into()
}
