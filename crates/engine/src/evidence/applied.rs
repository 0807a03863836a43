//! Whether a manifest has been in the cluster, by whatever command, and what the API server makes of it.

use std::sync::LazyLock;

use http::Method;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::dry_run::{dry_run, is_change_refused, is_invalid, stored_alone};
use super::history::{History, is_write};
use super::sameness::{has_part, is_same};
use super::{Found, LabCluster, Missing, Placement, as_written, without_nulls};
use crate::cluster::{Address, Api, Reply, User};
use crate::error::Result;
use crate::expr::{LAST_APPLIED, includes, last_applied};
use crate::lab::Step;
use crate::lab::format::FileSource;
use crate::text::{self, Document};

/// Gives `written` the value that the server stores for it, defaults and all. Its lines stay those of the file.
pub(super) async fn gather(
    lab_cluster: &LabCluster<'_>,
    step: &Step,
    source: &FileSource,
    written: Found,
    history: &History,
) -> Result<Result<Found, Missing>> {
    let object = &written.document.value;
    // A replay may have put the Pod on another node.
    let moved = match Placement::of(object).filter(|_| lab_cluster.replayed) {
        Some(placement) => Some(placement.carry_over(object, lab_cluster).await?),
        None => None,
    };
    let object = moved.as_ref().unwrap_or(object);
    let (kind, name) = (object["kind"].as_str().unwrap_or_default(), &object["metadata"]["name"]);
    let namespace = step
        .manifest(&source.path)
        .and_then(|manifest| manifest.namespace.as_deref())
        .unwrap_or(&lab_cluster.lab.namespace);
    let manifest = Manifest {
        api: &lab_cluster.api,
        object,
        namespace,
        content: content(object),
        alone: OnceCell::new(),
        invalidity: OnceCell::new(),
    };

    let sought = [("kind", kind), ("name", name.as_str().unwrap_or_default())];
    let is_stored = |entry: &Value| {
        entry["response"]["kind"] == kind && entry["name"] == *name && entry["ok"] == true && entry["dryRun"] == false
    };
    let writes = || history.learners(&sought).filter(|entry| is_stored(entry) && is_write(entry));
    // A patch, an edit or another tool may have brought the object there, and an apply of what is there only reads.
    let since = writes().next().and_then(|first| first["n"].as_u64());
    // What the lab set up is not the learner's work until they have touched or read it.
    let given = LazyLock::new(|| {
        let labs = User::Lab.name();
        history.entries(&[sought[0], sought[1], ("username", &labs)]).rfind(is_stored)
    });
    let states = history.entries(&sought).rev().filter(is_stored).filter(|entry| {
        since.is_some_and(|since| entry["n"].as_u64() > Some(since))
            || entry["by"] == User::Learner.role()
            || given.as_ref().is_some_and(|given| {
                entry["n"].as_u64() > given["n"].as_u64() && !has_content_of(&entry["response"], &given["response"])
            })
    });
    let own_namespace = object["metadata"]["namespace"].as_str().filter(|own| !own.is_empty());
    let (ever_written, mut misplaced) = (since.is_some(), false);
    for entry in writes().rev().chain(states) {
        let Some(stored) = manifest.as_stored_by(&entry).await? else { continue };
        if entry["namespace"] == ""
            || kind == "Namespace"
            || (entry["namespace"] == namespace && own_namespace.is_none_or(|own| own == namespace))
        {
            let document = Document { value: stored, ..written.document.clone() };
            return Ok(Ok(Found { document, text: written.text.clone() }));
        }
        misplaced = true;
    }

    let (invalid, text) = (manifest.invalidity().await?, written.text.as_deref().unwrap_or_default());
    let mut command = "apply";
    let missing = if misplaced {
        let line = written.document.line(&["metadata".into(), "namespace".into()]);
        let message = format!("This {kind} belongs in the namespace {namespace}.");
        if own_namespace.is_some_and(|own| own != namespace) {
            Missing::at(text, line, message)
        } else {
            Missing::new(format!("{message} You applied it in another."))
        }
    } else if let Some(why) = lab_cluster.refusal(source).or(invalid) {
        Missing::new(format!("The {kind} in this file cannot be applied: {}", text::shorten(&why, 400)))
            .naming_odd_character(text)
    } else if lab_cluster.replayed {
        Missing::new(format!("The {kind} in this file did not reach the cluster when the step was replayed."))
    } else {
        let state = if ever_written { "is not the one that you applied" } else { "is written but not applied" };
        let advice = match manifest.obstacle().await? {
            Some(Obstacle::StaleVersion) => {
                "Take metadata.resourceVersion and metadata.uid out of it, which are out of date, and apply it."
            }
            Some(Obstacle::FixedField) => {
                command = "replace --force";
                "It differs in a field that cannot be changed, so delete the object and make it anew."
            }
            None if ever_written => "Apply the file as it is now.",
            None => "Apply it, and read what kubectl answers.",
        };
        Missing::new(format!("The {kind} in this file {state}. {advice}"))
    };
    Ok(Err(Missing { look: Some(format!("kubectl -n {namespace} {command} -f {}", source.path)), ..missing }))
}

/// Why `kubectl apply` would refuse a manifest that is valid.
enum Obstacle {
    StaleVersion,
    FixedField,
}

/// One object of a learner's file.
struct Manifest<'a> {
    api: &'a Api,
    object: &'a Value,
    namespace: &'a str,
    content: Value,
    alone: OnceCell<Reply>,
    invalidity: OnceCell<Option<String>>,
}

impl Manifest<'_> {
    async fn alone(&self) -> Result<&Reply> {
        self.alone.get_or_try_init(|| stored_alone(self.api, self.object, self.namespace)).await
    }

    /// Why the API server finds the object itself wrong, if it does.
    async fn invalidity(&self) -> Result<Option<String>> {
        self.invalidity.get_or_try_init(|| self.validate()).await.cloned()
    }

    async fn validate(&self) -> Result<Option<String>> {
        let Err(replacing) = self.alone().await? else { return Ok(None) };
        // A new object is validated before its name can clash.
        let created = dry_run(self.api, Method::POST, &without_nulls(&as_written(self.object)), self.namespace).await?;
        // A Service's ports clash first, with those of the Service itself.
        let is_service = self.object["kind"] == "Service";
        Ok(created
            .err()
            .filter(is_invalid)
            .map(|refusal| if is_service { replacing.message.clone() } else { refusal.message }))
    }

    async fn obstacle(&self) -> Result<Option<Obstacle>> {
        let Ok(now) = self.api.get(Address::of(self.object, self.namespace)).await? else { return Ok(None) };
        let is_stale = |key: &&str| {
            self.object["metadata"].get(key).is_some_and(|own| !own.is_null() && *own != now["metadata"][key])
        };
        Ok(if is_change_refused(self.api, &as_written(self.object), &now).await? {
            Some(Obstacle::FixedField)
        } else {
            ["uid", "resourceVersion"].iter().any(is_stale).then_some(Obstacle::StaleVersion)
        })
    }

    /// The object as stored, if this entry of the history shows the manifest in the cluster.
    async fn as_stored_by(&self, entry: &Value) -> Result<Option<Value>> {
        let (request, stored) = (&entry["request"], &entry["response"]);
        let is_manifest = |object: &Value| is_same(&content(object), &self.content);
        let is_learners = entry["by"] == User::Learner.role();
        if is_manifest(stored) || (is_learners && entry["verb"] == "create" && is_manifest(&last_applied(request))) {
            return Ok(Some(stored.clone()));
        }
        let alone = self.alone().await?.as_ref().ok();
        if alone.is_some_and(|alone| has_content_of(stored, alone)) {
            return Ok(Some(stored.clone()));
        }
        if is_learners && (entry["verb"] == "create" || entry["verb"] == "update") {
            // The log has such a body only after the server has added its defaults, and dropped what is empty.
            let sent = content(request);
            let is_valid = self.invalidity().await?.is_none();
            let has_no_more = alone.map_or(is_valid, |alone| has_part(&content(alone), &sent));
            let has_all = includes(&sent, &without_unsent(&self.content, &sent));
            return Ok((has_all && has_no_more).then(|| stored.clone()));
        }
        let is_unchanged = || is_manifest(&last_applied(stored)) && includes(stored, &self.content);
        let is_applied = match entry["verb"].as_str().filter(|_| is_learners) {
            Some("patch") => is_manifest(&last_applied(request)) || is_manifest(request) || is_unchanged(),
            Some("get") => is_unchanged(),
            _ => false,
        };
        // An apply keeps fields that others have set, and those are no part of the file.
        Ok(is_applied.then(|| alone.map_or_else(|| stored.clone(), |alone| with_content_of(stored, alone))))
    }
}

/// Whether `stored` differs from `alone` only in what the cluster has added.
pub fn has_content_of(stored: &Value, alone: &Value) -> bool {
    let mut stored = content(stored);
    // The scheduler chooses a node for a Pod that names none.
    if alone["kind"] == "Pod" && alone["spec"]["nodeName"].is_null() {
        stored.get_mut("spec").and_then(Value::as_object_mut).map(|spec| spec.remove("nodeName"));
    }
    is_same(&stored, &content(alone))
}

/// What a manifest says of an object. The namespace may come from a flag, so it is judged apart.
fn content(object: &Value) -> Value {
    let mut object = as_written(object);
    object.get_mut("metadata").and_then(Value::as_object_mut).map(|metadata| metadata.remove("namespace"));
    object
}

/// `alone`, with the identity and the status that `stored` had.
fn with_content_of(stored: &Value, alone: &Value) -> Value {
    let mut object = alone.clone();
    object["status"] = stored["status"].clone();
    object["metadata"] = stored["metadata"].clone();
    for part in ["labels", "annotations", "finalizers", "ownerReferences"] {
        object["metadata"][part] = alone["metadata"][part].clone();
    }
    if let Some(note) = stored["metadata"]["annotations"].get(LAST_APPLIED) {
        object["metadata"]["annotations"][LAST_APPLIED] = note.clone();
    }
    for pointer in ["", "/metadata"] {
        if let Some(fields) = object.pointer_mut(pointer).and_then(Value::as_object_mut) {
            fields.retain(|_, value| !value.is_null());
        }
    }
    object
}

/// `wanted` without the empty and zero values that the server has dropped from `sent`.
fn without_unsent(wanted: &Value, sent: &Value) -> Value {
    let is_zero = |value: &Value| match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        other => other == "" || other == false || other == 0,
    };
    match wanted {
        Value::Object(map) => map
            .iter()
            .filter(|(key, value)| !(value.is_null() || is_zero(value) && sent[key.as_str()].is_null()))
            .map(|(key, value)| (key, without_unsent(value, &sent[key])))
            .collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| without_unsent(item, &sent[index])).collect()
        }
        other => other.clone(),
    }
}
