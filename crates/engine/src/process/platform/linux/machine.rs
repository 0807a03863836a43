//! Joining the namespaces of a scenario's machine. Each function here needs a process with one thread.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, fchown};
use std::path::Path;

use caps::{CapSet, Capability};
use nix::fcntl::{OFlag, openat};
use nix::libc;
use nix::sched::{CloneFlags, setns, unshare};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::stat::Mode;
use nix::unistd::{chdir, chroot, getegid, geteuid};

use super::{seat, seccomp};
use crate::sandbox::layout::NOBODY;
use crate::sandbox::usage::MAX_TASKS;

/// With these, root's files are root's whatever their modes. They reach no file of another user's.
const KEPT: [Capability; 3] = [Capability::CAP_DAC_OVERRIDE, Capability::CAP_FOWNER, Capability::CAP_CHOWN];

fn join(holder: i32, namespaces: CloneFlags) -> io::Result<()> {
    // SAFETY: the call takes only numbers.
    let process = match unsafe { libc::syscall(libc::SYS_pidfd_open, holder, 0) } {
        -1 => return Err(io::Error::last_os_error()),
        // SAFETY: nothing else owns the new descriptor.
        descriptor => unsafe { OwnedFd::from_raw_fd(descriptor as i32) },
    };
    // For root, bubblewrap makes no user namespace.
    let user = if geteuid().is_root() { CloneFlags::empty() } else { CloneFlags::CLONE_NEWUSER };
    Ok(setns(process, namespaces | user)?)
}

pub(super) fn listen(holder: i32, ports: &[u16]) -> io::Result<Vec<TcpListener>> {
    join(holder, CloneFlags::CLONE_NEWNET)?;
    // This is the machine's own setting. Where /proc/sys is read-only, its ports below 1024 stay closed.
    let _ = fs::write("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
    ports.iter().map(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port))).collect()
}

pub(super) fn enter(holder: i32, root: &Path) -> io::Result<()> {
    let (own, was_root) = (File::open("/proc/self")?, geteuid().is_root());
    let spaces = CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWPID | CloneFlags::CLONE_NEWNET;
    join(holder, spaces | CloneFlags::CLONE_NEWIPC | CloneFlags::CLONE_NEWUTS)?;
    if was_root {
        hand_over_streams()?;
        seat::become_nobody()?;
    }
    // In a user namespace of its own, no other command of the machine can trace this one, nor it the holder.
    let (user, group) = (geteuid(), getegid());
    unshare(CloneFlags::CLONE_NEWUSER)?;
    for (file, text) in
        [("setgroups", "deny".to_owned()), ("uid_map", format!("0 {user} 1")), ("gid_map", format!("0 {group} 1"))]
    {
        File::from(openat(&own, file, OFlag::O_WRONLY | OFlag::O_CLOEXEC, Mode::empty())?)
            .write_all(text.as_bytes())?;
    }
    // The kernel also lets no process under a changed root make a user namespace.
    chroot(root)?;
    chdir("/")?;
    // SAFETY: the call takes only numbers. Whatever labrun was started with stays outside.
    if unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) } != 0 {
        return Err(io::Error::last_os_error());
    }
    let tasks = MAX_TASKS.min(getrlimit(Resource::RLIMIT_NPROC)?.1);
    setrlimit(Resource::RLIMIT_NPROC, tasks, tasks)?;
    let present = caps::read(None, CapSet::Bounding).map_err(io::Error::other)?;
    for capability in present.into_iter().filter(|capability| !KEPT.contains(capability)) {
        caps::drop(None, CapSet::Bounding, capability).map_err(io::Error::other)?;
    }
    seccomp::install(&seccomp::learner_programs().map_err(io::Error::other)?)
}

/// Opening `/dev/stderr` takes the right to the pipe or the terminal behind it. Both were made for this command alone.
fn hand_over_streams() -> io::Result<()> {
    for stream in [io::stdin().as_fd(), io::stdout().as_fd(), io::stderr().as_fd()] {
        if stream.is_terminal() || File::from(stream.try_clone_to_owned()?).metadata()?.file_type().is_fifo() {
            fchown(stream, Some(NOBODY), None)?;
        }
    }
    Ok(())
}
