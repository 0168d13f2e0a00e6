//! Putting a server together.

use std::ffi::OsString;
use std::sync::Arc;

use crate::base::setting::SettingError;
use crate::base::time::Clock;
use crate::server::Server;
use crate::server::settings::Settings;
use crate::server::tool::{self, Context};
use crate::workspace::Workspace;

/// It takes nothing from the process: `variable` looks up the settings of the knowledge index.
pub fn assemble(
    settings: &Settings,
    clock: Clock,
    #[cfg_attr(not(feature = "knowledge"), expect(unused_variables, reason = "there is no index"))]
    variable: impl Fn(&str) -> Option<OsString>,
) -> Result<Server, SettingError> {
    let tools = tool::select(super::ALL, &settings.tools)?;
    let workspace = Workspace::new(settings.root.clone(), settings.limits, clock);
    let context = Context {
        workspace: if settings.has_root { workspace } else { workspace.without_root() },
        writes_enabled: settings.writes_enabled
            && tools.iter().any(|tool| !tool.annotations.read_only),
        reports: Arc::default(),
        answers: Arc::default(),
        consulted_edition: std::sync::OnceLock::new(),
        #[cfg(feature = "knowledge")]
        knowledge: Arc::new(crate::ops::knowledge::open_index(variable)?),
        #[cfg(feature = "knowledge")]
        has_doubtful_evidence: false.into(),
    };
    Ok(Server { context: Arc::new(context), tools: tools.into() })
}
