//! Noticing what changes in the workspace and in the cluster.

use std::time::Duration;

use super::Seat;
use super::protocol::FromSeat;

const PAUSE: Duration = Duration::from_millis(300);
/// While the learner does nothing, only controllers change things.
const IDLE_PAUSE: Duration = Duration::from_secs(2);

impl Seat {
    pub(super) async fn follow(&self) {
        let (feed, mut activity) = (self.attempt.changes(), self.last_active.subscribe());
        loop {
            activity.mark_unchanged();
            let mut has_changed = self.list_files().await;
            // It fails only while the cluster is being made anew, or if the policy gives no record.
            if let Ok(new) = feed.next().await {
                if new.learner_was_active && !new.replace {
                    self.note_activity();
                }
                has_changed |= new.learner_was_active || !new.changes.is_empty();
                if new.replace || !new.changes.is_empty() {
                    self.board.add_changes(new);
                }
            }
            if has_changed {
                self.changed.notify_one();
            }
            tokio::time::sleep(PAUSE).await;
            if !has_changed {
                let _ = tokio::time::timeout(IDLE_PAUSE, activity.changed()).await;
            }
        }
    }

    /// Says whether they have changed.
    async fn list_files(&self) -> bool {
        let files = self.files();
        let listed = tokio::task::spawn_blocking(move || files.list()).await;
        listed.is_ok_and(|(files, truncated)| self.board.set("files", &FromSeat::Files { files: &files, truncated }))
    }
}
