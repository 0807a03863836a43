//! What the platform is sent, and when.

use serde_json::{Value, json};

use super::platform::{GRADES, Platform, SCORE_SCOPE, serve};
use crate::common::{User, eventually};
use crate::lab;

#[test]
fn a_score_keeps_hidden_checks_back_until_the_close_and_outlasts_refusals() {
    let (user, platform) = (User::new(), Platform::start());
    let close_in = |year: u32| {
        let entry = format!("{{ lab: '{}', mode: graded, closes: {year}-01-01T00:00Z }}", lab("pantry"));
        platform.write_class(&user, &format!("assignments: [{entry}]"));
    };
    let class = |words: &[&str], flags: &[&str]| {
        let mut command = user.command(&[&["class"], words, &["class.yaml", "--data", "data"], flags].concat());
        crate::common::Ran::from(command.env("NO_PROXY", "127.0.0.1").output().unwrap())
    };
    let scores = |flags: &[&str]| class(&["lti", "scores"], flags).expect(0);
    let taken = || {
        let fraction = |score: &Value| format!("{}/{}", score["scoreGiven"], score["scoreMaximum"]);
        Vec::from_iter(platform.record().taken.iter().map(fraction))
    };
    close_in(2999);
    let server = serve(&user);
    let launch = |scope: &str| {
        let service = json!({ "scope": [scope], "lineitem": format!("{}/items/7/lineitem?type_id=1", platform.url) });
        platform.launch(&server, json!({ "name": "One", GRADES: service })).cookie()
    };
    let mut seat = server.seat("pantry", &launch("https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"));
    seat.verdict("cook", "failed");
    scores(&[]).says("One: no score to send, not delivered: no launch of this assignment gave a line item");
    launch(SCORE_SCOPE);
    scores(&["--retry"]).says("One: no score to send, nothing delivered");
    assert!(platform.record().posted.is_empty(), "work that has earned nothing yet is no zero");

    platform.record().refusals.extend([(403, "403 Forbidden (Rate Limit Exceeded)"); 50]);
    seat.sh("kubectl create serviceaccount cook; kubectl create token cook");
    eventually("the score is throttled", || scores(&[]).stdout.contains("403 Forbidden (Rate Limit Exceeded)"));
    let database = rusqlite::Connection::open(user.path("data/class.db")).unwrap();
    let has_paused = || database.prepare("SELECT 1 FROM lti_outbox WHERE next_try - sent_at >= 5")?.exists([]);
    eventually("it backs off", || has_paused().unwrap());
    let is_stored = || database.prepare("SELECT 1 FROM seats WHERE progress ->> '$.steps[1].passed'")?.exists([]);
    eventually("the progress is stored", || is_stored().unwrap());
    drop(server);

    // With no server, the command sends. The platform takes no two in one second.
    for (status, said) in [(429, "429 Too Many Requests"), (409, "409 Conflict"), (422, "unpublished")] {
        platform.record().refusals = [(status, "unpublished")].into();
        scores(&["--retry"]).says("One: 10/23 (provisional), not delivered, next try").says(said);
    }
    assert_eq!(class(&["marks"], &["--format", "json"]).expect(1).json()["submissions"][0]["max_score"], 30);
    scores(&["--retry"]).says("One: 10/23 (provisional), delivered");
    assert_eq!(taken(), ["10.0/23.0"]);

    close_in(2000);
    platform.record().refusals = [(401, "the token has been revoked")].into();
    let grants = platform.record().token_requests.len();
    let _server = serve(&user);
    eventually("the mark is refused", || platform.record().refusals.is_empty());
    scores(&["--retry"]).says("One: 10/30, delivered");
    scores(&["--retry"]);
    assert_eq!(taken(), ["10.0/23.0", "10.0/30.0"]);

    let record = platform.record();
    assert_eq!(record.token_requests.len(), grants + 2);
    let (score, grant) = (&record.taken[1], &record.token_requests[0]);
    assert_eq!([&score["userId"], &score["gradingProgress"]], ["user-1", "FullyGraded"]);
    assert_eq!(score["https://canvas.instructure.com/lti/submission"]["new_submission"], false);
    assert_eq!([&grant["grant_type"], &grant["scope"]], ["client_credentials", SCORE_SCOPE]);
    let assertion: Value = jsonwebtoken::dangerous::insecure_decode_claims(&grant["client_assertion"]).unwrap();
    assert!(assertion["iat"].as_i64().unwrap() <= jiff::Timestamp::now().as_second() - 60);
    let token_url = format!("{}/token", platform.url);
    assert_eq!([&assertion["iss"], &assertion["sub"], &assertion["aud"]], ["100", "100", &token_url]);
}
