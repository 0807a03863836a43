//! The tests that need Docker. Plain `cargo test` leaves them out; `cargo test --test kind` runs them. See docs/operator/kind.md.
#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod docker;
mod job;
mod lifecycle;
mod pods;
