//! What differs between operating systems. Each has one implementation of [`Platform`].

#[cfg(target_os = "linux")]
mod linux;
// It uses only portable calls, so that tests on Linux compile and run it too.
#[cfg(any(target_os = "macos", test))]
mod macos;

use std::io;
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

#[cfg(target_os = "linux")]
pub use linux::Linux as Os;
#[cfg(target_os = "macos")]
pub use macos::MacOs as Os;
use nix::sys::signal::Signal;

use super::{Confinement, ServerSandbox};

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("labrun runs only on Linux and macOS. On Windows, build it in WSL.");

/// A platform that lacks one of these does the nearest thing and warns of the rest, or fails.
pub trait Platform {
    /// A short absolute path that leads every process to its own current folder.
    const CURRENT_DIR_LINK: Option<&str>;

    /// Why scripts cannot be confined on this machine, if they cannot.
    fn confinement_gap() -> Option<String>;

    /// Has the process of `command` get `signal` when the thread that starts it ends.
    fn signal_on_parent_death(command: &mut Command, signal: Signal);

    /// Makes this process the parent of whatever its descendants orphan.
    fn adopt_orphans() -> io::Result<()>;

    /// Confines `command` and all that it will start.
    ///
    /// # Safety
    ///
    /// This process must have one thread when it starts `command`, because the forked child may allocate.
    unsafe fn confine_script(command: &mut Command, confinement: &Confinement);

    /// Has `command` enter `sandbox` before it starts.
    fn confine_server(command: &mut Command, sandbox: &ServerSandbox) -> io::Result<()>;

    /// Makes this process the private half of a seat: never the machine's root, and following no link in `folders`.
    /// It must have one thread.
    fn enter_seat(folders: &[&Path]) -> io::Result<()>;

    /// Makes this process and its children those of a scenario's machine: in the namespaces of the process `holder`, below
    /// `root` there, and with no more rights or processes than a seat's learner. It must have one thread.
    fn enter_machine(holder: i32, root: &Path) -> io::Result<()>;

    /// Opens ports on that machine's loopback network, which this process joins. It must have one thread.
    fn listen_on_machine(holder: i32, ports: &[u16]) -> io::Result<Vec<TcpListener>>;

    /// The filters of system calls for a learner's sandbox, as bubblewrap reads them.
    fn learner_filters() -> io::Result<Vec<Vec<u8>>>;

    /// Puts this process, and all that it will start, under those filters and the further ones of a learner's container.
    /// What it starts can neither trace it nor slow it down.
    fn confine_agent() -> io::Result<()>;

    /// The bytes of memory that count against the limit of `process`.
    fn memory_use(process: &sysinfo::Process) -> u64;
}
