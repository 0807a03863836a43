//! labrun's engine: clusters, attempts, grading and testing labs. `docs/architecture.md` is the map.
//!
//! It never prints and never reads the environment. It promises no Rust API.

pub mod addon;
pub mod attempt;
pub mod cluster;
pub mod evidence;
pub mod grade;
mod judge;
pub mod library;
pub mod process;
pub mod selftest;
pub mod store;

use labrun_core::{check, error, expr, lab, random, record, text};
