//! Where `solve` and `reset` put the learner's files that they replace.
//!
//! It is inside the workspace, so that deleting the attempt cannot delete them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::error::{Context, Result};
use crate::evidence::{KEPT, Workspace};
use crate::store;

/// A larger file is copied only if the lab names it.
const MAX_COPY: u64 = 4 << 20;

/// One command's folder of kept files. It is made when the first file goes in.
pub struct KeptFiles {
    pub dir: PathBuf,
    /// Each file's path in `dir`, and for a copy where its original is.
    files: Vec<(String, Option<PathBuf>)>,
}

impl KeptFiles {
    /// Numbered after those that are there, so that nothing kept is ever overwritten.
    pub(super) fn new(workspace: &Path, occasion: &str) -> Self {
        let root = workspace.join(KEPT);
        let number = |entry: fs::DirEntry| entry.file_name().to_str()?.split('-').next()?.parse::<u64>().ok();
        let last = fs::read_dir(&root).into_iter().flatten().flatten().filter_map(number).max().unwrap_or(0);
        Self { dir: root.join(format!("{}-{occasion}", last.saturating_add(1))), files: Vec::new() }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(name, _)| name.as_str())
    }

    fn place(&self, name: &str) -> Result<PathBuf> {
        let (place, ignore) = (self.dir.join(name), self.dir.with_file_name(".gitignore"));
        if !ignore.exists() {
            store::write(&ignore, "*\n")?;
        }
        place.parent().map_or(Ok(()), fs::create_dir_all).context(format!("make {}", self.dir.display()))?;
        Ok(place)
    }

    /// Moves whatever is at `name` in `workspace`, if anything is.
    pub(super) fn take(&mut self, workspace: &Path, name: &str) -> Result<()> {
        let original = workspace.join(name);
        if original.symlink_metadata().is_ok() {
            fs::rename(&original, self.place(name)?).context(format!("keep {}", original.display()))?;
            self.files.push((name.to_owned(), None));
        }
        Ok(())
    }

    fn copy(&mut self, original: PathBuf, name: &str) -> Result<()> {
        if !self.names().any(|known| known == name) {
            fs::copy(&original, self.place(name)?).context(format!("keep {}", original.display()))?;
            self.files.push((name.to_owned(), Some(original)));
        }
        Ok(())
    }

    /// Makes `name` safe to write to. A link is moved, since a write would go through it to some other file.
    pub(super) fn clear_the_way(&mut self, workspace: &Path, name: &str) -> Result<()> {
        let original = workspace.join(name);
        match original.symlink_metadata() {
            Ok(found) if found.is_file() => {
                self.copy(original.clone(), name)?;
                let writable = fs::Permissions::from_mode(found.permissions().mode() | 0o200);
                fs::set_permissions(&original, writable).context(format!("make {} writable", original.display()))
            }
            _ => self.take(workspace, name),
        }
    }

    /// Copies the files in `folder`, under their paths there with `prefix` before them.
    pub(super) fn copy_all(&mut self, folder: &Path, prefix: &str) -> Result<()> {
        for path in Workspace::open(folder)?.paths().collect::<Vec<_>>() {
            let original = folder.join(&path);
            if fs::File::open(&original).and_then(|file| file.metadata()).is_ok_and(|found| found.len() <= MAX_COPY) {
                self.copy(original, &format!("{prefix}{path}"))?;
            }
        }
        Ok(())
    }

    /// Drops the copies of files that turned out not to be changed.
    pub(super) fn prune(&mut self) {
        let dir = &self.dir;
        self.files.retain(|(name, original)| {
            let (copy, now) = (dir.join(name), original.as_ref().and_then(|original| fs::read(original).ok()));
            !(now.is_some() && now == fs::read(&copy).ok() && fs::remove_file(copy).is_ok())
        });
        // This removes only the folders that are empty.
        for entry in walkdir::WalkDir::new(dir).contents_first(true).into_iter().flatten() {
            let _ = fs::remove_dir(entry.path());
        }
        let root = dir.parent().unwrap_or(dir);
        if fs::read_dir(root).is_ok_and(|entries| entries.count() == 1) && !dir.exists() {
            let _ = fs::remove_file(root.join(".gitignore")).and_then(|()| fs::remove_dir(root));
        }
    }
}
