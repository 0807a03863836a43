//! An object without what one cluster wrote into it, so that it can be compared with a manifest or given to another.

use serde_json::Value;

use crate::expr::LAST_APPLIED;

const SERVERS_METADATA: [&str; 8] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "selfLink",
];
const BOUND_BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";
const SERVERS_ANNOTATIONS: [&str; 11] = [
    LAST_APPLIED,
    BOUND_BY_CONTROLLER,
    "pv.kubernetes.io/bind-completed",
    "volume.kubernetes.io/storage-provisioner",
    "volume.beta.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/selected-node",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "kubernetes.io/service-account.uid",
    // An autoscaling/v1 HPA keeps part of its status here.
    "autoscaling.alpha.kubernetes.io/conditions",
    "autoscaling.alpha.kubernetes.io/current-metrics",
];
const SERVERS_FINALIZERS: [&str; 3] =
    ["kubernetes.io/pvc-protection", "kubernetes.io/pv-protection", "batch.kubernetes.io/job-tracking"];
const JOB_LABELS: [&str; 4] =
    ["controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name"];

/// An object without what the server and its controllers add to it, as a file saved with `kubectl get` has.
pub fn as_written(object: &Value) -> Value {
    let mut written = object.clone();
    let mut remove = |pointer: &str, keys: &[&str]| {
        if let Some(fields) = written.pointer_mut(pointer).and_then(Value::as_object_mut) {
            fields.retain(|key, _| !keys.contains(&key.as_str()));
        }
    };
    remove("", &["status"]);
    remove("/metadata", &SERVERS_METADATA);
    if object["metadata"]["uid"].is_string() {
        // They name the owners by this cluster's uids, so another would collect the object as garbage.
        remove("/metadata", &["ownerReferences"]);
    }
    remove("/metadata/annotations", &SERVERS_ANNOTATIONS);
    let was_bound = !object["metadata"]["annotations"][BOUND_BY_CONTROLLER].is_null();
    match (object["apiVersion"].as_str(), object["kind"].as_str()) {
        (Some("batch/v1"), Some("Job")) if object["spec"]["manualSelector"] != true => {
            remove("/spec", &["selector"]);
            remove("/metadata/labels", &JOB_LABELS);
            remove("/spec/template/metadata/labels", &JOB_LABELS);
        }
        (Some("v1"), Some("PersistentVolumeClaim")) if was_bound => remove("/spec", &["volumeName"]),
        (Some("v1"), Some("PersistentVolume")) if was_bound => remove("/spec", &["claimRef"]),
        (Some("v1"), Some("PersistentVolume")) => remove("/spec/claimRef", &["uid", "resourceVersion"]),
        // `kubectl debug` adds these, and no new Pod may have them.
        (Some("v1"), Some("Pod")) => remove("/spec", &["ephemeralContainers"]),
        // The sync that was running, which only Argo CD may write.
        (Some("argoproj.io/v1alpha1"), Some("Application")) => remove("", &["operation"]),
        _ => {}
    }
    let mut remove_items = |pointer: &str, is_added: fn(&Value) -> bool| {
        if let Some(list) = written.pointer_mut(pointer)
            && let Some(items) = list.as_array_mut().filter(|items| items.iter().any(is_added))
        {
            items.retain(|item| !is_added(item));
            if items.is_empty() {
                *list = Value::Null;
            }
        }
    };
    remove_items("/metadata/finalizers", |name| SERVERS_FINALIZERS.iter().any(|own| name == own));
    if object["kind"] == "Pod" {
        // Admission gives each Pod its token under a random name.
        let is_token = |item: &Value| item["name"].as_str().is_some_and(|name| name.starts_with("kube-api-access-"));
        remove_items("/spec/volumes", is_token);
        for list in ["containers", "initContainers"] {
            for index in 0..object["spec"][list].as_array().map_or(0, Vec::len) {
                remove_items(&format!("/spec/{list}/{index}/volumeMounts"), is_token);
            }
        }
    }
    if let Some(metadata) = written.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|_, value| !value.is_null() && !value.as_object().is_some_and(serde_json::Map::is_empty));
    }
    written
}

/// Without the keys that have no value, which `kubectl apply` leaves out of a new object.
pub fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(map) => {
            map.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, without_nulls(value))).collect()
        }
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_jobs_selector_goes_unless_the_learner_chose_it() {
        let job = |manual: bool| {
            let labels = json!({ "controller-uid": "u", "app": "a" });
            let spec =
                json!({ "manualSelector": manual, "selector": {}, "template": { "metadata": { "labels": labels } } });
            as_written(&json!({ "apiVersion": "batch/v1", "kind": "Job", "spec": spec }))["spec"].clone()
        };
        assert_eq!(
            job(false),
            json!({ "manualSelector": false, "template": { "metadata": { "labels": { "app": "a" } } } })
        );
        assert_eq!(job(true)["selector"], json!({}));
    }

    #[test]
    fn a_claim_forgets_a_volume_that_the_controller_chose() {
        let claim = |annotations| {
            let metadata = json!({ "annotations": annotations });
            as_written(
                &json!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": { "volumeName": "v" } }),
            )
        };
        assert_eq!(claim(json!({ BOUND_BY_CONTROLLER: "yes" }))["spec"], json!({}));
        assert_eq!(claim(json!({}))["spec"]["volumeName"], "v");
    }
}
