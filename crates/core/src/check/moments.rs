//! The moments of a history that a `happened` asks for, or else what came nearest.

use std::collections::HashMap;

use serde_json::Value;

use super::requirement;
use crate::kinds::misfit;
use crate::lab::{Action, Happening};
use crate::record::timeline::{in_stored_order, outcome};
use crate::text::{matches_glob, shorten};

#[derive(Default)]
pub(super) struct Moments {
    /// Entries of the history, each with the whole object as its `response`.
    pub entries: Vec<Value>,
    /// Why the last request that does not count does not.
    pub near_miss: Option<String>,
}

/// An object on either side of a write.
struct Change {
    before: Value,
    after: Value,
}

/// Those of `requests` that succeeded and have the fields. `writes` are everyone's, to the same objects.
pub(super) fn select(happening: &Happening, requests: &[Value], writes: &[Value]) -> Moments {
    let (mut moments, mut changes) = (Moments::default(), changes(writes));
    let mut by_name: HashMap<[&Value; 2], Vec<&Value>> = HashMap::new();
    for write in writes.iter().filter(|write| happening.action == Action::Read && changes.contains_key(&write["n"])) {
        by_name.entry([&write["namespace"], &write["name"]]).or_default().push(&write["n"]);
    }
    for request in requests.iter().filter(|request| is_about(happening, request)) {
        let change = if happening.action == Action::Read {
            as_read(request, &by_name, &changes)
        } else {
            changes.remove(&request["n"])
        };
        match moment(happening, request, change) {
            Ok(moment) => {
                moments.entries.push(moment);
                moments.near_miss = None;
            }
            Err(why) => moments.near_miss = why.filter(|_| happening.is_learners).or(moments.near_miss),
        }
    }
    moments
}

/// A plain `kubectl get` is answered with a table, so the object is taken from the last write before it.
fn as_read(
    request: &Value,
    by_name: &HashMap<[&Value; 2], Vec<&Value>>,
    changes: &HashMap<Value, Change>,
) -> Option<Change> {
    let writes =
        by_name.get(&[&request["namespace"], &request["name"]]).filter(|_| request["response"]["kind"] == "Table")?;
    let last = writes[..writes.partition_point(|n| n.as_u64() < request["n"].as_u64())].last()?;
    Some(Change { before: Value::Null, after: changes[*last].after.clone() })
}

fn is_about(happening: &Happening, request: &Value) -> bool {
    let name = request["name"].as_str().unwrap_or_default();
    let is_whole_list = request["verb"] == "list" && name.is_empty();
    let is_named = is_whole_list || happening.pattern.as_ref().is_none_or(|pattern| matches_glob(pattern, name));
    let leaves_object = happening.writes.is_some()
        && ["token", "exec", "attach", "portforward", "proxy"].iter().any(|part| request["subresource"] == *part);
    is_named
        && !leaves_object
        && (happening.action != Action::Create || request["verb"] == "create" || request["code"] == 201)
}

fn moment(happening: &Happening, request: &Value, change: Option<Change>) -> Result<Value, Option<String>> {
    if request["ok"] != true {
        let error = shorten(request["error"].as_str().unwrap_or_default(), 300);
        return Err(Some(format!("Your last try was refused: {}.", error.trim_end_matches('.'))));
    }
    if request["dryRun"] == true {
        return Err(Some("Your last try was a dry run, which changes nothing.".to_owned()));
    }
    let (before, object) = match change {
        Some(change) if happening.action == Action::Delete => (Value::Null, change.before),
        Some(change) => (change.before, change.after),
        // An eviction, say, is no write of the object itself.
        None if happening.writes.is_some()
            && happening.action == Action::Write
            && request["response"]["kind"] == "Status" =>
        {
            return Err(None);
        }
        None => (Value::Null, request["response"].clone()),
    };
    if let Some(fields) = &happening.has {
        if let Some(misfit) = misfit(&object, fields) {
            let done = happening.action.past();
            return Err(Some(format!("When you last {done} {}, {}", happening.what, requirement::in_the_past(misfit))));
        }
        // A write that only leaves things as someone else made them does not count, unless it asked for them too.
        if !before.is_null() && misfit(&before, fields).is_none() && !asks_for(request, &object, fields) {
            return Err(Some(format!(
                "{} was already so before your change, which was about something else.",
                happening.what
            )));
        }
    }
    let mut moment = request.clone();
    moment["response"] = object;
    Ok(moment)
}

fn asks_for(request: &Value, object: &Value, fields: &Value) -> bool {
    let mut body = request["request"].as_object().cloned().unwrap_or_default();
    // A patch does not say what kind it is for.
    body.extend(["apiVersion", "kind"].map(|key| (key.to_owned(), object[key].clone())));
    // What a patch leaves out it does not ask to be empty.
    (request["verb"] != "patch" || mentions(&request["request"], fields)) && misfit(&body.into(), fields).is_none()
}

fn mentions(patch: &Value, fields: &Value) -> bool {
    match fields.as_object() {
        Some(fields) if !fields.is_empty() && !fields.contains_key("only") && !fields.contains_key("anyOf") => {
            fields.iter().any(|(key, field)| patch.get(key).is_some_and(|part| part.is_null() || mentions(part, field)))
        }
        _ => true,
    }
}

/// By each write's `n`.
fn changes(writes: &[Value]) -> HashMap<Value, Change> {
    let mut by_object: HashMap<&Value, Vec<Value>> = HashMap::new();
    for write in writes {
        let response = &write["response"];
        let uid =
            Some(&response["metadata"]["uid"]).filter(|uid| uid.is_string()).unwrap_or(&response["details"]["uid"]);
        by_object.entry(uid).or_default().push(write.clone());
    }
    let mut changes = HashMap::new();
    for writes in by_object.into_values() {
        let mut before = Value::Null;
        for mut write in in_stored_order(writes) {
            let response = write["response"].take();
            // An object that waits for a finalizer can still be changed.
            let is_held = response["metadata"]["deletionTimestamp"].is_string();
            if let Some(after) = if is_held { Some(response) } else { outcome(&write, response, &before) } {
                let before = std::mem::replace(&mut before, after.clone());
                changes.insert(write["n"].take(), Change { before, after });
            }
        }
    }
    changes
}
