//! Copies of all the objects of a kind, which one watch keeps up to date for every reader in the process.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use futures::StreamExt;
use kube::api::ApiResource;
use kube::runtime::watcher::{self, Event, watcher};
use serde_json::Value;
use tokio::sync::watch;

use super::raw_object::RawObject;

/// One failure is routine: a watch that has been quiet for minutes must list again. The wait doubles with each further one.
const FIRST_RETRY: Duration = Duration::from_millis(10);
const LONGEST_RETRY: Duration = Duration::from_secs(1);

/// The objects of one kind, as far as its watch has got.
#[derive(Default)]
pub struct Mirror {
    objects: BTreeMap<String, Value>,
    list: OnceLock<Arc<[Value]>>,
    /// The highest `resourceVersion` that has been seen.
    version: u64,
    is_filled: bool,
}

impl Mirror {
    /// Whether the first list has come. A kind that is not served counts as having no objects.
    pub fn is_filled(&self) -> bool {
        self.is_filled
    }

    /// In the API server's order.
    pub fn list(&self) -> Arc<[Value]> {
        self.list.get_or_init(|| self.objects.values().cloned().collect()).clone()
    }

    /// The present state of `object`, unless it is gone or another has taken its name.
    pub fn latest(&self, object: &Value) -> Option<&Value> {
        self.objects.get(&key(object)).filter(|found| found["metadata"]["uid"] == object["metadata"]["uid"])
    }

    /// Whether the watch has got as far as the write that left `object` as it is.
    pub fn has_seen(&self, object: &Value) -> bool {
        self.version >= version(object)
    }

    fn put(&mut self, object: Value) {
        self.advance(&object);
        self.objects.insert(key(&object), object);
    }

    fn remove(&mut self, object: &Value) {
        self.advance(object);
        self.objects.remove(&key(object));
    }

    fn fill(&mut self, objects: Vec<Value>) {
        *self = Self { version: self.version, is_filled: true, ..Self::default() };
        objects.into_iter().for_each(|object| self.put(object));
    }

    /// Says whether that changed anything.
    fn empty(&mut self) -> bool {
        let changes = !self.is_filled || !self.objects.is_empty();
        self.fill(Vec::new());
        changes
    }

    fn advance(&mut self, object: &Value) {
        self.version = self.version.max(version(object));
        self.list.take();
    }
}

fn key(object: &Value) -> String {
    let part = |field: &str| object["metadata"][field].as_str().unwrap_or_default();
    format!("{}/{}", part("namespace"), part("name"))
}

/// Every back end keeps its objects in etcd, whose versions count upwards.
fn version(object: &Value) -> u64 {
    object["metadata"]["resourceVersion"].as_str().and_then(|version| version.parse().ok()).unwrap_or(0)
}

/// The mirrors of one cluster. A watch begins when its kind is first asked for, and lasts as long as the runtime.
#[derive(Clone, Default)]
pub(super) struct Mirrors(Arc<Mutex<HashMap<ApiResource, watch::Receiver<Mirror>>>>);

impl Mirrors {
    pub fn of(&self, client: &kube::Client, resource: ApiResource) -> watch::Receiver<Mirror> {
        let mut mirrors = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mirror = mirrors.entry(resource).or_insert_with_key(|resource| {
            let (sender, receiver) = watch::channel(Mirror::default());
            tokio::spawn(follow(client.clone(), resource.clone(), sender));
            receiver
        });
        mirror.clone()
    }
}

async fn follow(client: kube::Client, resource: ApiResource, mirror: watch::Sender<Mirror>) {
    // The items of a list lack these.
    let plain = |RawObject { mut fields, .. }| {
        fields.insert("apiVersion".to_owned(), resource.api_version.as_str().into());
        fields.insert("kind".to_owned(), resource.kind.as_str().into());
        Value::Object(fields)
    };
    let mut events = watcher(kube::Api::all_with(client, &resource), watcher::Config::default()).boxed();
    let mut listed = Vec::new();
    let mut retry = FIRST_RETRY;
    while let Some(event) = events.next().await {
        // `Init` comes before its request, so it is no sign that the server answers.
        if !matches!(event, Ok(Event::Init) | Err(_)) {
            retry = FIRST_RETRY;
        }
        match event {
            Ok(Event::Init) => listed.clear(),
            Ok(Event::InitApply(object)) => listed.push(plain(object)),
            Ok(Event::InitDone) => mirror.send_modify(|mirror| mirror.fill(std::mem::take(&mut listed))),
            Ok(Event::Apply(object)) => mirror.send_modify(|mirror| mirror.put(plain(object))),
            Ok(Event::Delete(object)) => mirror.send_modify(|mirror| mirror.remove(&plain(object))),
            Err(error) => {
                tracing::debug!("the watch of {} failed: {error}", resource.plural);
                if is_not_served(&error) {
                    mirror.send_if_modified(Mirror::empty);
                }
                tokio::time::sleep(retry).await;
                retry = LONGEST_RETRY.min(retry * 2);
            }
        }
    }
}

fn is_not_served(error: &watcher::Error) -> bool {
    matches!(error, watcher::Error::InitialListFailed(kube::Error::Api(status)) if status.code == 404)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn object(name: &str, uid: &str, version: u64) -> Value {
        json!({ "metadata": { "namespace": "a", "name": name, "uid": uid, "resourceVersion": version.to_string() } })
    }

    #[test]
    fn a_mirror_follows_changes_and_knows_how_far_it_has_got() {
        let mut mirror = Mirror::default();
        mirror.fill(vec![object("b", "1", 9), object("a", "2", 7)]);
        assert_eq!(*mirror.list(), [object("a", "2", 7), object("b", "1", 9)]);
        assert!(mirror.has_seen(&object("a", "2", 9)) && !mirror.has_seen(&object("a", "2", 10)));

        mirror.remove(&object("b", "1", 10));
        mirror.put(object("b", "3", 11));
        assert_eq!(*mirror.list(), [object("a", "2", 7), object("b", "3", 11)]);
        assert_eq!(mirror.latest(&object("b", "1", 9)), None);
        assert_eq!(mirror.latest(&object("b", "3", 0)), Some(&object("b", "3", 11)));

        assert!(mirror.empty() && !mirror.empty());
        assert!(mirror.list().is_empty() && mirror.has_seen(&object("b", "3", 11)));
    }
}
