//! Telling the rules that find secrets. What they quote is neither repeated nor hashed.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::Requirement;
use super::identifiers::cwe_numbers;
use crate::input::json::Node;

/// Passwords, keys and other credentials that are hard-coded or poorly kept.
const SECRET_CWES: [&str; 7] = ["256", "259", "260", "321", "522", "540", "798"];
const SECRET_WORDS: [&str; 10] = [
    "secret",
    "hardcode",
    "hard-code",
    "credential",
    "password",
    "gitleaks",
    "api-key",
    "apikey",
    "private-key",
    "token",
];

/// Whether a rule with this name or label finds secrets. Errs towards yes, which costs only the
/// source that the rule quotes.
pub fn names_secret(name: &str) -> bool {
    static FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let spellings =
            SECRET_WORDS.iter().flat_map(|word| [word.to_string(), word.replace('-', "_")]);
        AhoCorasick::builder().ascii_case_insensitive(true).build(spellings).ok()
    });
    FINDER.as_ref().is_none_or(|finder| finder.is_match(name))
}

/// Whether the text names a CWE that is about secrets.
pub fn is_secret_weakness(text: &str) -> bool {
    cwe_numbers(text).any(|cwe| SECRET_CWES.contains(&cwe))
}

/// Whether the rule with this id and these weaknesses may have matched a secret.
pub fn may_quote_secret<'a>(id: &str, weaknesses: impl IntoIterator<Item = &'a str>) -> bool {
    names_secret(id) || weaknesses.into_iter().any(is_secret_weakness)
}

impl Requirement<'_> {
    pub fn may_quote_secret(self) -> bool {
        may_quote_secret(self.id(), self.node().list("cwe").filter_map(Node::as_str))
    }
}
