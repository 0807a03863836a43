//! Finding pinned programs in the cache, and fetching those that are missing.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::download::download;
use super::pins::{Bundle, Package};
use crate::config::Config;
use crate::error::{Context, Error, Result};
use crate::host::Host;
use crate::store;

const FOLDER_SETTING: &str = Config::PROGRAMS_VARIABLE;

/// The channel's name for this platform.
fn platform() -> &'static str {
    match (std::env::consts::OS, std::env::consts::ARCH) {
        ("linux", "x86_64") => "linux-64",
        ("linux", "aarch64") => "linux-aarch64",
        ("macos", "x86_64") => "osx-64",
        ("macos", "aarch64") => "osx-arm64",
        _ => "unknown",
    }
}

fn unwritable(error: Error) -> Error {
    error.with_help("make the cache writable, or name another in XDG_CACHE_HOME")
}

impl Bundle {
    fn packages_here(&self) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(|package| package.platform == platform())
    }

    /// Whether this platform has a pinned build, or the user has supplied the programs.
    pub fn can_be_had(&self, host: &Host) -> bool {
        self.packages_here().next().is_some() || (host.config.programs_dir.is_some() && self.is_fetched(host))
    }

    /// The folder that holds the programs and their libraries.
    pub fn root(&self, host: &Host) -> PathBuf {
        host.config.programs_dir.clone().unwrap_or_else(|| host.config.cache_dir.join("programs").join(self.name))
    }

    /// The folder that holds the programs themselves. With no pinned build for this platform, those on PATH are used.
    pub fn bin(&self, host: &Host) -> PathBuf {
        let is_supplied = host.config.programs_dir.is_some();
        let is_unpinned = self.packages_here().next().is_none() && !is_supplied;
        if let Some(folder) = self.programs.first().filter(|_| is_unpinned).and_then(|program| host.on_path(program)) {
            return folder;
        }
        let root = self.root(host);
        if is_supplied && !root.join("bin").is_dir() { root } else { root.join("bin") }
    }

    /// What a confined script must be able to read in order to run the programs.
    pub fn readable(&self, host: &Host) -> Vec<PathBuf> {
        let bin = self.bin(host);
        self.programs.iter().map(|program| bin.join(program)).chain([self.root(host).join("lib")]).collect()
    }

    pub fn is_fetched(&self, host: &Host) -> bool {
        let bin = self.bin(host);
        self.programs.iter().all(|program| bin.join(program).is_file())
    }

    /// Fails if fetching would, whatever the network does.
    pub fn ensure_fetchable(&self, host: &Host) -> Result<()> {
        let root = self.root(host);
        if host.config.programs_dir.is_some() {
            let message =
                format!("{FOLDER_SETTING} names {}, which does not hold {}", root.display(), self.programs.join(", "));
            return Err(Error::environment(message).with_help(format!(
                "add them with `labrun setup LAB --copy-to DIR`, or unset {FOLDER_SETTING} to have them fetched"
            )));
        }
        if self.packages_here().next().is_none() {
            return Err(Error::environment(format!("labrun has no pinned {} for {}", self.name, platform()))
                .with_help(format!("install {} on PATH", self.programs.join(", "))));
        }
        let nearest = root.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&root);
        tempfile::tempfile_in(nearest).map(drop).context(format!("write to {}", nearest.display())).map_err(unwritable)
    }

    /// Makes sure that the programs are there. They appear all at once, whoever else is fetching them.
    pub async fn fetch(&self, host: &Host) -> Result<()> {
        if self.is_fetched(host) {
            return Ok(());
        }
        self.ensure_fetchable(host)?;
        let root = self.root(host);
        let beside = |suffix: &str| root.with_file_name(format!("{}.{suffix}", self.name));
        let cache = root.parent().unwrap_or(&root);
        fs::create_dir_all(cache).context(format!("make {}", cache.display())).map_err(unwritable)?;
        let _lock = store::lock(&beside("lock")).await.map_err(unwritable)?;
        if self.is_fetched(host) {
            return Ok(());
        }
        let staging = beside("partial");
        store::remove_dir(&staging)?;
        fs::create_dir(&staging).context(format!("make {}", staging.display())).map_err(unwritable)?;
        let filled = self.fill(host, &staging).await.and_then(|()| store::remove_dir(&root));
        let moved = filled.and_then(|()| fs::rename(&staging, &root).context(format!("make {}", root.display())));
        store::remove_dir(&staging)?;
        moved
    }

    /// Copies fetched programs and their libraries into `folder`, which can then serve as `LABRUN_PROGRAMS` for any user.
    pub fn copy_to(&self, host: &Host, folder: &Path) -> Result<()> {
        let what = format!("copy {} to {}", self.name, folder.display());
        let (bin, libraries) =
            (self.bin(host), fs::read_dir(self.root(host).join("lib")).into_iter().flatten().flatten());
        let programs = self.programs.iter().map(|program| ("bin", bin.join(program)));
        for (part, from) in
            programs.chain(libraries.map(|entry| ("lib", entry.path()))).filter(|(_, from)| from.is_file())
        {
            let copy = || -> io::Result<()> {
                let into = folder.join(part);
                fs::create_dir_all(&into)?;
                // Through a file of another name, so that copying a folder onto itself loses nothing.
                let copy = tempfile::NamedTempFile::new_in(&into)?;
                fs::copy(&from, &copy)?;
                for path in [&into, copy.path()] {
                    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
                }
                Ok(copy.into_temp_path().persist(into.join(from.file_name().unwrap_or_default()))?)
            };
            copy().context(&what)?;
        }
        Ok(())
    }

    async fn fill(&self, host: &Host, staging: &Path) -> Result<()> {
        for package in self.packages_here() {
            let archive = download(host, package, staging).await?;
            let (name, keep, into) = (package.file, package.keep, staging.to_owned());
            let unpacked = tokio::task::spawn_blocking(move || unpack(archive, name, keep, &into)).await;
            unpacked.map_err(io::Error::from).flatten().context(format!("unpack {name}"))?;
        }
        Ok(())
    }
}

/// A `.conda` file is a zip that holds a zstd tarball; the older kind is a plain bzip2 tarball.
fn unpack(archive: File, name: &str, keep: &[&str], into: &Path) -> io::Result<()> {
    let Some(stem) = name.strip_suffix(".conda") else {
        return extract(bzip2::read::BzDecoder::new(archive), keep, into);
    };
    let mut zip = zip::ZipArchive::new(archive)?;
    let tarball = zip.by_name(&format!("pkg-{stem}.tar.zst"))?;
    extract(zstd::Decoder::new(tarball)?, keep, into)
}

fn extract(tarball: impl Read, keep: &[&str], into: &Path) -> io::Result<()> {
    let mut missing: Vec<&str> = keep.to_vec();
    for entry in tar::Archive::new(tarball).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.to_string_lossy().into_owned();
        if keep.iter().any(|kept| kept.strip_suffix('*').map_or(path == *kept, |start| path.starts_with(start))) {
            entry.unpack_in(into)?;
            missing.retain(|kept| *kept != path);
        }
        if missing.is_empty() {
            break;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_with_no_pinned_build_here_is_taken_from_path() {
        let unpinned = |programs| Bundle { name: "unpinned", programs, packages: &[] };
        let (present, absent) = (unpinned(&["sh"]), unpinned(&["no-such-program"]));
        let host = &Host::new(Config { path: Some("/nowhere:/bin".into()), ..Config::default() });
        assert!(present.is_fetched(host) && !present.can_be_had(host));
        assert_eq!(present.bin(host), Path::new("/bin"));
        assert!(!absent.is_fetched(host));
        assert_eq!(absent.ensure_fetchable(host).unwrap_err().help.unwrap(), "install no-such-program on PATH");
    }
}
