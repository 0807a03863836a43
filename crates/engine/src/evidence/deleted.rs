//! What a learner has deleted that a step cannot do without, so that nobody waits for a controller in vain.

use indexmap::IndexSet;
use serde_json::Value;

use super::LabCluster;
use super::history::is_write;
use crate::cluster::{Address, User};
use crate::error::Result;
use crate::lab::{Need, Source, Step};

/// The first such thing on the present cluster, to follow "You deleted".
pub async fn deletion(lab_cluster: &LabCluster<'_>, step: &Step) -> Result<Option<String>> {
    let history = lab_cluster.histories.of_log(lab_cluster.cluster.audit_log())?;
    let deletions = ["delete", "deletecollection"].into_iter().flat_map(|verb| history.learners(&[("verb", verb)]));
    let deletions: Vec<Value> = deletions.filter(is_done).collect();
    let deleted = |resource: &'static str, kind: &'static str| {
        let is_topic = may_ask_to_delete(&lab_cluster.lab.steps[..step.number], resource, kind);
        let own = deletions.iter().filter(move |entry| entry["resource"] == resource && !is_topic);
        own.filter_map(|entry| entry["name"].as_str()).collect::<IndexSet<_>>().into_iter()
    };
    let is_making = |entry: &Value, fields: &[(&str, &str)]| {
        let is_sought = fields.iter().all(|(key, value)| entry[key] == *value);
        is_sought && is_done(entry) && is_write(entry) && entry["subresource"] == ""
    };
    let first_write = |resource: &str, name: &str| {
        let fields = [("resource", resource), ("name", name)];
        history.entries(&fields).find(|entry| is_making(entry, &fields))
    };
    // One write for each object that the lab's set-up made.
    let set_up = |field: (&str, &str)| -> Vec<Value> {
        let mut seen = IndexSet::new();
        let writes = history.entries(&[field, ("username", &User::Lab.name())]);
        let writes = writes.filter(|entry| is_making(entry, &[field]) && entry["by"] == User::Lab.role());
        writes
            .filter(|entry| seen.insert(["group", "resource", "namespace", "name"].map(|key| entry[key].to_string())))
            .collect()
    };

    let is_used = |name: &&str| {
        *name == lab_cluster.lab.namespace
            || step.manifests.iter().any(|manifest| manifest.namespace.as_deref() == Some(name))
    };
    for name in deleted("namespaces", "Namespace").filter(is_used) {
        let namespace = first_write("namespaces", name);
        if is_any_gone(lab_cluster, namespace.iter().chain(&set_up(("namespace", name)))).await? {
            return Ok(Some(format!("the namespace {name}, and with it all that was in it")));
        }
    }
    let resource = "customresourcedefinitions";
    for name in deleted(resource, "CustomResourceDefinition") {
        let Some(crd) = first_write(resource, name) else { continue };
        let text = |key: &str| crd["response"]["spec"]["names"][key].as_str().unwrap_or_default();
        let is_add_ons = lab_cluster.lab.needs.iter().any(|need| crd["by"] == need.name());
        let manifests = lab_cluster.lab.steps[..step.number].iter().flat_map(|step| &step.manifests);
        let is_learners_task =
            manifests.flat_map(|manifest| &manifest.objects).any(|object| object.ends_with(&format!("/{name}")));
        if (is_add_ons || is_learners_task || looks_at(step, name, text("kind")))
            && is_any_gone(lab_cluster, [&crd].into_iter().chain(&set_up(("resource", text("plural"))))).await?
        {
            return Ok(Some(format!("the CRD {name}, and with it every {}", text("kind"))));
        }
    }
    // A pool makes its nodes again.
    let has_fixed_nodes = lab_cluster.lab.needs.iter().any(|need| matches!(need, Need::Nodes | Need::Pods))
        && !lab_cluster.lab.needs.contains(&Need::NodePools);
    if has_fixed_nodes && deleted("nodes", "Node").next().is_some() {
        let nodes = lab_cluster.api.get_path("/api/v1/nodes").await?.unwrap_or_default();
        // A real node that is set aside has a taint.
        let takes_pods =
            |node: &Value| node["spec"]["taints"].is_null() || node["metadata"]["labels"]["labrun/simulated"] == "true";
        if !nodes["items"].as_array().is_some_and(|nodes| nodes.iter().any(takes_pods)) {
            return Ok(Some("the nodes, so no Pod can run".to_owned()));
        }
    }
    Ok(None)
}

fn is_done(entry: &Value) -> bool {
    entry["ok"] == true && entry["dryRun"] == false
}

/// Whether the object of any of these writes is missing now. What the learner has made again is not missed.
async fn is_any_gone(lab_cluster: &LabCluster<'_>, writes: impl Iterator<Item = &Value>) -> Result<bool> {
    for write in writes {
        let found = lab_cluster.api.get(Address::of(&write["response"], &lab_cluster.lab.namespace)).await?;
        if !found.is_ok_and(|object| object["metadata"]["deletionTimestamp"].is_null()) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether one of these steps looks for such a deletion, or the last of them looks at such objects.
fn may_ask_to_delete(steps: &[Step], resource: &str, kind: &str) -> bool {
    steps.iter().any(|step| {
        step.scopes.iter().flat_map(|scope| scope.evidence.values()).any(|source| match source {
            Source::Object(object) => object.kind == kind && (object.errors || step.number == steps.len()),
            Source::History(history) => {
                history.resource.starts_with(resource)
                    && (history.verbs.is_empty() || history.verbs.iter().any(|verb| verb == "delete"))
            }
            _ => false,
        })
    })
}

/// Whether the step has evidence or a manifest of this resource, given as `plural` or `plural.group`.
fn looks_at(step: &Step, resource: &str, kind: &str) -> bool {
    let is_resource = |other: &str| other.split('.').next() == resource.split('.').next();
    let mut named = step.manifests.iter().flat_map(|manifest| &manifest.objects);
    named.any(|object| object.split('/').next() == Some(kind))
        || step.scopes.iter().flat_map(|scope| scope.evidence.values()).any(|source| match source {
            Source::Object(object) => object.kind == kind,
            Source::History(history) => is_resource(&history.resource),
            Source::Timeline(timeline) => is_resource(&timeline.resource),
            _ => false,
        })
}
