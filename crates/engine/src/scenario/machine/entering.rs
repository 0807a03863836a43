//! `labrun machine`, which joins a machine. It must be called before the process has a second thread.

use std::ffi::OsString;
use std::io::{self, IoSlice, IsTerminal};
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigHandler, Signal, signal};
use nix::sys::socket::{ControlMessage, MsgFlags, sendmsg};

use super::{HOLDER, ROOT};
use crate::error::{Context, Error, Result};
use crate::process::{Os, Platform};
use crate::sandbox::layout;
use crate::sandbox::usage::{DISK_IS_FULL, MAX_DATA, MAX_FILE};

/// The exit code when the command could not be run, or the machine stopped under it.
pub const ENTRY_FAILED: i32 = 125;
/// A machine whose processes were ended starts again by itself.
const RESTART: Duration = Duration::from_secs(5);
/// The holder of a machine that stops is the last of its processes to end.
const NOTICE: Duration = Duration::from_millis(250);

fn holder(dir: &Path) -> Result<i32> {
    let started = Instant::now();
    loop {
        match std::fs::read_to_string(dir.join(HOLDER)).ok().and_then(|id| id.parse().ok()) {
            Some(id) => return Ok(id),
            None if started.elapsed() > RESTART => {
                return Err(Error::environment("the scenario's machine is not running"));
            }
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

/// Opens these ports in the network of the process `holder`, and sends them through the socket that is standard output.
pub fn listen(holder: i32, ports: &[u16]) -> Result<()> {
    let listeners = Os::listen_on_machine(holder, ports).context("open the machine's ports")?;
    let descriptors = Vec::from_iter(listeners.iter().map(AsRawFd::as_raw_fd));
    let (text, rights) = ([IoSlice::new(b"\n")], [ControlMessage::ScmRights(&descriptors)]);
    sendmsg::<()>(io::stdout().as_raw_fd(), &text, &rights, MsgFlags::empty(), None)
        .map(drop)
        .context("pass on the machine's ports")
}

/// Runs a command on the machine whose folder is `dir`, and gives its exit code.
pub fn enter(dir: &Path, command: &[OsString]) -> Result<i32> {
    let what = "enter the scenario's machine";
    let (holder, largest_file) = (holder(dir)?, if Path::new(DISK_IS_FULL).exists() { 0 } else { MAX_FILE });
    let outside = std::fs::File::open(format!("/proc/{holder}/stat")).context(what)?;
    // The kernel ends the machine's programs first when memory runs out.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    Os::enter_machine(holder, Path::new(ROOT))
        .context(what)
        .map_err(|error| error.with_help(layout::NAMESPACES_REMEDY))?;
    let limits =
        [(Resource::RLIMIT_CORE, 0), (Resource::RLIMIT_DATA, MAX_DATA), (Resource::RLIMIT_FSIZE, largest_file)];
    for (resource, most) in limits {
        let most = most.min(getrlimit(resource).context(what)?.1);
        setrlimit(resource, most, most).context(what)?;
    }
    nix::sys::stat::umask(nix::sys::stat::Mode::from_bits_truncate(0o022));

    let mut child = Command::new("/usr/bin/env");
    child.args(["--ignore-signal=XFSZ", "--chdir", layout::HOME, "--", "nice", "-n", "5"]).args(command);
    if !io::stdin().is_terminal() {
        // What a script leaves running is the machine's, and outlasts the job.
        // SAFETY: the closure only makes a system call.
        unsafe { child.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) };
    }
    Os::signal_on_parent_death(&mut child, Signal::SIGHUP);
    let mut child = child.spawn().context(what)?;
    for keyboard in [Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTSTP] {
        // SAFETY: no handler is installed.
        unsafe { signal(keyboard, SigHandler::SigIgn) }.context(what)?;
    }
    let status = child.wait().context(what)?;
    if status.signal() == Some(Signal::SIGKILL as i32) {
        std::thread::sleep(NOTICE);
        if io::read_to_string(outside).map_or(true, |state| state.contains(") Z ")) {
            return Err(Error::environment("the scenario's machine has stopped"));
        }
    }
    Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)))
}
