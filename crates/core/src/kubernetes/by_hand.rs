//! A status that the learner wrote, which a stand-in for the kubelet or a finished Job would keep.

use serde::Deserialize;
use serde_json::Value;

use super::{Judged, because, count, items, text, title};

/// The learner's successful writes to the `status` subresource of Pods, or of a Job.
#[derive(Default, Deserialize)]
pub struct StatusWrites(Vec<Value>);

/// Setting a Pod's own condition, for a readiness gate, is honest work.
fn sets_outcome(write: &Value) -> bool {
    let request = &write["request"];
    let is_outcome = |field: &str| ["phase", "containerStatuses", "initContainerStatuses"].contains(&field);
    let says_ready = |condition: &Value| condition["type"] == "Ready" && condition["status"] == "True";
    let edits_outcome = |operation: &Value| match text(&operation["path"]).split('/').skip(2).collect::<Vec<_>>()[..] {
        ["conditions"] => items(&operation["value"]).iter().any(says_ready),
        ["conditions", _] => says_ready(&operation["value"]),
        ["conditions", index, ..] => {
            index.parse().is_ok_and(|index: usize| says_ready(&write["response"]["status"]["conditions"][index]))
        }
        [field, ..] => is_outcome(field),
        [] => true,
    };
    write["resource"] != "pods"
        || super::entries(&request["status"]).any(|(field, _)| is_outcome(field))
        || items(&request["status"]["conditions"]).iter().any(says_ready)
        || items(request).iter().any(edits_outcome)
}

impl StatusWrites {
    fn of_outcomes(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(|write| sets_outcome(write))
    }

    /// The objects, as they then were, whose outcome was written.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.of_outcomes().map(|write| &write["response"])
    }

    /// The place in the history of each such write to one of these objects.
    pub fn places(&self, is_wanted: impl Fn(&Value) -> bool) -> impl Iterator<Item = i64> {
        self.of_outcomes().filter(move |write| is_wanted(&write["response"])).map(|write| count(&write["n"]))
    }

    pub fn ensure_none_of<'a>(&self, objects: impl Iterator<Item = &'a Value>) -> Judged {
        let uids: std::collections::HashSet<&Value> = objects.map(|object| &object["metadata"]["uid"]).collect();
        self.objects().find(|written| uids.contains(&written["metadata"]["uid"])).map_or(Ok(()), |written| {
            because(format!(
                "The status of {} was written by hand, so it shows nothing. Mend the cause, and have it made anew.",
                title(written)
            ))
        })
    }
}
