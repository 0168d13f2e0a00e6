//! Reading a node into a typed struct, as forgivingly as scanners' output needs.
//!
//! A `null` member counts as absent, a `null` list element is skipped, and numbers and strings stand
//! in for each other. Strings are borrowed from the tree.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer, SeqDeserializer};
use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, Expected, IntoDeserializer, MapAccess,
    SeqAccess, Unexpected, Visitor,
};

use super::{Kind, Node, NodeId};
use crate::base::text::clip;
use crate::base::text::without_zero_fraction;

/// A value that lacks the shape that was asked of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ShapeError(Box<Mismatch>);

/// Boxed, since every field of every converter's structs has a path for it.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Mismatch {
    message: String,
    /// The innermost node that was being read.
    node: Option<NodeId>,
}

impl ShapeError {
    /// The message, led by its line in the tree that `node` belongs to.
    pub fn located(&self, node: Node<'_>) -> String {
        format!(
            "line {}: {}",
            node.tree().node(self.0.node.unwrap_or(node.id())).line(),
            self.0.message
        )
    }
}

impl fmt::Display for ShapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for ShapeError {}

impl de::Error for ShapeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Box::new(Mismatch {
            message: clip(&message.to_string(), 200).into_owned(),
            node: None,
        }))
    }

    /// A string is not quoted, since nothing has masked the secrets in it yet.
    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found =
            if let Unexpected::Str(_) = found { Unexpected::Other("a string") } else { found };
        Self::custom(format_args!("invalid type: {found}, expected {expected}"))
    }
}

impl<'a> Node<'a> {
    pub fn read<T: Deserialize<'a>>(self) -> Result<T, ShapeError> {
        T::deserialize(self)
    }

    fn blame<T>(self, result: Result<T, ShapeError>) -> Result<T, ShapeError> {
        result.map_err(|mut error| {
            error.0.node.get_or_insert(self.id());
            error
        })
    }

    #[cold]
    fn is_not(self, expected: &dyn Expected) -> ShapeError {
        let found = match self.kind() {
            Kind::Null => Unexpected::Unit,
            Kind::Bool => Unexpected::Bool(self.as_bool().unwrap_or_default()),
            Kind::String => Unexpected::Str(self.as_str().unwrap_or_default()),
            Kind::Number => Unexpected::Other("a number"),
            Kind::Array => Unexpected::Seq,
            Kind::Object => Unexpected::Map,
        };
        let mut error: ShapeError = de::Error::invalid_type(found, expected);
        error.0.node = Some(self.id());
        error
    }

    fn visit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        match self.kind() {
            Kind::Null => visitor.visit_unit(),
            Kind::Bool => visitor.visit_bool(self.as_bool().unwrap_or_default()),
            Kind::String => visitor.visit_borrowed_str(self.as_str().unwrap_or_default()),
            Kind::Number => visit_number(self.number_text().unwrap_or_default(), visitor),
            Kind::Array => visitor.visit_seq(self.present_elements()),
            Kind::Object => visitor.visit_map(self.present_members()),
        }
    }

    fn present_elements(self) -> impl SeqAccess<'a, Error = ShapeError> {
        Elements(self.elements())
    }

    fn present_members(self) -> impl MapAccess<'a, Error = ShapeError> {
        Members { rest: self.members().filter(|(_, value)| !value.is_null()), value: self }
    }

    /// The spelling of a number, or of a string that holds one.
    fn numeral(self) -> Option<&'a str> {
        let quoted =
            || self.as_str().map(str::trim).filter(|it| it.parse().is_ok_and(f64::is_finite));
        self.number_text().or_else(quoted)
    }

    fn visit_as_number<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        match self.numeral() {
            Some(text) => self.blame(visit_number(text, visitor)),
            None => self.deserialize_any(visitor),
        }
    }

    fn visit_as_whole_number<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        match self.numeral() {
            Some(text) => self.blame(visit_number(without_zero_fraction(text), visitor)),
            None => self.deserialize_any(visitor),
        }
    }
}

struct Elements<'a>(super::Elements<'a>);

impl<'a> SeqAccess<'a> for Elements<'a> {
    type Error = ShapeError;

    fn next_element_seed<T: DeserializeSeed<'a>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, ShapeError> {
        self.0.find(|node| !node.is_null()).map(|node| seed.deserialize(node)).transpose()
    }

    /// Most lists have one element, and without a hint each would get room for four large structs.
    fn size_hint(&self) -> Option<usize> {
        Some(self.0.clone().count())
    }
}

struct Members<'a, I> {
    rest: I,
    /// That of the last name that was given out.
    value: Node<'a>,
}

impl<'a, I: Iterator<Item = (&'a str, Node<'a>)>> MapAccess<'a> for Members<'a, I> {
    type Error = ShapeError;

    fn next_key_seed<K: DeserializeSeed<'a>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, ShapeError> {
        let Some((name, value)) = self.rest.next() else { return Ok(None) };
        self.value = value;
        seed.deserialize(BorrowedStrDeserializer::new(name)).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, ShapeError> {
        seed.deserialize(self.value)
    }
}

fn visit_number<'a, V: Visitor<'a>>(text: &str, visitor: V) -> Result<V::Value, ShapeError> {
    if let Ok(whole) = text.parse::<u64>() {
        visitor.visit_u64(whole)
    } else if let Ok(whole) = text.parse::<i64>() {
        visitor.visit_i64(whole)
    } else {
        visitor.visit_f64(text.parse().map_err(de::Error::custom)?)
    }
}

macro_rules! read_as_number {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
            self.visit_as_whole_number(visitor)
        }
    )*};
}

impl<'a> Deserializer<'a> for Node<'a> {
    type Error = ShapeError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        self.blame(self.visit(visitor))
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        match self.number_text() {
            Some(spelling) => self.blame(visitor.visit_borrowed_str(spelling)),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ShapeError> {
        // serde would also fill a struct from an array by position, and so misread it silently.
        self.deserialize_map(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        match self.kind() {
            Kind::Object => self.blame(visitor.visit_map(self.present_members())),
            _ => Err(self.is_not(&"an object")),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        match self.kind() {
            Kind::Array => self.blame(visitor.visit_seq(self.present_elements())),
            _ => Err(self.is_not(&"a list")),
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ShapeError> {
        self.blame(match self.as_str() {
            Some(name) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            None => visitor.visit_enum(MapAccessDeserializer::new(self.present_members())),
        })
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, ShapeError> {
        match name {
            NODE_ID => visitor.visit_u32(self.id().0),
            RECORD => visitor.visit_seq(SeqDeserializer::new([self, self].into_iter())),
            ONE_OR_MANY if !self.is_array() => {
                visitor.visit_newtype_struct(SeqDeserializer::new(std::iter::once(self)))
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        visitor.visit_unit()
    }

    read_as_number! { deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 }
    read_as_number! { deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 }

    /// A score that is marked as not given reads as NaN, which no range holds.
    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ShapeError> {
        let is_no_value = |text: &str| {
            ["", "n/a", "none", "unknown"].iter().any(|word| word.eq_ignore_ascii_case(text.trim()))
        };
        if self.as_str().is_some_and(is_no_value) {
            visitor.visit_f64(f64::NAN)
        } else {
            self.visit_as_number(visitor)
        }
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool f32 char bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

impl<'a> IntoDeserializer<'a, ShapeError> for Node<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

// These names ask our deserializer for more than serde's data model can express.
const NODE_ID: &str = "$hdf::NodeId";
const RECORD: &str = "$hdf::Record";
const ONE_OR_MANY: &str = "$hdf::OneOrMany";

/// A list that may be written as its only element.
#[derive(Debug, serde::Deserialize)]
#[serde(rename = "$hdf::OneOrMany")]
pub struct OneOrMany<T>(pub Vec<T>);

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// As a field, a `NodeId` takes any value and leaves it in the tree.
impl<'a> Deserialize<'a> for NodeId {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        struct Position;

        impl Visitor<'_> for Position {
            type Value = NodeId;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a node of a JSON tree")
            }

            fn visit_u32<E>(self, id: u32) -> Result<NodeId, E> {
                Ok(NodeId(id))
            }
        }
        deserializer.deserialize_newtype_struct(NODE_ID, Position)
    }
}

/// A typed value with the node it was read from, for when the original has to be kept whole.
#[derive(Debug)]
pub struct Record<T> {
    pub node: NodeId,
    pub value: T,
}

impl<'a, T: Deserialize<'a>> Deserialize<'a> for Record<T> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        struct Both<T>(PhantomData<T>);

        impl<'a, T: Deserialize<'a>> Visitor<'a> for Both<T> {
            type Value = Record<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a node of a JSON tree")
            }

            fn visit_seq<A: SeqAccess<'a>>(self, mut twice: A) -> Result<Record<T>, A::Error> {
                match (twice.next_element()?, twice.next_element()?) {
                    (Some(node), Some(value)) => Ok(Record { node, value }),
                    _ => Err(de::Error::invalid_length(0, &self)),
                }
            }
        }
        deserializer.deserialize_newtype_struct(RECORD, Both(PhantomData))
    }
}
