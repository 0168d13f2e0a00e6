//! The `HDF_MCP_*` and `MCP_*` variables. One that cannot be read stops start-up, so that a typo
//! never quietly means the default.

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use hdf_mcp_protocol::ContentMode;
use hdf_mcp_protocol::http::{AllowedHosts, BearerToken};
use log::LevelFilter;

use crate::base::setting::SettingError;
use crate::base::text::non_blank;
use crate::base::time::{self, Timestamp, Zone};
use crate::workspace::Limits;

#[derive(Debug, Clone)]
pub struct Settings {
    pub root: PathBuf,
    /// False if nobody named a root and the working directory is the top of a file system. Some
    /// clients start their servers there, and their users do not mean to share the whole disk.
    pub has_root: bool,
    pub limits: Limits,
    pub writes_enabled: bool,
    pub log_level: LevelFilter,
    /// Names of tools and profiles, separated by commas. Blank means all.
    pub tools: String,
    pub content: ContentMode,
    /// A time for the clock to stand at.
    pub now: Option<Timestamp>,
}

/// Command-line flags, each of which beats its variable.
#[derive(Debug, Default)]
pub struct Flags {
    pub tools: Option<String>,
    pub content: Option<String>,
}

/// What only `--http` reads.
#[derive(Debug)]
pub struct HttpSettings {
    pub address: SocketAddr,
    pub hosts: AllowedHosts,
    pub token: Option<BearerToken>,
}

pub const MEGABYTE: usize = 1 << 20;

pub const DEFAULT_CACHE_BYTES: usize = 256 * MEGABYTE;

/// Over stdio there is one call at a time, and it has no budget unless one is set.
const UNLIMITED: usize = usize::MAX;

/// What a message may hold besides a document of the largest size.
const MESSAGE_ALLOWANCE: usize = 4 * MEGABYTE;

impl Settings {
    /// `variable` looks a name up in the environment.
    pub fn read(
        flags: Flags,
        variable: impl Fn(&str) -> Option<OsString>,
    ) -> Result<Self, SettingError> {
        let text = |name: &str| variable(name).map(|value| value.to_string_lossy().into_owned());
        let size = |name, default| {
            parse(
                name,
                text(name),
                default,
                parse_size,
                "a size above zero, such as 52428800 or 300MB",
            )
        };
        let content_name = if flags.content.is_some() { "--content" } else { "HDF_MCP_CONTENT" };
        let content = flags.content.or_else(|| text("HDF_MCP_CONTENT"));
        let log_level = text("HDF_MCP_LOG_LEVEL");
        let root = variable("HDF_MCP_ROOT").filter(|root| !root.is_empty());
        Ok(Self {
            has_root: root.is_some()
                || std::env::current_dir().is_ok_and(|here| here.parent().is_some()),
            root: root.unwrap_or_else(|| ".".into()).into(),
            limits: Limits {
                max_size: size("HDF_MCP_MAX_SIZE", 50 * MEGABYTE)?,
                cache_bytes: size("HDF_MCP_CACHE_BYTES", DEFAULT_CACHE_BYTES)?,
                work_bytes: size("HDF_MCP_WORK_BYTES", UNLIMITED)?,
            },
            // Anything but a clear yes leaves writing off.
            writes_enabled: text("HDF_MCP_ENABLE_WRITES").is_some_and(|word| {
                matches!(word.trim().to_ascii_lowercase().as_str(), "1" | "true" | "yes" | "on")
            }),
            log_level: parse(
                "HDF_MCP_LOG_LEVEL",
                log_level,
                LevelFilter::Info,
                parse_level,
                "error, warn, info or debug",
            )?,
            tools: flags.tools.or_else(|| text("HDF_MCP_TOOLS")).unwrap_or_default(),
            content: parse(
                content_name,
                content,
                ContentMode::Auto,
                parse_content,
                "auto, structured, both or text",
            )?,
            now: parse(
                "HDF_MCP_NOW",
                text("HDF_MCP_NOW"),
                None,
                |text| time::parse_date_time(text, Zone::Required).map(Some),
                "a time such as 2026-01-31T12:00:00Z",
            )?,
        })
    }

    /// With the budget that calls share when several run at once, unless one is set.
    #[must_use]
    pub fn for_many_clients(mut self) -> Self {
        if self.limits.work_bytes == UNLIMITED {
            // Comparing two files of the largest size has to fit in half of it.
            self.limits.work_bytes = self.limits.max_size.saturating_mul(32).max(1024 * MEGABYTE);
        }
        self
    }

    pub fn max_message_bytes(&self) -> usize {
        self.limits.max_size.saturating_add(MESSAGE_ALLOWANCE)
    }
}

impl HttpSettings {
    pub fn read(variable: impl Fn(&str) -> Option<OsString>) -> Result<Self, SettingError> {
        let text = |name: &str| variable(name).map(|value| value.to_string_lossy().into_owned());
        let token = text("MCP_AUTH_TOKEN").as_deref().and_then(non_blank).map(|secret| {
            BearerToken::new(secret).ok_or_else(|| SettingError {
                name: "MCP_AUTH_TOKEN",
                value: "(not shown)".to_owned(),
                expected: "ASCII without spaces, such as the output of `openssl rand -hex 32`"
                    .to_owned(),
            })
        });
        Ok(Self {
            address: parse(
                "MCP_BIND_ADDR",
                text("MCP_BIND_ADDR"),
                (Ipv4Addr::LOCALHOST, 8789).into(),
                parse_address,
                "an IP address and a port, such as 127.0.0.1:8789 or [::]:8789",
            )?,
            hosts: parse(
                "MCP_ALLOWED_HOSTS",
                text("MCP_ALLOWED_HOSTS"),
                AllowedHosts::default(),
                AllowedHosts::parse,
                "whole host names separated by commas, such as localhost,hdf.example.com:8443, or *",
            )?,
            token: token.transpose()?,
        })
    }
}

/// A cache with room for a file of this size. A parsed document takes up to about twice its file.
pub fn cache_bytes_for(file_bytes: usize) -> usize {
    file_bytes.saturating_mul(2)
}

/// A size as its variable takes it, rounded up to whole megabytes.
pub fn megabytes(bytes: usize) -> String {
    format!("{}MB", bytes.div_ceil(MEGABYTE))
}

/// Blank is the same as unset, and case does not matter.
fn parse<T>(
    name: &'static str,
    value: Option<String>,
    default: T,
    parser: fn(&str) -> Option<T>,
    expected: &str,
) -> Result<T, SettingError> {
    let Some(value) = value.filter(|value| !value.trim().is_empty()) else { return Ok(default) };
    parser(&value.trim().to_ascii_lowercase()).ok_or_else(|| SettingError {
        name,
        value,
        expected: expected.to_owned(),
    })
}

/// Bytes, or a whole number of units that are powers of 1024.
fn parse_size(text: &str) -> Option<usize> {
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit.trim_start() {
        "" | "b" => 1,
        "k" | "kb" | "kib" => 1 << 10,
        "m" | "mb" | "mib" => MEGABYTE,
        "g" | "gb" | "gib" => 1 << 30,
        _ => return None,
    };
    number
        .parse::<usize>()
        .ok()?
        .checked_mul(unit)
        .filter(|&size| size > 0 && isize::try_from(size).is_ok())
}

/// No name is looked up, so what is bound never depends on a resolver.
fn parse_address(text: &str) -> Option<SocketAddr> {
    match text.strip_prefix("localhost:") {
        Some(port) => Some((Ipv4Addr::LOCALHOST, port.parse().ok()?).into()),
        None => text.parse().ok(),
    }
}

fn parse_level(text: &str) -> Option<LevelFilter> {
    if text == "warning" { Some(LevelFilter::Warn) } else { text.parse().ok() }
}

fn parse_content(text: &str) -> Option<ContentMode> {
    match text {
        "auto" => Some(ContentMode::Auto),
        "structured" => Some(ContentMode::Structured),
        "both" => Some(ContentMode::Both),
        "text" => Some(ContentMode::Text),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, value: &str) -> Result<Settings, SettingError> {
        Settings::read(Flags::default(), |asked| (asked == name).then(|| value.into()))
    }

    #[test]
    fn sizes_take_units() {
        for (text, bytes) in [
            ("", 52_428_800),
            ("817", 817),
            ("300MB", 300 << 20),
            (" 2 GiB ", 2 << 30),
            ("64k", 65_536),
        ] {
            assert_eq!(with("HDF_MCP_MAX_SIZE", text).unwrap().limits.max_size, bytes, "{text}");
        }
        for text in ["0", "-5", "1.5MB", "MB", "lots", "99999999999999999999", "99999999999GB"] {
            assert_eq!(
                with("HDF_MCP_CACHE_BYTES", text).unwrap_err().name,
                "HDF_MCP_CACHE_BYTES",
                "{text}"
            );
        }
    }

    #[test]
    fn http_listens_on_loopback_unless_told_otherwise() {
        let address = |value: &str| {
            let variable = |name: &str| (name == "MCP_BIND_ADDR").then(|| value.into());
            HttpSettings::read(variable).unwrap().address.to_string()
        };
        assert_eq!(
            ["", "LocalHost:80", " [::]:1 "].map(address),
            ["127.0.0.1:8789", "127.0.0.1:80", "[::]:1"]
        );
    }

    #[test]
    fn only_a_clear_yes_enables_writes() {
        let enabled = |word| with("HDF_MCP_ENABLE_WRITES", word).unwrap().writes_enabled;
        assert_eq!(["1", " TRUE ", "yes", "on"].map(enabled), [true; 4]);
        assert_eq!(["", "0", "y", "enabled"].map(enabled), [false; 4]);
    }
}
