//! `metrics`: a stand-in for metrics-server. It publishes the usage that a workload's load gives its Pods.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::control::{self, Controller, DAEMON_SET, DEPLOYMENT, Kind, NODE, POD, STATEFUL_SET, View};
use super::load::{self, Demand};
use super::object::{amount, condition, entry, is_live, items, name, namespace, node_of, now, text, written};
use crate::cluster::{Cluster, Services, User};
use crate::error::Result;
use crate::lab::Need;

pub const POD_METRICS: Kind = Kind::new("metrics.k8s.io/v1beta1", "PodMetrics", "pods");
const NODE_METRICS: Kind = Kind::new("metrics.k8s.io/v1beta1", "NodeMetrics", "nodes");

pub async fn start(cluster: &Cluster, services: &mut Services) -> Result<()> {
    let api = cluster.api(User::Addon(Need::Metrics)).await?;
    control::install(&api, include_str!("api.yaml")).await?;
    services.task("metrics", control::run(api, Publisher));
    Ok(())
}

struct Publisher;

impl Controller for Publisher {
    const WATCHES: &[Kind] = &[POD, NODE, DEPLOYMENT, STATEFUL_SET, DAEMON_SET, POD_METRICS, NODE_METRICS];
    const PERIOD: Duration = Duration::from_secs(10);

    async fn pass(&mut self, view: &mut View, _due: bool) -> Result<()> {
        let (pods, nodes) = (view.list(POD).await?, view.list(NODE).await?);
        let mut on_node = HashMap::<&str, Demand>::new();
        let mut samples = Vec::new();
        for (pod, demand) in pods.iter().zip(load::demands(view, &pods).await?) {
            if let Some(used) = used(pod, demand) {
                let sum = on_node.entry(node_of(pod)).or_default();
                *sum = Demand { cpu: sum.cpu + used.cpu, memory: sum.memory + used.memory };
                samples.push(pod_sample(pod, used));
            }
        }
        publish(view, POD_METRICS, samples).await?;
        let samples = nodes.iter().map(|node| {
            sample(NODE_METRICS, node, "usage", usage(on_node.get(name(node)).copied().unwrap_or_default()))
        });
        publish(view, NODE_METRICS, samples.collect()).await
    }
}

/// What a running Pod uses: its demand, as far as its limits let it.
fn used(pod: &Value, demand: Demand) -> Option<Demand> {
    let first = &pod["spec"]["containers"][0];
    let status = entry(&pod["status"]["containerStatuses"], "name", text(&first["name"]));
    let capped = |resource, wanted: i64| {
        amount(resource, &first["resources"]["limits"][resource]).map_or(wanted, |limit| wanted.min(limit))
    };
    (is_live(pod) && status["state"]["running"].is_object())
        .then(|| Demand { cpu: capped("cpu", demand.cpu), memory: capped("memory", demand.memory) })
}

fn usage(used: Demand) -> Value {
    json!({ "cpu": written("cpu", used.cpu), "memory": written("memory", used.memory) })
}

fn pod_sample(pod: &Value, used: Demand) -> Value {
    let sidecars = items(&pod["spec"]["initContainers"]).iter().filter(|it| it["restartPolicy"] == "Always");
    let containers = items(&pod["spec"]["containers"]).iter().chain(sidecars).enumerate().map(|(index, container)| {
        json!({ "name": container["name"], "usage": usage(if index == 0 { used } else { Demand::default() }) })
    });
    let mut sample = sample(POD_METRICS, pod, "containers", containers.collect());
    sample["metadata"]["namespace"] = namespace(pod).into();
    sample
}

/// The HPA controller ignores a sample that began before its Pod was Ready. So a sample takes no time, and is taken
/// again when that changes.
fn sample(kind: Kind, of: &Value, key: &str, content: Value) -> Value {
    let mut sample = json!({
        "apiVersion": kind.api_version,
        "kind": kind.kind,
        "metadata": { "name": name(of) },
        "timestamp": condition(of, "Ready")["lastTransitionTime"].as_str().map_or_else(now, str::to_owned),
        "window": "0s",
        key: content,
    });
    if let Some(labels) = of["metadata"].get("labels") {
        sample["metadata"]["labels"] = labels.clone();
    }
    sample
}

/// Makes the published samples of `kind` equal to `samples`, whose timestamps are the oldest that will do.
async fn publish(view: &mut View, kind: Kind, samples: Vec<Value>) -> Result<()> {
    let published = view.list(kind).await?;
    let mut stale: HashMap<_, _> = published.iter().map(|old| ((namespace(old), name(old)), old)).collect();
    let cpu = |sample: &Value| amount("cpu", &sample["containers"][0]["usage"]["cpu"]).unwrap_or(0);
    let mut changed = Vec::new();
    for new in &samples {
        let old = stale.remove(&(namespace(new), name(new))).unwrap_or(&Value::Null);
        let same =
            ["/containers", "/usage", "/metadata/labels"].iter().all(|path| old.pointer(path) == new.pointer(path));
        if !same || text(&old["timestamp"]) < text(&new["timestamp"]) {
            changed.push((cpu(new) - cpu(old), new));
        }
    }
    // Falls go first. An HPA that looks halfway through must not see a shared load twice, and overshoot.
    changed.sort_by_key(|(rise, _)| *rise);
    for old in stale.into_values() {
        view.delete(kind, old).await?;
    }
    for (_, new) in changed {
        let mut new = new.clone();
        new["timestamp"] = now().max(text(&new["timestamp"]).to_owned()).into();
        view.apply(kind, &new).await?;
    }
    Ok(())
}
