//! A cluster as its folder shows it: its plan, its users, and whether it is running.
//!
//! The folder holds labrun's own tokens and keys. What the learner's shell needs is in another, which holds none of them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::api::Api;
use super::identity::{Endpoint, Tokens};
use super::mirror::Mirrors;
use super::plan::Plan;
use super::wait::wait_until;
use crate::error::{Context, Error, Fault, Result};
use crate::host::Host;
use crate::record::User;
use crate::store::{self, path_string};

const RECORD: &str = "cluster.json";
const ENDPOINT: &str = "endpoint.json";
pub(super) const TOKENS: &str = "tokens.csv";
pub(super) const AUDIT_POLICY: &str = "audit-policy.yaml";
pub(super) const AUDIT_LOG: &str = "audit/audit.log";
pub(super) const LOCK: &str = "running.lock";
pub(super) const PID: &str = "supervisor.pid";
pub(super) const READY: &str = "ready";
/// Why the supervisor last ended by itself.
pub(super) const FAILURE: &str = "failure.txt";
/// Where the first release kept the learner's kubeconfig. A shell that it opened may still point there.
const OLD_KUBECONFIG: &str = "learner.kubeconfig";

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    plan: Plan,
    tokens: Tokens,
}

#[derive(Clone)]
pub struct Cluster {
    pub host: Host,
    pub(super) dir: PathBuf,
    record: Record,
    mirrors: Mirrors,
}

impl Cluster {
    fn new(host: &Host, dir: &Path, record: Record) -> Self {
        Self { host: host.clone(), dir: dir.to_owned(), record, mirrors: Mirrors::default() }
    }

    /// Prepares a cluster in `dir`, without starting it.
    pub fn create(host: &Host, dir: &Path, plan: Plan) -> Result<Self> {
        store::private_dir(dir)?;
        let record = Record { plan: plan.clone(), tokens: Tokens::default() };
        let mut cluster = Self::new(host, dir, record);
        cluster.initialize(plan)?;
        Ok(cluster)
    }

    /// Writes what a first start needs.
    pub(super) fn initialize(&mut self, plan: Plan) -> Result<()> {
        self.record.tokens.add(&User::all(&plan.needs))?;
        self.record.plan = plan;
        store::write(&self.dir.join(TOKENS), self.record.tokens.csv())?;
        store::write(&self.dir.join(AUDIT_LOG), "")?;
        store::save(&self.dir.join(RECORD), &self.record)
    }

    /// Removes all that the cluster has stored, apart from its plan and its tokens.
    pub(super) fn empty(&self) -> Result<()> {
        let what = format!("empty {}", self.dir.display());
        let is_stored = |entry: &fs::DirEntry| entry.file_name() != RECORD && entry.file_name() != OLD_KUBECONFIG;
        for entry in fs::read_dir(&self.dir).context(&what)?.flatten().filter(is_stored) {
            let is_dir = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_dir { store::remove_dir(&entry.path()) } else { fs::remove_file(entry.path()).context(&what) }?;
        }
        store::remove_dir(&self.kubectl_cache(User::Learner))
    }

    pub(super) fn write_audit_policy(&self) -> Result<()> {
        store::write(&self.dir.join(AUDIT_POLICY), include_str!("audit-policy.yaml"))
    }

    pub fn open(host: &Host, dir: &Path) -> Result<Option<Self>> {
        Ok(store::load(&dir.join(RECORD))?.map(|record| Self::new(host, dir, record)))
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The folder for what the learner's tools read. No person works in a temporary cluster, so there it is inside.
    pub fn learner_dir(&self) -> PathBuf {
        if self.plan().lasting { self.dir.with_file_name("learner") } else { self.dir.join("learner") }
    }

    pub fn plan(&self) -> &Plan {
        &self.record.plan
    }

    /// What must never leave this machine.
    pub fn tokens(&self) -> Vec<String> {
        self.record.tokens.all()
    }

    /// Tells this cluster from every other, also after it is renewed, and gives nothing away.
    pub fn fingerprint(&self) -> Result<String> {
        Ok(crate::lab::digest(["fingerprint", self.record.tokens.of(User::Learner)?]))
    }

    pub fn audit_log(&self) -> PathBuf {
        self.dir.join(AUDIT_LOG)
    }

    pub fn endpoint(&self) -> Result<Endpoint> {
        store::load(&self.dir.join(ENDPOINT))?.ok_or_else(|| Error::environment("the cluster has never started"))
    }

    pub fn kubeconfig(&self, user: User) -> PathBuf {
        match user {
            User::Learner => self.learner_dir().join("kubeconfig"),
            _ => self.dir.join(format!("{}.kubeconfig", user.role())),
        }
    }

    fn kubectl_cache(&self, user: User) -> PathBuf {
        self.kubeconfig(user).with_file_name("kubectl-cache")
    }

    fn write_kubeconfig(&self, path: &Path, user: User, endpoint: &Endpoint) -> Result<()> {
        let config = endpoint.kubeconfig(self.record.tokens.of(user)?, &self.plan().namespace);
        store::write(path, format!("{config:#}\n"))
    }

    /// Records where the API server listens, and gives each user a kubeconfig for it.
    pub(super) fn publish(&self, endpoint: &Endpoint) -> Result<()> {
        store::private_dir(&self.learner_dir())?;
        for user in User::all(&self.plan().needs) {
            self.write_kubeconfig(&self.kubeconfig(user), user, endpoint)?;
        }
        if self.dir.join(OLD_KUBECONFIG).exists() {
            self.write_kubeconfig(&self.dir.join(OLD_KUBECONFIG), User::Learner, endpoint)?;
        }
        store::save(&self.dir.join(ENDPOINT), endpoint)
    }

    pub async fn api(&self, user: User) -> Result<Api> {
        let kubeconfig = self.endpoint()?.kubeconfig(self.record.tokens.of(user)?, &self.plan().namespace);
        Api::connect(kubeconfig, self.mirrors.clone()).await
    }

    /// The variables that point kubectl at this cluster as `user`, and keep it out of `~/.kube`.
    pub fn kubectl_env(&self, user: User) -> Result<BTreeMap<String, String>> {
        // The first release may have started the cluster, which may still be running.
        if !self.kubeconfig(User::Learner).exists() && self.dir.join(OLD_KUBECONFIG).exists() {
            store::private_dir(&self.learner_dir())?;
            let old = fs::read(self.dir.join(OLD_KUBECONFIG)).context("read the learner's kubeconfig")?;
            store::replace(&self.kubeconfig(User::Learner), old)?;
        }
        Ok(BTreeMap::from([
            ("KUBECONFIG".to_owned(), path_string(&self.kubeconfig(user))?),
            ("KUBECACHEDIR".to_owned(), path_string(&self.kubectl_cache(user))?),
        ]))
    }

    pub(super) fn has_processes(&self) -> Result<bool> {
        let Ok(file) = File::open(self.dir.join(LOCK)) else { return Ok(false) };
        // A shared lock, so that two commands that ask at once do not take each other for the cluster.
        match file.try_lock_shared() {
            Ok(()) => Ok(false),
            Err(fs::TryLockError::WouldBlock) => Ok(true),
            Err(fs::TryLockError::Error(error)) => Err(error).context("tell whether the cluster is running"),
        }
    }

    pub fn is_running(&self) -> bool {
        self.dir.join(READY).exists() && self.has_processes().unwrap_or(false)
    }

    /// Waits until the cluster has stopped, and gives that as an error.
    pub async fn stopping(&self) -> Error {
        while self.is_running() {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        // A script that has noticed too gets a moment to tidy up.
        tokio::time::sleep(Duration::from_secs(1)).await;
        let why = self.failure().map(|why| format!(": {why}")).unwrap_or_default();
        Error::environment(format!("the cluster stopped{why}"))
    }

    /// Why the cluster stopped, if it was not asked to.
    pub fn failure(&self) -> Option<String> {
        fs::read_to_string(self.dir.join(FAILURE)).ok().filter(|text| !text.is_empty())
    }

    /// Replaces a failure of the environment with its cause, if that is the cluster's stopping.
    pub async fn explain<T>(&self, outcome: Result<T>) -> Result<T> {
        match outcome {
            Err(error) if error.fault == Fault::Environment && !self.is_running() => {
                // The supervisor records why once it has ended everything else.
                let _ = wait_until("stop", || async { Ok(!self.has_processes()?) }).await;
                Err(self.failure().map_or(error, |why| Error::environment(format!("the cluster stopped: {why}"))))
            }
            outcome => outcome,
        }
    }
}
