//! A Pod's file may name a node that only the learner's own cluster has.

use serde_json::Value;

use super::LabCluster;
use crate::cluster::{Address, kind};
use crate::error::Result;
use crate::lab::Need;

/// The node that a Pod's file names.
#[derive(Clone)]
pub struct Placement {
    node: String,
    /// Whether the file is an export of a Pod that had a node.
    was_scheduled: bool,
}

impl Placement {
    pub fn of(object: &Value) -> Option<Self> {
        let node = object["spec"]["nodeName"].as_str().filter(|_| object["kind"] == "Pod")?.to_owned();
        let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
        let was_scheduled = conditions.any(|one| one["type"] == "PodScheduled" && one["status"] == "True");
        Some(Self { node, was_scheduled })
    }

    /// `pod`, as it is to be replayed on this cluster.
    pub async fn carry_over(&self, pod: &Value, lab_cluster: &LabCluster<'_>) -> Result<Value> {
        let all = Address { api_version: "v1", kind: "Node", namespace: None, name: None };
        let list = lab_cluster.api.get(all).await?.unwrap_or_default();
        let nodes = list["items"].as_array().into_iter().flatten();
        let names: Vec<&str> = nodes.filter_map(|node| node["metadata"]["name"].as_str()).collect();
        let mut pod = pod.clone();
        if let Some(spec) = pod["spec"].as_object_mut() {
            match self.node_among(&names, lab_cluster.lab.needs.contains(&Need::NodePools)) {
                Some(node) => spec.insert("nodeName".to_owned(), node.into()),
                None => spec.shift_remove("nodeName"),
            };
        }
        Ok(pod)
    }

    /// `None` leaves the choice to the scheduler. A name that no cluster of the lab could have is a mistake, and is kept.
    fn node_among<'a>(&'a self, nodes: &[&'a str], has_pools: bool) -> Option<&'a str> {
        if kind::is_node_name(&self.node) {
            return nodes.iter().copied().find(|node| kind::is_node_name(node));
        }
        // A pool may have made the node for this very Pod.
        let is_yet_to_come = has_pools && self.was_scheduled && !nodes.contains(&self.node.as_str());
        (!is_yet_to_come).then_some(&self.node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_node_that_the_learners_cluster_could_have_had_is_changed() {
        let (theirs, ours) = ("labrun-a-control-plane", "labrun-b-control-plane");
        for (node, was_scheduled, has_pools, wanted) in [
            (theirs, false, false, Some(ours)),
            ("pool-1", true, true, Some("pool-1")),
            ("pool-2", true, true, None),
            ("pool-2", false, true, Some("pool-2")),
            ("pool-2", true, false, Some("pool-2")),
        ] {
            let placement = Placement { node: node.to_owned(), was_scheduled };
            assert_eq!(placement.node_among(&["pool-1", ours], has_pools), wanted, "{node}");
        }
    }
}
