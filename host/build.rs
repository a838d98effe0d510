//! Lists the examples' files, for `surmise init` to carry.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = env::current_dir()?.join("bundled-examples");
    println!("cargo::rerun-if-changed=bundled-examples");
    let mut table = String::from("&[\n");
    for pipeline in sorted(&root)?
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "toml"))
    {
        let companions = sorted(&pipeline.with_extension("")).unwrap_or_default();
        let is_source = |path: &PathBuf| {
            path.is_file()
                && path.extension().is_none_or(|extension| extension != env::consts::DLL_EXTENSION)
        };
        for file in std::iter::once(pipeline).chain(companions.into_iter().filter(is_source)) {
            let name = file.strip_prefix(&root).map_err(io::Error::other)?;
            table += &format!("({name:?}, include_bytes!({file:?})),\n");
        }
    }
    fs::write(
        Path::new(&env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?).join("examples.rs"),
        table + "]",
    )
}

fn sorted(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
