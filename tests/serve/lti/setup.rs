//! The class file's `lti`, and what an administrator is given.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::platform::{Platform, serve, upcoming_assignments};
use crate::common::User;

#[test]
fn a_mistake_in_a_registration_is_named_with_its_line() {
    let (user, platform) = (User::new(), Platform::start());
    let good = platform.registration("100", "1");
    for (lti, said) in [
        (good.replace("courses", "course"), "class.yaml:7: lti[0].course: unknown field"),
        (good.replace("    deployments: [1]\n", ""), "class.yaml:4: lti[0]: missing field `deployments`"),
        (good.replace("[1]", "[1.5]"), "class.yaml:6: lti[0].deployments[0]: write the id as the platform shows it"),
        (good.replace("127.0.0.1", "lms.example.invalid"), "class.yaml:8: lti[0].auth_url: http://lms"),
        (good.repeat(2), "class.yaml:11: an earlier registration has the same"),
    ] {
        user.write("class.yaml", format!("format: 1\ntitle: Course\nlti:\n{lti}{}", upcoming_assignments()));
        user.run(&["class", "status", "class.yaml"]).expect(2).says(said);
    }
}

#[test]
fn the_configuration_and_the_key_come_before_any_registration() {
    let user = User::new();
    user.write("class.yaml", format!("format: 1\ntitle: Course\n{}", upcoming_assignments()));
    let server = serve(&user);
    let get = |path: &str| server.send(&format!("GET {path}"), &[], &Value::Null);
    let (canvas, moodle) = (get("/lti/canvas.json"), get("/lti/moodle.txt").body);
    let keys_url = canvas.json()["public_jwk_url"].as_str().unwrap().to_owned();
    assert!(moodle.contains(&keys_url), "{moodle}");
    let keys = get(keys_url.strip_prefix(&server.origin()).unwrap()).json();
    let mut fields = Vec::from_iter(keys["keys"][0].as_object().unwrap().keys());
    fields.sort();
    assert_eq!(fields, ["alg", "e", "kid", "kty", "n", "use"]);
    assert_eq!(user.path("data/lti-key.pem").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    drop(server);

    let lti =
        |words: &[&str]| user.run(&[&["class", "lti", words[0], "class.yaml", "--data", "data"], &words[1..]].concat());
    assert_eq!(lti(&["config", "canvas"]).expect(0).stdout, canvas.body);
    assert_eq!(lti(&["config", "moodle"]).expect(0).stdout, moodle);
    lti(&["scores"]).expect(2).says("not connected to an LMS");
    assert_eq!(serve(&user).send("GET /lti/jwks", &[], &Value::Null).json(), keys);
}
