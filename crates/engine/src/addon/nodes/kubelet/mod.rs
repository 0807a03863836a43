//! A stand-in for the kubelet of every simulated node. It runs nothing, and reports what a real one would.

pub mod logs;
mod status;

use std::time::Duration;

use serde_json::json;

use super::is_simulated;
use crate::addon::control::{self, Controller, DAEMON_SET, DEPLOYMENT, Kind, NODE, POD, STATEFUL_SET, View};
use crate::addon::load;
use crate::addon::object::{is_deleting, is_live, name, node_of};
use crate::cluster::Api;
use crate::error::Result;
use crate::lab::Simulate;

pub async fn run(api: Api, _simulate: Simulate) -> Result<()> {
    control::run(api, Kubelet).await
}

struct Kubelet;

impl Controller for Kubelet {
    const WATCHES: &[Kind] = &[NODE, POD, DEPLOYMENT, STATEFUL_SET, DAEMON_SET];
    const PERIOD: Duration = Duration::from_secs(10);

    async fn pass(&mut self, view: &mut View, _due: bool) -> Result<()> {
        let (nodes, pods) = (view.list(NODE).await?, view.list(POD).await?);
        let nodes: Vec<_> = nodes.iter().filter(|node| is_simulated(node)).collect();
        let mut addresses = status::free_addresses(&pods);
        for (pod, demand) in pods.iter().zip(load::demands(view, &pods).await?) {
            if !nodes.iter().any(|node| name(node) == node_of(pod)) {
                continue;
            }
            if is_deleting(pod) && pod["metadata"]["deletionGracePeriodSeconds"] != 0 {
                view.delete(POD, pod).await?;
            } else if is_live(pod)
                && let Some(status) = status::next_status(pod, demand.memory, &mut addresses)
            {
                view.patch(POD, pod, "/status", json!({ "status": status })).await?;
            }
        }
        Ok(())
    }
}
