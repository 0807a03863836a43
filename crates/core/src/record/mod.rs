//! An attempt's record as checks see it: the learner's files, the cluster's objects and the API server's history.

pub mod changes;
mod facts;
pub mod file;
pub mod history;
pub mod near_miss;
mod portable;
#[cfg(test)]
mod property_tests;
pub mod relocate;
pub mod sameness;
pub mod timeline;
mod user;

pub use facts::{Depth, Fact, Facts, Found, Missing, line_of};
pub use file::{find_object, find_objects};
pub use portable::{as_written, without_nulls};
pub use user::User;
