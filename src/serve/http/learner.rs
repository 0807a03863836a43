//! A learner's routes. None names a learner: the cookie alone says whose seat it is.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State, WebSocketUpgrade};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::entry::AsLearner;
use super::site::Answer;
use super::{Server, socket};
use crate::error::Error;
use crate::seat::Role;
use crate::serve::class_view::Me;
use crate::serve::exam::Results;
use crate::serve::log::Origin;

pub(super) async fn me(State(server): State<Arc<Server>>, AsLearner(id, _): AsLearner) -> Answer<Json<Me>> {
    Ok(Json(server.room.view_for(id)?))
}

pub(super) async fn link(State(server): State<Arc<Server>>, AsLearner(_, session): AsLearner) -> Answer<Json<Value>> {
    server.limits.allow_new_secret(session.holder)?;
    Ok(Json(json!({ "url": server.room.new_link(session.holder)? })))
}

pub(super) async fn leave(
    State(server): State<Arc<Server>>,
    AsLearner(_, session): AsLearner,
) -> Answer<impl IntoResponse> {
    server.room.database.remove_secret(&session.secret)?;
    server.room.revoked.send_replace(());
    Ok((server.site.set_cookie(&server.cookie_name(false), None), Json(json!({}))))
}

pub(super) async fn finish(
    State(server): State<Arc<Server>>,
    AsLearner(id, _): AsLearner,
    Path(exam): Path<String>,
) -> Answer<Json<Value>> {
    let seat = server.room.seat_of(server.room.class.exam(&exam)?, id);
    let seat = seat.ok_or_else(|| Error::usage("the exam has not been begun"))?;
    server.room.finish_sitting(&seat, Origin::Learner)?;
    Ok(Json(json!({})))
}

pub(super) async fn results(
    State(server): State<Arc<Server>>,
    AsLearner(id, _): AsLearner,
    Path(exam): Path<String>,
) -> Answer<Json<Results>> {
    Ok(Json(server.room.results(server.room.class.exam(&exam)?, id)?))
}

pub(super) async fn seat(
    State(server): State<Arc<Server>>,
    AsLearner(id, session): AsLearner,
    Path(assignment): Path<String>,
    request: WebSocketUpgrade,
) -> Answer<Response> {
    let room = Arc::clone(&server.room);
    let seat = room.take_seat(room.class.assignment(Some(&assignment))?, Some(id));
    let signed_out = async move { server.revoked(&session).await };
    Ok(socket::upgrade(request, signed_out, move |page| room.relay(seat, Role::Learner, page)))
}
