//! A platform that signs whatever a test asks, and takes scores by Moodle's rules.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::routing::{get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::Url;
use rsa::pkcs1::EncodeRsaPrivateKey;
use rsa::{Generate, PrivateKey};
use serde_json::{Value, json};

use crate::common::User;
use crate::server::{Answer, Server};

pub const ISSUER: &str = "https://lms.example.invalid";
pub const LTI: &str = "https://purl.imsglobal.org/spec/lti/claim";
pub const ROLES: &str = "http://purl.imsglobal.org/vocab/lis/v2";
pub const GRADES: &str = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint";
pub const SCORE_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/score";

pub static KEYS: LazyLock<[EncodingKey; 2]> = LazyLock::new(|| {
    [(); 2].map(|()| EncodingKey::from_rsa_der(PrivateKey::generate().to_pkcs1_der().unwrap().as_bytes()))
});

#[derive(Default)]
pub struct Record {
    /// Which of `KEYS` it publishes and signs with. That is the key's id too.
    pub key: usize,
    pub key_fetches: usize,
    pub token_requests: Vec<HashMap<String, String>>,
    /// The answers to the next scores, in place of taking them.
    pub refusals: VecDeque<(u16, &'static str)>,
    /// Every score that was posted, taken or not.
    pub posted: Vec<Value>,
    pub taken: Vec<Value>,
}

pub struct Platform {
    pub url: String,
    record: Arc<Mutex<Record>>,
    _runtime: tokio::runtime::Runtime,
}

/// A login, as the page has it.
pub struct Login {
    pub state: String,
    pub secret: Value,
    pub request: HashMap<String, String>,
}

type Shared = State<Arc<Mutex<Record>>>;

async fn keys(State(record): Shared) -> Json<Value> {
    let mut record = record.lock().unwrap();
    record.key_fetches += 1;
    let mut key = Jwk::from_encoding_key(&KEYS[record.key], Algorithm::RS256).unwrap();
    key.common.key_id = Some(record.key.to_string());
    Json(json!({ "keys": [key] }))
}

async fn token(State(record): Shared, form: String) -> Json<Value> {
    let mut record = record.lock().unwrap();
    record.token_requests.push(query(&format!("{ISSUER}?{form}")));
    Json(json!({ "access_token": record.token_requests.len().to_string(), "expires_in": 3600 }))
}

async fn score(State(record): Shared, uri: Uri, headers: HeaderMap, body: String) -> (StatusCode, &'static str) {
    let (mut record, score) = (record.lock().unwrap(), serde_json::from_str::<Value>(&body).unwrap());
    let second = |score: &Value| score["timestamp"].as_str().unwrap().parse::<Timestamp>().unwrap().as_second();
    let is_later = record.posted.last().is_none_or(|last| second(last) < second(&score));
    record.posted.push(score.clone());
    let (status, text) = if headers["authorization"] != format!("Bearer {}", record.token_requests.len()) {
        (401, "not the latest token")
    } else if uri.query() != Some("type_id=1") || headers["content-type"] != "application/vnd.ims.lis.v1.score+json" {
        (400, "not a score")
    } else if !is_later {
        (409, "not later")
    } else {
        record.refusals.pop_front().unwrap_or((200, ""))
    };
    record.taken.extend((status == 200).then_some(score));
    (StatusCode::from_u16(status).unwrap(), text)
}

pub fn query(url: &str) -> HashMap<String, String> {
    Url::parse(url).unwrap().query_pairs().into_owned().collect()
}

pub fn sign(claims: &Value, key: usize, key_id: &str) -> String {
    let header = Header { kid: Some(key_id.to_owned()), ..Header::new(Algorithm::RS256) };
    jsonwebtoken::encode(&header, claims, &KEYS[key]).unwrap()
}

/// Serves `class.yaml`.
pub fn serve(user: &User) -> Server {
    let mut command = user.command(&["serve", "class.yaml", "--listen", "127.0.0.1:0", "--data", "data"]);
    command.args(["--max-awake", "1"]).env("NO_PROXY", "127.0.0.1");
    Server::run(command)
}

impl Login {
    pub fn new(server: &Server, client_id: &str) -> Self {
        let login = json!({ "iss": ISSUER, "client_id": client_id, "login_hint": "a&b", "lti_message_hint": "hint" });
        let mut answer = server.ask("POST /api/lti/login", "", login).json();
        let request = query(answer["url"].as_str().unwrap());
        Self { state: request["state"].clone(), secret: answer["secret"].take(), request }
    }

    /// Those of a learner's launch, with `changes` laid over them.
    pub fn claims(&self, changes: Value) -> Value {
        let now = Timestamp::now().as_second();
        let mut claims = json!({
            "iss": ISSUER, "aud": "100", "sub": "user-1", "iat": now, "exp": now + 600, "nonce": self.request["nonce"],
            format!("{LTI}/version"): "1.3.0",
            format!("{LTI}/message_type"): "LtiResourceLinkRequest",
            format!("{LTI}/deployment_id"): "1",
            format!("{LTI}/context"): { "id": "course-1" },
            format!("{LTI}/resource_link"): { "id": "link-1" },
            format!("{LTI}/roles"): [format!("{ROLES}/membership#Learner")],
        });
        let all = claims.as_object_mut().unwrap();
        all.extend(changes.as_object().unwrap().clone());
        all.retain(|_, value| !value.is_null());
        claims
    }

    pub fn finish(&self, server: &Server, token: &str) -> Answer {
        server.ask("POST /api/lti/launch", "", json!({ "id_token": token, "state": self.state, "secret": self.secret }))
    }
}

impl Platform {
    pub fn start() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (url, record) = (format!("http://{}", listener.local_addr().unwrap()), Arc::default());
        let routes = Router::new()
            .route("/keys", get(keys))
            .route("/token", post(token))
            .route("/items/7/lineitem/scores", post(score));
        runtime.spawn(axum::serve(listener, routes.with_state(Arc::clone(&record))).into_future());
        Self { url, record, _runtime: runtime }
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap()
    }

    /// An item of the class file's `lti`.
    pub fn registration(&self, client_id: &str, deployment: &str) -> String {
        let url = &self.url;
        format!(
            "  - issuer: {ISSUER}\n    client_id: {client_id}\n    deployments: [{deployment}]\n    courses: [course-1]
    auth_url: {url}/auth?school=1\n    token_url: {url}/token\n    jwks_url: {url}/keys\n"
        )
    }

    /// `rest` is the class file's other keys.
    pub fn write_class(&self, user: &User, rest: &str) {
        user.write("class.yaml", format!("format: 1\ntitle: Course\nlti:\n{}{rest}", self.registration("100", "1")));
    }

    pub fn launch(&self, server: &Server, changes: Value) -> Answer {
        let (login, key) = (Login::new(server, "100"), self.record().key);
        login.finish(server, &sign(&login.claims(changes), key, &key.to_string()))
    }
}

/// Two assignments that have not opened, so that no seat is kept warm.
pub fn upcoming_assignments() -> String {
    let entry =
        |id| format!("  - {{ lab: '{}', id: {id}, mode: graded, opens: 2999-01-01T00:00Z }}\n", crate::lab("pantry"));
    format!("assignments:\n{}{}", entry("one"), entry("two"))
}

#[track_caller]
pub fn assert_refused(answer: Answer, said: &str) {
    assert!(answer.status == 400 && answer.body.contains(said), "{said}: {answer:?}");
    assert_eq!(answer.header("set-cookie"), "");
}
