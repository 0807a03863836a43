//! Confining a server.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, AccessNet, NetPort, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};

use super::{SINKS, SYSTEM, seccomp};
use crate::process::ServerSandbox;

pub(super) fn confine(command: &mut Command, sandbox: &ServerSandbox) -> io::Result<()> {
    let mut rules = Some(rules(sandbox).map_err(io::Error::other)?);
    let filters = seccomp::server_filters(sandbox.block_listen).map_err(io::Error::other)?;
    let enter = move || {
        rules.take().map(RulesetCreated::restrict_self).transpose().map_err(|_| io::Error::last_os_error())?;
        seccomp::install(&filters)
    };
    // SAFETY: the rules and filters are built already, so `enter` only makes system calls.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

fn rules(sandbox: &ServerSandbox) -> Result<RulesetCreated, RulesetError> {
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
        .add_rules(sandbox.connect.iter().map(|port| Ok::<_, RulesetError>(NetPort::new(*port, AccessNet::ConnectTcp))))
}

#[cfg(test)]
mod tests {
    use std::net::{Ipv4Addr, TcpListener};

    use nix::libc;

    use super::*;
    use crate::store;

    /// What `script` printed on standard error, if it failed.
    fn refusal(sandbox: &ServerSandbox, script: &str) -> Option<String> {
        let command = duct::cmd!("/bin/bash", "-c", script).env("LC_ALL", "C").stdout_null().stderr_capture();
        let output = sandbox.clone().around(&command.unchecked()).run().unwrap();
        (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
    }

    #[test]
    fn a_server_reaches_only_what_it_was_given() {
        let given = tempfile::tempdir().unwrap();
        let other = tempfile::tempdir().unwrap();
        let listeners = [(); 2].map(|()| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
        let [open, closed] = listeners.each_ref().map(|listener| listener.local_addr().unwrap().port());
        for dir in [&given, &other] {
            store::write(&dir.path().join("file"), "text").unwrap();
        }
        let sandbox =
            ServerSandbox { read: vec![given.path().to_owned()], connect: vec![open], ..ServerSandbox::default() };
        let given = given.path().display();
        let other = other.path().display();
        for script in [format!("cat {given}/file"), format!("echo > /dev/tcp/127.0.0.1/{open}")] {
            assert_eq!(refusal(&sandbox, &script), None, "{script}");
        }
        for script in
            [format!("cat {other}/file"), format!("echo > {given}/file"), format!("echo > /dev/tcp/127.0.0.1/{closed}")]
        {
            assert!(refusal(&sandbox, &script).is_some_and(|said| said.contains("Permission denied")), "{script}");
        }
    }

    #[test]
    fn a_server_sets_no_times_or_attributes_and_makes_no_x32_call() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("file");
        store::write(&file, "text").unwrap();
        let modified = || file.metadata().unwrap().modified().unwrap();
        let before = modified();
        let sandbox = ServerSandbox { read: vec![file.clone()], ..ServerSandbox::default() };
        assert_eq!(refusal(&sandbox, &format!("touch -c -d @1 {}", file.display())), None);
        assert_eq!(modified(), before);
        for call in [
            format!("syscall(0x40000000 + {}) != -1", libc::SYS_getpid),
            format!("ioctl(STDIN, {}, $flags = pack(q(q), 0))", libc::FS_IOC_SETFLAGS),
        ] {
            let said = refusal(&sandbox, &format!("perl -e '{call} or die $!' <{}", file.display()));
            assert!(said.as_ref().is_some_and(|said| said.contains("Operation not permitted")), "{call}: {said:?}");
        }
    }
}
