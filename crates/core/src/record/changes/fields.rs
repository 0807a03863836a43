//! An object as a flat list of short values, which takes little room however large the object is.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::{FieldChange, noise};
use crate::text::shorten;

const MAX_FIELDS: usize = 500;
/// In characters.
const MAX_PATH: usize = 160;
const MAX_VALUE: usize = 80;
/// Stands for all that comes after the first [`MAX_FIELDS`].
const REST: &str = "(other fields)";
const HIDDEN: &str = "(hidden)";
const EMPTY_MAP: &str = "{}";
/// About what a field takes besides its text, in bytes.
const OVERHEAD: usize = 128;

struct Field {
    shown: String,
    /// Of the whole value.
    hash: u64,
}

#[derive(Default)]
pub(super) struct Fields(BTreeMap<String, Field>);

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Fields {
    /// Those of an object apart from its status, and those of its status.
    pub fn of(kind: &str, object: &Value) -> (Self, Self) {
        let (mut main, mut status) = (Self::default(), Self::default());
        for (key, value) in object.as_object().into_iter().flatten() {
            match key.as_str() {
                "apiVersion" | "kind" => {}
                "status" => status.add(kind, key, value),
                "metadata" => ["labels", "annotations", "finalizers", "ownerReferences"]
                    .iter()
                    .for_each(|part| main.add(kind, &format!("metadata.{part}"), &value[part])),
                _ => main.add(kind, &shorten(key, MAX_PATH), value),
            }
        }
        (main, status)
    }

    fn add(&mut self, kind: &str, path: &str, value: &Value) {
        match value {
            Value::Null => {}
            Value::Object(map) if !map.is_empty() => {
                for (key, value) in map {
                    self.add(kind, &shorten(&format!("{path}.{key}"), MAX_PATH), value);
                }
            }
            Value::Array(items) if items.iter().any(Value::is_object) => {
                for (index, item) in items.iter().enumerate() {
                    // Conditions come and go, and are known by their type.
                    let own = item["type"].as_str().filter(|_| path.ends_with(".conditions"));
                    let label = own.map_or_else(|| index.to_string(), str::to_owned);
                    self.add(kind, &shorten(&format!("{path}[{label}]"), MAX_PATH), item);
                }
            }
            _ if noise::is_field(kind, path, value) => {}
            _ if self.0.len() >= MAX_FIELDS => {
                let rest = self.0.entry(REST.to_owned()).or_insert_with(|| Field { shown: "…".to_owned(), hash: 0 });
                rest.hash = hash((rest.hash, path, value));
            }
            _ => {
                // Tools copy a Secret's values into its annotations too.
                let is_secret =
                    kind == "Secret" && (path.starts_with("data") || path.starts_with("metadata.annotations"));
                let shown = if is_secret { HIDDEN.to_owned() } else { shown(value) };
                // Paths that were cut short can be the same.
                let field = self.0.entry(path.to_owned()).or_insert(Field { shown, hash: 0 });
                field.hash = hash((field.hash, value));
            }
        }
    }

    /// Gives what that changed, if anything.
    pub fn set(&mut self, path: &str, value: &Value) -> Option<FieldChange> {
        let field = Field { shown: shown(value), hash: hash((0_u64, value)) };
        let now = Some(field.shown.clone());
        let was = self.0.insert(path.to_owned(), field).map(|field| field.shown);
        (was != now).then(|| FieldChange { path: path.to_owned(), was, now })
    }

    pub fn get(&self, path: &str) -> Option<&str> {
        self.0.get(path).map(|field| field.shown.as_str())
    }

    fn has_below(&self, path: &str) -> bool {
        let start = format!("{path}.");
        self.0.range(start.clone()..).next().is_some_and(|(found, _)| found.starts_with(&start))
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(path, field)| path.len() + field.shown.len() + OVERHEAD).sum()
    }

    /// Gives what that changed.
    pub fn replace(&mut self, new: Self) -> Vec<FieldChange> {
        let old = std::mem::replace(self, new);
        let paths = old.0.keys().chain(self.0.keys().filter(|path| !old.0.contains_key(*path)));
        let differs = |path: &&String| old.0.get(*path).map(|it| it.hash) != self.0.get(*path).map(|it| it.hash);
        let is_filled = |path: &str, from: &Self, to: &Self| from.get(path) == Some(EMPTY_MAP) && to.has_below(path);
        paths
            .filter(differs)
            .filter(|path| !is_filled(path, &old, self) && !is_filled(path, self, &old))
            .map(|path| FieldChange {
                path: path.clone(),
                was: old.get(path).map(str::to_owned),
                now: self.get(path).map(str::to_owned),
            })
            .collect()
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => shorten(text, MAX_VALUE),
        _ => shorten(&value.to_string(), MAX_VALUE),
    }
}
