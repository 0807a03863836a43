//! What a container has printed.

use jiff::Timestamp;
use serde_json::Value;

use crate::addon::object::{entry, name, text};
use crate::lab::Simulate;

/// The lines of a container's log, or of its `previous` run's. An error is what a kubelet answers with the code 400.
#[allow(dead_code)]
pub fn of(
    pod: &Value,
    container: &str,
    previous: bool,
    simulate: &Simulate,
) -> Result<Vec<(Timestamp, String)>, String> {
    let status = entry(&pod["status"]["containerStatuses"], "name", container);
    let started = text(&status["state"]["running"]["startedAt"]).parse::<Timestamp>().ok().filter(|_| !previous);
    let started = started.ok_or_else(|| format!("container {container:?} in pod {:?} is not available", name(pod)))?;
    let logs = simulate.image(text(&status["image"])).and_then(|image| image.logs.as_deref()).unwrap_or_default();
    Ok(logs.lines().map(|line| (started, line.to_owned())).collect())
}
