//! One client's cookies.

use cookie_store::{CookieError, CookieStore};
use ureq_proto::http::HeaderMap;
use ureq_proto::http::header::SET_COOKIE;
use url::Url;

/// RFC 6265 asks for 50 a site. A server that sets a new one with each reply must not fill the memory.
const MAX_COOKIES: usize = 1000;

#[derive(Default)]
pub(super) struct Jar {
    store: CookieStore,
    /// The name and value of each cookie that the latest reply set.
    latest: Vec<(String, String)>,
}

impl Jar {
    /// The cookies to send to `url`, those of longer paths first.
    pub(super) fn cookies(&self, url: &Url) -> impl Iterator<Item = (&str, &str)> {
        let mut cookies = self.store.matches(url);
        cookies.sort_by_key(|it| (std::cmp::Reverse(it.path.len()), it.name()));
        cookies.into_iter().map(|cookie| cookie.name_value())
    }

    /// Takes in a reply's cookies, and returns the name of one that a browser would not send back to `url`.
    pub(super) fn store(&mut self, headers: &HeaderMap, url: &Url) -> Option<String> {
        self.latest.clear();
        let mut unusable = None;
        for header in headers.get_all(SET_COOKIE) {
            let header = String::from_utf8_lossy(header.as_bytes()).into_owned();
            let Ok(cookie) = cookie_store::RawCookie::parse(header) else { continue };
            if self.store.iter_any().count() >= MAX_COOKIES && self.value(cookie.name()).is_none() {
                continue;
            }
            // No host has such a name, and in a debug build the library panics on it.
            let stored = match cookie.domain() {
                Some(domain) if !domain.is_ascii() => Err(CookieError::DomainMismatch),
                _ => self.store.insert_raw(&cookie, url),
            };
            let is_withheld = cookie.secure() == Some(true) && !is_secure(url);
            if stored == Err(CookieError::DomainMismatch) || is_withheld {
                unusable = Some(cookie.name().into());
            }
            if !matches!(
                stored,
                Err(CookieError::Expired) | Ok(cookie_store::StoreAction::ExpiredExisting)
            ) {
                self.latest.push((cookie.name().into(), cookie.value_trimmed().into()));
            }
        }
        unusable
    }

    pub(super) fn value(&self, name: &str) -> Option<&str> {
        let latest = self.latest.iter().rfind(|it| it.0 == name).map(|it| it.1.as_str());
        let older = self.store.iter_unexpired().filter(|it| it.name() == name);
        latest.or(older.min_by_key(|it| it.path.len()).map(|it| it.value_trimmed()))
    }
}

/// As browsers do, the library trusts a connection that stays on this machine.
fn is_secure(url: &Url) -> bool {
    url.scheme() == "https"
        || match url.host() {
            Some(url::Host::Ipv4(host)) => host.is_loopback(),
            Some(url::Host::Ipv6(host)) => host.is_loopback(),
            _ => url.host_str() == Some("localhost"),
        }
}
