//! A cached copy of etcd's data from just after an API server's first boot.
//!
//! A first boot spends a third of its time writing the built-in roles and namespaces. The copy holds only those:
//! it is taken before any controller, lab or learner has made a request, and it has no key in it.

use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{Context, Result};
use crate::store;

/// etcd reserves 64 MB of zeros after its log. This many are kept, since a record can end in some.
pub(super) const SLACK: usize = 1 << 16;

pub(super) struct BlankStore {
    archive: PathBuf,
}

impl BlankStore {
    /// The copy for API servers of this build with these flags.
    pub fn for_server(cache_dir: &Path, program: &Path, flags: &[String]) -> Result<Self> {
        let size = program.metadata().context(format!("read {}", program.display()))?.len();
        let digest = Sha256::digest(format!("{size} {flags:?}"));
        Ok(Self { archive: cache_dir.join("blank-stores").join(format!("{}.tar", hex::encode(&digest[..8]))) })
    }

    /// Unpacks the copy as the folder `data`, and says whether there was one.
    pub fn restore(&self, data: &Path) -> Result<bool> {
        store::remove_dir(data)?;
        store::private_dir(data)?;
        let unpacked = std::fs::File::open(&self.archive).and_then(|archive| tar::Archive::new(archive).unpack(data));
        if unpacked.is_err() {
            store::remove_dir(data)?;
        }
        Ok(unpacked.is_ok())
    }

    /// Keeps a copy of `data`, which etcd must not be writing to. A cache that cannot be written only costs time.
    pub fn keep(&self, data: &Path) {
        let folder = self.archive.parent().map_or(Ok(()), std::fs::create_dir_all);
        if let Ok(archive) = folder.and_then(|()| pack(data)) {
            let _ = store::replace(&self.archive, archive);
        }
    }

    /// Forgets a copy that a cluster could not boot from.
    pub fn discard(&self) {
        let _ = std::fs::remove_file(&self.archive);
    }
}

fn pack(data: &Path) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for entry in walkdir::WalkDir::new(data) {
        let path = entry.map_err(io::Error::other)?.path().to_owned();
        if !path.is_file() || path.extension().is_some_and(|extension| extension == "tmp") {
            continue;
        }
        let content = if path.extension().is_some_and(|extension| extension == "wal") {
            used_part(&path)?
        } else {
            std::fs::read(&path)?
        };
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o600);
        archive.append_data(&mut header, path.strip_prefix(data).map_err(io::Error::other)?, content.as_slice())?;
    }
    archive.into_inner()
}

/// A log up to and including its first stretch of nothing but zeros.
fn used_part(log: &Path) -> io::Result<Vec<u8>> {
    use io::Read;
    let (mut file, mut content) = (std::fs::File::open(log)?, Vec::new());
    loop {
        let start = content.len();
        file.by_ref().take(SLACK as u64).read_to_end(&mut content)?;
        if content[start..].iter().all(|byte| *byte == 0) {
            return Ok(content);
        }
    }
}
