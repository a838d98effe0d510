//! The options that say what to send and what replies mean, checked and compiled.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use surmise_sdk::{Context, Error, Result};

use super::options::{self, Names, Options, Status};
use super::request::{self, Headers, Request};
use super::rules::{Capture, Rule};
use crate::rules::{Input, find_input};
use crate::settings;
use crate::variables::{Notation, Variables, Watch};

pub(super) struct Plan {
    pub(super) inputs: IndexMap<String, Call>,
    pub(super) reset_steps: Vec<ResetStep>,
    /// The name of each client. Requests that name none have the empty one.
    pub(super) clients: IndexSet<String>,
    pub(super) rules: Vec<Rule>,
    pub(super) names: Names,
    pub(super) variables: Arc<Variables>,
}

/// A request, who sends it, and what is captured from its reply.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) request: Request,
    pub(super) client: usize,
    pub(super) input: Option<Input>,
    pub(super) captures: Vec<Capture>,
}

pub(super) struct ResetStep {
    pub(super) call: Call,
    pub(super) expect: Option<String>,
    /// On whether it ever does as it should.
    pub(super) watch: Watch,
}

/// What compiling the requests builds up.
struct Compiler {
    variables: Variables,
    clients: IndexSet<String>,
    headers: Headers,
}

impl Plan {
    pub(super) fn new(options: &Options, context: &Context) -> Result<Self> {
        let variables = Variables::new(&options.service.variables, Notation::default())?
            .with_arguments(context.arguments());
        let headers = request::headers(&options.headers, &variables)?;
        let mut compiler = Compiler { variables, clients: IndexSet::new(), headers };

        settings::check_inputs(options.inputs.keys())?;
        let mut inputs = IndexMap::new();
        for (name, request) in &options.inputs {
            compiler.variables.input = Some(name.clone());
            let call = compiler.call(request, &format!("inputs.{name}"));
            let call = call.and_then(|call| {
                compiler.variables.arguments.check_sent(name, request).map(|()| call)
            });
            let call = call.map_err(|error| error.at(name).at("inputs"))?;
            inputs.insert(name.clone(), Call { input: Some(inputs.len()), ..call });
        }
        compiler.variables.input = None;
        let reset_steps =
            settings::each(&options.reset.steps, |index, step| compiler.step(index, step, &inputs));
        let reset_steps = reset_steps.map_err(|error| error.at("steps").at("reset"))?;

        let Compiler { mut variables, clients, .. } = compiler;
        let names = Vec::from_iter(inputs.keys().map(String::as_str));
        let rules = settings::each(&options.rules, |index, rule| {
            Rule::new(index, rule, &names, &mut variables)
        });
        let rules = rules.map_err(|error| error.at("rules"))?;
        if options.names.crash.is_some() && options.service.server.is_none() {
            let message = "Surmise sees a crash only if it starts the `server`";
            return Err(Error::invalid(message).at("crash").at("names"));
        }
        let (names, variables) = (options.names.clone(), variables.into());
        Ok(Self { inputs, reset_steps, clients, rules, names, variables })
    }
}

impl Compiler {
    fn client(&mut self, name: &Option<String>) -> usize {
        self.clients.insert_full(name.clone().unwrap_or_default()).0
    }

    fn call(&mut self, request: &options::Request, place: &str) -> Result<Call> {
        let captures = request.capture.iter().map(|(name, capture)| {
            Capture::new(name, capture, place, &mut self.variables)
                .map_err(|error| error.at(name).at("capture"))
        });
        Ok(Call {
            captures: captures.collect::<Result<_>>()?,
            request: Request::new(request, &self.headers, &self.variables)?,
            client: self.client(&request.client),
            input: None,
        })
    }

    fn step(
        &mut self,
        index: usize,
        step: &options::ResetStep,
        inputs: &IndexMap<String, Call>,
    ) -> Result<ResetStep> {
        let (place, client) = (format!("reset.steps[{index}]"), &step.request.client);
        let call = match &step.input {
            None => self.call(&step.request, &place)?,
            Some(name)
                if step.request
                    == options::Request { client: client.clone(), ..Default::default() } =>
            {
                self.variables.arguments.check_plain(name)?;
                let names = Vec::from_iter(inputs.keys().map(String::as_str));
                let input = &inputs[find_input(name, &names).map_err(|error| error.at("input"))?];
                let client = if client.is_some() { self.client(client) } else { input.client };
                Call { client, ..input.clone() }
            }
            Some(_) => {
                return Err(Error::invalid(
                    "beside `input`, a step takes only `client` and `expect`",
                ));
            }
        };
        if let Some(Status::Class(class)) = &step.expect
            && class.len() == 3
            && class.to_lowercase().ends_with("xx")
        {
            let error = Error::invalid("`expect` is one whole output, and not a class of statuses");
            return Err(error.with_help("write the status, as in `expect = 200`").at("expect"));
        }
        let watch = self.variables.watches.add(format!(
            "`{place}` always got a status of 400 or more, so it may reset nothing; if that is right, say so with `expect`"
        ));
        Ok(ResetStep { call, expect: step.expect.as_ref().map(Status::text), watch })
    }
}
