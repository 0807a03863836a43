//! A Pod's file may name a node that only the learner's own cluster has.

use serde_json::Value;

use crate::cluster::kind;

/// The node that a Pod names, if there was such a node where the file was made. A mistyped name is not one.
pub fn learners_node(object: &Value) -> Option<&str> {
    let node = object["spec"]["nodeName"].as_str().filter(|_| object["kind"] == "Pod")?;
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    let was_scheduled =
        conditions.any(|condition| condition["type"] == "PodScheduled" && condition["status"] == "True");
    (was_scheduled || kind::is_node_name(node)).then_some(node)
}

/// The Pod, with its node left to the scheduler.
pub fn without_node(pod: &Value) -> Value {
    let mut pod = pod.clone();
    pod["spec"].as_object_mut().map(|spec| spec.shift_remove("nodeName"));
    pod
}
