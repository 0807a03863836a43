use serde_json::{Value, json};

use super::*;

const HPA: &str = "kube-controller-manager/v1 (linux/amd64) kubernetes/a/horizontal-pod-autoscaler";

/// `target` is `group/resource`, or `group/resource/subresource`.
fn event(user: &str, verb: &str, target: &str, response: Value) -> Value {
    let parts: Vec<&str> = target.split('/').collect();
    json!({
        "requestURI": "/x", "verb": verb, "user": { "username": format!("labrun:{user}") },
        "userAgent": if user == "controller" { HPA } else { "kubectl/v1" },
        "objectRef": { "apiGroup": parts[0], "resource": parts[1], "subresource": parts.get(2), "namespace": "lab", "name": "web" },
        "responseStatus": { "code": if verb == "create" { 201 } else { 200 } },
        "responseObject": response, "stageTimestamp": "2026-01-01T00:00:00Z",
    })
}

fn object(kind: &str, version: u32, mut body: Value) -> Value {
    body["kind"] = kind.into();
    body["metadata"]["resourceVersion"] = version.to_string().into();
    body
}

fn replicas(kind: &str, version: u32, count: u32) -> Value {
    object(kind, version, json!({ "spec": { "replicas": count } }))
}

fn with(mut event: Value, pointer: &str, value: impl Into<Value>) -> Value {
    *event.pointer_mut(pointer).unwrap() = value.into();
    event
}

fn log(events: &[Value]) -> Vec<u8> {
    events.iter().map(|event| format!("{event}\n")).collect::<String>().into_bytes()
}

fn follow(events: &[Value]) -> Vec<Change> {
    let mut follower = Follower::default();
    [follower.feed(&log(events)), follower.feed(b"")].concat()
}

fn brief(change: &Change) -> String {
    let value = |value: &Option<String>| value.clone().unwrap_or("-".into());
    let fields = change.fields.iter().map(|it| format!(" {}:{}>{}", it.path, value(&it.was), value(&it.now)));
    let count = change.replicas.map(|count| format!(" ={count}")).unwrap_or_default();
    format!("{} {:?} {}{}{count}", change.by, change.action, change.kind, fields.collect::<String>())
}

fn told(events: &[Value]) -> Vec<String> {
    follow(events).iter().map(brief).collect()
}

#[test]
fn a_write_to_scale_is_a_change_of_the_parent() {
    let changes = follow(&[
        event("lab", "create", "apps/deployments", replicas("Deployment", 1, 2)),
        event("controller", "update", "apps/deployments/scale", replicas("Scale", 2, 4)),
    ]);
    assert_eq!(brief(&changes[0]), "lab Created Deployment =2");
    let expected = json!({
        "time": "2026-01-01T00:00:00Z", "by": "hpa", "manager": "horizontal-pod-autoscaler", "action": "changed",
        "kind": "Deployment", "namespace": "lab", "name": "web", "subresource": "scale",
        "fields": [{ "path": "spec.replicas", "was": "2", "now": "4" }], "more": 0, "replicas": 4,
    });
    assert_eq!(json!(changes[1]), expected);
}

#[test]
fn only_writes_that_altered_something_count() {
    let patch = |version, count| event("learner", "patch", "apps/deployments", replicas("Deployment", version, count));
    let status = object("Deployment", 3, json!({ "status": { "replicas": 2 } }));
    let found = told(&[
        event("lab", "create", "apps/deployments", replicas("Deployment", 1, 2)),
        with(patch(2, 9), "/requestURI", "/x?dryRun=All"),
        with(patch(2, 9), "/responseStatus/code", 409),
        with(patch(2, 9), "/verb", "get"),
        patch(2, 2),
        event("controller", "update", "apps/deployments/status", status),
        event("learner", "create", "coordination.k8s.io/leases", object("Lease", 4, json!({}))),
        with(event("lab", "create", "/pods", object("Pod", 5, json!({}))), "/objectRef/namespace", "kube-system"),
        with(event("argocd", "create", "/secrets", object("Secret", 6, json!({}))), "/userAgent", ""),
        patch(7, 0),
    ]);
    assert_eq!(found, ["lab Created Deployment =2", "learner Changed Deployment spec.replicas:2>0 =0"]);
}

#[test]
fn changes_come_in_the_stored_order_wherever_the_log_is_cut() {
    let log = log(&[
        event("lab", "create", "apps/deployments", replicas("Deployment", 1, 4)),
        event("controller", "update", "apps/deployments/scale", replicas("Scale", 3, 4)),
        event("argocd", "patch", "apps/deployments", replicas("Deployment", 2, 2)),
    ]);
    for cut in 0..log.len() {
        let mut follower = Follower::default();
        let changes = [follower.feed(&log[..cut]), follower.feed(&log[cut..]), follower.feed(b"")].concat();
        let found: Vec<_> = changes.iter().map(|change| (change.by.as_str(), change.replicas)).collect();
        assert_eq!(found, [("lab", Some(4)), ("argocd", Some(2)), ("hpa", Some(4))], "{cut}");
    }
}

#[test]
fn a_custom_resource_is_scaled_where_its_definition_says() {
    let versions = json!([{ "subresources": { "scale": { "specReplicasPath": ".spec.size" } } }]);
    let definition =
        json!({ "metadata": { "name": "herds.a.io" }, "spec": { "names": { "kind": "Herd" }, "versions": versions } });
    let found = told(&[
        event("lab", "create", "apiextensions.k8s.io/customresourcedefinitions", object("Definition", 1, definition)),
        event("lab", "create", "a.io/herds", object("Herd", 2, json!({ "spec": { "size": 1, "replicas": 7 } }))),
        event("learner", "patch", "a.io/herds/scale", replicas("Scale", 3, 5)),
    ]);
    assert_eq!(found[1..], ["lab Created Herd =1", "learner Changed Herd spec.size:1>5 =5"]);
}

#[test]
fn an_owned_object_has_no_count() {
    let owned = json!({ "metadata": { "ownerReferences": [{ "uid": "a" }] }, "spec": { "replicas": 3 } });
    let found = told(&[event("lab", "create", "apps/replicasets", object("ReplicaSet", 1, owned))]);
    assert_eq!(found, ["lab Created ReplicaSet"]);
}

#[test]
fn a_pod_is_deleted_once_by_whoever_evicted_it() {
    let found = told(&[
        event("lab", "create", "/pods", object("Pod", 1, json!({}))),
        event("vpa", "create", "/pods/eviction", json!({ "kind": "Status" })),
        event("nodes", "delete", "/pods", object("Pod", 3, json!({}))),
        event("lab", "create", "/pods", object("Pod", 4, json!({}))),
        event(
            "learner",
            "deletecollection",
            "/pods",
            json!({ "kind": "PodList", "items": [{ "metadata": { "name": "web" } }] }),
        ),
    ]);
    assert_eq!(found, ["lab Created Pod", "vpa Deleted Pod", "lab Created Pod", "learner Deleted Pod"]);
}

#[test]
fn an_autoscalers_status_is_told_when_it_says_something() {
    let hpa = |version, reason: &str, time: &str| {
        let conditions = json!([{ "type": "ScalingActive", "reason": reason, "lastTransitionTime": time }]);
        object("HorizontalPodAutoscaler", version, json!({ "status": { "conditions": conditions } }))
    };
    let update = |hpa| event("controller", "update", "autoscaling/horizontalpodautoscalers/status", hpa);
    let found = told(&[
        update(hpa(1, "A", "2026-01-01T00:00:01Z")),
        update(hpa(2, "A", "2026-01-01T00:00:02Z")),
        update(hpa(3, "B", "2026-01-01T00:00:03Z")),
    ]);
    assert_eq!(found, ["hpa Changed HorizontalPodAutoscaler status.conditions[ScalingActive].reason:A>B"]);
}

#[test]
fn an_application_tells_how_its_sync_goes() {
    let patch =
        |version, body| event("argocd", "patch", "argoproj.io/applications", object("Application", version, body));
    let status = |phase: &str, id: u32| json!({ "operationState": { "phase": phase }, "history": [{ "id": id }] });
    let found = told(&[
        patch(1, json!({ "operation": { "initiatedBy": { "automated": true } }, "status": status("Running", 1) })),
        patch(2, json!({ "status": status("Succeeded", 1) })),
        patch(3, json!({ "status": status("Succeeded", 2) })),
    ]);
    assert_eq!(found[1..], ["argocd Changed Application status.operationState.phase:Running>Succeeded"]);
}

#[test]
fn a_secrets_values_are_never_shown() {
    let secret = |version, value: &str| {
        let annotations = json!({ "copy": value, crate::expr::LAST_APPLIED: value });
        object("Secret", version, json!({ "metadata": { "annotations": annotations }, "data": { "key": value } }))
    };
    let found = told(&[
        event("lab", "create", "/secrets", secret(1, "b2xk")),
        event("lab", "update", "/secrets", secret(2, "bmV3")),
    ]);
    assert_eq!(found[1], "lab Changed Secret data.key:(hidden)>(hidden) metadata.annotations.copy:(hidden)>(hidden)");
}

#[test]
fn huge_and_very_many_objects_are_told_in_brief() {
    let map = |verb, version, data: Value| {
        event("learner", verb, "/configmaps", object("ConfigMap", version, json!({ "data": data })))
    };
    let wide = |value: &str| (0..2000).map(|key| (key.to_string(), value)).collect::<Value>();
    let changes = follow(&[
        map("create", 1, wide("a")),
        map("update", 2, wide(&"b".repeat(200))),
        map("update", 3, json!({ "key": "c".repeat(MAX_LINE) })),
    ]);
    assert_eq!((changes[1].fields.len(), changes[1].more), (6, 495));
    assert_eq!(changes[1].fields[1].now, Some("b".repeat(80) + "…"));
    assert_eq!(brief(&changes[2]), "learner Changed ConfigMap");

    let other = |number: u32| with(map("create", number, wide("a")), "/objectRef/name", number.to_string());
    let mut events = vec![map("create", 1, json!({ "key": "a" }))];
    events.extend((2..80).map(other).chain([map("update", 80, json!({ "key": "b" }))]));
    assert_eq!(told(&events)[79], "learner Changed ConfigMap", "the first object is forgotten");
}
