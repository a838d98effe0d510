//! A server's life: where its copies are, and how one is started, reached and renewed.

mod activity;
mod address;
mod endpoint;
mod launcher;
mod options;
mod renewal;

pub(crate) use self::address::{Address, PORT, listed};
pub(crate) use self::endpoint::{Copies, Endpoint};
pub(crate) use self::launcher::{Launcher, Server, Sign};
pub(crate) use self::options::{ServerOptions, Service};
pub(crate) use self::renewal::{Renewal, RenewalOptions, unexpected};
