//! A seat's files, as the server sees them. The server never opens one of the learner's.

use std::path::{Path, PathBuf};

use super::layout::{NOBODY, SOCKET};
use crate::cluster::Cluster;
use crate::engine::Engine;
use crate::error::{Context, Result};
use crate::operations::Operation;
use crate::store;

#[derive(Clone, Debug)]
pub struct SeatDir(pub PathBuf);

/// Makes a folder that a seat can write to.
pub(super) fn make_for_seats(dir: &Path) -> Result<()> {
    store::private_dir(dir)?;
    if nix::unistd::geteuid().is_root() {
        std::os::unix::fs::chown(dir, Some(NOBODY), Some(NOBODY)).context(format!("hand over {}", dir.display()))?;
    }
    Ok(())
}

impl SeatDir {
    pub(super) fn private(&self) -> PathBuf {
        self.0.join("private")
    }

    pub(super) fn home(&self) -> PathBuf {
        self.0.join("home")
    }

    pub(super) fn work(&self) -> PathBuf {
        self.0.join("work")
    }

    pub fn socket(&self) -> PathBuf {
        self.private().join(SOCKET)
    }

    /// What the private half last wrote on standard error.
    pub fn log(&self) -> PathBuf {
        self.0.join("seat.log")
    }

    pub(super) fn make(&self) -> Result<()> {
        [self.private(), self.home(), self.work()].iter().try_for_each(|dir| make_for_seats(dir))
    }
}

impl Engine {
    /// Waits until the processes of a seat that was ended are gone, and gives back the disk that it can do without.
    pub fn shrink_seat(&self, seat: SeatDir) -> Operation<()> {
        self.run(async move |engine| {
            for attempt in seat.private().join("attempts").read_dir().into_iter().flatten().flatten() {
                if let Some(cluster) = Cluster::open(&engine.host, &attempt.path().join("cluster"))? {
                    cluster.shrink().await?;
                }
            }
            Ok(())
        })
    }

    /// Removes a seat that was ended.
    pub fn remove_seat(&self, seat: SeatDir) -> Operation<()> {
        let shrunk = self.shrink_seat(seat.clone());
        self.run(async move |_| {
            // A damaged seat can be removed too.
            let _ = shrunk.await;
            store::remove_dir(&seat.0)
        })
    }
}
