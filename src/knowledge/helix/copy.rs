//! Keeping a server's index up to date with the database.
//!
//! A pull runs on a thread of its own. The call that finds the copy old waits a little for it, so
//! that a small change is in its answer, and a large one holds nobody up.
//!
//! The call waits up to 5 seconds, or up to 40 if there is no copy yet, so the whole CVE list is better
//! pulled beforehand. The copy is a cache, and needs no `HDF_MCP_ENABLE_WRITES`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use super::client::Client;
use super::standing::{Standing, State};
use super::{manifest, pull_if_changed};
use crate::base::vocabulary::Vocabulary;
use crate::knowledge::Knowledge;
use crate::knowledge::error::KnowledgeError;
use crate::knowledge::records::Feed;
use crate::knowledge::store::Store;

const WAIT_WITH_A_COPY: Duration = Duration::from_secs(5);
/// Clients give up after 60 s.
const WAIT_WITHOUT_A_COPY: Duration = Duration::from_secs(40);
/// While the database is down, each new attempt would otherwise slow a call.
const WAIT_AFTER_A_FAULT: Duration = Duration::from_millis(500);
const WAIT_FOR_HEALTH: Duration = Duration::from_secs(2);
const RETRY_WITH_A_COPY: Duration = Duration::from_secs(10);
const RETRY_WITHOUT_A_COPY: Duration = Duration::from_secs(1);

impl Knowledge {
    /// Brings the index up to date if that is due. Without `HELIX_URL` there is never any trouble.
    pub fn catch_up(&self) -> Standing {
        self.catch_up_within(WAIT_WITHOUT_A_COPY)
    }

    /// [`Self::catch_up`] that is quick, and asks the database even if the copy is fresh.
    pub fn check_database(&self) -> Standing {
        let standing = self.catch_up_within(WAIT_FOR_HEALTH);
        let Some(Ok(client)) = self.copy.client.get().filter(|_| !standing.is_unavailable) else {
            return standing;
        };
        let client = client.clone().until(Some(Instant::now() + WAIT_FOR_HEALTH));
        let Err(fault) = manifest::probe(&client) else { return standing };
        let standing = Standing::after(Err(fault), &self.store);
        let mut state = lock(&self.copy.shared.0);
        if state.running.is_none() {
            state.standing = standing.clone();
        }
        standing
    }

    /// As of the last pull or check.
    pub fn last_standing(&self) -> Standing {
        lock(&self.copy.shared.0).standing.clone()
    }

    fn catch_up_within(&self, longest: Duration) -> Standing {
        if self.settings.helix_url.is_none() {
            return Standing::default();
        }
        let (state, ended) = &*self.copy.shared;
        let mut state = lock(state);
        if state.running.is_none() && state.is_due(self.settings.copy_lifetime) {
            self.start_pull(&mut state);
        }
        let Some(until) = state.running else { return state.standing.clone() };
        let left = until.saturating_duration_since(Instant::now());
        let wait = if state.standing.has_copy { left.min(longest) } else { longest };
        let waited = ended.wait_timeout_while(state, wait, |state| state.running.is_some());
        let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let mut standing = state.standing.clone();
        if state.running.is_some() {
            let copying = "the index is still being copied from HelixDB; try again in a minute";
            standing.trouble.get_or_insert_with(|| copying.to_owned());
        }
        standing
    }

    fn start_pull(&self, state: &mut State) {
        let client = self.copy.client.get_or_init(|| {
            Client::new(&self.settings).map_err(|error| match error {
                KnowledgeError::Helix(reason) => reason,
                other => other.to_string(),
            })
        });
        let (client, shared) = (client.clone(), Arc::clone(&self.copy.shared));
        let store = Store::new(self.settings.folder.clone());
        let pull = move || {
            let outcome = client
                .map_err(KnowledgeError::Helix)
                .and_then(|client| pull_if_changed(&client, &store));
            let standing = Standing::after(outcome, &store);
            *lock(&shared.0) = State { checked: Some(SystemTime::now()), running: None, standing };
            shared.1.notify_all();
        };
        let has_failed = state.standing.trouble.is_some();
        let wait = if has_failed { WAIT_AFTER_A_FAULT } else { WAIT_WITH_A_COPY };
        state.standing.has_copy = has_copy(&self.store);
        match std::thread::Builder::new().spawn(pull) {
            Ok(_) => state.running = Some(Instant::now() + wait),
            Err(error) => state.standing.trouble = Some(format!("no pull could start: {error}")),
        }
    }
}

impl State {
    fn is_due(&self, lifetime: Duration) -> bool {
        let lifetime = match self.standing {
            Standing { has_copy: false, .. } => RETRY_WITHOUT_A_COPY,
            Standing { trouble: Some(_), .. } => RETRY_WITH_A_COPY.min(lifetime),
            _ => lifetime,
        };
        self.checked.and_then(|then| then.elapsed().ok()).is_none_or(|age| age >= lifetime)
    }
}

impl Standing {
    fn after(outcome: Result<(), KnowledgeError>, store: &Store) -> Self {
        let is_unavailable = matches!(outcome, Err(KnowledgeError::Helix(_)));
        let trouble = outcome.err().map(|error| error.to_string());
        if let Some(trouble) = &trouble {
            log::warn!("event=helix_trouble error={trouble:?}");
        }
        Self { has_copy: has_copy(store), trouble, is_unavailable }
    }
}

/// A damaged index counts, so that its readers get to say what is wrong with it.
fn has_copy(store: &Store) -> bool {
    Feed::ALL.iter().any(|&feed| store.view(feed).map_or(true, |view| view.has(feed)))
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
