//! The names of settings and headers whose values are secret.
//!
//! They are not looked for in a rule's description or in an advisory about a package, which are prose.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::base::text::capitalised;

/// The name of every [`Key`] ends in one of these.
const LAST_WORDS: [&str; 13] = [
    "_pass",
    "sessid",
    "sessionid",
    "session_id",
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "secret",
    "token",
    "key",
    "cookie",
    "authorization",
];

/// One of these may follow the last word, and says only in what form the secret is given.
const FORMS: [&str; 9] =
    ["b64", "base64", "binary", "data", "pem", "plaintext", "string", "value", "wo"];

/// The type of a parameter that AWS keeps encrypted, whatever its name.
pub const SECURE_STRING: &str = "SecureString";

/// Most keys are no secret, such as those of tags and of sorting. These kinds are.
const SECRET_KINDS_OF_KEY: [&str; 10] = [
    "access",
    "account",
    "api",
    "auth",
    "encryption",
    "license",
    "master",
    "private",
    "secret",
    "shared",
];

/// The longest name that is looked at. It bounds the work on a text that is all one word.
const MAX_NAME_BYTES: usize = 100;

/// Listing three spellings lets the search use vector instructions, which ignoring case would not.
static LAST_WORD_FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let spellings = |word: &str| [word.to_owned(), capitalised(word), word.to_ascii_uppercase()];
    // A session's id is spelt in too many ways, so only its start is looked for.
    let words = LAST_WORDS.into_iter().filter(|word| !word.starts_with("sess")).chain(["sess"]);
    let words = words.flat_map(spellings).chain([SECURE_STRING.to_owned()]);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).ok()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    /// Also a token, an API key and the like.
    Password,
    Cookie,
    SetCookie,
    Authorization,
}

impl Key {
    /// Only a name's end counts: `db_password` holds one, and `password_length` does not.
    pub fn of(name: &str) -> Option<Self> {
        Self::by_last_word(name).or_else(|| {
            let form = FORMS.into_iter().find(|form| ends_in(name, form))?;
            let name = name[..name.len() - form.len()].trim_end_matches(['_', '-', '.']);
            Self::by_last_word(name).filter(|&key| key == Self::Password)
        })
    }

    fn by_last_word(name: &str) -> Option<Self> {
        let last_word = LAST_WORDS.into_iter().find(|word| ends_in(name, word))?;
        let before = name[..name.len() - last_word.len()].trim_end_matches(['_', '-', '.']);
        match last_word {
            "cookie" if ends_in(before, "set") => Some(Self::SetCookie),
            "cookie" => Some(Self::Cookie),
            "authorization" => Some(Self::Authorization),
            "key" if !SECRET_KINDS_OF_KEY.iter().any(|kind| ends_in(before, kind)) => None,
            // These are the shell's working directory, and a word of sudo's.
            _ if ["PWD", "OLDPWD", "NOPASSWD"].contains(&name) => None,
            _ => Some(Self::Password),
        }
    }
}

fn ends_in(name: &str, word: &str) -> bool {
    let end = name.len().checked_sub(word.len()).and_then(|start| name.get(start..));
    end.is_some_and(|end| end.eq_ignore_ascii_case(word))
}

pub fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Every name of a key in the text, whether or not a value follows it.
pub fn names_in(text: &str) -> impl Iterator<Item = (Key, Range<usize>)> {
    let words = LAST_WORD_FINDER.iter().flat_map(move |finder| finder.find_iter(text));
    let mut reached = 0;
    words.filter_map(move |word| {
        if word.end() <= reached {
            return None;
        }
        let bytes = text.as_bytes();
        let onwards = bytes[word.end()..].iter().take(MAX_NAME_BYTES);
        let end = word.end() + onwards.take_while(|&&byte| is_in_name(byte)).count();
        reached = end;
        let backwards = bytes[..end].iter().rev().take(MAX_NAME_BYTES);
        let name = end - backwards.take_while(|&&byte| is_in_name(byte)).count()..end;
        Some((Key::of(&text[name.clone()])?, name))
    })
}

/// Whether the text has any of the words that give a secret away. Most have none.
pub fn has_telling_word(text: &str) -> bool {
    LAST_WORD_FINDER.as_ref().is_some_and(|finder| finder.is_match(text))
}

/// Whether the text is one of the words that such names are made of, and so names no secret.
pub fn is_last_word(text: &str) -> bool {
    LAST_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}
