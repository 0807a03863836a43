//! Keeping the outbox in line with the scores, and sending what is due.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::grade_service::Failure;
use super::now;
use super::outbox::{Entry, Points};
use crate::error::{Context, Result};
use crate::seat::lock;
use crate::serve::classroom::Classroom;
use crate::serve::seats::Seat;

const PERIOD: Duration = Duration::from_secs(1);
/// How often every score is compared with the outbox. That catches what nothing tells of, such as a close.
const FULL_PERIOD: Duration = Duration::from_secs(30);
/// In seconds, as are the next two. It doubles with each failure.
const FIRST_PAUSE: i64 = 5;
/// For a platform that is down or throttling.
const MAX_PLATFORM_PAUSE: i64 = 300;
/// For a score that the platform refused, and for any pause that it asks for.
const MAX_PAUSE: i64 = 3600;

#[derive(Default)]
pub struct Delivery {
    changed_seats: Mutex<HashSet<i64>>,
    have_all_changed: AtomicBool,
    /// Held while scores are compared with the outbox, so that an older reading never overwrites a newer.
    reconciling: Mutex<()>,
    /// Held while scores are sent, so that they go one at a time. It is by the platform's place in the class file.
    outages: tokio::sync::Mutex<HashMap<usize, Outage>>,
}

#[derive(Default)]
struct Outage {
    failures: u32,
    until: i64,
    error: String,
}

fn pause(failures: u32, most: i64, asked: Option<u32>) -> i64 {
    let doubled = FIRST_PAUSE << failures.saturating_sub(1).min(20);
    doubled.min(most).max(asked.map_or(0, i64::from).min(MAX_PAUSE))
}

impl Classroom {
    /// Says that `score_to_publish` may now give another answer for this seat.
    pub(in crate::serve) fn score_changed(&self, seat: &Seat) {
        lock(&self.lti.delivery.changed_seats).insert(seat.id);
    }

    /// The same for every seat.
    pub(in crate::serve) fn scores_changed(&self) {
        self.lti.delivery.have_all_changed.store(true, Ordering::SeqCst);
    }

    /// It never ends.
    pub async fn deliver_scores(self: &Arc<Self>) {
        if self.lti.platforms.is_empty() {
            return std::future::pending().await;
        }
        let warn = |done: Result<()>| done.unwrap_or_else(|error| tracing::warn!("{error}"));
        // A restart may well have mended what made them fail.
        warn(self.database.make_all_due());
        let deliver = async {
            let mut next_full = Instant::now();
            loop {
                if Instant::now() >= next_full {
                    next_full = Instant::now() + FULL_PERIOD;
                    self.scores_changed();
                }
                warn(self.reconcile().await);
                warn(self.send_due().await);
                tokio::time::sleep(PERIOD).await;
            }
        };
        tokio::join!(deliver, async { warn(self.mark_interrupted_seats().await) });
    }

    /// A seat that was awake when the server stopped has no mark, and without a close nothing else would give it one.
    async fn mark_interrupted_seats(self: &Arc<Self>) -> Result<()> {
        let launched: HashSet<(Option<i64>, String)> =
            self.database.outbox()?.into_iter().map(|entry| (Some(entry.learner), entry.assignment)).collect();
        for seat in self.all_seats() {
            let is_wanted = seat.has_begun()
                && !seat.assignment.is_exam()
                && seat.assignment.closes.is_none()
                && seat.assignment.may_publish_mark()
                && launched.contains(&(seat.learner(), seat.assignment.id.clone()));
            if is_wanted && !lock(&seat.standing).is_marked && !seat.is_awake() {
                self.mark(&seat).await.map(drop).unwrap_or_else(|error| tracing::warn!(seat = seat.id, "{error}"));
            }
        }
        Ok(())
    }

    /// Puts the scores that may have changed into the outbox.
    pub(super) async fn reconcile(self: &Arc<Self>) -> Result<()> {
        let room = Arc::clone(self);
        tokio::task::spawn_blocking(move || room.queue_changed_scores()).await.context("queue the scores")?
    }

    fn queue_changed_scores(&self) -> Result<()> {
        let delivery = &self.lti.delivery;
        let _alone = lock(&delivery.reconciling);
        let changed = std::mem::take(&mut *lock(&delivery.changed_seats));
        let have_all_changed = delivery.have_all_changed.swap(false, Ordering::SeqCst);
        if changed.is_empty() && !have_all_changed {
            return Ok(());
        }
        let (seats, outbox) = (self.all_seats(), self.database.outbox()?);
        let seats: HashMap<_, _> = seats.iter().map(|seat| ((seat.learner(), &seat.assignment.id), seat)).collect();
        let mut changes = Vec::new();
        for entry in &outbox {
            let score = match seats.get(&(Some(entry.learner), &entry.assignment)) {
                Some(seat) if have_all_changed || changed.contains(&seat.id) => self.score_to_publish(seat),
                Some(_) => continue,
                None => Ok(None),
            };
            match score.map(|score| score.map(Points::from)) {
                Ok(points) if points != entry.wanted => changes.push((entry, points)),
                Ok(_) => {}
                Err(error) => tracing::warn!(learner = entry.learner, "{error}"),
            }
        }
        self.database.set_wanted(&changes)
    }

    /// Tries every score that has not been delivered, whatever pause it is in.
    pub(super) async fn retry_now(self: &Arc<Self>) -> Result<()> {
        self.scores_changed();
        self.reconcile().await?;
        {
            let mut outages = self.lti.delivery.outages.lock().await;
            outages.clear();
            self.database.make_all_due()?;
        }
        self.send_due().await
    }

    async fn send_due(self: &Arc<Self>) -> Result<()> {
        let mut outages = self.lti.delivery.outages.lock().await;
        for id in self.database.due(now())? {
            // Those before it may have taken long.
            self.reconcile().await?;
            if let Some(entry) = self.database.pending_entry(id)? {
                self.send(&entry, &mut outages).await?;
            }
        }
        Ok(())
    }

    async fn send(&self, entry: &Entry, outages: &mut HashMap<usize, Outage>) -> Result<()> {
        let (database, Some(points)) = (&self.database, entry.wanted) else { return Ok(()) };
        let is_its = |one: &super::Registration| one.issuer.0 == entry.issuer && one.client_id.0 == entry.client_id;
        let Some(index) = self.lti.platforms.iter().position(|platform| is_its(&platform.registration)) else {
            let error = "the class file no longer has the registration that this learner came by";
            return database.postpone(entry.id, entry.failures, now() + MAX_PAUSE, error);
        };
        if let Some(outage) = outages.get(&index).filter(|outage| now() < outage.until) {
            return database.postpone(entry.id, entry.failures, outage.until, &outage.error);
        }
        let (platform, time) = (&self.lti.platforms[index], database.begin_sending(entry)?);
        let failures = entry.failures.saturating_add(1);
        match platform.post_score(&self.lti.key, &entry.line_item, &entry.subject, points, time).await {
            Ok(()) => {
                outages.remove(&index);
                database.note_delivery(entry.id, points)
            }
            Err(Failure { error, is_general: false, retry_after }) => {
                database.postpone(entry.id, failures, now() + pause(failures, MAX_PAUSE, retry_after), &error.message)
            }
            Err(Failure { error, retry_after, .. }) => {
                let outage = outages.entry(index).or_default();
                outage.failures += 1;
                outage.until = now() + pause(outage.failures, MAX_PLATFORM_PAUSE, retry_after);
                outage.error = error.message;
                database.postpone(entry.id, failures, outage.until, &outage.error)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_doubles_up_to_its_limit_and_is_as_long_as_the_platform_asks() {
        assert_eq!([1, 2, 3, 7, u32::MAX].map(|failures| pause(failures, 300, None)), [5, 10, 20, 300, 300]);
        assert_eq!([1, 600, u32::MAX].map(|asked| pause(1, 300, Some(asked))), [5, 600, MAX_PAUSE]);
    }
}
