//! Events from a stand-in controller.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::control::{Kind, View};
use super::object::{name, namespace, now, uid};
use crate::error::Result;

const EVENT: Kind = Kind::new("v1", "Event", "events");
/// The API server forgets an event after an hour, so one that still holds is renewed.
const RENEW: Duration = Duration::from_secs(300);
/// While this many events wait to be written, Normal ones are dropped. Warnings never are.
const BACKLOG: usize = 100;
/// How many one pass writes, so that they never hold up the controller's real work for long.
const BATCH: usize = 10;
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub struct Event {
    pub is_warning: bool,
    /// Whether it tells of a state, which is said at every pass, and not of something that has just happened.
    pub is_lasting: bool,
    pub reason: String,
    pub message: String,
    /// The part of the object that it is about, such as `spec.containers{app}`.
    pub part: String,
}

impl Event {
    pub fn normal(reason: &str, message: impl Into<String>) -> Self {
        let (reason, message) = (reason.to_owned(), message.into());
        Self { is_warning: false, is_lasting: false, reason, message, part: String::new() }
    }

    pub fn warning(reason: &str, message: impl Into<String>) -> Self {
        Self { is_warning: true, is_lasting: true, ..Self::normal(reason, message) }
    }
}

pub struct Recorder {
    component: &'static str,
    /// By the event's name.
    said: HashMap<String, Said>,
    backlog: VecDeque<Value>,
}

struct Said {
    first: String,
    last: Instant,
    count: u32,
}

impl Recorder {
    pub fn new(component: &'static str) -> Self {
        Self { component, said: HashMap::new(), backlog: VecDeque::new() }
    }

    /// Records an event about `object` now. Saying the same again adds nothing to the history, which keeps only creations.
    pub async fn say(&mut self, view: &mut View, about: (Kind, &Value), reason: &str, message: &str) -> Result<()> {
        self.queue(about, Event { is_warning: reason.ends_with("Failed"), ..Event::warning(reason, message) });
        self.flush(view).await
    }

    /// Keeps an event about `object` for [`Self::flush`].
    pub fn queue(&mut self, (kind, object): (Kind, &Value), event: Event) {
        let Event { is_warning, is_lasting, reason, message, part } = event;
        let digest = Sha256::digest(format!("{}{part}\n{reason}\n{message}", uid(object)));
        let id =
            format!("{}.{}", format!("{:.200}", name(object)).trim_end_matches(['.', '-']), hex::encode(&digest[..8]));
        let is_fresh = is_lasting && self.said.get(&id).is_some_and(|said| said.last.elapsed() < RENEW);
        if is_fresh || !is_warning && self.backlog.len() >= BACKLOG {
            return;
        }
        let said = self.said.entry(id.clone()).or_insert_with(|| Said { first: now(), last: Instant::now(), count: 0 });
        said.last = Instant::now();
        said.count += 1;
        let home = Some(namespace(object)).filter(|own| !own.is_empty());
        self.backlog.push_back(json!({
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": { "name": id, "namespace": home.unwrap_or("default") },
            "involvedObject": {
                "apiVersion": kind.api_version, "kind": kind.kind, "namespace": home, "name": name(object), "uid": uid(object),
                "fieldPath": part,
            },
            "type": if is_warning { "Warning" } else { "Normal" },
            "reason": reason,
            "message": message,
            "source": { "component": self.component },
            "firstTimestamp": said.first,
            "lastTimestamp": now(),
            "count": said.count,
        }));
    }

    /// Writes some of the events that wait, and asks for another pass if any is left.
    pub async fn flush(&mut self, view: &mut View) -> Result<()> {
        for _ in 0..BATCH {
            let Some(event) = self.backlog.pop_front() else { return Ok(()) };
            if event["count"] == 1 {
                view.create(EVENT, &event).await?;
            } else {
                view.apply(EVENT, &event).await?;
            }
            if self.backlog.is_empty() {
                self.said.retain(|_, said| said.last.elapsed() < RENEW * 2);
            }
        }
        if !self.backlog.is_empty() {
            view.wake_at(Instant::now() + PAUSE);
        }
        Ok(())
    }
}
