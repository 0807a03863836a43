//! Ending what takes more than a seat's share, and telling the learner why.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use labrun_engine::sandbox::layout;
use labrun_engine::sandbox::usage::{
    self, DISK_IS_FULL, MAX_CLUSTER_DISK, MAX_CLUSTER_MEMORY, MAX_DISK, MAX_MEMORY, MAX_PROCESSES, Process,
};

use super::Sandbox;
use crate::seat::protocol::FromSeat;
use crate::seat::{Seat, lock};

const PERIOD: Duration = Duration::from_millis(500);
/// Counting stops here.
const OVERRUN: u64 = 16 * MAX_DISK;
const MIB: u64 = 1 << 20;

struct Usage {
    learners: Vec<Process>,
    private: Vec<Process>,
    disk: u64,
    cluster_disk: u64,
}

impl Usage {
    fn measure(workspace: &Path) -> Self {
        let (learners, private): (Vec<Process>, _) =
            usage::processes().into_iter().partition(|process| process.is_learners);
        let named = usage::disk(&[Path::new(layout::HOME_TO_MEASURE), workspace], OVERRUN);
        let disk = named + usage::nameless_files(learners.iter().take(MAX_PROCESSES));
        Self { learners, private, disk, cluster_disk: usage::disk(&[Path::new(layout::PRIVATE)], MAX_CLUSTER_DISK) }
    }
}

/// Ends the largest of `processes` if together they take more than `most`, and gives its name.
fn trim(processes: &[Process], most: u64) -> Option<&str> {
    let is_over = processes.iter().map(|process| process.memory).sum::<u64>() > most;
    let largest = processes.iter().max_by_key(|process| process.memory).filter(|_| is_over)?;
    largest.kill();
    Some(&largest.name)
}

pub(super) async fn enforce(seat: Arc<Seat>) {
    let Some(sandbox) = &seat.sandbox else { return };
    let mut disk_allowed = MAX_DISK;
    loop {
        let workspace = seat.workspace.clone();
        if let Ok(used) = tokio::task::spawn_blocking(move || Usage::measure(&workspace)).await {
            let notices = [
                limit_processes(&seat, &used).await,
                limit_disk(&seat, sandbox, used.disk, &mut disk_allowed).await,
                limit_cluster(&seat, sandbox, &used).await,
            ];
            notices.iter().flatten().for_each(|text| seat.board.announce(&FromSeat::Notice { text }));
        }
        tokio::time::sleep(PERIOD).await;
    }
}

async fn limit_processes(seat: &Seat, used: &Usage) -> Option<String> {
    if used.learners.len() > MAX_PROCESSES {
        seat.end_work().await;
        return Some(format!("Your terminals were closed, because they ran more than {MAX_PROCESSES} processes."));
    }
    let name = trim(&used.learners, MAX_MEMORY)?;
    Some(format!("{name} was ended, because your programs took more than {} MiB of memory.", MAX_MEMORY / MIB))
}

/// Once the files are past the limit, the learner can work on only while they do not grow.
async fn limit_disk(seat: &Seat, sandbox: &Sandbox, used: u64, allowed: &mut u64) -> Option<String> {
    sandbox.is_overrun.store(used > OVERRUN, Ordering::SeqCst);
    if used <= MAX_DISK {
        *allowed = MAX_DISK;
        return std::fs::remove_file(DISK_IS_FULL)
            .ok()
            .map(|()| "There is room again. A new terminal can write.".to_owned());
    }
    if used <= *allowed {
        return None;
    }
    let _ = std::fs::write(DISK_IS_FULL, "");
    seat.end_work().await;
    let workspace = seat.workspace.clone();
    *allowed = tokio::task::spawn_blocking(move || Usage::measure(&workspace).disk).await.unwrap_or(used) + MIB;
    Some(format!("Your terminals were closed, because your files take more than {} MiB. Delete some.", MAX_DISK / MIB))
}

async fn limit_cluster(seat: &Seat, sandbox: &Sandbox, used: &Usage) -> Option<String> {
    let is_full = used.cluster_disk > MAX_CLUSTER_DISK;
    sandbox.is_cluster_full.store(is_full, Ordering::SeqCst);
    if is_full && seat.turn.try_lock().is_ok() && seat.attempt.ensure_ready().await.is_ok() {
        seat.attempt.stop().await.ok()?;
        return Some(format!(
            "The cluster was stopped, because its objects and history take more than {} MiB. Reset to step 1 for a new one.",
            MAX_CLUSTER_DISK / MIB
        ));
    }
    let name = trim(&used.private, MAX_CLUSTER_MEMORY)?;
    *lock(&sandbox.cluster_overloaded) = Some(Instant::now());
    Some(format!("{name} was ended, because the cluster took more than {} MiB of memory.", MAX_CLUSTER_MEMORY / MIB))
}
