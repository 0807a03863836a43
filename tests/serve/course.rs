//! A class file with a roster, from the links to the gradebook.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::common::User;
use crate::lab;
use crate::server::{Server, secret_of};
use crate::socket::Socket;

const ROSTER: &str = "Student,ID,SIS User ID,Email,homework (7)\n    Points Possible,,,,30\n\
    \"One, Student\",101,102,one@example.invalid,\n=Two,102,s2,two@example.invalid,\n";

fn write_class(user: &User, closes: &str) {
    let [pantry, notes] = ["pantry", "notes"].map(lab);
    let class = format!(
        "format: 1\ntitle: Course\nroster: roster.csv\nassignments:
  - {{ lab: '{notes}', mode: practice, opens: 2999-01-01T00:00Z }}
  - {{ lab: '{pantry}', id: homework, mode: graded, closes: '{closes}' }}\n"
    );
    user.write("course/class.yaml", class);
    user.write("course/roster.csv", ROSTER);
}

#[test]
fn a_graded_assignment_is_marked_as_it_stood_at_the_close() {
    let user = User::new();
    let class =
        |words: &[&str]| user.run(&[&["class", words[0], "course/class.yaml", "--data", "data"], &words[1..]].concat());
    write_class(&user, "2999-01-01T00:00Z");
    class(&["status"]).expect(2).says("there is no class");
    let server = Server::start(&user, "course/class.yaml", &["--max-awake", "1"]);
    assert_eq!(server.join, None);
    user.run(&["serve", "course/class.yaml", "--data", "data", "--listen", "127.0.0.1:0"])
        .expect(2)
        .says("another labrun is using");
    class(&["links", "--output", "links.csv"]).expect(0).says("New links: 2");
    class(&["links", "--output", "links.csv", "--all"]).expect(2).says("name a new file");
    class(&["links"]).expect(2).says("no learner is waiting");
    class(&["links", "--all"]).expect(0).says("New links: 2");
    let links = std::fs::read_to_string(user.path("links.csv")).unwrap();
    let rows: Vec<&str> = links.lines().collect();
    assert!(
        rows[1].starts_with("\"One, Student\",101,one@example.invalid,http") && rows[2].starts_with("'=Two,102,"),
        "{links}"
    );
    let [one, two] = [rows[1], rows[2]].map(|row| server.enter(&secret_of(row)).cookie());
    let refusal = |server: &Server, path: &str, cookie: &str| {
        Socket::open(server, path, cookie).state("failed")["error"]["message"].take()
    };
    assert_eq!(refusal(&server, "/api/seat/notes", &one), "this assignment has not opened yet");

    let began = Timestamp::now();
    let mut seat = server.seat("homework", &one);
    seat.sh("kubectl create serviceaccount cook; kubectl create token cook; echo kept >kept");
    let usual_wake = Timestamp::now().duration_since(began);
    seat.verdict("cook", "passed");
    server.await_learner(0, "the grid follows", |learner| {
        learner["seats"]["homework"]["progress"]["steps"][1]["passed"] == true
    });
    class(&["status"]).expect(0).says("One, Student 101 awake 10/23 1 The shelf has the fruit =Two 102 not begun");

    let mut watcher = Socket::open(&server, "/api/class/seat/homework/1", &server.instructor());
    watcher.until("it sees the screen", |watcher, _| watcher.printed.contains("serviceaccount/cook created"));
    seat.until("the learner is told", |_, message| message["by"] == 1);
    assert_eq!(watcher.request(json!({ "type": "read", "path": "kept" }))["value"]["text"], "kept\n");
    watcher.send(json!({ "type": "input", "terminal": 1, "text": "rm kept\r" }));
    assert!(watcher.refusal(json!({ "type": "remove", "path": "kept" })).contains("can only look"));
    drop(watcher);
    seat.until("the learner is told again", |_, message| message["by"] == 0);
    class(&["revoke", "102"]).expect(2).says("several learners could be `102`");
    class(&["reset", "one@example.invalid", "1", "--assignment", "homework"]).expect(0);
    seat.notice("Your instructor has reset you to step 1");
    seat.verdict("cook", "failed");
    seat.sh("cat kept; kubectl create serviceaccount cook");
    drop(server);

    // The close comes while the learner is at work.
    write_class(&user, &(Timestamp::now() + SignedDuration::from_secs(10) + 3 * usual_wake).to_string());
    let server = Server::start(&user, "course/class.yaml", &["--max-awake", "1"]);
    let mut seat = server.seat("homework", &one);
    seat.sh("kubectl create token cook; setsid sleep 1000 &>/dev/null &");
    seat.until("it closes", |_, message| message["lab"]["closed"] == true);
    for request in [
        json!({ "type": "open-terminal", "columns": 80, "rows": 24 }),
        json!({ "type": "write", "path": "late", "text": "", "version": null }),
        json!({ "type": "remove", "path": "kept" }),
        json!({ "type": "reset", "step": "1" }),
        json!({ "type": "hint", "step": "1" }),
    ] {
        assert!(seat.refusal(request).contains("the deadline"));
    }
    let is_sleep = |id: u32| std::fs::read_to_string(format!("/proc/{id}/comm")).is_ok_and(|name| name == "sleep\n");
    assert!(!server.family().into_iter().any(is_sleep));
    assert_eq!(seat.request(json!({ "type": "read", "path": "kept" }))["value"]["text"], "kept\n");
    assert_eq!(refusal(&server, "/api/seat/homework", &two), "this assignment closed before you began it");

    let download = |format: &str| {
        server.ask("POST /api/class/marks", &server.instructor(), json!({ "assignment": "homework", "format": format }))
    };
    let formats = server.ask("GET /api/class", &server.instructor(), Value::Null).json()["formats"].take();
    for format in formats.as_array().unwrap() {
        let file = download(format.as_str().unwrap()).json();
        assert!(
            file["name"].as_str().unwrap().starts_with("homework-") && file["text"].as_str().unwrap().contains("10"),
            "{file}"
        );
    }
    let canvas = download("canvas").json();
    assert!(canvas["remarks"].to_string().contains(r#""Not begun (1):","  =Two (102)""#), "{canvas}");
    let canvas = canvas["text"].as_str().unwrap();
    let marks: Vec<&str> = canvas.lines().skip(2).map(|row| row.rsplit(',').next().unwrap()).collect();
    assert_eq!(marks, ["10", ""], "{canvas}");
    drop(server);

    // The stored mark needs no seat.
    std::fs::remove_dir_all(user.path("data/seats")).unwrap();
    assert_eq!(class(&["marks", "--assignment", "homework", "--format", "canvas"]).expect(1).stdout, canvas);
    user.write("later.csv", "Student,ID,SIS Login ID,Essay (9)\n\"One, Student\",101,one,\n");
    let flags = "marks --assignment homework --roster later.csv --format canvas --column Essay --out-of 3";
    assert!(class(&Vec::from_iter(flags.split(' '))).expect(1).stdout.trim_end().ends_with(",1"));
    // Here the learner's id in the class's roster is a classmate's.
    user.write("later.csv", "Student,ID,SIS Login ID,Essay (9)\nOther,101,other,\nRenamed,7,one@example.invalid,\n");
    let marks = class(&Vec::from_iter(flags.split(' '))).expect(1).stdout;
    assert_eq!(Vec::from_iter(marks.lines().skip(1).map(|row| row.rsplit(',').next().unwrap())), ["", "1"], "{marks}");
    class(&["marks"]).expect(2).says("one of: notes, homework");

    // The learner leaves the class's own roster, and a newcomer there has their id.
    user.write("course/roster.csv", "Student,ID,Email\nOther,101,other@example.invalid\n");
    let report = class(&["marks", "--assignment", "homework", "--format", "json"]).expect(1).json();
    assert_eq!(report["submissions"][0]["name"], "One, Student (101)");
}
