//! Where a server listens, as the pipeline says it.

use surmise_sdk::{Error, Result};

use super::options::Service;
use crate::settings;

pub(crate) const PORT: &str = "{port}";

#[derive(Clone)]
pub(crate) struct Address {
    pub(crate) host: String,
    /// `None` for the free port that each started server is given.
    pub(crate) port: Option<u16>,
}

impl Address {
    /// Reads `host:port`.
    pub(crate) fn new(written: &str) -> Result<Self> {
        let parts = written.rsplit_once(':').filter(|(it, _)| !it.is_empty() && !it.contains('/'));
        match parts.map(|(host, port)| (host.into(), port, port.parse())) {
            Some((host, PORT, _)) => Ok(Self { host, port: None }),
            Some((host, _, Ok(port @ 1..))) => Ok(Self { host, port: Some(port) }),
            _ => Err(Error::invalid(format!("`{written}` is not an address"))
                .with_help("write `host:port`, as in `127.0.0.1:6379` or `[::1]:6379`")),
        }
    }
}

/// Reads the option `key`, or the list `list_key` of one for each worker. With neither, it reads `default`.
pub(crate) fn listed<T: AsRef<Address>>(
    (key, one): (&str, &Option<String>),
    (list_key, many): (&str, &[String]),
    default: &str,
    service: &Service,
    read: impl Fn(&str) -> Result<T>,
) -> Result<Vec<T>> {
    let takes_port = service.server.as_ref().is_some_and(|server| server.takes_port());
    let read = |written: &str| match read(written)? {
        place if place.as_ref().port.is_some() || takes_port => Ok(place),
        _ => Err(Error::invalid(format!("`{PORT}` works only with a `server` that is passed it"))),
    };
    if service.shared && (service.server.is_some() || !many.is_empty()) {
        let message = format!("`shared` is for one running server, at `{key}`");
        return Err(Error::invalid(message).at("shared"));
    }
    match (one, &service.server) {
        (None, None) if many.is_empty() => Err(Error::invalid("there is no server to talk to")
            .with_help(format!("give its `{key}`, or a `server` table that says how to start it"))),
        (None, None) => {
            let places = settings::each(many, |index, written| match read(written)? {
                _ if many[..index].contains(written) => {
                    Err(Error::invalid("two workers on one server would reset each other"))
                }
                place => Ok(place),
            });
            places.map_err(|error| error.at(list_key))
        }
        _ if !many.is_empty() => {
            let message = format!("`{list_key}` cannot go with `{key}` or `server`");
            Err(Error::invalid(message).at(list_key))
        }
        (Some(written), _) => Ok(vec![read(written).map_err(|error| error.at(key))?]),
        (None, Some(_)) if takes_port => Ok(vec![read(default)?]),
        (None, Some(_)) => Err(Error::invalid("Surmise cannot tell where the server will listen")
            .with_help(format!("pass it `{PORT}`, or give its `{key}`"))
            .at("command")
            .at("server")),
    }
}

impl AsRef<Self> for Address {
    fn as_ref(&self) -> &Self {
        self
    }
}
