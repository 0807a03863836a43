//! Which pool to grow, and by how much, for the Pods that the scheduler turned down.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;

use super::fit::{Room, has_other_rules, is_daemon, is_expendable, place, requests};
use super::pool::Pool;
use crate::addon::object::{condition, is_live, node_of};

pub struct Growth<'a> {
    pub pool: Pool<'a>,
    pub nodes: usize,
    /// The Pods that the new nodes will take.
    pub pods: Vec<&'a Value>,
    /// The parts of the new nodes' CPU and memory that will stay free, added up.
    waste: f64,
}

/// Puts the unbound Pods in `rooms`, where the scheduler has yet to. Gives the unschedulable ones that are left,
/// largest first.
pub fn left_over<'a>(pods: &'a [Value], rooms: &mut [Room<'a>]) -> Vec<&'a Value> {
    let mut waiting: Vec<_> =
        pods.iter().filter(|pod| is_live(pod) && node_of(pod).is_empty() && !is_expendable(pod)).collect();
    waiting.sort_by_cached_key(|pod| {
        (!is_daemon(pod), Reverse(["cpu", "memory"].map(|resource| requests(pod).get(resource).copied())))
    });
    waiting.retain(|pod| {
        let turned_down = condition(pod, "PodScheduled")["reason"] == "Unschedulable";
        !place(pod, rooms) && turned_down && !is_daemon(pod) && pod["status"]["nominatedNodeName"].is_null()
    });
    waiting
}

/// Whether the scheduler is still to place a Pod that is not one of those `left_over`.
pub fn has_places_to_fill(pods: &[Value], left_over: &[&Value]) -> bool {
    let is_plain = |pod: &Value| {
        pod["spec"]["schedulerName"] == "default-scheduler"
            && pod["spec"]["schedulingGates"].is_null()
            && !(has_other_rules(pod) || is_daemon(pod) || is_expendable(pod))
    };
    pods.iter().any(|pod| is_live(pod) && node_of(pod).is_empty() && is_plain(pod) && !left_over.contains(&pod))
}

/// A new `node`, with the Pods that DaemonSets would give it.
fn fresh<'a>(node: &'a Value, daemons: &'a [Value]) -> Room<'a> {
    let mut room = [Room::of(node, &[])];
    for daemon in daemons {
        place(&daemon["spec"]["template"], &mut room);
    }
    let [room] = room;
    room
}

/// The growth that wastes least, as the real autoscaler's `least-waste` expander chooses.
pub fn best<'a>(pools: &[Pool<'a>], daemons: &[Value], waiting: &[&'a Value]) -> Option<Growth<'a>> {
    let option = |pool: &Pool<'a>| {
        let headroom = pool.range()?.1.saturating_sub(pool.size());
        let node = pool.node("new");
        let empty = fresh(&node, daemons);
        let (mut rooms, mut pods) = (Vec::new(), Vec::new());
        for pod in waiting.iter().copied().filter(|pod| empty.objection(pod).is_none()) {
            if !place(pod, &mut rooms) {
                if rooms.len() == headroom {
                    continue;
                }
                rooms.push(empty.clone());
                place(pod, &mut rooms);
            }
            pods.push(pod);
        }
        let free: f64 = rooms.iter().map(|room| 2.0 - room.utilisation("cpu") - room.utilisation("memory")).sum();
        (!rooms.is_empty()).then(|| Growth { pool: *pool, nodes: rooms.len(), pods, waste: free / rooms.len() as f64 })
    };
    pools.iter().filter_map(option).min_by(|a, b| a.waste.total_cmp(&b.waste))
}

/// Why no pool grows for `pod`: each reason, after the number of pools that it holds for.
pub fn why_not(pools: &[Pool], daemons: &[Value], pod: &Value) -> String {
    let mut reasons = BTreeMap::<String, usize>::new();
    for (pool, (_, max)) in pools.iter().filter_map(|pool| Some((pool, pool.range()?))) {
        let objection = fresh(&pool.node("new"), daemons).objection(pod).filter(|_| pool.size() < max);
        *reasons.entry(objection.unwrap_or_else(|| "max node group size reached".to_owned())).or_default() += 1;
    }
    reasons.iter().map(|(reason, pools)| format!("{pools} {reason}")).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::fit::tests::{pod, pool};
    use super::*;

    fn grown(pools: &[Value], daemons: &[Value], pod: &Value, count: usize) -> Option<(String, usize, usize)> {
        let pools: Vec<_> = pools.iter().map(Pool).collect();
        best(&pools, daemons, &vec![pod; count])
            .map(|growth| (growth.pool.name().to_owned(), growth.nodes, growth.pods.len()))
    }

    #[test]
    fn whole_pods_are_packed_up_to_the_maximum() {
        let (pools, pod) = ([pool("a", "2", 1, (0, 5))], pod("700m", ""));
        assert_eq!(grown(&pools, &[], &pod, 5), Some(("a".to_owned(), 3, 5)));
        assert_eq!(grown(&pools, &[], &pod, 50), Some(("a".to_owned(), 4, 8)));
        let daemons = [json!({ "spec": { "template": pod } })];
        assert_eq!(grown(&pools, &daemons, &pod, 3), Some(("a".to_owned(), 3, 3)));
    }

    #[test]
    fn the_pool_that_wastes_least_grows_and_none_for_a_pod_that_fits_nowhere() {
        let pools = [pool("huge", "16", 0, (0, 5)), pool("big", "4", 0, (0, 5)), pool("full", "64", 1, (0, 1))];
        assert_eq!(grown(&pools, &[], &pod("3", ""), 1), Some(("big".to_owned(), 1, 1)));
        assert_eq!(grown(&pools, &[], &pod("17", ""), 1), None);
        let pools: Vec<_> = pools.iter().map(Pool).collect();
        assert_eq!(why_not(&pools, &[], &pod("17", "")), "2 Insufficient cpu, 1 max node group size reached");
    }

    #[test]
    fn only_the_schedulers_verdict_counts_and_not_when_a_node_is_on_its_way() {
        let mut refused = pod("2", "");
        refused["status"]["conditions"] = json!([{ "type": "PodScheduled", "reason": "Unschedulable" }]);
        refused["spec"]["schedulerName"] = "default-scheduler".into();
        assert!(has_places_to_fill(&[refused.clone()], &[]) && !has_places_to_fill(&[refused.clone()], &[&refused]));
        let node = Pool(&pool("a", "2", 1, (0, 5))).node("a-1");
        let pods = [refused.clone(), refused, pod("1", "")];
        assert_eq!(left_over(&pods, &mut []).len(), 2);
        assert_eq!(left_over(&pods, &mut [Room::of(&node, &[])]).len(), 1);
    }
}
