//! Running a learner's script on a copy of the workspace, with inputs that the lab chooses.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use futures::{StreamExt, TryStreamExt, stream};
use http::Method;
use serde_json::{Value, json};

use super::fixtures::Fixtures;
use super::lab_script::KUBECTL_SETTINGS;
use super::relocate::Layout;
use super::{Fact, LabCluster, Missing, Workspace};
use crate::cluster::{Address, User, path_string, wait_until};
use crate::error::{Context, Error, Result};
use crate::lab::Step;
use crate::lab::format::{Case, RunSource};
use crate::process::{Confinement, Job, Limit};
use crate::store::write_files;
use crate::{addon, store, text};

const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const CASES_AT_ONCE: usize = 2;
/// How often a case is run, where something other than the script may be why it failed.
const TRIES: usize = 3;
/// Of the core group. Secrets could hold a stronger token, and its proxies and `exec` are reached with a mere GET.
const READABLE: &str = "configmaps endpoints events limitranges namespaces nodes persistentvolumeclaims persistentvolumes pods pods/log \
    podtemplates replicationcontrollers resourcequotas serviceaccounts services */scale */status";

pub(super) async fn gather(
    lab_cluster: &LabCluster<'_>,
    workspace: &Workspace,
    step: &Step,
    source: &RunSource,
    script: &str,
) -> Result<Fact> {
    let namespace =
        Address { api_version: "v1", kind: "Namespace", namespace: None, name: Some(&lab_cluster.lab.namespace) };
    if source.objects.is_some()
        && !lab_cluster.api.get(namespace).await?.is_ok_and(|found| found["status"]["phase"] == "Active")
    {
        return Ok(Fact::Missing(Missing::new(format!(
            "The script cannot be tried until the namespace {} exists.",
            lab_cluster.lab.namespace
        ))));
    }
    let fixtures = Fixtures::begin(lab_cluster).await?;
    if let Some(path) = &source.objects {
        fixtures.add_file(lab_cluster.lab, path).await?;
    }
    let_reader_read(lab_cluster, &fixtures).await?;

    let shared = lab_cluster.cluster.host.scratch_dir()?;
    let own_files: Vec<&str> = lab_cluster.lab.steps.iter().flat_map(Step::paths).collect();
    let trial = Trial {
        lab_cluster,
        workspace,
        source,
        script,
        own_files: &own_files,
        texts: workspace.texts(own_files.iter().copied()),
        shared: shared.path(),
    };
    // Once a case has hit a limit the verdict is settled, and each further one would take as long.
    let stopped = Cell::new(false);
    let attempt = async |(index, case)| {
        if stopped.get() {
            return Ok(None);
        }
        let outcome = trial.run(case).await?;
        stopped.set(stopped.get() || outcome["limit"] != "");
        Ok(Some((index, outcome)))
    };
    let cases = stream::iter(source.cases.iter().enumerate());
    let outcomes: Result<Vec<_>> = cases.map(attempt).buffer_unordered(CASES_AT_ONCE).try_collect().await;

    lab_cluster.ensure_working().await?;
    if lab_cluster.replayed && step.number == lab_cluster.lab.steps.len() {
        fixtures.abandon();
    }
    fixtures.remove().await?;
    let outcomes = Vec::from_iter(BTreeMap::from_iter(outcomes?.into_iter().flatten()).into_values());
    let timed_out = Limit::Time(Duration::from_secs(source.timeout)).to_string();
    if lab_cluster.cluster.host.config.in_pod && outcomes.iter().any(|outcome| outcome["limit"] == timed_out) {
        ensure_fair_share().await?;
    }
    Ok(Value::from(outcomes).into())
}

/// For when no script is running. A time limit is for a script that can have half a core.
async fn ensure_fair_share() -> Result<()> {
    let share = tokio::task::spawn_blocking(crate::machine::share_of_a_core).await.context("time the machine")?;
    if share < 0.5 {
        let why = format!("the script ran out of time, but this seat gets only {:.0}% of a core", 100.0 * share);
        return Err(Error::environment(why).with_help("try again when its node is quieter"));
    }
    Ok(())
}

/// RBAC cannot say "every group but the core one", so the role lists the groups that there are now.
async fn let_reader_read(lab_cluster: &LabCluster<'_>, fixtures: &Fixtures) -> Result<()> {
    let what = "give the script its read-only access";
    let listed = lab_cluster.api.get_path("/apis").await?.context(what)?;
    let groups: Vec<&Value> = listed["groups"].as_array().into_iter().flatten().map(|group| &group["name"]).collect();
    let (name, rbac, verbs) = (User::Reader.name(), "rbac.authorization.k8s.io", ["get", "list", "watch"]);
    let proof = format!("/labrun-{}", crate::random::hex(4)?);
    let rules = json!([
        { "apiGroups": [""], "resources": READABLE.split_whitespace().collect::<Vec<_>>(), "verbs": verbs },
        { "apiGroups": groups, "resources": ["*"], "verbs": verbs },
        { "nonResourceURLs": [proof], "verbs": ["get"] },
    ]);
    let role = json!({ "apiVersion": format!("{rbac}/v1"), "kind": "ClusterRole", "metadata": { "name": name }, "rules": rules });
    let binding = json!({
        "apiVersion": format!("{rbac}/v1"), "kind": "ClusterRoleBinding", "metadata": { "name": name },
        "roleRef": { "apiGroup": rbac, "kind": "ClusterRole", "name": name },
        "subjects": [{ "apiGroup": rbac, "kind": "User", "name": name }],
    });
    fixtures.add(&[role, binding], &lab_cluster.lab.namespace).await?.context(what)?;
    // The authorizer learns of a role a moment after it is stored. A path that only this version allows shows when.
    let review = json!({ "spec": { "user": name, "nonResourceAttributes": { "path": proof, "verb": "get" } } });
    wait_until(what, || async {
        let answer = lab_cluster.api.request(
            Method::POST,
            "/apis/authorization.k8s.io/v1/subjectaccessreviews",
            Some(("application/json", &review)),
        );
        Ok(answer.await?.context(what)?["status"]["allowed"] == true)
    })
    .await
}

struct Trial<'a> {
    lab_cluster: &'a LabCluster<'a>,
    workspace: &'a Workspace,
    source: &'a RunSource,
    script: &'a str,
    own_files: &'a [&'a str],
    texts: BTreeMap<String, String>,
    /// Holds kubectl's cache, which spares each later case a round of discovery.
    shared: &'a Path,
}

/// What may have spoilt one run of a script.
enum Disturbance {
    None,
    Killed,
    Stall,
}

impl Trial<'_> {
    /// A script that is killed every time has done that itself.
    async fn run(&self, case: &Case) -> Result<Value> {
        for _ in 1..TRIES {
            if let (outcome, Disturbance::None) = self.run_once(case).await? {
                return Ok(outcome);
            }
        }
        match self.run_once(case).await? {
            (outcome, Disturbance::Stall) if outcome["limit"] != "" => {
                Err(Error::environment("the script was stopped, but the API server stalled each time that it ran"))
            }
            (outcome, _) => Ok(outcome),
        }
    }

    async fn run_once(&self, case: &Case) -> Result<(Value, Disturbance)> {
        let lab = self.lab_cluster.lab;
        let host = &self.lab_cluster.cluster.host;
        let root = host.scratch_dir()?;
        let (home, tmp, kubeconfig) =
            (root.path().join("home"), root.path().join("tmp"), root.path().join("kubeconfig"));
        let copy = home.join(&lab.id);
        store::private_dir(&tmp)?;
        std::fs::copy(self.lab_cluster.cluster.kubeconfig(User::Reader), &kubeconfig)
            .context("give the script its kubeconfig")?;

        let (copy_path, tmp_path) = (path_string(&copy)?, path_string(&tmp)?);
        let folder_name = self.workspace.root().file_name().and_then(|name| name.to_str()).unwrap_or(&lab.id);
        let layout = Layout {
            workspace: &copy_path,
            tmp: &tmp_path,
            files: self.own_files,
            folder_names: &[&lab.id, folder_name],
        };
        let is_script =
            |path: &str, text: &str| path == self.source.script || path.ends_with(".sh") || text.starts_with("#!");
        write_files(&copy, lab.binaries_in("starter").filter(|(path, _)| !self.texts.contains_key(*path)))?;
        write_files(
            &copy,
            self.texts
                .iter()
                .map(|(path, text)| (path, if is_script(path, text) { layout.relocate(text) } else { text.clone() })),
        )?;
        write_files(&copy, self.source.input.iter().map(|path| (path, &case.input)))?;
        let before = snapshot(&copy);

        let fixed = [
            ("HOME", path_string(&home)?),
            ("TMPDIR", tmp_path),
            ("KUBECONFIG", path_string(&kubeconfig)?),
            ("KUBECACHEDIR", path_string(self.shared)?),
            ("PATH", addon::search_path(host, &lab.needs, Some(SYSTEM_PATH.into()))?),
            ("LANG", "C.UTF-8".to_owned()),
            ("USER", "learner".to_owned()),
            ("TERM", "dumb".to_owned()),
        ];
        let env = fixed.into_iter().chain(KUBECTL_SETTINGS.map(|(name, value)| (name, value.to_owned())));
        let confinement = Confinement {
            read: addon::tools(&lab.needs).flat_map(|bundle| bundle.readable(host)).collect(),
            write: vec![root.path().to_owned(), self.shared.to_owned()],
            // labrun's own program holds the built-in labs' solutions.
            hide: self
                .lab_cluster
                .secrets
                .iter()
                .chain([&host.config.labrun, &host.config.home_dir])
                .map(|path| path.as_os_str().to_owned())
                .collect(),
            port: self.lab_cluster.cluster.endpoint()?.port,
        };
        let command = interpreter(self.script)
            .into_iter()
            .chain([format!("./{}", self.source.script)])
            .chain(case.args.iter().cloned());
        let job = Job {
            command: command.collect(),
            dir: copy.clone(),
            env: env.map(|(name, value)| (name.to_owned(), value)).collect(),
            timeout: Duration::from_secs(self.source.timeout),
            confinement: Some(confinement),
        };
        let (outcome, stalled) = self.lab_cluster.run_job(&job).await?;
        let disturbance = match outcome.limit {
            None | Some(Limit::Time(_)) if !stalled.is_zero() => Disturbance::Stall,
            Some(Limit::Time(_)) => ensure_responsive(job, &host.config.labrun).await.map(|()| Disturbance::None)?,
            _ if outcome.was_killed() || reports_a_kill(&outcome.stderr) => Disturbance::Killed,
            _ => Disturbance::None,
        };

        let after = snapshot(&copy);
        let mut changed: Vec<&String> =
            before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).collect();
        changed.sort();
        changed.dedup();
        let clean = |output: &str| text::strip_escapes(output).replace("\r\n", "\n").replace(&copy_path, ".");
        let described = json!({
            "input": case.input,
            "args": case.args,
            "expect": case.expect,
            "code": outcome.code,
            "stdout": clean(&outcome.stdout),
            "stderr": clean(&outcome.stderr),
            "changed": changed,
            "limit": outcome.limit.map(|limit| limit.to_string()).unwrap_or_default(),
        });
        Ok((described, disturbance))
    }
}

/// Whether the shell has said that one of the script's commands was killed.
fn reports_a_kill(stderr: &str) -> bool {
    stderr.split_whitespace().any(|word| word == "Killed" || word == "Terminated")
}

/// Fails if the machine is so slow that an honest script, with ten calls to kubectl, would also run out of time.
async fn ensure_responsive(job: Job, labrun: &Path) -> Result<()> {
    let timeout = (job.timeout / 10).max(Duration::from_secs(2));
    let command = ["kubectl", "get", "--raw", "/version"].map(str::to_owned).to_vec();
    let probe = Job { command, dir: "/".into(), timeout, ..job };
    if matches!(probe.run(labrun).await?.limit, Some(Limit::Time(_))) {
        let message =
            format!("the script ran out of time, but so busy is this machine that one kubectl took over {timeout:.1?}");
        return Err(Error::environment(message).with_help("try again when it is quieter, or with fewer --jobs"));
    }
    Ok(())
}

/// The command that the script's `#!` line asks for, looked up by name since its path may be another machine's.
/// Through `env`, a missing interpreter is the script's exit code 127 and not labrun's failure.
fn interpreter(script: &str) -> Vec<String> {
    let line = script.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let name = |word: &str| word.rsplit('/').next().unwrap_or(word).to_owned();
    let mut words = line.split_whitespace().skip_while(|word| name(word) == "env" || *word == "-S");
    // Where /bin/sh is bash, as on macOS and Fedora, a script for it can use bash's features and be right.
    let program = words.next().map(name).filter(|program| program != "sh").unwrap_or_else(|| "bash".to_owned());
    ["env".to_owned(), "--".to_owned(), program].into_iter().chain(words.map(str::to_owned)).collect()
}

/// Every entry below `folder`, with the size and time of each file.
fn snapshot(folder: &Path) -> BTreeMap<String, Option<(u64, SystemTime)>> {
    let describe = |entry: walkdir::DirEntry| {
        let state = entry
            .metadata()
            .ok()
            .filter(|found| !found.is_dir())
            .and_then(|found| Some((found.len(), found.modified().ok()?)));
        (entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().into_owned(), state)
    };
    walkdir::WalkDir::new(folder).min_depth(1).into_iter().flatten().map(describe).collect()
}
