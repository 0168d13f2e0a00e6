//! Masking one text, and every string of a JSON value.

use std::cell::RefCell;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use hashbrown::HashMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::blocks;
use super::credentials::{self, USER_END, Wording, may_be_in_json};
use super::keys::{Key, SECURE_STRING, has_telling_word};
use super::settings::{VALUE_NAMES, ends_in_secret_name, is_literal, span_of, value_member};
use crate::import::build::model::{Code, Text};
use crate::import::build::secrets::{MASK, Secrets};
use crate::import::error::ConvertError;
use crate::input::json::{Kind, Node, NodeId, Tree};

/// What one scan is masked with.
pub struct Masking {
    /// What its rules about secrets matched, if they matched anything.
    pub(super) matched: Option<Secrets>,
}

impl Masking {
    /// Masks a sentence about the scan, which may quote an error message.
    pub fn sentence(&self, sentence: &mut String) {
        if let Some(masked) = Pass::with(self.matched.as_ref()).masked(sentence, Wording::Quoted) {
            *sentence = masked;
        }
    }

    /// Masks a tree of names and places, where a matched word must not change what something is called.
    pub fn credentials_in(tree: Tree) -> Result<Tree, ConvertError> {
        Ok(Pass::with(None).masked_tree(tree.root(), Wording::Quoted)?.unwrap_or(tree))
    }
}

/// One go over some texts, which remembers what it masked.
pub(super) struct Pass<'m> {
    matched: Option<&'m Secrets>,
    /// The credentials that are unlike any word, and so can be looked for elsewhere.
    pub found: RefCell<Vec<String>>,
}

impl<'m> Pass<'m> {
    pub fn with(matched: Option<&'m Secrets>) -> Self {
        Self { matched, found: RefCell::default() }
    }

    fn looks_only_for_addresses(&self, wording: Wording) -> bool {
        self.matched.is_none() && wording == Wording::Address
    }

    /// Whether a glance shows that the text has no secret.
    pub(super) fn passes_over(&self, text: &str, wording: Wording) -> bool {
        self.looks_only_for_addresses(wording)
            && memchr::memchr(USER_END, text.as_bytes()).is_none()
    }

    fn remember(&self, text: &str, spans: &[Range<usize>]) {
        let values = spans.iter().map(|span| &text[span.clone()]);
        self.found.borrow_mut().extend(values.filter(|it| is_distinctive(it)).map(str::to_owned));
    }

    /// The URL without the matched secrets in its query, if that has any.
    pub(super) fn masked_query(&self, url: &str) -> Option<String> {
        let (matched, query) = (self.matched?, url.find('?')?);
        let mut spans = matched.find_words(url);
        spans.retain(|span| span.start > query);
        with_masks(url, spans)
    }

    /// Masks a copy that an earlier pass made.
    pub(super) fn copy(&self, value: &mut Value, wording: Wording) {
        match value {
            Value::String(text) => {
                if let Some(masked) = self.masked(text, wording) {
                    *text = masked;
                }
            }
            Value::Array(list) => list.iter_mut().for_each(|it| self.copy(it, wording)),
            Value::Object(members) => members.values_mut().for_each(|it| self.copy(it, wording)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    pub(super) fn text(&self, text: &mut Text<'_>, wording: Wording) {
        if let Some(masked) = self.masked(text, wording) {
            *text = masked.into();
        }
    }

    /// Masks a scanner's record, which stays valid JSON if it was.
    pub(super) fn record(&self, code: &mut Code<'_>, wording: Wording) -> Result<(), ConvertError> {
        let may_have_secret = |json: &str| self.matched.is_some() || may_be_in_json(json, wording);
        let masked = match code {
            Code::Unprinted(record) if self.looks_only_for_addresses(wording) => {
                self.masked_tree(*record, wording)?
            }
            Code::Unprinted(record) => {
                let printed = record.to_pretty();
                if !may_have_secret(&printed) {
                    *code = printed.into();
                    return Ok(());
                }
                self.masked_tree(*record, wording)?
            }
            Code::Text(text) if !may_have_secret(text) => None,
            Code::Text(text) => {
                let Ok(record) = Tree::parse(text.as_bytes().to_vec()) else {
                    self.text(text, wording);
                    return Ok(());
                };
                self.masked_tree(record.root(), wording)?
            }
        };
        if let Some(masked) = masked {
            *code = masked.root().to_pretty().into();
        }
        Ok(())
    }

    /// Masked copies of the values, unless none of them holds a secret.
    pub(super) fn values(
        &self,
        nodes: &[Node<'_>],
        wording: Wording,
    ) -> Result<Option<Vec<Value>>, ConvertError> {
        let strings = self.masked_strings(nodes, wording);
        if strings.is_empty() {
            return Ok(None);
        }
        let copy = |&node| serde_json::to_value(Replaced { node, strings: &strings });
        Ok(Some(nodes.iter().map(copy).collect::<Result<_, _>>()?))
    }

    fn masked_tree(&self, node: Node<'_>, wording: Wording) -> Result<Option<Tree>, ConvertError> {
        let strings = self.masked_strings(&[node], wording);
        if strings.is_empty() {
            return Ok(None);
        }
        let tree = Tree::build(&Replaced { node, strings: &strings }, Tree::MAX_BUILT_BYTES)?;
        tree.map(Some).ok_or_else(|| ConvertError::refused("it is too large to be masked"))
    }

    fn masked_strings(&self, nodes: &[Node<'_>], wording: Wording) -> HashMap<NodeId, String> {
        // An address does not depend on what stands around it, so most strings need not be visited.
        let mut with_user = nodes.iter().flat_map(|node| node.strings_with(USER_END));
        if self.looks_only_for_addresses(wording)
            && !with_user.any(|it| may_be_in_json(it, wording))
        {
            return HashMap::new();
        }
        let mut walk = Walk {
            masking: self,
            wording,
            follows_secret_name: false,
            in_lines: HashMap::new(),
            strings: HashMap::new(),
        };
        for &node in nodes {
            walk.visit(node, None);
        }
        walk.strings
    }

    /// `None` if the text holds no secret.
    fn masked(&self, text: &str, wording: Wording) -> Option<String> {
        if self.passes_over(text, wording) {
            return None;
        }
        let mut spans = credentials::find(text, wording);
        self.remember(text, &spans);
        spans.extend(self.matched.iter().flat_map(|matched| matched.find_words(text)));
        with_masks(text, spans).or_else(|| self.masked_traffic(text, wording))
    }

    /// Masks a request or a response that was captured as base64.
    fn masked_traffic(&self, text: &str, wording: Wording) -> Option<String> {
        if wording == Wording::Address || !credentials::starts_like_encoded_traffic(text) {
            return None;
        }
        let traffic = BASE64.decode(text.split_ascii_whitespace().collect::<String>()).ok()?;
        let masked = self.masked(&String::from_utf8_lossy(&traffic), Wording::Quoted)?;
        Some(BASE64.encode(masked))
    }
}

/// A cookie may hold `en-US` and a password may be `postgres`, which mean something else elsewhere.
fn is_distinctive(value: &str) -> bool {
    const SHORTEST: usize = 8;

    let has = |test: fn(&u8) -> bool| value.bytes().skip(1).any(|byte| test(&byte));
    let kinds = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    value.len() >= SHORTEST && kinds.into_iter().filter(|&kind| has(kind)).count() > 1
}

/// The text with a mask in place of each span, or `None` if there are none. Spans may overlap.
fn with_masks(text: &str, mut spans: Vec<Range<usize>>) -> Option<String> {
    if spans.is_empty() {
        return None;
    }
    spans.sort_unstable_by_key(|span| span.start);
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for span in spans {
        if span.start >= copied {
            masked.push_str(&text[copied..span.start]);
            // Brackets would make a URL invalid.
            let is_in_url = credentials::is_in_url(text, span.start);
            masked.push_str(if is_in_url { MASK.trim_matches(['[', ']']) } else { MASK });
        }
        copied = copied.max(span.end);
    }
    masked.push_str(&text[copied..]);
    Some(masked)
}

/// Goes through a value in its order, and collects the strings that have to change.
struct Walk<'m> {
    masking: &'m Pass<'m>,
    wording: Wording,
    /// Quoted source is often a list of lines, and `name: DB_PASSWORD` has its `value:` in the next.
    follows_secret_name: bool,
    /// The secrets in lines that have not been visited yet, which the lines around them gave away.
    in_lines: HashMap<NodeId, Vec<Range<usize>>>,
    strings: HashMap<NodeId, String>,
}

impl Walk<'_> {
    /// `key` is what the name of the member that holds the node says of it.
    fn visit(&mut self, node: Node<'_>, key: Option<Key>) {
        if let Some(text) = node.as_str() {
            self.visit_string(node.id(), text, key);
        }
        if self.wording == Wording::Quoted {
            self.read_as_lines(node);
        }
        for element in node.elements() {
            self.visit(element, key);
        }
        let reads_names = self.wording != Wording::Address;
        // Headers and variables are often listed as `{"name": "Cookie", "value": "…"}`.
        let mut named = None;
        for (name, value) in node.members().filter(|_| reads_names) {
            // Checkov puts each value of a Terraform block in a list.
            let word = || value.elements().next().unwrap_or(value).as_str();
            if is_one_of(name, &["name", "key"]) {
                named = named.or(word().and_then(Key::of));
            } else if is_one_of(name, &["type"]) && word() == Some(SECURE_STRING) {
                named = Some(Key::Password);
            }
        }
        for (name, value) in node.members() {
            let holds_value = is_one_of(name, &VALUE_NAMES) || name == "#text";
            let key = if holds_value { named.or(key) } else { Key::of(name) };
            self.visit(value, key.filter(|_| reads_names));
        }
    }

    /// Quoted source may be a list of lines, or of pairs of a number and a line.
    fn read_as_lines(&mut self, list: Node<'_>) {
        let lines = list.elements().map_while(|element| {
            let line = element.elements().nth(1).unwrap_or(element);
            Some((line.id(), line.as_str()?))
        });
        let (ids, lines): (Vec<_>, Vec<_>) = lines.unzip();
        if lines.len() > 1 && lines.iter().any(|line| has_telling_word(line)) {
            for (at, secret) in blocks::secrets_in(&lines) {
                self.in_lines.entry(ids[at]).or_default().push(span_of(secret, lines[at]));
            }
        }
    }

    fn visit_string(&mut self, id: NodeId, text: &str, key: Option<Key>) {
        let whole = || Vec::from_iter(is_literal(text).then_some(0..text.len()));
        let mut spans = match key {
            Some(Key::Password) => whole(),
            Some(header) => credentials::in_header(header, text),
            None if self.follows_secret_name => Vec::from_iter(value_member(text)),
            None => Vec::new(),
        };
        spans.extend(self.in_lines.remove(&id).unwrap_or_default());
        self.masking.remember(text, &spans);
        let by_key = with_masks(text, spans);
        let masked = self.masking.masked(by_key.as_deref().unwrap_or(text), self.wording);
        self.strings.extend(masked.or(by_key).map(|masked| (id, masked)));
        self.follows_secret_name = self.wording == Wording::Quoted && ends_in_secret_name(text);
    }
}

/// An XML attribute is a member whose name starts with `@`.
fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|it| it.eq_ignore_ascii_case(name.trim_start_matches('@')))
}

/// A value with some of its strings replaced.
struct Replaced<'a> {
    node: Node<'a>,
    strings: &'a HashMap<NodeId, String>,
}

impl Serialize for Replaced<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { node, strings } = *self;
        let replaced = |node| Self { node, strings };
        match (node.kind(), strings.get(&node.id())) {
            (_, Some(text)) => text.serialize(serializer),
            (Kind::Array, _) => serializer.collect_seq(node.elements().map(replaced)),
            (Kind::Object, _) => {
                serializer.collect_map(node.members().map(|(name, node)| (name, replaced(node))))
            }
            _ => node.serialize(serializer),
        }
    }
}
