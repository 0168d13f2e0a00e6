//! The commit that this binary was built from. It is read here, and not in the library, so that a new
//! commit compiles only the binary again. `build.rs` chooses the file that it is read from.

/// As many digits as stay unique in the largest repositories.
const DIGITS: usize = 12;

/// Only these digits reach the binary. The log itself has names and messages.
static LOGGED: Option<[u8; DIGITS]> = last_commit(include_bytes!(env!("HDF_HEAD_LOG")));

/// `HDF_COMMIT` is for builds that have no repository, such as a container's.
pub fn commit() -> Option<&'static str> {
    let given = option_env!("HDF_COMMIT").map(str::trim).filter(|given| !given.is_empty());
    match given {
        Some(given) => Some(given.get(..DIGITS).unwrap_or(given)),
        None => str::from_utf8(LOGGED.as_ref()?).ok(),
    }
}

/// The start of the second word of the last line. A line is `<old commit> <new commit> <who and why>`.
const fn last_commit(log: &[u8]) -> Option<[u8; DIGITS]> {
    let log = log.trim_ascii_end();
    let mut position = log.len();
    while position > 0 && log[position - 1] != b'\n' {
        position -= 1;
    }
    while position < log.len() && log[position] != b' ' {
        position += 1;
    }
    log.split_at(position).1.trim_ascii_start().first_chunk().copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commit_is_where_the_last_line_says_that_head_went() {
        let log = b"0000 aaaaaaaaaaaa11 A <a@b> 1 +0000\tclone\naaaa 0123456789abcd A <a@b> 2 +0000\tcommit: x\n";
        assert_eq!(last_commit(log), Some(*b"0123456789ab"));
        assert_eq!(last_commit(b"0 0123456789abcd\n"), Some(*b"0123456789ab"));
        assert_eq!(last_commit(b""), None);
    }
}
