//! A container's life: waiting, running, ending, and backing off before it runs again.

use super::container::{Container, Role, seconds};
use super::probes::Probes;
use super::run_id::{Fault, RunId};
use super::status::{End, State};
use super::world::Look;
use super::{env, image, logs, runtime, volumes};
use crate::addon::events::Event;
use crate::addon::object::{text, uid};

/// Every restart is a write that the history keeps, so after this many in a row a container waits for a change.
pub const MAX_CRASHES: usize = 12;
const FIRST_BACK_OFF: i64 = 10;
const MAX_BACK_OFF: i64 = 300;
/// A run that lasts longer than this starts the back-off afresh.
const SOUND_RUN: i64 = 600;
/// The exit code after SIGKILL. Whether a program would heed SIGTERM is not known.
const KILLED: i64 = 137;
const OOM_KILLED: &str = "OOMKilled";
pub const START_ERROR: &str = "StartError";

/// Brings one of `all` the Pod's containers up to the present.
pub fn advance<'a>(look: &mut Look<'a>, all: &mut [Container<'a>], index: usize) {
    // A first crash is followed at once by a second run. Any later one has a back-off, which ends this.
    for _ in 0..4 {
        if all[index].status.is_waiting() {
            let taken = taken_port(all, index);
            start(look, &mut all[index], taken);
        }
        let probes = Probes::of(look, all, &all[index]);
        let container = &mut all[index];
        let is_replaced = container.spec["image"] != container.status.image;
        let Some(end) = end_of_run(look, container, &probes) else {
            container.status.is_started = probes.is_started(look);
            return;
        };
        let runs_again = is_replaced || restarts_after(look, container.role, end.code);
        finish(container, end.clone());
        if !runs_again {
            return;
        }
        container.status.last = Some(end);
        container.status.state = State::waiting("CrashLoopBackOff", "");
    }
}

/// Ends a container for good, as when its Pod is deleted.
pub fn stop(look: &mut Look, container: &mut Container) {
    if container.status.running_since().is_some() {
        container.tell(look, Event::normal("Killing", format!("Stopping container {}", container.name())));
        finish(container, ended(look, container, KILLED, look.world.now));
    } else if container.status.is_waiting()
        && let Some(last) = container.status.last.take()
    {
        finish(container, last);
    }
}

fn finish(container: &mut Container, end: End) {
    container.status.is_ready = container.role == Role::Init && end.code == 0;
    container.status.is_started = false;
    container.status.state = State::Ended(end);
}

fn restarts_after(look: &Look, role: Role, code: i64) -> bool {
    match (role, text(&look.pod["spec"]["restartPolicy"])) {
        (Role::Sidecar, _) => true,
        (Role::Ephemeral, _) | (_, "Never") => false,
        (Role::Init, _) | (_, "OnFailure") => code != 0,
        (Role::Main, _) => true,
    }
}

/// A Pod's containers share their ports, so only the first to open one has it.
fn taken_port(all: &[Container], index: usize) -> Option<Fault> {
    let running = all.iter().filter(|other| other.status.running_since().is_some());
    let mut open = running.flat_map(Container::fixed_ports);
    open.find(|port| all[index].fixed_ports().any(|own| own == *port))?.parse().ok().map(Fault::PortTaken)
}

/// Starts a waiting container, or says why it goes on waiting.
fn start<'a>(look: &mut Look<'a>, container: &mut Container<'a>, taken_port: Option<Fault>) {
    let variables = env::resolve(look, container);
    let fault = variables.as_ref().map(|variables| fault(look, container, variables).or(taken_port));
    let started = back_off(look, container, fault.ok()).and_then(|crashes| {
        image::pull(look, container)?;
        let fault = fault.map_err(String::clone).and_then(|fault| image::ensure_user(look, container).map(|()| fault));
        let fault = fault.map_err(|why| refuse(look, container, "CreateContainerConfigError", why))?;
        if let Some(why) = runtime::create_error(look, container) {
            return Err(refuse(look, container, "CreateContainerError", why));
        }
        Ok(RunId { image: container.image.map(|(index, _)| index), fault, crashes })
    });
    let run = match started {
        Ok(run) => run,
        Err(waiting) => return container.status.state = waiting,
    };
    let (name, image) = (container.name(), text(&container.spec["image"]));
    container.tell(look, Event::normal("Pulled", format!("Container image {image:?} already present on machine")));
    container.tell(look, Event::normal("Created", format!("Created container: {name}")));
    if runtime::start_error(look, container).is_none() {
        container.tell(look, Event::normal("Started", format!("Started container {name}")));
    }
    let status = &mut container.status;
    status.restarts += i64::from(status.last.is_some());
    status.id = run.write(&format!("{}/{name}/{}", uid(look.pod), status.restarts));
    status.image = image.to_owned();
    status.state = State::Running { since: look.world.now };
}

fn refuse(look: &mut Look, container: &Container, reason: &str, why: String) -> State {
    container.tell(look, Event::warning("Failed", format!("Error: {why}")));
    State::waiting(reason, why)
}

fn fault<'a>(look: &Look<'a>, container: &Container, variables: &env::Variables) -> Option<Fault> {
    let is_missing = |path: &String| !volumes::supplies(look, container, variables, path);
    let of_variables = container.does.needs_env.as_ref().and_then(|needed| env::fault(needed, variables));
    of_variables.or_else(|| container.does.needs_files.iter().flatten().position(is_missing).map(Fault::MissingFile))
}

/// The crashes in a row that a new run would follow, or else the state in which the container waits to have one.
/// `fault` is what that run would meet, if it can be made at all.
fn back_off<'a>(look: &mut Look<'a>, container: &Container<'a>, fault: Option<Option<Fault>>) -> Result<usize, State> {
    let Some(last) = &container.status.last else { return Ok(0) };
    let run = RunId::read(&last.id);
    let finished = last.finished.unwrap_or(0);
    // A real kubelet would find these out only at its next try, up to five minutes away.
    let is_mended = container.spec["image"] != container.status.image
        || run.fault.is_some() && fault.is_some_and(|fault| fault != run.fault)
        || last.reason == OOM_KILLED && !container.is_out_of_memory()
        || last.reason == START_ERROR && runtime::start_error(look, container).is_none();
    if is_mended {
        return Ok(0);
    }
    if run.crashes == 0 || last.reason != START_ERROR && finished - last.started.unwrap_or(finished) > SOUND_RUN {
        return Ok(1);
    }
    let delay = (FIRST_BACK_OFF << (run.crashes - 1).min(MAX_CRASHES)).min(MAX_BACK_OFF);
    let is_held = run.crashes >= MAX_CRASHES || container.exceeds_limit(container.load);
    if !is_held && look.has_come(finished + delay) {
        return Ok(run.crashes + 1);
    }
    let (name, pod) = (container.name(), look.title());
    container
        .tell(look, Event::warning("BackOff", format!("Back-off restarting failed container {name} in pod {pod}")));
    if last.reason == START_ERROR && !look.has_come(finished + 2) {
        return Err(State::waiting("RunContainerError", &last.message));
    }
    let delay = if delay < 60 { format!("{delay}s") } else { format!("{}m{}s", delay / 60, delay % 60) };
    Err(State::waiting("CrashLoopBackOff", format!("back-off {delay} restarting failed container={name} pod={pod}")))
}

/// How a running container has ended by now, if it has.
fn end_of_run<'a>(look: &mut Look<'a>, container: &Container<'a>, probes: &Probes) -> Option<End> {
    let (since, now) = (container.status.running_since()?, look.world.now);
    if container.spec["image"] != container.status.image {
        let message = format!("Container {} definition changed, will be restarted", container.name());
        container.tell(look, Event::normal("Killing", message));
        return Some(ended(look, container, KILLED, now));
    }
    // What keeps a container from starting does nothing to one that has started.
    let is_starting = since == now;
    if is_starting && let Some(message) = runtime::start_error(look, container) {
        container.tell(look, Event::warning("Failed", format!("Error: {message}")));
        return Some(End {
            reason: START_ERROR.to_owned(),
            message,
            started: Some(0),
            ..ended(look, container, 128, now)
        });
    }
    if RunId::read(&container.status.id).fault.is_some() {
        return Some(ended(look, container, 1, now));
    }
    if container.is_out_of_memory() {
        return Some(End { reason: OOM_KILLED.to_owned(), ..ended(look, container, KILLED, now) });
    }
    if is_starting && probes.fails_hook {
        container.tell(look, Event::warning("FailedPostStartHook", "PostStartHook failed"));
        container.tell(look, Event::normal("Killing", "FailedPostStartHook"));
        return Some(ended(look, container, KILLED, now));
    }
    let exit = container.exit_code().map(|code| (since + seconds(container.does.after), code, Vec::new()));
    let kill = probes.kill(container).map(|(time, events)| (time, KILLED, events.to_vec()));
    let (time, code, events) = exit.into_iter().chain(kill).min_by_key(|(time, ..)| *time)?;
    if !look.has_come(time) {
        return None;
    }
    events.into_iter().for_each(|event| container.tell(look, event));
    Some(ended(look, container, code, time))
}

fn ended(look: &Look, container: &Container, code: i64, time: i64) -> End {
    let id = container.status.id.clone();
    let tells_logs = code != 0 && container.spec["terminationMessagePolicy"] == "FallbackToLogsOnError";
    let lines = if tells_logs { logs::lines(container.spec, &id, look.world.simulate) } else { Vec::new() };
    End {
        id,
        code,
        reason: if code == 0 { "Completed" } else { "Error" }.to_owned(),
        message: lines.iter().rev().take(80).rev().flat_map(|line| [line, "\n"]).collect(),
        started: container.status.running_since(),
        finished: Some(time),
    }
}
