//! A step's `setup`, and how a check knows that it has run.
//!
//! After each run, labrun asks the API server for a dry run of a ConfigMap. That leaves nothing in the cluster, and an entry in
//! the history that a learner cannot make. So an attempt, a hand-in and a replay all know it in the same way.

use serde_json::{Value, json};

use super::checks::Expansion;
use super::format::HistorySource;
use super::reader::{PARSING, Place};
use super::{Check, Source, Step, Test};
use crate::expr::Expr;
use crate::text::Document;

const NAMESPACE: &str = "kube-system";

fn name(step: &Step) -> String {
    format!("labrun-setup-{}", step.id)
}

/// Whether this `setup` is a file of objects to apply, and not a script.
pub fn is_manifest(path: &str) -> bool {
    [".yaml", ".yml", ".json"].iter().any(|ending| path.ends_with(ending))
}

const UNKNOWN_KIND: &str = "no matches for kind";
/// With these the API server says that the cluster's objects are in the way, or are missing.
const REFUSALS: [&str; 11] = [
    "(Forbidden)",
    ": Forbidden:",
    "is forbidden",
    "\" not found",
    UNKNOWN_KIND,
    "denied request",
    "denied the request",
    "already exists",
    "already allocated",
    "(Conflict)",
    "is immutable",
];

/// How kubectl begins any other error.
const OTHER_ERRORS: [&str; 4] = ["error:", "Error from server", "Unable to connect", "The connection to the server"];

fn is_refusal(line: &str) -> bool {
    REFUSALS.iter().any(|words| line.contains(words))
}

/// The line of a failed run's errors that says why. kubectl exits with 1, and may print more after a refusal.
/// A refusal before another error is one that the script put up with.
pub fn cause(errors: &str, code: i32) -> String {
    let mut lines = errors.lines().map(str::trim).filter(|line| !line.is_empty());
    let is_error = |line: &&str| is_refusal(line) || OTHER_ERRORS.iter().any(|words| line.starts_with(words));
    let line = lines.clone().rfind(is_error).filter(|_| code == 1).or(lines.next_back());
    line.map_or_else(|| format!("exit code {code}"), |line| crate::text::shorten(line, 1000))
}

/// Why a run of a `setup` failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetupFailure<'a> {
    pub said: &'a str,
    /// False if what the learner has done, or has yet to do, may be the cause.
    pub is_labs_fault: bool,
}

impl<'a> SetupFailure<'a> {
    /// `is_reached` says that every earlier step has passed. `requests` are the learner's entries in the history.
    pub fn new(said: &'a str, is_reached: bool, requests: impl IntoIterator<Item = Value>) -> Self {
        // A kind that the script has just added is unknown for a moment, whatever the learner did.
        let may_be_why = |entry: Value| {
            changes_cluster(&entry)
                && (!said.contains(UNKNOWN_KIND) || entry["resource"] == "customresourcedefinitions")
        };
        Self { said, is_labs_fault: is_reached && !(is_refusal(said) && requests.into_iter().any(may_be_why)) }
    }
}

/// `kubectl auth can-i` and `whoami` are creations too, which store nothing.
pub fn changes_cluster(entry: &Value) -> bool {
    let is_question = matches!(entry["verb"].as_str(), Some("get" | "list"))
        || matches!(entry["group"].as_str(), Some("authorization.k8s.io" | "authentication.k8s.io"));
    entry["ok"] == true && entry["dryRun"] != true && !is_question
}

/// The object to make by a dry run.
pub fn mark(step: &Step, failure: Option<SetupFailure>) -> Value {
    let SetupFailure { said, is_labs_fault } = failure.unwrap_or(SetupFailure { said: "", is_labs_fault: false });
    let data = json!({ "failure": said, "fault": if is_labs_fault { "lab" } else { "" } });
    let metadata = json!({ "name": name(step), "namespace": NAMESPACE });
    json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data })
}

/// Where the marks are.
pub fn marks(step: &Step) -> HistorySource {
    HistorySource {
        resource: "configmaps".to_owned(),
        name: Some(name(step)),
        namespace: Some(NAMESPACE.to_owned()),
        by: Some("lab".to_owned()),
        verbs: vec!["create".to_owned()],
        ..HistorySource::default()
    }
}

/// Whether the script has succeeded, or else why it last failed. Nothing if it has not run.
pub fn outcome(marks: &[Value]) -> Option<Result<(), SetupFailure<'_>>> {
    let mut failures = marks.iter().map(|mark| &mark["request"]["data"]).filter_map(|data| {
        Some(SetupFailure { said: data["failure"].as_str()?, is_labs_fault: data["fault"] == "lab" })
    });
    if failures.clone().any(|failure| failure.said.is_empty()) { Some(Ok(())) } else { failures.next_back().map(Err) }
}

impl Expansion<'_> {
    fn validate_setup_manifest(&self, path: &str, text: &str, place: &Place) {
        let documents = Document::parse_all(text).unwrap_or_else(|error| {
            place.problem(format!("{path}:{}: {}", error.line, error.message), "correct that file");
            Vec::new()
        });
        for document in documents.iter().filter(|_| self.problems.thorough) {
            let [api_version, kind] =
                ["apiVersion", "kind"].map(|key| document.value[key].as_str().unwrap_or_default());
            for objection in crate::kinds::root(api_version, kind).objections(&document.value) {
                place.problem(
                    format!("{path}:{}: {}", document.line(&objection.path), objection.message),
                    objection.fix,
                );
            }
        }
    }

    /// Until `script` has run, there may be nothing to mend, and every other check would pass for no work.
    pub(super) fn add_setup(&mut self, script: String, place: &Place) -> Option<()> {
        let own = self.step.own(&script);
        let path = if self.files.contains_key(&own) { own } else { script };
        if !(path.ends_with(".sh") || is_manifest(&path)) || path == "setup.sh" || super::pack::is_solution(&path) {
            let advice =
                "name a script or a manifest of its own, such as `break.sh` or `broken.yaml` in the step's folder";
            place.problem(format!("{path} cannot be a step's setup"), advice);
        }
        let text = self.lab_file(&path, place)?;
        if is_manifest(&path) {
            place.spend(PARSING * text.len())?;
            self.validate_setup_manifest(&path, text, place);
        }
        self.step.setup = Some(path);
        let source = Source::History(marks(self.step));
        let marks = Expr::parse(&self.step.scopes[0].name_of(source.clone()), "").ok()?;
        let test = Test::Begun { marks, number: self.step.number };
        let check = Check::new("labrun.begun".to_owned(), "The step has begun".to_owned(), 0, test);
        self.step.checks.insert(0, Check { reads: vec![source], ..check });
        Some(())
    }
}
