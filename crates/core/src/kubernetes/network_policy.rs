//! What NetworkPolicies allow.

use std::net::IpAddr;

use serde_json::Value;

use super::selector::selects;
use super::workload::{declared_ports, port_number, protocol};
use super::{Judged, Work, items, name, text};

/// One end of a connection.
#[derive(Clone)]
pub struct Peer<'a> {
    /// For a sentence.
    pub title: String,
    /// With `metadata.labels` and `spec`, or null for an address outside the cluster.
    pub pod: &'a Value,
    pub namespace: &'a str,
    pub address: Option<IpAddr>,
}

impl Peer<'_> {
    /// Network plugins take a Pod with `hostNetwork` for its node.
    fn is_selected_by(&self, selector: &Value) -> bool {
        self.pod.is_object()
            && self.pod["spec"]["hostNetwork"] != true
            && selects(selector, &self.pod["metadata"]["labels"])
    }
}

pub struct Packet<'a> {
    pub from: &'a Peer<'a>,
    pub to: &'a Peer<'a>,
    pub port: i64,
    pub protocol: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Ingress,
    Egress,
}

/// Each with the names of the policies that decide it.
pub enum Ruling<'a> {
    /// No policy isolates the Pod in that direction.
    Open,
    Allowed(&'a str),
    Denied(Vec<&'a str>),
}

impl Packet<'_> {
    /// `policies` are those in the namespace of the Pod that the packet enters, or leaves.
    pub fn ruling<'p>(
        &self,
        direction: Direction,
        policies: &'p [Value],
        namespaces: &[Value],
        work: &Work,
    ) -> Judged<Ruling<'p>> {
        let (own, other, rules, peers) = match direction {
            Direction::Ingress => (self.to, self.from, "ingress", "from"),
            Direction::Egress => (self.from, self.to, "egress", "to"),
        };
        work.spend(namespaces.len())?;
        let namespace = namespaces.iter().find(|namespace| name(namespace) == other.namespace);
        let namespace_labels = namespace.map_or(&Value::Null, |namespace| &namespace["metadata"]["labels"]);
        let everything = serde_json::json!({});
        let is_peer = |peer: &Value| {
            if peer["ipBlock"].is_object() {
                return other.address.is_some_and(|address| is_in_block(&peer["ipBlock"], address));
            }
            let is_in_namespace = match &peer["namespaceSelector"] {
                Value::Null => other.namespace == own.namespace,
                selector => selects(selector, namespace_labels),
            };
            is_in_namespace && other.is_selected_by(super::or(&peer["podSelector"], &everything))
        };
        let declared: Vec<&Value> = declared_ports(&self.to.pod["spec"], self.protocol).collect();
        let mut isolating = Vec::new();
        for policy in policies {
            let spec = &policy["spec"];
            work.read(spec)?;
            if !governs(spec, direction) || !own.is_selected_by(super::or(&spec["podSelector"], &everything)) {
                continue;
            }
            for rule in items(&spec[rules]) {
                let (peers, ports) = (items(&rule[peers]), items(&rule["ports"]));
                work.spend(ports.len() * declared.len())?;
                let has_peer = peers.is_empty() || peers.iter().any(is_peer);
                if has_peer && (ports.is_empty() || ports.iter().any(|port| self.is_for(port, &declared))) {
                    return Ok(Ruling::Allowed(name(policy)));
                }
            }
            isolating.push(name(policy));
        }
        Ok(if isolating.is_empty() { Ruling::Open } else { Ruling::Denied(isolating) })
    }

    /// A port's name is looked up in the Pod that receives the packet, for egress too.
    fn is_for(&self, port: &Value, declared: &[&Value]) -> bool {
        let first = port_number(&port["port"], declared.iter().copied());
        let is_within = |first| (first..=port["endPort"].as_i64().unwrap_or(first)).contains(&self.port);
        protocol(port).eq_ignore_ascii_case(self.protocol) && (port["port"].is_null() || first.is_some_and(is_within))
    }
}

fn governs(spec: &Value, direction: Direction) -> bool {
    let word = if direction == Direction::Ingress { "Ingress" } else { "Egress" };
    match items(&spec["policyTypes"]) {
        [] => direction == Direction::Ingress || !items(&spec["egress"]).is_empty(),
        types => types.iter().any(|own| own == word),
    }
}

fn is_in_block(block: &Value, address: IpAddr) -> bool {
    let holds = |range: &Value| is_in_range(text(range), address) == Some(true);
    holds(&block["cidr"]) && !items(&block["except"]).iter().any(holds)
}

fn is_in_range(cidr: &str, address: IpAddr) -> Option<bool> {
    let (network, length) = cidr.split_once('/')?;
    let common = match (network.parse().ok()?, address) {
        (IpAddr::V4(network), IpAddr::V4(address)) => (network.to_bits() ^ address.to_bits()).leading_zeros(),
        (IpAddr::V6(network), IpAddr::V6(address)) => (network.to_bits() ^ address.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(common >= length.parse().ok()?)
}
