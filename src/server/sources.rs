//! The `source` and `sources` arguments, from their schema to the documents they name.

use serde::{Deserialize, Serialize};

use super::arguments::{Kind, Parameter};
use super::budget::{Notices, prefix_within};
use super::error::{Code, ToolError};
use crate::model::{Detail, schema};
use crate::ops::sources::NamedSource;
use crate::ops::subject::{Description, Named, Subject};
use crate::ops::{Mistake, Notice};
use crate::workspace::{Opened, Source, Workspace};

pub const SOURCE: Kind = Kind::Object(&[
    Parameter::new("path", Kind::Text, ""),
    Parameter::new("handle", Kind::Text, ""),
]);
pub const SOURCES: Kind = Kind::List(&SOURCE);
/// Sources for which the schema spends no tokens on handles.
pub const PATHS: Kind = Kind::List(&Kind::ShownAsText(&SOURCE));

const MAX_SOURCES: usize = 10_000;

/// How much of a reply may go to repeating the caller's own list of sources.
const MAX_ECHO_BYTES: usize = 3_000;

/// The files of a folder are many, and `hdf_list` names them all.
const MAX_FOLDER_ECHO_BYTES: usize = 400;

#[derive(Debug, Default, Clone, Deserialize)]
pub struct SourceArgument {
    pub path: Option<String>,
    pub handle: Option<String>,
}

impl SourceArgument {
    pub fn is_blank(&self) -> bool {
        self.path.is_none() && self.handle.is_none()
    }

    /// `slot` is what messages call this argument.
    pub fn source(&self, slot: &str) -> Result<Source<'_>, Mistake> {
        let problem = match (&self.path, &self.handle) {
            (Some(path), None) => return Ok(Source::path_or_handle(path)),
            (None, Some(handle)) => return Ok(Source::Handle(handle)),
            (Some(_), Some(_)) => "both a path and a handle",
            (None, None) => "neither a path nor a handle",
        };
        let remedy = format!("Give {slot} either a path or a handle.");
        Err(Mistake::new(format!("{slot} has {problem}"), remedy))
    }

    pub fn named(&self, slot: &str) -> NamedSource<'_> {
        NamedSource { name: slot.to_owned(), source: self.source(slot) }
    }

    /// The path of a file that is to be read raw, which a handle cannot stand for.
    pub fn raw_path(&self, slot: &str) -> Result<&str, ToolError> {
        match self.source(slot)? {
            Source::Path(path) => Ok(path),
            Source::Handle(_) => Err(ToolError::coded(
                Code::DocumentNotFound,
                format!("{slot} is a handle, but a raw file is needed"),
                format!("Give {slot} a path."),
            )),
        }
    }

    /// The path of a file, which may also be given by its handle.
    pub fn file_path(&self, slot: &str) -> Result<String, ToolError> {
        self.source(slot)?.path().map_or_else(|| self.raw_path(slot).map(str::to_owned), Ok)
    }

    pub fn open(&self, workspace: &Workspace, slot: &str) -> Result<Opened, ToolError> {
        Ok(self.named(slot).open(workspace)?)
    }
}

/// The entries of the argument `name`, each named by its position.
pub fn named_list<'a>(
    name: &str,
    list: &'a [SourceArgument],
) -> Result<Vec<NamedSource<'a>>, ToolError> {
    check_count(name, list)?;
    let numbered = list.iter().enumerate();
    Ok(numbered.map(|(index, source)| source.named(&format!("{name}[{index}]"))).collect())
}

pub fn check_count(name: &str, sources: &[SourceArgument]) -> Result<(), ToolError> {
    if sources.len() <= MAX_SOURCES {
        return Ok(());
    }
    Err(ToolError::argument(
        format!("{name} has {} entries", sources.len()),
        format!("Give at most {MAX_SOURCES} in one call."),
    ))
}

/// What either `source` or `sources` names.
pub struct SubjectSources<'a> {
    pub list: Vec<NamedSource<'a>>,
    /// It is `source`, which has to be one document.
    is_single: bool,
}

impl<'a> SubjectSources<'a> {
    pub fn new(
        source: Option<&'a SourceArgument>,
        sources: &'a [SourceArgument],
    ) -> Result<Self, ToolError> {
        let next_call = "Give source for one document, or sources for several.";
        match (source.filter(|source| !source.is_blank()), sources) {
            (Some(source), _) if sources.iter().all(SourceArgument::is_blank) => {
                Ok(Self { list: vec![source.named("source")], is_single: true })
            }
            (Some(_), _) => {
                Err(ToolError::argument("both source and sources are given", next_call))
            }
            (None, []) => Err(ToolError::argument("source needs a path or a handle", next_call)),
            (None, _) => Ok(Self { list: named_list("sources", sources)?, is_single: false }),
        }
    }

    pub fn find(&self, workspace: &Workspace) -> Result<Named<'_>, ToolError> {
        match &self.list[..] {
            [only] if self.is_single => Ok(Named::One(only)),
            list => Ok(Named::find(workspace, list)?),
        }
    }
}

/// The documents that either `source` or `sources` names.
pub fn open_subject(
    workspace: &Workspace,
    source: Option<&SourceArgument>,
    sources: &[SourceArgument],
    detail: Detail,
) -> Result<Subject, ToolError> {
    Ok(SubjectSources::new(source, sources)?.find(workspace)?.open(workspace, detail)?)
}

/// The members that open every reply about a [`Subject`]. Flatten it into the reply.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SubjectHeader {
    #[serde(skip_serializing_if = "Option::is_none")]
    handle: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sources: Option<Vec<Member>>,
    pub doc_type: &'static str,
    engine_schema_version: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    converted_from: Option<&'static str>,
    /// Present only when false.
    #[serde(skip_serializing_if = "Option::is_none")]
    valid: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    index: usize,
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    converted_from: Option<&'static str>,
}

impl SubjectHeader {
    /// The reply's header. It also adds the notices that go with these documents.
    pub fn new(description: &Description, notices: &mut Notices) -> Self {
        let mut header = Self {
            handle: description.handle.clone(),
            sources: None,
            doc_type: description.doc_type,
            engine_schema_version: schema::VERSION,
            converted_from: None,
            valid: (!description.is_valid).then_some(false),
        };
        let is_of_index = |notice: &&Notice| matches!(notice, Notice::IndexTrouble(_));
        let of_index = description.notices.iter().take_while(is_of_index).count();
        let (of_index, of_documents) = description.notices.split_at(of_index);
        notices.tell(of_index);
        match (&description.handle, &description.sources[..]) {
            (Some(_), [(_, converted_from)]) => header.converted_from = *converted_from,
            _ => header.sources = Some(echo(description, notices)),
        }
        notices.tell(of_documents);
        header
    }

    /// What a gist has to add about the documents, if anything.
    pub fn gist_warning(&self) -> &'static str {
        if self.valid == Some(false) { " The document is invalid." } else { "" }
    }
}

/// The caller's own list of sources, as far as there is room for it.
fn echo(
    Description { sources, is_from_folders, .. }: &Description,
    notices: &mut Notices,
) -> Vec<Member> {
    let members = sources.iter().cloned().enumerate();
    let members =
        members.map(|(index, (source, converted_from))| Member { index, source, converted_from });
    let room = if *is_from_folders { MAX_FOLDER_ECHO_BYTES } else { MAX_ECHO_BYTES };
    let listed = prefix_within(members, room);
    if listed.len() < sources.len() {
        notices.add(format!(
            "All {} sources are counted; only the first {} are listed.",
            sources.len(),
            listed.len()
        ));
    }
    listed
}
