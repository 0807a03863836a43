//! The checks of `docs/reference/exam-checks.md`, through their own files, on the made-up objects in `cases/`.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Unmet, Work, judge};
use crate::check::{Stall, Status, check_step};
use crate::hand_in::{Files, Redactor, StepRecord};
use crate::lab::{Lab, LabSource, Source, Step};
use crate::record::{Fact, Facts, Missing};
use crate::text::Document;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    /// In the namespace `t`, unless they name another.
    #[serde(default)]
    objects: Vec<Value>,
    /// What a timeline gives: each `now`, where a key `write` has the entry's other fields.
    #[serde(default)]
    states: Vec<Value>,
    /// What a history gives, to those that ask for the `resource`.
    #[serde(default)]
    writes: Vec<Value>,
    /// The lab's table of images.
    #[serde(default)]
    images: serde_json::Map<String, Value>,
    /// The check, its parameters, and `passes`, or words of its first failure. With `lab:` before them, it is the lab's fault.
    cases: Vec<(String, Value, String)>,
}

fn lab(group: &Group, checks: Value) -> Lab {
    let (simulate, steps) = (json!({ "images": group.images }), json!([{ "id": "s", "checks": checks }]));
    let yaml =
        json!({ "format": 1, "id": "t", "namespace": "t", "needs": ["nodes"], "simulate": simulate, "steps": steps });
    let yaml = format!("{yaml:#}");
    let files = [("lab.yaml", yaml.as_str()), ("text/en/lab.md", "# T"), ("text/en/s.md", "# S")];
    Lab::load(&LabSource::of(files), "", "en").unwrap_or_else(|error| panic!("{checks}: {error:?}"))
}

impl Group {
    fn facts(&self, step: &Step) -> Facts {
        step.sources().into_iter().map(|source| (source.clone(), self.fact(source))).collect()
    }

    fn fact(&self, source: &Source) -> Fact {
        if let Source::History(wanted) = source {
            let is_wanted = |write: &&Value| wanted.resource.split('.').next() == write["resource"].as_str();
            return self.writes.iter().filter(is_wanted).cloned().collect::<Value>().into();
        }
        let Source::Object(wanted) = source else {
            let mut was = Value::Null;
            let entry = |(n, now): (usize, &Value)| {
                let mut entry = json!({ "n": n, "was": std::mem::replace(&mut was, now.clone()), "now": now });
                super::entries(&now["write"]).for_each(|(key, value)| entry[key] = value.clone());
                entry
            };
            return self.states.iter().enumerate().map(entry).collect::<Value>().into();
        };
        let namespace = wanted.namespace.as_deref().unwrap_or("t");
        let mut found =
            self.objects.iter().filter(|object| object["kind"] == *wanted.kind).cloned().filter_map(|mut object| {
                if !["Node", "Namespace"].contains(&wanted.kind.as_str()) {
                    let own = object["metadata"].as_object_mut().unwrap().entry("namespace").or_insert("t".into());
                    (own == namespace).then_some(())?;
                }
                Some(object)
            });
        let Some(name) = &wanted.name else { return found.collect::<Value>().into() };
        match found.find(|object| object["metadata"]["name"] == **name) {
            Some(object) => object.into(),
            None if wanted.errors => json!({ "kind": "Status", "code": 404 }).into(),
            None => Fact::Missing(Missing::new(format!("There is no {name}."))),
        }
    }
}

/// A failure that is waited for ends with how: `[under way]`, `[stalled]`, or more in those brackets.
fn outcome(step: &Step, facts: &Facts) -> String {
    let verdict = check_step(step, facts, false);
    match verdict.checks.iter().find(|check| check.status != Status::Passed) {
        None => "passes".to_owned(),
        Some(check) if check.status == Status::Error => format!("lab: {}", check.message),
        Some(check) if check.waiting => {
            let how = match &check.stall {
                None => "under way".to_owned(),
                Some(Stall { starting_from: Some(second), .. }) => format!("starting from {second}"),
                Some(Stall { noticed_late, .. }) if noticed_late.is_empty() => "stalled".to_owned(),
                Some(Stall { noticed_late, .. }) => format!("late for {}", noticed_late.join(" ")),
            };
            format!("{} [{how}]", check.message)
        }
        Some(check) => check.message.clone(),
    }
}

/// Each case must also give the same from a hand-in.
fn run(cases: &str) {
    let groups: Vec<Group> = serde_json::from_value(Document::parse(cases).unwrap().value).unwrap();
    let mut wrong = Vec::new();
    for group in &groups {
        for (name, with, expected) in &group.cases {
            let lab = lab(group, json!([{ "use": name, "with": with }]));
            let (step, facts) = (&lab.steps[0], group.facts(&lab.steps[0]));
            let said = outcome(step, &facts);
            let mut record = StepRecord::new(&lab, step, facts, None, &Redactor::default());
            assert_eq!(outcome(step, &record.take_facts(step, &Files::default()).unwrap()), said, "{name} {with}");
            let is_expected = match expected.strip_prefix("lab: ") {
                Some(words) => said.starts_with("lab: ") && said.contains(words),
                None if expected == "passes" => said == "passes",
                None => !said.starts_with("lab: ") && said.contains(expected),
            };
            wrong.extend((!is_expected).then(|| format!("{name} {with}\n  wanted: {expected}\n  got: {said}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn readiness_and_rollouts() {
    run(include_str!("cases/rollouts.yaml"));
}

#[test]
fn variables_and_files() {
    run(include_str!("cases/configuration.yaml"));
}

#[test]
fn services_and_ingresses() {
    run(include_str!("cases/services.yaml"));
}

#[test]
fn connections() {
    run(include_str!("cases/connections.yaml"));
}

#[test]
fn jobs_and_claims() {
    run(include_str!("cases/jobs_and_claims.yaml"));
}

#[test]
fn placement_and_containers() {
    run(include_str!("cases/pods.yaml"));
}

#[test]
fn faked_and_unusual_work() {
    run(include_str!("cases/faked.yaml"));
}

#[test]
fn what_is_waited_for() {
    run(include_str!("cases/stalls.yaml"));
}

#[test]
fn a_value_that_doubles_with_each_variable_is_given_up() {
    let doubling = (1..80).map(|n| json!({ "name": format!("V{n}"), "value": format!("$(V{0})$(V{0})", n - 1) }));
    let env: Value = [json!({ "name": "V0", "value": "ab" })].into_iter().chain(doubling).collect();
    let pod = json!({ "kind": "Pod", "spec": { "containers": [{ "env": env }] } });
    let given = json!({ "workload": pod, "config_maps": [], "secrets": [], "name": "V0", "value": null, "key": null });
    assert_eq!(judge("gets-env", given, &Work::new(100_000)), Err(Unmet::TooMuchWork));
}

#[test]
fn a_hand_in_gets_only_what_the_workload_reads_of_secrets_by_the_checks_route() {
    let secret = |name: &str| {
        let metadata = json!({ "name": name, "annotations": { "copy": "annotated" } });
        json!({ "kind": "Secret", "metadata": metadata, "data": { "A": format!("{name}A"), "B": format!("{name}B") } })
    };
    let env = json!([{ "name": "C", "valueFrom": { "secretKeyRef": { "name": "keyed", "key": "A" } } }]);
    let projected = json!({ "sources": [{ "secret": { "name": "chosen", "items": [{ "key": "B", "path": "b" }] } }] });
    let spec = json!({
        "containers": [{ "env": env, "envFrom": [{ "secretRef": { "name": "whole" } }] }],
        "volumes": [{ "secret": { "secretName": "mounted" } }, { "projected": projected }],
    });
    let names = ["keyed", "whole", "mounted", "chosen", "private"];
    let pod = json!({ "kind": "Pod", "metadata": { "name": "p" }, "spec": spec });
    let group = Group { objects: names.into_iter().map(secret).chain([pod]).collect(), ..Group::default() };
    let handed_in = |checks: Value| {
        let lab = lab(&group, checks);
        let record = StepRecord::new(&lab, &lab.steps[0], group.facts(&lab.steps[0]), None, &Redactor::default());
        let record = serde_json::to_string(&record).unwrap();
        let values = names.into_iter().flat_map(|name| [format!("{name}A"), format!("{name}B")]);
        values.chain(["private", "annotated"].map(str::to_owned)).filter(|it| record.contains(it)).collect::<Vec<_>>()
    };
    let env = json!({ "use": "gets-env", "with": { "workload": "Pod/p", "name": "A" } });
    let file = json!({ "use": "gets-file", "with": { "workload": "Pod/p", "path": "/a" } });
    assert_eq!(handed_in(json!([env])), ["keyedA", "wholeA", "wholeB"]);
    assert_eq!(handed_in(json!([file])), ["mountedA", "mountedB", "chosenB"]);
    assert_eq!(handed_in(json!([env, file])), ["keyedA", "wholeA", "wholeB", "mountedA", "mountedB", "chosenB"]);
}
