//! Naming a field of an object, and what Kubernetes records of who wrote it.

use serde_json::{Value, json};

use super::Expr;
use crate::text::{Path, Segment, value_at};

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Reads a field's name, such as `spec.containers[0].image` or `metadata.labels['app.kubernetes.io/name']`.
pub fn field_path(field: &str) -> Result<Path, String> {
    let selection = Expr::parse(&format!("object.{}", field.trim().trim_start_matches('.')), "").ok();
    selection.and_then(|selection| selection.as_path()).map(|(_, path)| path).ok_or_else(|| {
        format!("`{field}` does not name a field as spec.containers[0].image and metadata.labels['app.kubernetes.io/name'] do")
    })
}

/// The manifest that a client-side apply last noted on `object`, or an empty map.
pub fn last_applied(object: &Value) -> Value {
    let noted = object["metadata"]["annotations"][LAST_APPLIED].as_str();
    noted.and_then(|json| serde_json::from_str(json).ok()).filter(Value::is_object).unwrap_or_else(|| json!({}))
}

/// The managers that own a field, or anything inside it, by `managedFields`.
pub(super) fn owners(object: &Value, path: &[Segment]) -> Vec<String> {
    let entries = object["metadata"]["managedFields"].as_array().into_iter().flatten();
    let claims: Vec<_> = entries
        .filter_map(|entry| Some((claim(&entry["fieldsV1"], object, path)?, entry["manager"].as_str()?)))
        .collect();
    // A claim that stops short is on a value that is replaced whole, unless someone else's goes further.
    let closest = claims
        .iter()
        .map(|(short_by, _)| *short_by)
        .min()
        .filter(|_| value_at(object, path).is_some_and(|value| !value.is_null()));
    let mut owners: Vec<String> = claims
        .iter()
        .filter(|(short_by, _)| Some(*short_by) == closest)
        .map(|(_, manager)| (*manager).to_owned())
        .collect();
    owners.sort();
    owners.dedup();
    owners
}

/// How many segments short of `path` the set `fields` ends, if it leads that way at all.
fn claim(fields: &Value, value: &Value, path: &[Segment]) -> Option<usize> {
    let (fields, Some((segment, rest))) = (fields.as_object()?, path.split_first()) else { return Some(0) };
    if fields.is_empty() {
        return Some(path.len());
    }
    let value = segment.of(value)?;
    let decoded = |key: &str, prefix| serde_json::from_str::<Value>(key.strip_prefix(prefix)?).ok();
    let (_, inner) = fields.iter().find(|(key, _)| match segment {
        Segment::Key(name) => key.strip_prefix("f:") == Some(name),
        Segment::Index(_) => match decoded(key, "k:") {
            Some(Value::Object(keys)) => keys.iter().all(|(name, wanted)| value[name] == *wanted),
            _ => decoded(key, "v:").as_ref() == Some(value),
        },
    })?;
    claim(inner, value, rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn owners_are_found_through_keyed_lists_and_whole_values() {
        let container = |name: &str, fields| json!({ "f:containers": { format!(r#"k:{{"name":"{name}"}}"#): fields } });
        let entry = |manager, spec| json!({ "manager": manager, "fieldsV1": { "f:spec": spec } });
        let object = json!({
            "metadata": { "managedFields": [
                entry("git", json!({ "f:replicas": {}, "f:selector": {} })),
                entry("git", container("b", json!({ "f:image": {}, "f:resources": {} }))),
                entry("scaler", json!({ "f:replicas": {} })),
                entry("sizer", container("b", json!({ "f:resources": { "f:cpu": {} } }))),
            ] },
            "spec": {
                "replicas": 2,
                "selector": { "app": "x" },
                "containers": [{ "name": "a", "image": "a" }, { "name": "b", "image": "b", "resources": { "cpu": 1 } }],
            },
        });
        for (field, wanted) in [
            (".spec.replicas", &["git", "scaler"][..]),
            ("spec.selector.app", &["git"]),
            ("spec.selector.other", &[]),
            ("spec.containers[0].image", &[]),
            ("spec.containers[1].image", &["git"]),
            ("spec.containers[1].resources['cpu']", &["sizer"]),
        ] {
            assert_eq!(owners(&object, &field_path(field).unwrap()), wanted, "{field}");
        }
    }

    #[test]
    fn only_a_selection_names_a_field() {
        for field in ["", "spec.", "/spec/replicas", "spec.replicas + 1", "spec.containers[*]"] {
            assert!(field_path(field).is_err(), "{field}");
        }
    }

    #[test]
    fn a_missing_or_broken_note_is_an_empty_manifest() {
        let noted = |text: &str| last_applied(&json!({ "metadata": { "annotations": { LAST_APPLIED: text } } }));
        assert_eq!(noted(r#"{"spec":{"replicas":null}}"#), json!({ "spec": { "replicas": null } }));
        assert_eq!([noted("[1]"), noted("{"), last_applied(&json!({}))], [json!({}), json!({}), json!({})]);
    }
}
