//! What a record holds for one step, and the evidence that comes of it for the grader's own lab.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Files, Redactor, narrowing, secrets};
use crate::lab::{Check, Lab, Shape, Source, Step, digest};
use crate::record::{Depth, Fact, Facts, Found, Missing, file};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StepRecord {
    /// What the cluster said, for each piece of evidence as the learner's lab asked for it.
    evidence: Vec<Recorded>,
    /// The runs of a learner's script that [only their own cluster can give](is_bound_to_cluster).
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    runs: Vec<Recorded>,
    /// The outcome of each of the lab's own scripts, by a digest of its text, so that an edited one counts for nothing.
    scripts: BTreeMap<String, Value>,
    /// What the learner had deleted that the step needs.
    pub deleted: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Recorded {
    of: Source,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    value: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    missing: Option<Missing>,
}

/// Whether this is a run that a check compares with what the cluster said, so that a run on another cluster would not do.
pub fn is_bound_to_cluster(step: &Step, source: &Source) -> bool {
    let compares = |check: &Check| check.reads.contains(source) && check.compares_run_with_cluster();
    matches!(source, Source::Run(_)) && step.checks.iter().any(compares)
}

fn script_digest(lab: &Lab, path: &str) -> String {
    digest(lab.files.get(path))
}

impl StepRecord {
    /// Keeps those of the step's `facts` that cannot be had again from the files.
    pub fn new(lab: &Lab, step: &Step, mut facts: Facts, deleted: Option<String>, redactor: &Redactor) -> Self {
        secrets::drop_unused(step, &mut facts);
        let mut record = Self { deleted, ..Self::default() };
        for source in step.sources().into_iter().filter(|source| Depth::of(source) > Depth::Files) {
            let (value, missing) = match facts.remove(source) {
                Some(Fact::Found(found)) => (redactor.value(found.document.value), None),
                Some(Fact::Missing(missing)) => (Value::Null, Some(redactor.missing(missing))),
                Some(Fact::Deferred) | None => continue,
            };
            match source {
                Source::Run(_) if is_bound_to_cluster(step, source) => {
                    record.runs.push(Recorded { of: source.clone(), value, missing })
                }
                Source::Run(_) => {}
                Source::Script(path) => drop(record.scripts.insert(script_digest(lab, path), value)),
                _ => record.evidence.push(Recorded { of: source.clone(), value, missing }),
            }
        }
        record
    }

    /// The outcome of one of the lab's scripts, if the learner's lab had the very same.
    pub fn script(&self, lab: &Lab, path: &str) -> Option<Fact> {
        self.scripts.get(&script_digest(lab, path)).cloned().map(Fact::from)
    }

    pub fn run(&self, source: &Source) -> Option<Fact> {
        let Recorded { value, missing, .. } = self.runs.iter().find(|run| run.of == *source)?.clone();
        Some(missing.map_or_else(|| value.into(), Fact::Missing))
    }

    /// Takes out the step's evidence down to [`Depth::Cluster`]. Gives instead what a check reads and the record lacks.
    pub fn take_facts<'s>(&mut self, step: &'s Step, files: &Files) -> Result<Facts, &'s Source> {
        let mut recorded: HashMap<Source, Result<Value, Missing>> =
            self.evidence.drain(..).map(|it| (it.of, it.missing.map_or(Ok(it.value), Err))).collect();
        narrowing::add_histories(step, &mut recorded);
        let mut facts = Facts::new();
        for source in step.sources() {
            let fact = match source {
                Source::File(wanted) => {
                    match files.read(&wanted.path).and_then(|text| file::parse(wanted, text, &step.keys(source))) {
                        Ok(written) if wanted.shape == Shape::Applied => {
                            recorded.remove(source).map(|stored| stored.map(|value| with_value(written, value)).into())
                        }
                        read => Some(read.into()),
                    }
                }
                Source::Run(run) => Some(files.read(&run.script).map_or_else(Fact::Missing, |_| Fact::Deferred)),
                Source::Script(_) => Some(Fact::Deferred),
                _ => recorded.remove(source).map(|said| said.map_or_else(Fact::Missing, Fact::from)),
            };
            match fact {
                Some(fact) => drop(facts.insert(source.clone(), fact)),
                None if step.checks.iter().any(|check| check.reads.contains(source)) => return Err(source),
                None => {}
            }
        }
        Ok(facts)
    }
}

/// The lines stay those of the file.
fn with_value(mut written: Found, value: Value) -> Found {
    written.document.value = value;
    written
}

/// A piece of evidence in a few words.
pub fn describe(source: &Source) -> String {
    let named =
        |what: &str, name: &Option<String>| [what].into_iter().chain(name.as_deref()).collect::<Vec<_>>().join(" ");
    match source {
        Source::File(file) => format!("whether {} was applied", file.path),
        Source::Object(object) => format!("the {}", named(&object.kind, &object.name)),
        Source::Access(access) => format!("what {} may do", access.user),
        Source::Rights(rights) => format!("the rights of {}", rights.user),
        Source::History(history) => format!("the history of {}", named(&history.resource, &history.name)),
        Source::Timeline(timeline) => format!("the timeline of {} {}", timeline.resource, timeline.name),
        Source::Run(run) => format!("a run of {}", run.script),
        Source::Script(path) => format!("the outcome of {path}"),
    }
}
