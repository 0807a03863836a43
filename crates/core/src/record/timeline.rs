//! How some fields of one object changed over time, and who changed them. It is worked out from the history.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::history::{History, is_write};
use crate::error::Error;
use crate::expr::{field_path, last_applied};
use crate::lab::format::{BODY_FIELDS, HistorySource, TimelineSource};
use crate::text::{Path, Segment, value_at};

/// A field below this name is read from the manifest that a client-side apply last noted on the object.
const NOTED: &str = "lastApplied";

/// The timelines of one history. Each object's writes are parsed once, however many timelines follow it.
pub struct Timelines<'a> {
    history: &'a History,
    /// For a source that names none.
    namespace: &'a str,
    versions: HashMap<HistorySource, Vec<Version>>,
}

/// One stored write.
struct Version {
    /// Its entry in the history, without the bodies and with `manager`.
    write: Value,
    /// The object afterwards. One that is deleted, or on its way out, is an empty map.
    object: Value,
}

impl<'a> Timelines<'a> {
    pub fn new(history: &'a History, namespace: &'a str) -> Self {
        Self { history, namespace, versions: HashMap::new() }
    }

    /// The writes that changed any of the fields, oldest first, each with the values that `was` there and are `now`.
    pub fn changes(&mut self, source: &TimelineSource) -> Result<Vec<Value>, String> {
        let paths = source.fields.iter().map(|(name, field)| Ok((name.as_str(), field_path(field)?)));
        let paths = paths.collect::<Result<Vec<_>, String>>()?;
        let any = || Some("*".to_owned());
        let filter = HistorySource {
            resource: source.resource.clone(),
            name: Some(source.name.clone()),
            namespace: source.namespace.clone(),
            subresource: any(),
            by: any(),
            ..HistorySource::default()
        };
        let known = self.versions.entry(filter);
        Ok(follow(
            known.or_insert_with_key(|filter| versions(self.history.select(filter, self.namespace), self.history)),
            &paths,
        ))
    }
}

/// The resource that a person means by `kind`, such as `deploy` or `hpa`, among those that have had an object `name`.
pub fn resource_of(history: &History, kind: &str, name: &str, namespace: &str) -> Result<String, Error> {
    let wanted = kind.to_lowercase();
    let (wanted, group) = wanted.split_once('.').unwrap_or((&wanted, ""));
    let (mut exact, mut close) = (BTreeSet::new(), BTreeSet::new());
    for entry in history.entries(&[("name", name)]) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (plural, kind, own_group) =
            (text(&entry["resource"]), text(&entry["response"]["kind"]), text(&entry["group"]));
        let here = entry["namespace"] == namespace || entry["namespace"] == "" || plural == "namespaces";
        if entry["name"] != name
            || entry["ok"] != true
            || entry["subresource"] != ""
            || !here
            || !own_group.starts_with(group)
        {
            continue;
        }
        let initials = kind.matches(char::is_uppercase).collect::<String>().to_lowercase();
        if plural == wanted || kind.to_lowercase() == wanted {
            exact.insert(format!("{plural}.{own_group}"));
        } else if plural.starts_with(wanted) || initials == wanted {
            close.insert(format!("{plural}.{own_group}"));
        }
    }
    match Vec::from_iter(if exact.is_empty() { close } else { exact }).as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(Error::usage(format!("the history has no {kind} called {name} in the namespace {namespace}"))
            .with_help("write the kind in full, and name another namespace with -n")),
        several => Err(Error::usage(format!("`{kind}` could mean any of {}", several.join(", ")))),
    }
}

fn versions(mut entries: Vec<Value>, history: &History) -> Vec<Version> {
    entries.retain(|entry| {
        entry["ok"] == true && entry["dryRun"] == false && (is_write(entry) || entry["verb"] == "delete")
    });
    // Resource versions begin again on the cluster that a reset makes.
    let on_one_cluster = |a: &Value, b: &Value| history.cluster_of(a) == history.cluster_of(b);
    let mut versions: Vec<Version> = Vec::new();
    for mut write in entries
        .chunk_by_mut(on_one_cluster)
        .flat_map(|part| in_stored_order(part.iter_mut().map(Value::take).collect()))
    {
        let response = write["response"].take();
        let before = versions.last().map_or(&Value::Null, |version| &version.object);
        let Some(object) = outcome(&write, response, before) else { continue };
        write["manager"] = manager(&write).into();
        if let Some(fields) = write.as_object_mut() {
            fields.retain(|key, _| !BODY_FIELDS.contains(&key.as_str()));
        }
        versions.push(Version { write, object });
    }
    versions
}

fn follow(versions: &[Version], paths: &[(&str, Path)]) -> Vec<Value> {
    let value = |object: &Value, path: &Path| match path.split_first() {
        Some((Segment::Key(first), rest)) if first == NOTED => value_at(&last_applied(object), rest).cloned(),
        _ => value_at(object, path).cloned(),
    };
    let values = |object: &Value| -> Value { paths.iter().map(|(name, path)| (*name, value(object, path))).collect() };
    let (mut was, mut uid) = (values(&Value::Null), &Value::Null);
    let mut changes = Vec::new();
    for Version { write, object } in versions {
        // A whole collection can be deleted without the object's name in the history.
        if object["metadata"]["uid"].is_string() && std::mem::replace(&mut uid, &object["metadata"]["uid"]) != uid {
            was = values(&Value::Null);
        }
        let now = values(object);
        if was != now {
            let mut change = write.clone();
            change["was"] = std::mem::replace(&mut was, now.clone());
            change["now"] = now;
            changes.push(change);
        }
    }
    changes
}

/// A request is logged once it is answered, and a controller may have reacted to it by then.
/// Resource versions give the true order. A deletion has none, and keeps its place.
pub(crate) fn in_stored_order(entries: Vec<Value>) -> impl Iterator<Item = Value> {
    let mut latest = 0;
    let version = |entry: Value| {
        let own =
            entry["response"]["metadata"]["resourceVersion"].as_str().and_then(|version| version.parse::<u64>().ok());
        latest = latest.max(own.unwrap_or(0));
        (own.unwrap_or(latest), entry)
    };
    let mut versioned: Vec<(u64, Value)> = entries.into_iter().map(version).collect();
    versioned.sort_by_key(|(version, _)| *version);
    versioned.into_iter().map(|(_, entry)| entry)
}

/// The object after a write, if the answer tells.
pub(crate) fn outcome(entry: &Value, response: Value, before: &Value) -> Option<Value> {
    if entry["verb"] == "delete" || response["metadata"]["deletionTimestamp"].is_string() {
        return Some(json!({}));
    }
    match (entry["subresource"].as_str()?, response["kind"].as_str()?) {
        // A custom resource may keep its count elsewhere, which then shows only at the next write of the whole object.
        ("scale", "Scale") if !before["spec"]["replicas"].is_null() => {
            let mut object = before.clone();
            object["spec"]["replicas"] = response["spec"]["replicas"].as_u64().unwrap_or(0).into();
            Some(object)
        }
        (_, "PartialObjectMetadata" | "Status" | "Scale" | "Eviction" | "Binding") => None,
        _ => Some(response),
    }
}

/// The field manager as the API server names it: the one that the request gave, or else the client's own name.
pub(super) fn manager(entry: &Value) -> String {
    let query = entry["uri"].as_str().and_then(|uri| uri.split_once('?')).map_or("", |(_, query)| query);
    match query.split('&').find_map(|pair| pair.strip_prefix("fieldManager=")) {
        Some(given) => percent_encoding::percent_decode_str(&given.replace('+', " ")).decode_utf8_lossy().into_owned(),
        None => entry["agent"].as_str().and_then(|agent| agent.split('/').next()).unwrap_or_default().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(version: u32, replicas: u32, more: Value) -> Value {
        let metadata = json!({ "uid": "a", "resourceVersion": version.to_string() });
        let response = json!({ "kind": "Deployment", "metadata": metadata, "spec": { "replicas": replicas } });
        let mut entry =
            json!({ "ok": true, "dryRun": false, "verb": "patch", "subresource": "", "response": response });
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        entry
    }

    fn scale(version: u32, spec: Value) -> Value {
        let response = json!({ "kind": "Scale", "metadata": { "resourceVersion": version.to_string() }, "spec": spec });
        write(0, 0, json!({ "subresource": "scale", "response": response, "agent": "scaler/v1 (linux)" }))
    }

    fn steps(entries: Vec<Value>) -> Value {
        let paths = [("count", field_path("spec.replicas").unwrap())];
        follow(&versions(entries, &History::default()), &paths)
            .iter()
            .map(|it| json!([it["was"]["count"], it["now"]["count"], it["manager"]]))
            .collect()
    }

    #[test]
    fn only_stored_changes_count_and_in_the_order_they_were_stored() {
        let found = steps(vec![
            write(1, 4, json!({ "verb": "create", "uri": "/x?fieldManager=my+tool%21" })),
            write(1, 9, json!({ "dryRun": true })),
            write(1, 9, json!({ "ok": false })),
            write(2, 4, json!({ "subresource": "status" })),
            scale(11, json!({ "replicas": 4 })),
            write(9, 2, json!({ "uri": "/x?force=true&fieldManager=sync" })),
            write(2, 4, json!({ "verb": "get" })),
            scale(12, json!({})),
        ]);
        assert_eq!(found, json!([[null, 4, "my tool!"], [4, 2, "sync"], [2, 4, "scaler"], [4, 0, "scaler"]]));
    }

    #[test]
    fn an_object_that_is_made_again_starts_from_nothing() {
        let deletion = write(0, 0, json!({ "verb": "delete", "response": { "kind": "Status" } }));
        let mut other = write(7, 1, json!({}));
        other["response"]["metadata"]["uid"] = "b".into();
        let found = steps(vec![write(1, 4, json!({})), deletion, write(5, 2, json!({})), other]);
        assert_eq!(found, json!([[null, 4, ""], [4, null, ""], [null, 2, ""], [null, 1, ""]]));
    }
}
