//! What a reader has to know besides the answer. Operations give these most important first.

use std::fmt::{self, Display, Formatter};

use crate::base::text::{counted, quoted};
use crate::engine::scope::Scope;
use crate::engine::search::GroupBy;
#[cfg(feature = "knowledge")]
use crate::knowledge::records::Feed;
use crate::workspace::AccessError;

/// The most overrides, or members of them, that one notice names.
const MAX_OVERRIDES_NAMED: usize = 10;

/// One thing to tell. Its `Display` is a whole sentence, to which a front may add its own remedy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Notice {
    /// Says which of several inputs another notice is about.
    InSource {
        name: String,
        notice: Box<Notice>,
    },
    /// What was repaired in a file on the way in, or what its converter warns of.
    Reading(String),
    CleanScan {
        baselines: usize,
        placeholder_id: String,
    },

    /// What the engine says of how two documents were paired.
    Comparison(String),

    /// The knowledge index could not be read, in its own words.
    IndexTrouble(String),
    /// So many open requirements have no severity.
    UnknownSeverity(usize),
    InvalidDocument {
        read: usize,
        left_out: usize,
    },
    UnreadableRequirements(usize),
    LabelOverwritten {
        label: &'static str,
        baseline: usize,
    },
    DuplicateBaselineName {
        name: String,
        positions: Vec<usize>,
    },
    /// This many more of the kind just told are not spelt out.
    MoreOfTheSame(usize),
    MergeIsHarmless,
    /// A limit that the request set keeps only the first rows.
    Showing {
        shown: usize,
        total: usize,
        noun: &'static str,
    },

    /// How old the feeds behind an answer are, in the engine's words.
    EvidenceAge(String),
    /// Which requirements lack the data that a filter asks about, in the engine's words.
    FilterGaps(String),
    /// The sources whose scans failed or are partial.
    IncompleteScans(Vec<String>),
    UndatedScans(Vec<String>),
    Ungrouped {
        count: usize,
        by: GroupBy,
    },
    /// The tools and targets that the base has and the current scans lack.
    NotScannedAgain(Vec<String>),
    /// The base has more reports of one tool and target than there are now, in the engine's words.
    FewerReports(String),
    /// The ids of findings that are not new, but rated higher than in the base.
    SeverityRaised(Vec<String>),
    BaseIsCurrent,
    /// A gate's filters leave out this many findings that would otherwise count.
    FilteredOut(usize),
    /// This many findings would fail a gate if a review found them open.
    NotReviewed(usize),
    TargetsPaired {
        old: String,
        new: String,
    },
    /// This many targets have scans of several days among the current ones.
    RepeatedScans(usize),
    /// So many scans call their host by a name that any host may have.
    SharedHostName {
        name: String,
        scans: usize,
    },
    NoMatch,
    NothingScored,
    UnscoredGroup,
    NoSourceLoaded,
    SourcesLeftOut(usize),
    ComplianceOfMatches,
    UnscoredSource,

    UnreadableScans {
        paths: Vec<String>,
        first_reason: String,
    },
    /// The folders and globs in which no scan was found.
    NoScansIn(Vec<String>),
    /// This many files in folders are no scans.
    PassedOver(usize),
    /// This many further kinds of reading notice are not spelt out.
    MoreReadingNotes(usize),
    SearchStopped,
    UnreadablePaths(usize),
    UnidentifiedFiles(usize),
    BrokenFiles {
        count: usize,
        first: String,
    },
    NothingFound,
    NoSuchSection {
        name: String,
        known: Vec<&'static str>,
    },
    RepeatedId(usize),
    /// What the engine says of the evidence behind a ranking.
    Ranking(String),

    ErrorsUnlisted {
        listed: usize,
        total: usize,
        is_exact: bool,
    },
    PackageWithoutFolder,
    PackageWithoutPlan,
    EntriesWithoutChecksum {
        count: usize,
        total: usize,
    },

    OverridesAlreadyPresent(usize),
    OverridesExpired(usize),
    /// The ids of the overrides that were left out for having expired.
    OverridesLapsed(Vec<String>),
    /// The names of unknown members that seem meant to narrow their overrides.
    OverridesHeldBack(Vec<String>),
    UnknownOverrideMembers(Vec<String>),
    /// The ids of the overrides that are dated in the future.
    OverridesPremature(Vec<String>),
    /// The ids of the overrides whose list of packages is empty.
    OverridesWithoutPackages(Vec<String>),
    /// A new override takes the place of this many earlier ones.
    OverridesRenewed(usize),
    OverridesUnmatched {
        count: usize,
        first: String,
        why: &'static str,
    },
    /// The ids of the requirements in which an attestation closed a failure.
    AttestedFailures(Vec<String>),
    ClosedByAmendments(usize),
    /// A new override gives this many findings that passed another status.
    PassesOverridden(usize),
    InvalidScansNotAmended(Vec<String>),
    /// This many new overrides hold for more than a year.
    DistantExpiry(usize),
    AmendmentsUnchained,
    ExpiryOnlyForVex,
    /// The references of external evidence that is not in the package's folder.
    ExternalEvidenceUnchecked(Vec<String>),
    /// What a format could not hold, in its writer's words.
    Export(String),
    ChecksumNotFilled(AccessError),
    ReferencesEncoded {
        member: &'static str,
        count: usize,
    },

    #[cfg(feature = "knowledge")]
    MissingFeeds(Vec<Feed>),
    #[cfg(feature = "knowledge")]
    NicknameNotIndexed {
        nickname: &'static str,
        cve_id: &'static str,
    },
    #[cfg(feature = "knowledge")]
    NicknameUnconfirmed(&'static str),
}

impl Notice {
    pub fn of_unknown_severities(scope: &Scope<'_>) -> Option<Self> {
        Self::of_unknown_count(scope.open_of_unknown_severity())
    }

    pub fn of_unknown_count(count: usize) -> Option<Self> {
        (count > 0).then_some(Self::UnknownSeverity(count))
    }

    pub fn of_incomplete_scans(sources: impl IntoIterator<Item = String>) -> Option<Self> {
        Some(Vec::from_iter(sources)).filter(|it| !it.is_empty()).map(Self::IncompleteScans)
    }

    #[must_use]
    pub fn in_source(self, name: &str) -> Self {
        Self::InSource { name: name.to_owned(), notice: Box::new(self) }
    }
}

impl Display for Notice {
    #[expect(clippy::too_many_lines, reason = "it is one sentence for each kind")]
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::InSource { name, notice } => write!(f, "{name}: {notice}"),
            Self::Reading(text) | Self::Export(text) | Self::Comparison(text) | Self::IndexTrouble(text) | Self::EvidenceAge(text) | Self::Ranking(text) => f.write_str(text),
            Self::CleanScan { baselines, placeholder_id } => write!(
                f,
                "No findings in {}: {} is a placeholder for a clean scan, not a finding.",
                counted(*baselines, "baseline"),
                quoted(placeholder_id)
            ),

            Self::InvalidDocument { read, left_out } => write!(
                f,
                "The document is not valid HDF: {} could be read and {left_out} left out. \
                 Validate it for the errors.",
                counted(*read, "requirement")
            ),
            Self::UnreadableRequirements(count) => {
                write!(f, "The counts leave out {} that cannot be read.", counted(*count, "requirement"))
            }
            Self::LabelOverwritten { label, baseline } => {
                write!(f, "label-overwritten: {label} on baseline {baseline}.")
            }
            Self::DuplicateBaselineName { name, positions } => {
                const MAX_POSITIONS: usize = 20;

                let shown = &positions[..positions.len().min(MAX_POSITIONS)];
                let more = if shown.len() < positions.len() { " and more" } else { "" };
                write!(f, "duplicate-baseline-name: {} at {shown:?}{more}.", quoted(name))
            }
            Self::MoreOfTheSame(count) => write!(f, "And {count} more like it."),
            Self::MergeIsHarmless => f.write_str("Rows and groups go by position, so the answer stands."),
            Self::Showing { shown, total, noun } => write!(f, "Showing {shown} of {total} {noun}."),

            Self::FilterGaps(gaps) => write!(f, "There is {gaps}, so the filter says nothing about those."),
            Self::IncompleteScans(sources) => {
                write!(f, "There may be more, since these scans did not complete: {}.", some_of(sources))
            }
            Self::UndatedScans(sources) => {
                write!(f, "These scans have no date, so they give no age and no trend: {}.", some_of(sources))
            }
            Self::Ungrouped { count, by } => write!(f, "No {by} is known for {}.", counted(*count, "finding")),
            Self::FewerReports(text) => f.write_str(text),
            Self::SeverityRaised(ids) => write!(f, "Not new, but rated higher than in the base: {}.", some_of(ids)),
            Self::BaseIsCurrent => f.write_str("The base is the very same files, so nothing can be new."),
            Self::UnknownSeverity(count) => write!(f, "The severity of {} is unknown, and counts as medium.", counted(*count, "open requirement")),
            Self::FilteredOut(count) => write!(f, "The filters leave out {}.", counted(*count, "open finding")),
            Self::NotReviewed(count) => write!(f, "Nobody has reviewed {} that could fail the gate; `hdf search --status notReviewed` lists them.", counted(*count, "check")),
            Self::NotScannedAgain(scans) => write!(f, "Only the base has {}.", some_of(scans)),
            Self::TargetsPaired { old, new } => {
                write!(f, "Each side has one target, so {} is compared with {}.", quoted(old), quoted(new))
            }
            Self::RepeatedScans(count) => write!(
                f,
                "Scans of several days all count for {}; leave the earlier ones out of the sources to count only the latest.",
                counted(*count, "target")
            ),
            Self::SharedHostName { name, scans } => write!(
                f,
                "{scans} scans call their host {}, so they count as one target, and an override for it holds for all. If the hosts differ, take each scan alone.",
                quoted(name)
            ),
            Self::NoMatch => f.write_str("No requirement matches."),
            Self::NothingScored => f.write_str(
                "Nothing is scored, since no requirement applies: compliance 0 does not mean failure.",
            ),
            Self::UnscoredGroup => {
                f.write_str("A group with only no_impact has nothing to score and shows compliance 0.")
            }
            Self::NoSourceLoaded => {
                f.write_str("No source loaded, so the zeros here say nothing about the scans.")
            }
            Self::SourcesLeftOut(count) => {
                write!(f, "The totals leave out {} that failed to load.", counted(*count, "source"))
            }
            Self::ComplianceOfMatches => f.write_str(
                "With a status filter, compliance covers only the matches and is not that of the scans.",
            ),
            Self::UnscoredSource => {
                f.write_str("Where no match applies there is nothing to score, and compliance shows 0.")
            }

            Self::UnreadableScans { paths, first_reason } => {
                let which = if paths.len() > 1 { "the first because" } else { "because" };
                let reason = crate::base::text::clip(first_reason.trim_end_matches('.'), 200);
                write!(f, "Could not read {}, {which} {reason}.", some_of(paths))
            }
            Self::NoScansIn(sources) => write!(f, "No scan was found in {}.", some_of(sources)),
            Self::PassedOver(count) => write!(f, "Passed over {}.", counted(*count, "non-scan file")),
            Self::MoreReadingNotes(count) => {
                write!(f, "Open single scans for {}.", counted(*count, "more such note"))
            }
            Self::SearchStopped => f.write_str("The search stopped at its limit, so there may be more."),
            Self::UnreadablePaths(count) => write!(f, "{} could not be read.", counted(*count, "path")),
            Self::UnidentifiedFiles(count) => write!(
                f,
                "Left out {} whose start and end are of no known format.",
                counted(*count, "large JSON file")
            ),
            Self::BrokenFiles { count, first } => write!(
                f,
                "Left out {} of broken JSON, such as {}.",
                counted(*count, "file"),
                quoted(first)
            ),
            Self::NothingFound => f.write_str("Nothing here looks like HDF or a known format."),
            Self::NoSuchSection { name, known } => write!(
                f,
                "There is no section {}; this document has {}.",
                quoted(name),
                known.join(", ")
            ),
            Self::RepeatedId(count) => write!(f, "{count} requirements have this id."),

            Self::ErrorsUnlisted { listed, total, is_exact } => {
                let at_least = if *is_exact { "" } else { "at least " };
                write!(f, "Only the first {listed} of {at_least}{total} errors are listed.")
            }
            Self::PackageWithoutFolder => {
                f.write_str("The package is no file, so its references were looked for under the root.")
            }
            Self::PackageWithoutPlan => f.write_str(
                "completeness was not checked: the package has no planRef, so nothing says what it should hold",
            ),
            Self::EntriesWithoutChecksum { count, total } => {
                write!(f, "{count} of {total} entries have no checksum, so nothing vouches for them.")
            }

            Self::OverridesAlreadyPresent(count) => write!(
                f,
                "The results had {} already; nothing is added twice.",
                counted(*count, "override")
            ),
            Self::OverridesExpired(count) => {
                write!(f, "Applying will be refused: {} expired.", counted(*count, "override"))
            }
            Self::OverridesLapsed(ids) => write!(
                f,
                "Not counting {} that expired: {}.",
                counted(ids.len(), "override"),
                first_of(ids, MAX_OVERRIDES_NAMED)
            ),
            Self::OverridesHeldBack(members) => write!(
                f,
                "No override with {} was applied: HDF has no such member, and without it the override \
                 would reach further than it was meant to.",
                first_of(members, MAX_OVERRIDES_NAMED)
            ),
            Self::UnknownOverrideMembers(members) => write!(
                f,
                "HDF has no member {} in an override, so it narrows nothing.",
                first_of(members, MAX_OVERRIDES_NAMED)
            ),
            Self::OverridesPremature(ids) => write!(
                f,
                "Not yet counting {} dated in the future: {}.",
                counted(ids.len(), "override"),
                first_of(ids, MAX_OVERRIDES_NAMED)
            ),
            Self::OverridesWithoutPackages(ids) => write!(
                f,
                "An empty affectedPackages reaches nothing, in {}; leave it out to reach every package.",
                first_of(ids, MAX_OVERRIDES_NAMED)
            ),
            Self::OverridesRenewed(count) => {
                write!(f, "It replaces {} of the same reach.", counted(*count, "earlier override"))
            }
            Self::OverridesUnmatched { count, first, why } => write!(
                f,
                "{} matched nothing; for {}, {why}.",
                counted(*count, "override"),
                quoted(first)
            ),
            Self::PassesOverridden(count) => write!(f, "It also takes the pass from {}. To keep that, limit it with --target or --finding.", counted(*count, "finding")),
            Self::AttestedFailures(ids) => write!(
                f,
                "An attestation closes what an automated test found to fail, in {}.",
                first_of(ids, MAX_OVERRIDES_NAMED)
            ),
            Self::ClosedByAmendments(count) => {
                write!(f, "The amendments close {}.", counted(*count, "finding"))
            }
            Self::InvalidScansNotAmended(sources) => {
                write!(f, "No amendments were applied to what is not valid HDF: {}.", some_of(sources))
            }
            Self::DistantExpiry(count) => write!(
                f,
                "The expiry of {} is more than a year away; make sure that this was decided.",
                counted(*count, "override")
            ),
            Self::AmendmentsUnchained => {
                f.write_str("The file's overrides have no chain, so the new one has no link either.")
            }
            Self::ExpiryOnlyForVex => f.write_str("--expires is only for VEX, so any other expiry stands."),
            Self::ExternalEvidenceUnchecked(references) => write!(
                f,
                "Could not check external evidence that is not in the package's folder: {}.",
                first_of(references, 10)
            ),
            Self::ChecksumNotFilled(error) => write!(
                f,
                "No checksum was filled in: {error}. References start from the folder of output."
            ),
            Self::ReferencesEncoded { member, count } => write!(
                f,
                "Percent-encoded {member} in {}, to make it a valid URI reference.",
                counted(*count, "item")
            ),

            #[cfg(feature = "knowledge")]
            Self::MissingFeeds(feeds) => {
                let remedy = match feeds[..] {
                    [Feed::Cve] => "`hdf kb sync cve --baseline`, or the tool backfill_cves",
                    [Feed::Cve, ..] => {
                        "`hdf kb sync all --baseline`, or the tools backfill_cves and sync_knowledge_source"
                    }
                    _ => "`hdf kb sync all`, or the tool sync_knowledge_source",
                };
                let names: Vec<_> = feeds.iter().map(Feed::to_string).collect();
                write!(
                    f,
                    "The index has no {} data yet. Fill it with {remedy}; without a network, `hdf kb import`.",
                    names.join(", ")
                )
            }
            #[cfg(feature = "knowledge")]
            Self::NicknameNotIndexed { nickname, cve_id } => write!(
                f,
                "{nickname} is {cve_id}, which the index lacks; any hits only share words with the query."
            ),
            #[cfg(feature = "knowledge")]
            Self::NicknameUnconfirmed(nickname) => write!(f, "If {nickname} was meant, search for that."),
        }
    }
}

/// The first few names in quotes, and how many more there are.
fn some_of(names: &[String]) -> String {
    first_of(names, 3)
}

fn first_of(names: &[String], most: usize) -> String {
    let shown = names.iter().take(most).map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

impl serde::Serialize for Notice {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
