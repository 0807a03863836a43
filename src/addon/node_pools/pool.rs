//! The cloud's part: it keeps as many nodes in each pool as the pool's size says.

use serde_json::{Value, json};

use crate::addon::control::{Kind, NODE, POD, View};
use crate::addon::nodes;
use crate::addon::object::{annotation, entry, is_deleting, name, node_of};
use crate::error::Result;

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
            if node["metadata"]["labels"][key].is_null() {
                node["metadata"]["labels"][key] = value.clone();
            }
        }
        node["metadata"]["labels"][POOL_LABEL] = self.name().into();
        node["metadata"]["annotations"][MADE_FROM] = spec.to_string().into();
        node["spec"]["taints"] = spec["taints"].clone();
        node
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
        let asked = &pool.0["spec"]["numNodes"];
        if pool.0["status"]["numNodes"] != *asked {
            pool.resize(view, count(asked)).await?;
            return Ok(true);
        }
        let made_from = pool.0["spec"]["node"].to_string();
        let mut kept = surplus.clone();
        kept.retain(|node| pool.has(node) && annotation(node, MADE_FROM) == Some(&made_from));
        kept.sort_by_key(|node| (is_draining(node), name(node).len(), name(node)));
        kept.truncate(pool.size());
        surplus.retain(|node| !kept.iter().any(|kept| name(kept) == name(node)));

        let names = (1..).map(|number| format!("{}-{number}", pool.name()));
        for free in names.filter(|free| nodes.iter().all(|node| name(node) != free)).take(pool.size() - kept.len()) {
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
