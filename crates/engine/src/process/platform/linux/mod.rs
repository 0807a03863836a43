//! Linux. Confinement needs no root: Landlock guards files, TCP and signals, and seccomp what Landlock leaves open.

mod machine;
mod script;
mod seat;
mod seccomp;
mod server;

use std::io;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use nix::sys::prctl;
use nix::sys::signal::Signal;

use super::Platform;
use crate::process::{Confinement, ServerSandbox};

/// What ordinary programs need in order to start.
const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share \
    /usr/local/bin /usr/local/lib /nix/store /etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group /etc/nsswitch.conf \
    /etc/hosts /etc/localtime /etc/ssl/certs /etc/ssl/openssl.cnf /dev/urandom /dev/random";
const SINKS: [&str; 2] = ["/dev/null", "/dev/zero"];

pub struct Linux;

impl Platform for Linux {
    const CURRENT_DIR_LINK: Option<&str> = Some("/proc/self/cwd");

    fn confinement_gap() -> Option<String> {
        script::confinement_gap()
    }

    fn signal_on_parent_death(command: &mut Command, signal: Signal) {
        // SAFETY: the closure only makes a system call.
        unsafe { command.pre_exec(move || Ok(prctl::set_pdeathsig(signal)?)) };
    }

    fn adopt_orphans() -> io::Result<()> {
        Ok(prctl::set_child_subreaper(true)?)
    }

    unsafe fn confine_script(command: &mut Command, confinement: &Confinement) {
        let confinement = confinement.clone();
        // SAFETY: the caller has one thread, so the forked child may allocate.
        unsafe { command.pre_exec(move || script::enter(&confinement)) };
    }

    fn confine_server(command: &mut Command, sandbox: &ServerSandbox) -> io::Result<()> {
        server::confine(command, sandbox)
    }

    fn enter_seat(folders: &[&Path]) -> io::Result<()> {
        seat::enter(folders)
    }

    fn enter_machine(holder: i32, root: &Path) -> io::Result<()> {
        machine::enter(holder, root)
    }

    fn listen_on_machine(holder: i32, ports: &[u16]) -> io::Result<Vec<TcpListener>> {
        machine::listen(holder, ports)
    }

    fn learner_filters() -> io::Result<Vec<Vec<u8>>> {
        seccomp::learner_filters().map_err(io::Error::other)
    }

    fn confine_agent() -> io::Result<()> {
        prctl::set_dumpable(false)?;
        seccomp::install(&seccomp::container_filters().map_err(io::Error::other)?)
    }

    /// Resident memory less the pages of the program's own file, which ten kubectls would count ten times.
    fn memory_use(process: &sysinfo::Process) -> u64 {
        let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", process.pid())) else {
            return process.memory();
        };
        let own = status.lines().filter_map(|line| line.strip_prefix("RssAnon:").or(line.strip_prefix("RssShmem:")));
        own.filter_map(|size| size.trim().trim_end_matches(" kB").parse::<u64>().ok()).sum::<u64>() << 10
    }
}
