//! The engine that the tests share, and a user of it.

use std::process::Command;
use std::sync::Once;

use crate::common::{Ran, User, project};

pub const BUSYBOX: &str = "busybox:local";

/// Runs docker, which must succeed, and gives what it printed.
#[track_caller]
pub fn docker(args: &[&str]) -> String {
    let output = Command::new("docker").args(args).output().expect("these tests need Docker");
    Ran::from(output).expect(0).stdout.trim().to_owned()
}

/// A user whose docker finds the developer's engine, which holds [`BUSYBOX`].
pub fn user() -> User {
    static PULL: Once = Once::new();
    PULL.call_once(|| {
        if docker(&["images", "--quiet", BUSYBOX]).is_empty() {
            docker(&["pull", "busybox:1.37"]);
            docker(&["tag", "busybox:1.37", BUSYBOX]);
        }
    });
    let user = User::new();
    let settings = std::env::home_dir().unwrap().join(".docker");
    if settings.is_dir() {
        std::os::unix::fs::symlink(settings, user.path("home/.docker")).unwrap();
    }
    user
}

pub fn pod_lab() -> String {
    project("tests/labs/real-pod").to_str().unwrap().to_owned()
}

/// The name and state of each container that mounts a file of this user's.
pub fn nodes(user: &User) -> Vec<(String, String)> {
    let all = docker(&["ps", "--all", "--no-trunc", "--format", "{{.Names}} {{.State}} {{.Mounts}}"]);
    let own = all.lines().filter(|line| line.contains(user.path("").to_str().unwrap()));
    own.map(|line| line.split(' ').collect::<Vec<_>>()).map(|words| (words[0].into(), words[1].into())).collect()
}

/// Asserts that the user has no container and no process.
#[track_caller]
pub fn expect_nothing_left(user: &User) {
    assert_eq!(nodes(user), []);
    assert_eq!(user.processes(), []);
}

/// Runs docker with these arguments when dropped.
pub struct Finally(Vec<String>);

impl Finally {
    pub fn new(args: &[&str]) -> Self {
        Self(args.iter().map(|arg| (*arg).to_owned()).collect())
    }
}

impl Drop for Finally {
    fn drop(&mut self) {
        let _ = Command::new("docker").args(&self.0).output();
    }
}
