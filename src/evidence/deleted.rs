//! What a learner has deleted that a step cannot do without, so that nobody waits for a controller in vain.

use serde_json::Value;

use super::Site;
use super::history::{History, is_write};
use crate::cluster::{Address, User};
use crate::error::Result;
use crate::lab::{Need, Source, Step};

pub struct Deletion {
    /// What was deleted, to follow "You deleted".
    pub what: String,
    /// Whether the learner has made it again, though not what the lab had put into it.
    pub is_remade: bool,
}

impl Deletion {
    /// The first such thing on the present cluster. A step that looks at things of that kind may be about deleting one.
    pub async fn find(site: &Site<'_>, step: &Step) -> Result<Option<Self>> {
        let history = History::read(&site.cluster.audit_log())?;
        let deletions = ["delete", "deletecollection"].into_iter().flat_map(|verb| history.learners(&[("verb", verb)]));
        let deletions: Vec<Value> = deletions.filter(|entry| entry["ok"] == true && entry["dryRun"] == false).collect();
        let deleted = |resource: &'static str, kind: &'static str| {
            let is_topic = looks_at(step, resource, kind);
            let own = deletions.iter().filter(move |entry| entry["resource"] == resource && !is_topic);
            own.filter_map(|entry| entry["name"].as_str())
        };
        let maker = |resource: &str, name: &str| {
            let mut entries = history.entries(&[("resource", resource), ("name", name)]);
            entries.find(|entry| entry["name"] == name && entry["ok"] == true && is_write(entry))
        };
        let is_there = async |api_version: &str, kind: &str, name: &str| -> Result<bool> {
            let found = site.api.get(Address { api_version, kind, namespace: None, name: Some(name) }).await?;
            Ok(found.is_ok_and(|object| object["metadata"]["deletionTimestamp"].is_null()))
        };

        let is_used = |name: &&str| {
            *name == site.lab.namespace
                || step.manifests.iter().any(|manifest| manifest.namespace.as_deref() == Some(name))
        };
        for name in deleted("namespaces", "Namespace").filter(is_used) {
            let is_remade = is_there("v1", "Namespace", name).await?;
            if !is_remade || maker("namespaces", name).is_some_and(|entry| entry["by"] != User::Learner.role()) {
                return Ok(Some(Self {
                    what: format!("the namespace {name}, and with it all that was in it"),
                    is_remade,
                }));
            }
        }
        let (resource, kind) = ("customresourcedefinitions", "CustomResourceDefinition");
        for name in deleted(resource, kind) {
            let Some(made) = maker(resource, name) else { continue };
            let defined = made["response"]["spec"]["names"]["kind"].as_str().unwrap_or_default();
            let is_add_ons = site.lab.needs.iter().any(|need| made["by"] == need.name());
            let is_remade = is_there("apiextensions.k8s.io/v1", kind, name).await?;
            if (is_add_ons || looks_at(step, name, defined)) && (!is_remade || made["by"] != User::Learner.role()) {
                return Ok(Some(Self { what: format!("the CRD {name}, and with it every {defined}"), is_remade }));
            }
        }
        let has_nodes = site.lab.needs.iter().any(|need| matches!(need, Need::Nodes | Need::Pods));
        if has_nodes && deleted("nodes", "Node").next().is_some() {
            let nodes = site.api.get_path("/api/v1/nodes").await?.unwrap_or_default();
            // A real node that is set aside has a taint.
            let takes_pods = |node: &Value| {
                node["spec"]["taints"].is_null() || node["metadata"]["labels"]["labrun/simulated"] == "true"
            };
            if !nodes["items"].as_array().is_some_and(|nodes| nodes.iter().any(takes_pods)) {
                return Ok(Some(Self { what: "the nodes, so no Pod can run".to_owned(), is_remade: false }));
            }
        }
        Ok(None)
    }
}

/// Whether the step has evidence or a manifest of this resource, given as `plural` or `plural.group`.
fn looks_at(step: &Step, resource: &str, kind: &str) -> bool {
    let is_resource = |other: &str| other.split('.').next() == resource.split('.').next();
    let mut named = step.manifests.iter().flat_map(|manifest| &manifest.objects);
    named.any(|object| object.split('/').next() == Some(kind))
        || step.groups.iter().flat_map(|group| group.evidence.values()).any(|source| match source {
            Source::Object(object) => object.kind == kind,
            Source::History(history) => is_resource(&history.resource),
            Source::Timeline(timeline) => is_resource(&timeline.resource),
            _ => false,
        })
}
