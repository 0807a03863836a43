//! A place in the schema of a kind, and what a lab may expect there.

use serde_json::Value;

use super::fit::{Marker, marker};
use crate::expr::quantity;
use crate::text::{self, Path, Segment, brief};

#[derive(Clone, Copy, Debug)]
pub struct Field {
    schema: &'static Value,
    definitions: &'static Value,
    /// The name of its type, such as `LabelSelector`, if it has one.
    pub(super) type_name: &'static str,
    /// Whether it is the root of a kind that is not Kubernetes' own.
    is_custom: bool,
}

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
    Text,
    NumberOrText,
    Quantity,
    Number,
    Flag,
    List,
    Map,
    Unknown,
}

/// Why no object can be as a lab expects it.
#[derive(Debug, PartialEq)]
pub struct Objection {
    pub path: Path,
    /// Whether there is no such field. Otherwise it is the value that cannot be.
    pub is_of_name: bool,
    pub message: String,
    pub fix: String,
}

impl Field {
    pub(super) fn root(schema: &'static Value) -> Self {
        Self { schema, definitions: &schema["$defs"], type_name: "", is_custom: false }
    }

    pub(super) fn with_only_metadata(self) -> Self {
        Self { is_custom: true, ..self }
    }

    fn to(self, schema: &'static Value) -> Self {
        let name = schema["$ref"].as_str().and_then(|target| target.rsplit('/').next());
        let schema = name.map_or(schema, |name| &self.definitions[name]);
        Self {
            schema,
            type_name: name.and_then(|name| name.rsplit('.').next()).unwrap_or(""),
            is_custom: false,
            ..self
        }
    }

    pub fn at(self, segment: &Segment) -> Self {
        self.to(match segment {
            Segment::Key(key) if self.is_custom && key != "metadata" => &Value::Null,
            Segment::Key(key) => self.schema["properties"].get(key).unwrap_or(&self.schema["additionalProperties"]),
            Segment::Index(_) => &self.schema["items"],
        })
    }

    pub(super) fn holds(self) -> Holds {
        match (self.type_name, self.schema["type"].as_str()) {
            ("Quantity", _) => Holds::Quantity,
            ("IntOrString", _) => Holds::NumberOrText,
            // A CRD's schema holds values of any type.
            (name, _) if name.starts_with("JSON") => Holds::Unknown,
            (_, Some("string")) => Holds::Text,
            (_, Some("integer" | "number")) => Holds::Number,
            (_, Some("boolean")) => Holds::Flag,
            (_, Some("array")) => Holds::List,
            (_, Some("object")) => Holds::Map,
            _ => Holds::Unknown,
        }
    }

    /// The names of its fields, unless it can have any.
    fn names(self) -> Option<impl Iterator<Item = &'static str>> {
        let properties = self.schema["properties"].as_object().filter(|_| !self.is_custom)?;
        Some(properties.keys().map(String::as_str))
    }

    /// Each field of `expected` that does not exist, or that cannot hold the value.
    pub fn objections(self, expected: &Value) -> Vec<Objection> {
        let mut found = Vec::new();
        self.object_to(expected, "the object", &mut Path::new(), &mut found);
        found
    }

    fn object_to(self, expected: &Value, name: &str, path: &mut Path, found: &mut Vec<Objection>) {
        let mut below = |segments: &[Segment], field: Self, name: &str, inner: &Value, found: &mut Vec<Objection>| {
            path.extend_from_slice(segments);
            field.object_to(inner, name, path, found);
            path.truncate(path.len() - segments.len());
        };
        let (wanted, fix) = match (self.holds(), expected, marker(expected)) {
            (Holds::Unknown, ..) | (_, Value::Null, _) => return,
            (_, _, Some(Marker::Only(inner))) => return below(&["only".into()], self, name, inner, found),
            (_, _, Some(Marker::AnyOf(choices))) => {
                for (index, choice) in choices.iter().enumerate() {
                    below(&["anyOf".into(), index.into()], self, name, choice, found);
                }
                return;
            }
            (Holds::Map, Value::Object(map), _) => {
                let mut unknown = Vec::new();
                for (key, inner) in map {
                    let segment = Segment::from(key.as_str());
                    if self.names().is_some_and(|mut names| !names.any(|own| own == key)) {
                        unknown.push(key);
                    } else {
                        below(std::slice::from_ref(&segment), self.at(&segment), &format!("`{key}`"), inner, found);
                    }
                }
                found.extend(unknown.into_iter().map(|key| Objection {
                    path: [path.as_slice(), &[key.as_str().into()]].concat(),
                    is_of_name: true,
                    message: format!("{name} has no field `{key}`"),
                    fix: self.advice_on(key),
                }));
                return;
            }
            (Holds::List, Value::Array(items), _) => {
                for (index, item) in items.iter().enumerate() {
                    below(&[index.into()], self.at(&index.into()), &format!("an item of {name}"), item, found);
                }
                return;
            }
            (Holds::Map, ..) => ("a map", "write its fields between { and }"),
            (Holds::List, ..) => ("a list", "write its items between [ and ]"),
            (Holds::Text | Holds::NumberOrText, ..) if expected.is_string() || expected.is_i64() => return,
            // YAML has already read 1.10 as 1.1, and yes as true.
            (Holds::Text | Holds::NumberOrText, ..) => ("text", "write one value, in quotes"),
            (Holds::Quantity | Holds::Number, ..) if quantity(expected).is_some() => return,
            (Holds::Quantity, ..) => ("a quantity", "write one such as 500m or 1Gi"),
            (Holds::Number, ..) => ("a number", "write it in digits"),
            (Holds::Flag, ..) if expected.is_boolean() || expected == "true" || expected == "false" => return,
            (Holds::Flag, ..) => ("true or false", "write one of the two"),
        };
        let message = format!("{name} holds {wanted}, and this reads as {}", brief(expected));
        found.push(Objection { path: path.clone(), is_of_name: false, message, fix: fix.to_owned() });
    }

    /// The field that `key` is a slip for, or else where a field of that name is.
    fn advice_on(self, key: &str) -> String {
        let names = || self.names().into_iter().flatten();
        match self.shortest_path_to(key).filter(|_| text::nearest(key, names()).is_none()) {
            Some(path) => format!("did you mean `{path}`?"),
            None => text::suggest(key, names()),
        }
    }

    fn shortest_path_to(self, key: &str) -> Option<String> {
        /// As far as from a CronJob to a container's field.
        const DEPTH: usize = 7;
        let mut level = vec![(String::new(), self)];
        for _ in 0..DEPTH {
            let mut next = Vec::new();
            for (start, field) in level {
                for name in field.names().into_iter().flatten().filter(|name| *name != "status") {
                    if name == key {
                        return Some(format!("{start}{name}"));
                    }
                    let inner = field.at(&name.into());
                    match inner.holds() {
                        Holds::Map => next.push((format!("{start}{name}."), inner)),
                        Holds::List => next.push((format!("{start}{name}[]."), inner.at(&0.into()))),
                        _ => {}
                    }
                }
            }
            level = next;
        }
        None
    }
}
