//! Which of a submission's objects may reach the cluster, and in what form.

use std::collections::HashMap;

use serde_json::Value;

use crate::addon::MAX_PODS;
use crate::evidence::Placement;
use crate::lab::Manifest;
use crate::record::{as_written, find_objects};

/// How many objects of one file are applied besides those that the step names.
const MAX_OTHERS: usize = 100;
/// The kinds without a namespace that a file may bring along. None of them can upset labrun's own work.
const SHARED_KINDS: [&str; 8] = [
    "ClusterRole",
    "ClusterRoleBinding",
    "IngressClass",
    "Namespace",
    "PersistentVolume",
    "PriorityClass",
    "RuntimeClass",
    "StorageClass",
];

/// An object taken from a manifest.
pub(super) struct ManifestObject<'a> {
    /// As the lab names it, `Kind/name` or `Kind`, if it is one that the step expects.
    pub expected: Option<&'a str>,
    /// The object, or why it is not let through.
    pub object: Result<Value, String>,
    pub placement: Option<Placement>,
}

/// The objects in `text`, in its order, then each expected one that it lacks.
pub(super) fn objects<'a>(manifest: &'a Manifest, text: &str) -> Vec<ManifestObject<'a>> {
    let (documents, positions) = find_objects(text, &manifest.objects);
    let names = || manifest.objects.iter().map(String::as_str).zip(&positions);
    let by_position: HashMap<usize, &str> =
        names().rev().filter_map(|(name, position)| Some((*position.as_ref().ok()?, name))).collect();
    let mut found = Vec::new();
    let mut others = 0;
    let mut other_pods = 0.0;
    for (position, document) in documents.iter().enumerate() {
        let expected = by_position.get(&position).copied();
        if expected.is_none() {
            others += 1;
            other_pods += pods(&document.value);
        }
        if expected.is_some() || (others <= MAX_OTHERS && other_pods <= MAX_PODS as f64) {
            let object = as_written(&document.value);
            let placement = Placement::of(&document.value);
            found.push(ManifestObject { expected, object: objection(&object).map_or(Ok(object), Err), placement });
        }
    }
    let lacking = names().filter_map(|(name, position)| Some((name, position.clone().err()?)));
    found.extend(lacking.map(|(name, missing)| ManifestObject {
        expected: Some(name),
        object: Err(missing.message),
        placement: None,
    }));
    found
}

/// How many Pods an object asks for by a number of its own.
fn pods(object: &Value) -> f64 {
    let makes_pods = matches!(object["apiVersion"].as_str(), Some("v1" | "apps/v1" | "batch/v1"));
    let counts = ["replicas", "parallelism"].iter().filter_map(|key| object["spec"][key].as_f64());
    counts.filter(|_| makes_pods).fold(0.0, f64::max)
}

fn objection(object: &Value) -> Option<String> {
    let calls_out = match object["kind"].as_str().unwrap_or_default() {
        "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" | "APIService" => true,
        "CustomResourceDefinition" => object["spec"]["conversion"]["strategy"] == "Webhook",
        _ => false,
    };
    let (pods, spec) = (pods(object), &object["spec"]);
    // The controller manager runs on the grader's machine, and deletes such a folder there once the volume is released.
    let deletes_files = spec["persistentVolumeReclaimPolicy"] == "Delete"
        && spec["hostPath"]["path"].as_str().is_some_and(|path| path.contains("/tmp/"));
    let why = if calls_out {
        "it would make the API server call another server, which grading does not allow"
    } else if deletes_files {
        "its reclaim policy would delete a folder under /tmp on the grader's machine, which grading does not allow"
    } else if !object["apiVersion"].is_string() {
        "it has no apiVersion"
    } else if !object["metadata"]["name"].is_string() {
        "it has no metadata.name"
    } else if object.get("items").is_some() {
        // kubectl takes any object with `items` for a list, and would apply what is in it.
        "it has an `items` field"
    } else if pods > MAX_PODS as f64 {
        return Some(format!("it asks for {pods} Pods, and a workload in a lab may ask for at most {MAX_PODS}"));
    } else {
        return None;
    };
    Some(why.to_owned())
}

/// Whether an object that the step does not name is applied too. `place` is its namespace, if its kind has them.
pub(super) fn may_come_along(object: &Value, place: Option<&str>, runs_learner_scripts: bool) -> bool {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let is_kubernetes_own = |name: &str| name.starts_with("kube-") || name.starts_with("system:");
    // A binding could give a script under test more than its read-only access.
    let could_free_a_script = runs_learner_scripts && text(&object["apiVersion"]).starts_with("rbac.");
    let is_harmless = match place {
        Some(namespace) => !is_kubernetes_own(namespace),
        None => {
            SHARED_KINDS.contains(&&*text(&object["kind"])) && !is_kubernetes_own(&text(&object["metadata"]["name"]))
        }
    };
    is_harmless && !could_free_a_script
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lab::Apply;

    fn take(name: &str, text: &str) -> Result<Value, String> {
        let manifest =
            Manifest { path: "m.yaml".into(), objects: vec![name.into()], namespace: None, apply: Apply::Auto };
        objects(&manifest, text).remove(0).object
    }

    #[test]
    fn what_a_server_added_is_dropped() {
        let object = take(
            "Pod/a",
            "apiVersion: v1\nkind: Pod\nmetadata: {name: a, uid: u, resourceVersion: '7'}\nstatus: {phase: Running}",
        );
        assert_eq!(object, Ok(json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}})));
    }

    #[test]
    fn nothing_that_calls_out_is_let_through() {
        for (kind, rest) in [
            ("APIService", ""),
            ("MutatingWebhookConfiguration", ""),
            ("CustomResourceDefinition", "spec: {conversion: {strategy: Webhook}}"),
        ] {
            let refused = take(kind, &format!("apiVersion: x/v1\nkind: {kind}\nmetadata: {{name: a}}\n{rest}"));
            assert!(refused.unwrap_err().contains("call another server"), "{kind}");
        }
    }

    #[test]
    fn no_volume_may_delete_the_graders_files() {
        let volume = |path: &str, policy: &str| {
            let spec = format!("{{hostPath: {{path: {path}}}, persistentVolumeReclaimPolicy: {policy}}}");
            take(
                "PersistentVolume",
                &format!("apiVersion: v1\nkind: PersistentVolume\nmetadata: {{name: a}}\nspec: {spec}"),
            )
        };
        assert!(volume("/x/tmp/../../home", "Delete").is_err());
        assert!(volume("/tmp/data", "Retain").is_ok() && volume("/data", "Delete").is_ok());
    }

    #[test]
    fn the_other_objects_of_a_file_share_the_limit_on_pods() {
        let manifest =
            Manifest { path: "m".into(), objects: vec!["Deployment/a".into()], namespace: None, apply: Apply::Auto };
        let text = ["b", "c", "a"].map(|name| {
            format!("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {name}}}, spec: {{replicas: 400}}}}")
        });
        let names: Value = objects(&manifest, &text.join("\n---\n"))
            .into_iter()
            .map(|it| it.object.unwrap()["metadata"]["name"].take())
            .collect();
        assert_eq!(names, json!(["b", "a"]));
    }

    #[test]
    fn another_object_comes_along_only_where_it_can_do_no_harm() {
        let object = |version: &str, kind: &str, name: &str| json!({ "apiVersion": version, "kind": kind, "metadata": { "name": name } });
        let binding = |name| object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", name);
        assert!(may_come_along(&object("v1", "Secret", "a"), Some("lab"), true));
        assert!(may_come_along(&binding("a"), None, false));
        assert!(!may_come_along(&binding("a"), None, true));
        assert!(!may_come_along(&binding("system:node"), None, false));
        assert!(!may_come_along(&object("v1", "Secret", "a"), Some("kube-system"), false));
        assert!(!may_come_along(
            &object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "a"),
            None,
            false
        ));
    }
}
