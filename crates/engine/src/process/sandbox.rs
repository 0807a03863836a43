//! Fencing in a server that a learner's manifests steer, so that a trick played on it reaches nothing else.

use std::path::PathBuf;

use super::platform::{Os, Platform};

/// All that a server in the sandbox may reach, besides the system's programs and libraries.
/// It holds as far as the kernel can enforce it: see [`super::confinement_gap`].
#[derive(Clone, Debug, Default)]
pub struct ServerSandbox {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// The TCP ports that it may connect to.
    pub connect: Vec<u16>,
    /// Its attempts to listen seem to succeed but open no port. For a program that insists on every interface.
    pub block_listen: bool,
}

impl ServerSandbox {
    /// `command`, which will enter the sandbox before it starts.
    pub fn around(self, command: &duct::Expression) -> duct::Expression {
        command.before_spawn(move |command| Os::confine_server(command, &self))
    }
}
