//! Two descriptions of a system, compared by component, root field and data flow.
//!
//! Components pair on equal content, then on `componentId`, then on `name`. A rename alone is no change.

use std::borrow::Cow;

use serde::Serialize;

use super::content_hash::ContentHash;
use super::fields::{self, FieldChange};
use super::pairing::{Pair, Pairing};
use super::{State, Summary};
use crate::base::vocabulary::vocabulary;
use crate::input::json::Node;
use crate::model::Member;

const COMPONENT_FIELDS: &[Member] = &[
    Member::Type,
    Member::Description,
    Member::BaselineRefs,
    Member::InputOverrides,
    Member::Boms,
    Member::TargetSelector,
];
const ROOT_FIELDS: &[Member] =
    &[Member::AuthorizationStatus, Member::CategorizationLevel, Member::Description];

pub struct SystemDiff<'a> {
    /// Of the components only.
    pub summary: Summary,
    /// Sorted by name, the unchanged ones included.
    pub components: Vec<ComponentDiff<'a>>,
    pub(super) name: &'a str,
    pub(super) root_changes: Vec<FieldChange<'a>>,
    pub(super) flow_changes: Vec<FlowChange<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ComponentDiff<'a> {
    pub name: Cow<'a, str>,
    pub state: State,
    before: Option<Node<'a>>,
    after: Option<Node<'a>>,
    pub field_changes: Vec<FieldChange<'a>>,
}

#[derive(Serialize)]
pub(super) struct FlowChange<'a> {
    pub state: FlowState,
    flow: Node<'a>,
}

vocabulary! {
    pub(super) enum FlowState {
        Added = "added",
        Removed = "removed",
        Updated = "updated",
    }
}

impl<'a> SystemDiff<'a> {
    pub(super) fn new(old: Node<'a>, new: Node<'a>) -> Self {
        let components = components(old, new);
        Self {
            summary: components.iter().map(|component| component.state).collect(),
            components,
            name: name_of(new).or_else(|| name_of(old)).unwrap_or("System"),
            root_changes: fields::changes(Pair::Both(old, new), ROOT_FIELDS),
            flow_changes: flow_changes(old, new),
        }
    }

    /// Whether something changed that the summary does not count.
    pub(super) fn differs_beyond_components(&self) -> bool {
        !self.root_changes.is_empty() || !self.flow_changes.is_empty()
    }
}

fn components<'a>(old: Node<'a>, new: Node<'a>) -> Vec<ComponentDiff<'a>> {
    let mut diffs: Vec<_> = Pairing::new(
        Member::Components.list_of(old).enumerate(),
        Member::Components.list_of(new).enumerate(),
    )
    // Identical ones go first, since names and even ids can repeat.
    .by(|(_, component)| Some(ContentHash::of(component)))
    .by(|(_, component)| Member::ComponentId.text_of(component))
    .by(|(_, component)| name_of(component))
    .finish()
    .map(ComponentDiff::new)
    .collect();
    diffs.sort_by(|a, b| a.name.cmp(&b.name));
    diffs
}

impl<'a> ComponentDiff<'a> {
    fn new(pair: Pair<(usize, Node<'a>)>) -> Self {
        let (index, latest) = pair.latest();
        let sides = pair.map(|(_, component)| component);
        let field_changes = fields::changes(sides, COMPONENT_FIELDS);
        Self {
            name: name_of(latest).map_or_else(|| format!("component-{index}").into(), Cow::from),
            state: State::of(sides, |_, _| field_changes.is_empty()),
            before: sides.before(),
            after: sides.after(),
            field_changes,
        }
    }
}

fn name_of(object: Node<'_>) -> Option<&str> {
    Member::Name.text_of(object).filter(|name| !name.is_empty())
}

fn flow_changes<'a>(old: Node<'a>, new: Node<'a>) -> Vec<FlowChange<'a>> {
    let change = |pair: Pair<Node<'a>>| {
        let state = match pair {
            Pair::Old(_) => FlowState::Removed,
            Pair::New(_) => FlowState::Added,
            Pair::Both(old, new) if old.same_as(new) => return None,
            Pair::Both(..) => FlowState::Updated,
        };
        Some(FlowChange { state, flow: pair.latest() })
    };
    let mut changes: Vec<_> =
        Pairing::new(Member::DataFlows.list_of(old), Member::DataFlows.list_of(new))
            // Identical ones go first, since two ends can have a flow for each of several ports.
            .by(|flow| Some(ContentHash::of(flow)))
            .by(|flow| {
                Some([Member::From, Member::To].map(|end| ContentHash::of_member(flow, end)))
            })
            .finish()
            .filter_map(change)
            .collect();
    changes.sort_by_cached_key(|change| {
        let text = |end: Node<'_>| end.as_str().map_or_else(|| end.to_compact(), str::to_owned);
        [Member::From, Member::To].map(|end| end.of(change.flow).map(text))
    });
    changes
}
