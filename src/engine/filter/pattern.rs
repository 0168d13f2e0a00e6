//! Globs and substrings that ignore case. Each matches in linear time.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

#[derive(Debug, Clone)]
pub struct Pattern {
    /// What it counts for against [`Self::MAX_TOTAL_BYTES`]. A plain name costs nothing.
    pub bytes: usize,
    form: Form,
}

#[derive(Debug, Clone)]
enum Form {
    /// What stands around the stars of a glob in ASCII without `?`, in lower case. Nearly all are such,
    /// and a threshold may have a thousand.
    Literals(Vec<String>),
    /// Compiling takes up to a thousand times a pattern's size, so it waits for the first match. By then
    /// all of a filter's or a threshold's patterns have been held against the limit, and none within
    /// that is too large to compile.
    Expression(String, OnceLock<Option<Regex>>),
}

impl Pattern {
    /// Longer patterns are refused before they are compiled.
    pub const MAX_BYTES: usize = 1024;
    pub const MAX_TOTAL_BYTES: usize = 32 << 10;

    /// Matches a whole value. `*` is any run, `?` one character, and all else is literal.
    pub fn glob(glob: &str) -> Option<Self> {
        if glob.is_ascii() && !glob.contains('?') {
            let parts = glob.split('*').map(str::to_ascii_lowercase).collect();
            let bytes = if glob.contains('*') { glob.len() } else { 0 };
            return (glob.len() <= Self::MAX_BYTES)
                .then_some(Self { bytes, form: Form::Literals(parts) });
        }
        let body = regex::escape(glob).replace(r"\*", ".*").replace(r"\?", ".");
        Self::new(glob, format!("^{body}$"))
    }

    pub fn substring(text: &str) -> Option<Self> {
        Self::new(text, regex::escape(text))
    }

    pub fn has_wildcard(text: &str) -> bool {
        text.contains(['*', '?'])
    }

    /// What stands around its stars, in lower case, if it is no more than that.
    pub fn literal_parts(&self) -> Option<&[String]> {
        if let Form::Literals(parts) = &self.form { Some(parts) } else { None }
    }

    pub fn matches(&self, value: &str) -> bool {
        let (expression, compiled) = match &self.form {
            Form::Literals(parts) => return has_parts(value, parts),
            Form::Expression(expression, compiled) => (expression, compiled),
        };
        let compile = || {
            RegexBuilder::new(expression)
                .case_insensitive(true)
                .dot_matches_new_line(true)
                .build()
                .ok()
        };
        compiled.get_or_init(compile).as_ref().is_some_and(|regex| regex.is_match(value))
    }

    fn new(source: &str, expression: String) -> Option<Self> {
        let (bytes, form) = (source.len(), Form::Expression(expression, OnceLock::new()));
        (bytes <= Self::MAX_BYTES).then_some(Self { bytes, form })
    }
}

/// Whether the value starts with the first part, ends with the last, and has the others in between.
fn has_parts(value: &str, parts: &[String]) -> bool {
    let [first, middle @ .., last] = parts else {
        return parts.iter().all(|whole| value.eq_ignore_ascii_case(whole));
    };
    let value = value.to_ascii_lowercase();
    let inside = value.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let after = |rest: &'_ str, part: &String| rest.find(part).map(|at| at + part.len());
    inside.is_some_and(|inside| {
        middle.iter().try_fold(inside, |rest, part| Some(&rest[after(rest, part)?..])).is_some()
    })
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
            ("ab*bc", "abc", false),
            ("*b*b*", "éB", false),
            ("a*b*c", "AébBc", true),
        ] {
            assert_eq!(Pattern::glob(glob).unwrap().matches(value), expected, "{glob} {value}");
        }
    }
}
