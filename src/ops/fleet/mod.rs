//! Answering from more scans than memory holds.
//!
//! The scans are read a few at a time on all cores. Each batch is asked the whole question, and only its
//! tally, its share of the first rows and an outline of its scans are kept. A batch's answer may depend
//! on scans outside it ([`ties`]). That shows only once all have been read, and then the fleet is read a
//! second time, in batches that keep such scans together. So the answer is always that of the whole.

mod foremost;
mod ties;

use std::sync::Arc;

pub use self::foremost::{Foremost, Turn, Wanted};
use self::ties::Ties;
use super::amender::{Amender, AmendmentFiles};
use super::amending::Amendments;
use super::expansion::LeftOut;
use super::members::{Members, Outcome};
use super::outline::ScanOutline;
use super::{Error, Notice};
use crate::base::parallel;
use crate::base::time::Timestamp;
use crate::engine::evidence::{Feeds, InformedScope};
use crate::engine::scope::Scope;
use crate::engine::search::Scopes;
use crate::engine::triage::Inventory;
use crate::model::Detail;
use crate::model::advisories::AdvisoryAliases;
use crate::workspace::{Files, Manner};

/// Larger batches share more look-ups in the knowledge index, and smaller ones stay in the processor's cache.
const BATCH_BYTES: u64 = 2 << 20;

pub struct Fleet<'a> {
    pub files: &'a dyn Files,
    pub feeds: &'a dyn Feeds,
    pub members: &'a Members<'a>,
    /// Of each member's file.
    pub sizes: Vec<u64>,
    pub amendments: &'a Amendments<'a>,
    pub detail: Detail,
    /// Whether the question takes two scanners' reports of one flaw for one finding.
    pub merges_findings: bool,
}

/// Some of a question's scans, or all of them.
pub struct Batch<'a> {
    pub scopes: Scopes<'a>,
    pub inventories: &'a [(String, Inventory)],
    /// Where its scans stand in the fleet. A batch that has them all needs none.
    pub positions: &'a [usize],
}

impl Batch<'_> {
    /// The [`Turn::scan`] of the rows from this document.
    pub fn turn_of(&self, document: usize) -> usize {
        self.positions.get(document).copied().unwrap_or_default()
    }
}

/// All that a question keeps of a batch, besides rows.
pub trait Tally: Default + Send {
    fn absorb(&mut self, later: Self);
}

pub struct Folded<T, R> {
    pub tally: T,
    pub rows: Vec<R>,
    pub scans: Vec<ScanOutline>,
    pub left_out: LeftOut,
    pub amendment_notices: Vec<Notice>,
    /// When time alone will change what the amendments do.
    pub amendments_change_at: Option<Timestamp>,
}

/// What reading some batches has shown, whatever the question. Each item has its member's position.
#[derive(Default)]
struct Read {
    outcomes: Vec<(usize, Outcome)>,
    scans: Vec<(usize, ScanOutline)>,
    ties: Ties,
}

/// What all batches of one reading share.
struct Pass<'p> {
    now: Timestamp,
    amender: Amender<'p>,
    /// Known on the second reading.
    aliases: Option<Arc<AdvisoryAliases>>,
}

impl Fleet<'_> {
    pub fn fold<T: Tally, R: Send>(
        &self,
        wanted: &Wanted<R>,
        ask: &(dyn Fn(&Batch<'_>, &Foremost<'_, R>) -> T + Sync),
    ) -> Result<Folded<T, R>, Error> {
        let now = self.files.now();
        let amendments = AmendmentFiles::open(self.files, self.amendments)?;
        let mut batches = self.batches((0..self.sizes.len()).map(|member| vec![member]).collect());
        let mut aliases = None;
        loop {
            let pass = Pass { now, amender: amendments.amender(now)?, aliases: aliases.take() };
            let (foremost, mut tally, mut read) =
                (Foremost::new(wanted), T::default(), Read::default());
            let progress = self.files.progress("Reading", self.sizes.len());
            let work = |batch: &Vec<usize>| {
                let mut tally = T::default();
                let read = self.read(batch, &pass, &mut |batch| tally = ask(batch, &foremost))?;
                for _ in batch {
                    progress.advance();
                }
                Ok((tally, read))
            };
            parallel::map_into(
                usize::MAX,
                batches.iter().collect(),
                work,
                |done: Result<_, Error>| {
                    let (later_tally, later): (T, Read) = done?;
                    tally.absorb(later_tally);
                    read.outcomes.extend(later.outcomes);
                    read.scans.extend(later.scans);
                    read.ties.absorb(later.ties);
                    Ok::<_, Error>(())
                },
            )?;

            let left_out = self.members.left_out(in_order(read.outcomes))?;
            if pass.aliases.is_none() && !read.ties.are_kept_by(&batches) {
                let (groups, known) = read.ties.into_groups(self.sizes.len());
                (batches, aliases) = (self.batches(groups), Some(Arc::new(known)));
                continue;
            }
            return Ok(Folded {
                tally,
                rows: foremost.into_rows(),
                scans: in_order(read.scans).collect(),
                left_out,
                amendments_change_at: pass.amender.changes_at,
                amendment_notices: pass.amender.into_notices(),
            });
        }
    }

    /// The members in batches, each in their order. No group is divided.
    fn batches(&self, groups: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
        let most_bytes = BATCH_BYTES.min(self.files.holdable_bytes());
        let (mut batches, mut batch, mut bytes) = (Vec::new(), Vec::new(), 0);
        for group in groups {
            bytes += group.iter().map(|&member| self.sizes[member]).sum::<u64>();
            batch.extend(group);
            if bytes > most_bytes {
                batches.push(std::mem::take(&mut batch));
                bytes = 0;
            }
        }
        batches.push(batch);
        for batch in &mut batches {
            batch.sort_unstable();
        }
        batches
    }

    fn read(
        &self,
        batch: &[usize],
        pass: &Pass<'_>,
        ask: &mut dyn FnMut(&Batch<'_>),
    ) -> Result<Read, Error> {
        let manner = Manner { is_passing: true, ..self.detail.into() };
        let (mut scans, mut positions, mut inventories) = (Vec::new(), Vec::new(), Vec::new());
        let mut outcomes = Vec::new();
        for &position in batch {
            let contribution = self.members.read(self.files, &self.members.list[position], manner);
            let outcome = contribution.map(|contribution| {
                let has_contributed = !contribution.is_empty();
                positions.extend(contribution.scan.as_ref().map(|_| position));
                scans.extend(contribution.scan);
                inventories.extend(contribution.inventory);
                has_contributed
            });
            outcomes.push((position, outcome));
        }
        for (scan, &position) in scans.iter_mut().zip(&positions) {
            pass.amender.amend(scan, position)?;
        }

        let named = scans.iter().zip(&positions).map(|(scan, &position)| {
            (scan, self.members.name_of(&self.members.list[position], scan))
        });
        let documents = (named.clone().zip(&positions))
            .filter_map(|((scan, name), &at)| Some((at, (scan.content.document()?, name))));
        let current = InformedScope::with_aliases(
            Scope::part_of_set(documents, pass.now),
            self.feeds,
            scans.iter().map(|scan| scan.content.scan_time()).collect(),
            pass.aliases.clone(),
        );
        let scopes = Scopes { current, base: None };
        let batch = Batch { scopes, inventories: &inventories, positions: &positions };
        ask(&batch);

        let scope = &batch.scopes.current;
        let is_first_pass = pass.aliases.is_none();
        let ties = is_first_pass.then(|| Ties::of(scope, &positions, self.merges_findings));
        let outlines = positions.iter().copied().zip(ScanOutline::of_each(scope, named));
        Ok(Read { outcomes, scans: outlines.collect(), ties: ties.unwrap_or_default() })
    }
}

fn in_order<T>(items: Vec<(usize, T)>) -> impl Iterator<Item = T> {
    std::collections::BTreeMap::from_iter(items).into_values()
}
