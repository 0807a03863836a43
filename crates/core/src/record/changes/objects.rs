//! What each object last was, and so what a write did to it.

use std::collections::HashMap;

use super::fields::Fields;
use super::write::{Effect, Write};
use super::{Change, ChangeAction, FieldChange, noise};
use crate::record::User;

/// About twice this many bytes of objects are remembered. A change to one that was forgotten names no fields.
const GENERATION_BYTES: usize = 2 << 20;
/// About what an object takes besides its key and its fields.
const OVERHEAD: usize = 512;
const FIELDS_SHOWN: usize = 6;

#[derive(Default)]
pub(super) struct Objects {
    /// Those written lately. Once they fill a generation, they take the place of `older`.
    recent: HashMap<String, Object>,
    recent_bytes: usize,
    older: HashMap<String, Object>,
}

#[derive(Default)]
struct Object {
    uid: String,
    kind: String,
    main: Part,
    status: Part,
    /// Whether a write to the object itself leaves its status alone.
    has_status_subresource: bool,
    is_deleted: bool,
}

/// A controller that answers a write with a new status may be logged first, so each part has its own version.
#[derive(Default)]
struct Part {
    fields: Option<Fields>,
    version: u64,
}

impl Part {
    /// Gives what that changed, if it can be told.
    fn replace(&mut self, new: Fields, version: Option<u64>) -> Option<Vec<FieldChange>> {
        if !self.advance(version) {
            return Some(Vec::new());
        }
        let was_known = self.fields.is_some();
        Some(self.fields.get_or_insert_default().replace(new)).filter(|_| was_known)
    }

    fn set(&mut self, path: &str, value: &serde_json::Value) -> Vec<FieldChange> {
        self.fields.as_mut().unwrap_or(&mut Fields::default()).set(path, value).into_iter().collect()
    }

    /// Whether `version` is new. A write that alters nothing is answered with an old one.
    fn advance(&mut self, version: Option<u64>) -> bool {
        let Some(version) = version else { return true };
        let is_new = version > self.version;
        self.version = self.version.max(version);
        is_new
    }

    fn get(&self, path: &str) -> Option<&str> {
        self.fields.as_ref()?.get(path)
    }
}

impl Objects {
    pub fn apply(&mut self, write: Write) -> Option<Change> {
        let key = write.key.clone();
        let recent = self.recent.remove(&key).inspect(|object| self.recent_bytes -= object.bytes(&key));
        let mut object = recent.or_else(|| self.older.remove(&key)).unwrap_or_default();
        let is_another = !write.uid.is_empty() && !object.uid.is_empty() && write.uid != object.uid;
        let change = if is_another && matches!(write.effect, Effect::Deleted) {
            // Its successor was logged first, and stays.
            Object { kind: object.kind.clone(), ..Object::default() }.apply(write)
        } else {
            if is_another || write.change.action == ChangeAction::Created {
                object = Object::default();
            }
            object.apply(write)
        };
        if self.recent_bytes > GENERATION_BYTES {
            self.older = std::mem::take(&mut self.recent);
            self.recent_bytes = 0;
        }
        self.recent_bytes += object.bytes(&key);
        self.recent.insert(key, object);
        change
    }
}

impl Object {
    fn bytes(&self, key: &str) -> usize {
        OVERHEAD + key.len() + self.main.fields.iter().chain(&self.status.fields).map(Fields::bytes).sum::<usize>()
    }

    fn apply(&mut self, mut write: Write) -> Option<Change> {
        for (own, given) in [(&mut self.uid, &write.uid), (&mut self.kind, &write.change.kind)] {
            if !given.is_empty() {
                own.clone_from(given);
            }
        }
        let was_deleted = self.is_deleted;
        let mut altered = self.alter(&mut write);
        if let Some(fields) = &mut altered {
            fields.retain(|field| !noise::is_tidying(&self.kind, field));
        }
        let mut change = write.change;
        change.kind = if self.kind.is_empty() { write.resource } else { self.kind.clone() };
        let is_by_hand = [User::Learner, User::Lab].iter().any(|user| user.role() == change.by);
        let is_told = match (change.action, &altered) {
            (ChangeAction::Created, _) => true,
            (ChangeAction::Deleted, _) => !was_deleted,
            (ChangeAction::Changed, None) => is_by_hand || (!was_deleted && change.subresource != "status"),
            (ChangeAction::Changed, Some(fields)) if is_by_hand => !fields.is_empty(),
            (ChangeAction::Changed, Some(fields)) => {
                !was_deleted && fields.iter().any(|field| noise::is_news(&change.kind, field))
            }
        };
        if write.is_machinery || !is_told {
            return None;
        }

        let is_whole = altered.is_none() && change.subresource.is_empty();
        let mut fields = altered.unwrap_or_default();
        let is_owned = self.main.get("metadata.ownerReferences[0].uid").is_some();
        if let Some(path) = write.replicas_path.as_ref().filter(|_| !is_owned && !self.is_deleted) {
            let count = match fields.iter().find(|field| field.path == *path) {
                Some(field) => field.now.as_deref(),
                None => self.main.get(path).filter(|_| is_whole),
            };
            change.replicas = count.and_then(|count| count.parse().ok());
        }
        fields.sort_by_key(|field| {
            let is_count = field.path.to_lowercase().ends_with("replicas");
            (field.path.starts_with("status"), !is_count, field.path.starts_with("metadata"))
        });
        change.more = fields.len().saturating_sub(FIELDS_SHOWN);
        change.fields = fields.into_iter().take(FIELDS_SHOWN).collect();
        Some(change)
    }

    /// Gives the fields that the write altered, if they can be told.
    fn alter(&mut self, write: &mut Write) -> Option<Vec<FieldChange>> {
        match std::mem::replace(&mut write.effect, Effect::Unknown) {
            Effect::Stored { status, .. } if write.change.subresource == "status" => {
                self.has_status_subresource = true;
                self.status.replace(status, write.version)
            }
            Effect::Stored { main, status } => {
                let mut altered = self.main.replace(main, write.version);
                let writes_status = write.is_custom && !self.has_status_subresource;
                if writes_status || self.status.fields.is_none() {
                    let more = self.status.replace(status, write.version);
                    altered.iter_mut().for_each(|fields| fields.extend(more.iter().flatten().cloned()));
                }
                altered
            }
            Effect::Scaled(count) => {
                let path = write.replicas_path.get_or_insert_with(|| "spec.replicas".to_owned());
                // A Scale reads as 0 where the path names a field that the schema does not keep.
                let is_lost = count == 0 && self.main.fields.is_some() && self.main.get(path).is_none();
                let is_new = self.main.advance(write.version) && !is_lost;
                Some(if is_new { self.main.set(path, &count.into()) } else { Vec::new() })
            }
            Effect::Bound { node } => Some(self.main.set("spec.nodeName", &node.into())),
            Effect::Deleted => {
                self.is_deleted = true;
                None
            }
            Effect::Unknown => {
                self.main.fields = None;
                None
            }
        }
    }
}
