//! `node-pools`: stand-ins for a cloud's node pools and for the Cluster Autoscaler that resizes them.

pub mod fit;
mod pool;
mod scale_down;
mod scale_up;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::control::{self, BUDGET, Controller, DAEMON_SET, Kind, NODE, POD, View};
use super::events::Recorder;
use super::eviction::Evictor;
use super::object::{is_live, items, name, namespace, node_of, uid};
use crate::cluster::{Cluster, Services, User};
use crate::error::Result;
use crate::lab::Need;
use fit::{Room, is_daemon};
use pool::{DRAINING, NODE_POOL, Pool, is_draining};

/// The real autoscaler waits ten minutes after a node became unneeded, and as long after it added one.
const UNNEEDED_TIME: Duration = Duration::from_secs(2);
/// The real one gives up on a drain after two minutes, and leaves that node alone for five.
const DRAIN_TIME: Duration = Duration::from_secs(20);
const RECHECK_TIME: Duration = Duration::from_secs(300);
const CONFIG_MAP: Kind = Kind::new("v1", "ConfigMap", "configmaps");

pub async fn start(cluster: &Cluster, services: &mut Services) -> Result<()> {
    let api = cluster.api(User::Addon(Need::NodePools)).await?;
    control::install(&api, include_str!("api.yaml")).await?;
    let autoscaler = Autoscaler {
        events: Recorder::new("cluster-autoscaler"),
        evictor: Evictor::default(),
        status: Value::Null,
        unneeded: HashMap::new(),
        draining: HashMap::new(),
        failed: HashMap::new(),
    };
    services.task("node-pools", control::run(api, autoscaler));
    Ok(())
}

struct Autoscaler {
    events: Recorder,
    evictor: Evictor,
    /// The ConfigMap `cluster-autoscaler-status`, as last written.
    status: Value,
    /// Since when nodes have been in each state, by uid.
    unneeded: HashMap<String, Instant>,
    draining: HashMap<String, Instant>,
    failed: HashMap<String, Instant>,
}

impl Controller for Autoscaler {
    const WATCHES: &[Kind] = &[NODE_POOL, NODE, POD, BUDGET, DAEMON_SET];
    /// The real scan interval is 10 s.
    const PERIOD: Duration = Duration::from_millis(500);

    async fn pass(&mut self, view: &mut View, due: bool) -> Result<()> {
        if pool::provide(view).await? || !due {
            return Ok(());
        }
        let (pools, nodes, pods) = (view.list(NODE_POOL).await?, view.list(NODE).await?, view.list(POD).await?);
        let pools: Vec<_> = pools.iter().map(Pool).collect();
        if self.status.is_null() {
            self.publish(view, &pools).await?;
        }
        let mut rooms: Vec<_> =
            nodes.iter().filter(|node| !is_draining(node)).map(|node| Room::of(node, &pods)).collect();
        let waiting = scale_up::left_over(&pods, &mut rooms);
        if self.scale_up(view, &pools, &waiting).await? {
            self.unneeded.clear();
            return Ok(());
        }
        if let Some(node) = nodes.iter().find(|node| is_draining(node) && pools.iter().any(|pool| pool.has(node))) {
            return self.drain(view, &pools, node, &pods).await;
        }
        self.scale_down(view, &pools, rooms).await?;
        self.publish(view, &pools).await
    }
}

impl Autoscaler {
    async fn publish(&mut self, view: &mut View, pools: &[Pool<'_>]) -> Result<()> {
        let candidates = if self.unneeded.is_empty() { "NoCandidates" } else { "CandidatesPresent" };
        let mut status =
            format!("autoscalerStatus: Running\nclusterWide:\n  scaleDown:\n    status: {candidates}\nnodeGroups:\n");
        for (pool, (min, max)) in pools.iter().filter_map(|pool| Some((pool, pool.range()?))) {
            let (name, size) = (pool.name(), pool.size());
            status += &format!(
                "- name: {name}\n  health:\n    cloudProviderTarget: {size}\n    minSize: {min}\n    maxSize: {max}\n"
            );
        }
        if self.status["data"]["status"] != status {
            let metadata = json!({ "name": "cluster-autoscaler-status", "namespace": "kube-system" });
            let map =
                json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": { "status": status } });
            self.status = view.apply(CONFIG_MAP, &map).await?.unwrap_or(map);
        }
        Ok(())
    }

    /// Grows one pool for the `waiting` Pods, or tells them why not. Says whether it grew one.
    async fn scale_up(&mut self, view: &mut View, pools: &[Pool<'_>], waiting: &[&Value]) -> Result<bool> {
        let daemons = view.list(DAEMON_SET).await?;
        let Some(growth) = scale_up::best(pools, &daemons, waiting) else {
            // Which Pods get the last places is the scheduler's choice, so nothing is said until it has filled them.
            let are_full = !scale_up::has_places_to_fill(&view.list(POD).await?, waiting);
            for pod in waiting.iter().filter(|_| are_full && pools.iter().any(|pool| pool.range().is_some())) {
                let message = format!("pod didn't trigger scale-up: {}", scale_up::why_not(pools, &daemons, pod));
                self.events.say(view, (POD, pod), "NotTriggerScaleUp", &message).await?;
            }
            return Ok(false);
        };
        let (pool, old) = (growth.pool, growth.pool.size());
        let (name, new, (_, max)) = (pool.name(), old + growth.nodes, pool.range().unwrap_or_default());
        if pool.resize(view, new).await? {
            let message = format!("Scale-up: setting group {name} size to {new} instead of {old} (max: {max})");
            self.events.say(view, (CONFIG_MAP, &self.status), "ScaledUpGroup", &message).await?;
            let message = format!("pod triggered scale-up: [{{{name} {old}->{new} (max: {max})}}]");
            for pod in growth.pods {
                self.events.say(view, (POD, pod), "TriggeredScaleUp", &message).await?;
            }
        }
        Ok(true)
    }

    /// Starts to drain a node that has been unneeded for long enough.
    async fn scale_down(&mut self, view: &mut View, pools: &[Pool<'_>], rooms: Vec<Room<'_>>) -> Result<()> {
        self.failed.retain(|_, at| at.elapsed() < RECHECK_TIME);
        let budgets = view.list(BUDGET).await?;
        let mut unneeded = scale_down::unneeded(pools, rooms, &budgets);
        unneeded.retain(|room| !self.failed.contains_key(uid(room.node)));
        let since = |room: &Room| self.unneeded.get(uid(room.node)).copied().unwrap_or_else(Instant::now);
        self.unneeded = unneeded.iter().map(|room| (uid(room.node).to_owned(), since(room))).collect();
        let Some(room) = unneeded.iter().find(|room| self.unneeded[uid(room.node)].elapsed() >= UNNEEDED_TIME) else {
            return Ok(());
        };

        let mut taints = items(&room.node["spec"]["taints"]).to_vec();
        let value = jiff::Timestamp::now().as_second().to_string();
        taints.push(json!({ "key": DRAINING, "value": value, "effect": "NoSchedule" }));
        let Some(node) = view.patch(NODE, room.node, "", json!({ "spec": { "taints": taints } })).await? else {
            return Ok(());
        };
        let moving: Vec<_> = room.movable().map(|pod| format!("{}/{}", namespace(pod), name(pod))).collect();
        let (reason, message) = match moving.as_slice() {
            [] => ("ScaleDownEmpty", format!("Scale-down: removing empty node {}", name(&node))),
            _ => (
                "ScaleDown",
                format!("Scale-down: removing node {}, pods to reschedule: {}", name(&node), moving.join(",")),
            ),
        };
        self.events.say(view, (CONFIG_MAP, &self.status), reason, &message).await?;
        self.events.say(view, (NODE, &node), "ScaleDown", "marked the node as toBeDeleted/unschedulable").await?;
        let pods = view.list(POD).await?;
        self.drain(view, pools, &node, &pods).await
    }

    /// Evicts the Pods of a tainted node, and shrinks its pool once they are gone.
    async fn drain(&mut self, view: &mut View, pools: &[Pool<'_>], node: &Value, pods: &[Value]) -> Result<()> {
        let Some(pool) = pools.iter().find(|pool| pool.has(node)) else { return Ok(()) };
        let left: Vec<_> =
            pods.iter().filter(|pod| node_of(pod) == name(node) && is_live(pod) && !is_daemon(pod)).collect();
        let started = *self.draining.entry(uid(node).to_owned()).or_insert_with(Instant::now);
        if left.is_empty() {
            self.draining.remove(uid(node));
            pool.resize(view, pool.size().saturating_sub(1)).await?;
        } else if started.elapsed() > DRAIN_TIME {
            self.draining.remove(uid(node));
            self.failed.insert(uid(node).to_owned(), Instant::now());
            let taints: Vec<_> =
                items(&node["spec"]["taints"]).iter().filter(|taint| taint["key"] != DRAINING).collect();
            view.patch(NODE, node, "", json!({ "spec": { "taints": taints } })).await?;
            self.events
                .say(view, (NODE, node), "ScaleDownFailed", "failed to drain the node, aborting ScaleDown")
                .await?;
        } else {
            for pod in left {
                self.events.say(view, (POD, pod), "ScaleDown", "deleting pod for node scale down").await?;
                self.evictor.evict(view, pod).await?;
            }
        }
        Ok(())
    }
}
