//! Which learner a launch signs in.

use serde_json::{Value, json};

use super::platform::{LTI, Platform, assert_refused, serve, upcoming_assignments};
use crate::common::User;

const ROSTER: &str = "Student,ID,SIS User ID,SIS Login ID\nOne,101,102,one@example.invalid\n\
    Two,102,s2,two@example.invalid\nThree,103,s3,three@example.invalid\nFour,104,s4,four@example.invalid\n";

#[test]
fn a_launch_finds_its_own_place_on_the_roster_and_never_anothers() {
    let (user, platform) = (User::new(), Platform::start());
    user.write("roster.csv", ROSTER);
    platform.write_class(&user, &format!("roster: roster.csv\n{}", upcoming_assignments()));
    let server = serve(&user);
    let name = |claims: Value| {
        server.ask("GET /api/me", &platform.launch(&server, claims).cookie(), Value::Null).json()["name"].take()
    };
    let (custom, lis) = (format!("{LTI}/custom"), format!("{LTI}/lis"));
    let four = "four@example.invalid";
    for (claims, found) in [
        (json!({ "sub": "a", &custom: { "canvas_user_id": 101 }, &lis: { "person_sourcedid": "s4" } }), "One"),
        (json!({ "sub": "l", "name": "Moodler", &lis: { "person_sourcedid": "s4" } }), "Moodler"),
        (json!({ "sub": "b", &custom: { "canvas_user_id": "102" }, "email": four }), "Two"),
        (
            json!({ "sub": "c", &custom: { "canvas_user_id": "$Canvas.user.id" }, "email": "THREE@example.invalid" }),
            "Three",
        ),
        (json!({ "sub": "a", "name": "Four", "email": four }), "One"),
        (json!({ "sub": "d", "name": "Four" }), "Four (2)"),
        (json!({ "sub": "e", "name": "Four", "email": four, "email_verified": false }), "Four (3)"),
        (json!({ "sub": "f", "name": "104", "email": four, &custom: { "canvas_user_id": 999 } }), "104 (2)"),
        (json!({ "sub": "g", "name": " <b>x\u{1b}/104\n" }), "<b>x 104"),
        (json!({ "sub": "h" }), "Learner"),
        (json!({ "sub": "i" }), "Learner (2)"),
        (json!({ "sub": "h" }), "Learner"),
    ] {
        assert_eq!(name(claims.clone()), found, "{claims}");
    }

    let class = |words: &[&str], learner: &str| {
        user.run(&[&["class"], words, &["class.yaml", learner, "--data", "data"]].concat())
    };
    let second_account = json!({ "sub": "j", "email": "one@example.invalid" });
    assert_refused(platform.launch(&server, second_account.clone()), "already has your place");
    class(&["lti", "unlink"], "One").expect(0);
    class(&["lti", "unlink"], "Four").expect(2).says("has not come from an LMS");
    assert_eq!(name(second_account), "One");

    for (learner, claims) in [("Two", json!({ "sub": "b" })), ("Four", json!({ "sub": "k", "email": four }))] {
        class(&["revoke"], learner).expect(0);
        assert_refused(platform.launch(&server, claims.clone()), "has been ended");
        class(&["link"], learner).expect(0);
        assert_eq!(name(claims), learner);
    }

    class(&["remove"], "Three").expect(0);
    assert_eq!(name(json!({ "sub": "c", "email": "three@example.invalid" })), "Three");
    class(&["add"], "By Link").expect(0);
    let relink = |to: &str| user.run(&["class", "lti", "relink", "class.yaml", "Moodler", to, "--data", "data"]);
    relink("Three").expect(2).says("has an account in the LMS already");
    relink("By Link").expect(0);
    assert_eq!(name(json!({ "sub": "l" })), "By Link");
}
