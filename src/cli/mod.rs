//! The command line. One file for each command.

mod check;
mod clean;
mod completions;
mod doctor;
mod env;
mod eval;
mod exec;
mod grade;
mod hint;
mod lint;
mod list;
mod new;
mod output;
mod progress;
mod report;
mod reset;
mod schema;
mod setup;
mod shell;
mod show;
mod solve;
mod start;
mod status;
mod stop;
mod test;
mod timeline;
mod watch;

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};

use crate::attempt::Attempt;
use crate::error::{Context, Error, Exit, Result};

/// Hands-on Kubernetes labs, checked against a real cluster
#[derive(Parser)]
#[command(version, max_term_width = 100, after_help = "Begin with: labrun start op-scale")]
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
    Timeline(timeline::Args),
    Shell(shell::Args),
    Exec(exec::Args),
    Env(env::Args),
    Stop(stop::Args),

    Grade(grade::Args),
    Report(report::Args),
    Setup(setup::Args),

    New(new::Args),
    Lint(lint::Args),
    Test(test::Args),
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
    fn find(&self) -> Result<Attempt> {
        Attempt::find(self.dir.as_deref())
    }
}

pub fn main() -> Exit {
    let done = match Cli::parse().command {
        // The keeper forks, so it must not have the runtime's threads.
        Command::Keep => crate::process::keep().map(|()| Exit::Passed),
        command => on_runtime(command),
    };
    done.unwrap_or_else(|error| {
        complain(&error);
        error.fault.exit()
    })
}

fn on_runtime(command: Command) -> Result<Exit> {
    // With a provider installed, rustls need not guess between those that its users compiled in.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but kube uses it and it builds with a C compiler alone"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build().context("start")?;
    let done = runtime.block_on(async {
        match command {
            Command::Supervise { dir } => {
                crate::cluster::supervise(&dir, crate::addon::start).await.map(|()| Exit::Passed)
            }
            // It has results to save when it is interrupted.
            Command::Grade(args) => args.run().await,
            // Dropping a command's future ends the processes that it started.
            command => {
                tokio::select! { biased; () = interruption()? => Ok(Exit::Interrupted), done = run(command) => done }
            }
        }
    });
    runtime.shutdown_background();
    done
}

async fn run(command: Command) -> Result<Exit> {
    match command {
        Command::List(args) => args.run(),
        Command::Start(args) => args.run().await,
        Command::Show(args) => args.run(),
        Command::Check(args) => args.run().await,
        Command::Status(args) => args.run(),
        Command::Hint(args) => args.run(),
        Command::Solve(args) => args.run().await,
        Command::Reset(args) => args.run().await,
        Command::Doctor(args) => args.run().await,
        Command::Clean(args) => args.run().await,
        Command::Completions(args) => args.run(),
        Command::Timeline(args) => args.run(),
        Command::Shell(args) => args.run(),
        Command::Exec(args) => args.run(),
        Command::Env(args) => args.run(),
        Command::Stop(args) => args.run().await,
        Command::Report(args) => args.run(),
        Command::Setup(args) => args.run().await,
        Command::New(args) => args.run(),
        Command::Eval(args) => args.run().await,
        Command::Schema(args) => args.run(),
        Command::Lint(args) => args.run(),
        Command::Test(args) => args.run().await,
        Command::Grade(_) | Command::Supervise { .. } | Command::Keep => unreachable!("these are dispatched earlier"),
    }
}

/// Ends when the user presses Ctrl-C, the terminal closes or labrun is asked to end.
fn interruption() -> Result<impl Future<Output = ()>> {
    let listen = |kind| signal(kind).context("listen for signals");
    let (mut interrupt, mut terminate, mut hangup) =
        (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?, listen(SignalKind::hangup())?);
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hangup.recv() => {} }
    })
}

/// Prints an error on standard error. Lines are not wrapped, so that a command in one can be copied.
fn complain(error: &Error) {
    let _ = miette::set_hook(Box::new(|_| Box::new(miette::MietteHandlerOpts::new().wrap_lines(false).build())));
    eprint!("{:?}", miette::Report::new(error.clone()));
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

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
