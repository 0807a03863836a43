//! `labrun start --web`: the same page for one learner, with their own shell and no sandbox.

mod mock_exam;

use std::sync::Arc;

use axum::extract::rejection::JsonRejection;
use axum::extract::{FromRequestParts, State, WebSocketUpgrade};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::stream;
use serde_json::json;
use tokio::sync::watch;
use tokio_util::sync::PollSender;

use super::class::Phase;
use super::class_file::Mode;
use super::class_view::{AssignmentView, ExamView, Me, MyAssignment, SittingState, StepOutline};
use super::http::site::{Answer, Refusal, Site, cookies};
use super::http::{Entry, socket};
use super::secrets::{digest, new_secret};
use crate::error::Result;
use crate::seat::protocol::{Clock, SeatState};
use crate::seat::{Role, Seat};

/// Other users of the machine can reach a loopback port, so it too takes a secret.
struct Server {
    seat: Arc<Seat>,
    site: Arc<Site>,
    clock: watch::Sender<Option<Clock>>,
    link_secret: String,
    cookie_name: String,
    cookie_secret: String,
}

struct SignedIn;

/// Also gives the secret for the link.
pub fn router(seat: Arc<Seat>, site: Site, port: &str) -> Result<(Router, String)> {
    let (site, link_secret) = (Arc::new(site), new_secret()?);
    let server = Arc::new(Server {
        seat,
        clock: watch::Sender::default(),
        site: Arc::clone(&site),
        link_secret: link_secret.clone(),
        cookie_name: format!("labrun-{port}"),
        cookie_secret: new_secret()?,
    });
    let keeper = Arc::clone(&server);
    tokio::spawn(async move { keeper.keep_time().await.unwrap_or_else(|error| tracing::warn!("{error}")) });
    let api = Router::new()
        .route("/api/enter", post(enter))
        .route("/api/me", get(me))
        .route("/api/seat/{assignment}", get(seat_socket))
        .route("/api/exam/{assignment}/finish", post(mock_exam::finish))
        .route("/api/exam/{assignment}/results", get(mock_exam::results));
    Ok((site.around(api.with_state(server)), link_secret))
}

/// Comparing digests takes a time that says nothing of the secret.
fn matches(given: &str, secret: &str) -> bool {
    digest(given) == digest(secret)
}

impl FromRequestParts<Arc<Server>> for SignedIn {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, server: &Arc<Server>) -> Answer<Self> {
        let is_known =
            cookies(&request.headers, &server.cookie_name).any(|given| matches(&given, &server.cookie_secret));
        is_known.then_some(Self).ok_or_else(Refusal::not_signed_in)
    }
}

async fn enter(
    State(server): State<Arc<Server>>,
    entry: Result<Json<Entry>, JsonRejection>,
) -> Answer<impl IntoResponse> {
    if !matches(entry?.secret.trim(), &server.link_secret) {
        return Err(Refusal::unknown_link());
    }
    Ok((server.site.set_cookie(&server.cookie_name, Some(&server.cookie_secret)), Json(json!({ "role": "learner" }))))
}

async fn me(State(server): State<Arc<Server>>, _: SignedIn) -> Answer<Json<Me>> {
    let overview = server.seat.overview().await?;
    let exam = overview.summary.mock_exam.filter(|_| server.seat.is_exam());
    let sitting = exam.map(|exam| SittingState::new(exam.has_ended(), exam.is_marked));
    let score = exam.is_none().then(|| overview.steps.iter().filter(|step| !step.solved).map(|step| step.score).sum());
    let (tasks, points) = (overview.steps.len(), overview.steps.iter().map(|step| step.points).sum());
    let steps =
        overview.steps.into_iter().map(|step| StepOutline { id: step.id, title: step.title, points: step.points });
    let assignment = AssignmentView {
        id: overview.summary.lab_id,
        title: overview.title.clone(),
        mode: if exam.is_some() { Mode::Exam } else { Mode::Practice },
        points,
        draws_tasks: overview.draws_tasks,
        exam: exam.map(|exam| ExamView { minutes: exam.minutes, extra_minutes: 0, tasks, released: exam.is_marked }),
        opens: None,
        closes: None,
        state: Phase::Open,
        steps: steps.collect(),
    };
    let name = overview.summary.owner.unwrap_or_default();
    Ok(Json(Me {
        title: overview.title,
        name,
        local: true,
        assignments: vec![MyAssignment { assignment, score, sitting }],
    }))
}

async fn seat_socket(State(server): State<Arc<Server>>, _: SignedIn, request: WebSocketUpgrade) -> Response {
    socket::upgrade(request, std::future::pending(), async move |mut page: socket::Page| {
        page.tell(&SeatState::Awake).await;
        let tell_time = socket::tell_time(page.to.clone(), server.clock.subscribe(), || true);
        let from_page = stream::poll_fn(|context| page.from.poll_recv(context));
        tokio::select! { () = tell_time => {}, () = server.seat.converse(Role::Learner, from_page, PollSender::new(page.to)) => {} }
    })
}
