//! Whether an object has what a lab expects of it. A field's type says which spellings are the same.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};

use super::field::{Field, Holds};
use crate::expr::alike;
use crate::lab::split_registry;
use crate::text::{Path, Segment, brief};

/// The flags that are not false when they are left out.
const TRUE_BY_DEFAULT: [&str; 4] =
    ["automountServiceAccountToken", "allowPrivilegeEscalation", "hostUsers", "enableServiceLinks"];
/// The numbers outside `status` that the API server leaves out when they are 0.
const ZERO_BY_DEFAULT: [&str; 3] = ["minReadySeconds", "initialDelaySeconds", "hostPort"];
/// The fields that tell the items of a list apart.
const ITEM_KEYS: [&str; 2] = ["name", "type"];

/// A place where an object is not as expected.
#[derive(Debug, PartialEq)]
pub struct Misfit {
    pub path: Path,
    pub reason: Reason,
}

#[derive(Debug, PartialEq)]
pub enum Reason {
    /// Null stands for nothing, on either side.
    Differs { found: Value, wanted: Value },
    /// The list has no item that this describes.
    LacksItem(String),
}

/// A map that says how to compare, where a value is expected.
pub(super) enum Marker<'a> {
    /// There may be no further items or keys.
    Only(&'a Value),
    AnyOf(&'a [Value]),
}

pub(super) fn marker(expected: &Value) -> Option<Marker<'_>> {
    let (key, inner) = expected.as_object().filter(|map| map.len() == 1)?.iter().next()?;
    match (key.as_str(), inner) {
        ("only", Value::Object(_) | Value::Array(_)) => Some(Marker::Only(inner)),
        ("anyOf", Value::Array(choices)) if !choices.is_empty() => Some(Marker::AnyOf(choices)),
        _ => None,
    }
}

/// The first place where `object` lacks what is `expected`.
pub fn misfit(object: &Value, expected: &Value) -> Option<Misfit> {
    let text = |key: &str| object[key].as_str().unwrap_or_default();
    let comparison = Comparison {
        field: super::root(text("apiVersion"), text("kind")),
        path: Path::new(),
        is_exact: false,
        is_below_only: false,
    };
    let misfits = if expected.get("stringData").is_some() && text("kind") == "Secret" {
        comparison.of(&with_string_data(object), expected)
    } else {
        comparison.of(object, expected)
    };
    misfits.into_iter().next()
}

/// The API server stores a Secret's `stringData` as `data`.
fn with_string_data(secret: &Value) -> Value {
    let decoded =
        |encoded: &Value| Some(String::from_utf8_lossy(&STANDARD.decode(encoded.as_str()?).ok()?).into_owned());
    let entries = |key: &str| secret[key].as_object().cloned().unwrap_or_default().into_iter();
    let texts = entries("data").map(|(key, encoded)| (key, decoded(&encoded).into())).chain(entries("stringData"));
    let mut secret = secret.clone();
    secret["stringData"] = Value::Object(texts.collect());
    secret
}

#[derive(Clone)]
struct Comparison {
    field: Field,
    path: Path,
    /// Whether it is under `only`, with no list in between.
    is_exact: bool,
    is_below_only: bool,
}

impl Comparison {
    fn at(&self, segment: impl Into<Segment>) -> Self {
        let segment = segment.into();
        // The API server adds defaults to the items of a list.
        let is_exact = self.is_exact && matches!(segment, Segment::Key(_));
        Self { field: self.field.at(&segment), path: [self.path.as_slice(), &[segment]].concat(), is_exact, ..*self }
    }

    fn name(&self) -> &str {
        if let Some(Segment::Key(key)) = self.path.last() { key } else { "" }
    }

    fn differs(&self, found: &Value, wanted: &Value) -> Vec<Misfit> {
        vec![Misfit {
            path: self.path.clone(),
            reason: Reason::Differs { found: found.clone(), wanted: wanted.clone() },
        }]
    }

    fn of(&self, found: &Value, wanted: &Value) -> Vec<Misfit> {
        match (marker(wanted), found, wanted) {
            (Some(Marker::Only(inner)), ..) => {
                Self { is_exact: true, is_below_only: true, ..self.clone() }.of(found, inner)
            }
            (Some(Marker::AnyOf(choices)), ..) => self.any_of(found, choices),
            (_, Value::Object(found), Value::Object(wanted)) => self.maps(found, wanted),
            // A map that is left out has the defaults of its fields. One that is expected empty must be there.
            (_, Value::Null, Value::Object(fields)) if !fields.is_empty() => self.maps(&Map::new(), fields),
            (_, Value::Array(items), Value::Array(wanted)) => self.lists(items, wanted),
            (_, Value::Null, Value::Array(wanted)) => self.lists(&[], wanted),
            _ if self.is_same(found, wanted) => Vec::new(),
            _ => self.differs(found, wanted),
        }
    }

    fn any_of(&self, found: &Value, choices: &[Value]) -> Vec<Misfit> {
        let nearest = choices.iter().map(|choice| self.of(found, choice)).min_by_key(Vec::len).unwrap_or_default();
        if nearest.is_empty() || choices.iter().any(Value::is_object) {
            return nearest;
        }
        self.differs(found, &choices.iter().map(brief).collect::<Vec<_>>().join(" or ").into())
    }

    fn maps(&self, found: &Map<String, Value>, wanted: &Map<String, Value>) -> Vec<Misfit> {
        let is_selector = self.field.type_name == "LabelSelector";
        let rewritten = match self.field.type_name {
            "LabelSelector" if wanted.contains_key("matchLabels") && !wanted.contains_key("matchExpressions") => {
                Some(with_expressions_as_labels(found))
            }
            "Container" => with_words_split_as(found, wanted),
            _ => None,
        };
        let found = rewritten.as_ref().unwrap_or(found);
        let own = |key: &String| found.get(key).unwrap_or(&Value::Null);
        let mut misfits: Vec<Misfit> =
            wanted.iter().flat_map(|(key, wanted)| self.at(key.as_str()).of(own(key), wanted)).collect();
        // The empty selector selects everything, which no other does.
        if self.is_exact || is_selector && wanted.values().all(is_empty) {
            let surplus = found.iter().filter(|(key, value)| {
                wanted.get(*key).is_none_or(|own| is_selector && is_empty(own)) && !is_empty(value)
            });
            misfits.extend(surplus.flat_map(|(key, value)| self.at(key.as_str()).differs(value, &Value::Null)));
        }
        misfits
    }

    fn lists(&self, items: &[Value], wanted: &[Value]) -> Vec<Misfit> {
        let fits = |index: usize, wanted: &Value| self.at(index).of(&items[index], wanted).is_empty();
        let whole = || self.differs(&if items.is_empty() { Value::Null } else { json!(items) }, &json!(wanted));
        if ["command", "args"].contains(&self.name()) {
            let is_same =
                items.len() == wanted.len() && wanted.iter().enumerate().all(|(index, word)| fits(index, word));
            return if is_same { Vec::new() } else { whole() };
        }
        let lacking: Vec<&Value> =
            wanted.iter().filter(|one| !(0..items.len()).any(|index| fits(index, one))).collect();
        let is_exact = self.is_exact || wanted.is_empty() || self.is_below_only && !wanted.iter().any(Value::is_object);
        let surplus = (0..items.len()).find(|index| is_exact && !wanted.iter().any(|one| fits(*index, one)));
        match (lacking.first(), surplus) {
            (Some(first), _) if first.is_object() => {
                lacking.iter().flat_map(|one| self.nearest_item(items, one)).collect()
            }
            (Some(_), _) => whole(),
            (None, Some(index)) => self.at(index).differs(&items[index], &Value::Null),
            (None, None) => Vec::new(),
        }
    }

    /// How the item with the wanted one's key differs from it, or without a key the item that differs least.
    fn nearest_item(&self, items: &[Value], wanted: &Value) -> Vec<Misfit> {
        let key = ITEM_KEYS.into_iter().find(|key| wanted[key].is_string());
        let candidates = items.iter().enumerate().filter(|(_, item)| key.is_none_or(|key| item[key] == wanted[key]));
        let nearest = candidates.map(|(index, item)| self.at(index).of(item, wanted)).min_by_key(Vec::len);
        nearest.unwrap_or_else(|| {
            let item = key.map_or_else(|| brief(wanted), |key| format!("the {key} {}", brief(&wanted[key])));
            vec![Misfit { path: self.path.clone(), reason: Reason::LacksItem(item) }]
        })
    }

    fn is_same(&self, found: &Value, wanted: &Value) -> bool {
        if wanted.is_null() {
            return found.is_null() || found.as_array().is_some_and(Vec::is_empty);
        }
        if found.is_null() {
            return self.default().is_some_and(|default| alike(&default, wanted));
        }
        let is_bare_number = |value: &Value| value.as_str().is_some_and(|text| text.parse::<f64>().is_ok());
        match (self.field.holds(), self.name()) {
            (Holds::Text, "image") => full_image(&spelling(found)) == full_image(&spelling(wanted)),
            (Holds::Text, "mountPath") => {
                spelling(found).trim_end_matches('/') == spelling(wanted).trim_end_matches('/')
            }
            (Holds::Text | Holds::NumberOrText, _) => spelling(found) == spelling(wanted),
            (Holds::Unknown, _) if is_bare_number(found) && is_bare_number(wanted) => found == wanted,
            _ => alike(found, wanted),
        }
    }

    /// What a field that is left out means.
    fn default(&self) -> Option<Value> {
        let is_status = self.path.first() == Some(&"status".into());
        match self.field.holds() {
            Holds::Flag if !TRUE_BY_DEFAULT.contains(&self.name()) => Some(false.into()),
            Holds::Number if is_status || ZERO_BY_DEFAULT.contains(&self.name()) => Some(0.into()),
            // An empty label, or an empty class of storage, is not the same as none.
            Holds::Text if ["value", "apiGroup"].contains(&self.name()) => Some("".into()),
            _ => None,
        }
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty)
}

fn spelling(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn full_image(image: &str) -> (&str, String) {
    let (registry, rest) = split_registry(image);
    (registry, if rest.contains([':', '@']) { rest } else { rest + ":latest" })
}

/// `app In (web)` says what `app: web` does.
fn with_expressions_as_labels(selector: &Map<String, Value>) -> Map<String, Value> {
    let mut labels = selector.get("matchLabels").and_then(Value::as_object).cloned().unwrap_or_default();
    let mut others = Vec::new();
    for term in selector.get("matchExpressions").and_then(Value::as_array).into_iter().flatten() {
        match (term["key"].as_str(), term["values"].as_array().map(Vec::as_slice)) {
            (Some(key), Some([value]))
                if term["operator"] == "In" && labels.get(key).is_none_or(|own| own == value) =>
            {
                labels.insert(key.to_owned(), value.clone());
            }
            _ => others.push(term.clone()),
        }
    }
    Map::from_iter([("matchLabels".to_owned(), labels.into()), ("matchExpressions".to_owned(), others.into())])
}

/// A container with a `command` runs that and then its `args`, wherever the one ends and the other begins.
fn with_words_split_as(container: &Map<String, Value>, wanted: &Map<String, Value>) -> Option<Map<String, Value>> {
    let args = container.get("args").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let words = [container.get("command")?.as_array()?.as_slice(), args].concat();
    let (command, args) = words.split_at(wanted.get("command")?.as_array()?.len().min(words.len()));
    let mut container = container.clone();
    container.extend([("command".to_owned(), json!(command)), ("args".to_owned(), json!(args))]);
    // Further words make it another command, unless `args` says what they may be.
    if !wanted.contains_key("args") {
        container.insert("command".to_owned(), words.into());
    }
    Some(container)
}
