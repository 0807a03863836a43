//! The cloud's part: it keeps as many nodes in each pool as the pool's size says.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::addon::control::{Kind, NODE, POD, View};
use crate::addon::nodes;
use crate::addon::object::{annotation, entry, is_deleting, name, node_of};
use crate::error::Result;
use crate::expr::alike;

pub const NODE_POOL: Kind = Kind::new("labrun.internal/v1", "NodePool", "nodepools");
/// The taint on a node that the autoscaler is removing.
pub const DRAINING: &str = "ToBeDeletedByClusterAutoscaler";
const POOL_LABEL: &str = "labrun/node-pool";
/// The `spec.node` that a node was made from.
const MADE_FROM: &str = "labrun/made-from";

#[derive(Clone, Copy)]
pub struct Pool<'a>(pub &'a Value);

impl<'a> Pool<'a> {
    pub fn name(self) -> &'a str {
        name(self.0)
    }

    pub fn size(self) -> usize {
        count(&self.0["status"]["size"])
    }

    /// The least and the most nodes, if autoscaling is on.
    pub fn range(self) -> Option<(usize, usize)> {
        let autoscaling = &self.0["spec"]["autoscaling"];
        (autoscaling["enabled"] == true).then(|| (count(&autoscaling["minNodes"]), count(&autoscaling["maxNodes"])))
    }

    pub fn has(self, node: &Value) -> bool {
        node["metadata"]["labels"][POOL_LABEL] == self.name()
    }

    /// A new node of this pool.
    pub fn node(self, name: &str) -> Value {
        let spec = &self.0["spec"]["node"];
        let mut node = nodes::simulated(name, &spec["allocatable"]);
        for (key, value) in spec["labels"].as_object().into_iter().flatten() {
            if node["metadata"]["labels"][key].is_null() || key == nodes::ARCH {
                node["metadata"]["labels"][key] = value.clone();
            }
        }
        node["metadata"]["labels"][POOL_LABEL] = self.name().into();
        node["metadata"]["annotations"][MADE_FROM] = spec.to_string().into();
        node["spec"]["taints"] = spec["taints"].clone();
        node
    }

    /// Whether `node` is what the pool would make now. `1.93` for `1930m`, or an empty list for none, is no change.
    fn would_make(self, node: &Value) -> bool {
        let made_from = annotation(node, MADE_FROM).and_then(|spec| serde_json::from_str::<Value>(spec).ok());
        let (then, now) = (made_from.unwrap_or_default(), &self.0["spec"]["node"]);
        let is_empty = |value: &Value| value.is_null() || *value == json!({}) || *value == json!([]);
        let is_same = |key: &str| then[key] == now[key] || (is_empty(&then[key]) && is_empty(&now[key]));
        self.has(node) && alike(&then["allocatable"], &now["allocatable"]) && is_same("labels") && is_same("taints")
    }

    /// The size to give the pool, if `numNodes` has changed or `maxNodes` is below its size.
    fn new_size(self) -> Option<usize> {
        let asked = &self.0["spec"]["numNodes"];
        let max = self.range().map_or(usize::MAX, |(_, max)| max);
        if self.0["status"]["numNodes"] == *asked {
            (self.size() > max).then_some(max)
        } else {
            Some(count(asked).min(max))
        }
    }

    /// Names for new nodes. A node that was deleted by hand comes back under its own name, so its Pods carry on.
    fn free_names(self, nodes: &[Value], pods: &[Value]) -> impl Iterator<Item = String> {
        let prefix = format!("{}-", self.name());
        let in_use: BTreeSet<usize> =
            pods.iter().filter_map(|pod| node_of(pod).strip_prefix(&prefix)?.parse().ok()).collect();
        let numbers = in_use.clone().into_iter().chain((1..).filter(move |number| !in_use.contains(number)));
        numbers
            .map(move |number| format!("{prefix}{number}"))
            .filter(|free| nodes.iter().all(|node| name(node) != free))
    }

    /// Says whether the size was set, which it is not if the pool changed meanwhile.
    pub async fn resize(self, view: &mut View, size: usize) -> Result<bool> {
        let status = json!({ "status": { "size": size, "numNodes": self.0["spec"]["numNodes"] } });
        Ok(view.patch(NODE_POOL, self.0, "/status", status).await?.is_some())
    }
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

pub fn is_draining(node: &Value) -> bool {
    !entry(&node["spec"]["taints"], "key", DRAINING).is_null()
}

/// Adds and removes nodes until every pool has its size. Says whether anything changed.
pub async fn provide(view: &mut View) -> Result<bool> {
    let (pools, nodes) = (view.list(NODE_POOL).await?, view.list(NODE).await?);
    let mut surplus: Vec<_> =
        nodes.iter().filter(|node| annotation(node, MADE_FROM).is_some() && !is_deleting(node)).collect();
    let mut changed = false;
    for pool in pools.iter().map(Pool) {
        if let Some(size) = pool.new_size() {
            pool.resize(view, size).await?;
            return Ok(true);
        }
        let mut kept = surplus.clone();
        kept.retain(|node| pool.would_make(node));
        kept.sort_by_key(|node| (is_draining(node), name(node).len(), name(node)));
        kept.truncate(pool.size());
        surplus.retain(|node| !kept.iter().any(|kept| name(kept) == name(node)));

        let pods = view.list(POD).await?;
        for free in pool.free_names(&nodes, &pods).take(pool.size() - kept.len()) {
            changed |= view.create(NODE, &pool.node(&free)).await?.is_some();
        }
    }
    for node in surplus {
        changed |= view.delete(NODE, node).await?.is_some();
        // The real garbage collector would take a minute to notice these.
        for pod in view.list(POD).await?.iter().filter(|pod| node_of(pod) == name(node)) {
            view.delete(POD, pod).await?;
        }
    }
    Ok(changed)
}

#[cfg(test)]
mod tests {
    use super::super::fit::tests::{pod, pool};
    use super::*;

    #[test]
    fn only_a_real_change_replaces_a_node() {
        let node = Pool(&pool("p", "1930m", 1, (0, 5))).node("p-1");
        let mut respelt = pool("p", "1.93", 1, (0, 5));
        respelt["spec"]["node"]["taints"] = json!([]);
        assert!(Pool(&respelt).would_make(&node));
        respelt["spec"]["node"]["labels"] = json!({ "disk": "ssd" });
        assert!(!Pool(&respelt).would_make(&node));
        assert!(!Pool(&pool("p", "1930", 1, (0, 5))).would_make(&node));
    }

    #[test]
    fn the_maximum_caps_the_size() {
        assert_eq!(Pool(&pool("p", "2", 5, (0, 5))).new_size(), None);
        let mut lowered = pool("p", "2", 5, (0, 3));
        assert_eq!(Pool(&lowered).new_size(), Some(3));
        lowered["spec"]["numNodes"] = 9.into();
        assert_eq!(Pool(&lowered).new_size(), Some(3));
        lowered["spec"]["autoscaling"]["enabled"] = false.into();
        assert_eq!(Pool(&lowered).new_size(), Some(9));
    }

    #[test]
    fn a_deleted_node_with_pods_is_the_first_to_come_back() {
        let pool = pool("p", "2", 3, (0, 5));
        let (nodes, pods) = ([Pool(&pool).node("p-2")], ["p-2", "p-3", "p-4-1", ""].map(|node| pod("1", node)));
        assert_eq!(Vec::from_iter(Pool(&pool).free_names(&nodes, &pods).take(3)), ["p-3", "p-1", "p-4"]);
    }
}
