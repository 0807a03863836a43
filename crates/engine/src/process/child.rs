//! A process in a group of its own, which ends when its handle is dropped.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::platform::{Os, Platform};

/// How long a process that was asked to end may take before it is killed.
const GRACE: Duration = Duration::from_secs(10);

/// How a child ends when its handle is dropped or labrun itself dies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// It is killed.
    Killed,
    /// It is asked to end, because it has things of its own to clean up.
    Asked,
    /// It is asked to end on drop, but survives labrun. See [`Child::release`].
    Detached,
}

/// How long [`end_all`] waits for a process that it has asked to end.
const LAST_GRACE: Duration = Duration::from_millis(400);

/// The children that have been neither dropped nor released, each with how long [`end_all`] waits for it.
static CHILDREN: Mutex<Vec<(Arc<duct::Handle>, Duration)>> = Mutex::new(Vec::new());

fn children() -> MutexGuard<'static, Vec<(Arc<duct::Handle>, Duration)>> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every child, for a process that is about to exit without dropping them. No other can be started after this.
pub fn end_all() {
    let children = children();
    let started = Instant::now();
    let running = || children.iter().filter(|(handle, _)| matches!(handle.try_wait(), Ok(None)));
    running().for_each(|(handle, _)| signal_group(handle, Signal::SIGTERM));
    for (handle, grace) in running() {
        if !matches!(handle.wait_deadline(started + *grace), Ok(Some(_))) {
            signal_group(handle, Signal::SIGKILL);
        }
    }
    std::mem::forget(children);
}

fn signal_group(handle: &duct::Handle, signal: Signal) {
    for pid in handle.pids() {
        let _ = killpg(Pid::from_raw(pid.cast_signed()), signal);
    }
}

pub struct Child {
    handle: Arc<duct::Handle>,
    lifetime: Lifetime,
    released: bool,
}

impl Child {
    /// Starts a single command. A status other than 0 is not an error.
    pub fn spawn(command: &duct::Expression, lifetime: Lifetime) -> io::Result<Self> {
        let command = command.unchecked().before_spawn(move |command| {
            prepare(command, lifetime);
            Ok(())
        });
        let mut children = children();
        let handle = Arc::new(start_on_lasting_thread(command)?);
        children.push((Arc::clone(&handle), LAST_GRACE));
        Ok(Self { handle, lifetime, released: false })
    }

    /// Makes [`end_all`] wait for this process, which has a container to remove that would otherwise keep running.
    pub fn allow_slow_end(&self) {
        let mut children = children();
        let own = children.iter_mut().filter(|(handle, _)| Arc::ptr_eq(handle, &self.handle));
        own.for_each(|(_, grace)| *grace = GRACE);
    }

    pub fn has_ended(&self) -> bool {
        !matches!(self.handle.try_wait(), Ok(None))
    }

    /// Waits for the process, and gives whatever the command was told to capture.
    pub async fn wait(&self) -> io::Result<Output> {
        let handle = Arc::clone(&self.handle);
        tokio::task::spawn_blocking(move || handle.wait().cloned()).await?
    }

    /// Freezes the process during `work`, so that its files are as a crash would leave them.
    pub fn while_paused(&self, work: impl FnOnce()) {
        let _pause = self.pause();
        // The signal takes a moment to reach every thread.
        std::thread::sleep(Duration::from_millis(20));
        work();
    }

    /// Stops the process until what this gives is dropped.
    pub fn pause(&self) -> impl Drop + '_ {
        self.signal(Signal::SIGSTOP);
        Pause(self)
    }

    /// Lets the process go on without this handle.
    pub fn release(mut self) {
        self.released = true;
    }

    fn signal(&self, signal: Signal) {
        signal_group(&self.handle, signal);
    }

    fn end(&self) {
        if self.lifetime != Lifetime::Killed {
            self.signal(Signal::SIGTERM);
            if matches!(self.handle.wait_timeout(GRACE), Ok(Some(_))) {
                return;
            }
        }
        self.signal(Signal::SIGKILL);
        let _ = self.handle.wait_timeout(GRACE);
    }
}

struct Pause<'a>(&'a Child);

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.signal(Signal::SIGCONT);
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if !self.released && !self.has_ended() {
            self.end();
        }
        children().retain(|(handle, _)| !Arc::ptr_eq(handle, &self.handle));
    }
}

/// A new session is also a new process group, and out of reach of the terminal's Ctrl-C.
fn prepare(command: &mut Command, lifetime: Lifetime) {
    // SAFETY: the closure only makes a system call.
    unsafe { command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) };
    match lifetime {
        Lifetime::Killed => Os::signal_on_parent_death(command, Signal::SIGKILL),
        Lifetime::Asked => Os::signal_on_parent_death(command, Signal::SIGTERM),
        Lifetime::Detached => {}
    }
}

/// Linux sends the parent-death signal when the *thread* that forked ends, so one that never does forks them all.
fn start_on_lasting_thread(command: duct::Expression) -> io::Result<duct::Handle> {
    type Request = (duct::Expression, mpsc::Sender<io::Result<duct::Handle>>);
    static SPAWNER: LazyLock<mpsc::Sender<Request>> = LazyLock::new(|| {
        let (sender, requests) = mpsc::channel::<Request>();
        std::thread::spawn(move || {
            for (command, reply) in requests {
                let _ = reply.send(command.start());
            }
        });
        sender
    });
    let (reply, answer) = mpsc::channel();
    SPAWNER.send((command, reply)).map_err(|_| io::Error::other("the thread that starts programs has ended"))?;
    answer.recv().map_err(io::Error::other)?
}
