//! Whether a workload is up, and what its Pods' status says if it is not.

use serde::Deserialize;
use serde_json::Value;

use super::by_hand::StatusWrites;
use super::workload::{self, Workload, all_containers, full_image};
use super::{Awaited, Judged, Work, asked_number, bad_parameter, because, condition, count, items, name, stall, text};
use crate::check::Stall;
use crate::text::shorten;

#[derive(Deserialize)]
pub struct Ready {
    workload: Value,
    pods: Vec<Value>,
    by_hand: StatusWrites,
    replicas: Value,
    at_least: Value,
}

/// How far a controller has come with its Pods.
pub struct Progress {
    pub wanted: i64,
    /// Those that are certainly both up to date and Ready.
    pub ready: i64,
    pub old: i64,
}

impl Progress {
    pub fn of(kind: &str, replicas: &Value, status: &Value) -> Self {
        let field = |name: &str| count(&status[name]);
        let wanted = if kind == "DaemonSet" { field("desiredNumberScheduled") } else { replicas.as_i64().unwrap_or(1) };
        let (all, updated, ready) = match kind {
            "DaemonSet" => (field("currentNumberScheduled"), field("updatedNumberScheduled"), field("numberReady")),
            "ReplicaSet" => (field("replicas"), field("replicas"), field("readyReplicas")),
            _ => (field("replicas"), field("updatedReplicas"), field("readyReplicas")),
        };
        let old = all.saturating_sub(updated).max(0);
        Self { wanted, ready: ready.saturating_sub(old).max(0), old }
    }

    pub fn is_complete(&self) -> bool {
        self.wanted > 0 && self.ready == self.wanted && self.old == 0
    }

    pub fn in_words(&self, title: &str) -> String {
        match self {
            Self { wanted: 0, .. } if title.starts_with("DaemonSet") => {
                format!("No node fits {title}, so it has no Pod.")
            }
            Self { wanted: 0, .. } => format!("{title} is scaled to 0, so it has no Pod."),
            Self { wanted, ready, old: 0 } => format!("{title} has {ready} of {wanted} Pods Ready."),
            Self { old, .. } => {
                format!("{title} has not finished its rollout, with {old} of its Pods still from an older template.")
            }
        }
    }
}

impl Awaited for Ready {
    fn judge(&self, work: &Work) -> Judged {
        let workload = Workload::new(&self.workload)?;
        let (title, status) = (workload.title(), &self.workload["status"]);
        let replicas = asked_number("replicas", &self.replicas)?;
        let at_least = asked_number("at_least", &self.at_least)?;
        self.by_hand.ensure_none_of(workload.pods(&self.pods))?;
        match workload.kind() {
            "Job" | "CronJob" => return bad_parameter("a Job is never ready, so use the check `job`"),
            "Pod" if replicas.max(at_least) > Some(1) => return bad_parameter("a Pod has no replicas"),
            "Pod" => return pod_is_ready(&self.workload),
            _ => {}
        }
        if count(&status["observedGeneration"]) < count(&self.workload["metadata"]["generation"]) {
            return because(format!("The controller has not yet acted on the last change to {title}."));
        }
        let mut progress = Progress::of(workload.kind(), &self.workload["spec"]["replicas"], status);
        let asked = progress.wanted;
        if let Some(wanted) = replicas.filter(|wanted| *wanted != asked) {
            return because(format!(
                "The number of Pods that {title} wants is {asked}, and the task asks for {wanted}."
            ));
        }
        if let Some(least) = at_least.filter(|least| *least > asked) {
            return because(format!(
                "The number of Pods that {title} wants is {asked}, and the task asks for at least {least}."
            ));
        }
        let stale = if progress.old == 0 { self.with_other_images(workload, work)? } else { 0 };
        progress.ready -= stale;
        if at_least.map_or_else(|| progress.is_complete(), |least| progress.ready >= least.max(1)) {
            return Ok(());
        }
        if stale > 0 {
            return because(if workload.kind() == "ReplicaSet" {
                format!("{title} has Pods with an older image. A ReplicaSet replaces only Pods that are deleted.")
            } else {
                format!(
                    "{title} has a Pod whose image is not that of its template. A change to one Pod is lost with that Pod."
                )
            });
        }
        let cause = rollout_hindrance(&self.workload["spec"]["paused"], status, workload.pods(&self.pods));
        because(progress.in_words(&title) + &cause)
    }

    fn stall(&self, _: &Work) -> Option<Stall> {
        let Ok(workload) = Workload::new(&self.workload) else { return Some(Stall::default()) };
        let (spec, status) = (&self.workload["spec"], &self.workload["status"]);
        let generation = &self.workload["metadata"]["generation"];
        if workload.kind() == "Pod" {
            return Some(stall::of_pods([&self.workload].into_iter()).unwrap_or_default());
        }
        let progress = Progress::of(workload.kind(), &spec["replicas"], status);
        let found = stall::of_controller(generation, status, workload.pods(&self.pods))?;
        let has_no_more_to_do = progress.wanted == 0 || progress.is_complete() || spec["paused"] == true;
        Some(if has_no_more_to_do && found == Stall::uncertain() { Stall::default() } else { found })
    }
}

impl Ready {
    /// A status does not show a Pod that was changed in place, nor a ReplicaSet's older Pods.
    fn with_other_images(&self, workload: Workload, work: &Work) -> Judged<i64> {
        let mut stale = 0;
        for pod in workload.pods(&self.pods).filter(|pod| workload::is_ready(pod)) {
            let image = |container: &Value| full_image(text(&container["image"]));
            let has = |wanted: &Value| {
                all_containers(&pod["spec"]).any(|own| own["name"] == wanted["name"] && image(own) == image(wanted))
            };
            work.spend(all_containers(&pod["spec"]).count() * all_containers(workload.spec()).count())?;
            stale += i64::from(!all_containers(workload.spec()).all(has));
        }
        Ok(stale)
    }
}

fn pod_is_ready(pod: &Value) -> Judged {
    let seen = pod["status"]["observedGeneration"].as_i64();
    if !workload::is_ready(pod) {
        because(trouble(pod))
    } else if seen.is_some_and(|seen| seen < count(&pod["metadata"]["generation"])) {
        because(format!("The kubelet has not yet acted on the last change to Pod/{}.", name(pod)))
    } else {
        Ok(())
    }
}

/// Like [`hindrance`], for a workload that may be paused.
pub fn rollout_hindrance<'a>(paused: &Value, status: &Value, pods: impl Iterator<Item = &'a Value>) -> String {
    if paused == true { " It is paused.".to_owned() } else { hindrance(status, pods) }
}

/// What holds up a controller with this status and these Pods, after a space, or nothing.
pub fn hindrance<'a>(status: &Value, pods: impl Iterator<Item = &'a Value>) -> String {
    let troubled = pods.filter(|pod| !workload::is_ready(pod) && pod["status"]["phase"] != "Succeeded");
    let newest = troubled.max_by_key(|pod| text(&pod["metadata"]["creationTimestamp"]));
    let refusal = condition(&status["conditions"], "ReplicaFailure");
    // A Pod that was made since shows that the refusal is an old ReplicaSet's.
    let is_stale =
        newest.is_some_and(|pod| text(&pod["metadata"]["creationTimestamp"]) > text(&refusal["lastTransitionTime"]));
    if refusal["status"] == "True" && !is_stale {
        return format!(
            " It cannot make its Pods{}. Once that is mended, its next try may be minutes away, unless you run `kubectl rollout restart`.",
            explained(refusal)
        );
    }
    let Some(pod) = newest else { return String::new() };
    let is_left_behind = status["updateRevision"].is_string()
        && pod["metadata"]["labels"]["controller-revision-hash"] != status["updateRevision"];
    let note = if is_left_behind { " A StatefulSet waits for ever for such a Pod, so delete it." } else { "" };
    format!(" {}{note}", trouble(pod))
}

/// A sentence on why a Pod is not Ready.
pub fn trouble(pod: &Value) -> String {
    let (status, pod_name) = (&pod["status"], name(pod));
    let scheduled = condition(&status["conditions"], "PodScheduled");
    if scheduled["status"] == "False" {
        return format!("Pod/{pod_name} has no node{}.", explained(scheduled));
    }
    if pod["spec"]["nodeName"].is_null() {
        return format!("Pod/{pod_name} has not been given a node.");
    }
    if status["phase"] == "Succeeded" {
        return format!("Pod/{pod_name} has run to its end.");
    }
    if status["phase"] == "Failed" && status["reason"].is_string() {
        return format!("Pod/{pod_name} has failed{}.", explained(status));
    }
    let inits = items(&status["initContainerStatuses"]).iter();
    let inits =
        inits.filter(|container| container["state"]["terminated"]["exitCode"] != 0).map(|it| ("init container", it));
    let mut containers = inits.chain(items(&status["containerStatuses"]).iter().map(|it| ("container", it)));
    let Some((sort, container)) = containers.find(|(_, container)| container["ready"] != true) else {
        let ready = condition(&status["conditions"], "Ready");
        return format!(
            "Pod/{pod_name} is {} and not Ready{}.",
            status["phase"].as_str().unwrap_or("new"),
            explained(ready)
        );
    };
    let exit = |ended: &Value| format!("exited with code {}{}", count(&ended["exitCode"]), explained(ended));
    let (state, last) = (&container["state"], &container["lastState"]["terminated"]);
    let said = if state["terminated"].is_object() {
        format!("has {}", exit(&state["terminated"]))
    } else if state["waiting"]["reason"] == "CrashLoopBackOff" && last.is_object() {
        format!("is in CrashLoopBackOff, and last {}", exit(last))
    } else if state["waiting"].is_object() {
        format!("is waiting{}", explained(&state["waiting"]))
    } else if last.is_object() {
        format!("is not ready, and has been restarted: it last {}", exit(last))
    } else if sort == "container" {
        "is running, and has not passed its startup or readiness probe".to_owned()
    } else {
        "is still running".to_owned()
    };
    format!("In Pod/{pod_name}, the {sort} {} {said}.", text(&container["name"]))
}

/// The `reason` and `message` of a condition or a state, in brackets after a space.
pub fn explained(state: &Value) -> String {
    let parts = [&state["reason"], &state["message"]].map(|part| text(part).trim().trim_end_matches('.'));
    let said = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
    if said.is_empty() { said } else { format!(" ({})", shorten(&said, 300)) }
}
