//! Report formats, merging and outputs, through `labrun report`. No cluster is started.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod browser;
#[path = "../common/mod.rs"]
mod common;
mod credit;
mod desk;
mod feedback;
mod formats;
mod hand_ins;
mod hostile;
mod merging;
mod outputs;
mod page;
mod totals;
