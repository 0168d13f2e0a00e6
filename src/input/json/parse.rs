//! Bytes to a [`Tree`], by way of simd-json's tape.

use hashbrown::HashMap;
use simd_json::{Buffers, ErrorType, Node as TapeNode, StaticNode, Tape};

use super::tree::{Slot, Tag, Tree};

/// Spare capacity that saves [`Tree::parse`] from moving its input.
pub const PADDING: usize = simd_json::INPUT_PADDING;

/// How deep arrays and objects may nest.
pub const MAX_DEPTH: usize = 100;

/// Parsing costs some 32 bytes a value, so `[0,0,…]` would take sixteen times its size. Minified
/// scan results spend seven bytes or more on each value.
const MIN_BYTES_PER_VALUE: usize = 5;

/// This many values are allowed however short they are.
const FREE_VALUES: usize = 2_000_000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// simd-json gives no line, and has rewritten the text that it could be found in.
    #[error("it is not valid JSON")]
    Syntax,
    #[error("its arrays and objects nest more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("it holds more than {limit} JSON values, far more than scan results of its size do")]
    TooManyValues { limit: usize },
    #[error("it is over 4 GB, or holds a single value over 512 MB")]
    TooLong,
}

impl Tree {
    /// Parses exactly one JSON value, taking the bytes over as the tree's text.
    pub fn parse(mut bytes: Vec<u8>) -> Result<Self, ParseError> {
        let len = bytes.len();
        let limit = (len / MIN_BYTES_PER_VALUE).clamp(FREE_VALUES, Slot::MAX_EXTENT);
        if has_more_values_than(&bytes, limit) {
            return Err(ParseError::TooManyValues { limit });
        }
        bytes.reserve_exact(PADDING);
        bytes.resize(len + PADDING, b' ');

        let mut buffers = Buffers::with_max_depth(0, MAX_DEPTH);
        let mut tape = Tape(Vec::new());
        simd_json::fill_tape_padded(&mut bytes, len, &mut buffers, &mut tape).map_err(|error| {
            match error.error() {
                ErrorType::DepthLimitExceeded => ParseError::TooDeep,
                ErrorType::InputTooLarge => ParseError::TooLong,
                _ => ParseError::Syntax,
            }
        })?;
        let mut slots = shrink(tape)?;
        place(&mut slots, &mut bytes, buffers.structural_indexes())?;
        drop(buffers);

        hide_shadowed_members(&mut slots, &bytes);
        bytes.truncate(len);
        let text = String::from_utf8(bytes).map_err(|_| ParseError::Syntax)?;
        Ok(Self { text, slots })
    }
}

/// Whether the text holds more than `limit` values and member names. Each but the first follows one
/// of four marks, so counting marks everywhere settles nearly every file without finding strings.
fn has_more_values_than(bytes: &[u8], limit: usize) -> bool {
    let is_mark =
        |byte: u8| u8::from(byte == b',') | u8::from(byte == b':') | u8::from(byte | 0x20 == b'{');
    let all_marks = || -> usize {
        // Sums that fit a byte let the compiler use its widest vectors.
        bytes
            .chunks(128)
            .map(|chunk| usize::from(chunk.iter().map(|&byte| is_mark(byte)).sum::<u8>()))
            .sum()
    };
    if bytes.len() / 2 < limit || all_marks() < limit {
        return false;
    }
    let (mut marks, mut in_string, mut escaped) = (0, false, false);
    for &byte in bytes {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            _ if !in_string => marks += usize::from(is_mark(byte)),
            _ => {}
        }
    }
    marks >= limit
}

/// Turns the tape into slots that have no offsets yet. `collect` does so within the tape's own
/// allocation, which keeps peak memory at the tape's size.
fn shrink(tape: Tape<'_>) -> Result<Vec<Slot>, ParseError> {
    let mut longest = 0;
    let to_slot = |node| {
        let (tag, extent) = match node {
            TapeNode::String(text) => (Tag::String, str::len(text)),
            TapeNode::Object { count, .. } => (Tag::Object, count),
            TapeNode::Array { count, .. } => (Tag::Array, count),
            TapeNode::Static(StaticNode::Null) => (Tag::Null, 0),
            TapeNode::Static(StaticNode::Bool(false)) => (Tag::False, 0),
            TapeNode::Static(StaticNode::Bool(true)) => (Tag::True, 0),
            TapeNode::Static(_) => (Tag::Number, 0),
        };
        longest = longest.max(extent);
        Slot::new(tag, 0, extent)
    };
    let mut slots: Vec<Slot> = tape.0.into_iter().map(to_slot).collect();
    slots.shrink_to_fit();
    if longest > Slot::MAX_EXTENT { Err(ParseError::TooLong) } else { Ok(slots) }
}

/// Gives each slot its offset, from the parser's list of token positions.
fn place(slots: &mut [Slot], bytes: &mut [u8], tokens: &[u32]) -> Result<(), ParseError> {
    let mut tokens = tokens.iter().map(|&token| token as usize);
    for slot in slots {
        let start = tokens
            .find(|&at| !matches!(bytes[at], b',' | b':' | b']' | b'}'))
            .ok_or(ParseError::Syntax)?;
        *slot = match slot.tag() {
            Tag::String => {
                blank_cut_character(&mut bytes[start + 1 + slot.extent()..]);
                Slot::new(Tag::String, start + 1, slot.extent())
            }
            Tag::Number => {
                let is_numeral =
                    |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
                let len = bytes[start..].iter().take_while(is_numeral).count();
                if len > Slot::MAX_EXTENT {
                    return Err(ParseError::TooLong);
                }
                Slot::new(Tag::Number, start, len)
            }
            tag => Slot::new(tag, start, slot.extent()),
        };
    }
    Ok(())
}

/// Unescaping shortens a string and leaves its old tail behind, which may begin inside a character.
/// Blanking that piece keeps the whole buffer valid UTF-8.
fn blank_cut_character(tail: &mut [u8]) {
    for byte in tail.iter_mut().take_while(|byte| matches!(byte, 0x80..=0xBF)) {
        *byte = b' ';
    }
}

/// simd-json keeps both members of one name. Other readers take the last, and a document must not
/// mean one thing to them and another to us.
fn hide_shadowed_members(slots: &mut [Slot], bytes: &[u8]) {
    /// Up to here, comparing every pair of names is quicker than hashing them.
    const FEW_MEMBERS: usize = 24;

    let mut names: Vec<(usize, &[u8])> = Vec::new();
    for object in 0..slots.len() {
        if slots[object].tag() != Tag::Object {
            continue;
        }
        names.clear();
        let mut name = object + 1;
        while name < object + slots[object].width() {
            names.push((name, &bytes[slots[name].span()]));
            name += 1 + slots[name + 1].width();
        }
        let mut hide = |at: usize| {
            slots[at] = Slot::new(Tag::ShadowedName, slots[at].start(), slots[at].extent());
        };
        if names.len() <= FEW_MEMBERS {
            for (position, &(at, text)) in names.iter().enumerate() {
                if names[position + 1..].iter().any(|&(_, later)| later == text) {
                    hide(at);
                }
            }
        } else {
            let mut latest = HashMap::with_capacity(names.len());
            names.iter().filter_map(|&(at, text)| latest.insert(text, at)).for_each(hide);
        }
    }
}
