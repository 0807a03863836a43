//! Events from a stand-in controller.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::control::{Kind, View};
use super::object::{name, namespace, now, uid};
use crate::error::Result;

const EVENT: Kind = Kind::new("v1", "Event", "events");
/// The API server forgets an event after an hour, so one that still holds is renewed.
const RENEW: Duration = Duration::from_secs(300);

pub struct Recorder {
    component: &'static str,
    /// When each event was last written, by its name.
    written: HashMap<String, Instant>,
}

impl Recorder {
    pub fn new(component: &'static str) -> Self {
        Self { component, written: HashMap::new() }
    }

    /// Records an event about `object`. Saying the same again adds nothing to the history, which keeps only creations.
    pub async fn say(
        &mut self,
        view: &mut View,
        (kind, object): (Kind, &Value),
        reason: &str,
        message: &str,
    ) -> Result<()> {
        let digest = Sha256::digest(format!("{}\n{reason}\n{message}", uid(object)));
        let id = format!("{:.200}.{}", name(object), hex::encode(&digest[..8]));
        let last = self.written.get(&id).map(Instant::elapsed);
        if last.is_some_and(|age| age < RENEW) {
            return Ok(());
        }
        let home = Some(namespace(object)).filter(|own| !own.is_empty());
        let event = json!({
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": { "name": id, "namespace": home.unwrap_or("default") },
            "involvedObject": {
                "apiVersion": kind.api_version, "kind": kind.kind, "namespace": home, "name": name(object), "uid": uid(object),
            },
            "type": if reason.ends_with("Failed") { "Warning" } else { "Normal" },
            "reason": reason,
            "message": message,
            "source": { "component": self.component },
            "firstTimestamp": now(),
            "lastTimestamp": now(),
            "count": 1,
        });
        if last.is_some() {
            view.apply(EVENT, &event).await?;
        } else {
            view.create(EVENT, &event).await?;
        }
        self.written.retain(|_, at| at.elapsed() < RENEW * 2);
        self.written.insert(id, Instant::now());
        Ok(())
    }
}
