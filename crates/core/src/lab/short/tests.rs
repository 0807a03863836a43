//! The short forms from YAML to verdict, on made-up evidence.

use serde_json::{Value, json};

use crate::check::{Status, StepVerdict, check_step};
use crate::lab::{Lab, LabSource, Source, Step, setup};
use crate::record::history::History;
use crate::record::{Fact, Facts, Missing, file};

fn source(step: &str) -> LabSource {
    let lab = format!(
        "format: 1\nid: t\nnamespace: t\nvariables: {{ app: {{ name: web }} }}\nsteps:\n- id: s\n{}",
        textwrap::indent(step, "  ")
    );
    let manifest = "{ apiVersion: v1, kind: Pod, metadata: { name: p } }";
    let texts =
        [("text/en/lab.md", "# T"), ("text/en/s.md", "# S\na.txt p.yaml"), ("steps/s/solution/p.yaml", manifest)];
    LabSource::of(
        [("lab.yaml", &*lab), ("steps/s/solve.sh", "true"), ("steps/s/break.sh", "true")].into_iter().chain(texts),
    )
}

/// A cluster with one Deployment, and a workspace with one file.
#[derive(Default)]
struct World {
    object: Value,
    log: String,
    answers: &'static str,
}

fn deployment(version: usize, replicas: u32) -> Value {
    let metadata = json!({ "name": "web", "uid": "u", "resourceVersion": version.to_string() });
    json!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": { "replicas": replicas, "minReadySeconds": version } })
}

impl World {
    /// `how` is `scale`, `label`, `refused`, `dry` or `delete`.
    fn after(writes: &[(&str, &str, u32)]) -> Self {
        let mut world = Self::default();
        for (version, (user, how, replicas)) in (1..).zip(writes) {
            let mut response = deployment(version, *replicas);
            if *how == "scale" {
                let spec = if *replicas == 0 { json!({}) } else { json!({ "replicas": replicas }) };
                response = json!({ "kind": "Scale", "metadata": response["metadata"], "spec": spec });
            } else if *how == "delete" {
                response = json!({ "kind": "Status", "details": { "uid": "u" } });
            }
            let event = json!({
                "user": { "username": format!("labrun:{user}") },
                "verb": if *how == "delete" { "delete" } else { "patch" },
                "requestURI": if *how == "dry" { "/x?dryRun=All" } else { "/x" },
                "objectRef": {
                    "resource": "deployments", "apiGroup": "apps", "namespace": "t", "name": "web",
                    "subresource": if *how == "scale" { "scale" } else { "" },
                },
                "responseStatus": { "code": if *how == "refused" { 422 } else { 200 }, "message": "it is invalid" },
                "requestObject": if *how == "label" { json!({ "metadata": {} }) } else { json!({ "spec": { "replicas": replicas } }) },
                "responseObject": response,
            });
            world.log += &format!("{event}\n");
        }
        world
    }

    fn facts(&self, step: &Step) -> Facts {
        let fact = |source: &Source| match source {
            Source::Object(object) if self.object.is_null() && object.errors => {
                json!({ "kind": "Status", "code": 404 }).into()
            }
            Source::Object(_) if self.object.is_null() => Fact::Missing(Missing::new("It is not there.")),
            Source::Object(_) => self.object.clone().into(),
            Source::History(filter) => {
                Value::from(History::new(self.log.clone().into_bytes()).select(filter, "t")).into()
            }
            Source::File(wanted) => file::parse(wanted, self.answers, &step.keys(source)).into(),
            other => panic!("{other:?}"),
        };
        step.sources().into_iter().map(|source| (source.clone(), fact(source))).collect()
    }

    fn verdict(&self, step: &str) -> StepVerdict {
        let lab = Lab::lint(&source(step)).unwrap();
        check_step(&lab.steps[0], &self.facts(&lab.steps[0]), false)
    }

    /// The message of the first failure, or nothing.
    fn says(&self, step: &str) -> String {
        let verdict = self.verdict(step);
        assert_eq!(verdict.status == Status::Passed, verdict.faults().next().is_none());
        verdict.faults().next().map(|check| check.message.clone()).unwrap_or_default()
    }
}

#[test]
fn an_object_is_judged_as_it_is_now() {
    let (there, gone) = (World { object: deployment(1, 2), ..World::default() }, World::default());
    let mut going = World { object: deployment(1, 2), ..World::default() };
    going.object["metadata"]["deletionTimestamp"] = "now".into();
    for (world, expected, message) in [
        (&there, "{ spec: { replicas: 2 } }", ""),
        (&there, "{ spec: { replicas: 3 } }", "In Deployment web, spec.replicas is 2, and the task asks for 3."),
        (&there, "present", ""),
        (&there, "absent", "Deployment web is still there."),
        (&gone, "absent", ""),
        (&gone, "present", "It is not there."),
        (&going, "present", "Deployment web is being deleted."),
        (&going, "absent", "Deployment web is being deleted, and has not gone yet."),
    ] {
        assert_eq!(world.says(&format!("objects: {{ deploy/web: {expected} }}")), message, "{expected}");
    }
    let waits = |world: &World, expected: &str| {
        world.verdict(&format!("objects: {{ deploy/web: {expected} }}")).checks[0].waiting
    };
    assert!(waits(&there, "{ status: { replicas: 2 } }") && waits(&going, "absent"));
    assert!(!waits(&there, "{ spec: { replicas: 3 }, status: { replicas: 3 } }") && !waits(&there, "absent"));
}

#[test]
fn only_the_learners_own_successful_write_has_happened() {
    let step = |replicas: u32| {
        format!("checks: [{{ happened: {{ write: deployments/web, has: {{ spec: {{ replicas: {replicas} }} }} }} }}]")
    };
    let made = ("lab", "", 1);
    for (writes, replicas, message) in [
        (&[made, ("learner", "scale", 5)][..], 5, ""),
        (&[made, ("learner", "scale", 0)], 0, ""),
        (&[made, ("learner", "", 4), ("learner", "", 5), ("learner", "scale", 2)], 5, ""),
        (&[made, ("lab", "scale", 5), ("learner", "scale", 5)], 5, ""),
        (
            &[made, ("lab", "scale", 5)],
            5,
            "The history does not show that you changed Deployment web as the task asks.",
        ),
        (&[made, ("lab", "scale", 5), ("learner", "label", 5)], 5, "was already so before your change"),
        (
            &[made, ("learner", "scale", 4)],
            5,
            "When you last changed Deployment web, spec.replicas was 4, and the task asks for 5.",
        ),
        (&[made, ("learner", "refused", 5)], 5, "Your last try was refused: it is invalid."),
        (&[made, ("learner", "dry", 5)], 5, "a dry run"),
    ] {
        let said = World::after(writes).says(&step(replicas));
        assert!(said.contains(message) && said.is_empty() == message.is_empty(), "{writes:?}: {said}");
    }
    let deleted = "checks: [{ happened: { delete: deploy/w*, has: { spec: { replicas: 1 } } } }]";
    assert_eq!(World::after(&[made, ("learner", "delete", 0)]).says(deleted), "");
}

#[test]
fn a_write_about_something_else_does_not_ask_for_a_default() {
    let step = "checks: [{ happened: { write: deploy/web, has: { spec: { paused: false } } } }]";
    assert!(World::after(&[("lab", "", 1), ("learner", "label", 1)]).says(step).contains("already so"));
}

#[test]
fn a_read_that_was_answered_with_a_table_has_the_object_as_it_was_then() {
    let mut world = World::after(&[("lab", "", 3), ("learner", "", 0), ("lab", "", 4)]);
    let mut events: Vec<Value> = world.log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    (events[1]["verb"], events[1]["responseObject"]) = ("get".into(), json!({ "kind": "Table" }));
    world.log = events.iter().map(|event| format!("{event}\n")).collect();
    let says = |count: u32| {
        world.says(&format!(
            "checks: [{{ happened: {{ read: deploy/web, has: {{ spec: {{ replicas: {count} }} }} }} }}]"
        ))
    };
    assert!(says(3).is_empty() && says(4).contains("spec.replicas was 3"), "{}", says(3));
}

#[test]
fn a_failed_setup_is_the_labs_fault_unless_the_learner_may_be_why() {
    let write = json!({ "ok": true, "verb": "delete", "resource": "namespaces" });
    let with = |key: &str, value: Value| {
        let mut entry = write.clone();
        entry[key] = value;
        entry
    };
    let (missing, unknown) = ("namespaces \"a\" not found", "no matches for kind \"Widget\"");
    for (said, is_reached, request, is_labs_fault) in [
        ("timed out", true, write.clone(), true),
        ("yq: command not found", true, write.clone(), true),
        ("a: Permission denied", true, write.clone(), true),
        ("timed out", false, write.clone(), false),
        (missing, true, write.clone(), false),
        (missing, true, with("verb", json!("get")), true),
        (missing, true, with("ok", json!(false)), true),
        (missing, true, with("dryRun", json!(true)), true),
        (missing, true, with("group", json!("authorization.k8s.io")), true),
        (unknown, true, write.clone(), true),
        (unknown, true, with("resource", json!("customresourcedefinitions")), false),
    ] {
        let failure = setup::SetupFailure::new(said, is_reached, [request.clone()]);
        assert_eq!(failure.is_labs_fault, is_labs_fault, "{said} after {request}");
    }
    let errors = "spec: Forbidden: spec is immutable\n- a\n+ b\n\n";
    let causes = [setup::cause(errors, 1), setup::cause(errors, 127), setup::cause("", 2)];
    assert_eq!(causes, ["spec: Forbidden: spec is immutable", "+ b", "exit code 2"]);
}

#[test]
fn wording_says_what_an_entry_is_about_and_names_no_object_that_was_drawn() {
    let step = "checks:\n- { objects: { Pod/a: { spec: { hostname: a }, metadata: { labels: { a: b } } } }, points: 1 }\n\
        - { use: cronjob, with: { name: a }, title: It runs nightly, id: own }\n\
        answers: { a.txt: { NODE: { name: { of: 'Pod/{{ app }}', field: spec.nodeName } } } }";
    let checks = Lab::lint(&source(step)).unwrap().steps.remove(0).checks;
    let titles: Vec<&str> = checks.iter().map(|check| check.title.as_str()).collect();
    assert!(
        titles.contains(&"Pod a has the right hostname, labels") && titles.contains(&"It runs nightly"),
        "{titles:?}"
    );
    assert!(!format!("{:?}", checks.last().map(|check| (&check.look, &check.test))).contains("web-"));
    assert!(checks.iter().any(|check| crate::lab::Variant::names_check("own", &check.id)));
    assert!(!crate::lab::Variant::names_check("own", "owner.a"));
}

#[test]
fn one_thing_may_have_to_follow_another() {
    let step = "checks:\n- { happened: { write: deploy/web, has: { spec: { replicas: 5 } } }, as: up }\n\
        - happened: { write: deploy/web, where: it.spec.replicas == low && it.spec.absent == 1 || it.spec.replicas == 2, after: up }\n\
        let: { low: up.spec.replicas - 5 }";
    let scalings = |counts: &[u32]| {
        let own = counts.iter().map(|count| ("learner", "scale", *count));
        World::after(&[("lab", "", 1)].into_iter().chain(own).collect::<Vec<_>>()).says(step)
    };
    assert_eq!(scalings(&[2, 5, 2]), "");
    assert!(scalings(&[2, 5]).contains("not after"));
    assert!(scalings(&[5, 0]).contains("does not show"));
}

#[test]
fn an_answer_may_be_of_any_time_that_it_happened() {
    let step = "checks: [{ happened: { write: deploy/web, has: { spec: { replicas: 5 } } }, as: scaled }]\n\
        answers: { a.txt: { READY_AFTER: { number: scaled.spec.minReadySeconds, wrong: { 3: That was at 4. } } } }";
    let writes = [("lab", "", 1), ("learner", "scale", 5), ("learner", "", 4), ("learner", "", 5)];
    for (answers, message) in [
        ("ready after = 1", ""),
        ("READY_AFTER=4", ""),
        ("READY_AFTER=3", "That is not what the cluster said. That was at 4."),
        ("READY_AFTER=4 s", "Write one number, in digits, with no words after it."),
        ("OTHER=4", "There is no READY_AFTER= line."),
    ] {
        assert_eq!(World { answers, ..World::after(&writes) }.says(step), message, "{answers}");
    }
    let early = World { answers: "READY_AFTER=1", ..World::after(&writes[..1]) }.verdict(step);
    assert!(early.checks[1].skipped, "a prediction is not called wrong before the work is done");
}

#[test]
fn an_answer_brings_its_own_wording_and_never_gives_itself_away() {
    let step = "answers: { a.txt: { COUNT: { number: { of: Deployment/web, field: spec.replicas }, \
        mistakes: [{ when: int(it) > 100, message: Too many. }] } } }";
    let check =
        World { object: deployment(1, 71), answers: "\nCOUNT=200", ..World::default() }.verdict(step).checks.remove(0);
    assert_eq!((&*check.id, &*check.title, check.line), ("count", "COUNT in a.txt is right", Some(2)));
    assert_eq!(check.message, "That is not what Deployment web has now. Too many.");
    assert_eq!(
        (check.look.as_deref(), check.expected.as_deref()),
        (Some("kubectl get deployment web -o yaml"), Some("71"))
    );
}

#[test]
fn an_obstacle_ends_the_wait_and_is_named() {
    let step = "evidence: { web: { object: deploy/web } }\nchecks:\n\
        - happened: { write: deploy/web, by: lab }\n  message: Not yet.\n  \
        obstacles: [{ when: web.spec.paused, message: Paused. }, { when: web.spec.replicas == 0, message: No Pods. }]";
    for (writes, replicas, message, waiting) in
        [(&[][..], 1, "Not yet.", true), (&[], 0, "Not yet. No Pods.", false), (&[("lab", "", 1)], 0, "", false)]
    {
        let check = World { object: deployment(1, replicas), ..World::after(writes) }.verdict(step).checks.remove(0);
        assert_eq!((&*check.message, check.waiting), (message, waiting));
    }
}

#[test]
fn a_refusal_is_not_called_the_last_try_once_another_has_succeeded() {
    let world = World::after(&[("lab", "", 1), ("learner", "refused", 5), ("learner", "", 4)]);
    let said = world.says("checks: [{ happened: { write: deploy/web, where: it.spec.replicas == 5 } }]");
    assert!(said.starts_with("The history does not show"), "{said}");
}

#[test]
fn manifests_may_be_a_map_of_files_to_their_objects() {
    for manifests in ["{ p.yaml: Pod/p }", "{ p.yaml: [Pod/p] }", "[{ path: p.yaml, objects: [Pod/p] }]"] {
        let step = Lab::lint(&source(&format!("manifests: {manifests}"))).unwrap().steps.remove(0);
        assert_eq!((&*step.manifests[0].path, &*step.manifests[0].objects), ("p.yaml", &["Pod/p".to_owned()][..]));
        assert_eq!(step.checks[0].id, "p-yaml-holds-pod-p");
    }
}

#[test]
fn a_step_earns_nothing_until_its_setup_has_succeeded() {
    let step = "setup: break.sh\nchecks: [{ objects: { Deployment/web: present }, points: 3 }]";
    let lab = Lab::load(&source(step), "", "en").unwrap();
    let after = |marks: &[(&str, Option<&str>)]| {
        let event = |(user, failure): &(&str, Option<&str>)| {
            let target = json!({ "resource": "configmaps", "namespace": "kube-system" });
            let event = json!({ "user": { "username": format!("labrun:{user}") }, "verb": "create", "requestURI": "/x?dryRun=All", "objectRef": target,
                "responseStatus": { "code": 403 }, "requestObject": setup::mark(&lab.steps[0], failure.map(|said| setup::SetupFailure::new(said, false, []))) });
            format!("{event}\n")
        };
        let verdict =
            World { object: deployment(1, 1), log: marks.iter().map(event).collect(), answers: "" }.verdict(step);
        (verdict.score, verdict.checks[0].message.clone())
    };
    for (marks, score, message) in [
        (&[][..], 0, "has not begun"),
        (&[("learner", None)], 0, "has not begun"),
        (&[("lab", Some("no web"))], 0, "(no web)"),
        (&[("lab", Some("no web")), ("lab", None)], 3, ""),
    ] {
        let (earned, said) = after(marks);
        assert!(earned == Some(score) && said.contains(message), "{marks:?}: {earned:?} {said}");
    }
}

#[test]
fn answers_about_the_learners_own_cluster_need_a_hand_in_unless_a_script_replays_it() {
    let needs_hand_in = |step: &str, scripts: &[&str]| {
        let mut source = source(step);
        source.files.extend(scripts.iter().map(|name| (format!("steps/s/{name}"), "true".to_owned())));
        let lab = Lab::load(&source, "", "en").unwrap();
        lab.needs_hand_in(&lab.steps[0])
    };
    let quiz = "answers: { a.txt: { A: { number: 3 } } }";
    let observed = "answers: { a.txt: { A: { name: { of: Pod/p, field: spec.nodeName } } } }";
    assert!(!needs_hand_in(quiz, &[]) && !needs_hand_in(observed, &["replay.sh"]));
    assert!(needs_hand_in(observed, &[]) && needs_hand_in(&format!("{quiz}\nobjects: {{ Pod/p: present }}"), &[]));
}

#[test]
fn the_learners_copy_gathers_what_hidden_short_forms_read_and_holds_nothing_that_they_require() {
    let whole = source(
        "setup: break.sh\nmanifests: [{ path: p.yaml, objects: [Pod/p] }]\nobjects: { Pod/p: present }\nchecks:\n\
        - { hidden: true, objects: { 'Deployment/{{ app }}': { metadata: { namespace: other, labels: { a: SECRET } } }, Pod/q: absent } }\n\
        - { hidden: true, happened: { write: deploy/web, has: { metadata: { labels: { a: SECRET } } } } }\n\
        - { hidden: true, manifest: p.yaml, has: { spec: { hostname: SECRET } } }\n\
        - { hidden: true, answers: { a.txt: { A: { text: { is: SECRET } }, B: { name: { of: Pod/r, field: 'metadata.labels.SECRET' } } } } }",
    );
    let copy = whole.learners_copy().unwrap();
    assert!(copy.files.values().all(|text| !text.contains("SECRET")) && copy.files.contains_key("steps/s/break.sh"));
    let [whole, copy] = [whole, copy].map(|source| Lab::load(&source, "1", "en").unwrap().steps.remove(0));
    assert_eq!((whole.sources(), &whole.files), (copy.sources(), &copy.files));
    assert_eq!(copy.withheld, 4);
}

#[test]
fn a_slip_in_a_short_form_is_named_with_its_line() {
    for (step, line, words) in [
        ("objects:\n  'Deployment/{{ app }}':\n    spec:\n      replica: 3", 10, "did you mean `replicas`?"),
        ("objects:\n  Pod/p: { absent: 'true' }", 8, "write `absent: true`"),
        ("objects:\n  Deploymnet/web: present", 8, "did you mean `Deployment`?"),
        ("objects: { Widget/a: present }", 7, "give its `apiVersion`"),
        (
            "evidence: { t: { timeline: { resource: pods, fields: {} } } }\nchecks: [{ title: a, that: t == t }]",
            7,
            "does not name one object",
        ),
        ("objects: { Pod: present }", 7, "does not name one object"),
        ("objects: { Pod/a: gone }", 7, "`present`, `absent`"),
        ("objects: { Pod/a: { points: 3 } }", 7, "an entry under `checks`"),
        ("objects: { Pod/a: { ready: 0 } }", 7, "a number from 1"),
        ("objects: {}", 7, "names no object"),
        ("answers: {}", 6, "has no check"),
        ("answers: { a.txt: { A: { text: OOMKilled } } }", 7, "{ is: VALUE }"),
        ("answers: { a.txt: { A: { text: { is: 1.10 } } } }", 7, "reads as 1.1"),
        ("answers: { a.txt: { A: { text: { is: a }, number: 1 } } }", 7, "exactly one type"),
        ("answers: { a.txt: { A: { name: { of: Pod/a, field: spec.nodename } } } }", 7, "did you mean `nodeName`?"),
        ("answers: { b.txt: { A: { number: 1 } } }", 6, "never mentions b.txt"),
        ("checks: [{ happened: { write: deploymnets/web } }]", 7, "did you mean `deployments`?"),
        ("checks: [{ happened: { write: pods }, has: { spec: {} } }]", 7, "move it into `happened`"),
        ("checks: [{ happened: { write: pods, has: { spce: {} } } }]", 7, "did you mean `spec`?"),
        ("checks: [{ happened: { write: pods, after: first } }]", 7, "`as: first`"),
        ("checks: [{ happened: { by: lab } }]", 7, "not clear what has to happen"),
        (
            "manifests: [{ path: p.yaml, objects: [Pod/p] }]\nchecks: [{ manifest: p.yaml, has: { spec: { hostnam: a } } }]",
            8,
            "`hostname`",
        ),
        (
            "evidence: { p: { object: Pod/p } }\nchecks: [{ title: a, actual: p.spec, has: { hostnam: null } }]",
            8,
            "`hostname`",
        ),
        ("manifests:\n  p.yaml: Pod/p\n  a.txt: Pod/q", 9, "solution/a.txt is missing"),
        ("manifests: { path: p.yaml, objects: [Pod/p] }", 7, "start each with `-`"),
        ("checks: [{ happened: { write: pods }, obstacles: [{ when: 'true', message: A }] }]", 7, "does not wait"),
        ("setup: nothing.sh\nobjects: { Pod/a: present }", 7, "has no nothing.sh"),
    ] {
        let problems = Lab::lint(&source(step)).unwrap_err().problems;
        let said = format!("{}: {} {}", problems[0].line, problems[0].message, problems[0].fix);
        assert!(said.contains(words) && problems[0].line == line, "{step}\n{said}");
    }
}

#[test]
fn a_change_is_a_successful_write_or_deletion_and_a_mistake_with_no_when_is_any_other() {
    let step = "evidence: { all: { history: { change: deploy/web/*, by: '*' } } }\n\
        checks: [{ title: A, that: size(all) == 3, mistakes: [{ when: 'all == []', message: None. }, { message: Other. }] }]";
    let writes = [
        ("lab", "", 1),
        ("learner", "refused", 2),
        ("learner", "dry", 2),
        ("learner", "scale", 2),
        ("learner", "delete", 0),
    ];
    assert_eq!([0, 4, 5].map(|count| World::after(&writes[..count]).says(step)), ["None.", "Other.", ""]);
}

#[test]
fn an_answer_from_a_timeline_says_how_to_see_it() {
    let step = "evidence: { t: { timeline: { resource: Deployment/web, namespace: shop, fields: { count: spec.replicas } } } }\n\
        answers: { a.txt: { A: { number: 't.map(w, w.now.count)' } } }";
    let look = Lab::load(&source(step), "", "en").unwrap().steps.remove(0).checks.remove(0).look;
    assert_eq!(look.as_deref(), Some("labrun timeline -n shop deployments.apps/web spec.replicas"));
}
