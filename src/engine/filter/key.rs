//! What a condition asks of a name, in the form under which it can be looked up.

use super::pattern::Pattern;

/// Stands behind a whole name, so that it is no beginning of a longer one.
const END: u8 = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Id,
    Package,
}

/// How one of a candidate's names has to begin, in any case, for a condition to hold.
#[derive(Clone)]
pub struct Key {
    pub kind: NameKind,
    pub beginning: Vec<u8>,
}

impl Key {
    pub fn whole(kind: NameKind, name: &str) -> Self {
        Self { kind, beginning: spelling(name).collect() }
    }

    /// `None` for a glob that could begin with anything.
    pub fn of_glob(kind: NameKind, glob: &Pattern) -> Option<Self> {
        match glob.literal_parts()? {
            [whole] => Some(Self::whole(kind, whole)),
            [first, ..] if !first.is_empty() => {
                Some(Self { kind, beginning: first.clone().into() })
            }
            _ => None,
        }
    }
}

pub fn spelling(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().map(|byte| byte.to_ascii_lowercase()).chain([END])
}
