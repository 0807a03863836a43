//! The attempt's Git repository: a bare one that Argo CD reads, and a clone to commit in.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{NAMESPACE, USER, home};
use crate::cluster::{Cluster, path_string, pins};
use crate::error::{Context, Error, Result};
use crate::host::Host;
use crate::process::Job;
use crate::store;

/// What Applications call the repository. It is the same in every attempt, so that one handed in works anywhere.
pub(super) const URL: &str = "file:///lab.git";

/// The clone's own settings win over the user's, whose signing keys and hooks have no place here.
const CREATE: &str = r#"
git init --quiet --bare origin.git
git -C origin.git symbolic-ref HEAD refs/heads/main
git -C origin.git config core.hooksPath hooks
git -C origin.git config receive.autogc false
git -C origin.git config core.logAllRefUpdates true
git clone --quiet origin.git repo
cd repo
git symbolic-ref HEAD refs/heads/main
git config user.name Learner
git config user.email learner@lab.invalid
git config commit.gpgSign false
git config core.hooksPath .git/hooks
git config maintenance.auto false
git commit --quiet --allow-empty --message 'Start the repository'
git push --quiet --set-upstream origin main
"#;

pub(super) struct Repository {
    home: PathBuf,
    pub origin: PathBuf,
    pub clone: PathBuf,
}

/// What Argo CD's repository server needs in order to read the repository.
pub(super) struct Access {
    pub env: BTreeMap<&'static str, PathBuf>,
    pub read: Vec<PathBuf>,
}

impl Repository {
    pub fn of(cluster: &Cluster) -> Self {
        let home = home(cluster).join("git");
        Self { origin: home.join("origin.git"), clone: home.join("repo"), home }
    }

    /// Makes the repository on the first start.
    pub async fn prepare(&self, cluster: &Cluster) -> Result<Access> {
        store::private_dir(&self.home)?;
        let found = self.shell(&cluster.host, "command -v git && git --exec-path").await.map_err(|_| {
            Error::environment("this lab needs git, which is not on the PATH; install it and start again")
        })?;
        let (git, helpers) = found.trim().split_once('\n').unwrap_or_default();
        // The hook is written last, so without it the repository is missing or half made.
        if !self.origin.join("hooks/post-receive").exists() {
            store::remove_dir(&self.origin)?;
            store::remove_dir(&self.clone)?;
            self.shell(&cluster.host, CREATE).await?;
        }

        // This does what a Git host's webhook does. Polling instead would write to the cluster while nothing changes.
        let kubectl = format!(
            "KUBECONFIG={} KUBECACHEDIR={} exec {}",
            quote(&cluster.kubeconfig(USER))?,
            quote(&self.home.join("kubectl-cache"))?,
            quote(&pins::KUBECTL.bin(&cluster.host).join("kubectl"))?
        );
        let refresh = "annotate applications.argoproj.io --all --overwrite argocd.argoproj.io/refresh=normal";
        write_script(
            &self.origin.join("hooks/post-receive"),
            &format!("{kubectl} -n {NAMESPACE} {refresh} >/dev/null"),
        )?;

        // Argo CD reads a `file://` repository through git-upload-pack. This one serves the lab's, whatever is asked for.
        let bin = self.home.join("bin");
        write_script(&bin.join("git"), &format!("exec {} \"$@\"", quote(Path::new(git))?))?;
        write_script(&bin.join("git-upload-pack"), &format!("exec git upload-pack {}", quote(&self.origin)?))?;
        let config = bin.join("gitconfig");
        store::write(&config, include_str!("gitconfig"))?;

        // Git keeps its helpers in PREFIX/libexec/git-core or PREFIX/lib/git-core, and may load libraries from PREFIX.
        let prefix = Path::new(helpers).ancestors().nth(2).unwrap_or(Path::new(helpers));
        let installed = ["bin", "lib", "libexec", "share"].map(|part| prefix.join(part));
        Ok(Access {
            read: [bin.clone(), self.origin.clone(), git.into()].into_iter().chain(installed).collect(),
            env: BTreeMap::from([
                ("PATH", bin),
                ("GIT_CONFIG_GLOBAL", config),
                ("GIT_CONFIG_NOSYSTEM", "1".into()),
                ("GIT_ATTR_NOSYSTEM", "1".into()),
            ]),
        })
    }

    /// Runs a script with the user's git but none of the user's settings, and gives what it printed.
    async fn shell(&self, host: &Host, script: &str) -> Result<String> {
        let env = [
            ("PATH", host.config.path.as_deref().unwrap_or_default().to_string_lossy().into_owned()),
            ("GIT_CONFIG_NOSYSTEM", "1".to_owned()),
        ];
        let job = Job {
            command: ["/bin/sh", "-ec", script].map(str::to_owned).into(),
            dir: self.home.clone(),
            env: env.map(|(name, value)| (name.to_owned(), value)).into(),
            timeout: Duration::from_secs(60),
            confinement: None,
        };
        let outcome = job.run(&host.config.labrun).await?;
        if !outcome.succeeded() {
            return Err(Error::environment(format!("cannot make the lab's repository: git {}", outcome.summary())));
        }
        Ok(outcome.stdout)
    }
}

fn quote(path: &Path) -> Result<String> {
    Ok(shlex::try_quote(&path_string(path)?).context(format!("use the path {}", path.display()))?.into_owned())
}

fn write_script(path: &Path, command: &str) -> Result<()> {
    store::write(path, format!("#!/bin/sh\n{command}\n"))?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o700)).context(format!("write {}", path.display()))
}
