//! `nodes`: the real scheduler, and simulated nodes with a stand-in for their kubelet.

mod kubelet;

use std::time::Duration;

use serde_json::{Value, json};

use super::control::{self, Controller, DEPLOYMENT, Kind, NODE, POD, View};
use super::object::{entry, is_ready, items, name, namespace, next_condition, node_of, now, uid};
use crate::cluster::{Address, Api, Backend, Cluster, Services, User, path_string, pins, wait_until};
use crate::error::{Error, Result};
use crate::lab::Need;

/// The label that makes a Node a simulated one.
const SIMULATED: &str = "labrun/simulated";
/// The nodes of a lab that has no node pools.
const FIXED_NODES: [&str; 2] = ["node-1", "node-2"];
const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
const LEASE: Kind = Kind::new("coordination.k8s.io/v1", "Lease", "leases");

pub async fn start(cluster: &Cluster, services: &mut Services) -> Result<()> {
    let (api, plan) = (cluster.api(User::Addon(Need::Nodes)).await?, cluster.plan());
    if plan.backend == Backend::Local {
        let kubeconfig = format!("--kubeconfig={}", path_string(&cluster.kubeconfig(User::Controller))?);
        let flags = [&kubeconfig, "--secure-port=0", "--leader-elect=false"];
        services
            .program("kube-scheduler", &duct::cmd(pins::SERVERS.bin(&cluster.host).join("kube-scheduler"), flags))?;
    }
    let nodes = api.get(NODE.all()).await?.unwrap_or_default();
    if !items(&nodes["items"]).iter().any(is_simulated) {
        if !plan.needs.contains(&Need::Pods) {
            for real in items(&nodes["items"]) {
                set_aside(&api, name(real)).await?;
            }
        }
        for name in FIXED_NODES.iter().filter(|_| !plan.needs.contains(&Need::NodePools)) {
            let node = simulated(name, &json!({ "cpu": "16", "memory": "64Gi" }));
            let created = api.send(http::Method::POST, NODE.all(), "", Some(("application/json", &node))).await?;
            created.map_err(|refusal| Error::environment(format!("cannot add the node {name}: {refusal}")))?;
        }
    }
    services.task("nodes", control::run(api, Heartbeat));
    services.task("kubelet", kubelet::run(cluster.api(User::Addon(Need::Nodes)).await?, plan.simulate.clone()));
    Ok(())
}

/// Keeps the lab's Pods off a real node, once the cluster's own Pods are on it: those must really run.
async fn set_aside(api: &Api, name: &str) -> Result<()> {
    let address = Address { name: Some(name), ..NODE.all() };
    wait_until("place its own Pods", || async {
        let pods = api.get(POD.all()).await?.unwrap_or_default();
        let deployments = api.get(DEPLOYMENT.all()).await?.unwrap_or_default();
        let is_system = |object: &&Value| matches!(namespace(object), "kube-system" | "local-path-storage");
        let made = |deployment: &Value| deployment["status"]["replicas"] == deployment["spec"]["replicas"];
        if !items(&deployments["items"]).iter().filter(is_system).all(made)
            || items(&pods["items"]).iter().filter(is_system).any(|pod| node_of(pod).is_empty())
        {
            return Ok(false);
        }
        let node = api.get(address).await?.unwrap_or_default();
        let mut taints = items(&node["spec"]["taints"]).to_vec();
        if !entry(&node["spec"]["taints"], "key", CONTROL_PLANE).is_null() {
            return Ok(true);
        }
        taints.push(json!({ "key": CONTROL_PLANE, "effect": "NoSchedule" }));
        let version = &node["metadata"]["resourceVersion"];
        let patch = json!({ "metadata": { "resourceVersion": version }, "spec": { "taints": taints } });
        Ok(api.send(http::Method::PATCH, address, "", Some(("application/merge-patch+json", &patch))).await?.is_ok())
    })
    .await
}

/// A Ready simulated node that offers `resources` to Pods.
pub fn simulated(name: &str, resources: &Value) -> Value {
    let mut resources = resources.clone();
    if resources["pods"].is_null() {
        resources["pods"] = "110".into();
    }
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": { SIMULATED: "true", "kubernetes.io/hostname": name, "kubernetes.io/os": "linux" },
        },
        "status": {
            "capacity": resources,
            "allocatable": resources,
            "conditions": healthy(&Value::Null),
            "nodeInfo": { "kubeletVersion": "simulated", "operatingSystem": "linux" },
        },
    })
}

fn is_simulated(node: &Value) -> bool {
    node["metadata"]["labels"][SIMULATED] == "true"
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

/// Keeps the simulated nodes Ready.
struct Heartbeat;

impl Controller for Heartbeat {
    const WATCHES: &[Kind] = &[NODE];
    /// The real node controller gives a node up when its Lease is 50 s old.
    const PERIOD: Duration = Duration::from_secs(10);

    async fn pass(&mut self, view: &mut View, due: bool) -> Result<()> {
        let nodes = view.list(NODE).await?;
        for node in nodes.iter().filter(|node| is_simulated(node)) {
            if !is_ready(node) {
                view.patch(NODE, node, "/status", json!({ "status": { "conditions": healthy(node) } })).await?;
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
