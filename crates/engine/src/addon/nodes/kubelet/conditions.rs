//! A Pod's phase and conditions, from its containers.

use serde_json::{Value, json};

use super::admission;
use super::container::{Container, Role};
use super::status::time;
use super::world::Look;
use crate::addon::object::{condition, items, text};

pub const SANDBOX: &str = "PodReadyToStartContainers";
const RESIZE: &str = "PodResizePending";

/// Whether a condition holds, with its reason and message.
type Verdict = (bool, &'static str, String);

const HOLDS: Verdict = (true, "", String::new());

/// Whether the init containers are done with. A sidecar that restarts later does not undo that.
pub fn is_initialized(all: &[Container]) -> bool {
    all.iter().all(Container::lets_next_start) || all.iter().any(|it| it.role == Role::Main && it.status.has_run())
}

pub fn phase(all: &[Container]) -> &'static str {
    let with_role = |role| all.iter().filter(move |it| it.role == role).map(|it| &it.status);
    if with_role(Role::Init).any(|status| status.code().is_some_and(|code| code != 0)) {
        "Failed"
    } else if !with_role(Role::Main).all(|status| status.has_run()) {
        "Pending"
    } else if with_role(Role::Main).any(|status| status.code().is_none()) {
        "Running"
    } else if with_role(Role::Main).all(|status| status.code() == Some(0)) {
        "Succeeded"
    } else {
        "Failed"
    }
}

/// The kubelet's own conditions, then those that others have set.
pub fn conditions(look: &Look, all: &[Container], phase: &str, has_sandbox: bool) -> Value {
    let initialized = match phase {
        "Succeeded" => (true, "PodCompleted", String::new()),
        _ if is_initialized(all) => HOLDS,
        _ => lacking("ContainersNotInitialized", "incomplete", all.iter().filter(|it| !it.lets_next_start())),
    };
    let containers = match phase {
        "Succeeded" => (false, "PodCompleted", String::new()),
        "Failed" => (false, "PodFailed", String::new()),
        _ => lacking("ContainersNotReady", "unready", all.iter().filter(|it| it.serves() && !it.status.is_ready)),
    };
    let own = [
        (SANDBOX, (has_sandbox, "", String::new())),
        ("Initialized", initialized),
        ("Ready", if containers.0 { gates(look.pod) } else { containers.clone() }),
        ("ContainersReady", containers),
        ("PodScheduled", HOLDS),
    ];
    let resize = admission::resize_objection(look).map(|why| (RESIZE, (true, "Infeasible", why)));
    let others = items(&look.pod["status"]["conditions"]).iter();
    let others = others.filter(|found| found["type"] != RESIZE && own.iter().all(|(kind, _)| found["type"] != *kind));
    resize.iter().chain(&own).map(|(kind, verdict)| written(look, kind, verdict)).chain(others.cloned()).collect()
}

fn lacking<'a>(reason: &'static str, what: &str, containers: impl Iterator<Item = &'a Container<'a>>) -> Verdict {
    let names: Vec<_> = containers.map(Container::name).collect();
    if names.is_empty() {
        HOLDS
    } else {
        (false, reason, format!("containers with {what} status: [{}]", names.join(" ")))
    }
}

fn gates(pod: &Value) -> Verdict {
    let closed = items(&pod["spec"]["readinessGates"]).iter().filter_map(|gate| {
        let kind = text(&gate["conditionType"]);
        match condition(pod, kind)["status"].as_str() {
            Some("True") => None,
            Some(other) => Some(format!("the status of pod readiness gate {kind:?} is not \"True\", but {other}")),
            None => Some(format!("corresponding condition of pod readiness gate {kind:?} does not exist.")),
        }
    });
    let closed: Vec<_> = closed.collect();
    if closed.is_empty() { HOLDS } else { (false, "ReadinessGatesNotReady", closed.join(", ")) }
}

fn written(look: &Look, kind: &str, (holds, reason, message): &Verdict) -> Value {
    let old = condition(look.pod, kind);
    let status = if *holds { "True" } else { "False" };
    let since = if old["status"] == status { old["lastTransitionTime"].clone() } else { time(look.world.now).into() };
    json!({ "type": kind, "status": status, "lastTransitionTime": since, "reason": reason, "message": message })
}
