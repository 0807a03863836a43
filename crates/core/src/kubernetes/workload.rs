//! What Pods, and the objects that make them, have in common.

use serde_json::Value;

use super::{
    Judged, Unmet, Work, bad_parameter, because, condition, items, listed, name, number, selector, text, title,
};

#[derive(Clone, Copy)]
pub struct Workload<'a> {
    pub object: &'a Value,
    /// With `metadata` and `spec`. A Pod is its own.
    pub template: &'a Value,
}

impl<'a> Workload<'a> {
    pub fn new(object: &'a Value) -> Judged<Self> {
        let template = match text(&object["kind"]) {
            "Pod" => object,
            "CronJob" => &object["spec"]["jobTemplate"]["spec"]["template"],
            "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "Job" => &object["spec"]["template"],
            _ => return bad_parameter("a workload is written as Kind/name, such as Deployment/web or Pod/client"),
        };
        super::ensure_stays(object)?;
        Ok(Self { object, template })
    }

    pub fn kind(self) -> &'a str {
        text(&self.object["kind"])
    }

    pub fn title(self) -> String {
        title(self.object)
    }

    pub fn spec(self) -> &'a Value {
        &self.template["spec"]
    }

    pub fn labels(self) -> &'a Value {
        &self.template["metadata"]["labels"]
    }

    /// Its Pods among these, but for those that are being deleted.
    pub fn pods(self, pods: &'a [Value]) -> impl Iterator<Item = &'a Value> {
        pods_of(self.kind(), name(self.object), pods)
    }

    /// How a sentence names one of its containers.
    pub fn naming(self, container: &Value) -> String {
        if all_containers(self.spec()).nth(1).is_none() {
            return self.title();
        }
        format!("the container {} of {}", text(&container["name"]), self.title())
    }

    /// The container of that name, or else `default`.
    pub fn choose(self, name: Option<&str>, default: impl Iterator<Item = &'a Value>) -> Judged<Vec<&'a Value>> {
        let Some(name) = name else { return Ok(default.collect()) };
        let Some(found) = all_containers(self.spec()).find(|container| container["name"] == name) else {
            let names = listed(all_containers(self.spec()).map(|container| text(&container["name"])));
            return because(format!("{} has no container {name}. It has {names}.", self.title()));
        };
        Ok(vec![found])
    }

    /// Passes if the named container does, or else any that keeps running. The reason given is that of one that `is_close`.
    pub fn in_some_container(
        self,
        name: Option<&str>,
        is_close: impl Fn(&Value) -> bool,
        judge: impl Fn(&'a Value) -> Judged,
    ) -> Judged {
        let mut containers = self.choose(name, running_containers(self.spec()))?;
        containers.sort_by_cached_key(|container| !is_close(container));
        let mut first = None;
        for container in containers {
            match judge(container) {
                Err(Unmet::Because(why)) => drop(first.get_or_insert(why)),
                other => return other,
            }
        }
        because(first.unwrap_or_else(|| format!("{} has no container.", self.title())))
    }
}

pub fn all_containers(spec: &Value) -> impl Iterator<Item = &Value> {
    items(&spec["containers"]).iter().chain(items(&spec["initContainers"]))
}

/// The ordinary containers, and the sidecars among the init containers.
pub fn running_containers(spec: &Value) -> impl Iterator<Item = &Value> {
    let sidecars = items(&spec["initContainers"]).iter().filter(|container| container["restartPolicy"] == "Always");
    items(&spec["containers"]).iter().chain(sidecars)
}

pub fn pods_of<'a>(kind: &'a str, name: &'a str, pods: &'a [Value]) -> impl Iterator<Item = &'a Value> {
    pods.iter().filter(move |pod| !is_leaving(pod) && belongs_to(pod, kind, name))
}

/// A Deployment and a CronJob own Pods through objects that they name after themselves.
pub fn belongs_to(pod: &Value, kind: &str, owner_name: &str) -> bool {
    let owner = items(&pod["metadata"]["ownerReferences"]).iter().find(|owner| owner["controller"] == true);
    let owner = owner.unwrap_or(&Value::Null);
    let (stem, suffix) = text(&owner["name"]).rsplit_once('-').unwrap_or_default();
    match kind {
        "Pod" => name(pod) == owner_name,
        "Deployment" => {
            owner["kind"] == "ReplicaSet"
                && stem == owner_name
                && pod["metadata"]["labels"]["pod-template-hash"] == suffix
        }
        "CronJob" => owner["kind"] == "Job" && stem == owner_name && suffix.parse::<u64>().is_ok(),
        _ => owner["kind"] == kind && owner["name"] == owner_name,
    }
}

pub fn container_statuses(pod: &Value) -> impl Iterator<Item = &Value> {
    items(&pod["status"]["initContainerStatuses"]).iter().chain(items(&pod["status"]["containerStatuses"]))
}

pub fn is_leaving(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

pub fn is_live(pod: &Value) -> bool {
    !is_leaving(pod) && !["Succeeded", "Failed"].contains(&text(&pod["status"]["phase"]))
}

pub fn is_ready(pod: &Value) -> bool {
    is_live(pod)
        && condition(&pod["status"]["conditions"], "Ready")["status"] == "True"
        && items(&pod["status"]["containerStatuses"]).iter().all(|container| container["ready"] == true)
}

/// The Pods among these that have all of `labels`, and have not ended.
pub fn labelled<'a>(pods: &'a [Value], labels: &Value, work: &Work) -> Judged<Vec<&'a Value>> {
    pods.iter().try_for_each(|_| work.read(labels))?;
    Ok(pods.iter().filter(|pod| is_live(pod) && selector::has_labels(&pod["metadata"]["labels"], labels)).collect())
}

pub fn protocol(port: &Value) -> &str {
    port["protocol"].as_str().unwrap_or("TCP")
}

pub fn declared_ports<'a>(spec: &'a Value, wanted: &'a str) -> impl Iterator<Item = &'a Value> {
    let ports = running_containers(spec).flat_map(|container| items(&container["ports"]));
    ports.filter(move |port| protocol(port).eq_ignore_ascii_case(wanted))
}

/// A port's number, where it may be given by the name of one of `declared`.
pub fn port_number<'a>(port: &Value, mut declared: impl Iterator<Item = &'a Value>) -> Option<i64> {
    number(port).or_else(|| declared.find(|own| port.is_string() && own["name"] == *port)?["containerPort"].as_i64())
}

/// Whether the Pod's named container has the image, or else any of its containers.
pub fn has_image(spec: &Value, container: Option<&str>, image: &str) -> bool {
    images(spec, container).any(|own| full_image(own) == full_image(image))
}

pub fn images<'a>(spec: &'a Value, container: Option<&'a str>) -> impl Iterator<Item = &'a str> {
    let named = all_containers(spec).filter(move |own| container.is_some_and(|name| own["name"] == name));
    let unnamed = running_containers(spec).filter(move |_| container.is_none());
    named.chain(unnamed).map(|own| text(&own["image"]))
}

/// With the tag that a runtime assumes, and without the registry that it assumes.
pub fn full_image(image: &str) -> String {
    let image = ["docker.io/", "index.docker.io/"].iter().find_map(|host| image.strip_prefix(host)).unwrap_or(image);
    let image = image.strip_prefix("library/").unwrap_or(image);
    let is_pinned = image.rsplit('/').next().is_some_and(|last| last.contains([':', '@']));
    if is_pinned { image.to_owned() } else { format!("{image}:latest") }
}

/// For a sentence that starts with [`Workload::naming`], which may be in lower case.
pub fn capital(sentence: &str) -> String {
    let mut letters = sentence.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
