//! A tool's parameters, stated once: they give the input schema, and guide the reading of a call.
//!
//! The schema keeps to the keywords that every model provider accepts. Reading forgives what clients
//! really send: `null` or `""` for nothing, JSON inside a string, one value for a list.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::error::ToolError;
use crate::base::digest::Digest;
use crate::base::text::quoted;
pub use crate::ops::choice;

/// Of all arguments but a [`Kind::Document`]. Text may be unpacked or split into fifty times its size.
const MAX_TEXT_BYTES: usize = 5 << 20;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub description: &'static str,
    pub required: bool,
    is_listed: bool,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    /// Text that holds a whole file. A client may have parsed it as JSON on the way.
    Document,
    Integer,
    #[cfg_attr(
        not(feature = "knowledge"),
        expect(dead_code, reason = "only a CVE search takes one")
    )]
    Number,
    Boolean,
    /// Text, of which the schema lists the usual values. The tool judges what it is given.
    Choice(fn() -> Vec<&'static str>),
    List(&'static Kind),
    /// A bare string stands for the first of the fields.
    Object(&'static [Parameter]),
    /// An object with any members, or text for the tool to parse.
    AnyObject,
    /// Read as the inner kind, but shown as the string that stands for it, which costs fewer tokens.
    ShownAsText(&'static Kind),
}

impl Parameter {
    /// Every word of a description is paid for on every turn, so it may be empty.
    pub const fn new(name: &'static str, kind: Kind, description: &'static str) -> Self {
        Self { name, kind, description, required: false, is_listed: true }
    }

    #[must_use]
    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }
}

/// The same parameters, left out of the schema to save its tokens. The tool's description names them.
pub const fn unlisted<const COUNT: usize>(
    mut parameters: [Parameter; COUNT],
) -> [Parameter; COUNT] {
    let mut index = 0;
    while index < COUNT {
        parameters[index].is_listed = false;
        index += 1;
    }
    parameters
}

impl Kind {
    pub fn schema(self) -> Value {
        match self {
            Self::Text | Self::Document | Self::ShownAsText(_) => json!({"type": "string"}),
            Self::Integer => json!({"type": "integer"}),
            Self::Number => json!({"type": "number"}),
            Self::Boolean => json!({"type": "boolean"}),
            Self::Choice(values) => json!({"type": "string", "enum": values()}),
            Self::List(item) => json!({"type": "array", "items": item.schema()}),
            Self::AnyObject => json!({"type": "object", "properties": {}}),
            Self::Object(fields) => {
                let described = |field: &Parameter| {
                    let mut schema = field.kind.schema();
                    if !field.description.is_empty() {
                        schema["description"] = field.description.into();
                    }
                    (field.name.to_owned(), schema)
                };
                let properties: Map<_, _> =
                    fields.iter().filter(|field| field.is_listed).map(described).collect();
                let required: Vec<_> =
                    fields.iter().filter(|field| field.required).map(|field| field.name).collect();
                let mut schema = json!({"type": "object", "properties": properties});
                if fields.iter().all(|field| field.is_listed) {
                    schema["additionalProperties"] = false.into();
                }
                if !required.is_empty() {
                    schema["required"] = required.into();
                }
                schema
            }
        }
    }

    /// The value in its declared type, or `None` for one that says nothing.
    fn read(self, value: Value, name: &str) -> Result<Option<Value>, ToolError> {
        let value = match (self, value) {
            (Self::ShownAsText(inner), value) => return inner.read(value, name),
            (_, Value::Null) => return Ok(None),
            (_, Value::String(text)) if text.is_empty() => return Ok(None),
            (Self::Document, text @ Value::String(_)) => return Ok(Some(text)),
            (Self::Document, parsed) => return Ok(Some(format!("{parsed:#}").into())),
            (Self::Text | Self::Choice(_), value) => value,
            (_, Value::String(text)) => self.unquoted(&text).unwrap_or(Value::String(text)),
            (_, value) => value,
        };
        Ok(Some(match (self, value) {
            (_, Value::Null) => return Ok(None),
            (Self::Text | Self::Choice(_), text @ Value::String(_))
            | (Self::AnyObject, text @ (Value::String(_) | Value::Object(_))) => text,
            (Self::Text | Self::Choice(_), scalar @ (Value::Number(_) | Value::Bool(_))) => {
                scalar.to_string().into()
            }
            (Self::Integer, Value::Number(number)) => {
                whole(&number).ok_or_else(|| self.mismatch(name))?.into()
            }
            (Self::Boolean, scalar @ Value::Bool(_))
            | (Self::Number, scalar @ Value::Number(_)) => scalar,
            (Self::List(item), Value::Array(values)) => return item.read_each(values, name),
            (Self::List(item @ Self::Choice(_)), Value::String(words)) => {
                return item
                    .read_each(words.split(',').map(|word| word.trim().into()).collect(), name);
            }
            (Self::List(item), value) => return item.read_each(vec![value], name),
            (Self::Object(fields), Value::Object(members)) => {
                read_members(fields, members, name)?.into()
            }
            (Self::Object([first, ..]), text @ Value::String(_)) => json!({first.name: text}),
            _ => return Err(self.mismatch(name)),
        }))
    }

    /// What a string holds, if that is JSON that this kind could take.
    fn unquoted(self, text: &str) -> Option<Value> {
        let value: Value = serde_json::from_str(text).ok()?;
        (value.is_array()
            || value.is_object()
            || value.is_null()
            || matches!(self, Self::Integer | Self::Number | Self::Boolean))
        .then_some(value)
    }

    fn read_each(self, values: Vec<Value>, name: &str) -> Result<Option<Value>, ToolError> {
        let mut items = Vec::with_capacity(values.len());
        for (index, value) in values.into_iter().enumerate() {
            // A blank among objects keeps its place, since replies name those by position.
            let blank = || matches!(self, Self::Object(_) | Self::AnyObject).then(|| json!({}));
            items.extend(self.read(value, &format!("{name}[{index}]"))?.or_else(blank));
        }
        Ok((!items.is_empty()).then(|| items.into()))
    }

    fn mismatch(self, name: &str) -> ToolError {
        let expected = match self {
            Self::Text | Self::Document | Self::ShownAsText(_) => "a string".to_owned(),
            Self::Integer => "a whole number".to_owned(),
            Self::Choice(values) => format!("one of {}", values().join(", ")),
            Self::Number => "a number".to_owned(),
            Self::Boolean => "true or false".to_owned(),
            Self::List(_) => "a list".to_owned(),
            Self::Object(fields) => format!("an object with {}", names(fields).join(" or ")),
            Self::AnyObject => "an object".to_owned(),
        };
        ToolError::argument(
            format!("{name} has the wrong type"),
            format!("Give {name} {expected}."),
        )
    }
}

#[expect(
    clippy::cast_possible_truncation,
    reason = "a number past the range saturates, which keeps its meaning"
)]
fn whole(number: &serde_json::Number) -> Option<i64> {
    number
        .as_i64()
        .or_else(|| number.as_f64().filter(|float| float.fract() == 0.0).map(|float| float as i64))
}

fn names(parameters: &[Parameter]) -> Vec<&'static str> {
    parameters.iter().map(|parameter| parameter.name).collect()
}

fn check_size(parameters: &[Parameter], given: &Map<String, Value>) -> Result<(), ToolError> {
    fn text_bytes(value: &Value) -> usize {
        match value {
            Value::String(text) => text.len(),
            Value::Array(values) => values.iter().map(text_bytes).sum(),
            Value::Object(members) => members.values().map(text_bytes).sum(),
            _ => 0,
        }
    }
    let counted = parameters.iter().filter(|parameter| !matches!(parameter.kind, Kind::Document));
    let bytes: usize = counted.filter_map(|it| given.get(it.name)).map(text_bytes).sum();
    if bytes <= MAX_TEXT_BYTES {
        return Ok(());
    }
    Err(ToolError::argument(
        format!("the arguments hold over {} MB of text", MAX_TEXT_BYTES >> 20),
        "Give shorter values, or divide them among several calls.",
    ))
}

fn read_members(
    parameters: &[Parameter],
    members: Map<String, Value>,
    owner: &str,
) -> Result<Map<String, Value>, ToolError> {
    let full_name =
        |name: &str| if owner.is_empty() { name.to_owned() } else { format!("{owner}.{name}") };
    let mut read = Map::new();
    for (name, value) in members {
        let Some(parameter) = parameters.iter().find(|parameter| parameter.name == name) else {
            let known = names(parameters);
            let guess = nearest(&name, parameters)
                .map(|near| format!("; did you mean {}?", full_name(near)))
                .unwrap_or_default();
            let message = format!("unknown argument {}{guess}", quoted(&full_name(&name)));
            return Err(ToolError::argument(
                message,
                format!("Use only these: {}.", known.join(", ")),
            ));
        };
        read.extend(parameter.kind.read(value, &full_name(&name))?.map(|value| (name, value)));
    }
    match parameters
        .iter()
        .find(|parameter| parameter.required && !read.contains_key(parameter.name))
    {
        Some(Parameter { name, kind, .. }) => {
            Err(ToolError::argument(format!("{name} is required"), kind.mismatch(name).next_call))
        }
        None => Ok(read),
    }
}

/// The parameter that was most likely meant: one that has a field of this name, or else is spelt most like it.
fn nearest(unknown: &str, parameters: &[Parameter]) -> Option<&'static str> {
    let has_field = |parameter: &&Parameter| matches!(parameter.kind, Kind::Object(fields) if names(fields).contains(&unknown));
    let typed = crate::base::text::clip(unknown, 64).to_lowercase();
    let likeness =
        |parameter: &&Parameter| strsim::jaro_winkler(&typed, &parameter.name.to_lowercase());
    let by_spelling = || parameters.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    parameters.iter().find(has_field).or_else(by_spelling).map(|parameter| parameter.name)
}

/// Tells the client what a slow call is doing, if it asked to hear.
pub type Progress<'a> = &'a mut dyn FnMut(&str);

/// What one call was given.
pub struct Arguments<'a> {
    /// Each in its declared type, with those that say nothing removed.
    values: Map<String, Value>,
    #[cfg_attr(not(feature = "knowledge"), expect(dead_code, reason = "only a sync is slow"))]
    progress: Progress<'a>,
}

impl<'a> Arguments<'a> {
    pub fn new(
        parameters: &[Parameter],
        given: Map<String, Value>,
        progress: Progress<'a>,
    ) -> Result<Self, ToolError> {
        check_size(parameters, &given)?;
        Ok(Self { values: read_members(parameters, given, "")?, progress })
    }

    /// The same for all calls of this tool that differ in nothing but the page.
    pub fn question(&self, tool: &str) -> Digest {
        let mut text = tool.to_owned();
        for (name, value) in self.values.iter().filter(|(name, _)| *name != "page") {
            text.extend(["\n", name, "=", &value.to_string()]);
        }
        Digest::of(text.as_bytes())
    }

    pub fn parse<T: DeserializeOwned>(self) -> Result<T, ToolError> {
        Ok(serde_json::from_value(Value::Object(self.values))?)
    }

    #[cfg(feature = "knowledge")]
    pub fn parse_with_progress<T: DeserializeOwned>(self) -> Result<(T, Progress<'a>), ToolError> {
        Ok((serde_json::from_value(Value::Object(self.values))?, self.progress))
    }
}
