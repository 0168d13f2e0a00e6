//! The scans of a question about findings: the current ones, the earlier ones, and amendments to them.

use hashbrown::{HashMap, HashSet};

use crate::base::time::{Timestamp, day};
use crate::engine::evidence::Feeds;
use crate::engine::search::Scopes;
use crate::model::{Detail, Target};
use crate::ops::amender::apply_in_memory;
use crate::ops::members::{Members, Reading};
use crate::ops::scans::ScanSet;
use crate::ops::sources::NamedSource;
use crate::ops::{Error, Notice, amending};
use crate::workspace::{Files, Opened};

/// Each may be a file, a folder or a glob.
#[derive(Default)]
pub struct Sources<'a> {
    pub current: Vec<NamedSource<'a>>,
    pub base: Vec<NamedSource<'a>>,
    pub amendments: amending::Amendments<'a>,
}

pub struct Inputs {
    pub current: ScanSet,
    /// `None` if no base was given.
    pub base: Option<ScanSet>,
    /// What applying the amendments has to tell.
    pub amendment_notices: Vec<Notice>,
    /// When time alone will change what they do.
    pub(super) amendments_change_at: Option<Timestamp>,
    is_own_base: bool,
}

impl Sources<'_> {
    /// `current` are the members that its current sources come to.
    pub(super) fn open(
        &self,
        files: &dyn Files,
        current: &Members<'_>,
        detail: Detail,
    ) -> Result<Inputs, Error> {
        let mut current = ScanSet::read(files, current, detail)?;
        let (mut base, mut is_own_base) = (None, false);
        if !self.base.is_empty() {
            let members = Members::find(files, &self.base, Reading::Scans)?;
            let base = base.insert(ScanSet::read(files, &members, detail)?);
            is_own_base = !keep_apart(files, &mut current.scans, &mut base.scans);
            drop_copies(&current.scans, &mut base.scans);
        }
        let (amendment_notices, amendments_change_at) =
            apply_in_memory(files, &mut current.scans, &self.amendments)?;
        Ok(Inputs { current, base, amendment_notices, amendments_change_at, is_own_base })
    }
}

/// A scan that is its own base has nothing new. So where the base is a folder among the sources, its
/// scans are not current, and where the current scan lies in the folder of earlier ones, it is not earlier.
/// Returns false if both sides are the same files.
fn keep_apart(files: &dyn Files, current: &mut Vec<Opened>, base: &mut Vec<Opened>) -> bool {
    let key = |scan: &Opened| files.file_key(&scan.path);
    let [current_keys, base_keys] =
        [&*current, &*base].map(|scans| scans.iter().filter_map(key).collect::<HashSet<_>>());
    if current_keys == base_keys {
        return current_keys.is_empty();
    }
    if base_keys.is_subset(&current_keys) {
        current.retain(|scan| key(scan).is_none_or(|key| !base_keys.contains(&key)));
    } else {
        base.retain(|scan| key(scan).is_none_or(|key| !current_keys.contains(&key)));
    }
    true
}

/// A job may file today's scan in the history before it asks. The copy has the same bytes and the same
/// time, and gives way to the scan before it, if there is one.
fn drop_copies(current: &[Opened], base: &mut Vec<Opened>) {
    let dated = current.iter().filter(|scan| scan.content.scan_time().is_some());
    let digests: HashSet<_> = dated.map(|scan| scan.content.digest).collect();
    let is_copy = |scan: &Opened| digests.contains(&scan.content.digest);
    let subject = |scan: &Opened| {
        let baseline = scan.content.document()?.baselines().next()?;
        Some((baseline.tool()?.to_owned(), baseline.targets().first().map(Target::identity)))
    };
    let mut earliest = HashMap::new();
    for scan in base.iter().filter(|scan| !is_copy(scan)) {
        if let Some((subject, time)) = subject(scan).zip(scan.content.scan_time()) {
            earliest
                .entry(subject)
                .and_modify(|it: &mut Timestamp| *it = time.min(*it))
                .or_insert(time);
        }
    }
    base.retain(|scan| {
        let before = || subject(scan).and_then(|subject| earliest.get(&subject).copied());
        // One of the same day may be another report of the same run.
        !is_copy(scan)
            || before().is_none_or(|it| Some(day(it)) >= scan.content.scan_time().map(day))
    });
}

impl Inputs {
    /// Of the current and the earlier scans, whether they could be read or not.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.current).chain(&self.base).flat_map(|set| {
            let unreadable = set.left_out.unreadable.iter().map(|it| &it.path);
            set.scans.iter().map(|scan| &scan.path).chain(unreadable)
        })
    }

    pub fn scopes<'a>(&'a self, now: Timestamp, feeds: &'a dyn Feeds) -> Scopes<'a> {
        Scopes {
            current: self.current.scope(now, feeds),
            base: self.base.as_ref().map(|base| base.scope(now, feeds)),
        }
    }

    /// What could not be read or was passed over, and what the amendments did.
    pub fn notices(&self) -> Vec<Notice> {
        let of_base = self.base.iter().flat_map(ScanSet::notices).map(|it| it.in_source("base"));
        self.current
            .notices()
            .into_iter()
            .chain(of_base)
            .chain(self.is_own_base.then_some(Notice::BaseIsCurrent))
            .chain(self.amendment_notices.clone())
            .collect()
    }
}
