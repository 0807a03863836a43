//! LTI's routes. `web/src/lti/protocol.ts` describes them.
//!
//! A platform's own requests only get the page, with their parameters in it. The page then makes the requests that
//! count, from labrun's origin, so cookies stay `SameSite=Strict`.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::request::Parts;
use axum::http::{Method, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::Server;
use super::site::Answer;
use crate::error::Context;
use crate::serve::lti::configuration::Lms;
use crate::serve::lti::{Choice, JWKS_PATH, LAUNCH_PATH, LOGIN_PATH, Launch, Launched, Login};
use crate::serve::secrets::{Holder, Kind};

/// A token with many roles and custom parameters passes the usual limit.
const MAX_BODY: usize = 64 << 10;

type Body<T> = Result<Json<T>, JsonRejection>;

pub(super) fn routes() -> Router<Arc<Server>> {
    let configuration = |lms, kind: &'static str| {
        get(async move |State(server): State<Arc<Server>>| -> Answer<_> {
            Ok(([(header::CONTENT_TYPE, kind)], server.room.lti_configuration(lms)?))
        })
    };
    Router::new()
        .route(JWKS_PATH, get(keys))
        .route("/lti/canvas.json", configuration(Lms::Canvas, "application/json"))
        .route("/lti/moodle.txt", configuration(Lms::Moodle, "text/plain; charset=utf-8"))
        .route(LOGIN_PATH, get(page).post(page))
        .route(LAUNCH_PATH, get(page).post(page))
        .route("/api/lti/login", post(login))
        .route("/api/lti/launch", post(launch))
        .route("/api/lti/pick", post(pick))
        .layer(DefaultBodyLimit::max(MAX_BODY))
}

async fn keys(State(server): State<Arc<Server>>) -> Answer<impl IntoResponse> {
    Ok(Json(server.room.lti.key.public_set().await?))
}

async fn page(State(server): State<Arc<Server>>, method: Method, uri: Uri, form: Bytes) -> Answer<Response> {
    server.site.page_for_platform(if method == Method::POST { &form } else { uri.query().unwrap_or("").as_bytes() })
}

async fn login(State(server): State<Arc<Server>>, login: Body<Login>) -> Answer<Json<Value>> {
    Ok(Json(server.room.lti_login(&login?.0)?))
}

async fn launch(State(server): State<Arc<Server>>, request: Parts, launch: Body<Launch>) -> Answer<Response> {
    let (Json(launch), room) = (launch?, Arc::clone(&server.room));
    // As a task, it finishes a fetch of keys that others wait for, even if the page leaves.
    let launched = tokio::spawn(async move { room.lti_launch(launch).await }).await.context("take the launch")?;
    let (holder, path) = match launched? {
        Launched::Picking(offer) => return Ok(Json(offer).into_response()),
        Launched::SignedIn { holder, path } => (holder, path),
    };
    let is_instructor = holder == Holder::Instructor;
    // Only so many cookies are kept for one holder, and a new one for each launch would push out the others.
    let secret = match server.session(&request, is_instructor) {
        Ok(session) if session.holder == holder => session.secret,
        _ => {
            server.limits.allow_new_secret(holder)?;
            server.room.database.add_secret(Kind::Cookie, holder)?
        }
    };
    let cookie = server.site.set_cookie(&server.cookie_name(is_instructor), Some(&secret));
    Ok((cookie, Json(json!({ "path": path }))).into_response())
}

async fn pick(State(server): State<Arc<Server>>, choice: Body<Choice>) -> Answer<Json<Value>> {
    Ok(Json(server.room.lti_pick(choice?.0).await?))
}
