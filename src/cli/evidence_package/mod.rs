//! `hdf evidence`: `verify` and `info` are here.

mod build;

use serde::Serialize;

use super::compliance::print_agent_overrides;
use super::paint::Tone;
use super::shell::{Shell, print_json, print_line, print_marked, report, report_notices};
use super::table::{Cell, Table};
use super::validate::print_verdict;
use super::{CliError, Exit};
use crate::model::EvidencePackage;
use crate::model::schema::Mode;
use crate::ops::Notice;
use crate::ops::evidence_package::{
    CheckedEntry, Demand, Outcome, Package, Request, Tally, Verification,
};

/// Make an evidence package, or look into one
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  hdf evidence verify audit/package.json")]
pub enum Evidence {
    Build(Box<build::Build>),
    /// Check a package's checksums, and that it has results for all of its plan; exit 1 if not
    #[command(
        after_help = "Example:\n  hdf evidence verify audit/package.json --require-checksums"
    )]
    Verify(PackageFlags),
    /// List what a package holds
    #[command(after_help = "Example:\n  hdf evidence info audit/package.json")]
    Info {
        /// Verify it instead, as `hdf evidence verify` does
        #[arg(long)]
        verify: bool,

        #[command(flatten)]
        package: PackageFlags,
    },
}

#[derive(clap::Args)]
pub struct PackageFlags {
    /// The package; its references start from its folder
    #[arg(value_name = "PACKAGE")]
    file: String,

    /// Do not check that the plan is covered
    #[arg(long)]
    checksums_only: bool,

    /// Also fail if an entry has no checksum
    #[arg(long)]
    require_checksums: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    valid: bool,
    results: &'a [CheckedEntry<'a>],
    #[serde(flatten)]
    tally: Tally,
    agent_overrides: usize,
    /// What the package lacks of its plan.
    gaps: Vec<String>,
}

impl Evidence {
    pub fn run(self, shell: &Shell) -> Result<Exit, CliError> {
        let (flags, verifies) = match self {
            Self::Build(command) => return command.run(shell),
            Self::Verify(flags) => (flags, true),
            Self::Info { package, verify } => (package, verify),
        };
        let opened = shell.open(&flags.file)?;
        let package = match Package::of(&opened, Mode::Lenient) {
            Ok(package) => package,
            Err(verdict) => {
                if shell.globals.json {
                    print_json(
                        &serde_json::json!({"valid": false, "schemaErrors": verdict.errors}),
                    )?;
                } else {
                    print_verdict(&flags.file, &verdict)?;
                }
                return Ok(Exit::FAILURE);
            }
        };
        if verifies {
            flags.verify(shell, &package)
        } else {
            list(shell, package.root).map(|()| Exit::SUCCESS)
        }
    }
}

fn list(shell: &Shell, package: EvidencePackage<'_>) -> Result<(), CliError> {
    if shell.globals.json {
        return print_json(&package.node());
    }
    let mut table = Table::new(["TYPE", "URI", "CHECKSUM"]);
    for entry in package.entries().chain(package.external_entries()) {
        let texts = [entry.kind, entry.uri, entry.checksum_algorithm];
        table.add(texts.map(|text| Cell::text(text.unwrap_or("-"))));
    }
    let plan = package.plan_reference().unwrap_or("none");
    print_line(format_args!("{} (plan: {plan})", package.name()))?;
    shell.print_table(&table)
}

impl PackageFlags {
    fn verify(&self, shell: &Shell, package: &Package<'_>) -> Result<Exit, CliError> {
        let request = Request {
            checksums: if self.require_checksums { Demand::Required } else { Demand::WhereStated },
            plan: if self.checksums_only { Demand::Unchecked } else { Demand::WhereStated },
        };
        let Verification { valid, entries, tally, gaps, agent_overrides, mut notices, .. } =
            package.verify(&shell.files, request)?;
        // The output names each entry that has no checksum.
        notices.retain(|notice| !matches!(notice, Notice::EntriesWithoutChecksum { .. }));
        report_notices(&notices);
        let gaps: Vec<_> = gaps.iter().map(ToString::to_string).collect();
        for gap in &gaps {
            report(Tone::Bad, "✗ ", gap);
        }

        if shell.globals.json {
            print_json(&Output { valid, results: &entries, tally, agent_overrides, gaps })?;
        } else {
            entries.iter().try_for_each(print_entry)?;
            let Tally { matched, mismatched, skipped, errors, unchecked } = tally;
            let unchecked =
                if unchecked > 0 { format!(", {unchecked} not checked") } else { String::new() };
            print_line(format_args!(
                "{matched} matched, {mismatched} mismatched, {skipped} skipped, {errors} unreadable{unchecked}"
            ))?;
            print_agent_overrides(agent_overrides)?;
        }
        Ok(Exit::passing_if(valid))
    }
}

fn print_entry(entry: &CheckedEntry<'_>) -> Result<(), CliError> {
    let (tone, mark, remark) = match entry.outcome {
        Outcome::Match => (Tone::Good, "✓ ", ""),
        Outcome::Skipped => (Tone::Faint, "- ", ": no checksum"),
        Outcome::Unchecked => {
            (Tone::Warning, "? ", ": not checked, since it is not in the package's folder")
        }
        Outcome::Mismatch { .. } => (Tone::Bad, "✗ ", ": "),
        Outcome::Error { .. } => (Tone::Bad, "! ", ": "),
    };
    let problem = entry.outcome.problem().unwrap_or_default();
    print_marked(tone, mark, format_args!("{}{remark}{problem}", entry.uri))
}
