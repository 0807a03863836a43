//! labrun's engine: clusters, attempts, grading and testing labs. `docs/contributor/architecture.md` is the map.
//!
//! It never prints and never reads the environment. It promises no Rust API.

#![deny(clippy::print_stdout, clippy::print_stderr)]

mod addon;
pub mod attempt;
mod cluster;
mod config;
mod engine;
mod evidence;
pub mod grade;
mod hand_in;
mod host;
mod judge;
mod library;
mod machine;
mod operations;
mod pack;
mod page;
mod process;
pub mod sandbox;
pub mod scenario;
pub mod selftest;
pub mod store;
pub mod upkeep;
mod zipping;

use labrun_core::{check, error, event, expr, lab, policy, random, record, replay, text};

pub use attempt::language::choose as choose_language;
pub use cluster::{Backend, retry_after};
pub use config::{Config, KindConfig, Limits};
pub use engine::{Engine, abandon_all, supervise};
pub use host::tls_provider;
pub use library::{Library, embedded_files};
pub use machine::{free_memory, memory_per_seat};
pub use operations::Operation;
pub use pack::{Packed, pack};
pub use page::FILES as PAGE_FILES;
pub use process::keep;
