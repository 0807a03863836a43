//! Whether a Pod would fit on a node. The real scheduler places every Pod; this only foresees what it will say.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::addon::object::{
    amount, has_labels, is_live, items, meets, name, namespace, node_of, selects, text, workload_of,
};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
/// A new node has this taint for a moment.
const NOT_READY: &str = "node.kubernetes.io/not-ready";
/// Pods of a lower priority neither bring a node nor keep one.
const EXPENDABLE_BELOW: i64 = -10;

type Amounts<'a> = BTreeMap<&'a str, i64>;

pub fn is_daemon(pod: &Value) -> bool {
    workload_of(pod).is_some_and(|(kind, _)| kind == "DaemonSet")
}

pub fn is_expendable(pod: &Value) -> bool {
    pod["spec"]["priority"].as_i64().is_some_and(|priority| priority < EXPENDABLE_BELOW)
}

/// Whether `pod` has a rule of placement that [`Room::objection`] does not model.
pub fn has_other_rules(pod: &Value) -> bool {
    let spec = &pod["spec"];
    !items(&spec["affinity"]["podAffinity"][REQUIRED]).is_empty()
        || anti_affinity(pod).iter().any(|term| term["topologyKey"] != "kubernetes.io/hostname")
        || items(&spec["topologySpreadConstraints"]).iter().any(|rule| rule["whenUnsatisfiable"] == "DoNotSchedule")
        || items(&spec["volumes"]).iter().any(|volume| volume["persistentVolumeClaim"].is_object())
        || items(&spec["containers"]).iter().flat_map(|it| items(&it["ports"])).any(|port| port["hostPort"].is_number())
}

/// What `pod` takes of a node: all that runs together, or an init container if that is more, unless the Pod has requests of its own.
pub fn requests(pod: &Value) -> Amounts<'_> {
    fn of(container: &Value) -> impl Iterator<Item = (&str, i64)> {
        let requests = container["resources"]["requests"].as_object().into_iter().flatten();
        requests.filter_map(|(resource, value)| Some((resource.as_str(), amount(resource, value)?)))
    }
    let (sidecars, inits): (Vec<_>, Vec<_>) =
        items(&pod["spec"]["initContainers"]).iter().partition(|it| it["restartPolicy"] == "Always");
    let mut total = Amounts::from([("pods", 1)]);
    for (resource, amount) in items(&pod["spec"]["containers"]).iter().chain(sidecars).flat_map(of) {
        *total.entry(resource).or_default() += amount;
    }
    for (resource, amount) in inits.into_iter().flat_map(of) {
        let so_far = total.entry(resource).or_default();
        *so_far = amount.max(*so_far);
    }
    total.extend(of(&pod["spec"]));
    total
}

/// A node and the Pods that are, or would be, on it.
#[derive(Clone)]
pub struct Room<'a> {
    pub node: &'a Value,
    pods: Vec<&'a Value>,
    used: Amounts<'a>,
}

impl<'a> Room<'a> {
    /// `node` with those of `pods` that are bound to it.
    pub fn of(node: &'a Value, pods: &'a [Value]) -> Self {
        let mut room = Self { node, pods: Vec::new(), used: Amounts::new() };
        for pod in pods.iter().filter(|pod| node_of(pod) == name(node) && is_live(pod) && !is_expendable(pod)) {
            room.add(pod);
        }
        room
    }

    pub fn add(&mut self, pod: &'a Value) {
        self.pods.push(pod);
        for (resource, amount) in requests(pod) {
            *self.used.entry(resource).or_default() += amount;
        }
    }

    /// The Pods that would need another node if this one went.
    pub fn movable(&self) -> impl Iterator<Item = &'a Value> {
        self.pods.iter().copied().filter(|pod| !is_daemon(pod))
    }

    fn offered(&self, resource: &str) -> i64 {
        amount(resource, &self.node["status"]["allocatable"][resource]).unwrap_or(0)
    }

    /// The part of the node's `resource` that is requested.
    pub fn utilisation(&self, resource: &str) -> f64 {
        self.used.get(resource).copied().unwrap_or(0) as f64 / self.offered(resource).max(1) as f64
    }

    /// Why `pod` does not fit, in the scheduler's words.
    pub fn objection(&self, pod: &Value) -> Option<String> {
        if self.node["spec"]["unschedulable"] == true {
            return Some("node(s) were unschedulable".to_owned());
        }
        let mut taints = items(&self.node["spec"]["taints"]).iter();
        let repels = |taint: &&Value| {
            taint["effect"] != "PreferNoSchedule" && taint["key"] != NOT_READY && !tolerates(pod, taint)
        };
        if let Some(taint) = taints.find(repels) {
            return Some(format!(
                "node(s) had untolerated taint {{{}: {}}}",
                text(&taint["key"]),
                text(&taint["value"])
            ));
        }
        if !is_selected(pod, self.node) {
            return Some("node(s) didn't match Pod's node affinity/selector".to_owned());
        }
        let is_short = |(resource, wanted): &(&str, i64)| {
            *wanted > 0 && self.used.get(resource).unwrap_or(&0) + wanted > self.offered(resource)
        };
        match requests(pod).into_iter().find(is_short) {
            Some(("pods", _)) => return Some("Too many pods".to_owned()),
            Some((resource, _)) => return Some(format!("Insufficient {resource}")),
            None => {}
        }
        let clash = self.pods.iter().any(|other| shuns(pod, other) || shuns(other, pod));
        clash.then(|| "node(s) didn't match pod anti-affinity rules".to_owned())
    }
}

/// Puts `pod` in the first of `rooms` that takes it, and says whether one did.
pub fn place<'a>(pod: &'a Value, rooms: &mut [Room<'a>]) -> bool {
    rooms.iter_mut().find(|room| room.objection(pod).is_none()).map(|room| room.add(pod)).is_some()
}

/// Whether `node` meets the node selector and the required node affinity of `pod`.
pub fn is_selected(pod: &Value, node: &Value) -> bool {
    let (spec, labels) = (&pod["spec"], &node["metadata"]["labels"]);
    let terms = items(&spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"]);
    let fields = serde_json::json!({ "metadata.name": name(node) });
    let all_met = |term: &Value, key: &str, by: &Value| items(&term[key]).iter().all(|rule| meets(rule, by));
    let term_met = |term| all_met(term, "matchExpressions", labels) && all_met(term, "matchFields", &fields);
    has_labels(&spec["nodeSelector"], labels) && (terms.is_empty() || terms.iter().any(term_met))
}

pub fn tolerates(pod: &Value, taint: &Value) -> bool {
    items(&pod["spec"]["tolerations"]).iter().any(|toleration| {
        let allows = |field: &str| text(&toleration[field]).is_empty() || toleration[field] == taint[field];
        let value = toleration["operator"] == "Exists" || text(&toleration["value"]) == text(&taint["value"]);
        allows("key") && allows("effect") && value
    })
}

fn anti_affinity(pod: &Value) -> &[Value] {
    items(&pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED])
}

fn shuns(pod: &Value, other: &Value) -> bool {
    let applies = |term| selects(term, &other["metadata"]["labels"]);
    namespace(pod) == namespace(other) && anti_affinity(pod).iter().any(|term| applies(&term["labelSelector"]))
}

#[cfg(test)]
pub mod tests {
    use serde_json::json;

    use super::*;
    use crate::addon::nodes::simulated;

    pub fn pod(cpu: &str, node: &str) -> Value {
        json!({
            "metadata": { "labels": { "app": "web" }, "ownerReferences": [{ "kind": "ReplicaSet", "controller": true }] },
            "spec": { "nodeName": node, "containers": [{ "resources": { "requests": { "cpu": cpu } } }] },
        })
    }

    pub fn pool(name: &str, cpu: &str, size: usize, (min, max): (usize, usize)) -> Value {
        let autoscaling = json!({ "enabled": true, "minNodes": min, "maxNodes": max });
        let spec = json!({ "autoscaling": autoscaling, "node": { "allocatable": { "cpu": cpu, "memory": "8Gi" } } });
        json!({ "metadata": { "name": name }, "spec": spec, "status": { "size": size } })
    }

    #[test]
    fn each_rule_has_its_objection() {
        let mut node = simulated("a", &json!({ "cpu": "2" }));
        node["spec"]["taints"] = json!([{ "key": "gpu", "value": "yes", "effect": "NoSchedule" }]);
        let present = [pod("1500m", "a")];
        let apart =
            json!({ "podAntiAffinity": { REQUIRED: [{ "labelSelector": { "matchLabels": { "app": "web" } } }] } });
        for (key, value, objection) in [
            ("priority", json!(0), None),
            ("tolerations", json!([{ "key": "gpu", "value": "no" }]), Some("node(s) had untolerated taint {gpu: yes}")),
            ("nodeSelector", json!({ "disk": "ssd" }), Some("node(s) didn't match Pod's node affinity/selector")),
            ("initContainers", pod("500m", "")["spec"]["containers"].clone(), None),
            ("initContainers", pod("501m", "")["spec"]["containers"].clone(), Some("Insufficient cpu")),
            ("affinity", apart, Some("node(s) didn't match pod anti-affinity rules")),
        ] {
            let mut pod = pod("500m", "");
            pod["spec"]["tolerations"] = json!([{ "operator": "Exists" }]);
            pod["spec"][key] = value;
            assert_eq!(Room::of(&node, &present).objection(&pod).as_deref(), objection, "{key}");
        }
    }
}
