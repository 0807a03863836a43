//! A simulated node's own object, and its heartbeat.

use std::time::Duration;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::server::{KUBELET_PORT, NO_CONTAINERS};
use crate::addon::control::{Controller, Kind, NODE, View};
use crate::addon::object::{is_ready, name, next_condition, now, uid};
use crate::error::Result;

/// The label that makes a Node a simulated one.
const SIMULATED: &str = "labrun/simulated";
pub const ARCH: &str = "kubernetes.io/arch";
const LEASE: Kind = Kind::new("coordination.k8s.io/v1", "Lease", "leases");

/// A Ready simulated node that offers `resources` to Pods.
pub fn simulated(name: &str, resources: &Value) -> Value {
    let mut resources = resources.clone();
    for (resource, usual) in [("pods", "110"), ("ephemeral-storage", "100Gi")] {
        if resources[resource].is_null() {
            resources[resource] = usual.into();
        }
    }
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": { SIMULATED: "true", "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", ARCH: "amd64" },
        },
        "status": {
            "capacity": resources,
            "allocatable": resources,
            "addresses": addresses(name),
            "daemonEndpoints": endpoints(),
            "conditions": healthy(&Value::Null),
            "nodeInfo": { "kubeletVersion": "simulated", "operatingSystem": "linux", "architecture": "amd64" },
        },
    })
}

pub fn is_simulated(node: &Value) -> bool {
    node["metadata"]["labels"][SIMULATED] == "true"
}

/// The address is from a range that is reserved for tests and routed nowhere.
fn addresses(name: &str) -> Value {
    let digest = Sha256::digest(name);
    let address = format!("198.19.{}.{}", digest[0], digest[1].clamp(1, 254));
    json!([{ "type": "InternalIP", "address": address }, { "type": "Hostname", "address": name }])
}

/// An API server that finds no address to call prints those that there are, so the reason is given as one.
fn no_address() -> Value {
    let reason = format!("{NO_CONTAINERS}, and on this kind cluster they give no logs either");
    json!([{ "type": "None:", "address": reason }])
}

fn endpoints() -> Value {
    json!({ "kubeletEndpoint": { "Port": KUBELET_PORT } })
}

fn healthy(node: &Value) -> Value {
    let conditions = ["MemoryPressure", "DiskPressure", "PIDPressure", "Ready"].map(|kind| {
        let mut condition = next_condition(node, kind, kind == "Ready");
        condition["lastHeartbeatTime"] = now().into();
        condition["reason"] = "Simulated".into();
        condition
    });
    conditions.into_iter().collect()
}

/// Keeps the simulated nodes Ready, and at their addresses.
pub struct Heartbeat {
    /// Whether the API server has a way to call them.
    pub can_be_called: bool,
}

impl Controller for Heartbeat {
    const WATCHES: &[Kind] = &[NODE];
    /// The real node controller gives a node up when its Lease is 50 s old.
    const PERIOD: Duration = Duration::from_secs(20);

    async fn pass(&mut self, view: &mut View, due: bool) -> Result<()> {
        let nodes = view.list(NODE).await?;
        for node in nodes.iter().filter(|node| is_simulated(node)) {
            let addresses = if self.can_be_called { addresses(name(node)) } else { no_address() };
            let old = &node["status"];
            if !is_ready(node) || old["addresses"] != addresses || old["daemonEndpoints"] != endpoints() {
                let status =
                    json!({ "conditions": healthy(node), "addresses": addresses, "daemonEndpoints": endpoints() });
                view.patch(NODE, node, "/status", json!({ "status": status })).await?;
            }
            if due {
                view.apply(LEASE, &lease(node)).await?;
            }
        }
        Ok(())
    }
}

fn lease(node: &Value) -> Value {
    let owner = json!({ "apiVersion": "v1", "kind": "Node", "name": name(node), "uid": uid(node) });
    json!({
        "apiVersion": LEASE.api_version,
        "kind": LEASE.kind,
        "metadata": { "name": name(node), "namespace": "kube-node-lease", "ownerReferences": [owner] },
        "spec": {
            "holderIdentity": name(node),
            "leaseDurationSeconds": 40,
            "renewTime": format!("{:.6}", jiff::Timestamp::now()),
        },
    })
}
