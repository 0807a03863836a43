//! Exams, from the first click to the marks.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::common::{Ran, User, copy_dir, edit, eventually};
use crate::lab;
use crate::server::Server;
use crate::socket::Socket;

/// A class whose lab is a copy, so that it can be mended.
struct Course(User);

impl Course {
    fn new(terms: &str) -> Self {
        let user = User::new();
        copy_dir(lab("quiz").as_ref(), &user.path("quiz"));
        let course = Self(user);
        course.set_terms(terms);
        course
    }

    fn set_terms(&self, terms: &str) {
        self.0.write("class.yaml", format!("format: 1\ntitle: Course\nassignments:\n  - {{ lab: ./quiz, {terms} }}\n"));
    }

    fn edit_lab(&self, old: &str, new: &str) {
        edit(&self.0.path("quiz/lab.yaml"), old, new);
    }

    fn serve(&self) -> Server {
        Server::start(&self.0, "class.yaml", &[])
    }

    fn class(&self, command: &str) -> Ran {
        let words = shlex::split(command).unwrap();
        let words = Vec::from_iter(words.iter().map(String::as_str));
        self.0.run(&[&["class", words[0], "class.yaml", "--data", "data"], &words[1..]].concat())
    }

    fn marks(&self) -> Vec<Value> {
        self.class("marks --format json --exit-zero").expect(0).json()["submissions"].as_array().unwrap().clone()
    }
}

fn time(value: &Value) -> Timestamp {
    value.as_str().unwrap().parse().unwrap()
}

impl Socket {
    #[track_caller]
    fn clock(&mut self, what: &str, fits: impl Fn(&Value) -> bool) -> Value {
        self.latest(what, |message| message["type"] == "clock", fits)
    }

    /// The two tasks that make a ConfigMap, and the word that they ask for.
    fn tasks(&mut self) -> (String, String, String) {
        let lab = self.latest("the tasks come", |message| message["type"] == "lab", |_| true);
        let steps = &lab["lab"]["steps"];
        let word = regex::Regex::new("w-[a-z]{5}").unwrap().find(&steps[0].to_string()).unwrap().as_str().to_owned();
        (steps[0]["id"].as_str().unwrap().to_owned(), steps[1]["id"].as_str().unwrap().to_owned(), word)
    }
}

fn mine(server: &Server, cookie: &str) -> Value {
    server.ask("GET /api/me", cookie, Value::Null).json()["assignments"][0].take()
}

fn results(server: &Server, cookie: &str) -> crate::server::Answer {
    server.ask("GET /api/exam/quiz/results", cookie, Value::Null)
}

fn refusal(server: &Server, cookie: &str) -> String {
    let mut socket = Socket::open(server, "/api/seat/quiz", cookie);
    let refusal = socket.state("failed")["error"]["message"].as_str().unwrap().to_owned();
    assert!(socket.heard.iter().all(|message| message["type"] != "lab"));
    refusal
}

/// It writes to the cluster and to a file for as long as it can. Each write is right only if the time is up.
fn write_from(ends: Timestamp, task: &str, word: &str) -> String {
    let ends = ends.as_microsecond();
    format!(
        r#"kubectl proxy --port 8001 &>/dev/null &
        sleep $(( ({ends} - ${{EPOCHREALTIME/./}}) / 1000000 - 2 )) 2>/dev/null
        until (( ${{EPOCHREALTIME/./}} >= {ends} )); do echo "${{EPOCHREALTIME/./}}" >>ticks; sleep 0.01; done
        echo PEARS=7 >count.txt
        body='{{"metadata":{{"name":"{task}"}},"data":{{"word":"{word}"}}}}'
        printf 'POST /api/v1/namespaces/default/configmaps HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s' ${{#body}} "$body" >/dev/tcp/127.0.0.1/8001
        kubectl create configmap {task} --from-literal word={word}"#
    )
}

fn start_in_background(seat: &mut Socket, script: &str) {
    seat.save("late.sh", script);
    seat.sh("setsid nohup bash late.sh &>/dev/null &");
}

#[test]
fn an_exam_keeps_its_time_and_its_verdicts_until_the_release() {
    let course = Course::new("mode: exam");
    let server = course.serve();
    let (one, two) = (server.join("One"), server.join("Two"));
    course.class("extra-time 5 --learner One").expect(0).says("+5 min, which makes 5 min");
    course.class("extra-time -6 --learner One").expect(2).says("this is at 5");
    let before = mine(&server, &one);
    assert_eq!(before["exam"], json!({ "minutes": 60, "extra_minutes": 5, "tasks": 3, "released": false }));
    assert_eq!([&before["points"], &before["steps"], &before["sitting"]], [&json!(25), &json!([]), &Value::Null]);

    let asked = Timestamp::now();
    let mut seat = server.seat("quiz", &one);
    let ends = time(&seat.clock("the clock starts", |_| true)["ends"]);
    let began = ends - SignedDuration::from_mins(65);
    assert!(asked < began && began < Timestamp::now());
    let (first, second, word) = seat.tasks();
    assert_eq!(seat.sh("kubectl get configmap stock -o name"), "configmap/stock");
    seat.sh(&format!("kubectl create configmap {first} --from-literal word={word}"));
    seat.save("count.txt", "PEARS=8\n");
    server.await_learner(0, "the instructor sees the progress", |learner| {
        learner["seats"]["quiz"]["progress"]["steps"][0]["passed"] == true
    });

    for request in
        [json!({ "type": "check" }), json!({ "type": "hint", "step": "1" }), json!({ "type": "solve", "step": "1" })]
    {
        assert!(seat.refusal(request).ends_with("are not given in this attempt"));
    }
    // A reset past a step would tell whether that has passed.
    assert_eq!(
        seat.refusal(json!({ "type": "reset", "step": "2" })),
        seat.refusal(json!({ "type": "reset", "step": "3" }))
    );
    for command in ["check", "check 1 --reveal", "check --watch", "hint", "solve 1", "timeline configmap/stock"] {
        seat.fails(&format!("labrun {command}"), "are not given in this attempt");
    }
    seat.fails("labrun reset", "loses the work of every task");
    seat.fails("labrun submit", "unrecognized subcommand");
    let status = seat.sh("labrun flag 2 >/dev/null; labrun status");
    assert!(status.contains("⚑ 2") && status.contains("Time left: 1:0") && !status.contains(['✓', '→']), "{status}");
    seat.latest("the flag shows", |message| message["type"] == "lab", |lab| lab["lab"]["steps"][1]["flagged"] == true);
    for message in &seat.heard {
        let steps = message["lab"]["steps"].as_array().into_iter().flatten();
        assert!(steps.into_iter().all(|step| step["passed"] == false && step["score"] == 0 && step["hint_count"] == 0));
        assert!(message["type"] != "verdict" && message["changes"].as_array().is_none_or(Vec::is_empty), "{message}");
    }
    assert_eq!([&mine(&server, &one)["score"], &mine(&server, &one)["sitting"]], [&Value::Null, &json!("running")]);
    assert_eq!(results(&server, &one).status, 400);
    course.class("release").expect(2).says("still being sat, by 1 learner");
    course.class("marks --exit-zero").says("the exam is still being sat");

    course.class("extra-time 10 --all").expect(0);
    seat.clock("everyone has more time", |clock| time(&clock["ends"]) == ends + SignedDuration::from_mins(10));
    course.class("extra-time -10 --all").expect(0);
    course.class("extra-time -5 --learner One").expect(0);

    // The server dies with 8 s left, and is down for longer than that leaves.
    let closes = Timestamp::now() + SignedDuration::from_secs(8) - began.duration_since(asked);
    drop(server);
    course.set_terms(&format!("mode: exam, closes: '{closes}'"));
    course.class("status").expect(0).says("left, paused");
    let server = course.serve();
    let mut seat = server.seat("quiz", &one);
    let clock = seat.clock("the clock runs again", |clock| clock["paused"] == false);
    let left = time(&clock["ends"]).duration_since(time(&clock["now"]));
    assert!((5..=9).contains(&left.as_secs()), "{left}");
    start_in_background(&mut seat, &write_from(time(&clock["ends"]), &second, &word));
    drop(seat);

    server
        .await_learner(0, "it is marked with nobody there", |learner| learner["seats"]["quiz"]["mark"]["score"] == 10);
    assert_eq!(refusal(&server, &one), "the exam has ended");
    assert_eq!(refusal(&server, &two), "this assignment closed before you began it");
    assert_eq!([&mine(&server, &one)["score"], &mine(&server, &one)["sitting"]], [&Value::Null, &json!("ended")]);
    assert_eq!(results(&server, &one).status, 400);

    course.class("release").expect(0).says("Released the results of 1 sitting");
    course.class("extra-time 5 --all").expect(2).says("have been released");
    let shown = results(&server, &one).json();
    let domains = json!([{ "title": "Making", "score": 10, "max_score": 20 }, { "title": "Reading", "score": 0, "max_score": 5 }]);
    assert_eq!([&shown["domains"], &mine(&server, &one)["score"]], [&domains, &json!(10)]);
    assert!(shown["steps"][2].to_string().contains("That is not how many pears there are."), "{shown}");
    assert_eq!(results(&server, &two).status, 400);
    let mut seat = server.seat("quiz", &one);
    assert!(!seat.request(json!({ "type": "read", "path": "ticks" }))["value"]["text"].as_str().unwrap().is_empty());
    assert!(
        seat.refusal(json!({ "type": "write", "path": "late", "text": "", "version": null })).contains("the deadline")
    );

    course.edit_lab("is: 7", "is: 8");
    course.class("regrade").expect(2).says("restart the server");
    drop(server);
    assert_eq!(course.marks()[0]["score"], 10);
    course.class("regrade --accept").expect(2).says("there is no preview");
    course
        .class("regrade")
        .expect(0)
        .says("One: from 10/25 to 15/25 (count from 0/5 to 5/5) Marks that would change: 1 of 1");
    assert_eq!(course.marks()[0]["score"], 10);
    course.class("regrade --accept").expect(0).says("Marks that changed: 1 of 1");

    course.class("override One 11 --step 2 --reason Appeal").expect(2).says("more than the 10 points");
    course.class("override One 3 --step 2 --reason ' '").expect(2).says("a reason has");
    course.class("override One 3 --step 2 --reason '=Nearly there'").expect(0);
    assert_eq!(course.marks()[0]["score"], 18);
    course.class("override One 25 --reason Appeal").expect(0);
    course.class("marks --format json --output marks.json").expect(0);
    course.0.run(&["report", "marks.json", "--format", "csv"]).expect(0).says("One,passed,25,25,13,5,");
    course.class("override One --clear --reason Mistaken").expect(0);
    let mut log = course.class("log").expect(0);
    for entry in [
        "command line One: Extra time: +5 min",
        "server One: Gave back 0:",
        "One: Regraded from 10/25 to 15/25",
        &format!("One: Overrode step {second}, from 0/10 to 3/10: =Nearly there"),
        "One: Took back the override of the mark, from 25/25 to 18/25: Mistaken",
    ] {
        log = log.says(entry);
    }

    course.set_terms("mode: practice");
    course.class("status").expect(2).says("learners have begun quiz as an exam");
}

#[test]
fn a_class_file_says_what_is_wrong_with_an_exam() {
    let course = Course::new("mode: exam");
    course.edit_lab("  minutes: 60\n", "");
    for (terms, said) in [
        ("mode: exam", "class.yaml:4: this exam needs `minutes`, from 1 to 10080"),
        ("mode: exam, minutes: 0", "class.yaml:4: this exam needs `minutes`"),
        (
            "mode: exam, minutes: 1.5",
            "class.yaml:4: assignments[0].minutes: invalid type: floating point `1.5`, expected a whole",
        ),
        ("mode: graded, minutes: 5", "class.yaml:4: only an exam has `minutes`"),
    ] {
        course.set_terms(terms);
        course.class("status").expect(2).says(said);
    }
}

fn named(server: &Server, name: &str) -> Vec<u32> {
    let is_it = |id: &u32| std::fs::read_to_string(format!("/proc/{id}/comm")).is_ok_and(|own| own.trim() == name);
    server.family().into_iter().filter(is_it).collect()
}

fn signal(ids: &[u32], signal: Signal) {
    ids.iter().for_each(|id| crate::common::signal(id.cast_signed(), signal));
}

#[test]
#[ignore = "it waits out three outages"]
fn time_is_given_back_for_each_kind_of_outage_and_a_sitting_can_be_opened_again() {
    let course = Course::new("mode: exam");
    let server = Server::start(&course.0, "class.yaml", &["--max-awake", "1", "--sleep-after", "2s"]);
    let one = server.join("One");
    let mut seat = server.seat("quiz", &one);
    let (first, second, word) = seat.tasks();
    seat.sh(&format!("kubectl create configmap {first} --from-literal word={word}"));
    let mut ends = time(&seat.clock("the clock starts", |_| true)["ends"]);
    let mut given_back = |seat: &mut Socket| {
        let later = |clock: &Value| clock["paused"] == false && time(&clock["ends"]) > ends;
        let new = time(&seat.clock("time is given back", later)["ends"]);
        new.duration_since(std::mem::replace(&mut ends, new)).as_secs()
    };

    signal(&[server.process.id()], Signal::SIGSTOP);
    std::thread::sleep(Duration::from_secs(8));
    signal(&[server.process.id()], Signal::SIGCONT);
    assert!(given_back(&mut seat) >= 8);
    let api_server = named(&server, "kube-apiserver");
    signal(&api_server, Signal::SIGSTOP);
    std::thread::sleep(Duration::from_secs(10));
    signal(&api_server, Signal::SIGCONT);
    assert!(given_back(&mut seat) >= 10);
    signal(&named(&server, "etcd"), Signal::SIGKILL);
    assert!(given_back(&mut seat) >= 1);

    assert_eq!(server.ask("POST /api/exam/quiz/finish", &one, json!({})).status, 200);
    seat.clock("it has ended", |clock| clock["ended"] == true);
    assert_eq!(course.marks()[0]["score"], 10);
    course.class("extra-time 5 --all").expect(0).says("1 sitting had ended, and did not open again");
    assert_eq!(mine(&server, &one)["sitting"], "ended");
    course.class("override One 12 --reason Early").expect(0);
    course.class("extra-time 0 --learner One").expect(2).says("has an override");
    course.class("override One --clear --reason Early").expect(0);
    course.class("extra-time 0 --learner One").expect(0).says("1 sitting opened again");
    let mut seat = server.seat("quiz", &one);
    seat.clock("it runs again", |clock| clock["paused"] == false && clock["ended"] == false);
    seat.sh(&format!("kubectl create configmap {second} --from-literal word={word}"));
    course.class("end-sitting One").expect(0);
    assert_eq!(course.marks()[0]["score"], 20);
    drop(server);

    // A check that now looks at something else finds it in the kept cluster, and a new task displaces none that was drawn.
    course.edit_lab(&format!("ConfigMap/{second}: present"), "ConfigMap/stock: absent");
    course.edit_lab(
        "steps:\n",
        "steps:\n  - { id: lab-2, domain: reading, points: 5, objects: { ConfigMap/x: present } }\n",
    );
    course.0.write("quiz/text/en/lab-2.md", "# New");
    course.class("regrade").expect(0).says(&format!("One: from 20/25 to 16/25 ({second} from 10/10 to 6/10) Marks"));
}

#[test]
#[ignore = "it waits for a close"]
fn neither_a_reload_in_the_queue_nor_a_seat_that_broke_while_warm_costs_time() {
    let closes = Timestamp::now() + SignedDuration::from_secs(60);
    let course = Course::new(&format!("mode: exam, closes: '{closes}'"));
    let server = Server::start(&course.0, "class.yaml", &["--max-awake", "1"]);
    let (one, two) = (server.join("One"), server.join("Two"));
    let is_ready = || {
        std::fs::read_to_string(
            course.0.path("data/seats/1/private/attempts").read_dir().ok()?.next()?.ok()?.path().join("events.jsonl"),
        )
        .ok()
    };
    eventually("the warm seat has started", || is_ready().is_some_and(|events| events.contains("started")));
    std::thread::sleep(Duration::from_secs(3));
    let api_server = named(&server, "kube-apiserver");
    signal(&api_server, Signal::SIGSTOP);
    std::thread::sleep(Duration::from_secs(9));
    let mut first = server.seat("quiz", &one);
    first.clock("the clock waits for the cluster", |clock| clock["paused"] == true);
    signal(&api_server, Signal::SIGCONT);

    let queue = || {
        let mut page = Socket::open(&server, "/api/seat/quiz", &two);
        page.send(json!({ "type": "wake" }));
        page.state("queued");
        page
    };
    let page = queue();
    let had_left = closes.duration_since(Timestamp::now());
    std::thread::sleep(had_left.unsigned_abs() + Duration::from_secs(1));
    drop(page);
    let clock = queue().clock("the clock starts", |_| true);
    assert!(
        time(&clock["ends"]).duration_since(time(&clock["now"])) > had_left - SignedDuration::from_secs(2),
        "{clock}"
    );
}

#[test]
#[ignore = "it starts twenty clusters"]
fn twenty_seats_that_expire_together_are_each_marked_as_they_stood() {
    // The close is brought forward once all are at work, however long that takes.
    let closes = Timestamp::now();
    let course = Course::new(&format!("mode: exam, closes: '{closes}'"));
    let server = course.serve();
    course.class("extra-time 30 --all").expect(0);
    let cookies = Vec::from_iter((0..20).map(|index| server.join(&format!("Learner {index:02}"))));
    // Whoever waits for a seat gets that time on top, so these are woken before their pages come.
    for (index, cookie) in cookies.iter().enumerate() {
        let mut page = Socket::open(&server, "/api/seat/quiz", cookie);
        page.send(json!({ "type": "wake" }));
        page.until("it wakes", |_, message| message["state"] == "starting" || message["state"] == "awake");
        drop(page);
        server.await_learner(index, "the seat is awake", |learner| learner["seats"]["quiz"]["state"] == "awake");
    }
    // To be away for longer than this ends a wait.
    std::thread::sleep(Duration::from_secs(31));
    let mut seats = Vec::from_iter(cookies.iter().map(|cookie| server.seat("quiz", cookie)));
    let mut scores = Vec::new();
    for (index, seat) in seats.iter_mut().enumerate() {
        let (first, _, word) = seat.tasks();
        let (value, score) = [("wrong", 4), (word.as_str(), 10)][index % 2];
        seat.sh(&format!("kubectl create configmap {first} --from-literal word={value}"));
        scores.push(score + if index % 3 == 0 { 5 } else { 0 });
    }
    let minutes = (Timestamp::now() + SignedDuration::from_secs(30)).duration_since(closes).as_mins() + 1;
    course.class(&format!("extra-time {} --all", minutes - 30)).expect(0);
    let due = closes + SignedDuration::from_mins(minutes);
    let mut all_ends = Vec::new();
    for seat in &mut seats {
        let is_due = |clock: &Value| time(&clock["ends"]) < due + SignedDuration::from_secs(30);
        let (ends, (_, second, word)) = (time(&seat.clock("the close is near", is_due)["ends"]), seat.tasks());
        start_in_background(seat, &write_from(ends, &second, &word));
        all_ends.push(ends);
    }
    let spread = all_ends.iter().max().unwrap().duration_since(*all_ends.iter().min().unwrap());
    assert!(spread < SignedDuration::from_secs(1), "{all_ends:?}");

    let until =
        |time: Timestamp| std::thread::sleep(time.duration_since(Timestamp::now()).try_into().unwrap_or_default());
    until(due - SignedDuration::from_secs(4));
    seats.iter_mut().step_by(3).for_each(|seat| seat.save("count.txt", "PEARS=7\n"));
    until(*all_ends.iter().max().unwrap());
    for seat in &mut seats {
        seat.try_to_send(
            json!({ "type": "write", "id": 0, "path": "count.txt", "text": "PEARS=7\n", "version": null }),
        );
    }
    let instructor = server.instructor();
    eventually("all are marked", || {
        let class = server.ask("GET /api/class", &instructor, Value::Null).json();
        class["learners"].as_array().unwrap().iter().all(|learner| learner["seats"]["quiz"]["mark"].is_object())
    });
    println!("All were marked {:#} after the end.", Timestamp::now().duration_since(due));
    assert_eq!(Vec::from_iter(course.marks().iter().map(|mark| mark["score"].clone())), scores);

    let mut margins = Vec::new();
    for (number, ends) in (1..).zip(all_ends) {
        let mut watcher = Socket::open(&server, &format!("/api/class/seat/quiz/{number}"), &instructor);
        watcher.wake();
        let ticks = watcher.request(json!({ "type": "read", "path": "ticks" }))["value"]["text"].take();
        let last =
            Timestamp::from_microsecond(ticks.as_str().unwrap().lines().last().unwrap().parse().unwrap()).unwrap();
        margins.push(ends.duration_since(last).as_millis());
    }
    println!("Each learner's last program ran until this many ms before the end: {margins:?}");
}
