//! Right work passes however it was done, wrong work fails with a true reason, and the environment is never a score.
#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod environment;
mod hand_ins;
mod live;
mod proving;
mod replay;
mod short_forms;

use common::{User, copy_dir, project};

/// A user with a copy of one of the test labs in `lab`.
fn with_lab(name: &str) -> User {
    let user = User::new();
    copy_dir(&project(&format!("tests/labs/{name}")), &user.path("lab"));
    user
}

/// A user who has solved all of the kiosk lab in `work`, with its cluster running.
fn with_solved_kiosk() -> User {
    let user = with_lab("kiosk");
    user.start("./lab");
    for step in ["1", "2", "3", "4"] {
        user.run(&["solve", step]).expect(0);
    }
    user
}
