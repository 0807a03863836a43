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

/// The object to make by a dry run. `failure` is why the script failed, if it did.
pub fn mark(step: &Step, failure: Option<&str>) -> Value {
    let metadata = json!({ "name": name(step), "namespace": NAMESPACE });
    json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": { "failure": failure.unwrap_or_default() } })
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
pub fn outcome(marks: &[Value]) -> Option<Result<(), &str>> {
    let failures = marks.iter().filter_map(|mark| mark["request"]["data"]["failure"].as_str());
    if failures.clone().any(str::is_empty) { Some(Ok(())) } else { failures.last().map(Err) }
}

impl Expansion<'_> {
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
            if let Err(error) = Document::parse_all(text) {
                place.problem(format!("{path}:{}: {}", error.line, error.message), "correct that file");
            }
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
