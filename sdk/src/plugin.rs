//! A plugin: a named set of component constructors.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::host::{Manifest, Offer, Role};
use crate::{
    AlgebraPlugin, Classifier, Context, DynAlgebra, Error, Kind, Learner, Miner, Oracle, Result,
    Task, Tester,
};

/// The components that a library offers. Hand the function that builds it to [`export!`](crate::export).
///
/// A component's options are one struct that derives `Deserialize` and `JsonSchema`. Its doc comments
/// become the schema, the help text and the reference. Keys that it does not name are refused.
/// A constructor must not touch the system, because `surmise check` calls it.
pub struct Plugin {
    pub(crate) manifest: Manifest,
    /// One for each of the manifest's components.
    pub(crate) constructors: Vec<Constructor>,
}

/// Takes the options, the context and the component's name for errors.
type Build<T> = Box<dyn Fn(&Value, &Context, &str) -> Result<T> + Send + Sync>;
type BuildForTask<T> = Box<dyn Fn(&Value, &Task, &Context) -> Result<T> + Send + Sync>;

pub(crate) enum Constructor {
    Algebra(Build<DynAlgebra>),
    Oracle(Build<Box<dyn Oracle>>),
    Learner(BuildForTask<Box<dyn Learner>>),
    Tester(BuildForTask<Box<dyn Tester>>),
    Classifier(Build<Box<dyn Classifier>>),
    Miner(BuildForTask<Box<dyn Miner>>),
}

impl Plugin {
    /// A plugin with no components yet. Errors and saved models call it by this name and version.
    pub fn new(name: &str, version: &str) -> Self {
        Self {
            manifest: Manifest {
                name: name.into(),
                version: version.into(),
                components: Vec::new(),
            },
            constructors: Vec::new(),
        }
    }

    /// Offers an algebra. Its options also derive `Serialize`, since a saved model holds them.
    pub fn algebra<O, A>(
        self,
        kind: &str,
        new: impl Fn(O, &Context) -> Result<A> + Send + Sync + 'static,
    ) -> Self
    where
        O: DeserializeOwned + Serialize + JsonSchema,
        A: AlgebraPlugin,
    {
        let name = Value::from(kind);
        let build = move |options: &Value, context: &Context, label: &str| {
            let options: O = parse_options(options)?;
            let parsed = serde_json::to_value(&options).map_err(Error::failed)?;
            let algebra = new(options, context)?;
            let mut config = serde_json::Map::from_iter([("kind".into(), name.clone())]);
            if let Value::Object(options) = algebra.resolved_options().unwrap_or(parsed) {
                config.extend(options.into_iter().filter(|(_, value)| !value.is_null()));
            }
            Ok(crate::bridge::algebra::export(algebra, config.into(), label))
        };
        self.offer::<O>(Role::Algebra, kind, Constructor::Algebra(Box::new(build)))
    }

    /// Offers an oracle.
    pub fn oracle<O, T>(
        self,
        kind: &str,
        new: impl Fn(O, &Context) -> Result<T> + Send + Sync + 'static,
    ) -> Self
    where
        O: DeserializeOwned + JsonSchema,
        T: Oracle + 'static,
    {
        let build: Build<Box<dyn Oracle>> = Box::new(move |options, context, _| {
            Ok(Box::new(new(parse_options(options)?, context)?))
        });
        self.offer::<O>(Role::Oracle, kind, Constructor::Oracle(build))
    }

    /// Offers a learner. The constructor refuses a task that it cannot learn.
    pub fn learner<O, T>(
        self,
        kind: &str,
        new: impl Fn(O, &Task, &Context) -> Result<T> + Send + Sync + 'static,
    ) -> Self
    where
        O: DeserializeOwned + JsonSchema,
        T: Learner + 'static,
    {
        let build: BuildForTask<Box<dyn Learner>> = Box::new(move |options, task, context| {
            Ok(Box::new(new(parse_options(options)?, task, context)?))
        });
        self.offer::<O>(Role::Learner, kind, Constructor::Learner(build))
    }

    /// Offers a tester. The constructor refuses a task that it cannot test.
    pub fn tester<O, T>(
        self,
        kind: &str,
        new: impl Fn(O, &Task, &Context) -> Result<T> + Send + Sync + 'static,
    ) -> Self
    where
        O: DeserializeOwned + JsonSchema,
        T: Tester + 'static,
    {
        let build: BuildForTask<Box<dyn Tester>> = Box::new(move |options, task, context| {
            Ok(Box::new(new(parse_options(options)?, task, context)?))
        });
        self.offer::<O>(Role::Tester, kind, Constructor::Tester(build))
    }

    /// Offers a classifier.
    pub fn classifier<O, T>(
        self,
        kind: &str,
        new: impl Fn(O, &Context) -> Result<T> + Send + Sync + 'static,
    ) -> Self
    where
        O: DeserializeOwned + JsonSchema,
        T: Classifier + 'static,
    {
        let build: Build<Box<dyn Classifier>> = Box::new(move |options, context, _| {
            Ok(Box::new(new(parse_options(options)?, context)?))
        });
        self.offer::<O>(Role::Classifier, kind, Constructor::Classifier(build))
    }

    /// Offers a miner. Its task has only an alphabet, and says whether words have labels.
    pub fn miner<O, T>(
        self,
        kind: &str,
        new: impl Fn(O, &Task, &Context) -> Result<T> + Send + Sync + 'static,
    ) -> Self
    where
        O: DeserializeOwned + JsonSchema,
        T: Miner + 'static,
    {
        let build: BuildForTask<Box<dyn Miner>> = Box::new(move |options, task, context| {
            Ok(Box::new(new(parse_options(options)?, task, context)?))
        });
        self.offer::<O>(Role::Miner, kind, Constructor::Miner(build))
    }

    /// Names the kinds of machine that the learner, tester or miner offered last works on. The host refuses it for
    /// any other. Without this, they are [`Kind::Mealy`] and [`Kind::Acceptor`].
    pub fn supporting(mut self, kinds: &[Kind]) -> Self {
        self.manifest.components.last_mut().into_iter().for_each(|it| it.machines = kinds.into());
        self
    }

    /// Names what the classifier offered last can do besides the usual.
    pub fn able_to(mut self, abilities: &[crate::Ability]) -> Self {
        self.manifest
            .components
            .last_mut()
            .into_iter()
            .for_each(|it| it.abilities = abilities.into());
        self
    }

    fn offer<O: JsonSchema>(mut self, role: Role, kind: &str, constructor: Constructor) -> Self {
        let schema = options_schema::<O>();
        self.manifest.components.push(Offer {
            role,
            kind: kind.into(),
            schema,
            machines: Kind::BASIC.into(),
            abilities: Vec::new(),
        });
        self.constructors.push(constructor);
        self
    }
}

/// The schema of an options struct. It is inlined, so that many can stand side by side in one document.
pub fn options_schema<O: JsonSchema>() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<O>().to_value()
}

/// Reads an options struct. An error blames the option at fault.
pub fn parse_options<O: DeserializeOwned>(options: &Value) -> Result<O> {
    serde_path_to_error::deserialize(options).map_err(|error| {
        let keys = error.path().iter().rev().map(|segment| match segment {
            serde_path_to_error::Segment::Seq { index } => index.to_string(),
            other => other.to_string(),
        });
        keys.fold(Error::invalid(error.inner()), Error::at)
    })
}
