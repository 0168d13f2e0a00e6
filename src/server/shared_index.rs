//! Answering from an index that is a copy of a shared database.

use std::sync::atomic::Ordering;

use jiff::civil::Date;
use serde_json::value::{RawValue, to_raw_value};

use super::error::{Code, ToolError};
use super::tool::{Context, Profile, Reply, Tool};
use crate::engine::evidence::{Feeds, Lookup, Rating};
use crate::knowledge::helix::Standing;
use crate::knowledge::store::Store;

/// They are short and fixed, since a reply has been fitted to its budget before it gets one.
const UNAVAILABLE: &str = "HelixDB is unavailable; this is from the local copy.";
const BEHIND: &str = "The local copy is behind HelixDB; `hdf kb pull` says why.";

impl Context {
    /// Runs a tool. If the index took part, and may be out of date, the reply says so.
    pub(super) fn with_current_index(
        &self,
        tool: &Tool,
        run: impl FnOnce() -> Result<Reply, ToolError>,
    ) -> Result<Reply, ToolError> {
        if tool.profiles.contains(&Profile::Knowledge) {
            self.current_index().map_err(|why| {
                ToolError::coded(Code::IndexFailed, why, "There is no local copy to answer from.")
            })?;
        }
        let reply = run()?;
        if !self.has_doubtful_evidence.load(Ordering::Relaxed) {
            return Ok(reply);
        }
        let is_unavailable = self.knowledge.last_standing().is_unavailable;
        with_notice(reply, if is_unavailable { UNAVAILABLE } else { BEHIND })
    }

    /// What tells the index's evidence from any that it held before. `None` if it cannot be read.
    pub fn index_edition(&self) -> Option<u64> {
        self.current_index().ok()?.evidence_edition().ok()
    }

    fn index_for_evidence(&self) -> Result<&Store, String> {
        let index = self.current_index();
        self.consulted_edition.get_or_init(|| index.as_ref().ok()?.evidence_edition().ok());
        index
    }

    fn current_index(&self) -> Result<&Store, String> {
        match self.knowledge.catch_up() {
            Standing { trouble: Some(why), has_copy: false, .. } => return Err(why),
            Standing { trouble: Some(_), .. } => {
                self.has_doubtful_evidence.store(true, Ordering::Relaxed);
            }
            Standing { trouble: None, .. } => {}
        }
        Ok(&self.knowledge.store)
    }
}

fn with_notice(Reply { payload, gist }: Reply, notice: &str) -> Result<Reply, ToolError> {
    type Members = indexmap::IndexMap<String, Box<RawValue>>;

    let Some(mut members) = serde_json::from_str::<Option<Members>>(payload.get())? else {
        return Ok(Reply { payload, gist: format!("{notice} {gist}").trim_end().to_owned() });
    };
    let others = members.get("notice").and_then(|it| serde_json::from_str::<String>(it.get()).ok());
    let whole = others.map_or_else(|| notice.to_owned(), |others| format!("{notice} {others}"));
    members.insert("notice".to_owned(), to_raw_value(&whole)?);
    Reply::new(&members, gist)
}

/// A call that needs no evidence never waits for the database.
impl Feeds for Context {
    fn exploited(&self, cves: &[&str]) -> Lookup<bool> {
        self.index_for_evidence()?.exploited(cves)
    }

    fn due_dates(&self, cves: &[&str]) -> Lookup<Date> {
        self.index_for_evidence()?.due_dates(cves)
    }

    fn epss(&self, cves: &[&str]) -> Lookup<f64> {
        self.index_for_evidence()?.epss(cves)
    }

    fn ratings(&self, cves: &[&str]) -> Lookup<Rating> {
        self.index_for_evidence()?.ratings(cves)
    }
}
