//! The README and the manual: their links lead somewhere, and their commands exist and work.
#![allow(clippy::unwrap_used)]

#[path = "../common/mod.rs"]
mod common;
mod links;
mod markdown;
mod mentions;
mod pages;
#[allow(dead_code)]
#[path = "../serve/server.rs"]
mod server;
#[allow(dead_code)]
#[path = "../serve/socket.rs"]
mod socket;
