//! The `http` oracle: a web service that the pipeline describes without code.
//!
//! The options compile into a [`Plan`]. Each worker holds a [`Visit`] to its own copy of the server.

mod body;
mod jar;
mod link;
mod options;
mod origin;
mod plan;
mod request;
mod response;
mod rules;
mod session;
mod source;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::Value;
use surmise_sdk::{Context, Description, Error, Oracle, Result, Session};

use self::link::Wire;
use self::options::Options;
use self::origin::Origin;
use self::plan::Plan;
use self::response::HTTPS_HINT;
use self::session::Visit;
use crate::identity;
use crate::server::{self, Copies, Sign};
use crate::settings::millis;
use crate::transport::Tls;

pub(crate) struct Http {
    service: Arc<Service>,
    identity: Value,
}

/// What all workers share.
struct Service {
    plan: Plan,
    /// One for each worker, or one for all.
    origins: Vec<Origin>,
    copies: Arc<Copies>,
    wire: Wire,
    warned_of_cookie: AtomicBool,
}

pub(crate) fn build(options: Options, context: &Context) -> Result<Http> {
    let scheme = if options.tls.is_some() { "https" } else { "http" };
    let default = format!("{scheme}://127.0.0.1:{{port}}");
    let (one, many) = (("url", &options.url), ("urls", &options.urls[..]));
    let origins = server::listed(one, many, &default, &options.service, Origin::new)?;
    let first = &origins[0];
    if origins.iter().any(|it| (it.is_secure, &it.prefix) != (first.is_secure, &first.prefix)) {
        return Err(Error::invalid("the copies may differ only in host and port").at("urls"));
    } else if options.tls.is_some() && !first.is_secure {
        return Err(Error::invalid("`tls` needs a `url` that starts with `https://`").at("tls"));
    }
    let tls = first.is_secure.then(|| Tls::new(&options.tls.clone().unwrap_or_default(), context));
    let plan = Plan::new(&options, context)?;
    let addresses = origins.iter().map(|origin| origin.address.clone());
    let life = (&options.service, &options.reset.renewal);
    let copies = Copies::new(addresses, life, Sign::Tcp, &plan.variables, context)?.into();
    let wire = Wire {
        tls: tls.transpose()?,
        timeout: millis(options.service.timeout_ms),
        max_reply_bytes: options.service.max_reply_bytes,
        seen: Default::default(),
    };
    // Of a URL, the port says only which copy it is.
    let mut identity = identity::of(&options);
    identity["host"] = first.address.host.as_str().into();
    identity["prefix"] = first.prefix.as_str().into();
    let service = Service { plan, origins, copies, wire, warned_of_cookie: false.into() }.into();
    Ok(Http { service, identity })
}

impl Oracle for Http {
    fn describe(&self) -> Description {
        let Service { plan, copies, .. } = &*self.service;
        let mut description = Description::mealy(plan.inputs.keys(), self.identity.clone());
        description.copies = copies.count();
        description.takes_arguments = true;
        description
    }

    fn open(&self, worker: usize) -> Result<Box<dyn Session>> {
        Ok(Box::new(Visit::new(&self.service, worker)?))
    }

    fn review(&self, outputs: &[&str]) -> Result<Vec<String>> {
        let Service { plan, wire, .. } = &*self.service;
        let mut warnings = plan.variables.warnings(outputs);
        match outputs {
            [only] if *only == plan.names.closed => return Err(wire.never_answered()),
            ["400"] if wire.tls.is_none() => {
                warnings.push(format!("every request got the status 400; {HTTPS_HINT}"));
            }
            [only] if only.parse().is_ok_and(|status: u16| status >= 300) => warnings.push(
                format!("every request got the status {only}; `surmise query` shows the replies"),
            ),
            _ => {}
        }
        Ok(warnings)
    }
}
