//! A cluster that labrun made: its folder, its users, and starting and stopping it.
//!
//! Imports point one way: `supervisor`, `lifecycle`, the back ends `local` and `kind`, `services` and `directory`, the rest.

mod api;
mod blank_store;
mod directory;
mod discovery;
mod download;
mod flags;
mod hpa_nudge;
mod hpa_rest;
mod identity;
pub mod kind;
mod lifecycle;
mod local;
mod mirror;
mod outage;
pub mod pins;
mod plan;
mod programs;
mod raw_object;
mod room;
mod services;
mod shrink;
mod stall_monitor;
mod supervisor;
mod tunnel;
mod wait;

pub use api::{Address, Api, Refusal, Reply, escape};
pub use directory::Cluster;
pub use download::retry_after;
pub use lifecycle::{Running, TemporaryCluster};
pub use local::free_port;
pub use mirror::Mirror;
pub use plan::{Backend, Plan, TOOLS};
pub use room::{ensure_room, free_space};
pub use services::{Launcher, Program, Services};
pub use shrink::used_length;
pub use stall_monitor::StallMonitor;
pub use supervisor::supervise;
pub use wait::wait_until;

pub use crate::record::User;
pub use crate::store::path_string;
