//! An adapter together with a server that Surmise starts, or a reset that Surmise runs.

use std::sync::Arc;

use serde_json::Value;
use surmise_sdk::{Context, Error, ErrorKind, Exchange, Result, Script, Session};

use super::Launch;
use super::adapter::Adapter;
use crate::server::{Launcher, Renewal, RenewalOptions, Server, ServerOptions, Sign};
use crate::variables::{Declarations, Notation, Template, Values, Variables};

pub(super) struct Setting {
    launcher: Option<Launcher>,
    renewal: Renewal,
    /// There are none, but the reset's command is filled as any other is.
    variables: Arc<Variables>,
}

pub(super) struct Served {
    launch: Arc<Launch>,
    setting: Arc<Setting>,
    worker: usize,
    /// The adapter comes first, so that it is stopped while its server still lives.
    running: Option<(Adapter, Option<Server>)>,
    is_used: bool,
}

impl Setting {
    pub(super) fn new(
        server: &Option<ServerOptions>,
        renewal: &RenewalOptions,
        context: &Context,
    ) -> Result<Option<Self>> {
        let launcher = server.as_ref().map(|server| {
            let sign = match server.takes_port() {
                true => Sign::TcpOrUdp,
                false if server.announces_itself() => Sign::None,
                false => {
                    return Err(Error::invalid("Surmise cannot tell when the server is ready")
                        .with_help("pass it `{port}`, or give a `ready` pattern")
                        .at("command"));
                }
            };
            Launcher::new(server, sign, context)
        });
        let launcher = launcher.transpose().map_err(|error| error.at("server"))?;
        let variables = Arc::new(Variables::new(&Declarations::new(), Notation::default())?);
        let mut words = renewal.command.iter().flatten();
        if let Some(index) = words.position(|word| Template::quiet(word, &variables).is_err()) {
            let error = Error::invalid("`${var:` names a variable, and `process` has none")
                .with_help("let the adapter do what needs the value, or write `$${var:` for the text itself");
            return Err(error.at(index).at("command").at("reset"));
        }
        let renewal = Renewal::new(renewal, server.is_some(), &variables, context)?;
        Ok((server.is_some() || !renewal.is_idle()).then_some(Self {
            launcher,
            renewal,
            variables,
        }))
    }
}

impl Served {
    pub(super) fn start(
        launch: &Arc<Launch>,
        setting: &Arc<Setting>,
        worker: usize,
    ) -> Result<Self> {
        let (launch, setting) = (Arc::clone(launch), Arc::clone(setting));
        let mut served = Self { launch, setting, worker, running: None, is_used: false };
        served.restart()?;
        Ok(served)
    }

    fn restart(&mut self) -> Result<()> {
        self.running = None;
        let launcher = self.setting.launcher.as_ref();
        let server = launcher.map(|launcher| launcher.start_on_free_port(&[])).transpose()?;
        let adapter = self.launch.start(self.worker, |text| fill(server.as_ref(), text))?;
        self.running = Some((adapter, server));
        Ok(())
    }

    fn renew(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_used, true) && self.setting.renewal.restart {
            self.restart()?;
        }
        let server = self.running.as_ref().and_then(|(_, server)| server.as_ref());
        let values = Values::new(&self.setting.variables);
        self.setting.renewal.run_command(self.worker, &values, |text| fill(server, text))
    }

    /// What an adapter says of a dead server is no answer of the system's.
    fn ask<T>(&mut self, ask: impl FnOnce(&mut Adapter) -> Result<T>) -> Result<T> {
        let (adapter, server) =
            self.running.as_mut().ok_or_else(|| Error::lost("the server did not restart"))?;
        let answer = ask(adapter);
        let server = server.as_ref().filter(|server| match &answer {
            Ok(_) => server.has_ended(),
            Err(error) => error.kind() != ErrorKind::Stopped,
        });
        server.and_then(Server::death).map_or(answer, |death| Err(Error::lost(death)))
    }
}

fn fill(server: Option<&Server>, text: &str) -> String {
    server.map_or_else(|| text.into(), |server| server.fill(text))
}

impl Session for Served {
    fn reset(&mut self) -> Result<()> {
        self.renew()?;
        self.ask(Adapter::reset)
    }

    fn step(&mut self, input: &str) -> Result<String> {
        self.ask(|adapter| adapter.step(input))
    }

    fn step_with(&mut self, input: &str, arguments: &Value) -> Result<String> {
        self.ask(|adapter| adapter.step_with(input, arguments))
    }

    fn play(&mut self, script: &Script) -> Result<Option<Vec<String>>> {
        if !self.launch.protocol.takes_scripts {
            return Ok(None);
        } else if script.reset {
            self.renew()?;
        }
        self.ask(|adapter| adapter.play(script))
    }

    fn accepts(&mut self, word: &Value) -> Result<bool> {
        self.renew()?;
        self.ask(|adapter| adapter.accepts(word))
    }

    fn label(&mut self, word: &Value) -> Result<String> {
        self.renew()?;
        self.ask(|adapter| adapter.label(word))
    }

    fn last_exchange(&self) -> Option<Exchange> {
        self.running.as_ref()?.0.last_exchange()
    }
}
