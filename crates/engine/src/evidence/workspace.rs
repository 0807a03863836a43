//! Reading a folder of a learner's files, which may hold anything.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{ErrorKind, Read};

use std::path::{Path, PathBuf};

use labrun_core::hand_in::RECORD_FILE;

use super::Missing;
use crate::error::{Context, Result};
use crate::text;

/// The folder in a workspace for the files that `solve` and `reset` have replaced. No check looks there.
pub const KEPT: &str = ".labrun-kept";
pub const MAX_FILE: u64 = 1 << 20;
/// How much of a workspace a script gets a copy of.
const MAX_COPY_FILES: usize = 500;
const MAX_COPY_BYTES: usize = 8 << 20;

/// Whether a file or folder of this name is something that tools leave beside the work.
pub fn is_clutter(name: &OsStr) -> bool {
    let clutter = ["__MACOSX", ".DS_Store", ".git", ".venv", "venv", "node_modules", "__pycache__", KEPT];
    name.as_encoded_bytes().starts_with(b"._") || clutter.iter().any(|clutter| name == *clutter)
}

#[derive(Clone, Debug)]
pub struct Workspace {
    root: PathBuf,
}

impl Workspace {
    pub fn open(root: &Path) -> Result<Self> {
        Ok(Self { root: root.canonicalize().context(format!("open {}", root.display()))? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The text of one file, decoded. A failure of the disk is an error; anything about the file itself is [`Missing`].
    pub fn read(&self, path: &str) -> Result<Result<String, Missing>> {
        self.read_among(path, &[])
    }

    /// Like `read`. The files in `expected` have names of their own, so none is taken for a slip in naming this one.
    pub(super) fn read_among(&self, path: &str, expected: &[&str]) -> Result<Result<String, Missing>> {
        let what = format!("read {}", self.root.join(path).display());
        let missing = |message: String| Ok(Err(Missing::new(message)));
        let real = match self.root.join(path).canonicalize() {
            Err(_) if self.root.join(path).is_symlink() => {
                return missing(format!("{path} is a link that leads nowhere."));
            }
            Err(error) if error.kind() != ErrorKind::PermissionDenied => return missing(self.missing(path, expected)),
            real => real.context(&what)?,
        };
        if !real.starts_with(&self.root) {
            return missing(format!(
                "{path} is a link out of the workspace, and those are not followed. Put the file itself here."
            ));
        }
        if !real.is_file() {
            return missing(format!("{path} is not an ordinary file."));
        }
        let mut bytes = Vec::new();
        fs::File::open(real).and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes)).context(what)?;
        if bytes.len() as u64 > MAX_FILE {
            return missing(format!("{path} is larger than the limit of {} MiB.", MAX_FILE >> 20));
        }
        match text::decode(&bytes) {
            Ok(text) if text.trim().is_empty() => missing(format!(
                "{path} is empty. If a command wrote it, that command may have failed, or printed only to stderr."
            )),
            Ok(text) => Ok(Ok(text)),
            Err(why) => missing(format!("{path} cannot be read: {why}.")),
        }
    }

    fn missing(&self, path: &str, expected: &[&str]) -> String {
        let near = super::near_miss::find(path, self.paths().filter(|other| !expected.contains(&other.as_str())));
        match near {
            Some(other) => format!("{path} is missing, but there is {other}. If that is the one, rename it."),
            None => format!("{path} is missing."),
        }
    }

    /// The ordinary files, shallowest first, without clutter.
    pub fn paths(&self) -> impl Iterator<Item = String> + use<'_> {
        let at_depth = |depth: usize| {
            let walk = walkdir::WalkDir::new(&self.root).max_depth(depth).into_iter();
            let walk = walk.filter_entry(|entry| entry.depth() == 0 || !is_clutter(entry.file_name()));
            walk.flatten().filter(move |entry| entry.depth() == depth).take(MAX_COPY_FILES * 4)
        };
        let files = (1..=4).flat_map(at_depth).filter(|entry| entry.file_type().is_file());
        let paths = files.filter_map(|entry| Some(entry.path().strip_prefix(&self.root).ok()?.to_str()?.to_owned()));
        paths.take(MAX_COPY_FILES)
    }

    /// The text files, decoded, as far as the limits on a copy allow. Those in `first` are sure to be in it.
    pub fn texts<'a>(&self, first: impl IntoIterator<Item = &'a str>) -> BTreeMap<String, String> {
        self.some_texts(first, |_| true)
    }

    /// Like `texts`, with only those other files whose path is `wanted`.
    pub fn some_texts<'a>(
        &self,
        first: impl IntoIterator<Item = &'a str>,
        wanted: impl Fn(&str) -> bool,
    ) -> BTreeMap<String, String> {
        let (mut texts, mut size) = (BTreeMap::new(), 0);
        let others = self.paths().filter(|path| wanted(path) && path != RECORD_FILE);
        for path in first.into_iter().map(str::to_owned).chain(others) {
            if size < MAX_COPY_BYTES
                && !texts.contains_key(&path)
                && let Ok(Ok(text)) = self.read(&path)
            {
                size += text.len();
                texts.insert(path, text);
            }
        }
        texts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::write_files;

    fn missing(workspace: &Workspace, path: &str) -> String {
        workspace.read(path).unwrap().unwrap_err().message
    }

    #[test]
    fn odd_files_are_lacks_with_their_cause() {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().join("work");
        write_files(
            &root,
            [
                ("answer.txt.txt", "a"),
                ("web.yml", "a"),
                ("My_Notes.txt", "a"),
                ("blank", " \n"),
                ("big", &"x".repeat(2 << 20)),
            ],
        )
        .unwrap();
        fs::write(dir.path().join("secret"), "a").unwrap();
        std::os::unix::fs::symlink("../secret", root.join("out")).unwrap();
        std::os::unix::fs::symlink("web.yml", root.join("within")).unwrap();
        nix::unistd::mkfifo(&root.join("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
        let workspace = Workspace::open(&root).unwrap();

        for (path, cause) in [
            ("answer.txt", "there is answer.txt.txt"),
            ("web.yaml", "there is web.yml"),
            ("my-notes.txt", "there is My_Notes.txt"),
            ("other.txt", "other.txt is missing."),
            ("blank", "is empty"),
            ("big", "limit of 1 MiB"),
            ("out", "link out of the workspace"),
            ("pipe", "not an ordinary file"),
        ] {
            assert!(missing(&workspace, path).contains(cause), "{path}: {}", missing(&workspace, path));
        }
        assert_eq!(workspace.read("within").unwrap(), Ok("a".to_owned()));
        assert_eq!(Vec::from_iter(workspace.texts([]).into_keys()), ["My_Notes.txt", "answer.txt.txt", "web.yml"]);
    }
}
