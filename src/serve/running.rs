//! A seat's processes, from waking to sleep.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::{SinkExt, StreamExt};
use labrun_core::policy::Policy;
use labrun_engine::sandbox::SeatDir;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;
use tokio::process::{Child, ChildStdout};
use tokio_util::codec::{Framed, LinesCodec};

use super::class::Assignment;
use super::classroom::Classroom;
use super::seats::Seat;
use crate::error::{Context, Error, Result};
use crate::seat::lock;
use crate::seat::protocol::{Hello, Launch, Purpose, SeatEvent, SeatState, json};
use crate::text;

/// For a start, a mark or a reset. Each has shorter limits of its own on what it waits for.
const TIMEOUT: Duration = Duration::from_secs(900);
const REMEDY: &str = "seats need Linux 5.14 or later, where this user may make user namespaces, one inside another.
On Ubuntu 24.04 and later, as root: install bubblewrap, and give /usr/bin/bwrap an AppArmor profile that allows `userns`.
Elsewhere, look at the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone.
A container's usual profile forbids them, so serve from the host or from a virtual machine";

pub type Connection = Framed<UnixStream, LinesCodec>;

enum Sleep {
    Unwanted,
    NoRoom,
}

/// Dropping it ends every process of the seat.
struct Process {
    child: Child,
    events: Lines<BufReader<ChildStdout>>,
    log: PathBuf,
}

/// Gives `use_path` a way to the socket that is short enough for the system, however deep its folder is.
pub async fn by_short_path<T>(
    socket: &Path,
    use_path: impl AsyncFnOnce(String) -> std::io::Result<T>,
) -> std::io::Result<T> {
    let folder = File::open(socket.parent().unwrap_or(socket))?;
    use_path(format!("/proc/self/fd/{}/{}", folder.as_raw_fd(), socket.file_name().unwrap_or_default().display())).await
}

impl Process {
    async fn next_event(&mut self) -> Result<SeatEvent> {
        let Ok(Some(line)) = self.events.next_line().await else {
            let log = std::fs::read(&self.log).unwrap_or_default();
            let said = text::tail(&String::from_utf8_lossy(&log), 4);
            return Err(Error::environment(format!("the seat has ended. {said}").trim_end()));
        };
        match serde_json::from_str(&line).context("understand the seat")? {
            SeatEvent::Failed(error) => Err(error),
            event => Ok(event),
        }
    }
}

impl Seat {
    pub async fn connect(&self, purpose: Purpose) -> Result<Connection> {
        let what = "reach the seat";
        let stream = by_short_path(&self.dir.socket(), async |path| UnixStream::connect(path).await).await;
        let mut connection = Framed::new(stream.context(what)?, LinesCodec::new());
        connection.send(json(&Hello { token: self.token.clone(), purpose })).await.context(what)?;
        Ok(connection)
    }

    /// For a purpose that has one answer.
    pub async fn ask<T: DeserializeOwned>(&self, purpose: Purpose) -> Result<T> {
        let what = "hear from the seat";
        let answer = tokio::time::timeout(TIMEOUT, self.connect(purpose).await?.next()).await.context(what)?;
        let answer = answer.ok_or_else(|| Error::environment("the seat ended before it answered"))?;
        serde_json::from_str(&answer.context(what)?).context(what)?
    }

    pub fn put_to_sleep(&self) {
        self.state.send_if_modified(|state| {
            let is_awake = matches!(state, SeatState::Awake);
            if is_awake {
                *state = SeatState::Asleep;
            }
            is_awake
        });
    }

    /// If the seat is going to sleep, waits until it has, or is woken.
    pub async fn finish_sleeping(&self) {
        let mut state = self.state.subscribe();
        tokio::select! {
            _ = self.running.lock() => {}
            _ = async { state.wait_for(|state| !matches!(state, SeatState::Asleep)).await.map(drop) } => {}
        }
    }
}

impl Classroom {
    /// Fails, and says how to mend that, unless both of a seat's sandboxes can start here.
    pub async fn try_sandbox(&self) -> Result<()> {
        let (dir, assignment) = (SeatDir(self.dir.join("seats/trial")), &self.class.assignments[0]);
        let tried = self.launch(&dir, assignment, assignment.policy(), "", &["--try"]).await.map(drop);
        self.engine.remove_seat(dir).await?;
        tried.map_err(|error| {
            let why = error.message.trim_start_matches("the seat has ended. ");
            Error::environment(format!("a seat's sandbox cannot start here: {why}")).with_help(REMEDY)
        })
    }

    async fn launch(
        &self,
        dir: &SeatDir,
        assignment: &Assignment,
        policy: Policy,
        token: &str,
        flags: &[&str],
    ) -> Result<Process> {
        let what = "start the seat";
        let mut command = self.sandboxes.command(dir, &assignment.id, &assignment.lab.id)?;
        command.args(["seat", &assignment.lab.id]).args(flags).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(dir.log()).context(what)?);
        // bubblewrap dies with the thread that starts it, so this must be one of the runtime's own, which last.
        let mut child = tokio::process::Command::from(command).kill_on_drop(true).spawn().context(what)?;
        let (config, bubblewrap) = (self.sandboxes.config(), self.sandboxes.inner_bubblewrap());
        let launch = json(&Launch { config, bubblewrap, policy, token: token.to_owned() }) + "\n";
        if let Some(input) = &mut child.stdin {
            // A sandbox that cannot start says why in its log.
            let _ = input.write_all(launch.as_bytes()).await;
        }
        let output = child.stdout.take().ok_or_else(|| Error::environment("the seat has no output"))?;
        let mut process = Process { child, events: BufReader::new(output).lines(), log: dir.log() };
        tokio::time::timeout(TIMEOUT, process.next_event()).await.context(what)??;
        Ok(process)
    }

    pub(super) fn wake(self: &Arc<Self>, seat: &Arc<Seat>) {
        let was_asleep = seat.state.send_if_modified(|state| {
            let is_asleep = matches!(state, SeatState::Asleep | SeatState::Failed { .. });
            if is_asleep {
                *state = SeatState::Starting;
            }
            is_asleep
        });
        if was_asleep {
            tokio::spawn(Arc::clone(self).run(Arc::clone(seat)));
        }
    }

    /// Wakes the seat, and waits until it is ready.
    pub(super) async fn awake(self: &Arc<Self>, seat: &Arc<Seat>) -> Result<()> {
        let mut states = seat.state.subscribe();
        loop {
            self.wake(seat);
            let settled = states.wait_for(|state| !matches!(state, SeatState::Starting | SeatState::Queued { .. }));
            match settled.await.map(|state| state.clone()).context("wake the seat")? {
                SeatState::Failed { error } => return Err(error),
                SeatState::Awake => return Ok(()),
                _ => {}
            }
        }
    }

    async fn run(self: Arc<Self>, seat: Arc<Seat>) {
        let _running = seat.running.lock().await;
        let ended = tokio::select! {
            biased;
            () = seat.removed.cancelled() => Err(Error::usage("the seat has been removed")),
            ended = self.stay_awake(&seat) => ended,
        };
        // It was woken only for its mark, and its learner still waits.
        if matches!(ended, Ok(Sleep::NoRoom)) && lock(&seat.standing).pages > 0 {
            self.admission.keep_first_place(&seat);
            self.wake(&seat);
        }
        if let Err(error) = ended {
            if !seat.removed.is_cancelled() {
                tracing::warn!(seat = seat.id, "{error}");
            }
            seat.state.send_replace(SeatState::Failed { error });
        }
        self.engine
            .shrink_seat(seat.dir.clone())
            .await
            .unwrap_or_else(|error| tracing::warn!(seat = seat.id, "{error}"));
    }

    async fn stay_awake(&self, seat: &Seat) -> Result<Sleep> {
        let Some(mut ticket) = self.admit(seat).await else {
            seat.state.send_replace(SeatState::Asleep);
            return Ok(Sleep::Unwanted);
        };
        seat.state.send_replace(SeatState::Starting);
        let (mut clocks, usual) = (seat.clock.subscribe(), seat.assignment.policy());
        let policy = Policy { deadline: clocks.borrow().map(|clock| clock.ends).or(usual.deadline), ..usual };
        let mut process = self.launch(&seat.dir, &seat.assignment, policy, &seat.token, &[]).await?;
        let mut input = process.child.stdin.take();
        ticket.has_started();
        seat.restart_clocks();
        lock(&seat.standing).lost_since = None;
        seat.state.send_replace(SeatState::Awake);

        let listen = async {
            loop {
                match process.next_event().await {
                    Ok(SeatEvent::Progress(progress)) => {
                        seat.note_progress(progress);
                        self.score_changed(seat);
                    }
                    Ok(SeatEvent::LostSince(since)) => lock(&seat.standing).lost_since = since,
                    Ok(_) => lock(&seat.standing).last_active = Instant::now(),
                    Err(error) => return error,
                }
            }
        };
        let send_deadlines = async {
            while let Some(input) = &mut input
                && clocks.changed().await.is_ok()
            {
                let line = json(&clocks.borrow_and_update().map(|clock| clock.ends)) + "\n";
                // If the seat has ended, its output says why.
                let _ = input.write_all(line.as_bytes()).await;
            }
            std::future::pending().await
        };
        let mut states = seat.state.subscribe();
        tokio::select! {
            () = send_deadlines => {}
            error = listen => return Err(error),
            _ = async { states.wait_for(|state| !matches!(state, SeatState::Awake)).await.map(drop) } => {}
        }
        self.mark_for_sleep(seat).await;
        let _ = process.child.kill().await;
        Ok(if self.is_extra(seat) { Sleep::NoRoom } else { Sleep::Unwanted })
    }
}
