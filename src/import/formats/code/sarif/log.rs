//! The parts of a SARIF log that we read. The aliases are version 2.0's names.

use indexmap::IndexMap;
use serde::Deserialize;

use super::message::Message;
use crate::base::text::non_blank;
use crate::input::json::{NodeId, Record};

/// Declares structs in SARIF's way: names in camel case, and every member optional.
macro_rules! sarif_objects {
    ($($(#[$meta:meta])* pub struct $name:ident<$lifetime:lifetime> $fields:tt)*) => {$(
        $(#[$meta])*
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
        pub struct $name<$lifetime> $fields
    )*};
}

sarif_objects! {
    pub struct Log<'a> {
        pub version: Option<&'a str>,
        pub runs: Vec<Run<'a>>,
    }

    pub struct Run<'a> {
        /// In version 2.0 this is the driver itself.
        pub tool: Component<'a>,
        #[serde(rename = "results")]
        pub unread_results: Option<Vec<NodeId>>,
        /// Absent if the tool did not get as far as looking; empty if it found nothing.
        #[serde(skip)]
        pub results: Option<Vec<Record<Outcome<'a>>>>,
        pub invocations: Vec<Invocation<'a>>,
        pub artifacts: Vec<Artifact<'a>>,
        pub taxonomies: Vec<ComponentReference<'a>>,
        pub resources: Resources,
        pub original_uri_base_ids: Option<NodeId>,
        pub version_control_provenance: Vec<Checkout<'a>>,
        pub external_property_file_references: Option<NodeId>,
        pub properties: Option<NodeId>,
    }

    pub struct Checkout<'a> {
        pub repository_uri: Option<&'a str>,
    }

    /// A tool, its driver or one of its extensions.
    pub struct Component<'a> {
        pub name: Option<&'a str>,
        pub guid: Option<&'a str>,
        pub version: Option<&'a str>,
        pub semantic_version: Option<&'a str>,
        pub rules: Vec<Rule<'a>>,
        pub global_message_strings: IndexMap<&'a str, Message<'a>>,
        pub driver: Option<Box<Component<'a>>>,
        pub extensions: Vec<Component<'a>>,
    }

    pub struct Invocation<'a> {
        /// Left unread here, since early versions give a string in place of a location.
        pub working_directory: Option<NodeId>,
        pub start_time_utc: Option<&'a str>,
        pub end_time_utc: Option<&'a str>,
        pub execution_successful: Option<bool>,
        pub tool_execution_successful: Option<bool>,
        pub exit_signal_name: Option<&'a str>,
        pub process_start_failure_message: Option<&'a str>,
        pub rule_configuration_overrides: Vec<ConfigurationOverride<'a>>,
        #[serde(alias = "toolNotifications")]
        pub tool_execution_notifications: Vec<Notification<'a>>,
        #[serde(alias = "configurationNotifications")]
        pub tool_configuration_notifications: Vec<Notification<'a>>,
    }

    pub struct ConfigurationOverride<'a> {
        pub descriptor: Reference<'a>,
        pub configuration: Configuration<'a>,
    }

    pub struct Notification<'a> {
        pub level: Option<&'a str>,
        pub locations: Vec<Location<'a>>,
        pub message: Message<'a>,
    }

    pub struct Rule<'a> {
        pub id: Option<&'a str>,
        pub name: Message<'a>,
        pub short_description: Message<'a>,
        pub full_description: Message<'a>,
        pub help: Message<'a>,
        pub help_uri: Option<&'a str>,
        pub message_strings: IndexMap<&'a str, Message<'a>>,
        #[serde(alias = "configuration")]
        pub default_configuration: Configuration<'a>,
        pub relationships: Vec<Relationship<'a>>,
        /// A bag in which any name may hold any type.
        pub properties: Option<NodeId>,
    }

    pub struct Configuration<'a> {
        #[serde(alias = "defaultLevel")]
        pub level: Option<&'a str>,
    }

    pub struct Relationship<'a> {
        pub target: Reference<'a>,
    }

    /// To a rule, or to a taxon such as a CWE.
    pub struct Reference<'a> {
        pub id: Option<&'a str>,
        pub index: Index,
        pub tool_component: ComponentReference<'a>,
    }

    pub struct ComponentReference<'a> {
        pub name: Option<&'a str>,
        pub guid: Option<&'a str>,
        pub index: Index,
    }

    /// What SARIF calls a result.
    pub struct Outcome<'a> {
        pub rule_id: Option<&'a str>,
        pub rule_index: Index,
        pub rule: Reference<'a>,
        pub kind: Option<&'a str>,
        pub level: Option<&'a str>,
        pub message: Message<'a>,
        pub locations: Vec<Location<'a>>,
        pub code_flows: Vec<CodeFlow<'a>>,
        pub fixes: Vec<Fix<'a>>,
        pub taxa: Vec<Reference<'a>>,
        pub suppressions: Vec<Record<Suppression<'a>>>,
        /// What version 2.0 has in place of `suppressions`: a list of words.
        pub suppression_states: Option<NodeId>,
        pub baseline_state: Option<&'a str>,
        pub provenance: Provenance,
        pub stacks: Vec<Stack<'a>>,
        pub fingerprints: Option<NodeId>,
        pub partial_fingerprints: Option<NodeId>,
        pub properties: Option<NodeId>,
    }

    pub struct Location<'a> {
        pub physical_location: Option<PhysicalLocation<'a>>,
        pub logical_locations: Vec<LogicalLocation<'a>>,
        pub message: Message<'a>,
    }

    pub struct LogicalLocation<'a> {
        pub name: Option<&'a str>,
        pub fully_qualified_name: Option<&'a str>,
    }

    pub struct PhysicalLocation<'a> {
        #[serde(alias = "fileLocation")]
        pub artifact_location: ArtifactLocation<'a>,
        pub region: Region<'a>,
        pub context_region: Region<'a>,
    }

    pub struct Artifact<'a> {
        pub location: ArtifactLocation<'a>,
        pub properties: Option<NodeId>,
    }

    pub struct Stack<'a> {
        pub frames: Vec<Frame<'a>>,
    }

    pub struct Frame<'a> {
        pub module: Option<&'a str>,
    }

    pub struct ArtifactLocation<'a> {
        pub uri: Option<&'a str>,
        pub uri_base_id: Option<&'a str>,
        pub index: Index,
    }

    pub struct Region<'a> {
        pub start_line: Option<i64>,
        pub end_line: Option<i64>,
        pub start_column: Option<i64>,
        pub snippet: Message<'a>,
    }

    pub struct CodeFlow<'a> {
        pub thread_flows: Vec<ThreadFlow<'a>>,
    }

    pub struct ThreadFlow<'a> {
        pub locations: Vec<Step<'a>>,
    }

    pub struct Step<'a> {
        pub location: Location<'a>,
    }

    pub struct Fix<'a> {
        pub description: Message<'a>,
    }

    pub struct Suppression<'a> {
        pub status: Option<&'a str>,
        /// What the drafts of 2.1 called `status`.
        pub state: Option<&'a str>,
        pub justification: Option<&'a str>,
    }
}

#[derive(Default, Deserialize)]
pub struct Resources {
    /// A list, or an object by rule id.
    pub rules: Option<NodeId>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Provenance {
    pub invocation_index: Index,
}

/// A position in one of the run's lists. SARIF writes -1 for none.
#[derive(Default, Clone, Copy, Deserialize)]
pub struct Index(Option<i64>);

impl Index {
    pub fn get(self) -> Option<usize> {
        self.0?.try_into().ok()
    }
}

impl<'a> Run<'a> {
    pub fn driver(&self) -> &Component<'a> {
        self.tool.driver.as_deref().unwrap_or(&self.tool)
    }

    pub fn tool_name(&self) -> &'a str {
        self.driver().name.and_then(non_blank).unwrap_or("SARIF")
    }

    pub fn uri(&self, place: &PhysicalLocation<'a>) -> Option<&'a str> {
        self.artifact(place)?.uri
    }

    /// The place's own location, or the one that its index refers to.
    pub fn artifact<'r>(
        &'r self,
        place: &'r PhysicalLocation<'a>,
    ) -> Option<&'r ArtifactLocation<'a>> {
        let own = &place.artifact_location;
        if own.uri.is_some() {
            return Some(own);
        }
        Some(&self.artifacts.get(own.index.get()?)?.location)
    }
}

impl PhysicalLocation<'_> {
    pub fn line(&self) -> Option<u64> {
        self.region.start_line?.try_into().ok()
    }
}
