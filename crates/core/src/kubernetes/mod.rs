//! What Kubernetes makes of its objects, for the checks in `docs/reference/exam-checks.md`.
//!
//! Each rule takes one map, of evidence and of what the task asks, and passes or gives a sentence for the learner.
//! A parameter that is null is not asked. Objects stay JSON, where a field that is absent reads as null.

mod by_hand;
mod claim;
mod configuration;
mod container;
mod cron;
mod env;
mod files;
mod ingress;
mod job;
mod network;
mod network_policy;
mod placement;
mod probe;
mod readiness;
mod rollout;
mod selector;
mod service;
mod stall;
#[cfg(test)]
mod tests;
mod workload;

use std::cell::Cell;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use configuration::{Route, secrets_read_by};
pub use stall::stall_without;

use crate::check::Stall;
use crate::expr::alike;
use crate::text::{self, brief};

/// Why a rule did not pass.
#[derive(Debug, PartialEq)]
pub enum Unmet {
    /// Whole sentences for the learner.
    Because(String),
    /// The same, of a failure that is no work in progress.
    Stalled(String, Stall),
    /// The lab's fault.
    BadParameter(String),
    TooMuchWork,
}

type Judged<T = ()> = Result<T, Unmet>;

/// Counts the work that grows faster than a rule's input, such as each selector against each Pod.
pub struct Work {
    spent: Cell<usize>,
    most: usize,
}

impl Work {
    pub fn new(most: usize) -> Self {
        Self { spent: Cell::new(0), most }
    }

    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    fn spend(&self, steps: usize) -> Judged {
        self.spent.set(self.spent().saturating_add(steps));
        if self.spent() > self.most { Err(Unmet::TooMuchWork) } else { Ok(()) }
    }

    /// The work of going through `value` once.
    fn read(&self, value: &Value) -> Judged {
        self.spend(1 + text(value).len() / 8)?;
        items(value).iter().chain(entries(value).map(|(_, inner)| inner)).try_for_each(|part| self.read(part))
    }
}

type Rule = fn(Value, &Work) -> Judged;

pub const RULES: &[(&str, Rule)] = &[
    ("answers", awaited::<network::Callee>),
    ("claim-bound", awaited::<claim::Bound>),
    ("claim-mounted", |given, _| parse::<claim::Mounted>(given)?.judge()),
    ("claim-request", |given, _| parse::<claim::Request>(given)?.judge()),
    ("connects", |given, work| parse::<network::Connection>(given)?.judge(work)),
    ("cronjob", |given, _| parse::<job::CronJob>(given)?.judge()),
    ("endpoints", awaited::<service::Endpoints>),
    ("gets-env", |given, work| parse::<env::GetsEnv>(given)?.judge(work)),
    ("gets-file", |given, work| parse::<files::GetsFile>(given)?.judge(work)),
    ("job-completed", awaited::<job::Completed>),
    ("job-settings", |given, _| parse::<job::Settings>(given)?.judge()),
    ("placement", |given, work| parse::<placement::Placement>(given)?.judge(work)),
    ("probe", |given, _| parse::<probe::Probe>(given)?.judge()),
    ("ready", awaited::<readiness::Ready>),
    ("resources", |given, _| parse::<container::Resources>(given)?.judge()),
    ("rollback-begun", |given, _| parse::<rollout::Rollback>(given)?.begun()),
    ("rollback-complete", awaited::<rollout::RollbackComplete>),
    ("rollout-begun", |given, _| parse::<rollout::Rollout>(given)?.begun()),
    ("rollout-complete", awaited::<rollout::RolloutComplete>),
    ("rollout-history", |given, _| parse::<rollout::History>(given)?.judge()),
    ("routes", |given, _| parse::<ingress::Route>(given)?.judge()),
    ("security-context", |given, _| parse::<container::Security>(given)?.judge()),
    ("service-port", |given, work| parse::<service::Port>(given)?.judge(work)),
    ("service-selects", |given, work| parse::<service::Selects>(given)?.judge(work)),
    ("service-type", |given, _| parse::<service::Type>(given)?.judge()),
];

pub fn judge(rule: &str, given: Value, work: &Work) -> Result<(), Unmet> {
    let Some((_, run)) = RULES.iter().find(|(name, _)| *name == rule) else {
        let advice = text::suggest(rule, RULES.iter().map(|(name, _)| *name));
        return bad_parameter(format!("there is no rule `{rule}`: {advice}"));
    };
    run(given, work)
}

/// A rule that a controller may yet bring to hold.
trait Awaited: DeserializeOwned {
    fn judge(&self, work: &Work) -> Judged;

    /// Asked after a failure. Gives nothing for work in progress.
    fn stall(&self, work: &Work) -> Option<Stall>;
}

fn awaited<T: Awaited>(given: Value, work: &Work) -> Judged {
    let rule: T = parse(given)?;
    match rule.judge(work) {
        Err(Unmet::Because(why)) => Err(match rule.stall(work) {
            Some(stall) => Unmet::Stalled(why, stall),
            None => Unmet::Because(why),
        }),
        other => other,
    }
}

fn parse<T: DeserializeOwned>(given: Value) -> Judged<T> {
    serde_path_to_error::deserialize(given)
        .map_err(|error| Unmet::BadParameter(format!("`{}` is wrong: {}", error.path(), error.inner())))
}

fn because<T>(why: impl Into<String>) -> Judged<T> {
    Err(Unmet::Because(why.into()))
}

fn bad_parameter<T>(why: impl Into<String>) -> Judged<T> {
    Err(Unmet::BadParameter(why.into()))
}

/// Fails if `wanted` is asked and `found` is not like it. `what` starts the sentence.
fn ensure_alike(what: &str, found: &Value, wanted: &Value) -> Judged {
    if wanted.is_null() || alike(found, wanted) { Ok(()) } else { differs(what, found, wanted) }
}

/// The same for names, of which `1` is not `1000m`.
fn ensure_named(what: &str, found: &Value, wanted: &Value) -> Judged {
    if wanted.is_null() || plain(found) == plain(wanted) { Ok(()) } else { differs(what, found, wanted) }
}

fn differs(what: &str, found: &Value, wanted: &Value) -> Judged {
    let found = if found.is_null() { "not set".to_owned() } else { brief(found) };
    because(format!("{what} is {found}, and the task asks for {}.", brief(wanted)))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A parameter as text, since YAML makes a number of `8080` and a boolean of `true`.
fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn count(value: &Value) -> i64 {
    value.as_i64().unwrap_or_default()
}

/// A whole number, which a template may have written as text.
fn number(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

fn asked_number(name: &str, value: &Value) -> Judged<Option<i64>> {
    match number(value) {
        None if !value.is_null() => bad_parameter(format!("`{name}` must be a whole number")),
        found => Ok(found),
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A parameter that is a list, or one item alone.
fn one_or_more(value: &Value) -> &[Value] {
    if value.is_array() || value.is_null() { items(value) } else { std::slice::from_ref(value) }
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn or<'a>(value: &'a Value, default: &'a Value) -> &'a Value {
    if value.is_null() { default } else { value }
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

/// As in `Deployment/web`. An item of a list has no kind.
fn title(object: &Value) -> String {
    format!("{}/{}", text(&object["kind"]), name(object))
}

/// An object that only a finalizer still holds is as good as gone.
fn ensure_stays(object: &Value) -> Judged {
    if workload::is_leaving(object) { because(format!("{} is being deleted.", title(object))) } else { Ok(()) }
}

fn condition<'a>(conditions: &'a Value, kind: &str) -> &'a Value {
    items(conditions).iter().find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
}

/// The first few, for a sentence.
fn listed(words: impl IntoIterator<Item = impl Into<String>>) -> String {
    const MOST: usize = 6;
    let mut words: Vec<String> =
        words.into_iter().take(MOST + 1).map(|word| text::shorten(&word.into(), 100)).collect();
    if let Some(last) = words.get_mut(MOST) {
        "…".clone_into(last);
    }
    if words.is_empty() { "none".to_owned() } else { words.join(", ") }
}
