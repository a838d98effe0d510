//! The `tls` table, and one connection's encryption.

use std::io::{Read, Write};
use std::sync::Arc;

use rustls::client::Resumption;
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{AlertDescription, ClientConfig, ClientConnection, InconsistentKeys};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surmise_sdk::files::read_text;
use surmise_sdk::{Context, Error, Result};

use super::trust::{self, Trust};
use crate::identity::incidental;

pub(super) const NOT_TLS_HINT: &str = "check that the port speaks TLS at this point";

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TlsOptions {
    /// A PEM file of the authorities to trust, or of the server's own self-signed certificate. Default:
    /// the system's authorities.
    #[schemars(transform = incidental)]
    ca: Option<String>,
    /// The name that the server's certificate must have. Default: the host that is called.
    name: Option<String>,
    /// Accepts any certificate.
    #[schemars(transform = incidental)]
    insecure: bool,
    /// A PEM file of the client's certificate, and then its chain.
    certificate: Option<String>,
    /// A PEM file of the client's private key, with no password. Default: `certificate`.
    #[schemars(transform = incidental)]
    key: Option<String>,
}

pub(crate) struct Tls {
    config: Arc<ClientConfig>,
    name: Option<ServerName<'static>>,
}

pub(super) struct Tunnel(ClientConnection);

impl Tls {
    pub(crate) fn new(options: &TlsOptions, context: &Context) -> Result<Self> {
        Self::configure(options, context).map_err(|error| error.at("tls"))
    }

    fn configure(options: &TlsOptions, context: &Context) -> Result<Self> {
        #[allow(
            deprecated,
            reason = "the provider with post-quantum key exchange takes minutes to build"
        )]
        let provider = Arc::new(ring::default_provider());
        let trust = match (&options.ca, options.insecure) {
            (Some(_), true) => {
                return Err(Error::invalid("`insecure` would ignore `ca`").at("insecure"));
            }
            (Some(file), false) => certificates(file, context)
                .and_then(|listed| Trust::listed(listed, &provider))
                .map_err(|error| error.at("ca"))?,
            (None, true) => Trust::anyone(&provider),
            (None, false) => Trust::system(&provider)?,
        };
        let builder = ClientConfig::builder_with_provider(Arc::clone(&provider))
            .with_safe_default_protocol_versions()
            .map_err(Error::failed)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(trust));
        let mut config = match (&options.certificate, &options.key) {
            (Some(certificate), key) => {
                let chain =
                    certificates(certificate, context).map_err(|it| it.at("certificate"))?;
                let signer = signer(chain, key.as_ref().unwrap_or(certificate), &provider, context);
                builder.with_client_cert_resolver(Arc::new(signer.map_err(|it| it.at("key"))?))
            }
            (None, Some(_)) => return Err(Error::invalid("`key` needs `certificate`").at("key")),
            (None, None) => builder.with_no_client_auth(),
        };
        // A resumed session would carry something over from one query to the next.
        config.resumption = Resumption::disabled();
        let name = options.name.as_deref().map(server_name).transpose();
        Ok(Self { config: config.into(), name: name.map_err(|error| error.at("name"))? })
    }

    pub(super) fn tunnel(&self, host: &str) -> Result<Tunnel> {
        let name = match &self.name {
            Some(name) => name.clone(),
            None => server_name(host.trim_matches(['[', ']']))?,
        };
        let mut connection =
            ClientConnection::new(Arc::clone(&self.config), name).map_err(explain)?;
        connection.set_buffer_limit(None);
        Ok(Tunnel(connection))
    }
}

fn server_name(name: &str) -> Result<ServerName<'static>> {
    ServerName::try_from(name.to_owned())
        .map_err(|_| Error::invalid(format!("`{name}` is not a name that a certificate can have")))
}

fn certificates(file: &str, context: &Context) -> Result<Vec<CertificateDer<'static>>> {
    let text = read_pem(file, context)?;
    match CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(found) if !found.is_empty() => Ok(found),
        Ok(_) => Err(Error::invalid(format!("`{file}` holds no certificate"))
            .with_help("it needs a block that starts with `-----BEGIN CERTIFICATE-----`")),
        Err(cause) => Err(Error::invalid(format!("`{file}` is damaged: {cause}"))),
    }
}

/// The error blames the option, since the file may not be there to point at.
fn read_pem(file: &str, context: &Context) -> Result<String> {
    read_text(&context.folder().join(file)).map_err(|error| {
        Error::invalid(format!("`{file}`: {}", error.message()))
            .with_help("name a PEM file, relative to the pipeline")
    })
}

fn signer(
    chain: Vec<CertificateDer<'static>>,
    file: &str,
    provider: &CryptoProvider,
    context: &Context,
) -> Result<SingleCertAndKey> {
    let key = PrivateKeyDer::from_pem_slice(read_pem(file, context)?.as_bytes()).map_err(|_| {
        Error::invalid(format!("`{file}` holds no private key that can be read"))
            .with_help("`key` names a PEM file; `openssl pkey` takes a password off one")
    })?;
    let key = provider.key_provider.load_private_key(key).map_err(|_| {
        Error::invalid(format!("the key in `{file}` is of an unsupported kind"))
            .with_help("use RSA of 2048 bits or more, P-256, P-384 or Ed25519")
    })?;
    // The library cannot read a certificate of X.509's first version, but the server may.
    let certified = CertifiedKey::new(chain, key);
    if certified.keys_match() == Err(InconsistentKeys::KeyMismatch.into()) {
        return Err(Error::invalid(format!("the key in `{file}` is not that of `certificate`")));
    }
    Ok(certified.into())
}

impl Tunnel {
    pub(super) fn is_handshaking(&self) -> bool {
        self.0.is_handshaking()
    }

    /// The records to send: any that are owed, and then those of `bytes`.
    pub(super) fn encrypt(&mut self, bytes: &[u8]) -> Vec<u8> {
        let _unlimited = self.0.writer().write_all(bytes);
        let mut records = Vec::new();
        while self.0.wants_write() && self.0.write_tls(&mut records).is_ok() {}
        records
    }

    /// Appends what the records carry to `received`, and says whether the server may send more.
    pub(super) fn decrypt(&mut self, mut records: &[u8], received: &mut Vec<u8>) -> Result<bool> {
        while !records.is_empty() {
            self.0
                .read_tls(&mut records)
                .map_err(|it| Error::failed(format!("TLS failed: {it}")))?;
            let is_open = match self.0.process_new_packets() {
                Ok(state) => !state.peer_has_closed(),
                // In TLS 1.3, a client's certificate is refused only after the handshake.
                Err(rustls::Error::AlertReceived(alert))
                    if !self.is_handshaking() && !refuses_the_client(alert) =>
                {
                    false
                }
                Err(cause) => return Err(explain(cause)),
            };
            let _would_block = self.0.reader().read_to_end(received);
            if !is_open {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn farewell(mut self) -> Vec<u8> {
        self.0.send_close_notify();
        self.encrypt(&[])
    }
}

fn refuses_the_client(alert: AlertDescription) -> bool {
    use AlertDescription::*;

    matches!(
        alert,
        AccessDenied
            | BadCertificate
            | CertificateExpired
            | CertificateRequired
            | CertificateRevoked
            | CertificateUnknown
            | DecryptError
            | HandshakeFailure
            | UnknownCA
            | UnsupportedCertificate
    )
}

fn explain(cause: rustls::Error) -> Error {
    let failure = Error::failed(format!("TLS failed: {cause}"));
    match cause {
        rustls::Error::InvalidCertificate(fault) => trust::explain(&fault),
        rustls::Error::AlertReceived(alert) if refuses_the_client(alert) => failure.with_help(
            "if the server checks its clients, set `tls.certificate` and `tls.key` to ones that it trusts",
        ),
        rustls::Error::InvalidMessage(_) => {
            Error::failed("TLS failed: the server sent something else").with_help(NOT_TLS_HINT)
        }
        _ => failure.with_help("Surmise speaks TLS 1.2 and 1.3, with forward secrecy"),
    }
}
