//! Finding, in the history, the moment when the learner applied a manifest.

use serde_json::Value;

use super::history::{History, is_write};
use super::{Known, Lack, Site};
use crate::cluster::User;
use crate::expr::{LAST_APPLIED, alike, last_applied, mismatch};
use crate::lab::Step;
use crate::lab::format::FileSource;

/// Gives `written` the value that the server stored for it, defaults and all. Its lines stay those of the file.
pub(super) fn gather(
    site: &Site,
    step: &Step,
    source: &FileSource,
    mut written: Known,
    history: &History,
) -> Result<Known, Lack> {
    let object = &written.document.value;
    let (kind, name) = (object["kind"].as_str().unwrap_or_default(), &object["metadata"]["name"]);
    let namespace =
        step.manifest(&source.path).and_then(|manifest| manifest.namespace.as_deref()).unwrap_or(&site.lab.namespace);
    let text = written.text.as_deref().unwrap_or_default();
    let look = Some(format!("kubectl -n {namespace} apply -f {}", source.path));

    let learner = User::Learner.name();
    let sought = [("username", learner.as_str()), ("kind", kind), ("name", name.as_str().unwrap_or_default())];
    let newest_first = || {
        history.entries(&sought).rev().filter(|entry| {
            let is_this_object =
                entry["response"]["kind"] == kind && entry["name"] == *name && entry["subresource"] == "";
            entry["by"] == User::Learner.role() && entry["ok"] == true && entry["dryRun"] == false && is_this_object
        })
    };
    let wanted = comparable(object);
    let unchanged = newest_first().filter(|entry| finds_applied(entry, &wanted));
    let own_namespace = object["metadata"]["namespace"].as_str().filter(|own| !own.is_empty());
    let (mut ever_written, mut misplaced) = (false, false);
    for mut entry in newest_first().filter(is_write).chain(unchanged) {
        ever_written = true;
        if is_write(&entry) && !applies(&entry, &wanted) {
            continue;
        }
        if entry["namespace"] == ""
            || (entry["namespace"] == namespace && own_namespace.is_none_or(|own| own == namespace))
        {
            written.document.value = entry["response"].take();
            return Ok(written);
        }
        misplaced = true;
    }
    let lack = if misplaced {
        let line = written.document.line(&["metadata".into(), "namespace".into()]);
        Lack::at(text, line, format!("This {kind} belongs in the namespace {namespace}."))
    } else if let Some(why) = site.refusal(source) {
        Lack::new(format!("The {kind} in this file cannot be applied: {why}"))
    } else if !ever_written {
        Lack::new(format!(
            "The {kind} in this file is written but not applied. Apply it, and read what kubectl answers."
        ))
    } else {
        Lack::new(format!("The {kind} in this file is not the one that you applied. Apply the file as it is now."))
    };
    Err(Lack { look, ..lack })
}

/// Where the cluster has this very manifest already, `kubectl apply` only reads the object, and says `unchanged`.
fn finds_applied(entry: &Value, wanted: &Value) -> bool {
    let is_noted = || alike(&comparable(&last_applied(&entry["response"])), wanted);
    entry["verb"] == "get" && is_noted() && mismatch(&entry["response"], wanted).is_none()
}

/// Whether this write put the object `wanted` into the cluster.
fn applies(entry: &Value, wanted: &Value) -> bool {
    let request = &entry["request"];
    let noted =
        request["metadata"]["annotations"][LAST_APPLIED].as_str().and_then(|json| serde_json::from_str(json).ok());
    let is = |object: &Value| alike(&comparable(object), wanted);
    // The log has the body of a create or an update only after the server has added its defaults.
    let whole = entry["verb"] == "update" || (entry["verb"] == "create" && noted.is_none());
    noted.as_ref().is_some_and(is)
        || is(request)
        || is(&entry["response"])
        || (whole && mismatch(request, wanted).is_none())
}

/// An object without what the server adds to it, as a file saved with `kubectl get` has.
pub fn as_written(object: &Value) -> Value {
    let mut object = object.clone();
    object.as_object_mut().map(|fields| fields.remove("status"));
    if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|key, _| {
            !["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"]
                .contains(&key.as_str())
        });
        metadata
            .get_mut("annotations")
            .and_then(Value::as_object_mut)
            .map(|annotations| annotations.remove(LAST_APPLIED));
        metadata.retain(|_, value| !value.is_null() && !value.as_object().is_some_and(serde_json::Map::is_empty));
    }
    object
}

/// The namespace may come from a flag, so it is judged apart.
fn comparable(object: &Value) -> Value {
    let mut object = as_written(object);
    object.get_mut("metadata").and_then(Value::as_object_mut).map(|metadata| metadata.remove("namespace"));
    object
}
