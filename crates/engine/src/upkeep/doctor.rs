//! Whether this machine can run labs, and what to do if not.

use std::path::Path;
use std::time::Instant;

use crate::attempt::AttemptState;
use crate::cluster::{self, Backend, Cluster, Plan, TOOLS, User};
use crate::engine::Engine;
use crate::error::{Context, Error, Result};
use crate::event::Progress;
use crate::host::Host;
use crate::operations::Operation;
use crate::{machine, process};

/// A cluster's data takes about 130 MB, and the programs about 400 MB.
const DISK_NEEDED: u64 = 600 << 20;
const MEMORY_NEEDED: u64 = 500 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Good,
    /// Some labs or commands will not work.
    Warning,
    Broken,
}

#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub topic: &'static str,
    pub health: Health,
    pub text: String,
}

type Finding = (Health, String);

impl Engine {
    /// It fetches nothing. If the programs are there, it starts a cluster and removes it again.
    pub fn doctor(&self) -> Operation<Vec<Diagnosis>> {
        self.run(async |engine| examine(&engine.host).await)
    }
}

async fn examine(host: &Host) -> Result<Vec<Diagnosis>> {
    let backend = Backend::choose(host, None, &[])?;
    let version = format!("{} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    let mut findings = vec![
        ("labrun", Ok((Health::Good, version))),
        ("state", folder(&host.config.state_dir, "XDG_STATE_HOME")),
        ("temporary", folder(&host.config.temp_dir, "TMPDIR")),
        ("memory", memory()),
        ("bash", bash(host)),
        ("scripts", Ok(confinement())),
        ("containers", engine(host, backend).await),
    ];
    let bundles = || backend.bundles().iter().chain(&TOOLS);
    let missing: Vec<_> = bundles().filter(|bundle| !bundle.is_fetched(host)).collect();
    if missing.is_empty() {
        findings
            .push(("programs", Ok((Health::Good, bundles().map(|bundle| bundle.name).collect::<Vec<_>>().join(", ")))));
        if backend == Backend::Local {
            findings.push(("cluster", trial(host).await));
        }
    } else {
        let names: Vec<&str> = missing.iter().map(|bundle| bundle.name).collect();
        let text = format!("not fetched yet: {}. `labrun setup` fetches them", names.join(", "));
        let fetchable = missing.iter().try_for_each(|bundle| bundle.ensure_fetchable(host));
        findings.push(("programs", fetchable.map(|()| (Health::Warning, text))));
    }
    findings.extend(AttemptState::all(host)?.iter().map(|attempt| ("attempt", Ok(describe(attempt)))));
    let diagnosis = |(topic, found): (&'static str, Result<Finding>)| {
        let (health, text) = found.unwrap_or_else(|error| (Health::Broken, with_help(&error)));
        Diagnosis { topic, health, text }
    };
    Ok(findings.into_iter().map(diagnosis).collect())
}

fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes >> 20)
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
            (Health::Warning, format!("{} has only {} free; `labrun clean` may help", dir.display(), mebibytes(free)))
        }
        _ => (Health::Good, dir.display().to_string()),
    })
}

fn memory() -> Result<Finding> {
    let free = machine::free_memory().ok_or_else(|| Error::environment("cannot tell how much memory is free"))?;
    Ok(if free < MEMORY_NEEDED {
        (
            Health::Warning,
            format!("{} is free, and a cluster needs about {}", mebibytes(free), mebibytes(MEMORY_NEEDED)),
        )
    } else {
        (Health::Good, format!("{} free", mebibytes(free)))
    })
}

fn bash(host: &Host) -> Result<Finding> {
    let found = host.on_path("bash").map(|folder| folder.join("bash"));
    let missing =
        || Error::environment("it is not on the PATH, and the labs' scripts need it").with_help("install bash");
    Ok((Health::Good, found.ok_or_else(missing)?.display().to_string()))
}

fn confinement() -> Finding {
    match process::confinement_gap() {
        None => (Health::Good, "learners' scripts can be confined".to_owned()),
        Some(gap) => (Health::Warning, format!("{gap}. That matters only for grading others' work")),
    }
}

async fn engine(host: &Host, backend: Backend) -> Result<Finding> {
    match cluster::kind::engine(host).await {
        Ok(name) => Ok((Health::Good, format!("{name} answers, so labs with real Pods can run"))),
        Err(error) if backend == Backend::Kind => Err(error),
        Err(error) => Ok((
            Health::Warning,
            format!("only labs with real Pods need an engine, and they cannot run:\n{}", error.message),
        )),
    }
}

async fn trial(host: &Host) -> Result<Finding> {
    let started = Instant::now();
    host.tell(Progress::StartingCluster);
    let temporary = Cluster::temporary(host, Plan::bare()).await?;
    let version =
        temporary.cluster.api(User::Checker).await?.get_path("/version").await?.context("use the API server")?;
    let version = version["gitVersion"].as_str().unwrap_or_default();
    Ok((Health::Good, format!("Kubernetes {version} started in {:.1} s", started.elapsed().as_secs_f64())))
}

fn describe(attempt: &AttemptState) -> Finding {
    let (status, state) = match attempt.cluster.failure() {
        _ if attempt.workspace_missing() => {
            (Health::Warning, "its workspace is gone; `labrun clean` removes it".to_owned())
        }
        _ if attempt.cluster.is_running() => (Health::Good, "running".to_owned()),
        Some(why) => (Health::Warning, format!("stopped, because {why}\n`labrun start` resumes it")),
        None => (Health::Good, "stopped".to_owned()),
    };
    (status, format!("{} in {}: {state}", attempt.record.id, attempt.record.workspace.display()))
}
