//! macOS, which has no parent-death signal, subreaper, Landlock or seccomp.

use std::io;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::Once;

use nix::sys::signal::Signal;

use super::Platform;
use crate::process::job::limit_file_sizes;
use crate::process::{Confinement, ServerSandbox};

const CONFINEMENT_GAP: &str =
    "macOS cannot confine a script's files or network, nor end a process that leaves the script's process group";

const NO_SEATS: &str = "seats and scenarios need Linux's namespaces";

pub struct MacOs;

impl Platform for MacOs {
    const CURRENT_DIR_LINK: Option<&str> = None;

    fn confinement_gap() -> Option<String> {
        Some(CONFINEMENT_GAP.to_owned())
    }

    fn signal_on_parent_death(_: &mut Command, _: Signal) {
        static WARNING: Once = Once::new();
        WARNING.call_once(|| tracing::warn!("on macOS, the programs that labrun starts keep running if it is killed"));
    }

    /// The keeper still ends the job's process group, and every descendant whose parent is alive.
    fn adopt_orphans() -> io::Result<()> {
        tracing::warn!("on macOS, an orphan that has left its job's process group is not ended");
        Ok(())
    }

    /// Only the limits on resources hold.
    unsafe fn confine_script(command: &mut Command, _: &Confinement) {
        tracing::warn!("{CONFINEMENT_GAP}");
        // SAFETY: `limit_file_sizes` only makes system calls.
        unsafe { command.pre_exec(limit_file_sizes) };
    }

    fn confine_server(command: &mut Command, sandbox: &ServerSandbox) -> io::Result<()> {
        let program = command.get_program().display();
        tracing::warn!("macOS cannot confine {program} to its own files and ports");
        if sandbox.block_listen {
            tracing::warn!("macOS cannot keep {program} from listening on every network interface");
        }
        Ok(())
    }

    fn enter_seat(_: &[&Path]) -> io::Result<()> {
        Err(io::Error::other(NO_SEATS))
    }

    fn enter_machine(_: i32, _: &Path) -> io::Result<()> {
        Err(io::Error::other(NO_SEATS))
    }

    fn listen_on_machine(_: i32, _: &[u16]) -> io::Result<Vec<TcpListener>> {
        Err(io::Error::other(NO_SEATS))
    }

    fn learner_filters() -> io::Result<Vec<Vec<u8>>> {
        Err(io::Error::other(NO_SEATS))
    }

    fn confine_agent() -> io::Result<()> {
        Err(io::Error::other(NO_SEATS))
    }

    /// All resident memory, which counts a program's own file once for each process that runs it.
    fn memory_use(process: &sysinfo::Process) -> u64 {
        process.memory()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::job::MAX_DISK;

    #[test]
    fn a_script_gets_its_limit_on_files_and_the_rest_is_a_gap() {
        let confinement = Confinement { read: Vec::new(), write: Vec::new(), hide: Vec::new(), port: 0 };
        let mut command = Command::new("/bin/bash");
        command.args(["-c", "ulimit -f"]).env_clear();
        // SAFETY: on this platform the forked child does not allocate.
        unsafe { MacOs::confine_script(&mut command, &confinement) };
        let kibibytes = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert_eq!(kibibytes.trim(), (MAX_DISK >> 10).to_string());
        assert!(MacOs::confinement_gap().is_some());
    }
}
