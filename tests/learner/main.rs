//! A learner's hour: the commands, the terminal, and everything that can go wrong around them.
#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod crashes;
mod machines;
mod mistakes;
mod mock_exam;
mod terminal;
mod workspaces;

use std::process::Command;

use common::{User, project, steps_with};

/// A lab of two quick steps.
fn notes() -> String {
    project("tests/labs/notes").to_str().unwrap().to_owned()
}

/// The numbers of the steps that pass.
fn passing(user: &User) -> Vec<u64> {
    let report = user.run(&["check", "--format", "json"]).json();
    assert_ne!(report["submissions"][0]["status"], "error", "{report:#}");
    steps_with(&report["submissions"][0], "passed")
}

/// Another program, in the user's environment.
fn program(user: &User, name: impl AsRef<std::ffi::OsStr>) -> Command {
    let (own, mut command) = (user.command(&[]), Command::new(name));
    command.envs(own.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(user.path(""));
    command
}

fn read(path: impl AsRef<std::path::Path>) -> String {
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

/// The private folder of the user's only attempt.
fn attempt_dir(user: &User) -> std::path::PathBuf {
    std::fs::read_dir(user.path("state/labrun/attempts")).unwrap().next().unwrap().unwrap().path()
}
