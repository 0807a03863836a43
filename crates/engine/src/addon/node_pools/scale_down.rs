//! Which nodes the cluster could do without.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::fit::{Room, has_other_rules, place};
use super::pool::Pool;
use crate::addon::eviction::budgets_of;
use crate::addon::object::{annotation, items, name, namespace, text, workload_of};

const UTILISATION_THRESHOLD: f64 = 0.5;
/// How old a Pod in kube-system can be and still keep its node with no budget.
const SYSTEM_POD_TIMEOUT: SignedDuration = SignedDuration::from_hours(1);
const SAFE_TO_EVICT: &str = "cluster-autoscaler.kubernetes.io/safe-to-evict";
const SAFE_VOLUMES: &str = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";
const DISABLED: &str = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

/// The nodes that could all go, emptiest first, with their Pods moved to the others and no pool below its minimum.
pub fn unneeded<'a>(pools: &[Pool], mut rooms: Vec<Room<'a>>, budgets: &[Value]) -> Vec<Room<'a>> {
    let mut candidates = rooms.clone();
    candidates.retain(|room| {
        room.utilisation("cpu").max(room.utilisation("memory")) < UTILISATION_THRESHOLD
            && annotation(room.node, DISABLED) != Some("true")
            && !room.movable().any(|pod| holds_its_node(pod, budgets))
    });
    candidates.reverse();
    candidates.sort_by_key(|room| room.movable().count());

    let mut going = Vec::<Room>::new();
    for candidate in candidates {
        let Some(pool) = pools.iter().find(|pool| pool.has(candidate.node)) else { continue };
        let already = going.iter().filter(|room| pool.has(room.node)).count();
        if pool.range().is_none_or(|(min, _)| pool.size() <= min + already) {
            continue;
        }
        // It may by now hold Pods from a node that goes before it.
        let (leaving, mut staying): (Vec<_>, Vec<_>) =
            rooms.iter().cloned().partition(|room| name(room.node) == name(candidate.node));
        if leaving.iter().flat_map(Room::movable).all(|pod| place(pod, &mut staying)) {
            rooms = staying;
            going.push(candidate);
        }
    }
    going
}

/// The first rule that applies decides, in the order that Cluster Autoscaler 1.34 has them.
fn holds_its_node(pod: &Value, budgets: &[Value]) -> bool {
    if has_other_rules(pod) {
        return true;
    }
    // The Eviction API still heeds the Pod's budget, so the drain may fail.
    if annotation(pod, SAFE_TO_EVICT) == Some("true") {
        return false;
    }
    if workload_of(pod).is_none() {
        return true;
    }
    let covering: Vec<_> = budgets_of(pod, budgets).collect();
    if namespace(pod) == "kube-system" && covering.is_empty() {
        let created = text(&pod["metadata"]["creationTimestamp"]).parse().ok();
        return created.is_none_or(|created| Timestamp::now().duration_since(created) <= SYSTEM_POD_TIMEOUT);
    }
    let is_kept_locally = |volume: &Value| {
        let local = volume["hostPath"].is_object()
            || (volume["emptyDir"].is_object() && volume["emptyDir"]["medium"] != "Memory");
        local && !annotation(pod, SAFE_VOLUMES).unwrap_or_default().split(',').any(|safe| safe == text(&volume["name"]))
    };
    annotation(pod, SAFE_TO_EVICT) == Some("false")
        || items(&pod["spec"]["volumes"]).iter().any(is_kept_locally)
        || covering.iter().any(|budget| budget["status"]["disruptionsAllowed"].as_i64().unwrap_or(0) < 1)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::fit::tests::{pod, pool};
    use super::*;

    fn going(min: usize, pods: &[Value], budgets: &[Value]) -> Vec<String> {
        let pool = pool("p", "2", 3, (min, 5));
        let nodes = ["a", "b", "c"].map(|name| Pool(&pool).node(name));
        let rooms = nodes.iter().map(|node| Room::of(node, pods)).collect();
        unneeded(&[Pool(&pool)], rooms, budgets).iter().map(|room| name(room.node).to_owned()).collect()
    }

    #[test]
    fn empty_nodes_go_first_and_never_below_the_minimum() {
        assert_eq!(going(0, &[], &[]), ["c", "b", "a"]);
        assert_eq!(going(2, &[pod("1m", "b"), pod("1m", "c")], &[]), ["a"]);
    }

    #[test]
    fn a_node_stays_if_half_used_or_if_its_pods_have_nowhere_to_go() {
        assert_eq!(going(0, &[pod("1", "a"), pod("1", "b"), pod("999m", "c")], &[]), ["c"]);
        assert_eq!(going(0, &[pod("900m", "a"), pod("900m", "b"), pod("900m", "c")], &[]), ["c"]);
    }

    #[test]
    fn some_pods_hold_their_node() {
        let budget = |allowed: u8| [json!({ "spec": { "selector": {} }, "status": { "disruptionsAllowed": allowed } })];
        assert!(holds_its_node(&pod("1m", "a"), &budget(0)));
        assert!(!holds_its_node(&pod("1m", "a"), &budget(1)));
        for (part, key, value) in [
            ("metadata", "annotations", json!({ SAFE_TO_EVICT: "false" })),
            ("metadata", "ownerReferences", json!([])),
            ("metadata", "namespace", json!("kube-system")),
            ("spec", "volumes", json!([{ "name": "scratch", "emptyDir": {} }])),
        ] {
            let mut pod = pod("1m", "a");
            pod[part][key] = value;
            assert!(holds_its_node(&pod, &[]), "{key}");
            pod["metadata"]["annotations"] = json!({ SAFE_TO_EVICT: "true" });
            assert!(!holds_its_node(&pod, &budget(0)), "{key}");
        }
    }

    #[test]
    fn a_system_pod_with_no_budget_holds_its_node_for_an_hour() {
        let spent = [json!({
            "metadata": { "namespace": "kube-system" }, "spec": { "selector": {} }, "status": { "disruptionsAllowed": 0 },
        })];
        let aged = |minutes| {
            let mut pod = pod("1m", "a");
            pod["metadata"]["namespace"] = "kube-system".into();
            pod["metadata"]["creationTimestamp"] = json!(Timestamp::now() - SignedDuration::from_mins(minutes));
            pod
        };
        assert!(holds_its_node(&aged(50), &[]));
        assert!(!holds_its_node(&aged(61), &[]));
        assert!(holds_its_node(&aged(61), &spent));
    }
}
