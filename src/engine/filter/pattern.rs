//! Globs and substrings that ignore case. Each is compiled once and matches in linear time.

use regex::{Regex, RegexBuilder};

#[derive(Debug, Clone)]
pub struct Pattern(Regex);

impl Pattern {
    /// Longer patterns are refused before they are compiled.
    pub const MAX_BYTES: usize = 1024;

    /// Matches a whole value. `*` is any run, `?` one character, and all else is literal.
    pub fn glob(glob: &str) -> Option<Self> {
        let body = regex::escape(glob).replace(r"\*", ".*").replace(r"\?", ".");
        Self::compile(glob, &format!("^{body}$"))
    }

    pub fn substring(text: &str) -> Option<Self> {
        Self::compile(text, &regex::escape(text))
    }

    pub fn has_wildcard(text: &str) -> bool {
        text.contains(['*', '?'])
    }

    pub fn matches(&self, value: &str) -> bool {
        self.0.is_match(value)
    }

    fn compile(source: &str, regex: &str) -> Option<Self> {
        if source.len() > Self::MAX_BYTES {
            return None;
        }
        RegexBuilder::new(regex)
            .case_insensitive(true)
            .dot_matches_new_line(true)
            .build()
            .ok()
            .map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
