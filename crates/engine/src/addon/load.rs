//! The load that annotations put on a workload, and what each of its Pods then asks of its node.

use std::collections::HashMap;

use serde_json::Value;

use super::control::{DAEMON_SET, DEPLOYMENT, STATEFUL_SET, View};
use super::object::{amount, is_live, is_ready, name, namespace, uid, workload_of};
use crate::error::Result;

const CPU: &str = "labrun/cpu";
const TOTAL_CPU: &str = "labrun/total-cpu";
const MEMORY: &str = "labrun/memory";

/// What a Pod's first container would use if it had no limits, in millicores and bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    pub cpu: i64,
    pub memory: i64,
}

/// The demand of each of `pods`, in order. The caller must watch Deployments, StatefulSets and DaemonSets.
pub async fn demands(view: &mut View, pods: &[Value]) -> Result<Vec<Demand>> {
    let mut lists = Vec::new();
    for kind in [DEPLOYMENT, STATEFUL_SET, DAEMON_SET] {
        lists.push((kind.kind, view.list(kind).await?));
    }
    Ok(share(lists.iter().flat_map(|(kind, list)| list.iter().map(|workload| (*kind, workload))).collect(), pods))
}

fn share(workloads: Vec<(&str, &Value)>, pods: &[Value]) -> Vec<Demand> {
    let workloads: HashMap<_, _> =
        workloads.into_iter().map(|(kind, it)| ((namespace(it), kind, name(it)), it)).collect();
    let owner = |pod| workload_of(pod).and_then(|(kind, name)| workloads.get(&(namespace(pod), kind, name)).copied());
    let serves = |pod| is_live(pod) && is_ready(pod);
    let mut serving = HashMap::<&str, i64>::new();
    for workload in pods.iter().filter(|pod| serves(pod)).filter_map(owner) {
        *serving.entry(uid(workload)).or_default() += 1;
    }
    let set = |object: &Value, key: &str, resource| amount(resource, &object["metadata"]["annotations"][key]);
    let demand = |pod| {
        let workload = owner(pod).unwrap_or(&Value::Null);
        let own = |key, resource| set(pod, key, resource).or_else(|| set(workload, key, resource)).unwrap_or(0);
        let total = set(workload, TOTAL_CPU, "cpu").filter(|_| serves(pod));
        let share = total.map_or(0, |total| total / serving[uid(workload)]);
        Demand { cpu: own(CPU, "cpu") + share, memory: own(MEMORY, "memory") }
    };
    pods.iter().map(demand).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pod(ready: &str, annotations: &Value) -> Value {
        let owner = json!({ "kind": "StatefulSet", "name": "db", "controller": true });
        json!({
            "metadata": { "namespace": "a", "ownerReferences": [owner], "annotations": annotations },
            "status": { "conditions": [{ "type": "Ready", "status": ready }] },
        })
    }

    #[test]
    fn ready_pods_share_the_total_on_top_of_their_own_load() {
        let load = json!({ CPU: "10m", TOTAL_CPU: "0.6", MEMORY: "1Ki" });
        let workload = json!({ "metadata": { "namespace": "a", "name": "db", "uid": "1", "annotations": load } });
        let pods = [pod("True", &json!({})), pod("True", &json!({ CPU: "1" })), pod("False", &json!({}))];
        let found: Vec<_> =
            share(vec![("StatefulSet", &workload)], &pods).iter().map(|it| (it.cpu, it.memory)).collect();
        assert_eq!(found, [(310, 1024), (1300, 1024), (10, 1024)]);
        assert_eq!(share(vec![("Deployment", &workload)], &pods)[0], Demand::default());
    }
}
