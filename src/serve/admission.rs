//! The queue for waking. Seats start a few at a time, and only while the machine has room for them.

use std::collections::{HashSet, VecDeque};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use labrun_engine::{free_memory, memory_per_seat};

use super::class::Assignment;
use super::classroom::Classroom;
use super::seats::Seat;
use crate::seat::lock;
use crate::seat::protocol::SeatState;

/// What is left to the server, the extra seat and the rest of the machine.
const RESERVE: u64 = 768 << 20;
/// How long a seat stays in the queue with no page open.
pub const PLACE_KEPT: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Admission(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    queue: VecDeque<i64>,
    returning: HashSet<i64>,
    /// Those that have processes.
    running: usize,
    /// Those among them that are not ready yet, and the memory that they will come to need.
    starting: usize,
    promised: u64,
    /// Whether the first in the queue waits for another seat to sleep.
    is_full: bool,
    /// The one seat that runs beyond the room, so that a full class can be marked.
    extra: Option<i64>,
}

/// A place in the queue, and then among the running seats, until it is dropped.
pub struct Ticket<'a> {
    admission: &'a Admission,
    seat: i64,
    is_admitted: bool,
    promised: Option<u64>,
}

impl Ticket<'_> {
    /// Lets the next seat start.
    pub fn has_started(&mut self) {
        if let Some(promised) = self.promised.take() {
            let mut counts = lock(&self.admission.0);
            counts.starting -= 1;
            counts.promised -= promised;
        }
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.has_started();
        let mut counts = lock(&self.admission.0);
        counts.queue.retain(|seat| *seat != self.seat);
        counts.extra.take_if(|seat| *seat == self.seat);
        counts.running -= usize::from(self.is_admitted);
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

impl Admission {
    fn enqueue(&self, seat: &Seat) {
        let mut counts = lock(&self.0);
        let place = if counts.returning.remove(&seat.id) { 0 } else { counts.queue.len() };
        counts.queue.insert(place, seat.id);
    }

    /// The next time that the seat queues, it is first.
    pub fn keep_first_place(&self, seat: &Seat) {
        lock(&self.0).returning.insert(seat.id);
    }
}

impl Counts {
    fn has_memory_for(&self, bytes: u64) -> bool {
        free_memory().is_none_or(|free| free >= self.promised + bytes + RESERVE)
    }
}

impl Classroom {
    /// Waits for the seat's turn, and shows it its place meanwhile. Gives nothing once nobody waits for the seat.
    pub(super) async fn admit(&self, seat: &Seat) -> Option<Ticket<'_>> {
        let mut ticket = Ticket { admission: &self.admission, seat: seat.id, is_admitted: false, promised: None };
        let (needed, mut last_wanted) = (memory_per_seat(&seat.assignment.lab), Instant::now());
        self.admission.enqueue(seat);
        while let Err(place) = self.try_to_admit(seat, needed) {
            if seat.state.receiver_count() > 0 || seat.learner().is_none() || seat.is_sitting() {
                last_wanted = Instant::now();
            } else if last_wanted.elapsed() > PLACE_KEPT {
                return None;
            }
            seat.state.send_if_modified(|state| {
                let before = std::mem::replace(state, SeatState::Queued { place });
                !matches!(before, SeatState::Queued { place: shown } if shown == place)
            });
            tokio::time::sleep(PAUSE).await;
        }
        (ticket.is_admitted, ticket.promised) = (true, Some(needed));
        Some(ticket)
    }

    /// Fails with the seat's place in the queue. One that is wanted for its mark goes first, and may be the extra one.
    fn try_to_admit(&self, seat: &Seat, needed: u64) -> Result<(), usize> {
        let (mut counts, is_urgent) = (lock(&self.admission.0), seat.marking.try_lock().is_err());
        let place = 1 + counts.queue.iter().take_while(|other| **other != seat.id).count();
        if place > 1 && !is_urgent {
            return Err(place);
        }
        let has_room = counts.running == 0 || counts.running < self.capacity.max_awake && counts.has_memory_for(needed);
        if place == 1 {
            counts.is_full = !has_room;
        }
        if counts.starting >= cores() || !(has_room || is_urgent && counts.extra.is_none()) {
            return Err(place);
        }
        counts.extra = counts.extra.or((!has_room).then_some(seat.id));
        counts.queue.remove(place - 1);
        counts.running += 1;
        counts.starting += 1;
        counts.promised += needed;
        Ok(())
    }

    /// Whether the seat was woken though there was no room.
    pub(super) fn is_extra(&self, seat: &Seat) -> bool {
        lock(&self.admission.0).extra == Some(seat.id)
    }

    /// Whether someone waits for another seat to sleep.
    pub(super) fn is_crowded(&self) -> bool {
        let counts = lock(&self.admission.0);
        counts.is_full && !counts.queue.is_empty()
    }

    /// Whether a warm seat would hold nobody up.
    pub(super) fn has_room_to_spare(&self, assignment: &Assignment) -> bool {
        let counts = lock(&self.admission.0);
        let is_quiet = counts.queue.is_empty() && counts.starting == 0 && counts.running < self.capacity.max_awake;
        is_quiet && counts.has_memory_for(3 * memory_per_seat(&assignment.lab))
    }
}
