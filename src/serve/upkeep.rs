//! What the server does by itself: putting idle seats to sleep, keeping one warm, and marking at a close.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::class::Phase;
use super::classroom::Classroom;
use super::seats::Seat;
use crate::error::{Context, Result};
use crate::seat::lock;
use crate::seat::protocol::{SeatState, json};

const PERIOD: Duration = Duration::from_secs(1);
/// While others queue for room, a seat that has been idle this long sleeps.
const IDLE_IN_A_CROWD: Duration = Duration::from_secs(180);
/// The same for a seat with no page open.
const ABANDONED_IN_A_CROWD: Duration = Duration::from_secs(20);
/// After a warm seat or a closing mark has failed. For a mark it doubles each time.
const RETRY: Duration = Duration::from_secs(120);
/// How many assignments have a warm seat, counting from the last in the class file.
const MAX_WARM: usize = 3;

impl Classroom {
    /// It never ends.
    pub async fn keep_up(self: &Arc<Self>) {
        loop {
            let seats = self.all_seats();
            self.put_idle_seats_to_sleep(&seats);
            seats.iter().for_each(|seat| self.mark_if_closed(seat));
            for done in [self.keep_seats_warm(&seats).await, self.store_progress().await] {
                done.unwrap_or_else(|error| tracing::warn!("{error}"));
            }
            tokio::time::sleep(PERIOD).await;
        }
    }

    fn put_idle_seats_to_sleep(&self, seats: &[Arc<Seat>]) {
        let mut crowding = Vec::new();
        for seat in seats.iter().filter(|seat| {
            seat.is_awake() && seat.learner().is_some() && !seat.is_sitting() && seat.marking.try_lock().is_ok()
        }) {
            let (idle, pages) = {
                let standing = lock(&seat.standing);
                // An exam that has just ended is first recorded, on the cluster as it runs.
                if standing.sitting.is_some() && !standing.is_marked && standing.closing_tried.is_none() {
                    continue;
                }
                (standing.last_active.elapsed(), standing.pages)
            };
            if idle > self.capacity.sleep_after || self.is_extra(seat) {
                seat.put_to_sleep();
            } else if idle > if pages == 0 { ABANDONED_IN_A_CROWD } else { IDLE_IN_A_CROWD } {
                crowding.push((pages == 0, idle, seat));
            }
        }
        // One that is already on its way will make room.
        let is_leaving =
            |seat: &Arc<Seat>| matches!(*seat.state.borrow(), SeatState::Asleep) && seat.running.try_lock().is_err();
        if self.is_crowded() && !seats.iter().any(|seat| is_leaving(seat) || seat.learner().is_none()) {
            crowding
                .iter()
                .max_by_key(|(is_abandoned, idle, _)| (*is_abandoned, *idle))
                .inspect(|(.., seat)| seat.put_to_sleep());
        }
    }

    fn mark_if_closed(self: &Arc<Self>, seat: &Arc<Seat>) {
        let mut standing = lock(&seat.standing);
        let is_due = standing.closing_tried.is_none_or(|(tried, pause)| tried.elapsed() > pause)
            && seat.marking.try_lock().is_ok();
        let has_closed = match standing.sitting {
            Some(sitting) => sitting.ended.is_some(),
            None => standing.began.is_some() && seat.assignment.phase() == Phase::Closed,
        };
        if is_due && !standing.is_marked && has_closed {
            standing.closing_tried =
                Some((Instant::now(), standing.closing_tried.map_or(RETRY, |(_, pause)| 2 * pause)));
            let (room, seat) = (Arc::clone(self), Arc::clone(seat));
            tokio::spawn(async move {
                room.mark(&seat).await.inspect_err(|error| tracing::warn!(seat = seat.id, "{error}"))
            });
        }
    }

    async fn keep_seats_warm(self: &Arc<Self>, seats: &[Arc<Seat>]) -> Result<()> {
        let is_crowded = self.is_crowded();
        let mut open = Vec::new();
        for assignment in self.class.assignments.iter().rev() {
            open.extend((self.phase_for(assignment, None)? == Phase::Open).then_some(assignment));
        }
        let is_unwanted = |seat: &Seat| {
            let has_failed = matches!(*seat.state.borrow(), SeatState::Failed { .. });
            let standing = lock(&seat.standing);
            let is_given_up = has_failed && standing.last_active.elapsed() > RETRY;
            standing.learner.is_none()
                && (is_crowded || is_given_up || !open.iter().any(|own| own.id == seat.assignment.id))
        };
        self.remove_seats(is_unwanted).await?;

        for assignment in open.into_iter().take(MAX_WARM) {
            let own = Vec::from_iter(seats.iter().filter(|seat| seat.assignment.id == assignment.id));
            let has_everyone = self.class.roster.as_ref().is_some_and(|roster| own.len() >= roster.learners.len());
            if !has_everyone && own.iter().all(|seat| seat.learner().is_some()) && self.has_room_to_spare(assignment) {
                return self.take_seat(assignment, None).map(|warm| self.wake(&warm));
            }
        }
        Ok(())
    }

    pub async fn store_progress(self: &Arc<Self>) -> Result<()> {
        let unstored = |seat: Arc<Seat>| {
            let mut standing = lock(&seat.standing);
            let is_stored = std::mem::replace(&mut standing.is_progress_stored, true);
            standing.progress.as_ref().filter(|_| !is_stored).map(|progress| (json(progress), seat.id))
        };
        let (room, of_seats) = (Arc::clone(self), Vec::from_iter(self.all_seats().into_iter().filter_map(unstored)));
        if of_seats.is_empty() {
            return Ok(());
        }
        tokio::task::spawn_blocking(move || room.database.set_progress(&of_seats)).await.context("store progress")?
    }
}
