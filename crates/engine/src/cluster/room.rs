//! Keeping a cluster from running on a full disk, where the API server would go on answering but record nothing.

use std::path::Path;
use std::time::Duration;

use crate::error::{Error, Result};

const LEAST_FREE: u64 = 16 << 20;

/// The bytes that this user can still write to the disk that holds `path`, or would hold it.
pub fn free_space(path: &Path) -> Option<u64> {
    let disk = path.ancestors().find_map(|path| nix::sys::statvfs::statvfs(path).ok())?;
    let blocks = if nix::unistd::geteuid().is_root() { disk.blocks_free() } else { disk.blocks_available() };
    // Some file systems give no size at all.
    (disk.blocks() > 0)
        .then(|| u64::try_from(u128::from(blocks) * u128::from(disk.fragment_size())).unwrap_or(u64::MAX))
}

pub fn ensure_room(dir: &Path) -> Result<()> {
    match free_space(dir) {
        Some(free) if free < LEAST_FREE => Err(Error::environment(format!(
            "the disk that holds {} is full, so the cluster cannot record what you do",
            dir.display()
        ))
        .with_help("free some space and run `labrun start`; your work so far is kept")),
        _ => Ok(()),
    }
}

/// Ends only once the disk is full.
pub(super) async fn guard(dir: std::path::PathBuf) -> Result<()> {
    loop {
        ensure_room(&dir)?;
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}
