//! Sleeping, queueing, and what is left after a crash.

use serde_json::{Value, json};

use crate::common::{User, eventually, signal};
use crate::lab;
use crate::server::{Server, is_alive};
use crate::socket::Socket;

/// Finds the pantry lab's fruit, and puts it on the shelf.
pub const STOCK: &str = r#"for fruit in fig lime plum pear; do
    kubectl create configmap shelf --from-literal=fruit=$fruit -o yaml --dry-run=client | kubectl apply -f -
    [[ $(labrun check 1 2>&1) != *6/9* ]] || break
done"#;

fn score(user: &User, class: &str) -> Value {
    let marks = user.run(&["class", "marks", class, "--data", "data", "--format", "json", "--exit-zero"]).expect(0);
    marks.json()["submissions"][0]["score"].clone()
}

#[test]
fn a_killed_server_loses_no_file_object_or_mark_and_leaves_no_process() {
    let (user, pantry) = (User::new(), lab("pantry"));
    let server = Server::start(&user, &pantry, &[]);
    let cookie = server.join("Learner");
    let mut seat = server.seat("pantry", &cookie);
    seat.sh(STOCK);
    assert_eq!(score(&user, &pantry), 7, "six points, and one that is hidden");
    seat.sh("kubectl label configmap shelf room=pantry; echo lasting >~/note");
    seat.save("list.yaml", "typed in the editor");
    seat.send(json!({ "type": "view", "view": { "step": "list" } }));
    seat.type_line("setsid nohup sleep 1000 & i=0; while kubectl create configmap c$((++i)); do :; done");
    seat.until("it is at work", |seat, _| seat.printed.contains("configmap/c5 created"));
    assert!(server.family().len() > 8);
    drop(server);

    let server = Server::start(&user, &pantry, &["--max-awake", "1"]);
    let other = server.seat("pantry", &server.join("Other"));
    assert_eq!(score(&user, &pantry), 10, "though the only place is taken");
    drop(other);
    user.run(&["class", "remove", &pantry, "other", "--data", "data"]).expect(0);
    let mut seat = server.seat("pantry", &cookie);
    assert_eq!(
        seat.sh("cat ~/note list.yaml; echo; kubectl get configmap c5 -o name"),
        "lasting\ntyped in the editor\nconfigmap/c5"
    );
    assert!(seat.heard.contains(&json!({ "type": "view", "view": { "step": "list" } })));
    seat.verdict("stock", "passed");

    let is_etcd = |id: &u32| std::fs::read_to_string(format!("/proc/{id}/comm")).is_ok_and(|name| name == "etcd\n");
    signal(server.family().into_iter().find(is_etcd).unwrap().cast_signed(), nix::sys::signal::Signal::SIGKILL);
    seat.send(json!({ "type": "focus", "step": "stock" }));
    assert_eq!(
        seat.until("there is an outage", |_, message| message["error"].is_object())["error"]["fault"],
        "environment"
    );
    seat.until("it is over", |_, message| message["type"] == "outage" && message["error"].is_null());
    assert!(
        !seat
            .heard
            .iter()
            .any(|message| message["verdict"]["id"] == "stock" && message["verdict"]["status"] != "passed")
    );
    assert_eq!(seat.sh("kubectl get configmap c5 -o name"), "configmap/c5");
}

#[test]
fn an_idle_seat_sleeps_for_the_next_in_the_queue_and_wakes_whole() {
    let (user, notes) = (User::new(), lab("notes"));
    let server = Server::start(&user, &notes, &["--max-awake", "1", "--sleep-after", "10s"]);
    let mut first = server.seat("notes", &server.join("First"));
    // This one prints nothing, and is kept awake by its requests.
    first.type_line("labrun solve 1; head -c 200K /dev/zero >/tmp/z; kubectl create secret generic zeros --from-file /tmp/z; while [ ! -e stop ]; do kubectl get pods &>/dev/null; sleep 0.5; done");
    first.until("the loop begins", |seat, _| seat.printed.contains("secret/zeros created"));
    let processes = server.family().split_off(1);

    let [mut second, mut third] = [("Second", 1), ("Third", 2)].map(|(name, place)| {
        let mut socket = Socket::open(&server, "/api/seat/notes", &server.join(name));
        socket.send(json!({ "type": "wake" }));
        assert_eq!(socket.state("queued")["place"], place);
        socket
    });
    let marks = user.run(&["class", "marks", &notes, "--data", "data", "--format", "json"]).json();
    assert_eq!(marks["submissions"].as_array().unwrap().len(), 1, "those who only queue have not begun");
    std::thread::sleep(std::time::Duration::from_secs(12));
    first.save("stop", "");
    first.state("asleep");
    second.state("awake");
    third.until("it moves up", |_, message| message["place"] == 1);
    let cluster = processes.into_iter().filter(|id| is_alive(*id));
    assert_eq!(cluster.count(), 0);
    let size = |folder| {
        let files = walkdir::WalkDir::new(user.path(folder)).into_iter().flatten();
        files.filter_map(|file| file.path().symlink_metadata().ok()).map(|file| file.len()).sum::<u64>()
    };
    eventually("it gives back etcd's reserve", || size("data/seats/1") < 20 << 20);

    for name in ["Third", "Second"] {
        user.run(&["class", "remove", &notes, name, "--data", "data"]).expect(0);
    }
    assert!(!user.path("data/seats/2").exists());
    first.wake();
    assert_eq!(first.sh("kubectl get secret zeros -o name; ls first.yaml"), "secret/zeros\nfirst.yaml");
    assert_eq!(first.verdict("first", "passed")["solved"], true);
}

#[test]
fn an_instructors_look_does_not_begin_a_learners_work() {
    let (user, notes) = (User::new(), lab("notes"));
    let server = Server::start(&user, &notes, &["--max-awake", "1"]);
    let _first = server.seat("notes", &server.join("First"));
    let mut queueing = Socket::open(&server, "/api/seat/notes", &server.join("Second"));
    queueing.send(json!({ "type": "wake" }));
    queueing.state("queued");
    drop(queueing);
    let class = |words: &[&str]| user.run(&[&["class", words[0], &notes, "--data", "data"], &words[1..]].concat());
    class(&["remove", "First"]).expect(0);

    let mut watcher = Socket::open(&server, "/api/class/seat/notes/2", &server.instructor());
    watcher.send(json!({ "type": "wake" }));
    watcher.until("it sees the lab", |_, message| message["lab"].is_object());
    class(&["reset", "Second", "1"]).expect(2).says("has not begun");
    class(&["marks"]).expect(2).says("has not been begun");
}

#[test]
fn a_seat_whose_cluster_will_not_start_can_still_be_reset() {
    let (user, pantry) = (User::new(), lab("pantry"));
    let server = Server::start(&user, &pantry, &["--max-awake", "1"]);
    let cookie = server.join("Learner");
    let mut seat = server.seat("pantry", &cookie);
    seat.sh(STOCK);
    seat.save("notes", "mine");
    assert_eq!(score(&user, &pantry), 7);
    seat.verdict("list", "failed");
    assert!(!json!(seat.heard).to_string().contains("CONCEALED"), "the page shows no hidden check, even in practice");
    drop(server);
    let attempt = user.path("data/seats/1/private/attempts").read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(attempt.join("cluster/serving.key"), "damaged").unwrap();

    let server = Server::start(&user, &pantry, &["--max-awake", "1"]);
    let mut seat = server.seat("pantry", &cookie);
    seat.latest(
        "there is an outage",
        |message| message["type"] == "outage",
        |outage| outage["error"]["fault"] == "environment",
    );
    let marks =
        user.run(&["class", "marks", &pantry, "--data", "data", "--format", "json"]).expect(3).says("it scored 7/30");
    assert_eq!(marks.json()["submissions"][0]["score"], Value::Null);
    assert_eq!(seat.sh("cat notes"), "mine");

    // A reset that is cut short still does the earlier steps, so they earn nothing.
    seat.type_line("labrun reset 2");
    seat.until("the reset is under way", |seat, _| seat.printed.contains("Starting the cluster"));
    drop(server);
    let marks = user.run(&["class", "marks", &pantry, "--data", "data", "--format", "json"]).expect(1).json();
    let step = &marks["submissions"][0]["steps"][0];
    assert_eq!([&step["status"], &step["solved"], &step["score"]], [&json!("passed"), &json!(true), &json!(0)]);
}

#[test]
fn a_reset_brings_back_a_step_that_had_passed_and_was_then_broken() {
    let user = User::new();
    let class = format!("format: 1\ntitle: T\nassignments: [{{ lab: '{}', mode: graded }}]\n", lab("greeting"));
    user.write("class.yaml", class);
    let server = Server::start(&user, "class.yaml", &["--max-awake", "1"]);
    let mut seat = server.seat("greeting", &server.join("Learner"));
    seat.fails("labrun reset 2", "step 1 has not passed");
    seat.save("config.yaml", &std::fs::read_to_string(lab("greeting/steps/configure/solution/config.yaml")).unwrap());
    seat.sh("kubectl create namespace greeting; kubectl apply -f config.yaml");
    seat.verdict("configure", "passed");
    seat.sh("kubectl create secret generic mistake");
    seat.verdict("configure", "failed");

    assert_eq!(seat.request(json!({ "type": "reset", "step": "2" }))["error"], Value::Null);
    assert_eq!(seat.verdict("configure", "passed")["solved"], Value::Null);
    assert_eq!(score(&user, "class.yaml"), 10);
    let is_redone = |change: &Value| change["name"] == "words" && change["by"] == "lab";
    let has_it = |message: &Value| message["changes"].as_array().is_some_and(|all| all.iter().any(is_redone));
    seat.latest("the record does not credit the learner with the reset's work", has_it, |_| true);
}

#[test]
fn a_step_with_a_setup_begins_when_it_is_opened_on_the_page() {
    let (user, garden) = (User::new(), lab("garden"));
    let server = Server::start(&user, &garden, &["--max-awake", "1"]);
    let mut seat = server.seat("garden", &server.join("Learner"));
    seat.sh("kubectl create configmap bed");
    seat.send(json!({ "type": "focus", "step": "water" }));
    seat.sh("kubectl wait configmap/bed --for=jsonpath='{.data.soil}'=dry --timeout=120s
        kubectl patch configmap bed -p 'data: { soil: wet }'");
    seat.verdict("water", "passed");
    assert_eq!(score(&user, &garden), 10, "the weed of step 1 is still there");
}

#[test]
#[ignore = "it takes several minutes"]
fn every_built_in_lab_can_be_finished_and_marked_in_a_seat() {
    let listed = User::new().run(&["list"]).expect(0).stdout;
    for lab in listed.lines().filter_map(|line| line.split(' ').next()) {
        let user = User::new();
        let server = Server::start(&user, lab, &["--max-awake", "1"]);
        let mut seat = server.seat(lab, &server.join("Learner"));
        let steps =
            seat.latest("the lab is shown", |message| message["type"] == "lab", |_| true)["lab"]["steps"].take();
        for step in steps.as_array().unwrap() {
            seat.sh(&format!("labrun solve {}", step["number"]));
        }
        seat.sh("labrun check");
        drop(server);
        let marks = user.run(&["class", "marks", lab, "--data", "data", "--format", "json"]).json();
        let passed = crate::common::steps_with(&marks["submissions"][0], "passed");
        assert_eq!(passed.len(), steps.as_array().unwrap().len(), "{marks:#}");
    }
}
