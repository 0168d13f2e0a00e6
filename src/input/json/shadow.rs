//! Members that a later one of the same name replaces. simd-json keeps both, other readers take the
//! last, and a document must not mean one thing to them and another to us.

use hashbrown::HashMap;

use super::tree::{Slot, Tag};

pub fn hide_all(slots: &mut [Slot], bytes: &[u8]) {
    let mut names = Vec::new();
    for index in 0..slots.len() {
        hide(slots, index, bytes, &mut names);
    }
}

/// Hides those of the value at `index`, if it is an object. `names` is only room to work in.
#[inline]
pub fn hide<'a>(
    slots: &mut [Slot],
    index: usize,
    bytes: &'a [u8],
    names: &mut Vec<(usize, &'a [u8])>,
) {
    /// Up to here, comparing every pair of names is quicker than hashing them.
    const FEW_MEMBERS: usize = 24;

    if slots[index].tag() != Tag::Object {
        return;
    }
    names.clear();
    let mut name = index + 1;
    while name < index + slots[index].width() {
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
