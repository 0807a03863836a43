//! What takes too long to wait for on a cluster. The clock jumps to each time that the kubelet asks to be woken.

use serde_json::{Value, json};

use super::lifecycle::MAX_CRASHES;
use super::pod::{Outcome, look_at};
use super::world::{Objects, World, fields};
use crate::addon::nodes::simulated;
use crate::lab::Simulate;

fn table() -> Simulate {
    let images = json!({
        "web": { "listens": { "80": ["/"] }, "starts_after": "5s" },
        "plain": {},
        "crash": { "exits": 3 },
        "late": { "exits": 3, "after": "5s" },
        "done": { "exits": 0 },
        "needy": { "needs_env": ["A"], "needs_files": ["/a"] },
        "greedy": { "memory": "1Gi" },
        "empty": { "not_found": true },
    });
    serde_json::from_value(json!({ "images": images })).unwrap()
}

fn look(pod: &Value, simulate: &Simulate, now: i64) -> Outcome {
    let (objects, node) = (Objects::new(&[], &[], &[]), simulated("a", &json!({ "cpu": "1", "memory": "8Gi" })));
    let world = World { simulate, objects: &objects, node: &node, admitted: &[], may_reject: true, memory: 0, now };
    look_at(pod, &world, &mut std::iter::once("198.18.0.1".to_owned()))
}

/// The Pod once the kubelet has no more to write and nothing to wake for.
#[track_caller]
fn at_rest(spec: &Value) -> Value {
    let simulate = table();
    let mut pod = json!({ "metadata": { "name": "a", "namespace": "a", "uid": "1" }, "spec": spec, "status": {} });
    let mut now = 1_800_000_000;
    for _ in 0..MAX_CRASHES * 20 {
        let outcome = look(&pod, &simulate, now);
        assert!(outcome.wake.is_none_or(|wake| wake > now), "it would be woken at once: {pod}");
        match (outcome.status, outcome.wake) {
            (Some(status), _) => fields(&status).for_each(|(key, value)| pod["status"][key] = value.clone()),
            (None, Some(wake)) => now = wake,
            (None, None) => return pod,
        }
    }
    panic!("it never comes to rest: {pod}");
}

fn broken_containers() -> Vec<Value> {
    let probe = |port: u16| json!({ "tcpSocket": { "port": port } });
    let mut all = vec![
        json!({ "image": "web", "livenessProbe": probe(80), "readinessProbe": probe(81) }),
        json!({ "image": "web", "livenessProbe": probe(81) }),
        json!({ "image": "web", "startupProbe": probe(81) }),
        json!({ "image": "late", "livenessProbe": probe(80) }),
        json!({ "image": "web", "envFrom": [{ "secretRef": { "name": "absent" } }] }),
        json!({ "image": "greedy", "resources": { "limits": { "memory": "100Mi" } } }),
    ];
    all.extend(["crash", "done", "needy", "empty", "absent", "Invalid"].map(|image| json!({ "image": image })));
    all.iter_mut().for_each(|container| container["name"] = "a".into());
    all
}

#[test]
fn a_crash_loop_ends_in_back_off() {
    let pod = at_rest(&json!({ "restartPolicy": "Always", "containers": [{ "name": "a", "image": "crash" }] }));
    let status = &pod["status"]["containerStatuses"][0];
    assert_eq!(status["restartCount"], MAX_CRASHES);
    assert_eq!(status["state"]["waiting"]["reason"], "CrashLoopBackOff");
}

#[test]
fn a_pods_containers_share_its_ports_and_its_memory_limit() {
    let reason =
        |spec: Value| at_rest(&spec)["status"]["containerStatuses"][1]["lastState"]["terminated"]["reason"].take();
    let web = json!({ "name": "a", "image": "web" });
    assert_eq!(reason(json!({ "containers": [web, { "name": "b", "image": "web" }] })), "Error");
    assert_eq!(
        reason(json!({ "containers": [web, { "name": "b", "image": "web", "args": ["--port=81"] }] })),
        Value::Null
    );
    let limit = json!({ "limits": { "memory": "100Mi" } });
    assert_eq!(
        reason(json!({ "resources": limit, "containers": [web, { "name": "b", "image": "greedy" }] })),
        "OOMKilled"
    );
    let too_big = json!({ "resources": { "requests": { "cpu": "100" } }, "containers": [web] });
    assert_eq!(at_rest(&too_big)["status"]["reason"], "OutOfcpu");
}

#[test]
fn a_container_that_the_first_release_started_keeps_its_past() {
    let mut pod = at_rest(&json!({ "containers": [{ "name": "a", "image": "plain" }] }));
    let old = &mut pod["status"]["containerStatuses"][0];
    (old["containerID"], old["restartCount"]) = (Value::Null, 1.into());
    old["lastState"] = json!({ "terminated": { "reason": "OOMKilled", "exitCode": 137 } });
    let status = look(&pod, &table(), 1_900_000_000).status.unwrap();
    let new = &status["containerStatuses"][0];
    assert_eq!(
        [&new["restartCount"], &new["lastState"]["terminated"]["reason"], &new["ready"]],
        [&json!(1), &json!("OOMKilled"), &json!(true)]
    );
}

#[test]
fn every_broken_container_comes_to_rest() {
    // Its life hangs on the other's port.
    let other = json!({ "name": "b", "image": "plain", "livenessProbe": { "tcpSocket": { "port": 80 } } });
    for one in broken_containers() {
        let mut sidecar = one.clone();
        sidecar["restartPolicy"] = "Always".into();
        for policy in ["Always", "OnFailure", "Never"] {
            at_rest(&json!({ "restartPolicy": policy, "containers": [one, other] }));
            at_rest(&json!({ "restartPolicy": policy, "initContainers": [one], "containers": [other] }));
            at_rest(&json!({ "restartPolicy": policy, "initContainers": [sidecar], "containers": [other] }));
        }
    }
}

/// The JSON pointer of everything in `value`.
fn pointers(value: &Value, own: &str) -> Vec<String> {
    let entries = value.as_array().into_iter().flatten().enumerate().map(|(index, it)| (index.to_string(), it));
    let below = entries.chain(fields(value).map(|(key, it)| (key.clone(), it)));
    below.flat_map(|(key, it)| pointers(it, &format!("{own}/{key}"))).chain([own.to_owned()]).collect()
}

#[test]
fn no_odd_value_in_a_pod_makes_it_panic() {
    let probe = json!({
        "httpGet": { "port": 80, "path": "/" },
        "initialDelaySeconds": 1, "periodSeconds": 1, "failureThreshold": 9, "successThreshold": 1,
    });
    let web = json!({
        "name": "web", "image": "web", "startupProbe": probe, "livenessProbe": probe, "readinessProbe": probe,
        "resources": { "limits": { "memory": "1Gi" } },
        "env": [{ "name": "A", "valueFrom": { "resourceFieldRef": { "resource": "limits.memory", "divisor": "1" } } }],
        "volumeMounts": [{ "name": "v", "mountPath": "/v", "subPathExpr": "$(A)" }],
    });
    let pod = at_rest(&json!({
        "containers": [web, { "name": "crash", "image": "crash" }],
        "volumes": [{ "name": "v", "configMap": { "name": "v", "optional": true } }],
    }));
    assert_eq!(pod["status"]["containerStatuses"][0]["ready"], true);
    let texts = ["", "0", "é$(", "1e99", "0001-01-01T00:00:00Z", "9999-12-30T00:00:00Z"].map(Value::from);
    let others = [Value::Null, json!([]), json!({}), json!(0), json!(-1), json!(i32::MAX)];
    let simulate = table();
    for pointer in pointers(&pod, "") {
        for odd in texts.iter().chain(&others) {
            let mut pod = pod.clone();
            *pod.pointer_mut(&pointer).unwrap() = odd.clone();
            let now = 1_900_000_000;
            assert!(look(&pod, &simulate, now).wake.is_none_or(|wake| wake > now), "{pointer}: {odd}");
        }
    }
}
