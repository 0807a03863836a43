//! What a kubelet would by now have done with a Pod.

use serde_json::{Value, json};

use super::conditions::{self, SANDBOX};
use super::container::{Container, LISTS, Role};
use super::probes::Probes;
use super::status::{End, State, is_same, second, time};
use super::world::{Look, World, fields};
use super::{admission, image, lifecycle, runtime, volumes};
use crate::addon::events::Event;
use crate::addon::object::{condition, is_deleting, text};

const PAST_DEADLINE: &str = "Pod was active on the node longer than the specified deadline";

#[derive(Default)]
pub struct Outcome {
    /// What to merge into the Pod's status, if that must change.
    pub status: Option<Value>,
    pub events: Vec<Event>,
    /// When to look again, even if nothing has changed.
    pub wake: Option<i64>,
    /// Whether a change to another object could move it on.
    pub is_waiting: bool,
    pub is_admitted: bool,
    pub is_rejected: bool,
}

pub fn look_at(pod: &Value, world: &World, addresses: &mut impl Iterator<Item = String>) -> Outcome {
    let old = &pod["status"];
    if is_over(text(&old["phase"])) {
        return Outcome::default();
    }
    if old["startTime"].is_null()
        && !is_deleting(pod)
        && let Some((reason, message)) = admission::objection(pod, world)
    {
        return reject(world, &reason, &message);
    }
    let mut look = Look { pod, world, address: text(&old["podIP"]).to_owned(), events: Vec::new(), wake: None };
    let mut all = Container::all(&look);
    let started = second(&old["startTime"]).unwrap_or(world.now);
    let deadline = pod["spec"]["activeDeadlineSeconds"].as_i64();
    let is_late = deadline.is_some_and(|seconds| look.has_come(started.saturating_add(seconds)));
    let is_stopped = is_late || is_deleting(pod);

    // Volumes stay mounted, whatever becomes of the objects that they were made from.
    let had_sandbox = condition(pod, SANDBOX)["status"] == "True";
    let mut has_sandbox = !is_stopped && (volumes::mount(&mut look) || had_sandbox);
    if has_sandbox
        && !had_sandbox
        && let Some(warning) = runtime::sandbox_error(&look, &all)
    {
        look.events.push(warning);
        has_sandbox = false;
    }
    if look.address.is_empty() && has_sandbox {
        let shared = world.host_address().as_str().filter(|_| pod["spec"]["hostNetwork"] == true);
        look.address = shared.map(str::to_owned).or_else(|| addresses.next()).unwrap_or_default();
    }
    if has_sandbox {
        image::warn_of_missing_secrets(&mut look);
        run(&mut look, &mut all);
    }
    // The conditions of a Pod that is deleted before it has run say only that.
    let is_given_up = is_deleting(pod) && conditions::phase(&all) == "Pending";
    if is_stopped {
        stop(&mut look, &mut all);
    }
    let phase = match conditions::phase(&all) {
        phase if is_late || is_stopped && !is_over(phase) => "Failed",
        phase => phase,
    };
    if is_over(phase) {
        all.iter_mut().for_each(|container| lifecycle::stop(&mut look, container));
    }

    let told_phase = if is_given_up { "Pending" } else { phase };
    let mut status = json!({
        "phase": phase,
        "startTime": time(started),
        "observedGeneration": pod["metadata"]["generation"],
        "conditions": conditions::conditions(&look, &all, told_phase, has_sandbox && !is_over(phase)),
    });
    for (key, address) in [("podIP", look.address.as_str()), ("hostIP", text(world.host_address()))] {
        if !address.is_empty() {
            status[key] = address.into();
            status[format!("{key}s")] = json!([{ "ip": address }]);
        }
    }
    for (list, statuses, _) in LISTS {
        status[statuses] =
            all.iter().filter(|it| it.list == list).map(|it| it.status.write(it.name(), it.resources)).collect();
    }
    if is_late {
        status["reason"] = "DeadlineExceeded".into();
        status["message"] = PAST_DEADLINE.into();
        look.events.push(Event::normal("DeadlineExceeded", PAST_DEADLINE));
    }
    let is_new = fields(&status).any(|(key, value)| !is_same(value, &old[key]));
    Outcome {
        status: is_new.then_some(status),
        events: look.events,
        wake: look.wake.filter(|_| !is_over(phase)),
        is_waiting: !is_over(phase) && all.iter().any(|container| container.status.is_waiting()),
        is_admitted: !is_over(phase),
        is_rejected: false,
    }
}

fn is_over(phase: &str) -> bool {
    matches!(phase, "Succeeded" | "Failed")
}

fn reject(world: &World, reason: &str, message: &str) -> Outcome {
    let status = json!({
        "phase": "Failed",
        "reason": reason,
        "message": format!("Pod was rejected: {message}"),
        "startTime": time(world.now),
        "conditions": null,
    });
    Outcome {
        status: world.may_reject.then_some(status),
        events: vec![Event::warning(reason, message)],
        is_waiting: !world.may_reject,
        is_rejected: world.may_reject,
        ..Outcome::default()
    }
}

/// Advances each container whose turn has come, and then probes those that run.
fn run<'a>(look: &mut Look<'a>, all: &mut [Container<'a>]) {
    let mut is_next = true;
    let was_initialized = conditions::is_initialized(all);
    for index in 0..all.len() {
        if is_next || was_initialized || all[index].status.has_run() || all[index].role == Role::Ephemeral {
            lifecycle::advance(look, all, index);
        }
        is_next &= all[index].lets_next_start();
    }
    for index in 0..all.len() {
        let probes = Probes::of(look, all, &all[index]);
        let container = &mut all[index];
        if container.serves() {
            probes.warn(look, container);
            container.status.is_started = probes.is_started(look);
            container.status.is_ready = probes.is_ready(look);
            // A neighbour that started or ended after this one's turn may have changed when it is killed.
            if let Some((time, _)) = probes.kill(container) {
                look.has_come(time.max(look.world.now + 1));
            }
        }
    }
}

/// Ends every container of a Pod that is deleted or past its deadline.
fn stop(look: &mut Look, all: &mut [Container]) {
    let is_initialized = conditions::is_initialized(all);
    for container in all {
        lifecycle::stop(look, container);
        if container.status.is_waiting() && is_initialized {
            container.status.state = State::Ended(End {
                code: 137,
                reason: "ContainerStatusUnknown".to_owned(),
                message: "The container could not be located when the pod was terminated".to_owned(),
                ..End::default()
            });
        }
    }
}
