//! A hand-in: the record of an attempt, as `labrun submit` writes it and `labrun grade` reads it.

/// The file that holds the record, in a hand-in's zip or beside the learner's files.
pub const RECORD_FILE: &str = "hand-in.labrun";
/// In bytes.
pub const MAX_RECORD: u64 = 64 << 20;
