//! Whether a failure is work in progress, which gives nothing here, or a [`Stall`].

use jiff::Timestamp;
use serde_json::Value;

use super::workload::{all_containers, container_statuses, is_live, is_ready};
use super::{condition, count, text};
use crate::check::Stall;
use crate::lab::Source;

/// The controller that binds claims looks at a new volume or class only every 15 s.
pub fn of_claim() -> Stall {
    Stall::noticed_late(&["persistentvolumes", "storageclasses"])
}

/// For a check that lacks some of this evidence. A StatefulSet makes its Pods and claims one at a time.
pub fn stall_without(reads: &[Source]) -> Stall {
    let has_ordinal = |name: &str| name.rsplit_once('-').is_some_and(|(_, last)| last.parse::<u32>().is_ok());
    let may_come = |source: &Source| {
        matches!(source, Source::Object(object) if ["Pod", "PersistentVolumeClaim"].contains(&object.kind.as_str())
            && object.name.as_deref().is_some_and(has_ordinal))
    };
    if reads.iter().any(may_come) { Stall::uncertain() } else { Stall::default() }
}

/// For a Deployment, a StatefulSet, a DaemonSet or a ReplicaSet that wants Pods, and has not got them all Ready.
pub fn of_controller<'a>(generation: &Value, status: &Value, pods: impl Iterator<Item = &'a Value>) -> Option<Stall> {
    let field = |name: &str| count(&status[name]);
    let awaits_min_ready_seconds =
        field("readyReplicas") > field("availableReplicas") || field("numberReady") > field("numberAvailable");
    if field("observedGeneration") < count(generation) || awaits_min_ready_seconds {
        return None;
    }
    let refusal = condition(&status["conditions"], "ReplicaFailure");
    let lacks_account = text(&refusal["message"]).contains("serviceaccount");
    let of_refusal = (refusal["status"] == "True")
        .then(|| if lacks_account { Stall::noticed_late(&["serviceaccounts"]) } else { Stall::uncertain() });
    // An old ReplicaSet's refusal stays until the new one's Pods are available.
    Some(of_pods(pods).into_iter().chain(of_refusal).reduce(Stall::and).unwrap_or_else(Stall::uncertain))
}

/// For those of the Pods that have yet to become Ready, if there are any.
pub fn of_pods<'a>(pods: impl Iterator<Item = &'a Value>) -> Option<Stall> {
    pods.filter(|pod| is_live(pod) && !is_ready(pod)).map(of_pod).reduce(Stall::and)
}

fn of_pod(pod: &Value) -> Stall {
    let status = &pod["status"];
    let scheduled = condition(&status["conditions"], "PodScheduled");
    if scheduled["status"] == "False" {
        let said = text(&scheduled["message"]);
        return if said.contains("unbound") && said.contains("Claim") { of_claim() } else { Stall::default() };
    }
    let stalls =
        container_statuses(pod).map(|own| Stall { starting_from: starting_from(pod, own), ..Stall::default() });
    stalls.reduce(Stall::and).unwrap_or_else(Stall::uncertain)
}

/// When a running container that is not ready has had the time that its probes give it.
fn starting_from(pod: &Value, status: &Value) -> Option<i64> {
    let started = status["state"]["running"]["startedAt"].as_str()?.parse::<Timestamp>().ok()?;
    let last = &status["lastState"]["terminated"];
    let was_killed_by_probe =
        last["exitCode"] == 137 && last["reason"] == "Error" && count(&pod["metadata"]["generation"]) <= 1;
    if status["ready"] == true || was_killed_by_probe {
        return None;
    }
    let spec = all_containers(&pod["spec"]).find(|spec| spec["name"] == status["name"])?;
    let seconds = |probe: &Value, tries: &str| {
        count(&probe["periodSeconds"])
            .saturating_mul(count(&probe[tries]))
            .saturating_add(count(&probe["initialDelaySeconds"]))
    };
    let startup = seconds(&spec["startupProbe"], "failureThreshold");
    Some(
        started
            .as_second()
            .saturating_add(startup)
            .saturating_add(seconds(&spec["readinessProbe"], "successThreshold")),
    )
}
