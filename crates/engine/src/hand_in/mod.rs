//! Making an attempt's record, and judging by one. The format itself is in the core.

mod judge;
mod recorder;

pub use judge::{RecordJudge, ScriptCluster};
pub use labrun_core::hand_in::*;
pub use recorder::Recorder;
