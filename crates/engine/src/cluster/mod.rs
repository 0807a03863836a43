//! A cluster that labrun made: its folder, its users, and starting and stopping it.

mod api;
mod blank_store;
mod flags;
mod hpa_nudge;
mod identity;
pub mod kind;
mod local;
pub mod pins;
mod programs;
mod room;
mod stall_monitor;
mod supervisor;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use crate::record::User;
pub use api::{Address, Api, Refusal, Reply, escape, wait_until};
pub use identity::Endpoint;
pub use local::free_port;
pub use programs::on_path;
pub use room::{ensure_room, free_space};
pub use stall_monitor::StallMonitor;
pub use supervisor::{Program, Running, Services, supervise};

use crate::error::{Context, Error, Result};
use crate::lab::{Lab, Need};
use crate::store;
use identity::Tokens;
use pins::Bundle;

const RECORD: &str = "cluster.json";
const ENDPOINT: &str = "endpoint.json";
const TOKENS: &str = "tokens.csv";
const AUDIT_POLICY: &str = "audit-policy.yaml";
const AUDIT_LOG: &str = "audit/audit.log";

/// The programs on every learner's PATH.
pub const TOOLS: [&Bundle; 2] = [&pins::KUBECTL, &pins::JQ];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// Real etcd, API server and controllers as your own processes
    Local,
    /// A kind cluster in Docker, whose Pods really run
    Kind,
}

impl Backend {
    /// The back end that was asked for, or else the one that suits this machine and a lab with these needs.
    pub fn choose(asked: Option<Self>, needs: &[Need]) -> Result<Self> {
        Self::choose_given(asked, needs, Self::Local.bundles().iter().all(|bundle| bundle.can_be_had()))
    }

    fn choose_given(asked: Option<Self>, needs: &[Need], has_local_programs: bool) -> Result<Self> {
        match (asked, needs.contains(&Need::Pods)) {
            (Some(Self::Local), true) => {
                Err(Error::usage("this lab needs Pods that really run, which the local back end cannot give")
                    .with_help("leave out --backend, and the lab runs on kind"))
            }
            (Some(asked), _) => Ok(asked),
            (None, false) if has_local_programs => Ok(Self::Local),
            (None, _) => Ok(Self::Kind),
        }
    }

    /// The programs that make a cluster of this kind.
    pub fn bundles(self) -> &'static [&'static Bundle] {
        match self {
            Self::Local => &[&pins::SERVERS, &pins::ETCD],
            Self::Kind => &[&pins::KIND],
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub backend: Backend,
    pub needs: Vec<Need>,
    /// The images to copy into a kind node.
    #[serde(default)]
    pub images: Vec<String>,
    /// The namespace that kubectl uses when none is given.
    pub namespace: String,
    /// A lasting cluster outlives the command that started it and keeps its data through a crash.
    pub lasting: bool,
    /// A lean cluster lacks the APIs and controllers for workloads, and so costs less to boot and to talk to.
    #[serde(default)]
    pub lean: bool,
}

impl Plan {
    pub fn new(backend: Backend, lab: &Lab, lasting: bool) -> Self {
        Self {
            backend,
            needs: lab.needs.clone(),
            images: lab.images.clone(),
            namespace: lab.namespace.clone(),
            lasting,
            lean: false,
        }
    }

    /// A local cluster for no lab in particular.
    pub fn bare() -> Self {
        let (needs, images, namespace) = (Vec::new(), Vec::new(), "default".to_owned());
        Self { backend: Backend::Local, needs, images, namespace, lasting: false, lean: false }
    }

    /// As much of a cluster as replaying `lab` takes.
    pub fn for_replay(backend: Backend, lab: &Lab) -> Self {
        Self { lean: !lab.workloads && lab.needs.is_empty(), ..Self::new(backend, lab, false) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    plan: Plan,
    tokens: Tokens,
}

#[derive(Clone, Debug)]
pub struct Cluster {
    dir: PathBuf,
    record: Record,
}

/// A running cluster for one grading or one test.
pub struct TemporaryCluster {
    // Fields are dropped in order, and the processes must end before their folder goes.
    _running: Running,
    pub cluster: Cluster,
    _dir: Scratch,
}

/// A throwaway's folder. It holds the only record of a kind node, so it stays for `clean` if the node cannot be removed.
struct Scratch(tempfile::TempDir);

impl Drop for Scratch {
    fn drop(&mut self) {
        let is_gone = kind::remove_now(self.0.path());
        self.0.disable_cleanup(!is_gone);
    }
}

impl Cluster {
    /// Prepares a cluster in `dir`, without starting it.
    pub fn create(dir: &Path, plan: Plan) -> Result<Self> {
        store::private_dir(dir)?;
        let mut tokens = Tokens::default();
        tokens.add(&User::all(&plan.needs))?;
        let cluster = Self { dir: dir.to_owned(), record: Record { plan, tokens } };
        cluster.write_initial_files()?;
        store::save(&dir.join(RECORD), &cluster.record)?;
        Ok(cluster)
    }

    fn write_initial_files(&self) -> Result<()> {
        store::write(&self.dir.join(TOKENS), self.record.tokens.csv())?;
        store::write(&self.dir.join(AUDIT_LOG), "")
    }

    fn write_audit_policy(&self) -> Result<()> {
        store::write(&self.dir.join(AUDIT_POLICY), include_str!("audit-policy.yaml"))
    }

    /// Starts a cluster that lasts until the [`TemporaryCluster`] is dropped.
    pub async fn temporary(plan: Plan) -> Result<TemporaryCluster> {
        let dir = Scratch(store::scratch_dir()?);
        let cluster = Self::create(dir.0.path(), plan)?;
        Ok(TemporaryCluster { _running: cluster.start().await?, cluster, _dir: dir })
    }

    pub fn open(dir: &Path) -> Result<Option<Self>> {
        Ok(store::load(&dir.join(RECORD))?.map(|record| Self { dir: dir.to_owned(), record }))
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn plan(&self) -> &Plan {
        &self.record.plan
    }

    pub fn audit_log(&self) -> PathBuf {
        self.dir.join(AUDIT_LOG)
    }

    pub fn endpoint(&self) -> Result<Endpoint> {
        store::load(&self.dir.join(ENDPOINT))?.ok_or_else(|| Error::environment("the cluster has never started"))
    }

    pub fn kubeconfig(&self, user: User) -> PathBuf {
        self.dir.join(format!("{}.kubeconfig", user.role()))
    }

    /// Records where the API server listens, and gives each user a kubeconfig for it.
    fn publish(&self, endpoint: &Endpoint) -> Result<()> {
        for user in User::all(&self.plan().needs) {
            let config = endpoint.kubeconfig(self.record.tokens.of(user)?, &self.plan().namespace);
            store::write(&self.kubeconfig(user), format!("{config:#}\n"))?;
        }
        store::save(&self.dir.join(ENDPOINT), endpoint)
    }

    pub async fn api(&self, user: User) -> Result<Api> {
        Api::connect(self.endpoint()?.kubeconfig(self.record.tokens.of(user)?, &self.plan().namespace)).await
    }

    /// The variables that point kubectl at this cluster as `user`, and keep it out of `~/.kube`.
    pub fn kubectl_env(&self, user: User) -> Result<BTreeMap<String, String>> {
        Ok(BTreeMap::from([
            ("KUBECONFIG".to_owned(), path_string(&self.kubeconfig(user))?),
            ("KUBECACHEDIR".to_owned(), path_string(&self.dir.join("kubectl-cache"))?),
        ]))
    }

    /// Stops the cluster and makes it as it was before its first start. If this is cut short, it can be run again.
    pub async fn wipe(&self) -> Result<()> {
        self.stop().await?;
        kind::remove(self).await?;
        let what = format!("empty {}", self.dir.display());
        for entry in std::fs::read_dir(&self.dir).context(&what)?.flatten().filter(|entry| entry.file_name() != RECORD)
        {
            let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_dir { store::remove_dir(&entry.path()) } else { std::fs::remove_file(entry.path()).context(&what) }?;
        }
        self.write_initial_files()
    }

    /// Wipes the cluster, and gives it another plan for its next start.
    pub async fn renew(&mut self, plan: Plan) -> Result<()> {
        self.wipe().await?;
        self.record.tokens.add(&User::all(&plan.needs))?;
        self.record.plan = plan;
        self.write_initial_files()?;
        store::save(&self.dir.join(RECORD), &self.record)
    }

    /// Stops the cluster and removes all that it stored.
    pub async fn delete(&self) -> Result<()> {
        self.stop().await?;
        kind::remove(self).await?;
        store::remove_dir(&self.dir)
    }
}

/// A path as the value of a variable or a flag.
pub fn path_string(path: &Path) -> Result<String> {
    std::str::from_utf8(path.as_os_str().as_encoded_bytes())
        .map(str::to_owned)
        .context(format!("use the path {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::Backend::{Kind, Local};
    use super::*;

    #[test]
    fn kind_is_chosen_for_pods_and_where_the_local_programs_do_not_exist() {
        let choice = |asked, needs, has_local_programs| Backend::choose_given(asked, needs, has_local_programs).ok();
        assert_eq!(choice(None, &[], true), Some(Local));
        assert_eq!(choice(None, &[], false), Some(Kind));
        assert_eq!(choice(None, &[Need::Pods], true), Some(Kind));
        assert_eq!(choice(Some(Kind), &[], true), Some(Kind));
        assert_eq!(choice(Some(Local), &[Need::Pods], true), None);
    }
}
