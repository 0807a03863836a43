//! Exchanging a link for a cookie, and knowing who has sent one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::{FromRequestParts, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;

use super::Server;
use super::rate::Rate;
use super::site::{Answer, Refusal, cookies};
use crate::error::Error;
use crate::seat::lock;
use crate::serve::secrets::{Holder, Kind};

/// The first two are for the whole server, since a class often shares one address. So a link that works is never refused for another's guesses.
pub struct Limits {
    unknown_links: Rate,
    newcomers: Rate,
    /// Each new link or cookie is a write to the disk that others wait for.
    new_secrets: Mutex<HashMap<Holder, Rate>>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            unknown_links: Rate::new(20, Duration::from_secs(3)),
            newcomers: Rate::new(300, Duration::from_secs(2)),
            new_secrets: Mutex::default(),
        }
    }
}

impl Limits {
    pub fn allow_new_secret(&self, holder: Holder) -> Answer<()> {
        within(lock(&self.new_secrets).entry(holder).or_insert_with(|| Rate::new(30, Duration::from_secs(5))))
    }
}

#[derive(Deserialize)]
pub struct Entry {
    pub secret: String,
    name: Option<String>,
}

/// A cookie that counts.
#[derive(Clone)]
pub struct Session {
    pub holder: Holder,
    pub secret: String,
}

pub struct AsLearner(pub i64, pub Session);
pub struct AsInstructor(pub Session);

fn within(rate: &Rate) -> Answer<()> {
    let refusal = Error::usage("there have been too many tries").with_help("try again in a minute");
    if rate.allows(Instant::now()) { Ok(()) } else { Err(Refusal(StatusCode::TOO_MANY_REQUESTS, refusal)) }
}

impl Server {
    /// Each role has its own, so that an instructor can try the lab in the same browser.
    pub(super) fn cookie_name(&self, is_instructor: bool) -> String {
        format!("{}-{}", self.cookie_prefix, if is_instructor { "instructor" } else { "learner" })
    }

    pub(super) fn session(&self, request: &Parts, is_instructor: bool) -> Answer<Session> {
        for secret in cookies(&request.headers, &self.cookie_name(is_instructor)) {
            if let Some(holder) = self.room.database.holder(Kind::Cookie, &secret)? {
                return Ok(Session { holder, secret });
            }
        }
        Err(Refusal::not_signed_in())
    }

    /// Ends when the session no longer counts.
    pub(super) async fn revoked(&self, session: &Session) {
        let mut revocations = self.room.revoked.subscribe();
        while !matches!(self.room.database.holder(Kind::Cookie, &session.secret), Ok(None))
            && revocations.changed().await.is_ok()
        {}
    }
}

impl FromRequestParts<Arc<Server>> for AsLearner {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, server: &Arc<Server>) -> Answer<Self> {
        match server.session(request, false)? {
            session @ Session { holder: Holder::Learner(id), .. } => Ok(Self(id, session)),
            _ => Err(Refusal::not_signed_in()),
        }
    }
}

impl FromRequestParts<Arc<Server>> for AsInstructor {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, server: &Arc<Server>) -> Answer<Self> {
        let session = server.session(request, true)?;
        if session.holder == Holder::Instructor { Ok(Self(session)) } else { Err(Refusal::not_signed_in()) }
    }
}

pub(super) async fn enter(
    State(server): State<Arc<Server>>,
    known: Answer<AsLearner>,
    entry: Result<Json<Entry>, JsonRejection>,
) -> Answer<Response> {
    let (Json(Entry { secret, name }), room) = (entry?, &server.room);
    let holder = room.database.holder(Kind::Link, secret.trim())?;
    let holder = match (holder.filter(|holder| *holder != Holder::Newcomer || room.class.roster.is_none()), name) {
        (None, _) => {
            let Refusal(status, error) = Refusal::unknown_link();
            return Err(Refusal(
                within(&server.limits.unknown_links).map_or_else(|limited| limited.0, |()| status),
                error,
            ));
        }
        // Someone who opens the join link again wants their own seat back.
        (Some(Holder::Newcomer), None) if known.is_ok() => {
            return Ok(Json(json!({ "role": "learner" })).into_response());
        }
        (Some(Holder::Newcomer), None) => {
            return Ok(Json(json!({ "role": "needs-name", "title": room.class.title })).into_response());
        }
        (Some(Holder::Newcomer), Some(name)) => {
            within(&server.limits.newcomers)?;
            Holder::Learner(room.add_learner(&name)?)
        }
        (Some(holder), _) => holder,
    };
    server.limits.allow_new_secret(holder)?;
    let is_instructor = holder == Holder::Instructor;
    let cookie = server
        .site
        .set_cookie(&server.cookie_name(is_instructor), Some(&room.database.add_secret(Kind::Cookie, holder)?));
    Ok((cookie, Json(json!({ "role": if is_instructor { "instructor" } else { "learner" } }))).into_response())
}
