//! Grading submissions from their files alone, each on a cluster of its own.

mod apply;
mod class;
mod grader;
mod manifests;
mod replay;
mod saved;
mod seeds;
mod shard;
mod submissions;
mod worker;

pub use class::{GradeOptions, Grading};
pub(crate) use replay::replay;
pub(crate) use saved::saved_verdicts_dir;
pub use shard::{Shard, ensure_whole};
pub use worker::Worker;
