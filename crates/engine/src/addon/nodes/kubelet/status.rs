//! A container's status, as the API has it and as the rules use it.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::world::fields;
use crate::addon::object::text;

#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    /// The image of the latest run, or else the one that is asked for.
    pub image: String,
    /// Of the latest run.
    pub id: String,
    pub state: State,
    pub last: Option<End>,
    pub restarts: i64,
    pub is_started: bool,
    pub is_ready: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    Waiting { reason: String, message: String },
    Running { since: i64 },
    Ended(End),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct End {
    pub id: String,
    pub code: i64,
    pub reason: String,
    pub message: String,
    pub started: Option<i64>,
    pub finished: Option<i64>,
}

impl State {
    pub fn waiting(reason: &str, message: impl Into<String>) -> Self {
        Self::Waiting { reason: reason.to_owned(), message: message.into() }
    }
}

impl Status {
    pub fn read(status: &Value) -> Self {
        let state = &status["state"];
        let running = second(&state["running"]["startedAt"]).map(|since| State::Running { since });
        let waiting = || State::waiting(text(&state["waiting"]["reason"]), text(&state["waiting"]["message"]));
        Self {
            image: text(&status["image"]).to_owned(),
            id: text(&status["containerID"]).to_owned(),
            state: running.or_else(|| End::read(&state["terminated"]).map(State::Ended)).unwrap_or_else(waiting),
            last: End::read(&status["lastState"]["terminated"]),
            restarts: status["restartCount"].as_i64().unwrap_or(0),
            is_started: status["started"] == true,
            is_ready: status["ready"] == true,
        }
    }

    pub fn write(&self, name: &str, resources: &Value) -> Value {
        let state = match &self.state {
            State::Waiting { reason, message } => json!({ "waiting": { "reason": reason, "message": message } }),
            State::Running { since } => json!({ "running": { "startedAt": time(*since) } }),
            State::Ended(end) => end.write(),
        };
        // The API server resizes a Pod in place only if its containers report their resources.
        let resources = self.has_run().then_some(resources);
        json!({
            "name": name,
            "image": self.image,
            "imageID": "",
            "containerID": self.id,
            "ready": self.is_ready,
            "started": self.is_started,
            "restartCount": self.restarts,
            "state": state,
            "lastState": self.last.as_ref().map(End::write),
            "resources": resources,
        })
    }

    pub fn has_run(&self) -> bool {
        self.last.is_some() || !self.is_waiting()
    }

    pub fn is_waiting(&self) -> bool {
        matches!(self.state, State::Waiting { .. })
    }

    pub fn waits_for(&self, why: &str) -> bool {
        matches!(&self.state, State::Waiting { reason, .. } if reason == why)
    }

    pub fn running_since(&self) -> Option<i64> {
        if let State::Running { since } = self.state { Some(since) } else { None }
    }

    /// Its exit code, if it has ended and is not waiting to run again.
    pub fn code(&self) -> Option<i64> {
        if let State::Ended(end) = &self.state { Some(end.code) } else { None }
    }
}

impl End {
    fn read(end: &Value) -> Option<Self> {
        Some(Self {
            id: text(&end["containerID"]).to_owned(),
            code: end["exitCode"].as_i64()?,
            reason: text(&end["reason"]).to_owned(),
            message: text(&end["message"]).to_owned(),
            started: second(&end["startedAt"]),
            finished: second(&end["finishedAt"]),
        })
    }

    fn write(&self) -> Value {
        json!({ "terminated": {
            "containerID": self.id,
            "exitCode": self.code,
            "reason": self.reason,
            "message": self.message,
            "startedAt": self.started.map(time),
            "finishedAt": self.finished.map(time),
        } })
    }
}

pub fn second(time: &Value) -> Option<i64> {
    time.as_str()?.parse().ok().map(Timestamp::as_second)
}

pub fn time(second: i64) -> String {
    Timestamp::from_second(second).unwrap_or_default().to_string()
}

/// Whether two statuses say the same. The API server leaves out some empty values and fills in others.
pub fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_same(one, other))
        }
        (Value::Object(map), Value::Object(_) | Value::Null) | (Value::Null, Value::Object(map)) => {
            let more = fields(other).map(|(key, _)| key).filter(|key| !map.contains_key(*key));
            map.keys().chain(more).all(|key| is_same(&one[key], &other[key]))
        }
        (Value::Array(list), Value::Null) | (Value::Null, Value::Array(list)) => list.is_empty(),
        (Value::String(text), Value::Null) | (Value::Null, Value::String(text)) => text.is_empty(),
        _ => one == other,
    }
}
