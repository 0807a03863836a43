//! What a container has printed: the lab's `logs` for its image, or why it gave up.

use jiff::Timestamp;
use serde_json::Value;

use super::container::{LISTS, command_line};
use super::lifecycle::START_ERROR;
use super::run_id::{Fault, RunId};
use super::status::{End, State, Status};
use crate::addon::object::{entry, name};
use crate::lab::Simulate;

/// The lines of a container's log, or of its `previous` run's. An error is what a kubelet answers with the code 400.
pub fn of(
    pod: &Value,
    container: &str,
    previous: bool,
    simulate: &Simulate,
) -> Result<Vec<(Timestamp, String)>, String> {
    let subject = format!("container {container:?} in pod {:?}", name(pod));
    let mut pairs = LISTS.iter().map(|(specs, statuses, _)| {
        (entry(&pod["spec"][specs], "name", container), entry(&pod["status"][statuses], "name", container))
    });
    let (spec, status) = pairs.find(|(_, status)| !status.is_null()).ok_or(format!("{subject} is not available"))?;
    let Status { id, state, last, .. } = Status::read(status);
    let run = match (state, last) {
        (_, None) if previous => return Err(format!("previous terminated {subject} not found")),
        (_, Some(last)) if previous => last,
        (State::Running { since }, _) => End { id, started: Some(since), ..End::default() },
        (State::Ended(end), _) if end.started.is_none() => return Err(format!("{subject} is terminated")),
        (State::Ended(end), _) | (State::Waiting { .. }, Some(end)) => end,
        (State::Waiting { reason, .. }, None) => {
            let why = match reason.as_str() {
                "ErrImagePull" => "image can't be pulled",
                "ImagePullBackOff" => "trying and failing to pull image",
                other => other,
            };
            return Err(format!("{subject} is waiting to start: {why}"));
        }
    };
    if run.reason == START_ERROR {
        return Ok(Vec::new());
    }
    let time = Timestamp::from_second(run.started.unwrap_or(0)).unwrap_or_default();
    Ok(lines(spec, &run.id, simulate).into_iter().map(|line| (time, line)).collect())
}

/// What the run with this ID prints.
pub(super) fn lines(container: &Value, id: &str, simulate: &Simulate) -> Vec<String> {
    let run = RunId::read(id);
    let image = run.image.and_then(|index| simulate.images.get_index(index));
    let does = image.map(|(_, image)| image.running(&command_line(container))).unwrap_or_default();
    let variables = does.needs_env.as_ref().map(|needed| needed.patterns()).unwrap_or_default();
    let cause = match run.fault {
        None => return does.logs.unwrap_or_default().lines().map(str::to_owned).collect(),
        Some(Fault::UnsetVariable(index)) => {
            variables.get(index).map(|(name, _)| format!("the environment variable {name} is not set"))
        }
        Some(Fault::WrongVariable(index)) => {
            variables.get(index).map(|(name, value)| format!("the environment variable {name} must be {value:?}"))
        }
        Some(Fault::PortTaken(port)) => Some(format!("cannot listen on :{port}: address already in use")),
        Some(Fault::MissingFile(index)) => {
            does.needs_files.iter().flatten().nth(index).map(|path| format!("cannot open {path}: no such file"))
        }
    };
    cause.map(|cause| format!("error: {cause}")).into_iter().collect()
}
