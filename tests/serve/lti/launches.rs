//! Which launches are taken, and as what.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde_json::{Value, json};

use super::platform::{ISSUER, LTI, Login, Platform, ROLES, assert_refused, serve, sign, upcoming_assignments};
use crate::common::User;
use crate::server::Server;

const DEEP_LINKING: &str = "https://purl.imsglobal.org/spec/lti-dl/claim";

/// It has a second registration with the same issuer.
fn start() -> (User, Platform, Server) {
    let (user, platform) = (User::new(), Platform::start());
    platform.write_class(&user, &(platform.registration("200", "2") + &upcoming_assignments()));
    let server = serve(&user);
    (user, platform, server)
}

fn with_roles(roles: &[&str]) -> Value {
    json!({ format!("{LTI}/roles"): Vec::from_iter(roles.iter().map(|role| format!("{ROLES}/{role}"))) })
}

#[test]
fn a_launch_that_is_wrong_in_any_way_is_refused() {
    let (user, platform, server) = start();
    let now = Timestamp::now().as_second();
    for (changes, said) in [
        (json!({ "iss": "https://other.example.invalid" }), "from another issuer"),
        (json!({ "iss": null }), "iss"),
        (json!({ "aud": "200" }), "for another tool"),
        (json!({ "aud": ["100", "300"] }), "for another tool"),
        (json!({ "aud": ["100", "300"], "azp": "300" }), "for another tool"),
        (json!({ "azp": "300" }), "for another tool"),
        (json!({ "exp": now - 90 }), "has expired"),
        (json!({ "exp": null }), "exp"),
        (json!({ "nbf": now + 900 }), "not valid yet"),
        (json!({ "nonce": "chosen" }), "did not begin in this browser"),
        (json!({ "sub": "" }), "who you are"),
        (json!({ format!("{LTI}/deployment_id"): "2" }), "deployment `2` is not one of this class's"),
        (json!({ format!("{LTI}/context"): { "id": "course-2" } }), "course `course-2` is not one of this class's"),
        (json!({ format!("{LTI}/context"): null }), "not from a course"),
        (json!({ format!("{LTI}/version"): "1.1" }), "not of LTI 1.3.0"),
        (json!({ format!("{LTI}/message_type"): "LtiStartProctoring" }), "LtiStartProctoring"),
        (json!({ format!("{LTI}/custom"): { "assignment": "three" } }), "no assignment `three`"),
    ] {
        assert_refused(platform.launch(&server, changes), said);
    }

    let (login, other) = (Login::new(&server, "100"), Login::new(&server, "100"));
    let claims = login.claims(json!({}));
    let token = sign(&claims, 0, "0");
    let encoded = |value: &Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
    let altered = token.replace(&encoded(&claims), &encoded(&login.claims(json!({ "sub": "user-2" }))));
    let unsigned = format!("{}.{}.", encoded(&json!({ "alg": "none", "kid": "0" })), encoded(&claims));
    let header = Header { kid: Some("0".to_owned()), ..Header::new(Algorithm::HS256) };
    let symmetric = jsonwebtoken::encode(&header, &claims, &EncodingKey::from_secret(b"0").unwrap()).unwrap();
    for (token, said) in [
        (sign(&claims, 1, "0"), "signature is wrong"),
        (altered, "signature is wrong"),
        (unsigned, "not signed with RS256"),
        (symmetric, "not signed with RS256"),
    ] {
        assert_refused(login.finish(&server, &token), said);
    }
    for (state, secret) in [
        (&other.state, &login.secret),
        (&login.state, &other.secret),
        (&other.state, &other.secret),
        (&login.state, &Value::Null),
    ] {
        let launch = json!({ "id_token": token, "state": state, "secret": secret });
        assert_refused(server.ask("POST /api/lti/launch", "", launch), "did not begin in this browser");
    }
    let launch = json!({ "id_token": token, "state": login.state, "secret": login.secret });
    assert_eq!(server.send("POST /api/lti/launch", &[("Origin", &platform.url)], &launch).status, 403);
    let learners = server.ask("GET /api/class", &server.instructor(), Value::Null).json()["learners"].take();
    assert_eq!(learners, json!([]));

    login.finish(&server, &token).cookie();
    assert_refused(login.finish(&server, &token), "used already");
    drop(server);
    let server = serve(&user);
    assert_refused(login.finish(&server, &token), "used already");
    other.finish(&server, &sign(&other.claims(json!({ "aud": ["100", "300"], "azp": "100" })), 0, "0")).cookie();
    let second = Login::new(&server, "200");
    let claims = second.claims(json!({ "aud": "200", format!("{LTI}/deployment_id"): "2" }));
    second.finish(&server, &sign(&claims, 0, "0")).cookie();
}

#[test]
fn a_login_goes_only_to_a_registered_platform_and_its_keys_may_rotate() {
    let (_user, platform, server) = start();
    let request = Login::new(&server, "100").request;
    let sent = ["school", "client_id", "login_hint", "lti_message_hint", "response_mode"].map(|name| &request[name]);
    assert_eq!(sent, ["1", "100", "a&b", "hint", "form_post"]);
    assert_eq!(request["redirect_uri"], server.origin() + "/lti/launch");
    for (login, said) in [
        (json!({ "iss": ISSUER, "client_id": "300", "login_hint": "" }), "no registration"),
        (json!({ "iss": "https://other.example.invalid", "client_id": "100", "login_hint": "" }), "no registration"),
        (json!({ "iss": ISSUER, "login_hint": "" }), "several registrations"),
    ] {
        assert_refused(server.ask("POST /api/lti/login", "", login), said);
    }

    let markup = json!("\"><script>");
    let page = server.send("POST /lti/launch", &[("Origin", &platform.url)], &markup);
    assert!(page.body.contains(&BASE64_STANDARD.encode(markup.to_string())) && !page.body.contains("<script>"));
    assert!(!page.header("content-security-policy").contains("frame-ancestors"));
    let class = server.ask("GET /class", "", Value::Null);
    assert!(class.header("content-security-policy").contains("frame-ancestors 'none'"));

    for _ in 0..2 {
        platform.launch(&server, json!({})).cookie();
    }
    assert_eq!(platform.record().key_fetches, 1);
    platform.record().key = 1;
    platform.launch(&server, json!({})).cookie();
    let (login, began) = (Login::new(&server, "100"), std::time::Instant::now());
    let withdrawn = sign(&login.claims(json!({})), 0, "0");
    for _ in 0..30 {
        assert_refused(login.finish(&server, &withdrawn), "does not publish");
    }
    assert!(platform.record().key_fetches as u64 <= 4 + began.elapsed().as_secs() / 10);
    platform.launch(&server, json!({})).cookie();
}

#[test]
fn only_a_role_in_this_course_makes_an_instructor() {
    let (_user, platform, server) = start();
    let may_see_class = |cookie: &str| server.ask("GET /api/class", cookie, Value::Null).status == 200;
    for (roles, is_instructor) in [
        (&["membership#Instructor"][..], true),
        (&["membership#Administrator"], true),
        (&["institution/person#Instructor", "membership#Learner"], false),
        (&["system/person#Administrator", "institution/person#Administrator", "membership#Learner"], false),
        (&["membership/Instructor#TeachingAssistant", "membership#Learner"], false),
    ] {
        let mut changes = with_roles(roles);
        changes[format!("{LTI}/target_link_uri")] = json!("https://other.example.invalid/?assignment=two");
        let answer = platform.launch(&server, changes);
        assert_eq!(answer.json()["path"], if is_instructor { "/class#two" } else { "/lab/two" }, "{roles:?}");
        assert_eq!(may_see_class(&answer.cookie()), is_instructor, "{roles:?}");
    }
    assert_eq!(platform.launch(&server, json!({ "picture": "x".repeat(20_000) })).json()["path"], "/");
    for roles in [&["institution/person#Instructor"][..], &["membership#Mentor"], &[]] {
        assert_refused(platform.launch(&server, with_roles(roles)), "neither a learner nor an instructor");
    }
    let mut elsewhere = with_roles(&["membership#Instructor"]);
    elsewhere[format!("{LTI}/context")] = json!({ "id": "course-2" });
    assert_refused(platform.launch(&server, elsewhere), "add that id to `courses`");
}

#[test]
fn deep_linking_answers_an_instructor_with_a_signed_link_and_line_item() {
    let (_user, platform, server) = start();
    let request = |role: &str, return_url: &str| {
        let mut changes = with_roles(&[role]);
        changes[format!("{LTI}/message_type")] = json!("LtiDeepLinkingRequest");
        changes[format!("{DEEP_LINKING}/deep_linking_settings")] =
            json!({ "deep_link_return_url": return_url, "accept_types": ["ltiResourceLink"], "data": "opaque" });
        platform.launch(&server, changes)
    };
    let back = format!("{ISSUER}/back?course=1");
    assert_refused(request("membership#Learner", &back), "only an instructor");
    assert_refused(request("membership#Instructor", "javascript:alert(1)"), "not https");
    let offer = request("membership#Instructor", &back);
    assert_eq!(offer.header("set-cookie"), "");

    let pick = |ticket: &str| server.ask("POST /api/lti/pick", "", json!({ "ticket": ticket, "assignment": "two" }));
    let ticket = offer.json()["ticket"].as_str().unwrap().to_owned();
    let claims: Value = jsonwebtoken::dangerous::insecure_decode_claims(&ticket).unwrap();
    let forged = jsonwebtoken::encode(&Header::default(), &claims, &EncodingKey::from_secret(b"0").unwrap());
    assert_refused(pick(&forged.unwrap()), "expired");
    let answer = pick(&ticket).json();
    assert_eq!(answer["url"], back);

    let keys: JwkSet = serde_json::from_value(server.ask("GET /lti/jwks", "", Value::Null).json()).unwrap();
    let token = answer["jwt"].as_str().unwrap();
    let key = keys.find(&jsonwebtoken::decode_header(token).unwrap().kid.unwrap()).unwrap();
    let mut validation = Validation::new(Algorithm::RS256);
    validation.set_audience(&[ISSUER]);
    validation.set_issuer(&["100"]);
    let claims: Value = jsonwebtoken::decode(token, &DecodingKey::from_jwk(key).unwrap(), &validation).unwrap().claims;
    assert_eq!([&claims[format!("{DEEP_LINKING}/data")], &claims[format!("{LTI}/deployment_id")]], ["opaque", "1"]);
    let item = &claims[format!("{DEEP_LINKING}/content_items")][0];
    assert_eq!(item["lineItem"]["scoreMaximum"], 30);

    let link = json!({ format!("{LTI}/custom"): item["custom"], format!("{LTI}/target_link_uri"): format!("{ISSUER}?assignment=one") });
    assert_eq!(platform.launch(&server, link).json()["path"], "/lab/two");
}
