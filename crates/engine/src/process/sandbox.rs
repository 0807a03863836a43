//! Fencing in a server that a learner's manifests steer, so that a trick played on it reaches nothing else.

use std::path::PathBuf;

/// All that a fenced server may reach, besides the system's programs and libraries.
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
    /// `command`, which will enter the fence before it starts.
    #[cfg(target_os = "linux")]
    pub fn around(self, command: &duct::Expression) -> duct::Expression {
        use std::io;
        use std::os::unix::process::CommandExt;

        command.before_spawn(move |command| {
            let mut rules = Some(linux::rules(&self).map_err(io::Error::other)?);
            let filters =
                if self.block_listen { linux::listen_filters().map_err(io::Error::other)? } else { Vec::new() };
            let enter = move || {
                rules
                    .take()
                    .map(landlock::RulesetCreated::restrict_self)
                    .transpose()
                    .map_err(|_| io::Error::last_os_error())?;
                filters
                    .iter()
                    .try_for_each(|filter| seccompiler::apply_filter(filter))
                    .map_err(|_| io::Error::last_os_error())
            };
            // SAFETY: the rules and filters are built already, so `enter` only makes system calls.
            unsafe { command.pre_exec(enter) };
            Ok(())
        })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn around(self, command: &duct::Expression) -> duct::Expression {
        command.clone()
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::path::PathBuf;

    use landlock::{
        ABI, Access, AccessFs, AccessNet, NetPort, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
        RulesetError, Scope, path_beneath_rules,
    };
    use nix::libc;
    use seccompiler::BpfProgram;

    use super::ServerSandbox;
    use crate::process::confine::{SINKS, SYSTEM, always, filter};

    pub fn rules(sandbox: &ServerSandbox) -> Result<RulesetCreated, RulesetError> {
        let abi = ABI::V6;
        let readable = SYSTEM.split_whitespace().map(PathBuf::from).chain(sandbox.read.iter().cloned());
        let writable = sandbox.write.iter().cloned().chain(SINKS.map(PathBuf::from));
        Ruleset::default()
            .handle_access(AccessFs::from_all(abi))?
            .handle_access(AccessNet::ConnectTcp)?
            .scope(Scope::from_all(abi))?
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
            .add_rules(path_beneath_rules(writable, AccessFs::from_all(abi)))?
            .add_rules(
                sandbox.connect.iter().map(|port| Ok::<_, RulesetError>(NetPort::new(*port, AccessNet::ConnectTcp))),
            )
    }

    /// Binding and listening do nothing, and there is never a connection to accept.
    pub fn listen_filters() -> Result<Vec<BpfProgram>, seccompiler::Error> {
        Ok(vec![
            filter(always(&[libc::SYS_bind, libc::SYS_listen]), 0)?,
            filter(always(&[libc::SYS_accept, libc::SYS_accept4]), libc::EAGAIN)?,
        ])
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::{Ipv4Addr, TcpListener};

    use super::*;
    use crate::store;

    #[test]
    fn a_fenced_program_reaches_only_what_it_was_given() {
        let (given, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let listeners = [(); 2].map(|()| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
        let [open, closed] = listeners.each_ref().map(|listener| listener.local_addr().unwrap().port());
        for dir in [&given, &other] {
            store::write(&dir.path().join("file"), "text").unwrap();
        }
        let sandbox =
            ServerSandbox { read: vec![given.path().to_owned()], connect: vec![open], ..ServerSandbox::default() };
        let (given, other) = (given.path().display(), other.path().display());
        for (script, allowed) in [
            (format!("cat {given}/file"), true),
            (format!("cat {other}/file"), false),
            (format!("echo > {given}/file"), false),
            (format!("echo > /dev/tcp/127.0.0.1/{open}"), true),
            (format!("echo > /dev/tcp/127.0.0.1/{closed}"), false),
        ] {
            let command = duct::cmd!("/bin/bash", "-c", &script).stdout_null().stderr_null().unchecked();
            assert_eq!(sandbox.clone().around(&command).run().unwrap().status.success(), allowed, "{script}");
        }
    }
}
