//! Hosts and web applications, scanned from outside.
//!
//! A query string, a response and a plugin's output never go into a fingerprint, since they differ between
//! scans of an unchanged target.

pub mod burpsuite;
mod cells;
mod hosts;
pub mod nessus;
pub mod netsparker;
pub mod nikto;
pub mod nuclei;
pub mod openvas;
pub mod qualys;
pub mod zap;

/// The scheme, host and port of an address, which name a site.
fn origin_of(url: &str) -> &str {
    let start = url.find("://").map_or(0, |at| at + "://".len());
    url[start..].find(['/', '?', '#']).map_or(url, |length| &url[..start + length])
}
