//! The `url` option: the one place that requests go to.

use surmise_sdk::{Error, Result};
use url::Url;

use crate::server::{Address, PORT};

/// Stands for `{port}` while the URL is parsed.
const ANY_PORT: &str = "1";

pub(super) struct Origin {
    pub(super) address: Address,
    pub(super) is_secure: bool,
    /// What comes before each path, without a last `/`.
    pub(super) prefix: String,
}

impl Origin {
    pub(super) fn new(written: &str) -> Result<Self> {
        let refuse =
            |cause: &str| Error::invalid(format!("`{written}` is not a server's URL: {cause}"));
        let example = "write it as in `http://127.0.0.1:8000` or `https://localhost:{port}/api`";
        let url = Url::parse(&written.replacen(&format!(":{PORT}"), &format!(":{ANY_PORT}"), 1))
            .map_err(|cause| refuse(&cause.to_string()).with_help(example))?;
        let (Some(host), "http" | "https") = (url.host_str(), url.scheme()) else {
            return Err(refuse("it must start with `http://` or `https://`").with_help(example));
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::invalid("the URL has a user or a password")
                .with_help("send them in `headers.Authorization`"));
        } else if url.query().is_some() || url.fragment().is_some() || written.contains("${var:") {
            return Err(refuse("a query or a variable belongs in a request's `path`"));
        }
        let port = url.port_or_known_default().filter(|_| !written.contains(PORT));
        Ok(Self {
            address: Address { host: host.into(), port },
            is_secure: url.scheme() == "https",
            prefix: url.path().trim_end_matches('/').into(),
        })
    }

    /// The `Host` header for the server on this port.
    pub(super) fn authority(&self, port: u16) -> String {
        match (self.is_secure, port) {
            (false, 80) | (true, 443) => self.address.host.clone(),
            _ => format!("{}:{port}", self.address.host),
        }
    }
}

impl AsRef<Address> for Origin {
    fn as_ref(&self) -> &Address {
        &self.address
    }
}
