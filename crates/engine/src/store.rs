//! Where labrun keeps things, and how it writes them so that a crash loses nothing.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use etcetera::BaseStrategy;
use etcetera::base_strategy::Xdg;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Context, Error, Result};

fn xdg() -> Result<Xdg> {
    Xdg::new().context("find your home folder")
}

pub fn home_dir() -> Result<PathBuf> {
    Ok(xdg()?.home_dir().to_owned())
}

/// Holds what can be fetched or made again.
pub fn cache_dir() -> Result<PathBuf> {
    Ok(xdg()?.cache_dir().join("labrun"))
}

/// Holds keys, cluster data and progress.
pub fn state_dir() -> Result<PathBuf> {
    let xdg = xdg()?;
    Ok(xdg.state_dir().unwrap_or_else(|| xdg.data_dir()).join("labrun"))
}

/// Makes a folder that only this user can enter.
pub fn private_dir(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).context(format!("make {}", path.display()))
}

/// A private folder that is removed when the value is dropped.
pub fn scratch_dir() -> Result<tempfile::TempDir> {
    use std::os::unix::fs::PermissionsExt;
    let private = fs::Permissions::from_mode(0o700);
    tempfile::Builder::new().prefix("labrun-").permissions(private).tempdir().context("make a temporary folder")
}

/// Writes a file and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content));
    written.context(format!("write {}", path.display()))
}

/// Replaces a file whole or not at all. Only this user can read the result.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let attempt = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let mut file = tempfile::NamedTempFile::new_in(folder.unwrap_or(Path::new(".")))?;
        file.write_all(content.as_ref())?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    };
    attempt().context(format!("write {}", path.display()))
}

/// Removes a folder, if it is there.
pub fn remove_dir(path: &Path) -> Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        other => other.context(format!("remove {}", path.display())),
    }
}

/// The version of every record that [`save`] writes.
const FORMAT: u64 = 1;

#[derive(Serialize)]
struct Versioned<'a, T> {
    format: u64,
    #[serde(flatten)]
    record: &'a T,
}

/// Stores a record as JSON with a `format` field.
pub fn save<T: Serialize>(path: &Path, record: &T) -> Result<()> {
    let json = serde_json::to_string_pretty(&Versioned { format: FORMAT, record });
    replace(path, json.context(format!("write {}", path.display()))? + "\n")
}

/// Reads a record that [`save`] wrote, if the file is there.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        read => parse(&read.context(format!("read {}", path.display()))?)
            .map(Some)
            .map_err(|why| Error::environment(format!("cannot read {}: {why}", path.display()))),
    }
}

/// Reads the bytes of a record that [`save`] wrote.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let text = crate::text::decode(bytes)?;
    let value: serde_json::Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    match value["format"].as_u64() {
        Some(FORMAT) => serde_json::from_value(value).map_err(|error| error.to_string()),
        Some(other) => Err(format!("it has format {other}, and this labrun reads format {FORMAT}; upgrade labrun")),
        None => Err("it has no `format` field".to_owned()),
    }
}

/// Takes the lock on `path` if it is free. It is held until every copy of the file is closed.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let what = format!("lock {}", path.display());
    let file = File::options().read(true).append(true).create(true).open(path).context(&what)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).context(what),
    }
}

/// Waits for the lock on `path`.
pub async fn lock(path: &Path) -> Result<File> {
    loop {
        if let Some(file) = try_lock(path)? {
            return Ok(file);
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Serialize, serde::Deserialize)]
    struct Record {
        seed: String,
    }

    #[test]
    fn a_record_comes_back_and_a_newer_one_is_refused() {
        let dir = scratch_dir().unwrap();
        let path = dir.path().join("record.json");
        assert_eq!(load::<Record>(&path).unwrap(), None);
        save(&path, &Record { seed: "s".into() }).unwrap();
        assert_eq!(load(&path).unwrap(), Some(Record { seed: "s".into() }));
        fs::write(&path, r#"{"format": 2, "seed": "s"}"#).unwrap();
        assert!(load::<Record>(&path).unwrap_err().message.contains("upgrade labrun"));
    }
}
