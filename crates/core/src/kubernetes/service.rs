//! A Service's type, ports, selector and endpoints.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::by_hand::StatusWrites;
use super::readiness::hindrance;
use super::selector::{has_labels, in_words};
use super::workload::{self, Workload, belongs_to, declared_ports, labelled, port_number, protocol};
use super::{Awaited, ensure_stays, name, number, or, plain, stall, text, title};
use super::{Judged, Work, asked_number, bad_parameter, because, ensure_alike, ensure_named, entries, items, listed};
use crate::check::Stall;

pub fn is_headless(service: &Value) -> bool {
    service["spec"]["clusterIP"] == "None"
}

fn selector(service: &Value) -> Judged<&Value> {
    let selector = &service["spec"]["selector"];
    if service["spec"]["type"] == "ExternalName" {
        because(format!("{} is an ExternalName, which is only a name in DNS and selects no Pod.", title(service)))
    } else if entries(selector).next().is_none() {
        because(format!("{} has no selector, so it selects no Pod.", title(service)))
    } else {
        Ok(selector)
    }
}

/// The Pods that the Service selects, of which there must be some.
pub fn selected<'a>(service: &Value, pods: &'a [Value], work: &Work) -> Judged<Vec<&'a Value>> {
    ensure_stays(service)?;
    let selector = selector(service)?;
    let found = labelled(pods, selector, work)?;
    if found.is_empty() {
        return because(format!(
            "{} selects {}, and no running Pod in its namespace has that.",
            title(service),
            in_words(selector)
        ));
    }
    Ok(found)
}

/// Whether this port of a Service is the one given by number or name.
pub fn is_port(port: &Value, wanted: &Value) -> bool {
    number(wanted).map_or_else(|| port["name"] == *wanted, |number| port["port"] == number)
}

pub fn target_port(port: &Value) -> &Value {
    or(&port["targetPort"], &port["port"])
}

pub fn lacks_port<T>(service: &Value, wanted: &Value, wanted_protocol: &str) -> Judged<T> {
    let ports = items(&service["spec"]["ports"]).iter().map(|port| {
        let named = port["name"].as_str().map(|name| format!(" ({name})")).unwrap_or_default();
        format!("{}/{}{named}", port["port"], protocol(port))
    });
    let wanted = if wanted.is_null() {
        format!("for {wanted_protocol}")
    } else {
        format!("{}/{wanted_protocol}", plain(wanted))
    };
    because(format!("Service/{} has no port {wanted}. It has {}.", name(service), listed(ports)))
}

#[derive(Deserialize)]
pub struct Type {
    service: Value,
    wanted: Option<String>,
}

impl Type {
    pub fn judge(&self) -> Judged {
        ensure_stays(&self.service)?;
        let Some(wanted) = &self.wanted else { return Ok(()) };
        let types = ["ClusterIP", "NodePort", "LoadBalancer", "ExternalName", "Headless"];
        let Some(wanted) = types.into_iter().find(|own| own.eq_ignore_ascii_case(wanted)) else {
            return bad_parameter(format!("`type` must be one of {}", types.join(", ")));
        };
        let (title, found) = (title(&self.service), self.service["spec"]["type"].as_str().unwrap_or("ClusterIP"));
        match (wanted, is_headless(&self.service)) {
            ("Headless", true) => Ok(()),
            ("Headless", false) => {
                because(format!("{title} is not headless. That takes `clusterIP: None`, when it is made."))
            }
            (_, true) => {
                because(format!("{title} is headless, and the task asks for a {wanted} Service with an address."))
            }
            _ => ensure_named(&format!("The type of {title}"), &found.into(), &wanted.into()),
        }
    }
}

#[derive(Deserialize)]
pub struct Port {
    service: Value,
    workload: Value,
    pods: Vec<Value>,
    port: Value,
    target_port: Value,
    node_port: Value,
    name: Value,
    protocol: String,
}

impl Port {
    pub fn judge(&self, work: &Work) -> Judged {
        let specs = if self.workload.is_null() {
            let pods = selector(&self.service).map_or(Ok(Vec::new()), |labels| labelled(&self.pods, labels, work))?;
            pods.into_iter().map(|pod| &pod["spec"]).collect()
        } else {
            vec![Workload::new(&self.workload)?.spec()]
        };
        let ports = items(&self.service["spec"]["ports"]).iter();
        let ports = ports.filter(|port| protocol(port).eq_ignore_ascii_case(&self.protocol));
        let ports = ports.filter(|port| self.port.is_null() || is_port(port, &self.port));
        let outcome = ports.map(|port| self.judge_port(port, &specs, work)).reduce(Result::or);
        outcome.unwrap_or_else(|| lacks_port(&self.service, &self.port, &self.protocol))
    }

    fn judge_port(&self, port: &Value, specs: &[&Value], work: &Work) -> Judged {
        let whose = format!("the port {} of {}", port["port"], title(&self.service));
        let (target, wanted) = (target_port(port), &self.target_port);
        let is_as_written = wanted.is_null() || plain(target) == plain(wanted);
        let differs = || super::differs(&format!("The targetPort of {whose}"), target, wanted);
        for spec in specs {
            work.spend(1 + declared_ports(spec, &self.protocol).count())?;
            let resolve = |port| port_number(port, declared_ports(spec, &self.protocol));
            if resolve(target).is_none() {
                return because(format!(
                    "The targetPort of {whose} is {}, and its Pods have no containerPort of that name.",
                    plain(target)
                ));
            }
            if !is_as_written && resolve(target) != resolve(wanted) {
                return differs();
            }
        }
        if !is_as_written && specs.is_empty() {
            return differs();
        }
        ensure_alike(&format!("The nodePort of {whose}"), &port["nodePort"], &self.node_port)?;
        ensure_named(&format!("The name of {whose}"), &port["name"], &self.name)
    }
}

#[derive(Deserialize)]
pub struct Selects {
    service: Value,
    workload: Value,
    pods: Vec<Value>,
    only: bool,
}

impl Selects {
    pub fn judge(&self, work: &Work) -> Judged {
        let (workload, selector) = (Workload::new(&self.workload)?, selector(&self.service)?);
        let said = format!("{} selects {}", title(&self.service), in_words(selector));
        if !has_labels(workload.labels(), selector) {
            let has = if workload.kind() == "Pod" { "" } else { "the Pod template of " };
            return because(format!(
                "{said}, and the labels of {has}{} are {}.",
                workload.title(),
                in_words(workload.labels())
            ));
        }
        let mut others = labelled(&self.pods, selector, work)?;
        others.retain(|pod| self.only && !belongs_to(pod, workload.kind(), name(&self.workload)));
        if others.is_empty() {
            return Ok(());
        }
        because(format!(
            "{said}, which also matches Pods besides those of {}: {}.",
            workload.title(),
            listed(others.into_iter().map(name))
        ))
    }
}

#[derive(Deserialize)]
pub struct Endpoints {
    service: Value,
    slices: Vec<Value>,
    pods: Vec<Value>,
    by_hand: StatusWrites,
    ready: Value,
    manual: bool,
}

/// A controller may yet make the first Pod that a Service selects.
pub fn stall_without_pods(service: &Value) -> Stall {
    if selector(service).is_ok() { Stall::uncertain() } else { Stall::default() }
}

impl Awaited for Endpoints {
    fn stall(&self, work: &Work) -> Option<Stall> {
        let Ok(pods) = selected(&self.service, &self.pods, work) else {
            return Some(stall_without_pods(&self.service));
        };
        let listed: usize = self.slices.iter().map(|slice| items(&slice["endpoints"]).len()).sum();
        // A controller may yet make those that are lacking.
        let wanted = asked_number("ready", &self.ready).ok().flatten().unwrap_or(1);
        let all_ready =
            || if listed < pods.len() || (pods.len() as i64) < wanted { Stall::uncertain() } else { Stall::default() };
        Some(stall::of_pods(pods.iter().copied()).unwrap_or_else(all_ready))
    }

    fn judge(&self, work: &Work) -> Judged {
        let (service, wanted) = (&self.service, asked_number("ready", &self.ready)?);
        ensure_stays(service)?;
        let has_selector = selector(service).is_ok();
        // The slices may lag behind, and `publishNotReadyAddresses` makes them call every Pod ready.
        let mut up = selector(service).map_or(Ok(Vec::new()), |labels| labelled(&self.pods, labels, work))?;
        up.retain(|pod| workload::is_ready(pod));
        self.by_hand.ensure_none_of(up.iter().copied())?;
        let up: HashSet<&str> = up.into_iter().map(name).collect();
        let is_counted = |slice: &&Value| {
            let manager = &slice["metadata"]["labels"]["endpointslice.kubernetes.io/managed-by"];
            // Pods that lack a named targetPort are listed in a slice with no port.
            let has_port = !items(&slice["ports"]).is_empty() || items(&service["spec"]["ports"]).is_empty();
            has_port && (!has_selector || manager == "endpointslice-controller.k8s.io")
        };
        let endpoints = self.slices.iter().filter(is_counted).flat_map(|slice| items(&slice["endpoints"]));
        let ready = endpoints.filter(|endpoint| endpoint["conditions"]["ready"] != false);
        // A Pod with two addresses is in two slices.
        let ready: HashSet<&str> =
            ready.map(|endpoint| text(or(&endpoint["targetRef"]["name"], &endpoint["addresses"][0]))).collect();
        let found = ready.iter().filter(|own| up.contains(*own) || self.manual && !has_selector).count() as i64;
        if wanted.map_or(found > 0, |wanted| found == wanted) {
            return Ok(());
        }
        let mut cause = String::new();
        if found < wanted.unwrap_or(1) && (has_selector || !self.manual) {
            let pods = selected(service, &self.pods, work)?;
            cause = hindrance(&Value::Null, pods.iter().copied());
            for port in
                items(&service["spec"]["ports"]).iter().filter(|_| pods.iter().all(|pod| workload::is_ready(pod)))
            {
                let declared = declared_ports(&pods[0]["spec"], protocol(port));
                work.read(&pods[0]["spec"])?;
                if port_number(target_port(port), declared).is_none() {
                    cause = format!(" Its Pods have no containerPort named {}.", plain(target_port(port)));
                }
            }
        }
        let asked = wanted.map(|wanted| format!(", and the task asks for {wanted}")).unwrap_or_default();
        let plural = if found == 1 { "" } else { "s" };
        because(format!("{} has {found} ready endpoint{plural}{asked}.{cause}", title(service)))
    }
}
