use std::path::Path;
use std::time::Instant;

use indicatif::HumanBytes;

use super::progress::Spinner;
use crate::attempt::Attempt;
use crate::check::Status;
use crate::cluster::{self, Backend, Cluster, Plan, TOOLS, User};
use crate::error::{Context, Error, Exit, Result};
use crate::{process, report, store};

/// A cluster's data takes about 130 MB, and the programs about 400 MB.
const DISK_NEEDED: u64 = 600 << 20;
const MEMORY_NEEDED: u64 = 500 << 20;

/// See whether this machine can run labs, and what to do if not
#[derive(clap::Args)]
#[command(
    after_help = "It fetches nothing. If the programs are there, it starts a cluster and removes it again.\n\nExample:\n  labrun doctor"
)]
pub struct Args {}

/// What was found. `Status::Error` is a warning: some labs or commands will not work.
type Finding = (Status, String);

impl Args {
    pub async fn run(self) -> Result<Exit> {
        let mut exit = Exit::Passed;
        let mut tell = |topic: &str, found: Result<Finding>| {
            let (status, text) = found.unwrap_or_else(|error| (Status::Failed, with_help(&error)));
            if status == Status::Failed {
                exit = Exit::EnvironmentFailed;
            }
            report::print(&report::attempt::finding(status, topic, &text))
        };
        let backend = Backend::choose(None, &[])?;
        let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
        tell("labrun", Ok((Status::Passed, format!("{} on {os} {arch}", env!("CARGO_PKG_VERSION")))))?;
        tell("state", folder(&store::state_dir()?, "XDG_STATE_HOME"))?;
        tell("temporary", folder(&std::env::temp_dir(), "TMPDIR"))?;
        tell("memory", memory())?;
        tell("bash", bash())?;
        tell("scripts", Ok(confinement()))?;
        tell("containers", engine(backend).await)?;
        let bundles = || backend.bundles().iter().chain(&TOOLS);
        let missing: Vec<_> = bundles().filter(|bundle| !bundle.is_fetched()).collect();
        if missing.is_empty() {
            tell("programs", Ok((Status::Passed, bundles().map(|bundle| bundle.name).collect::<Vec<_>>().join(", "))))?;
            if backend == Backend::Local {
                tell("cluster", trial().await)?;
            }
        } else {
            let names: Vec<&str> = missing.iter().map(|bundle| bundle.name).collect();
            let text = format!("not fetched yet: {}. `labrun setup` fetches them", names.join(", "));
            tell(
                "programs",
                missing.iter().try_for_each(|bundle| bundle.ensure_fetchable()).map(|()| (Status::Error, text)),
            )?;
        }
        for attempt in Attempt::all()? {
            tell("attempt", Ok(describe(&attempt)))?;
        }
        Ok(exit)
    }
}

fn with_help(error: &Error) -> String {
    error.help.iter().fold(error.message.clone(), |text, help| format!("{text}\n{help}"))
}

fn folder(dir: &Path, setting: &str) -> Result<Finding> {
    let nearest = dir.ancestors().find(|folder| folder.exists()).unwrap_or(dir);
    let help = format!("make it writable, or name another folder in {setting}");
    tempfile::tempfile_in(nearest)
        .context(format!("write to {}", dir.display()))
        .map_err(|error| error.with_help(help))?;
    cluster::ensure_room(dir)?;
    Ok(match cluster::free_space(dir) {
        Some(free) if free < DISK_NEEDED => {
            (Status::Error, format!("{} has only {} free; `labrun clean` may help", dir.display(), HumanBytes(free)))
        }
        _ => (Status::Passed, dir.display().to_string()),
    })
}

fn memory() -> Result<Finding> {
    let free = crate::grade::free_memory().ok_or_else(|| Error::environment("cannot tell how much memory is free"))?;
    Ok(if free < MEMORY_NEEDED {
        (
            Status::Error,
            format!("{} is free, and a cluster needs about {}", HumanBytes(free), HumanBytes(MEMORY_NEEDED)),
        )
    } else {
        (Status::Passed, format!("{} free", HumanBytes(free)))
    })
}

fn bash() -> Result<Finding> {
    let found = cluster::on_path("bash").map(|folder| folder.join("bash"));
    let missing =
        || Error::environment("it is not on the PATH, and the labs' scripts need it").with_help("install bash");
    Ok((Status::Passed, found.ok_or_else(missing)?.display().to_string()))
}

fn confinement() -> Finding {
    match process::confinement_gap() {
        None => (Status::Passed, "learners' scripts can be confined".to_owned()),
        Some(gap) => (Status::Error, format!("{gap}. That matters only for grading others' work")),
    }
}

async fn engine(backend: Backend) -> Result<Finding> {
    match cluster::kind::engine().await {
        Ok(name) => Ok((Status::Passed, format!("{name} answers, so labs with real Pods can run"))),
        Err(error) if backend == Backend::Kind => Err(error),
        Err(error) => Ok((
            Status::Error,
            format!("only labs with real Pods need an engine, and they cannot run:\n{}", error.message),
        )),
    }
}

async fn trial() -> Result<Finding> {
    let (spinner, started) = (Spinner::new(), Instant::now());
    spinner.say("Trying a cluster");
    let temporary = Cluster::temporary(Plan::bare()).await?;
    let version =
        temporary.cluster.api(User::Checker).await?.get_path("/version").await?.context("use the API server")?;
    let version = version["gitVersion"].as_str().unwrap_or_default();
    Ok((Status::Passed, format!("Kubernetes {version} started in {:.1} s", started.elapsed().as_secs_f64())))
}

fn describe(attempt: &Attempt) -> Finding {
    let (status, state) = match attempt.cluster.failure() {
        _ if attempt.workspace_missing() => {
            (Status::Error, "its workspace is gone; `labrun clean` removes it".to_owned())
        }
        _ if attempt.cluster.is_running() => (Status::Passed, "running".to_owned()),
        Some(why) => (Status::Error, format!("stopped, because {why}\n`labrun start` resumes it")),
        None => (Status::Passed, "stopped".to_owned()),
    };
    (status, format!("{} in {}: {state}", attempt.record.id, attempt.record.workspace.display()))
}
