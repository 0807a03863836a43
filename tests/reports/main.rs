//! Report formats, merging and outputs, through `labrun report`. No cluster is started.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[path = "../common/mod.rs"]
mod common;
mod desk;
mod formats;
mod hostile;
mod merging;
mod outputs;
mod totals;
