//! A parsed document together with its type, its verdict and its index.

use std::sync::OnceLock;

use hashbrown::HashMap;

use super::doc_type::DocType;
use super::finding::{Entry, Scan};
use super::index::{Decision, Index, ResultCounts};
use super::schema::{self, Mode, Problems};
use crate::base::parallel;
use crate::base::time::{self, Timestamp, Zone};
use crate::input::json::{Node, Tree};

/// How many of an invalid document's problems stay with it.
const PROBLEMS_KEPT: usize = 10;

#[derive(Debug)]
pub struct Document {
    pub(super) tree: Tree,
    doc_type: DocType,
    /// `None` for a document that is valid in lenient mode.
    problems: Option<Problems>,
    pub(super) index: Index,
    /// These three are built on first use, so that opening a document does not pay for them.
    pub(super) scans: OnceLock<Vec<Scan>>,
    pub(super) findings: OnceLock<Vec<Entry>>,
    /// For the position of a finding, those of its own overrides in the index.
    pub(super) overrides_by_finding: OnceLock<HashMap<usize, Vec<usize>>>,
}

impl Document {
    pub fn new(tree: Tree, doc_type: DocType) -> Self {
        let root = tree.root();
        let validate = || {
            let valid = schema::is_valid(root, doc_type, Mode::Lenient);
            (!valid).then(|| schema::problems(root, doc_type, Mode::Lenient, PROBLEMS_KEPT))
        };
        let (problems, index) =
            parallel::join(tree.heap_bytes(), validate, || Index::build(root, doc_type));
        Self::of_parts(tree, doc_type, problems, index)
    }

    /// [`Self::new`] for a tree that has just passed its schema.
    pub fn known_valid(tree: Tree, doc_type: DocType) -> Self {
        let index = Index::build(tree.root(), doc_type);
        Self::of_parts(tree, doc_type, None, index)
    }

    /// [`Self::new`] for a converter's product that is only to be asked about. A converter makes valid
    /// documents, so the schema is consulted only if a requirement cannot be read.
    pub fn of_findings(tree: Tree) -> Self {
        let document = Self::known_valid(tree, DocType::Results);
        if document.left_out() > 0 { Self::new(document.tree, DocType::Results) } else { document }
    }

    fn of_parts(tree: Tree, doc_type: DocType, problems: Option<Problems>, index: Index) -> Self {
        Self {
            tree,
            doc_type,
            problems,
            index,
            scans: OnceLock::new(),
            findings: OnceLock::new(),
            overrides_by_finding: OnceLock::new(),
        }
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root()
    }

    pub fn doc_type(&self) -> DocType {
        self.doc_type
    }

    pub fn is_valid(&self) -> bool {
        self.problems.is_none()
    }

    /// The first ways in which the document breaks its schema, unless it is valid.
    pub fn problems(&self) -> Option<&Problems> {
        self.problems.as_ref()
    }

    /// The root `timestamp`, if it holds a real time.
    pub fn timestamp(&self) -> Option<Timestamp> {
        time::parse_date_time(self.root().str("timestamp")?, Zone::Optional)
            .filter(|&time| time != time::UNSET)
    }

    pub fn requirement_count(&self) -> usize {
        self.index.requirements.len()
    }

    /// The results of all requirements together.
    pub fn results(&self) -> &ResultCounts {
        &self.index.results
    }

    /// How many different ids the requirements have.
    pub fn id_count(&self) -> usize {
        self.index.id_count
    }

    /// Whether any requirement is without a severity from its scanner.
    pub fn has_unrated(&self) -> bool {
        self.index.has_unrated
    }

    /// How many requirements are too malformed to appear in [`Document::requirements`].
    pub fn left_out(&self) -> usize {
        self.index.left_out
    }

    /// Every override and POA&M of every requirement.
    pub fn decisions(&self) -> &[Decision] {
        &self.index.decisions
    }

    /// The overrides that an agent drafted, expired and superseded ones too.
    pub fn agent_overrides(&self) -> impl Iterator<Item = &Decision> {
        self.index.agent_overrides()
    }

    pub fn agent_override_count(&self) -> usize {
        self.agent_overrides().count()
    }

    /// [`Self::agent_override_count`] for JSON that is only said to be of this type.
    pub fn agent_overrides_in(root: Node<'_>, doc_type: DocType) -> usize {
        Index::build(root, doc_type).agent_overrides().count()
    }

    /// The memory that the document holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        let listed = self.problems.iter().flat_map(|problems| &problems.listed);
        let problems: usize = listed
            .map(|problem| size_of_val(problem) + problem.path.len() + problem.message.len())
            .sum();
        // The cache charges a document once, so room for its findings is counted before they are read.
        let findings = self.results().total() * size_of::<Entry>();
        self.tree.heap_bytes() + self.index.heap_bytes() + problems + findings
    }
}
