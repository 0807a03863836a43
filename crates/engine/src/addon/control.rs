//! The loop that a stand-in controller runs in, and its view of the cluster.
//!
//! A controller makes whole passes: it reads what is there, and writes only what differs from what should be.
//! So it needs no recovery after a restart, and an idle cluster's history does not grow.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::select_all;
use http::Method;
use kube::api::{ApiResource, GroupVersionKind};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::object::{is_deleting, name, namespace};
use crate::cluster::{Address, Api, Mirror};
use crate::error::{Context, Error, Result};

/// Changes come in bursts, and one pass does for a burst.
const GATHER: Duration = Duration::from_millis(25);
const RETRY: Duration = Duration::from_secs(1);
/// How long a watch may take to show a write.
const CATCH_UP: Duration = Duration::from_secs(5);
const MERGE: &str = "application/merge-patch+json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
}

pub const POD: Kind = Kind::new("v1", "Pod", "pods");
pub const NODE: Kind = Kind::new("v1", "Node", "nodes");
pub const DEPLOYMENT: Kind = Kind::new("apps/v1", "Deployment", "deployments");
pub const STATEFUL_SET: Kind = Kind::new("apps/v1", "StatefulSet", "statefulsets");
pub const DAEMON_SET: Kind = Kind::new("apps/v1", "DaemonSet", "daemonsets");
pub const BUDGET: Kind = Kind::new("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets");

impl Kind {
    pub const fn new(api_version: &'static str, kind: &'static str, plural: &'static str) -> Self {
        Self { api_version, kind, plural }
    }

    /// Every object of this kind.
    pub fn all(self) -> Address<'static> {
        Address { api_version: self.api_version, kind: self.kind, namespace: None, name: None }
    }

    pub fn of(self, object: &Value) -> Address<'_> {
        Address { namespace: Some(namespace(object)), name: Some(name(object)), ..self.all() }
    }

    fn resource(self) -> ApiResource {
        let (group, version) = self.api_version.split_once('/').unwrap_or(("", self.api_version));
        ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, version, self.kind), self.plural)
    }
}

pub trait Controller: Send {
    /// A change to any of these brings a pass. They are the only kinds that the controller may list.
    const WATCHES: &[Kind];
    /// How often a pass comes by the clock.
    const PERIOD: Duration;

    /// `due` tells a pass by the clock from one that a change brought.
    fn pass(&mut self, view: &mut View, due: bool) -> impl Future<Output = Result<()>> + Send;
}

/// Runs `controller` for ever. A pass that fails is logged and made again.
pub async fn run<C: Controller>(api: Api, mut controller: C) -> Result<()> {
    let mut changes: Vec<_> = C::WATCHES.iter().map(|kind| api.mirror(kind.resource())).collect();
    let mut view = View {
        api,
        watched: C::WATCHES,
        lists: HashMap::new(),
        unseen: HashMap::new(),
        wake: None,
        last_complaint: String::new(),
    };
    let mut next = Instant::now();
    loop {
        tokio::select! {
            (changed, ..) = select_all(changes.iter_mut().map(|mirror| mirror.changed().boxed())) => {
                changed.context("watch the cluster")?;
                sleep(GATHER).await;
            }
            () = sleep_until(view.wake.map_or(next, |wake| wake.min(next))) => {}
        }
        changes.iter_mut().for_each(watch::Receiver::mark_unchanged);
        view.lists.clear();
        view.wake = None;
        let due = Instant::now() >= next;
        if let Err(error) = controller.pass(&mut view, due).await {
            view.complain(error.message);
            next = Instant::now() + RETRY;
        } else if due {
            next = Instant::now() + C::PERIOD;
        }
    }
}

/// Applies the YAML documents in `manifests`.
pub async fn install(api: &Api, manifests: &str) -> Result<()> {
    for object in serde_saphyr::from_multiple::<Value>(manifests).context("read an add-on's manifests")? {
        let refused = |refusal| Error::environment(format!("cannot install {}: {refusal}", name(&object)));
        api.apply(&object, "kube-system").await?.map_err(refused)?;
    }
    Ok(())
}

/// A write that the server has accepted, and that a watch has yet to show.
enum Write {
    /// The object as it was left.
    Stored(Value),
    /// The object as it was before.
    Deleted(Value),
}

impl Write {
    fn shows_in(&self, mirror: &Mirror) -> bool {
        match self {
            Self::Stored(object) => mirror.has_seen(object),
            Self::Deleted(object) => mirror.latest(object).is_none_or(is_deleting),
        }
    }
}

/// The cluster as a controller sees it. Its lists come from watches, stay the same during a pass, and always show the
/// controller's own writes. A write gives `None` if it was refused.
pub struct View {
    api: Api,
    watched: &'static [Kind],
    lists: HashMap<Kind, Arc<[Value]>>,
    unseen: HashMap<Kind, Vec<Write>>,
    wake: Option<Instant>,
    last_complaint: String,
}

impl View {
    /// Asks for another pass at `time` at the latest. Each pass starts with no such request, so it must ask again.
    pub fn wake_at(&mut self, time: impl Into<Instant>) {
        let time = time.into();
        self.wake = Some(self.wake.map_or(time, |wake| wake.min(time)));
    }

    /// The objects of `kind` in all namespaces; none if the learner has deleted its CRD.
    pub async fn list(&mut self, kind: Kind) -> Result<Arc<[Value]>> {
        if let Some(list) = self.lists.get(&kind) {
            return Ok(list.clone());
        }
        let unseen = self.unseen.remove(&kind).unwrap_or_default();
        let mut mirror = self.api.mirror(kind.resource());
        let is_current = |mirror: &Mirror| mirror.is_filled() && unseen.iter().all(|write| write.shows_in(mirror));
        let what = format!("list {}", kind.plural);
        let list = timeout(CATCH_UP, mirror.wait_for(is_current)).await.context(&what)?.context(&what)?.list();
        self.lists.insert(kind, list.clone());
        Ok(list)
    }

    pub async fn create(&mut self, kind: Kind, object: &Value) -> Result<Option<Value>> {
        let address = Address { name: None, ..kind.of(object) };
        self.write(kind, Method::POST, address, "", ("application/json", object)).await
    }

    /// Creates `object`, or makes the fields that it names as it has them.
    pub async fn apply(&mut self, kind: Kind, object: &Value) -> Result<Option<Value>> {
        let body = ("application/apply-patch+yaml", object);
        self.write(kind, Method::PATCH, kind.of(object), "?fieldManager=labrun&force=true", body).await
    }

    /// Merges `patch` into `object` or its `subresource`, unless the object has changed since it was read.
    pub async fn patch(
        &mut self,
        kind: Kind,
        object: &Value,
        subresource: &str,
        mut patch: Value,
    ) -> Result<Option<Value>> {
        patch["metadata"]["resourceVersion"] = object["metadata"]["resourceVersion"].clone();
        let suffix = format!("{subresource}?fieldManager=labrun");
        self.write(kind, Method::PATCH, kind.of(object), &suffix, (MERGE, &patch)).await
    }

    /// Deletes `object` with no grace period, but never a newer object of the same name.
    pub async fn delete(&mut self, kind: Kind, object: &Value) -> Result<Option<Value>> {
        let options = json!({
            "apiVersion": "v1",
            "kind": "DeleteOptions",
            "gracePeriodSeconds": 0,
            "preconditions": { "uid": object["metadata"]["uid"] },
        });
        let reply = self.send(kind, Method::DELETE, kind.of(object), "", ("application/json", &options)).await?;
        Ok(reply.inspect(|_| self.note(kind, Write::Deleted(object.clone()))))
    }

    /// Asks the Eviction API to delete `pod`, which a PodDisruptionBudget may refuse.
    pub async fn evict(&mut self, pod: &Value) -> Result<Option<Value>> {
        let eviction = json!({
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": { "name": name(pod), "namespace": namespace(pod) },
        });
        let reply = self.send(POD, Method::POST, POD.of(pod), "/eviction", ("application/json", &eviction)).await?;
        Ok(reply.inspect(|_| self.note(POD, Write::Deleted(pod.clone()))))
    }

    fn note(&mut self, kind: Kind, write: Write) {
        if self.watched.contains(&kind) {
            self.unseen.entry(kind).or_default().push(write);
        }
    }

    async fn write(
        &mut self,
        kind: Kind,
        method: Method,
        address: Address<'_>,
        suffix: &str,
        body: (&str, &Value),
    ) -> Result<Option<Value>> {
        let reply = self.send(kind, method, address, suffix, body).await?;
        Ok(reply.inspect(|stored| self.note(kind, Write::Stored(stored.clone()))))
    }

    async fn send(
        &mut self,
        kind: Kind,
        method: Method,
        address: Address<'_>,
        suffix: &str,
        body: (&str, &Value),
    ) -> Result<Option<Value>> {
        self.lists.remove(&kind);
        let reply = self.api.send(method, address, suffix, Some(body)).await?;
        // Losing a race is no fault: the winner's change brings another pass.
        if let Err(refusal) = &reply
            && !matches!(refusal.code, 404 | 409)
        {
            self.complain(format!("a write to {} was refused: {refusal}", kind.plural));
        }
        Ok(reply.ok())
    }

    /// Writes to the supervisor's log, but not the same line twice running.
    fn complain(&mut self, message: String) {
        if message != self.last_complaint {
            tracing::warn!("{message}");
            self.last_complaint = message;
        }
    }
}
