//! How far Nessus got with a host. It says so in informational items, which no count would show.
//!
//! A scan that was given no credentials did all that it was asked to, and counts as complete.

use crate::import::build::Text;
use crate::input::xml::Section;

/// What one of those items says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Sign {
    NotScanned,
    LocalChecksFailed,
    /// On one protocol. Another may have let the scanner in.
    LoginRejected,
    /// To a database or a patch management system, whose checks no other login makes up for.
    ServiceLoginRejected,
    /// A port that was open stopped answering, so the checks of its service may not have run.
    PortLost,
    LimitedAccess,
    /// Any scan of Windows without credentials has this too.
    NoRegistryAccess,
    NoCredentialsGiven,
    EndOfLife,
}

#[derive(Default)]
pub struct HostOutcome {
    signs: Vec<Sign>,
    has_logged_in: bool,
    has_scored_item: bool,
}

impl HostOutcome {
    /// `is_set` says whether the host property of a name is true.
    pub fn read(host: Section<'_>, is_set: impl Fn(&str) -> bool) -> Self {
        let mut signs = Vec::new();
        if is_set("operating-system-unsupported") {
            signs.push(Sign::EndOfLife);
        }
        let mut has_scored_item = false;
        for item in host.find("ReportItem") {
            let tag = item.tag();
            has_scored_item |= tag.attribute("severity").is_some_and(|level| level != "0");
            let output = || item.load().child_text("plugin_output");
            signs.extend(tag.attribute("pluginID").and_then(|plugin| sign_of(&plugin, output)));
        }
        Self { signs, has_logged_in: is_set("Credentialed_Scan"), has_scored_item }
    }

    /// Takes in a row of a CSV export. That has no host properties, so the scan's own summary has
    /// to say whether it logged in.
    pub fn add_row(&mut self, plugin: &str, output: Option<&str>, is_scored: bool) {
        self.has_scored_item |= is_scored;
        self.has_logged_in |=
            plugin == "19506" && output.is_some_and(|it| it.contains("Credentialed checks : yes"));
        self.signs.extend(sign_of(plugin, || output.map(Text::from)));
    }

    pub fn is_past_end_of_life(&self) -> bool {
        self.signs.contains(&Sign::EndOfLife)
    }

    pub fn has_scored_item(&self) -> bool {
        self.has_scored_item
    }

    /// Why the host's findings may not be all there are.
    pub fn shortfall(&self, host: &str) -> Option<String> {
        let has = |sign| self.signs.contains(&sign);
        if has(Sign::NotScanned) {
            Some(format!("Nessus did not scan {host}, which was down or is a fragile device."))
        } else if has(Sign::LoginRejected) && !self.has_logged_in {
            Some(format!("Nessus could not log in to {host}, so no local check ran."))
        } else if has(Sign::LocalChecksFailed) {
            Some(format!("Nessus could not run its local checks on {host}."))
        } else if has(Sign::LimitedAccess)
            || has(Sign::NoRegistryAccess) && !has(Sign::NoCredentialsGiven)
        {
            Some(format!("Nessus lacked the access to run all its local checks on {host}."))
        } else if has(Sign::ServiceLoginRejected) {
            Some(format!("Nessus could not log in to a database or an integration for {host}."))
        } else if has(Sign::PortLost) {
            Some(format!("A port of {host} stopped answering while Nessus scanned it."))
        } else {
            None
        }
    }
}

fn sign_of<'a>(plugin: &str, output: impl Fn() -> Option<Text<'a>>) -> Option<Sign> {
    match plugin {
        "10180" => {
            let ping = output()?;
            ping.contains("considered as dead").then_some(Sign::NotScanned)
        }
        "11933" => Some(Sign::NotScanned),
        "21745" => Some(Sign::LocalChecksFailed),
        "104410" => Some(Sign::LoginRejected),
        "91822" | "122503" => Some(Sign::ServiceLoginRejected),
        "10919" => Some(Sign::PortLost),
        "10428" | "24786" | "35705" | "110385" | "117885" => Some(Sign::LimitedAccess),
        "26917" => Some(Sign::NoRegistryAccess),
        "110723" => Some(Sign::NoCredentialsGiven),
        "33850" | "108797" => Some(Sign::EndOfLife),
        _ => None,
    }
}
