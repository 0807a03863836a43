//! A mock exam in the page. The attempt keeps the time, since a command in any shell can end it too.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};

use super::{Server, SignedIn};
use crate::error::{Error, Result};
use crate::seat::protocol::Clock;
use crate::serve::exam::Results;
use crate::serve::http::site::Answer;

const PERIOD: Duration = Duration::from_millis(250);

impl Server {
    /// Ends once the exam is marked, or if there is none.
    pub(super) async fn keep_time(&self) -> Result<()> {
        while let Some(exam) = self.seat.attempt().summary().await?.mock_exam.filter(|_| self.seat.is_exam()) {
            let clock = exam.ends.map(|ends| Clock { ends, paused: false, ended: exam.has_ended() });
            self.seat.set_deadline(exam.ends);
            self.clock.send_if_modified(|shown| std::mem::replace(shown, clock) != clock);
            if exam.has_ended() {
                return self.seat.attempt().finish().await.map(drop);
            }
            tokio::time::sleep(PERIOD).await;
        }
        Ok(())
    }
}

pub(super) async fn finish(State(server): State<Arc<Server>>, _: SignedIn) -> Answer<Json<Value>> {
    // As a task, it goes on if the page leaves.
    let finished = tokio::spawn(server.seat.attempt().finish());
    let mut clocks = server.clock.subscribe();
    tokio::select! {
        Ok(Err(error)) = finished => Err(error.into()),
        _ = clocks.wait_for(|clock| clock.is_some_and(|clock| clock.ended)) => Ok(Json(json!({}))),
    }
}

pub(super) async fn results(State(server): State<Arc<Server>>, _: SignedIn) -> Answer<Json<Results>> {
    let attempt = server.seat.attempt();
    if !attempt.summary().await?.mock_exam.is_some_and(|exam| exam.has_ended()) {
        return Err(Error::usage("no exam has ended here").into());
    }
    Ok(Json(Results::new(attempt.finish().await?)))
}
