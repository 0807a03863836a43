//! Grading submissions from their files alone, each on a cluster of its own.

mod apply;
mod archive;
mod class;
mod download;
mod grader;
mod manifests;
mod opener;
mod other_labs;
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
pub(crate) use replay::replay;
pub use roster::Roster;
pub(crate) use saved::saved_verdicts_dir;
pub use shard::{Shard, ensure_whole};
pub use table::Row;
pub use worker::Worker;
