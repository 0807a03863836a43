//! One page's connection to a seat.

use std::pin::pin;
use std::sync::Arc;

use futures::{Sink, SinkExt, Stream, StreamExt};
use serde::{Deserialize, Serialize};
use tokio::sync::{Semaphore, mpsc};

use super::Seat;
use super::protocol::{FromSeat, Outcome, Request, ToSeat, json};
use super::screen::Size;
use crate::error::Error;

const MAX_VIEW: usize = 8 << 10;
/// How many of a page's slow requests run at once.
const AT_ONCE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Learner,
    /// Can look, and by an order reset a step. The learner is told.
    Instructor,
}

/// Counts an instructor for as long as it lasts.
struct Watching<'a>(&'a Seat);

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        self.0.board.count_watchers(-1);
    }
}

impl Seat {
    /// Ends when the page has gone.
    pub async fn converse(
        self: &Arc<Self>,
        role: Role,
        from_page: impl Stream<Item = String>,
        to_page: impl Sink<String>,
    ) {
        let _watching = (role == Role::Instructor).then(|| {
            self.board.count_watchers(1);
            Watching(self)
        });
        let (replies, replied) = mpsc::channel(AT_ONCE);
        let listen = async {
            let (mut from_page, turns) = (pin!(from_page), Arc::new(Semaphore::new(AT_ONCE)));
            while let Some(text) = from_page.next().await {
                match serde_json::from_str(&text) {
                    Ok(ToSeat::Request { id, request }) => self.take_request(role, id, request, &replies, &turns).await,
                    Ok(ToSeat::View { .. }) if text.len() > MAX_VIEW => {}
                    Ok(message) if role == Role::Learner => self.take(message).await,
                    Ok(_) | Err(_) => {}
                }
            }
        };
        tokio::select! { () = listen => {}, _ = self.speak(replied, to_page) => {} }
    }

    async fn speak<S: Sink<String>>(&self, mut replies: mpsc::Receiver<String>, to_page: S) -> Result<(), S::Error> {
        let (mut to_page, mut is_first) = (pin!(to_page), true);
        loop {
            let (whole, mut changes) = self.board.subscribe(std::mem::take(&mut is_first));
            for message in whole {
                to_page.send(message.to_string()).await?;
            }
            loop {
                let message = tokio::select! {
                    // What a request changed comes before its reply.
                    biased;
                    change = changes.recv() => change.map(|change| change.to_string()),
                    Some(reply) = replies.recv() => Ok(reply),
                };
                let Ok(message) = message else { break };
                to_page.send(message).await?;
            }
        }
    }

    async fn take(self: &Arc<Self>, message: ToSeat) {
        match message {
            ToSeat::Language { languages, chosen } => self.choose_language(chosen, languages),
            ToSeat::Focus { step } => self.focus(step),
            ToSeat::View { view } => {
                let seat = Arc::clone(self);
                let stored = tokio::task::spawn_blocking(move || seat.board.store_view(view, &seat.view_file)).await;
                tracing::debug!(?stored);
            }
            ToSeat::Input { terminal, text } if self.ensure_open().is_ok() => self.terminals.type_in(terminal, text),
            ToSeat::Resize { terminal, columns, rows } => self.terminals.resize(terminal, Size::new(columns, rows)),
            ToSeat::CloseTerminal { terminal } => self.terminals.close(terminal),
            ToSeat::Input { .. } | ToSeat::Wake | ToSeat::Request { .. } => return,
        }
        self.note_activity();
    }

    /// Those on files are answered in order. A slow one goes on if the page leaves.
    async fn take_request(
        self: &Arc<Self>,
        role: Role,
        id: u64,
        request: Request,
        replies: &mpsc::Sender<String>,
        turns: &Arc<Semaphore>,
    ) {
        let is_slow = matches!(
            request,
            Request::Hint { .. }
                | Request::Flag { .. }
                | Request::Check
                | Request::Solve { .. }
                | Request::Reset { .. }
        );
        let is_allowed = role == Role::Learner || matches!(request, Request::Read { .. });
        let turn = is_slow.then(|| Arc::clone(turns).try_acquire_owned()).transpose();
        let is_started = is_slow && turn.is_ok();
        let (seat, replies) = (Arc::clone(self), replies.clone());
        let work = async move {
            let answered = match &turn {
                _ if !is_allowed => Err(Error::usage("an instructor can only look at a learner's work from here")),
                Err(_) => Err(Error::usage("the seat is still answering; wait a moment")),
                Ok(_) => seat.answer(request).await,
            };
            seat.note_activity();
            let outcome = answered.map_or_else(Outcome::Error, Outcome::Value);
            let _ = replies.send(json(&FromSeat::Reply { id, outcome })).await;
        };
        if is_started { drop(tokio::spawn(work)) } else { work.await }
    }
}
