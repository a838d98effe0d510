//! The components that a pipeline can name, and where each came from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use etcetera::BaseStrategy;
use serde_json::Value;
use surmise_sdk::host::{OpenPlugin, Role};
use surmise_sdk::{Error, Plugin, Result};

use super::loader;
use crate::config::schema::closed;
use crate::config::validate::validate;
use surmise_text::suggest;

/// Where to find components, beside the standing places.
pub struct Sources {
    /// The plugins that the program has linked in.
    pub linked: &'static [fn() -> Plugin],
    /// Libraries, or folders of them.
    pub plugins: Vec<PathBuf>,
}

pub struct Component {
    pub role: Role,
    pub kind: String,
    pub schema: Value,
    /// The library's canonical path; `None` for a built-in.
    pub source: Option<PathBuf>,
    pub(super) plugin: Arc<OpenPlugin>,
}

impl Component {
    /// Names the component and its plugin.
    pub(crate) fn label(&self) -> String {
        self.plugin.manifest.label(self.role, &self.kind)
    }

    /// The kinds of machine that a learner or tester is offered.
    pub(crate) fn machines(&self) -> &[surmise_sdk::Kind] {
        self.offer().map_or(&[], |it| &it.machines)
    }

    pub(crate) fn is_able_to(&self, ability: surmise_sdk::Ability) -> bool {
        self.offer().is_some_and(|it| it.abilities.contains(&ability))
    }

    fn offer(&self) -> Option<&surmise_sdk::host::Offer> {
        let mut offers = self.plugin.manifest.components.iter();
        offers.find(|it| it.role == self.role && it.kind == self.kind)
    }

    pub(super) fn check_options(&self, options: &Value) -> Result<()> {
        validate(options, &self.schema, &format!("{} `{}`", self.role, self.kind))
    }
}

#[derive(Default)]
pub struct Registry {
    components: BTreeMap<(Role, String), Component>,
    libraries: Vec<PathBuf>,
}

impl Registry {
    /// Loads the built-ins, then the sources, `extra`, `SURMISE_PLUGIN_PATH` and the user's plugin folder.
    pub fn load(sources: &Sources, extra: &[PathBuf]) -> Result<Arc<Self>> {
        let mut registry = Self::default();
        for plugin in sources.linked {
            registry.add(OpenPlugin::linked(plugin())?, None)?;
        }
        let search_path = std::env::var_os("SURMISE_PLUGIN_PATH").unwrap_or_default();
        let user_folder = etcetera::choose_base_strategy()
            .ok()
            .map(|folders| folders.data_dir().join("surmise/plugins"));
        // An empty entry does not exist, so it cannot stand for the current folder as it does in PATH.
        let standing: Vec<PathBuf> = std::env::split_paths(&search_path)
            .chain(user_folder)
            .filter(|path| path.exists())
            .collect();
        for path in sources.plugins.iter().chain(extra).chain(&standing) {
            for library in libraries_at(path)? {
                registry.add_library(&library).map_err(|error| error.in_file(library.display()))?;
            }
        }
        Ok(Arc::new(registry))
    }

    fn add_library(&mut self, path: &Path) -> Result<()> {
        let path = path
            .canonicalize()
            .map_err(|cause| Error::invalid(format!("cannot find the plugin: {cause}")))?;
        if !self.libraries.contains(&path) {
            self.add(loader::load(&path)?, Some(&path))?;
            self.libraries.push(path);
        }
        Ok(())
    }

    fn add(&mut self, plugin: OpenPlugin, source: Option<&Path>) -> Result<()> {
        let plugin = Arc::new(plugin);
        for offer in plugin.manifest.components.iter().filter(|offer| offer.role != Role::Unknown) {
            let (role, kind) = (offer.role, offer.kind.clone());
            let component = Component {
                role,
                kind: kind.clone(),
                schema: closed(offer.schema.clone()),
                source: source.map(Into::into),
                plugin: plugin.clone(),
            };
            match self
                .components
                .insert((role, kind.clone()), component)
                .map(|earlier| earlier.source)
            {
                None => {}
                Some(None) => {
                    let library = source.map(|path| path.display().to_string());
                    tracing::info!(
                        role = role.name(),
                        kind,
                        library,
                        "a plugin replaces a built-in component"
                    );
                }
                Some(Some(other)) => {
                    return Err(Error::invalid(format!(
                        "{role} `{kind}` is also offered by {}",
                        other.display()
                    ))
                    .with_help("load only one of the two"));
                }
            }
        }
        Ok(())
    }

    /// Every component, by role and kind.
    pub fn components(&self) -> impl Iterator<Item = &Component> {
        self.components.values()
    }

    pub(crate) fn has_plugin(&self, name: &str) -> bool {
        self.components().any(|component| component.plugin.manifest.name == name)
    }

    pub(crate) fn find(&self, role: Role, kind: &str) -> Result<&Component> {
        self.components.get(&(role, kind.into())).ok_or_else(|| {
            let known = self.kinds(role);
            let help = if known.is_empty() {
                "load the plugin that offers it with `--plugin`".into()
            } else {
                suggest(kind, known)
            };
            Error::invalid(format!("unknown {role} `{kind}`")).with_help(help).at("kind")
        })
    }

    pub(super) fn kinds(&self, role: Role) -> Vec<&str> {
        self.components()
            .filter(|component| component.role == role)
            .map(|component| component.kind.as_str())
            .collect()
    }
}

/// The file itself, or a folder's libraries in order of name.
fn libraries_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|cause| {
        Error::invalid(format!("cannot read the plugin folder: {cause}")).in_file(path.display())
    })?;
    files.retain(|file| {
        file.extension().is_some_and(|extension| extension == std::env::consts::DLL_EXTENSION)
    });
    files.sort();
    Ok(files)
}
