//! Running the real binary as a user with a home of their own.
#![allow(dead_code, clippy::unwrap_used)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_labrun");

/// A home folder and a state folder. The program cache is the developer's own, so programs are fetched once.
/// Every attempt in it is deleted when it is dropped.
pub struct User {
    root: tempfile::TempDir,
}

impl User {
    pub fn new() -> Self {
        let user = Self { root: tempfile::Builder::new().prefix("labrun-test-").tempdir().unwrap() };
        for folder in ["home", "tmp"] {
            fs::create_dir(user.path(folder)).unwrap();
        }
        user
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    /// Writes a file below the user's root, and gives its path.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(self.root.path()).env("HOME", self.path("home")).env("TMPDIR", self.path("tmp"));
        command
            .env("XDG_CACHE_HOME", cache())
            .env("XDG_STATE_HOME", self.path("state"))
            .env("NO_COLOR", "1")
            .env("LC_ALL", "C.UTF-8");
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::from(assert_cmd::Command::from_std(self.command(args)).timeout(Duration::from_secs(600)).output().unwrap())
    }

    /// Starts `lab` in the folder `work`, which it gives.
    pub fn start(&self, lab: &str) -> PathBuf {
        self.run(&["start", lab, "--dir", "work", "--no-shell"]).expect(0);
        self.path("work")
    }

    /// A folder for `LABRUN_PROGRAMS` with the real programs, one of which runs `prelude` in a shell first.
    pub fn programs_with(&self, program: &str, prelude: &str) -> PathBuf {
        use std::os::unix::fs::{PermissionsExt, symlink};
        if !cache().join("labrun/programs/jq-1.8.2").exists() {
            self.run(&["setup"]).expect(0);
        }
        let folder = self.path("programs");
        fs::create_dir(&folder).unwrap();
        let bundles = fs::read_dir(cache().join("labrun/programs")).unwrap().flatten();
        for real in bundles.filter_map(|bundle| fs::read_dir(bundle.path().join("bin")).ok()).flatten().flatten() {
            let path = folder.join(real.file_name());
            if real.file_name() == program {
                fs::write(&path, format!("#!/bin/sh\n{prelude}\nexec '{}' \"$@\"\n", real.path().display())).unwrap();
                fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
            } else if !path.exists() {
                symlink(real.path(), path).unwrap();
            }
        }
        folder
    }

    /// Runs a script in the only running attempt, which must succeed, and gives what it printed.
    pub fn sh(&self, script: &str) -> String {
        self.run(&["exec", "--", "bash", "-euo", "pipefail", "-c", script]).expect(0).stdout
    }

    /// The id and command line of every process that works in or on this user's folders.
    pub fn processes(&self) -> Vec<(i32, String)> {
        let root = self.root.path().to_str().unwrap();
        let describe = |entry: fs::DirEntry| {
            let pid = entry.file_name().to_str()?.parse().ok()?;
            let command = String::from_utf8_lossy(&fs::read(entry.path().join("cmdline")).ok()?).replace('\0', " ");
            let inside = fs::read_link(entry.path().join("cwd")).ok()?.starts_with(root);
            (inside || command.contains(root)).then_some((pid, command))
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
    }
}

pub fn cache() -> PathBuf {
    std::env::var_os("XDG_CACHE_HOME").map_or_else(|| std::env::home_dir().unwrap().join(".cache"), PathBuf::from)
}

impl Drop for User {
    fn drop(&mut self) {
        for entry in fs::read_dir(self.path("state/labrun/attempts")).into_iter().flatten().flatten() {
            let record: Value = fs::read(entry.path().join("attempt.json"))
                .ok()
                .and_then(|json| serde_json::from_slice(&json).ok())
                .unwrap_or_default();
            if let Some(workspace) = record["workspace"].as_str() {
                let _ = self.command(&["stop", "--delete", "--dir", workspace]).output();
            }
        }
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr holds `words`, however the lines are wrapped.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let said = format!("{} {}", self.stdout, self.stderr)
            .replace('│', " ")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(said.contains(words), "no {words:?} in\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// The numbers of a submission's steps that have this status.
pub fn steps_with(submission: &Value, status: &str) -> Vec<u64> {
    let steps = submission["steps"].as_array().unwrap().iter();
    steps.filter(|step| step["status"] == status).map(|step| step["number"].as_u64().unwrap()).collect()
}

/// A path in the project.
pub fn project(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn copy_dir(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    assert!(Command::new("cp").arg("-R").arg(from.join(".")).arg(to).status().unwrap().success());
}

/// Replaces text that must be in the file.
#[track_caller]
pub fn edit(path: &Path, old: &str, new: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(old), "no {old:?} in {}:\n{text}", path.display());
    fs::write(path, text.replace(old, new)).unwrap();
}

/// Waits for a condition. The deadline is only there so that a broken test ends.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(180), "it never came about that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn signal(pid: i32, signal: nix::sys::signal::Signal) {
    let _ = nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid), signal);
}
