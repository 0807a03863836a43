//! labrun's pure part: labs, expressions, text, checks and the record's types. `docs/contributor/architecture.md` is the map.
//!
//! Nothing here touches a file, the environment, a terminal or a cluster. It promises no Rust API.

#![deny(clippy::print_stdout, clippy::print_stderr)]

#[cfg(test)]
mod arbitrary;
pub mod check;
pub mod error;
pub mod event;
pub mod expr;
pub mod hand_in;
pub mod kinds;
mod kubernetes;
pub mod lab;
pub mod policy;
pub mod random;
pub mod record;
pub mod replay;
pub mod scenario;
pub mod text;
