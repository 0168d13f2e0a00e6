//! Package URLs and versions, for formats that give only their parts.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'~');
const IN_PATH: &AsciiSet = &IN_SEGMENT.remove(b'/');

/// `path` is the name, behind its namespace if it has one.
pub fn purl_of(kind: &str, path: &str, version: Option<&str>) -> String {
    let path = utf8_percent_encode(path.trim_matches('/'), IN_PATH);
    match version {
        Some(version) => format!("pkg:{kind}/{path}@{}", utf8_percent_encode(version, IN_SEGMENT)),
        None => format!("pkg:{kind}/{path}"),
    }
}

/// Advisories list one fix for each release line, in any order. This is the lowest above the
/// installed version, going by their numbers; failing that, the first.
pub fn nearest_fix<'a>(
    installed: Option<&str>,
    fixes: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let numbers = |version: &str| -> Vec<u64> {
        version.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse().ok()).collect()
    };
    let installed = numbers(installed.unwrap_or_default());
    let fixes: Vec<_> = fixes.into_iter().map(str::trim).filter(|fix| !fix.is_empty()).collect();
    let upgrades = fixes.iter().filter(|fix| numbers(fix) > installed);
    upgrades.min_by_key(|fix| numbers(fix)).or(fixes.first()).copied()
}
