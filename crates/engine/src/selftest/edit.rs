//! The changes that can be made to one value, each as likely as can be to leave it valid.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::text::{self, Path, Segment};

/// What is done at one place of a YAML document.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Edit {
    Set(Value),
    Delete,
    /// The list there gets this item too.
    Add(Value),
}

/// The edits at and below `path`. A key that holds more maps is not deleted: that is noticed if deleting one of theirs is.
pub(super) fn edits(value: &Value, path: &mut Path) -> Vec<(Path, Edit)> {
    let children: Vec<(Segment, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, child)| (key.as_str().into(), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.into(), child)).collect(),
        _ => Vec::new(),
    };
    let is_scalar = |value: &Value| !value.is_object() && !value.is_array();
    let is_innermost = children.iter().all(|(_, child)| value.is_array() && is_scalar(child));
    let here = [
        (is_scalar(value) && !value.is_null()).then(|| Edit::Set(other_value(value))),
        (is_innermost && matches!(path.last(), Some(Segment::Key(_)))).then_some(Edit::Delete),
        widening(path).filter(|item| value.as_array().is_some_and(|items| !items.contains(item))).map(Edit::Add),
    ];
    let mut edits: Vec<_> = here.into_iter().flatten().map(|edit| (path.clone(), edit)).collect();
    for (segment, child) in children {
        path.push(segment);
        edits.extend(self::edits(child, path));
        path.pop();
    }
    edits
}

/// An item that makes the list at `path` of a role or a binding grant more. Each is one that a lab is unlikely to probe.
fn widening(path: &[Segment]) -> Option<Value> {
    let keys: Vec<&str> = path
        .iter()
        .filter_map(|segment| if let Segment::Key(key) = segment { Some(key.as_str()) } else { None })
        .collect();
    match keys.strip_prefix(&["items"]).unwrap_or(&keys) {
        ["subjects"] => Some(json!({ "kind": "User", "name": "stranger", "apiGroup": "rbac.authorization.k8s.io" })),
        ["rules"] => Some(json!({ "apiGroups": [""], "resources": ["limitranges"], "verbs": ["get"] })),
        ["rules", "verbs"] => Some("deletecollection".into()),
        ["rules", "resources"] => Some("limitranges".into()),
        ["rules", "apiGroups"] => Some("*".into()),
        ["rules", "resourceNames"] => Some("another".into()),
        _ => None,
    }
}

impl Edit {
    /// Makes the edit at `path`, if there is such a place.
    pub fn make(&self, root: &mut Value, path: &[Segment]) -> Option<()> {
        match (self, path.split_last()) {
            (Self::Set(new), _) => text::value_at_mut(root, path)?.clone_from(new),
            (Self::Add(item), _) => text::value_at_mut(root, path)?.as_array_mut()?.push(item.clone()),
            (Self::Delete, Some((Segment::Key(key), above))) => {
                drop(text::value_at_mut(root, above)?.as_object_mut()?.shift_remove(key))
            }
            (Self::Delete, _) => {}
        }
        Some(())
    }
}

/// Another value of the same type.
fn other_value(value: &Value) -> Value {
    match value {
        Value::Bool(flag) => (!flag).into(),
        Value::Number(number) => number
            .as_i64()
            .map_or_else(|| (number.as_f64().unwrap_or_default() + 1.0).into(), |whole| whole.wrapping_add(1).into()),
        other => other_text(&plain(other)).into(),
    }
}

/// Text that is as likely as can be to stay valid, so that a check has to refuse it and not a parser.
pub(super) fn other_text(text: &str) -> String {
    static AMOUNT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(\d{1,15})([\d.]*[A-Za-z%]{0,2}(?:\d+[a-z])*)$").expect("the pattern is valid"));
    let amount =
        AMOUNT.captures(text).and_then(|parts| Some(format!("{}{}", parts[1].parse::<u64>().ok()? + 1, &parts[2])));
    match text {
        "true" => "false".to_owned(),
        "false" => "true".to_owned(),
        "True" => "False".to_owned(),
        "False" => "True".to_owned(),
        "yes" => "no".to_owned(),
        "no" => "yes".to_owned(),
        // The last letter changes, since a check for a part of a text would still find it with a letter added.
        _ => amount.unwrap_or_else(|| match text.char_indices().rfind(|(_, letter)| letter.is_ascii_alphanumeric()) {
            Some((at, letter)) => format!("{}{}{}", &text[..at], next_letter(letter), &text[at + 1..]),
            None => format!("{text}x"),
        }),
    }
}

pub(super) fn next_letter(letter: char) -> char {
    match letter {
        'z' => 'a',
        'Z' => 'A',
        '9' => '0',
        'a'..='y' | 'A'..='Y' | '0'..='8' => char::from(letter as u8 + 1),
        other if other.is_alphanumeric() => 'x',
        other => other,
    }
}

pub(super) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
