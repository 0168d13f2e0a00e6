//! Globs and substrings that ignore case. Each is compiled once and matches in linear time.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

/// Compiling takes up to a thousand times a pattern's size, so it waits for the first match. By then
/// all of a filter's or a threshold's patterns have been held against [`Self::MAX_TOTAL_BYTES`].
#[derive(Debug, Clone)]
pub struct Pattern {
    /// The length as it was given.
    pub bytes: usize,
    expression: String,
    /// No pattern within the limit is too large to compile.
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    /// Longer patterns are refused before they are compiled.
    pub const MAX_BYTES: usize = 1024;
    pub const MAX_TOTAL_BYTES: usize = 32 << 10;

    /// Matches a whole value. `*` is any run, `?` one character, and all else is literal.
    pub fn glob(glob: &str) -> Option<Self> {
        let body = regex::escape(glob).replace(r"\*", ".*").replace(r"\?", ".");
        Self::new(glob, format!("^{body}$"))
    }

    pub fn substring(text: &str) -> Option<Self> {
        Self::new(text, regex::escape(text))
    }

    pub fn has_wildcard(text: &str) -> bool {
        text.contains(['*', '?'])
    }

    pub fn matches(&self, value: &str) -> bool {
        let compile = || {
            RegexBuilder::new(&self.expression)
                .case_insensitive(true)
                .dot_matches_new_line(true)
                .build()
                .ok()
        };
        self.compiled.get_or_init(compile).as_ref().is_some_and(|regex| regex.is_match(value))
    }

    fn new(source: &str, expression: String) -> Option<Self> {
        let bytes = source.len();
        (bytes <= Self::MAX_BYTES).then(|| Self { bytes, expression, compiled: OnceLock::new() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_patterns_compile() {
        for (piece, value) in [("?", "é"), ("*", ""), ("k", "K"), ("*s", "S")] {
            let times = Pattern::MAX_BYTES / piece.len();
            assert!(Pattern::glob(&piece.repeat(times)).unwrap().matches(&value.repeat(times)));
        }
    }

    #[test]
    fn only_star_and_question_mark_are_special() {
        for (glob, value, expected) in [
            ("owasp zap/*", "OWASP ZAP/a/b", true),
            ("a?c", "aÉc", true),
            ("É*", "é\nx", true),
            ("a.c", "abc", false),
            ("[a](b)", "[A](B)", true),
            (r"c:\*\?", r"C:\dir\x", true),
            (r"c:\*", "c:*", false),
            ("AC", "AC-2", false),
        ] {
            assert_eq!(Pattern::glob(glob).unwrap().matches(value), expected, "{glob} {value}");
        }
    }
}
