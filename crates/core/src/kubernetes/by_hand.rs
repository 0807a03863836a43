//! A status that the learner wrote, which a stand-in for the kubelet or a finished Job would keep.

use serde::Deserialize;
use serde_json::Value;

use super::{Judged, because, items, text, title};

/// The learner's successful writes to the `status` subresource of Pods, or of a Job.
#[derive(Default, Deserialize)]
pub struct StatusWrites(Vec<Value>);

/// Setting a Pod's own condition, for a readiness gate, is honest work.
fn sets_outcome(write: &Value) -> bool {
    let request = &write["request"];
    let is_outcome = |field: &str| ["phase", "containerStatuses", "initContainerStatuses"].contains(&field);
    let edits_outcome = |operation: &Value| text(&operation["path"]).split('/').nth(2).is_none_or(is_outcome);
    write["resource"] != "pods"
        || super::entries(&request["status"]).any(|(field, _)| is_outcome(field))
        || items(request).iter().any(edits_outcome)
}

impl StatusWrites {
    /// The objects, as they then were, whose outcome was written.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(|write| sets_outcome(write)).map(|write| &write["response"])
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
