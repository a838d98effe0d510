//! Which server certificates are believed.
//!
//! The rules are the web's, but for two things that OpenSSL allows and that nearly every test server has:
//! a self-signed certificate that is its own authority, and a host named only as the subject's common name.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};
use surmise_sdk::{Error, Result};

/// In DER, the type of a name's common name (RFC 5280, appendix A.1).
const COMMON_NAME: &[u8] = &[0x06, 0x03, 0x55, 0x04, 0x03];

#[derive(Debug)]
pub(super) struct Trust {
    /// `None` believes anyone.
    verifier: Option<Arc<WebPkiServerVerifier>>,
    listed: Vec<CertificateDer<'static>>,
    schemes: Vec<SignatureScheme>,
}

type Verdict<T> = Result<T, rustls::Error>;

impl Trust {
    pub(super) fn anyone(provider: &CryptoProvider) -> Self {
        let schemes = provider.signature_verification_algorithms.supported_schemes();
        Self { verifier: None, listed: Vec::new(), schemes }
    }

    pub(super) fn system(provider: &Arc<CryptoProvider>) -> Result<Self> {
        Self::listed(rustls_native_certs::load_native_certs().certs, provider).map_err(|_| {
            Error::invalid("this system lists no certificate authorities").with_help("set `tls.ca`")
        })
    }

    pub(super) fn listed(
        listed: Vec<CertificateDer<'static>>,
        provider: &Arc<CryptoProvider>,
    ) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(listed.iter().cloned());
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone())
            .build()
            .map_err(|_| Error::invalid("none of its certificates can be read"))?;
        Ok(Self { verifier: Some(verifier), listed, ..Self::anyone(provider) })
    }
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        use rustls::Error::InvalidCertificate;

        let Some(verifier) = &self.verifier else { return Ok(ServerCertVerified::assertion()) };
        let verdict = match verifier.verify_server_cert(certificate, chain, name, ocsp, now) {
            // The dates are checked before this is, and the name after.
            Err(InvalidCertificate(fault))
                if is(&fault, &webpki::Error::CaUsedAsEndEntity)
                    && self.listed.contains(certificate) =>
            {
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)
            }
            verdict => verdict.map(drop),
        };
        match verdict {
            Err(InvalidCertificate(CertificateError::NotValidForNameContext {
                presented, ..
            })) if presented.is_empty() && has_common_name(certificate, &name.to_str()) => {}
            verdict => verdict?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        match &self.verifier {
            Some(verifier) => verifier.verify_tls12_signature(message, certificate, signed),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        match &self.verifier {
            Some(verifier) => verifier.verify_tls13_signature(message, certificate, signed),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.schemes.clone()
    }
}

fn is(fault: &CertificateError, cause: &webpki::Error) -> bool {
    matches!(fault, CertificateError::Other(other) if other.0.downcast_ref() == Some(cause))
}

fn has_common_name(certificate: &CertificateDer<'_>, name: &str) -> bool {
    let Ok(parsed) = webpki::EndEntityCert::try_from(certificate) else { return false };
    let subject = parsed.subject();
    memchr::memmem::find_iter(subject, COMMON_NAME).any(|start| {
        matches!(&subject[start + COMMON_NAME.len()..], [_kind, length, rest @ ..]
            if rest.get(..usize::from(*length)).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes())))
    })
}

pub(super) fn explain(fault: &CertificateError) -> Error {
    let (cause, remedy) = match fault {
        CertificateError::NotValidForNameContext { .. } => {
            (fault.to_string(), "set `tls.name` to a name that it has")
        }
        _ if is(fault, &webpki::Error::UnsupportedCertVersion) => {
            ("it is of X.509's first version".into(), "issue it with a `subjectAltName` extension")
        }
        _ if matches!(fault, CertificateError::UnknownIssuer | CertificateError::BadSignature)
            || is(fault, &webpki::Error::CaUsedAsEndEntity) =>
        {
            (
                "no trusted authority has signed it".into(),
                "set `tls.ca` to its authority's certificate",
            )
        }
        _ => (fault.to_string(), "issue a new one"),
    };
    Error::failed(format!("the server's certificate is refused: {cause}"))
        .with_help(format!("{remedy}, or set `tls.insecure = true` to accept any"))
}
