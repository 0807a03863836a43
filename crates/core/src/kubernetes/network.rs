//! Whether one Pod can connect to another. It is computed, and no packet is sent.

use std::net::{IpAddr, Ipv4Addr};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::by_hand::StatusWrites;
use super::network_policy::{Direction, Packet, Peer, Ruling};
use super::readiness::trouble;
use super::selector::{has_labels, in_words};
use super::workload::{self, Workload, declared_ports, port_number, protocol};
use super::{Awaited, stall};
use super::{
    Judged, Unmet, Work, bad_parameter, because, items, listed, name, number, one_or_more, plain, service, text, title,
};
use crate::check::Stall;
use crate::lab::Simulate;

/// For a Pod with no address and no neighbour that has one. It is the first that simulated nodes give out.
const ASSUMED_ADDRESS: IpAddr = IpAddr::V4(Ipv4Addr::new(198, 18, 0, 1));

#[derive(Deserialize)]
#[serde(try_from = "Value")]
enum Named {
    Object,
    /// A made-up Pod.
    Pod(Value),
    Address(IpAddr),
}

impl TryFrom<Value> for Named {
    type Error = &'static str;

    fn try_from(named: Value) -> Result<Self, Self::Error> {
        if named.is_string() {
            return Ok(Self::Object);
        }
        if let Some(labels) = named["labels"].as_object() {
            let labels: Map<_, _> = labels.iter().map(|(key, value)| (key.clone(), plain(value).into())).collect();
            return Ok(Self::Pod(json!({ "metadata": { "labels": labels } })));
        }
        text(&named["ip"])
            .parse()
            .map(Self::Address)
            .map_err(|_| "write Kind/name, { labels: { … } } or { ip: ADDRESS }")
    }
}

#[derive(Deserialize)]
pub struct End {
    named: Named,
    /// For an end that is no object, its Namespace.
    object: Value,
    /// Those of its namespace.
    pods: Vec<Value>,
    policies: Vec<Value>,
}

impl End {
    fn peer<'a>(&'a self, title: String, pod: &'a Value) -> Peer<'a> {
        let address = |pod: &Value| text(&pod["status"]["podIP"]).parse().ok();
        let neighbour = || self.pods.iter().filter(|pod| pod["spec"]["hostNetwork"] != true).find_map(address);
        let namespace = self.object["metadata"]["namespace"].as_str().unwrap_or_else(|| name(&self.object));
        Peer { title, pod, namespace, address: address(pod).or_else(neighbour).or(Some(ASSUMED_ADDRESS)) }
    }

    /// A workload's Pods that have its present labels, or else its template.
    fn peers(&self, work: &Work) -> Judged<Vec<Peer<'_>>> {
        Ok(match &self.named {
            Named::Address(address) => {
                vec![Peer { title: address.to_string(), pod: &Value::Null, namespace: "", address: Some(*address) }]
            }
            Named::Pod(pod) => {
                vec![self.peer(format!("a Pod with the labels {}", in_words(&pod["metadata"]["labels"])), pod)]
            }
            Named::Object => {
                let workload = Workload::new(&self.object)?;
                let mut pods: Vec<&Value> = workload.pods(&self.pods).filter(|pod| workload::is_live(pod)).collect();
                pods.iter().try_for_each(|_| work.read(workload.labels()))?;
                pods.retain(|pod| has_labels(&pod["metadata"]["labels"], workload.labels()));
                if pods.is_empty() {
                    pods.push(workload.template);
                }
                pods.into_iter().map(|pod| self.peer(workload.title(), pod)).collect()
            }
        })
    }
}

#[derive(Deserialize)]
pub struct Callee {
    end: End,
    port: Value,
    protocol: String,
    listens: Value,
    ready: bool,
    by_hand: StatusWrites,
    #[serde(deserialize_with = "from_text")]
    image_table: Simulate,
}

fn from_text<'de, D: serde::Deserializer<'de>>(text: D) -> Result<Simulate, D::Error> {
    serde_json::from_str(&String::deserialize(text)?).map_err(serde::de::Error::custom)
}

fn is_running(pod: &Value) -> bool {
    let containers = items(&pod["status"]["containerStatuses"]);
    pod["status"]["phase"] == "Running" && containers.iter().all(|container| container["state"]["running"].is_object())
}

impl Awaited for Callee {
    fn judge(&self, work: &Work) -> Judged {
        self.by_hand.ensure_none_of(self.sockets(self.ready, work)?.iter().map(|(peer, _)| peer.pod))
    }

    fn stall(&self, work: &Work) -> Option<Stall> {
        let End { object, pods, .. } = &self.end;
        if object["kind"] == "Service" && service::selected(object, pods, work).is_err() {
            return Some(service::stall_without_pods(object));
        }
        let sockets = self.sockets(false, work).unwrap_or_default();
        let pods = sockets.iter().map(|(peer, _)| peer.pod).filter(|pod| pod["status"].is_object());
        Some(stall::of_pods(pods).unwrap_or_default())
    }
}

impl Callee {
    /// Each Pod that a connection may end at, with the port there.
    fn sockets(&self, must_be_up: bool, work: &Work) -> Judged<Vec<(Peer<'_>, i64)>> {
        let object = &self.end.object;
        if !["TCP", "UDP", "SCTP"].iter().any(|known| known.eq_ignore_ascii_case(&self.protocol)) {
            return bad_parameter("`protocol` must be TCP, UDP or SCTP");
        }
        if !matches!(self.end.named, Named::Object) {
            let Some(port) = number(&self.port) else {
                return bad_parameter("`port` must be a number for such an end");
            };
            return Ok(self.end.peers(work)?.into_iter().map(|peer| (peer, port)).collect());
        }
        let is_service = object["kind"] == "Service";
        let port = if is_service { self.mapped_port()? } else { &self.port };
        let mut peers = if is_service {
            let pods = service::selected(object, &self.end.pods, work)?;
            pods.into_iter().map(|pod| self.end.peer(format!("Pod/{}", name(pod)), pod)).collect()
        } else {
            self.end.peers(work)?
        };
        if must_be_up {
            let heeds_readiness = is_service && object["spec"]["publishNotReadyAddresses"] != true;
            let first = peers[0].pod;
            peers.retain(|peer| if heeds_readiness { workload::is_ready(peer.pod) } else { is_running(peer.pod) });
            if peers.is_empty() {
                let cause = if first["status"].is_object() { format!(" {}", trouble(first)) } else { String::new() };
                let state = if heeds_readiness { "Ready" } else { "running" };
                return because(format!("{} has no Pod that is {state}.{cause}", title(object)));
            }
        }
        let resolve = |peer: &Peer| port_number(port, declared_ports(&peer.pod["spec"], &self.protocol));
        // A Service leaves out a Pod that has no port of that name.
        let sockets: Vec<_> = peers.into_iter().filter_map(|peer| resolve(&peer).map(|port| (peer, port))).collect();
        if sockets.is_empty() {
            return because(format!("No Pod of {} has a containerPort named {}.", title(object), plain(port)));
        }
        sockets.iter().try_for_each(|(peer, port)| self.ensure_listens(peer, *port, work))?;
        Ok(sockets)
    }

    /// The Pod's port behind the Service's.
    fn mapped_port(&self) -> Judged<&Value> {
        let service = &self.end.object;
        if service::is_headless(service) && number(&self.port).is_some() {
            return Ok(&self.port);
        }
        let is_asked =
            |port: &&Value| service::is_port(port, &self.port) && protocol(port).eq_ignore_ascii_case(&self.protocol);
        let found = items(&service["spec"]["ports"]).iter().find(is_asked);
        found.map_or_else(
            || service::lacks_port(service, &self.port, &self.protocol),
            |port| Ok(service::target_port(port)),
        )
    }

    /// The TCP ports that the lab's table says a container opens, if it says.
    fn simulated_ports(&self, container: &Value) -> Option<Vec<i64>> {
        let (_, image) = self.image_table.image(text(&container["image"]))?;
        let words: Vec<&str> = items(&container["command"]).iter().chain(items(&container["args"])).map(text).collect();
        let listens = image.running(&words).listens.filter(|_| self.protocol.eq_ignore_ascii_case("TCP"))?;
        Some(listens.keys().filter_map(|port| port.parse().ok()).collect())
    }

    fn ensure_listens(&self, peer: &Peer, port: i64, work: &Work) -> Judged {
        let spec = &peer.pod["spec"];
        work.spend(workload::running_containers(spec).count() * self.image_table.images.len())?;
        let simulated = workload::running_containers(spec).filter_map(|container| self.simulated_ports(container));
        let simulated = simulated.reduce(|all, more| [all, more].concat());
        let is_guessed = self.listens.is_null() && simulated.is_none();
        let declared = || declared_ports(spec, &self.protocol);
        let open: Vec<i64> = if self.listens.is_null() {
            simulated.unwrap_or_else(|| declared().filter_map(|port| port["containerPort"].as_i64()).collect())
        } else {
            one_or_more(&self.listens).iter().filter_map(|port| port_number(port, declared())).collect()
        };
        let is_unknown = is_guessed && workload::running_containers(spec).all(|it| items(&it["ports"]).is_empty());
        if is_unknown || open.contains(&port) {
            return Ok(());
        }
        let verb = if is_guessed { "declares" } else { "listens on" };
        because(format!(
            "The connection ends at the port {port} of {}. The {} ports that it {verb}: {}.",
            peer.title,
            self.protocol,
            listed(open.iter().map(i64::to_string))
        ))
    }
}

#[derive(Deserialize)]
pub struct Connection {
    from: End,
    to: Callee,
    namespaces: Vec<Value>,
    dns: bool,
    allowed: bool,
}

impl Connection {
    pub fn judge(&self, work: &Work) -> Judged {
        // Whether the far end is up is another check, which waits. This one need not wait to judge the policies.
        let sockets = match self.to.sockets(self.to.ready, work) {
            Err(Unmet::Because(_)) => self.to.sockets(false, work),
            found => found,
        };
        let sockets = match sockets {
            Err(Unmet::Because(_)) => {
                return because("The policies cannot be judged until the far end answers on that port.");
            }
            found => found?,
        };
        for from in &self.from.peers(work)? {
            for (to, port) in &sockets {
                work.spend(1 + declared_ports(&to.pod["spec"], &self.to.protocol).count())?;
                self.judge_packet(&Packet { from, to, port: *port, protocol: &self.to.protocol }, work)?;
            }
            if self.dns && self.allowed {
                self.ensure_dns(from, work)?;
            }
        }
        Ok(())
    }

    fn judge_packet(&self, packet: &Packet, work: &Work) -> Judged {
        let Packet { from, to, port, protocol } = packet;
        let is_itself = from.namespace == to.namespace && !name(from.pod).is_empty() && name(from.pod) == name(to.pod);
        if is_itself {
            return if self.allowed {
                Ok(())
            } else {
                because(format!("{} is itself at the far end, and can always reach itself.", from.title))
            };
        }
        let leaving = packet.ruling(Direction::Egress, &self.from.policies, &self.namespaces, work)?;
        let entering = packet.ruling(Direction::Ingress, &self.to.end.policies, &self.namespaces, work)?;
        let (caller, callee) = (with_namespace(from, to), with_namespace(to, from));
        let port = format!("the port {port}/{protocol}");
        let is_mapped = self.to.end.object["kind"] == "Service" && number(&self.to.port) != Some(packet.port);
        let note = if is_mapped { " A policy sees the Pod's port, and not the Service's." } else { "" };
        match (self.allowed, leaving, entering) {
            (true, Ruling::Denied(names), _) => because(format!(
                "No egress rule lets {caller} out to {callee} on {port}. The policies that isolate it: {}.{note}",
                listed(names)
            )),
            (true, _, Ruling::Denied(names)) => because(format!(
                "No ingress rule lets {caller} in to {callee} on {port}. The policies that isolate it: {}.{note}",
                listed(names)
            )),
            (true, ..) | (false, Ruling::Denied(_), _) | (false, _, Ruling::Denied(_)) => Ok(()),
            (false, _, Ruling::Allowed(policy)) | (false, Ruling::Allowed(policy), _) => because(format!(
                "A rule of NetworkPolicy/{policy} lets {caller} reach {callee} on {port}. Policies add up, and so do the items of a rule's list."
            )),
            (false, Ruling::Open, Ruling::Open) => because(format!(
                "No NetworkPolicy selects {callee} for ingress, or {caller} for egress, so nothing stops the connection."
            )),
        }
    }

    fn ensure_dns(&self, from: &Peer, work: &Work) -> Judged {
        let ports = json!([{ "name": "dns", "containerPort": 53, "protocol": "UDP" }]);
        let pod = json!({ "metadata": { "labels": { "k8s-app": "kube-dns" } }, "spec": { "containers": [{ "ports": ports }] } });
        let to = Peer { namespace: "kube-system", ..self.from.peer(String::new(), &pod) };
        let packet = Packet { from, to: &to, port: 53, protocol: "UDP" };
        match packet.ruling(Direction::Egress, &self.from.policies, &self.namespaces, work)? {
            Ruling::Denied(names) => because(format!(
                "No egress rule lets {} out to the cluster's DNS on the port 53/UDP, so it cannot look up a name. The policies that isolate it: {}.",
                from.title,
                listed(names)
            )),
            _ => Ok(()),
        }
    }
}

/// The namespace is named only where the two ends differ in it.
fn with_namespace(peer: &Peer, other: &Peer) -> String {
    if peer.namespace == other.namespace || peer.pod.is_null() || other.pod.is_null() {
        return peer.title.clone();
    }
    format!("{} in {}", peer.title, peer.namespace)
}
