//! What a kubelet would report of a Pod whose containers start at once and run for ever.

use std::collections::HashSet;
use std::net::Ipv4Addr;

use serde_json::{Value, json};

use crate::addon::object::{amount, condition, entry, items, next_condition, now, text};

/// Addresses that no Pod has, from a range that is reserved for tests and routed nowhere.
pub fn free_addresses(pods: &[Value]) -> impl Iterator<Item = String> {
    let taken: HashSet<_> = pods.iter().map(|pod| text(&pod["status"]["podIP"])).collect();
    let range = Ipv4Addr::new(198, 18, 0, 1)..Ipv4Addr::new(198, 19, 255, 255);
    range.map(|address| address.to_string()).filter(move |address| !taken.contains(address.as_str()))
}

/// The status that `pod` should have while its first container wants `memory` bytes, if it has another.
pub fn next_status(pod: &Value, memory: i64, addresses: &mut impl Iterator<Item = String>) -> Option<Value> {
    let (spec, old) = (&pod["spec"], &pod["status"]);
    let killed =
        amount("memory", &spec["containers"][0]["resources"]["limits"]["memory"]).is_some_and(|limit| memory > limit);
    let containers = items(&spec["containers"]).iter().enumerate().map(|(index, container)| {
        let old = entry(&old["containerStatuses"], "name", text(&container["name"]));
        container_status(container, old, killed && index == 0)
    });
    let containers: Value = containers.collect();
    let ready = if killed { "False" } else { "True" };
    if old["phase"] == "Running" && condition(pod, "Ready")["status"] == ready && old["containerStatuses"] == containers
    {
        return None;
    }

    let own =
        [("PodReadyToStartContainers", true), ("Initialized", true), ("Ready", !killed), ("ContainersReady", !killed)];
    let others = items(&old["conditions"]).iter().filter(|found| own.iter().all(|(kind, _)| found["type"] != *kind));
    let conditions: Value =
        own.iter().map(|(kind, holds)| next_condition(pod, kind, *holds)).chain(others.cloned()).collect();
    let address = old["podIP"].as_str().map(str::to_owned).or_else(|| addresses.next());
    Some(json!({
        "phase": "Running",
        "startTime": old["startTime"].as_str().map_or_else(now, str::to_owned),
        "podIP": address,
        "podIPs": [{ "ip": address }],
        "conditions": conditions,
        "containerStatuses": containers,
        "initContainerStatuses": items(&spec["initContainers"]).iter().map(|container| {
            init_status(container, entry(&old["initContainerStatuses"], "name", text(&container["name"])))
        }).collect::<Value>(),
    }))
}

/// A killed container stays in back-off, with no further restarts, so that the history does not grow while it waits.
fn container_status(container: &Value, old: &Value, killed: bool) -> Value {
    if old["ready"] == !killed && old["image"] == container["image"] {
        return old.clone();
    }
    let mut status = json!({
        "name": container["name"],
        "image": container["image"],
        "imageID": "",
        "ready": !killed,
        "started": !killed,
        "restartCount": old["restartCount"].as_i64().unwrap_or(0) + i64::from(killed),
        "state": { "running": { "startedAt": now() } },
        "lastState": old["lastState"],
    });
    if killed {
        status["state"] = json!({ "waiting": { "reason": "CrashLoopBackOff" } });
        status["lastState"] = terminated("OOMKilled", 137);
    }
    status
}

fn init_status(container: &Value, old: &Value) -> Value {
    let mut status = container_status(container, old, false);
    if old.is_null() && container["restartPolicy"] != "Always" {
        status["state"] = terminated("Completed", 0);
        status["started"] = false.into();
    }
    status
}

fn terminated(reason: &str, code: u8) -> Value {
    json!({ "terminated": { "reason": reason, "exitCode": code, "startedAt": now(), "finishedAt": now() } })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives `pod` its next status, and checks that nothing more is then to be written.
    fn wait_until(pod: &mut Value, memory: i64) {
        pod["status"] = next_status(pod, memory, &mut free_addresses(&[])).unwrap();
        assert_eq!(next_status(pod, memory, &mut free_addresses(&[])), None);
    }

    #[test]
    fn a_container_is_killed_over_its_limit_and_comes_back_under_it() {
        let container = json!({ "name": "app", "image": "app:1", "resources": { "limits": { "memory": "1Ki" } } });
        let mut pod = json!({ "spec": { "containers": [container] } });
        wait_until(&mut pod, 1024);
        assert_eq!(condition(&pod, "Ready")["status"], "True");
        wait_until(&mut pod, 1025);
        assert_eq!(condition(&pod, "Ready")["status"], "False");
        wait_until(&mut pod, 0);
        let status = &pod["status"]["containerStatuses"][0];
        assert_eq!((&status["ready"], &status["restartCount"]), (&json!(true), &json!(1)));
        assert_eq!(status["lastState"]["terminated"]["reason"], "OOMKilled");
    }

    #[test]
    fn an_address_is_not_given_twice() {
        let pods = [json!({ "status": { "podIP": "198.18.0.1" } })];
        assert_eq!(free_addresses(&pods).next().unwrap(), "198.18.0.2");
    }
}
