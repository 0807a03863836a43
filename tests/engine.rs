//! Many attempts in one process, as a server would hold them.
#![allow(clippy::unwrap_used)]

mod common;

use std::sync::{Arc, Mutex};

use common::{BINARY, User, project};
use include_dir::Dir;
use jiff::Timestamp;
use labrun_core::error::Result;
use labrun_core::event::{Event, EventKind, Observer, Progress};
use labrun_core::policy::{Feedback, Policy};
use labrun_engine::attempt::{StartOptions, TimelineQuery};
use labrun_engine::{Config, Engine, Library};
use serde_json::{Value, json};

const ALL: Policy = Policy { reveal: true, ..Policy::PRACTICE };
const HINT: &str = "Ask for the metadata";
const SOLUTION: &str = "jsonpath";
const REASON: &str = "not what the cluster said";

/// Nothing of this process's own environment is in it, apart from PATH and the cache of programs.
fn engine(user: &User) -> Engine {
    static NOTHING: Dir = Dir::new("", &[]);
    let config = Config {
        labrun: BINARY.into(),
        home_dir: user.path("home"),
        state_dir: user.path("state/labrun"),
        cache_dir: common::cache().join("labrun"),
        temp_dir: user.path("tmp"),
        current_dir: user.path(""),
        path: std::env::var_os("PATH"),
        ..Config::default()
    };
    let search_path = vec![project("tests/labs")];
    Engine::new(config, Library { labs: &NOTHING, checks: &NOTHING, search_path, current_dir: user.path("") })
}

#[derive(Default)]
struct Recorder {
    events: Mutex<Vec<Event>>,
    progress: Mutex<Vec<Progress>>,
}

impl Observer for Recorder {
    fn event(&self, event: &Event) {
        self.events.lock().unwrap().push(event.clone());
    }

    fn progress(&self, progress: &Progress) {
        self.progress.lock().unwrap().push(progress.clone());
    }
}

/// What one learner got, with each refusal in place of its result.
struct Sitting {
    name: String,
    /// The right answer to step 1, which only this learner's cluster has.
    answer: String,
    everything_told: String,
    refused: Vec<&'static str>,
    events: Vec<String>,
}

/// Gives a wrong answer, and then asks for all that could give away the right one.
async fn sit(engine: Engine, name: String, policy: Policy) -> Sitting {
    let recorder = Arc::new(Recorder::default());
    let engine = engine.with_observer(recorder.clone());
    let options = StartOptions {
        lab: "notes".into(),
        dir: Some(name.clone().into()),
        owner: Some(name.clone()),
        ..StartOptions::default()
    };
    let (attempt, ..) = engine.start(options.clone(), Policy { deadline: None, ..policy }).await.unwrap();
    let intrusion = engine.start(StartOptions { owner: Some("another".into()), ..options }, ALL).await;
    assert!(intrusion.is_err_and(|error| error.message.contains("of someone else's")));

    let shell = attempt.shell_environment().await.unwrap();
    std::fs::copy(project("tests/labs/notes/steps/first/solution/first.yaml"), shell.workspace.join("first.yaml"))
        .unwrap();
    std::fs::write(shell.workspace.join("first.txt"), "uid=guess\n").unwrap();
    let mut kubectl = std::process::Command::new("kubectl");
    kubectl.args(["apply", "-f", "first.yaml", "-o", "jsonpath={.metadata.uid}"]).current_dir(&shell.workspace);
    kubectl.env_clear().env("PATH", &shell.tools).envs(&shell.variables);
    let applied = tokio::task::spawn_blocking(move || kubectl.output().unwrap()).await.unwrap();
    assert!(applied.status.success(), "{applied:?}");

    let attempt = engine.open(attempt.id(), policy).await.unwrap();
    let watched = async { attempt.watch().await?.verdict("first").await };
    let (show, shown) = std::sync::mpsc::channel();
    let query =
        TimelineQuery { kind: "configmap".into(), name: "first".into(), namespace: None, fields: vec!["data".into()] };
    let results = [
        ("check", told(attempt.check(None).await)),
        ("watch", told(watched.await)),
        ("eval", told(attempt.evaluate("1".into(), None).await.map(Result::ok))),
        ("timeline", told(attempt.timeline(query).await)),
        ("hint", told(attempt.hint(Some("1".into())).await)),
        ("solve", told(attempt.solve("2".into(), Box::new(move |_, solution| show.send(solution).unwrap())).await)),
        ("solution", json!(shown.try_recv().ok())),
        ("overview", told(attempt.overview().await)),
    ];
    let mut refused: Vec<&str> =
        results.iter().filter(|(_, result)| result.get("Err").is_some()).map(|(what, _)| *what).collect();
    if refused.contains(&"solve") {
        // Skipping ahead would run the solution of step 1.
        refused.extend(attempt.reset("2".into()).await.is_err().then_some("reset"));
    }
    attempt.stop().await.unwrap();

    let events = attempt.events().await.unwrap();
    assert_eq!(events, *recorder.events.lock().unwrap(), "{name} heard other events than were stored");
    assert!(events.is_sorted_by_key(|event| event.time));
    let stored = engine.open(attempt.id(), ALL).await.unwrap().events().await.unwrap();
    assert_eq!(stored.iter().filter(|event| event.kind == EventKind::Created).count(), 1);
    Sitting {
        name,
        answer: String::from_utf8(applied.stdout).unwrap(),
        everything_told: format!("{} {events:?} {:?}", json!(results), recorder.progress.lock().unwrap()),
        refused,
        events: events.iter().map(|event| json!(event)["event"].as_str().unwrap().to_owned()).collect(),
    }
}

fn told(result: Result<impl serde::Serialize>) -> Value {
    json!(result)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn eight_attempts_at_once_each_get_only_their_own_and_what_their_policy_shows() {
    let exam = Policy { hints: false, solve: false, reveal: false, feedback: Feedback::None, deadline: None };
    let all_refused = "check watch eval timeline hint solve reset";
    // Each policy, what it refuses, which of the hint, the solution, the reason and the answer it shows, and its events.
    let cases = [
        (ALL, "", [true, true, true, true], "checked checked checked hint-given solution-shown solved checked"),
        (
            Policy::PRACTICE,
            "eval",
            [true, true, true, false],
            "checked checked checked hint-given solution-shown solved checked",
        ),
        (
            Policy { hints: false, ..ALL },
            "hint",
            [false, true, true, true],
            "checked checked checked solution-shown solved checked",
        ),
        (
            Policy { solve: false, ..Policy::PRACTICE },
            "eval solve reset",
            [true, false, true, false],
            "checked checked checked hint-given",
        ),
        (
            Policy { feedback: Feedback::Verdicts, ..ALL },
            "eval timeline",
            [true, true, false, false],
            "checked checked checked hint-given solution-shown solved checked",
        ),
        (
            Policy { feedback: Feedback::None, ..ALL },
            "check watch eval timeline solve reset",
            [true, false, false, false],
            "hint-given",
        ),
        (exam, all_refused, [false; 4], ""),
        (Policy { deadline: Some(Timestamp::now()), ..ALL }, all_refused, [false; 4], ""),
    ];
    let user = User::new();
    let engine = engine(&user);
    let tasks = cases
        .iter()
        .enumerate()
        .map(|(index, case)| tokio::spawn(sit(engine.clone(), format!("learner-{index}"), case.0)));
    let sittings = futures::future::try_join_all(tasks).await.unwrap();

    for (sitting, (policy, refused, shows, events)) in sittings.iter().zip(cases) {
        let told = &sitting.everything_told;
        assert_eq!(sitting.refused.join(" "), refused, "{policy:?}: {told}");
        assert_eq!(
            [HINT, SOLUTION, REASON, &sitting.answer].map(|text| told.contains(text)),
            shows,
            "{policy:?}: {told}"
        );
        assert_eq!(
            sitting.events.join(" "),
            format!("created started {events} stopped").replace("  ", " "),
            "{policy:?}"
        );
        for other in sittings.iter().filter(|other| other.name != sitting.name) {
            assert!(
                !told.contains(&other.name) && !told.contains(&other.answer),
                "{} was told of {}",
                sitting.name,
                other.name
            );
        }
    }
    assert_eq!(user.processes(), []);
}

#[test]
fn the_learners_folder_has_no_token_or_key_but_their_own() {
    let user = User::new();
    user.start(project("tests/labs/notes").to_str().unwrap());
    let kubeconfig = std::path::PathBuf::from(user.sh(r#"kubectl get namespaces >/dev/null; printf %s "$KUBECONFIG""#));
    let files = walkdir::WalkDir::new(kubeconfig.parent().unwrap()).into_iter().flatten();
    let texts: String = files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();

    let tokens = std::fs::read_to_string(kubeconfig.with_file_name("../cluster/tokens.csv")).unwrap();
    let rows = tokens.lines().map(|line| line.split(',').collect::<Vec<_>>());
    assert_eq!(rows.filter(|row| texts.contains(row[0])).map(|row| row[1]).collect::<Vec<_>>(), ["labrun:learner"]);
    assert!(!texts.contains("PRIVATE KEY"));
}
