//! Grading submissions by their records, or from their files alone on a new cluster.

mod apply;
mod archive;
mod class;
mod download;
mod grader;
mod hand_in;
mod manifests;
mod opener;
#[cfg(test)]
mod opening_tests;
mod other_labs;
mod pool;
mod received;
mod replay;
mod roster;
mod saved;
mod seeds;
mod shard;
mod submissions;
mod table;
mod unpacked;
mod upload_name;
mod uploads;
mod worker;

pub use class::{GradeOptions, Grading};
pub use grader::Rules;
pub(crate) use replay::{replay, solved_cluster};
pub use roster::Roster;
pub(crate) use saved::saved_verdicts_dir;
pub use shard::{Shard, ensure_whole};
pub use table::Row;
pub use worker::Worker;
