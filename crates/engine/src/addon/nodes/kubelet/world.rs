//! All that a Pod's fate depends on besides the Pod.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::addon::control::Kind;
use crate::addon::events::Event;
use crate::addon::object::{entry, name, namespace, text, uid};
use crate::lab::Simulate;

pub const CONFIG_MAP: Kind = Kind::new("v1", "ConfigMap", "configmaps");
pub const SECRET: Kind = Kind::new("v1", "Secret", "secrets");
pub const CLAIM: Kind = Kind::new("v1", "PersistentVolumeClaim", "persistentvolumeclaims");

pub struct World<'a> {
    pub simulate: &'a Simulate,
    pub objects: &'a Objects<'a>,
    pub node: &'a Value,
    /// The Pods that hold a place on any node.
    pub admitted: &'a [&'a Value],
    /// If not, a Pod that the node cannot admit stays Pending.
    pub may_reject: bool,
    /// The bytes that `labrun/memory` makes the first container use.
    pub memory: i64,
    /// In seconds since 1970, as are all times here: a status holds none that is finer.
    pub now: i64,
}

impl<'a> World<'a> {
    pub fn host_address(&self) -> &'a Value {
        &entry(&self.node["status"]["addresses"], "type", "InternalIP")["address"]
    }
}

/// The objects that Pods refer to, by kind and namespace, and then by name.
pub struct Objects<'a>(HashMap<(&'a str, &'a str), HashMap<&'a str, &'a Value>>);

impl<'a> Objects<'a> {
    pub fn new(config_maps: &'a [Value], secrets: &'a [Value], claims: &'a [Value]) -> Self {
        let mut all = HashMap::<_, HashMap<_, _>>::new();
        for (kind, list) in [(CONFIG_MAP, config_maps), (SECRET, secrets), (CLAIM, claims)] {
            for object in list {
                all.entry((kind.kind, namespace(object))).or_default().insert(name(object), object);
            }
        }
        Self(all)
    }
}

/// One look at one Pod, and what it has found to say so far.
pub struct Look<'a> {
    pub pod: &'a Value,
    pub world: &'a World<'a>,
    /// The Pod's IP address, or nothing while it has none.
    pub address: String,
    pub events: Vec<Event>,
    /// When to look again.
    pub wake: Option<i64>,
}

impl<'a> Look<'a> {
    /// The object of this name in the Pod's namespace.
    pub fn find(&self, kind: Kind, name: &str) -> Option<&'a Value> {
        self.world.objects.0.get(&(kind.kind, namespace(self.pod)))?.get(name).copied()
    }

    /// The lab's table, if it has one. It is not about the cluster's own Pods, which kind puts on every node.
    pub fn table(&self) -> Option<&'a Simulate> {
        let is_system = namespace(self.pod) == "kube-system";
        Some(self.world.simulate).filter(|simulate| !simulate.images.is_empty() && !is_system)
    }

    /// Whether `time` has come. If not, there will be another look then.
    pub fn has_come(&mut self, time: i64) -> bool {
        if time > self.world.now {
            self.wake = Some(self.wake.map_or(time, |wake| wake.min(time)));
        }
        time <= self.world.now
    }

    /// How the kubelet's messages name the Pod.
    pub fn title(&self) -> String {
        format!("{}_{}({})", name(self.pod), namespace(self.pod), uid(self.pod))
    }
}

/// The API server's words for a ConfigMap or Secret that is absent.
pub fn not_found(kind: Kind, name: &str) -> String {
    format!("{} {name:?} not found", kind.kind.to_lowercase())
}

/// One of a Secret's values.
pub fn decoded(value: &Value) -> String {
    String::from_utf8_lossy(&BASE64_STANDARD.decode(text(value)).unwrap_or_default()).into_owned()
}

pub fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
