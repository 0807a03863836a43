//! Whether a node takes a Pod. One that names its node has not been past the scheduler, so it may not fit.

use serde_json::Value;

use super::container::LISTS;
use super::world::{Look, World};
use crate::addon::node_pools::fit::{is_selected, requests, tolerates};
use crate::addon::object::{amount, condition, is_live, items, name, node_of, text};

/// The sysctls that a kubelet allows unless it is told of more.
const SAFE_SYSCTLS: [&str; 12] = [
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",
    "net.ipv4.tcp_wmem",
];

/// Whether the scheduler or a kubelet has found room for a Pod that still needs it.
pub fn has_place(pod: &Value) -> bool {
    is_live(pod) && condition(pod, "PodScheduled")["status"] == "True"
}

/// The reason and message with which the node rejects `pod`.
pub fn objection(pod: &Value, world: &World) -> Option<(String, String)> {
    let mut sysctls = items(&pod["spec"]["securityContext"]["sysctls"]).iter().map(|it| text(&it["name"]));
    if let Some(name) = sysctls.find(|name| !SAFE_SYSCTLS.contains(&name.replace('/', ".").as_str())) {
        return Some(("SysctlForbidden".to_owned(), format!("forbidden sysctl: {name:?} not allowlisted")));
    }
    if pod["spec"]["os"]["name"].as_str().is_some_and(|system| system != "linux") {
        let message = "Failed to admit pod as the OS field doesn't match node OS";
        return Some(("PodOSNotSupported".to_owned(), message.to_owned()));
    }
    if has_place(pod) {
        return None;
    }
    let others: Vec<_> = world.admitted.iter().copied().filter(|other| node_of(other) == name(world.node)).collect();
    let failed = |reason: &str, why: &str| (reason.to_owned(), format!("Predicate {reason} failed: {why}"));
    let mut taints = items(&world.node["spec"]["taints"]).iter();
    shortage(pod, &others, world.node).or_else(|| {
        if !is_selected(pod, world.node) {
            Some(failed("NodeAffinity", "node(s) didn't match Pod's node affinity/selector"))
        } else if host_ports(pod).any(|port| others.iter().copied().flat_map(host_ports).any(|it| clash(port, it))) {
            Some(failed("NodePorts", "node(s) didn't have free ports for the requested pod ports"))
        } else if taints.any(|taint| taint["effect"] == "NoExecute" && !tolerates(pod, taint)) {
            Some(failed("TaintToleration", "node(s) had taints that the pod didn't tolerate"))
        } else {
            None
        }
    })
}

fn shortage(pod: &Value, others: &[&Value], node: &Value) -> Option<(String, String)> {
    let taken: Vec<_> = others.iter().map(|other| requests(other)).collect();
    requests(pod).into_iter().filter(|(_, wanted)| *wanted > 0).find_map(|(resource, wanted)| {
        let used: i64 = taken.iter().filter_map(|amounts| amounts.get(resource)).sum();
        let capacity = amount(resource, &node["status"]["allocatable"][resource]).unwrap_or(0);
        let figures = format!("requested: {wanted}, used: {used}, capacity: {capacity}");
        let message = format!("Node didn't have enough resource: {resource}, {figures}");
        (used + wanted > capacity).then(|| (format!("OutOf{resource}"), message))
    })
}

/// Why the node cannot give a Pod that it has already started what that now asks for.
pub fn resize_objection(look: &Look) -> Option<String> {
    let (asked, offered) = (requests(look.pod), &look.world.node["status"]["allocatable"]);
    // A Pod that was never resized is left alone, even if its node has shrunk.
    let is_resized = LISTS.iter().any(|(list, statuses, _)| {
        let mut pairs = items(&look.pod["spec"][list]).iter().zip(items(&look.pod["status"][statuses]));
        pairs.any(|(spec, status)| status["resources"].is_object() && status["resources"] != spec["resources"])
    });
    ["memory", "cpu"].into_iter().filter(|_| is_resized).find_map(|resource| {
        let (wanted, capacity) = (*asked.get(resource)?, amount(resource, &offered[resource])?);
        let figures = format!("requested: {wanted}, capacity: {capacity}");
        (wanted > capacity).then(|| format!("Node didn't have enough capacity: {resource}, {figures}"))
    })
}

fn host_ports(pod: &Value) -> impl Iterator<Item = &Value> {
    let containers = LISTS.iter().flat_map(|(list, ..)| items(&pod["spec"][list]));
    containers.flat_map(|container| items(&container["ports"])).filter(|port| port["hostPort"].is_number())
}

fn clash(one: &Value, other: &Value) -> bool {
    let is_any = |port: &Value| matches!(text(&port["hostIP"]), "" | "0.0.0.0");
    let is_same = |key: &str| one[key] == other[key];
    is_same("hostPort") && is_same("protocol") && (is_same("hostIP") || is_any(one) || is_any(other))
}
