//! Where a report goes.

use std::fmt::{self, Display};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};
use tempfile::NamedTempFile;

use crate::error::{Context, Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Stdout,
    /// Replaced whole or not at all. A link is replaced, not followed: it may lie in a learner's checkout.
    File(PathBuf),
    /// A device or a pipe.
    Stream(PathBuf),
}

impl Destination {
    /// Refuses a path that cannot be written, and changes nothing.
    pub fn at(path: &Path) -> Result<Self> {
        if path == Path::new("-") || path == Path::new("/dev/stdout") {
            return Ok(Self::Stdout);
        }
        Self::probe(path).map_err(|error| Error::usage(format!("cannot write {}: {error}", path.display())))
    }

    fn probe(path: &Path) -> io::Result<Self> {
        let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let name = path.file_name().filter(|_| !is_folder).ok_or_else(|| io::Error::other("it names a folder"))?;
        match fs::symlink_metadata(path) {
            Ok(found) if found.is_symlink() && !path.starts_with("/dev") && !path.starts_with("/proc") => {}
            Ok(found) => {
                access(path, AccessFlags::W_OK)?;
                if !found.is_file() {
                    return Ok(Self::Stream(path.to_owned()));
                }
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
        let folder = folder_of(path);
        let within = |error: io::Error| io::Error::other(format!("the folder {}: {}", folder.display(), error.kind()));
        let path = folder.canonicalize().map_err(within)?.join(name);
        beside(&path).map_err(within)?;
        Ok(Self::File(path))
    }

    /// Colours reach only a terminal.
    pub fn write(&self, text: &str) -> Result<()> {
        let plain = || anstream::adapter::strip_str(text).to_string();
        let written = match self {
            Self::Stdout => return super::print(text),
            Self::Stream(path) => {
                File::options().append(true).open(path).and_then(|mut to| to.write_all(plain().as_bytes()))
            }
            Self::File(path) => replace(path, &plain()),
        };
        written.context(format!("write {self}"))
    }

    /// Leaves no file, so that an older one is not taken for this run's result.
    pub fn clear(&self) -> Result<()> {
        match self {
            Self::File(path) if path.symlink_metadata().is_ok() => {
                fs::remove_file(path).context(format!("remove {self}"))
            }
            _ => Ok(()),
        }
    }
}

impl Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdout => f.write_str("standard output"),
            Self::File(path) | Self::Stream(path) => path.display().fmt(f),
        }
    }
}

/// A folder of many small reports.
pub struct Folder(PathBuf);

impl Folder {
    /// Makes the folder if need be, and refuses one that cannot be written in.
    pub fn at(path: &Path) -> Result<Self> {
        let probe = || {
            if path.exists() && !path.is_dir() {
                return Err(io::Error::other("it is not a folder"));
            }
            fs::create_dir_all(path)?;
            let folder = path.canonicalize()?;
            beside(&folder.join("probe")).map_err(|error| io::Error::from(error.kind()))?;
            Ok(Self(folder))
        };
        probe().map_err(|error| Error::usage(format!("cannot write in {}: {error}", path.display())))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// As with [`Destination::File`], but without waiting for the disk, which a large class would do thousands of times.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.join(name);
        let written = beside(&path).and_then(|mut file| {
            file.write_all(text.as_bytes())?;
            file.persist(&path).map(drop).map_err(io::Error::from)
        });
        written.context(format!("write {}", path.display()))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Unlike labrun's own records, a report has the usual permissions: CI often collects it as another user.
fn beside(path: &Path) -> io::Result<NamedTempFile> {
    let earlier = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file);
    let permissions = earlier.map_or(Permissions::from_mode(0o666), |earlier| earlier.permissions());
    tempfile::Builder::new().prefix(".labrun-").permissions(permissions).tempfile_in(folder_of(path))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut file = beside(path)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_data()?;
    match file.persist(path) {
        // A file that is mounted into a container cannot be renamed over.
        Err(failure) if failure.error.kind() == io::ErrorKind::ResourceBusy => fs::write(path, text),
        persisted => persisted.map(drop).map_err(io::Error::from),
    }
}
