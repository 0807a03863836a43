//! A line of the audit log as the writes that it stored.

use std::collections::HashMap;

use memchr::memmem;
use serde_json::Value;

use super::fields::Fields;
use super::{Change, ChangeAction, noise};
use crate::record::User;
use crate::record::history::{self, POD_CLAIM};
use crate::record::timeline::manager;
use crate::text::shorten;

/// In characters. No object has a longer name, but a client may give itself any.
const MAX_NAME: usize = 253;
const MAX_SCALABLE: usize = 256;
/// The subresources whose answer is the object as it was stored.
const WHOLE: &[&str] = &["", "approval", "ephemeralcontainers", "finalize", "resize", "status"];

pub(super) struct Write {
    /// The resource version that it made, or else the latest that was logged before it.
    pub place: u64,
    pub version: Option<u64>,
    /// The group, resource, namespace and name.
    pub key: String,
    pub uid: String,
    pub effect: Effect,
    /// The field that holds the wanted count, if the object can be scaled.
    pub replicas_path: Option<String>,
    pub is_custom: bool,
    pub is_machinery: bool,
    /// Without what only the object's past can tell. The kind may be empty.
    pub change: Change,
    pub resource: String,
}

pub(super) enum Effect {
    Stored {
        main: Fields,
        status: Fields,
    },
    Scaled(u64),
    Bound {
        node: String,
    },
    Deleted,
    /// The log does not tell what the object became.
    Unknown,
}

#[derive(Clone)]
struct Scalable {
    kind: String,
    path: String,
}

#[derive(Default)]
pub(super) struct WriteReader {
    latest_version: u64,
    latest_time: String,
    /// The custom resources that can be scaled, as `plural.group`.
    scalable: HashMap<String, Scalable>,
}

fn text(value: &Value) -> String {
    shorten(value.as_str().unwrap_or_default(), MAX_NAME)
}

/// The text after the first `start`. The request's own fields come before its bodies, so no body is taken for them.
fn first<'a>(line: &'a [u8], start: &str) -> Option<&'a str> {
    let rest = &line[memmem::find(line, start.as_bytes())? + start.len()..];
    std::str::from_utf8(&rest[..memchr::memchr(b'"', rest)?]).ok()
}

/// A request with a ServiceAccount's token is the learner's unless a Pod holds the token.
pub(super) fn is_learners(line: &[u8]) -> bool {
    first(line, "\"username\":\"").map(User::role_of).is_some_and(|role| {
        role == User::Learner.role()
            || (role.starts_with("system:serviceaccount:") && memmem::find(line, POD_CLAIM.as_bytes()).is_none())
    })
}

/// The entry of a line that changed something. One that was cut short has no bodies and no time.
fn stored_entry(line: &[u8]) -> Option<Value> {
    if !matches!(first(line, "\"verb\":\"")?, "create" | "update" | "patch" | "delete" | "deletecollection") {
        return None;
    }
    let entry = if line.ends_with(b"\n") {
        history::entry(0, line)?
    } else {
        let bodies = [&b",\"requestObject\":"[..], b",\"responseObject\":"];
        let end = bodies.iter().find_map(|start| memmem::find(line, start))?;
        history::entry(0, &[&line[..end], b"}"].concat())?
    };
    let is_dry_run = entry["dryRun"] == true || entry["request"]["deleteOptions"]["dryRun"].is_array();
    (entry["ok"] == true && !is_dry_run && entry["resource"] != "").then_some(entry)
}

/// Who made a request, and with which client or controller.
fn author(entry: &Value, line: &[u8]) -> (String, String) {
    let by = if is_learners(line) { User::Learner.role().to_owned() } else { text(&entry["by"]) };
    let agent = entry["agent"].as_str().unwrap_or_default();
    // The controller manager ends its name with the controller's, or with that of the controller's ServiceAccount.
    if by == User::Controller.role() && agent.starts_with("kube-controller-manager/") {
        let controller = shorten(agent.rsplit(['/', ':']).next().unwrap_or_default(), MAX_NAME);
        return (if controller == "horizontal-pod-autoscaler" { "hpa".to_owned() } else { by }, controller);
    }
    (by, shorten(&manager(entry), MAX_NAME))
}

/// The kind is empty unless `object` is the one that was written to.
fn effect(entry: &Value, object: &Value, kind: &str) -> Option<Effect> {
    Some(match (entry["verb"].as_str()?, entry["subresource"].as_str()?) {
        ("delete" | "deletecollection", "") | ("create", "eviction") => Effect::Deleted,
        ("create", "binding") => Effect::Bound { node: text(&entry["request"]["target"]["name"]) },
        (_, "scale") if object["kind"] == "Scale" => Effect::Scaled(object["spec"]["replicas"].as_u64().unwrap_or(0)),
        (_, subresource) if !WHOLE.contains(&subresource) => return None,
        _ if kind.is_empty() => Effect::Unknown,
        _ => {
            let (main, status) = Fields::of(kind, object);
            Effect::Stored { main, status }
        }
    })
}

impl WriteReader {
    pub fn read(&mut self, line: &[u8]) -> Vec<Write> {
        let Some(entry) = stored_entry(line) else { return Vec::new() };
        let (group, resource, response) = (text(&entry["group"]), text(&entry["resource"]), &entry["response"]);
        if entry["time"] != "" {
            self.latest_time = text(&entry["time"]);
        }
        if noise::is_resource(&group, &resource) {
            return Vec::new();
        }
        if group == "apiextensions.k8s.io" {
            self.note_definition(response);
        }
        let (by, manager) = author(&entry, line);
        let scalable = self.scalable(&group, &resource);
        let mut kind = text(&response["kind"]);
        let objects = if entry["verb"] == "deletecollection" {
            kind = kind.strip_suffix("List").unwrap_or_default().to_owned();
            response["items"].as_array().map_or(&[][..], Vec::as_slice)
        } else {
            std::slice::from_ref(response)
        };
        if matches!(kind.as_str(), "Status" | "Scale" | "Table" | "PartialObjectMetadata") {
            kind.clear();
        }
        let is_new = entry["code"] == 201 && entry["subresource"] == "";
        let write = |object: &Value| {
            let metadata = &object["metadata"];
            let name = text(if metadata["name"].is_string() { &metadata["name"] } else { &entry["name"] });
            // The log gives a Namespace as its own namespace.
            let namespace = if resource == "namespaces" { String::new() } else { text(&entry["namespace"]) };
            let version = metadata["resourceVersion"].as_str().and_then(|version| version.parse().ok());
            let effect = effect(&entry, object, &kind)?;
            self.latest_version = self.latest_version.max(version.unwrap_or(0));
            // An object that is deleted may come back with the version that it had.
            let own_place = version.filter(|_| !matches!(effect, Effect::Deleted));
            Some(Write {
                place: own_place.unwrap_or(self.latest_version),
                version,
                key: format!("{group}/{resource}/{namespace}/{name}"),
                uid: text(if metadata["uid"].is_string() { &metadata["uid"] } else { &object["details"]["uid"] }),
                replicas_path: scalable.as_ref().map(|scalable| scalable.path.clone()),
                is_custom: group.contains('.') && !group.ends_with(".k8s.io"),
                is_machinery: noise::is_machinery(&entry, &by, &name),
                change: Change {
                    time: self.latest_time.clone(),
                    by: by.clone(),
                    manager: manager.clone(),
                    action: match effect {
                        Effect::Deleted => ChangeAction::Deleted,
                        _ if is_new => ChangeAction::Created,
                        _ => ChangeAction::Changed,
                    },
                    kind: scalable.as_ref().map_or(&kind, |scalable| &scalable.kind).clone(),
                    namespace,
                    name,
                    subresource: text(&entry["subresource"]),
                    fields: Vec::new(),
                    more: 0,
                    replicas: None,
                },
                effect,
                resource: resource.clone(),
            })
        };
        objects.iter().filter_map(write).collect()
    }

    fn note_definition(&mut self, definition: &Value) {
        let (name, spec) = (text(&definition["metadata"]["name"]), &definition["spec"]);
        let Some(versions) = spec["versions"].as_array() else { return };
        self.scalable.remove(&name);
        let path = versions.iter().find_map(|version| version["subresources"]["scale"]["specReplicasPath"].as_str());
        if let Some(path) = path.filter(|_| self.scalable.len() < MAX_SCALABLE) {
            let path = shorten(path.trim_start_matches('.'), MAX_NAME);
            self.scalable.insert(name, Scalable { kind: text(&spec["names"]["kind"]), path });
        }
    }

    fn scalable(&self, group: &str, resource: &str) -> Option<Scalable> {
        let kind = match (group, resource) {
            ("apps", "deployments") => "Deployment",
            ("apps", "replicasets") => "ReplicaSet",
            ("apps", "statefulsets") => "StatefulSet",
            ("", "replicationcontrollers") => "ReplicationController",
            _ => return self.scalable.get(&format!("{resource}.{group}")).cloned(),
        };
        Some(Scalable { kind: kind.to_owned(), path: "spec.replicas".to_owned() })
    }
}
