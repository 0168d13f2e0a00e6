//! Looking for a phrase, in any case, through all the text of a document.

use wide::u8x16;

use super::pattern::Pattern;

#[derive(Debug)]
pub enum Phrase {
    /// Not empty.
    Ascii(String),
    Other(Pattern),
}

impl Phrase {
    pub fn new(text: &str) -> Option<Self> {
        let pattern = Pattern::substring(text)?;
        Some(if text.is_ascii() && !text.is_empty() {
            Self::Ascii(text.to_owned())
        } else {
            Self::Other(pattern)
        })
    }

    /// A quick first look.
    pub fn may_be_in(&self, bytes: &[u8]) -> bool {
        match self {
            Self::Ascii(phrase) => contains(bytes, phrase.as_bytes()),
            Self::Other(_) => true,
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        match self {
            Self::Ascii(phrase) => contains(text.as_bytes(), phrase.as_bytes()),
            Self::Other(pattern) => pattern.matches(text),
        }
    }
}

/// Tries 16 places at a time on four of the phrase's bytes, and compares it whole only where all four agree.
fn contains(text: &[u8], phrase: &[u8]) -> bool {
    /// The bit that tells the cases of a letter apart.
    const CASE: u8 = 0x20;

    let is_at = |start: usize| text[start..start + phrase.len()].eq_ignore_ascii_case(phrase);
    let Some(last_start) = text.len().checked_sub(phrase.len()) else { return false };
    let probes = [0, 1, 2, 3].map(|third| (phrase.len() - 1) * third / 3);
    let wanted = probes.map(|probe| u8x16::splat(phrase[probe] | CASE));
    let [a, b, c, d] = probes.map(|probe| text[probe..=probe + last_start].as_chunks::<16>().0);
    for (number, (((a, b), c), d)) in a.iter().zip(b).zip(c).zip(d).enumerate() {
        let agrees = |bytes: &[u8; 16], wanted| {
            (u8x16::from_array(*bytes) | u8x16::splat(CASE)).simd_eq(wanted)
        };
        let all = agrees(a, wanted[0])
            & agrees(b, wanted[1])
            & agrees(c, wanted[2])
            & agrees(d, wanted[3]);
        let mut starts = all.to_bitmask();
        while starts != 0 {
            if is_at(16 * number + starts.trailing_zeros() as usize) {
                return true;
            }
            starts &= starts - 1;
        }
    }
    (16 * a.len()..=last_start).any(is_at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2_000))]

        #[test]
        fn a_phrase_is_found_where_lower_casing_finds_it(text in "[aAb@`é]{0,70}", phrase in "[aAb@É]{1,5}") {
            let expected = text.to_lowercase().contains(&phrase.to_lowercase());
            prop_assert_eq!(Phrase::new(&phrase).unwrap().is_in(&text), expected);
        }
    }
}
