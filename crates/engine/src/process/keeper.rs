//! The process that stands between labrun and one job.
//!
//! It adopts whatever the job orphans, so even a child that left its process group is found and ended,
//! and it does so too when labrun itself is killed.

use std::collections::HashMap;
use std::io::{self, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{SigHandler, Signal, kill, killpg, signal};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};
use walkdir::os::unix::MetadataExt;

use super::job::{Job, Limit, MAX_DISK, MAX_MEMORY, MAX_OUTPUT, MAX_PROCESSES, Outcome};
use super::platform::{Os, Platform};
use crate::error::{Context, Result};

const POLL_PERIOD: Duration = Duration::from_millis(200);
/// Time for a helper such as `tee` to pass on the last output of a job that has ended.
const DRAIN: Duration = Duration::from_millis(300);
/// How long to go on killing processes that will not die, such as one stuck on a disk.
const KILL_DEADLINE: Duration = Duration::from_secs(5);
/// A job with more processes than this on a core or waiting for one gets the lowest priority.
const FAIR_SHARE: usize = 8;

static ASKED_TO_END: AtomicBool = AtomicBool::new(false);

/// The job's process group, once it has one.
static GROUP: AtomicI32 = AtomicI32::new(0);

/// labrun may be about to kill the keeper, so this does not wait for the next poll.
extern "C" fn on_terminate(_: std::ffi::c_int) {
    ASKED_TO_END.store(true, Ordering::Relaxed);
    if let group @ 1.. = GROUP.load(Ordering::Relaxed) {
        let _ = killpg(Pid::from_raw(group), Signal::SIGKILL);
    }
}

/// Reads a [`Job`] from standard input, runs it and writes its [`Outcome`] to standard output.
/// It must be called before the process has a second thread.
pub fn keep() -> Result<()> {
    let job: Job = serde_json::from_reader(io::stdin().lock()).context("read the job")?;
    let outcome = run(&job).context("start it")?;
    serde_json::to_writer(io::stdout().lock(), &outcome).context("report the outcome")
}

fn run(job: &Job) -> io::Result<Outcome> {
    // SAFETY: the handler only uses atomics and makes a system call.
    unsafe { signal(Signal::SIGTERM, SigHandler::Handler(on_terminate)) }?;
    Os::adopt_orphans()?;

    let mut child = command(job)?.spawn()?;
    let group = Pid::from_raw(child.id().cast_signed());
    GROUP.store(group.as_raw(), Ordering::Relaxed);
    let streams = [Stream::read(child.stdout.take()), Stream::read(child.stderr.take())];
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait()));

    let started = Instant::now();
    let (status, limit) = loop {
        if let Ok(status) = ended.recv_timeout(POLL_PERIOD) {
            break (status?, None);
        }
        let limit = if started.elapsed() > job.timeout || ASKED_TO_END.load(Ordering::Relaxed) {
            Some(Limit::Time(job.timeout))
        } else if streams.iter().any(Stream::overflowed) {
            Some(Limit::Output)
        } else {
            excess(job)
        };
        if limit.is_some() {
            let _ = killpg(group, Signal::SIGKILL);
            kill_descendants();
            break (ended.recv().map_err(io::Error::other)??, limit);
        }
    };

    let drained = Instant::now() + if ASKED_TO_END.load(Ordering::Relaxed) { Duration::ZERO } else { DRAIN };
    while !streams.iter().all(|stream| stream.reader.is_finished()) && Instant::now() < drained {
        thread::sleep(Duration::from_millis(1));
    }
    let _ = killpg(group, Signal::SIGKILL);
    while has_children() && drained.elapsed() < KILL_DEADLINE {
        kill_descendants();
    }
    let limit = limit.or(streams.iter().any(Stream::overflowed).then_some(Limit::Output));
    let [stdout, stderr] = streams.map(|stream| stream.text());
    let code = status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0));
    // A job that was ended on request has passed no limit.
    Ok(Outcome { code, stdout, stderr, limit: limit.filter(|_| !ASKED_TO_END.load(Ordering::Relaxed)) })
}

fn command(job: &Job) -> io::Result<Command> {
    let (program, arguments) = job.command.split_first().ok_or_else(|| io::Error::other("the command is empty"))?;
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&job.dir).env_clear().envs(&job.env).process_group(0);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    if let Some(confinement) = &job.confinement {
        // SAFETY: this process has one thread until the job has started.
        unsafe { Os::confine_script(&mut command, confinement) };
    }
    Ok(command)
}

/// The limit on resources that an untrusted job has passed, if any.
fn excess(job: &Job) -> Option<Limit> {
    let confinement = job.confinement.as_ref()?;
    let processes = descendants();
    // Scripts of other submissions are running against the clock too.
    if processes.iter().filter(|process| process.busy).count() > FAIR_SHARE {
        for process in &processes {
            // SAFETY: the call takes only numbers.
            unsafe { nix::libc::setpriority(nix::libc::PRIO_PROCESS, process.pid.as_raw().cast_unsigned(), 19) };
        }
    }
    if processes.len() > MAX_PROCESSES {
        Some(Limit::Processes)
    } else if processes.iter().map(|process| process.memory).sum::<u64>() > MAX_MEMORY {
        Some(Limit::Memory)
    } else if confinement.write.iter().map(|folder| disk_use(folder)).sum::<u64>() > MAX_DISK {
        Some(Limit::Disk)
    } else {
        None
    }
}

/// Empty files count a block each, so that making millions of them is stopped too.
fn disk_use(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|found| (found.blocks() * 512).max(4096)).sum()
}

struct Descendant {
    pid: Pid,
    memory: u64,
    busy: bool,
}

/// Every process below this one.
fn descendants() -> Vec<Descendant> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let wanted = ProcessRefreshKind::nothing().with_memory().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let mut children: HashMap<u32, Vec<&sysinfo::Process>> = HashMap::new();
    for process in system.processes().values() {
        children.entry(process.parent().map_or(0, sysinfo::Pid::as_u32)).or_default().push(process);
    }
    let mut found = Vec::new();
    let mut pending = vec![std::process::id()];
    while let Some(parent) = pending.pop() {
        for process in children.remove(&parent).unwrap_or_default() {
            let pid = process.pid().as_u32();
            pending.push(pid);
            found.push(Descendant {
                pid: Pid::from_raw(pid.cast_signed()),
                memory: Os::memory_use(process),
                busy: process.status() == ProcessStatus::Run,
            });
        }
    }
    found
}

fn kill_descendants() {
    for process in descendants() {
        let _ = kill(process.pid, Signal::SIGKILL);
    }
}

/// Reaps the children that have ended, and says whether any is left.
fn has_children() -> bool {
    loop {
        match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::StillAlive) => return true,
            Ok(_) => {}
            Err(_) => return false,
        }
    }
}

/// One of the job's outputs, read up to just past the limit.
struct Stream {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: thread::JoinHandle<()>,
}

impl Stream {
    fn read(pipe: Option<impl Read + Send + 'static>) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&bytes);
        let reader = thread::spawn(move || {
            let Some(mut pipe) = pipe.map(|pipe| pipe.take(MAX_OUTPUT as u64 + 1)) else { return };
            let mut buffer = [0; 8192];
            while let (Ok(count @ 1..), Ok(mut bytes)) = (pipe.read(&mut buffer), shared.lock()) {
                bytes.extend_from_slice(&buffer[..count]);
            }
        });
        Self { bytes, reader }
    }

    fn overflowed(&self) -> bool {
        self.bytes.lock().is_ok_and(|bytes| bytes.len() > MAX_OUTPUT)
    }

    fn text(self) -> String {
        // With every writer dead the reader meets the end of its pipe, but one may have escaped.
        let started = Instant::now();
        while !self.reader.is_finished() && started.elapsed() < KILL_DEADLINE {
            thread::sleep(Duration::from_millis(1));
        }
        self.bytes.lock().map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
    }
}
