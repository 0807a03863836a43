//! The command line. One file for each command.

mod check;
mod class;
mod clean;
mod completions;
mod doctor;
mod env;
mod eval;
mod exec;
mod finish;
mod flag;
mod grade;
mod help;
mod hint;
mod in_seat;
mod internal;
mod lint;
mod list;
mod machine;
mod new;
mod output;
mod pack;
mod report;
mod reset;
mod roster;
mod schema;
mod serve;
mod setup;
mod shell;
mod show;
mod solve;
mod start;
mod status;
mod stop;
mod submit;
mod test;
mod timeline;
mod watch;
mod web;

use std::path::PathBuf;

use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use jiff::Timestamp;
use labrun_core::policy::{Action, Policy};
use labrun_engine::Engine;
use labrun_engine::attempt::Attempt;

use crate::error::{Context, Exit, Result};
use crate::settings;
use crate::terminal::progress::{self, Console};
use crate::terminal::signals::Interruption;

/// Hands-on Kubernetes labs, checked against a real cluster
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Begin with: labrun start op-scale\nFor a command's flags and examples: labrun help COMMAND"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    List(list::Args),
    Start(start::Args),
    Show(show::Args),
    Check(check::Args),
    Hint(hint::Args),
    Status(status::Args),
    Solve(solve::Args),
    Reset(reset::Args),
    Submit(submit::Args),
    Flag(flag::Args),
    Finish(finish::Args),
    Timeline(timeline::Args),
    Shell(shell::Args),
    Exec(exec::Args),
    Env(env::Args),
    Stop(stop::Args),

    Serve(serve::Args),
    Class(class::Args),

    Grade(grade::Args),
    Report(report::Args),
    Setup(setup::Args),

    New(new::Args),
    Lint(lint::Args),
    Test(test::Args),
    Pack(pack::Args),
    Eval(eval::Args),
    Schema(schema::Args),

    Doctor(doctor::Args),
    Clean(clean::Args),
    Completions(completions::Args),

    /// Runs one cluster's programs and add-ons
    #[command(hide = true)]
    Supervise {
        dir: PathBuf,
    },
    /// Runs one script under limits
    #[command(hide = true)]
    Keep,
    /// Judges one submission under limits
    #[command(hide = true)]
    Replay,
    /// Runs one seat's private half, inside its sandbox
    #[command(hide = true)]
    Seat {
        lab: String,
        #[arg(long = "try")]
        only_try: bool,
        #[arg(long)]
        in_pod: bool,
    },
    /// Runs the gateway of a seat's Pod
    #[command(hide = true)]
    SeatPod(crate::seat::pod::Settings),
    /// Runs one command of a seat's learner
    #[command(hide = true, name = "seat-command")]
    InSeat,
    /// Runs one command on a scenario's machine
    #[command(hide = true)]
    Machine {
        dir: PathBuf,
        #[arg(last = true, required = true)]
        command: Vec<std::ffi::OsString>,
    },
    /// Opens ports on a scenario's machine
    #[command(hide = true)]
    MachinePorts {
        holder: i32,
        ports: Vec<u16>,
    },
}

/// Which attempt a learner's command is about.
#[derive(clap::Args)]
struct Which {
    /// The attempt's workspace [default: the current folder or one above it, or else the only attempt running]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Language {
    /// The language of the lab's text, such as ja [default: the one that `start` was given, else your locale's]
    #[arg(long, value_name = "L")]
    lang: Option<String>,
}

impl Which {
    async fn find(&self, engine: &Engine) -> Result<Attempt> {
        self.find_revealing(engine, false).await
    }

    /// The attempt, with the answers that the cluster gave if `reveal` asks for them.
    async fn find_revealing(&self, engine: &Engine, reveal: bool) -> Result<Attempt> {
        if reveal {
            engine.limit().permit(Action::Inspect, Timestamp::now())?;
        }
        engine.find(self.dir.clone(), Policy { reveal, ..Policy::PRACTICE }).await
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Backend {
    /// Real etcd, API server and controllers as your own processes
    Local,
    /// A kind cluster in Docker, whose Pods really run
    Kind,
}

impl From<Backend> for labrun_engine::Backend {
    fn from(backend: Backend) -> Self {
        match backend {
            Backend::Local => Self::Local,
            Backend::Kind => Self::Kind,
        }
    }
}

pub fn main() -> Exit {
    let matches = help::grouped(Cli::command()).get_matches();
    let command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    let done = settings::start_logging().and_then(|()| match command {
        // The keeper forks, so it must not have the runtime's threads.
        Command::Keep => labrun_engine::keep().map(|()| Exit::Passed),
        // A process with threads cannot enter a namespace.
        Command::Seat { ref lab, in_pod: false, .. } => {
            labrun_engine::sandbox::enter(lab).and_then(|()| on_runtime(command))
        }
        Command::Machine { dir, command } => internal::enter_machine(&dir, &command),
        Command::MachinePorts { holder, ports } => {
            labrun_engine::scenario::machine::listen(holder, &ports).map(|()| Exit::Passed)
        }
        command => on_runtime(command),
    });
    progress::clear();
    done.unwrap_or_else(|error| {
        crate::terminal::complain(&error);
        error.fault.exit()
    })
}

fn on_runtime(command: Command) -> Result<Exit> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().context("start")?;
    let done = runtime.block_on(run(command));
    runtime.shutdown_background();
    done
}

async fn run(command: Command) -> Result<Exit> {
    // These two answer signals in their own way.
    let command = match command {
        Command::Supervise { dir } => return internal::supervise(&dir).await,
        Command::SeatPod(settings) => return settings.run().await,
        command => command,
    };
    let interruption = Interruption::listen()?;
    match command {
        // These need no engine, and so work without a home folder.
        Command::List(args) => args.run(),
        Command::Completions(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::New(args) => args.run(),
        Command::Schema(args) => args.run(),
        Command::Lint(args) => args.run(),
        Command::Pack(args) => args.run(),
        Command::Replay => internal::replay(&interruption).await,
        Command::Seat { lab, only_try, .. } => crate::seat::sandboxed::run(&lab, only_try).await,
        command => {
            let (engine, command) = match command {
                Command::InSeat => in_seat::prepare(internal::input()?)?,
                _ => (Engine::new(settings::config()?, settings::library()).with_observer(Arc::new(Console)), command),
            };
            let done = match command {
                // It has results to save when it is interrupted.
                Command::Grade(args) => args.run(&engine, &interruption).await,
                command => tokio::select! {
                    biased;
                    () = interruption.arrived() => Ok(Exit::Interrupted),
                    done = run_on_engine(command, &engine) => done,
                },
            };
            engine.idle().await;
            // A command that was cut short has not said this yet.
            crate::report::print(&progress::take_kept_files()).and(done)
        }
    }
}

async fn run_on_engine(command: Command, engine: &Engine) -> Result<Exit> {
    match command {
        Command::Start(args) => args.run(engine).await,
        Command::Show(args) => args.run(engine).await,
        Command::Check(args) => args.run(engine).await,
        Command::Status(args) => args.run(engine).await,
        Command::Hint(args) => args.run(engine).await,
        Command::Solve(args) => args.run(engine).await,
        Command::Reset(args) => args.run(engine).await,
        Command::Submit(args) => args.run(engine).await,
        Command::Flag(args) => args.run(engine).await,
        Command::Finish(args) => args.run(engine).await,
        Command::Doctor(args) => args.run(engine).await,
        Command::Clean(args) => args.run(engine).await,
        Command::Timeline(args) => args.run(engine).await,
        Command::Shell(args) => args.run(engine).await,
        Command::Exec(args) => args.run(engine).await,
        Command::Env(args) => args.run(engine).await,
        Command::Stop(args) => args.run(engine).await,
        Command::Serve(args) => args.run(engine).await,
        Command::Class(args) => args.run(engine).await,
        Command::Setup(args) => args.run(engine).await,
        Command::Eval(args) => args.run(engine).await,
        Command::Test(args) => args.run(engine).await,
        _ => unreachable!("the other commands are dispatched earlier"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        for command in Cli::command().get_subcommands().filter(|command| !command.is_hide_set()) {
            let (name, help) = (command.get_name(), command.get_after_help().map(ToString::to_string));
            let (_, examples) = help.as_deref().and_then(|help| help.split_once("Example")).unwrap_or_default();
            let calls = examples.lines().filter_map(|line| Some(&line[line.find(&format!("labrun {name}"))?..]));
            let calls: Vec<&str> = calls.filter_map(|call| call.split(['>', '|', ')', '#']).next()).collect();
            assert!(!calls.is_empty(), "`labrun {name} --help` has no example");
            for call in calls {
                let parsed = Cli::try_parse_from(shlex::split(call).unwrap());
                assert!(parsed.is_ok(), "{call}: {}", parsed.err().unwrap());
            }
        }
    }
}
