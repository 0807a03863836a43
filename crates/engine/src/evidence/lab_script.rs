//! What one of a lab's own scripts is run with.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use crate::error::{Context, Error, Result};
use crate::host::Host;
use crate::lab::{LAB_FILE, Lab, Step};
use crate::process::Job;
use crate::store::{path_string, write_files};
use crate::{addon, store};

const SCRIPT_TIMEOUT: Duration = Duration::from_secs(180);
/// kubectl spends a third of its short life collecting garbage and waking threads unless told not to.
/// A kuberc could give its commands other defaults.
pub(super) const KUBECTL_SETTINGS: [(&str, &str); 4] =
    [("GOGC", "off"), ("GOMEMLIMIT", "128MiB"), ("GOMAXPROCS", "1"), ("KUBERC", "off")];

pub(super) struct LabScript {
    pub job: Job,
    /// It must last as long as the job.
    pub home: TempDir,
}

pub(super) fn variables(lab: &Lab) -> Result<Vec<(String, String)>> {
    match lab.oversized_variable() {
        Some((_, why)) => Err(Error::lab(format!("{LAB_FILE}: {why}"))),
        None => Ok(lab.script_variables().collect()),
    }
}

impl LabScript {
    /// Runs `script` in `dir` with bash's strict options. Its errors carry `name`.
    pub fn new(
        host: &Host,
        lab: &Lab,
        name: &str,
        script: &str,
        dir: &Path,
        mut env: BTreeMap<String, String>,
    ) -> Result<Self> {
        let home = host.scratch_dir()?;
        if script.contains("LAB_DIR") {
            write_files(&home.path().join("lab"), lab.contents_in(""))?;
            env.insert("LAB_DIR".to_owned(), path_string(&home.path().join("lab"))?);
        }
        let home_dir = path_string(home.path())?;
        let path_list = addon::search_path(host, &lab.needs, host.config.path.clone())?;
        let fixed = [("HOME", home_dir.as_str()), ("TMPDIR", &home_dir), ("PATH", &path_list), ("LANG", "C.UTF-8")];
        env.extend(fixed.into_iter().chain(KUBECTL_SETTINGS).map(|(name, value)| (name.to_owned(), value.to_owned())));

        // An argument can hold only 128 KiB. Unlike running the file, `eval` gives `name` in bash's own messages.
        store::write(&home.path().join(".script"), script)?;
        let command = ["bash", "-euo", "pipefail", "-c", r#"eval "$(<~/.script)""#, name].map(str::to_owned).to_vec();
        Ok(Self { job: Job { command, dir: dir.to_owned(), env, timeout: SCRIPT_TIMEOUT, confinement: None }, home })
    }

    /// Takes out of `$LAB_DIR` the checks, tests and hints, and the folders of the steps after `step`.
    pub fn withhold_other_work(&self, lab: &Lab, step: &Step) -> Result<()> {
        let later = lab.steps[step.number..].iter().map(|later| later.own(""));
        for name in [LAB_FILE, "tests.yaml", "checks", "text"].map(str::to_owned).into_iter().chain(later) {
            let path = self.home.path().join("lab").join(name);
            if path.is_file() {
                std::fs::remove_file(&path).context(format!("remove {}", path.display()))?;
            }
            store::remove_dir(&path)?;
        }
        Ok(())
    }
}
