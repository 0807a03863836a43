//! The `kind` back end: one node in a container, with the same users and the same history as `local`.
//!
//! The container is the engine's child and not the supervisor's, so a record of it is saved before it is made.
//! Whoever next stops the cluster finishes what a killed supervisor left.

mod config;
mod container_engine;
mod images;

use std::path::Path;
use std::time::{Duration, Instant};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::api::Api;
use super::directory::Cluster;
use super::identity::Endpoint;
use super::pins;
use super::plan::Plan;
use super::services::Services;
use super::tunnel;
use super::wait::wait_until;
use crate::config::Config;
use crate::error::{Context, Error, Result};
use crate::host::Host;
use crate::record::User;
use crate::store::{self, path_string};
use container_engine::{ContainerEngine, output};

const IMAGE_SETTING: &str = Config::KIND_IMAGE_VARIABLE;
const RECORD: &str = "node.json";
const CONFIG: &str = "kind.json";
/// kind would otherwise write to the user's own kubeconfig.
const KUBECONFIG: &str = "kind.kubeconfig";
const NAME_PREFIX: &str = "labrun-";
const NODE_SUFFIX: &str = "-control-plane";
pub(super) const START_TIMEOUT: Duration = Duration::from_secs(600);
/// What kind says of a node that has not booted within its fixed 30 s, as happens on a busy machine.
const SLOW_BOOT: &str = "could not find a log line";
const BOOT_TRIES: usize = 3;
/// How long the engine may go on making a container after the command that asked for it was killed.
const LATE_CONTAINER: Duration = Duration::from_secs(6);

/// Whether this is the name of the node of some cluster that labrun made with kind.
pub fn is_node_name(name: &str) -> bool {
    name.starts_with(NAME_PREFIX) && name.ends_with(NODE_SUFFIX)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Unfinished,
    Running,
    Stopped,
}

#[derive(Debug, Serialize, Deserialize)]
struct Node {
    engine: ContainerEngine,
    /// kind's name for the cluster. It is random, so it is never that of a cluster of the user's.
    cluster: String,
    state: State,
}

impl Node {
    fn of(cluster: &Cluster) -> Result<Option<Self>> {
        store::load(&cluster.dir.join(RECORD))
    }

    fn enter(&mut self, state: State, cluster: &Cluster) -> Result<()> {
        self.state = state;
        store::save(&cluster.dir.join(RECORD), self)
    }

    fn container(&self) -> String {
        format!("{}{NODE_SUFFIX}", self.cluster)
    }

    async fn exists(&self) -> Result<bool> {
        Ok(self.engine.containers(&self.container()).await?.contains(&self.container()))
    }

    async fn kind(&self, cluster: &Cluster, arguments: &[&str]) -> Result<String> {
        let command =
            duct::cmd(pins::KIND.bin(&cluster.host).join("kind"), [arguments, &["--name", &self.cluster]].concat());
        let command =
            command.dir(&cluster.dir).env(Config::KIND_PROVIDER_VARIABLE, &self.engine.0).env("KUBECONFIG", KUBECONFIG);
        output(&format!("kind {}", arguments[..2].join(" ")), &command, START_TIMEOUT).await
    }

    /// Passes on a failure to stop or remove the node, unless the node is gone anyway.
    async fn unless_gone<T>(&self, cluster: &Cluster, ended: Result<T>) -> Result<()> {
        let Err(error) = ended else { return Ok(()) };
        self.engine.probe(&cluster.host).await?;
        if self.exists().await? { Err(error) } else { Ok(()) }
    }

    async fn remove(&self, cluster: &Cluster) -> Result<()> {
        self.unless_gone(cluster, self.engine.remove(&self.container()).await).await?;
        std::fs::remove_file(cluster.dir.join(RECORD)).context("forget the node")
    }
}

/// Whether the cluster in `dir` may still have a container.
pub fn has_node(dir: &Path) -> bool {
    dir.join(RECORD).exists()
}

fn node_image(host: &Host) -> &str {
    host.config.kind.node_image.as_deref().unwrap_or(pins::KIND_NODE_IMAGE)
}

/// Says which engine kind would use, if one answers.
pub async fn engine(host: &Host) -> Result<String> {
    let engine = ContainerEngine::find(host)?;
    engine.probe(host).await?;
    Ok(engine.0)
}

/// Makes sure that there is an engine, and that it holds the node's image and `images`.
pub async fn pull(host: &Host, images: &[String]) -> Result<()> {
    let engine = ContainerEngine(engine(host).await?);
    let help = format!("check the engine's network, or name a node image that it holds in {IMAGE_SETTING}");
    engine.pull(host, node_image(host)).await.map_err(|error| error.with_help(help))?;
    for image in images {
        let help = format!("the lab's Pods run {image}: check the engine's network, or build or load that image");
        engine.pull(host, image).await.map_err(|error| error.with_help(help))?;
    }
    Ok(())
}

/// Does before a start all that can take long or need the user's help, which the supervisor could not show.
pub(super) async fn prepare(cluster: &Cluster) -> Result<()> {
    let Some(node) = Node::of(cluster)? else {
        if path_string(&cluster.dir)?.contains(':') {
            return Err(Error::environment(format!("kind cannot mount {}, which has a colon", cluster.dir.display()))
                .with_help("name folders without one in XDG_STATE_HOME and TMPDIR"));
        }
        return pull(&cluster.host, &cluster.plan().images).await;
    };
    node.engine.probe(&cluster.host).await?;
    if node.exists().await? {
        return Ok(());
    }
    Err(Error::environment(format!("{} no longer has this cluster's node, {}", node.engine.0, node.container()))
        .with_help("if it was removed, run `labrun stop --delete` and start again; your files are kept"))
}

/// What to try when a start fails although the engine answers.
pub(super) fn remedy(host: &Host) -> String {
    format!(
        "check that the engine has two cores, 2 GB of memory and 4 GB of disk free, and that {} is a kind node image ({IMAGE_SETTING} names another)",
        node_image(host)
    )
}

pub(super) async fn boot(cluster: &Cluster, services: &mut Services) -> Result<()> {
    let mut node = match Node::of(cluster)? {
        None => create(cluster).await?,
        Some(mut node) => {
            node.enter(State::Running, cluster)?;
            node.engine.run(&["start", &node.container()]).await?;
            node
        }
    };
    let (engine, container) = (node.engine.clone(), node.container());
    services.task("the node's container", async move { engine.wait(&container).await });

    let ready = async {
        let kubeconfig = node.kind(cluster, &["get", "kubeconfig"]).await?;
        let endpoint = endpoint(&kubeconfig).ok_or_else(|| Error::environment("kind's kubeconfig names no server"))?;
        cluster.publish(&endpoint)?;
        let api = cluster.api(User::Checker).await?;
        // Two waits, because a node that starts again must first bring up its kubelet and etcd.
        let _ = wait_until("listen", || async { Ok(api.get_path("/livez").await.is_ok()) }).await;
        wait_until("answer", || async { Ok(matches!(api.get_path("/readyz").await, Ok(Ok(_)))) }).await?;
        await_pods(&node, &api).await
    };
    services.alongside(ready).await?;
    node.enter(State::Running, cluster)
}

async fn create(cluster: &Cluster) -> Result<Node> {
    let Plan { needs, images, .. } = cluster.plan();
    let tunnel = tunnel::is_wanted(cluster.plan()).then(|| tunnel::configure(cluster, config::TUNNEL)).transpose()?;
    let config = config::render(&cluster.host.config.kind.cluster_yaml, needs, tunnel)?;
    store::write(&cluster.dir.join(CONFIG), format!("{config:#}\n"))?;
    let name = format!("{NAME_PREFIX}{}", crate::random::hex(5)?);
    let mut node = Node { engine: ContainerEngine::find(&cluster.host)?, cluster: name, state: State::Unfinished };
    let create =
        ["create", "cluster", "--config", CONFIG, "--kubeconfig", KUBECONFIG, "--image", node_image(&cluster.host)];
    for tries_left in (0..BOOT_TRIES).rev() {
        node.enter(State::Unfinished, cluster)?;
        let Err(error) = node.kind(cluster, &create).await else { break };
        if node.remove(cluster).await.is_err() || tries_left == 0 || !error.message.contains(SLOW_BOOT) {
            return Err(error);
        }
    }
    // kind asks the engine to bring the node back after a reboot, when nothing would supervise it. Not every engine can undo that.
    let _ = node.engine.run(&["update", "--restart=no", &node.container()]).await;
    node.engine.load(images, &node.container()).await?;
    Ok(node)
}

fn endpoint(kubeconfig: &str) -> Option<Endpoint> {
    let kubeconfig: Value = serde_saphyr::from_str(kubeconfig).ok()?;
    let cluster = &kubeconfig["clusters"][0]["cluster"];
    let authority = STANDARD.decode(cluster["certificate-authority-data"].as_str()?).ok()?;
    let port = cluster["server"].as_str()?.rsplit(':').next()?.parse().ok()?;
    Some(Endpoint { port, authority: String::from_utf8(authority).ok()? })
}

/// Waits until the node runs Pods. Its Ready condition outlives a stop, so the proof is a container of this boot.
async fn await_pods(node: &Node, api: &Api) -> Result<()> {
    let booted = node.engine.run(&["inspect", "--format", "{{json .State.StartedAt}}", &node.container()]).await?;
    let booted: Timestamp = booted.trim_matches('"').parse().context("tell when the node started")?;
    let runs_pods = || async {
        let pods = api.get_path("/api/v1/namespaces/kube-system/pods").await?.unwrap_or_default();
        Ok(pods["items"].as_array().into_iter().flatten().any(|pod| is_networked_since(pod, booted)))
    };
    match wait_until("run a Pod", runs_pods).await {
        // A learner may have removed the system's Pods, and must still get the cluster back.
        Err(_) if node.state == State::Running => Ok(()),
        waited => waited,
    }
}

/// The control plane's own Pods use the host's network, and run even on a node that can run no others.
fn is_networked_since(pod: &Value, booted: Timestamp) -> bool {
    let started = pod["status"]["containerStatuses"][0]["state"]["running"]["startedAt"].as_str();
    pod["spec"]["hostNetwork"] != true
        && started.and_then(|time| time.parse().ok()).is_some_and(|time: Timestamp| time > booted)
}

/// Stops the cluster's node, if it has one. A node that is unfinished or temporary is removed.
pub(super) async fn halt(cluster: &Cluster) -> Result<()> {
    let Some(mut node) = Node::of(cluster)?.filter(|node| node.state != State::Stopped) else { return Ok(()) };
    let started = Instant::now();
    while node.state == State::Unfinished
        && started.elapsed() < LATE_CONTAINER
        && matches!(node.exists().await, Ok(false))
    {
        tokio::time::sleep(Duration::from_millis(300)).await;
    }
    if node.state == State::Unfinished || !cluster.plan().lasting {
        return node.remove(cluster).await;
    }
    // etcd has written all that it acknowledged, so there is nothing to wait for.
    node.unless_gone(cluster, node.engine.run(&["stop", "-t", "1", &node.container()]).await).await?;
    node.enter(State::Stopped, cluster)
}

/// Removes the node of a cluster that has stopped, if it has one.
pub(super) async fn remove(cluster: &Cluster) -> Result<()> {
    let Some(node) = Node::of(cluster)? else { return Ok(()) };
    node.remove(cluster).await
}

/// For a destructor: removes a node that the supervisor of the cluster in `dir` left, and says whether there is none now.
pub(super) fn remove_now(dir: &Path) -> bool {
    store::load::<Node>(&dir.join(RECORD)).ok().flatten().is_none_or(|node| node.engine.remove_now(&node.container()))
}
