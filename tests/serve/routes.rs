//! Who may use each route.

use serde_json::{Value, json};

use crate::common::User;
use crate::lab;
use crate::server::{Server, secret_of};
use crate::socket::Socket;

const UPGRADE: [(&str, &str); 4] = [
    ("Connection", "Upgrade"),
    ("Upgrade", "websocket"),
    ("Sec-WebSocket-Version", "13"),
    ("Sec-WebSocket-Key", "MDEyMzQ1Njc4OWFiY2RlZg=="),
];

/// Each with its body, and the status for someone who may use it. Signing out is last.
fn routes() -> [(&'static str, Value, u16); 11] {
    [
        ("GET /api/class", Value::Null, 200),
        ("GET /api/class/live", Value::Null, 101),
        ("GET /api/class/seat/notes/1", Value::Null, 101),
        ("POST /api/class/orders", json!({ "order": "links", "all": true }), 200),
        ("POST /api/class/marks", json!({ "assignment": "notes", "format": "csv" }), 200),
        ("GET /api/me", Value::Null, 200),
        ("GET /api/seat/notes", Value::Null, 101),
        ("POST /api/exam/notes/finish", json!({}), 400),
        ("GET /api/exam/notes/results", Value::Null, 400),
        ("POST /api/me/link", json!({}), 200),
        ("POST /api/me/leave", json!({}), 200),
    ]
}

#[test]
fn each_route_takes_only_its_own_cookie_from_its_own_page() {
    let user = User::new();
    let server = Server::start(&user, &lab("notes"), &["--max-awake", "1"]);
    let [first, second] = ["First", "Second"].map(|name| server.join(name));
    let instructor = server.instructor();
    let _seat = server.seat("notes", &first);
    let renamed = |cookie: &str, like: &str| {
        format!("{}={}", like.split_once('=').unwrap().0, cookie.rsplit('=').next().unwrap())
    };
    let declared = std::fs::read_to_string(crate::common::project("src/serve/http/mod.rs")).unwrap();
    assert_eq!(declared.matches(".route(").count(), routes().len() + 1, "every route but /api/enter is tried");

    for (route, body, status) in routes() {
        let send = |cookie: &str, origin: Option<&str>| {
            let mut headers = Vec::from_iter(origin.map(|origin| ("Origin", origin)));
            headers.extend(UPGRADE.into_iter().filter(|_| status == 101).chain([("Cookie", cookie)]));
            server.send(route, &headers, &body).status
        };
        let (own, other) = if route.contains("/class") { (&instructor, &second) } else { (&first, &instructor) };
        let links = [server.join.as_deref().unwrap(), &server.instructor_link].map(|secret| renamed(secret, own));
        for cookie in [String::new(), other.clone(), renamed(other, own), format!("{own}0")].into_iter().chain(links) {
            assert_eq!(send(&cookie, Some(&server.origin())), 401, "{route} with {cookie}");
        }
        for origin in [None, Some("null"), Some("http://127.0.0.1:1"), Some(&format!("{}.invalid", server.origin()))] {
            let only_reads = route.starts_with("GET") && status != 101;
            assert_eq!(send(own, origin), if only_reads { status } else { 403 }, "{route} from {origin:?}");
        }
        assert_eq!(send(own, Some(&server.origin())), status, "{route}");
    }
    assert_eq!(server.ask("GET /api/me", &first, Value::Null).status, 401);
    assert_eq!(server.ask("GET /api/me", &second, Value::Null).json()["name"], "Second");
    let entry = json!({ "secret": server.instructor_link });
    assert_eq!(server.send("POST /api/enter", &[("Origin", "http://127.0.0.1:1")], &entry).status, 403);

    let page = server.ask("GET /class", "", Value::Null);
    let policy = page.header("content-security-policy");
    assert!(policy.contains("default-src 'none'") && policy.contains("script-src 'self';"), "{policy}");
    let nonce = policy.split("'nonce-").nth(1).unwrap().split('\'').next().unwrap();
    assert!(page.body.contains(nonce) && !server.ask("GET /", "", Value::Null).body.contains(nonce));
}

#[test]
fn links_are_stored_as_digests_and_can_be_revoked_and_joining_is_limited() {
    let user = User::new();
    let server = Server::start(&user, &lab("notes"), &["--max-awake", "1"]);
    let (learner, instructor) = (server.join(" Some  One "), server.instructor());
    let order = |order: Value| server.ask("POST /api/class/orders", &instructor, order);
    let link = secret_of(server.ask("POST /api/me/link", &learner, json!({})).json()["url"].as_str().unwrap());
    let elsewhere = server.enter(&link);
    assert!(elsewhere.header("set-cookie").contains("HttpOnly; SameSite=Strict"));
    assert_eq!(server.ask("GET /api/me", &elsewhere.cookie(), Value::Null).json()["name"], "Some One");

    let stored = ["class.db", "class.db-wal"].map(|name| std::fs::read(user.path("data").join(name)).unwrap()).concat();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains("Some One"));
    for secret in [&link, &server.instructor_link, server.join.as_ref().unwrap(), learner.rsplit('=').next().unwrap()] {
        assert!(secret.len() >= 48 && !stored.contains(secret));
    }
    for (name, said) in
        [("ｓｏｍｅ ONE", "already has that name"), ("\u{200b} ", "a name has"), (&"x".repeat(81), "a name has")]
    {
        let refused = server.ask("POST /api/enter", "", json!({ "secret": server.join, "name": name }));
        assert!(refused.status == 400 && refused.body.contains(said), "{refused:?}");
    }

    let mut page = Socket::open(&server, "/api/seat/notes", &learner);
    order(json!({ "order": "revoke", "learner": 1 })).json();
    assert_eq!(page.until("it is closed", |_, message| message["type"] == "closed")["code"], 4401);
    assert_eq!(server.enter(&link).status, 403);
    assert_eq!(server.ask("GET /api/me", &elsewhere.cookie(), Value::Null).status, 401);

    assert!((0..100).any(|guess| server.enter(&guess.to_string()).status == 429));
    let again = secret_of(order(json!({ "order": "link", "learner": 1 })).json()["url"].as_str().unwrap());
    assert!((0..100).find(|_| server.enter(&again).status == 429) > Some(20));
    assert_eq!(server.enter(&server.instructor_link).status, 200, "nobody's tries lock another out");
    let newcomer =
        |number: u32| server.ask("POST /api/enter", "", json!({ "secret": server.join, "name": number.to_string() }));
    assert!((0..1000).find(|number| newcomer(*number).status == 429) > Some(200));
    order(json!({ "order": "revoke-join-link" })).json();
    assert_ne!(server.enter(server.join.as_ref().unwrap()).status, 200);
}
