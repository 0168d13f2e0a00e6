//! Who may call: the `Host` and `Origin` checks against DNS rebinding, and the bearer token.

use std::fmt;
use std::net::Ipv6Addr;

use constant_time_eq::constant_time_eq;

use super::head::{Head, is_number, without_scheme};
use super::response::{Refusal, Status};

/// The names by which the server may be reached. By default, those of loopback.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AllowedHosts {
    listed: Vec<Authority>,
    any_host: bool,
}

impl Default for AllowedHosts {
    fn default() -> Self {
        let loopback = ["localhost", "127.0.0.1", "[::1]"];
        Self {
            listed: loopback.into_iter().filter_map(Authority::parse).collect(),
            any_host: false,
        }
    }
}

impl AllowedHosts {
    /// Reads names or addresses, separated by commas. One without a port stands for every port.
    ///
    /// `*` accepts every `Host`. It never widens the `Origin` check, or any web page could call.
    #[must_use]
    pub fn parse(list: &str) -> Option<Self> {
        let entries = list.split(',').map(str::trim).filter(|entry| !entry.is_empty());
        let (stars, names): (Vec<_>, Vec<_>) = entries.partition(|&entry| entry == "*");
        // An IPv6 address may be written without the brackets that it has in a header.
        let read = |name| Authority::parse(name).or_else(|| Authority::parse(&format!("[{name}]")));
        let listed: Vec<_> = names.into_iter().map(read).collect::<Option<_>>()?;
        let any_host = !stars.is_empty();
        (any_host || !listed.is_empty()).then_some(Self { listed, any_host })
    }

    pub(super) fn check(&self, head: &Head) -> Result<(), Refusal> {
        let is_our_host = |text: &str| {
            Authority::parse(text).is_some_and(|host| self.any_host || self.lists(&host))
        };
        if !head.headers.get("Host").as_deref().is_some_and(is_our_host)
            || !head.authority.as_deref().is_none_or(is_our_host)
        {
            return Err(Status::Forbidden
                .because("send one Host header that names one of the server's allowed hosts"));
        }
        let is_our_origin = |origin: &str| {
            without_scheme(origin).and_then(Authority::parse).is_some_and(|host| self.lists(&host))
        };
        if !head.headers.get("Origin").as_deref().is_none_or(is_our_origin) {
            return Err(Status::Forbidden.because("the Origin is not among the allowed hosts"));
        }
        Ok(())
    }

    fn lists(&self, asked: &Authority) -> bool {
        (self.listed.iter())
            .any(|known| known.host == asked.host && known.port.is_none_or(|_| known == asked))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Authority {
    /// In lower case, and an IPv6 address in its shortest form.
    host: String,
    port: Option<u16>,
}

impl Authority {
    fn parse(text: &str) -> Option<Self> {
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if is_number(port) => (host, Some(port.parse().ok()?)),
            _ => (text, None),
        };
        let is_name = !host.is_empty()
            && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
        let host = if is_name {
            host.to_ascii_lowercase()
        } else {
            host.strip_prefix('[')?.strip_suffix(']')?.parse::<Ipv6Addr>().ok()?.to_string()
        };
        Some(Self { host, port })
    }
}

/// The secret that callers send as `Authorization: Bearer`. It never prints.
#[derive(Clone)]
pub struct BearerToken(String);

impl BearerToken {
    /// A token has to be visible ASCII, or no header could carry it.
    #[must_use]
    pub fn new(secret: &str) -> Option<Self> {
        (!secret.is_empty() && secret.bytes().all(|byte| byte.is_ascii_graphic()))
            .then(|| Self(secret.to_owned()))
    }

    pub(super) fn check(&self, head: &Head) -> Result<(), Refusal> {
        let credentials = head.headers.get("Authorization").unwrap_or_default();
        let is_right = credentials.split_once(' ').is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("Bearer")
                && constant_time_eq(token.trim_ascii_start().as_bytes(), self.0.as_bytes())
        });
        is_right.then_some(()).ok_or_else(|| {
            Status::Unauthorized.because("send the server's token as `Authorization: Bearer TOKEN`")
        })
    }
}

impl fmt::Debug for BearerToken {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("BearerToken(..)")
    }
}
