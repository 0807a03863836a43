//! Running a lab's script that serves as a check, on a decoded copy of the workspace.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::lab_script::{self, LabScript};
use super::{Fact, LabCluster, Workspace};
use crate::cluster::User;
use crate::error::{Error, Result};
use crate::host::Host;
use crate::lab::{Lab, Step};
use crate::process::Outcome;
use crate::store::{path_string, write_files};

pub(super) async fn gather(lab_cluster: &LabCluster<'_>, workspace: &Workspace, path: &str) -> Result<Fact> {
    let copy = copy(&lab_cluster.cluster.host, lab_cluster.lab, workspace)?;
    let run = || lab_cluster.run_script(path, User::Checker, copy.path());
    // It only looks, so it can be run again.
    let outcome = match run().await {
        Err(_) if lab_cluster.cluster.is_running() => run().await,
        first => first,
    }?;
    Ok(outcome.map_or(Value::Null, describe).into())
}

/// Runs the script of a hidden check, which the learner's cluster never saw. One that asks for a cluster is the lab's fault.
pub async fn probe_files(host: &Host, lab: &Lab, workspace: &Workspace, path: &str) -> Result<Fact> {
    let copy = copy(host, lab, workspace)?;
    let text = lab.files.get(path).map_or("", String::as_str);
    let env = lab_script::variables(lab)?.into_iter().collect();
    let LabScript { mut job, home } = LabScript::new(host, lab, path, text, copy.path(), env)?;
    let (folder, asked) = (home.path().join("bin"), home.path().join(".asked"));
    write_files(&folder, ["kubectl", "argocd"].map(|tool| (tool, "#!/bin/sh\n: >~/.asked\nexit 1\n")))?;
    let path_list = format!("{}:{}", path_string(&folder)?, job.env.get("PATH").map_or("", String::as_str));
    job.env.insert("PATH".to_owned(), path_list);

    let outcome = job.run(&host.config.labrun).await?;
    if asked.exists() {
        let why = "a hand-in has no cluster to ask: check the cluster through `evidence`, or do not hide the check";
        Err(Error::lab(format!("the hidden check's {path} asks the cluster, and {why}")))
    } else if outcome.was_killed() {
        Err(Error::environment(format!("the lab's {path} was killed from outside (exit code {})", outcome.code)))
    } else {
        Ok(describe(outcome).into())
    }
}

fn copy(host: &Host, lab: &Lab, workspace: &Workspace) -> Result<TempDir> {
    let copy = host.scratch_dir()?;
    write_files(copy.path(), lab.binaries_in("starter"))?;
    write_files(copy.path(), workspace.texts(lab.steps.iter().flat_map(Step::paths)))?;
    Ok(copy)
}

fn describe(outcome: Outcome) -> Value {
    json!({ "code": outcome.code, "stdout": outcome.stdout.trim(), "summary": outcome.summary() })
}
