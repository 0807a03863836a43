//! `objects` and `manifest`: fields that an object must have, in the cluster now or in a learner's file.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Target, look};
use crate::kinds::{self, Field, Objection};
use crate::lab::checks::Expansion;
use crate::lab::format::{CheckEntry, FileSource, ObjectSource};
use crate::lab::limits::MAX_ENTRIES;
use crate::lab::reader::Place;
use crate::lab::{Apply, Check, Shape, Source, Test};
use crate::text::{self, Segment};

/// For a controller to write a status, or to finish a deletion.
const WAIT: Duration = Duration::from_secs(30);

/// What an entry of `objects` asks for.
struct Expected {
    is_absent: bool,
    ready: Option<Value>,
    fields: Value,
}

impl Expected {
    fn read(written: &Value, place: &Place) -> Option<Self> {
        let mut fields = match written {
            Value::Object(fields) => fields.clone(),
            word if word == "present" || word == "absent" => serde_json::Map::new(),
            _ => {
                place.problem(
                    "this does not say how the object must be",
                    "write `present`, `absent`, or its fields between { and }",
                );
                return None;
            }
        };
        if let Some(key) =
            ["points", "hidden", "title", "wait", "look"].into_iter().find(|key| fields.contains_key(*key))
        {
            let fix = format!("write an entry under `checks`: `- {{ objects: {{ ... }}, {key}: ... }}`");
            place.at(key).problem(format!("`{key}` is no field of an object"), fix);
            return None;
        }
        let flag = fields.shift_remove("absent");
        let is_located = |key: &String| key == "apiVersion" || key == "metadata";
        if flag.as_ref().is_some_and(|flag| flag != true || !fields.keys().all(is_located)) {
            let fix = "write `absent: true`, with nothing beside it but `apiVersion` and `metadata.namespace`";
            place.at("absent").problem("it is not clear whether the object must be there", fix);
            return None;
        }
        let is_absent = flag.is_some() || written == "absent";
        let ready = fields.shift_remove("ready");
        let ready = ready.map(|ready| {
            ready.as_str().and_then(|digits| digits.parse().ok()).map_or(ready, |count: u32| count.into())
        });
        if ready.as_ref().is_some_and(|ready| ready != true && ready.as_u64().is_none_or(|count| count == 0)) {
            place
                .at("ready")
                .problem("`ready` is neither true nor a number of Pods", "write `true`, or a number from 1");
            return None;
        }
        Some(Self { is_absent, ready, fields: fields.into() })
    }
}

impl Expansion<'_> {
    pub(super) fn add_objects(&mut self, entry: &CheckEntry, place: &Place, target: &mut Target) -> Option<()> {
        let objects = entry.objects.as_ref()?;
        place.at("objects").ensure_at_most(MAX_ENTRIES, objects.len(), "objects")?;
        if objects.is_empty() {
            place.at("objects").problem("`objects` names no object", "add one, as in `Deployment/web: present`");
        }
        for ((written, own), (reference, expected)) in place.at("objects").entries().zip(objects) {
            let Some(Expected { is_absent, ready, fields }) = Expected::read(expected, &own) else { continue };
            let text = |value: &Value| value.as_str().map(str::to_owned);
            let mut source = ObjectSource {
                api_version: text(&fields["apiVersion"]).unwrap_or_default(),
                kind: reference.clone(),
                namespace: text(&fields["metadata"]["namespace"]),
                errors: is_absent,
                ..ObjectSource::default()
            };
            if source.complete(&own).is_none() {
                continue;
            }
            let Some(name) = source.name.clone() else {
                own.problem(
                    format!("`{reference}` does not name one object"),
                    "write its kind and its name, as in `Deployment/web`",
                );
                continue;
            };
            validate_fields(kinds::root(&source.api_version, &source.kind).objections(&fields), &own);
            let what = format!("{} {name}", source.kind);
            let look = look(&source.kind, Some(name.as_str()).filter(|_| !is_absent), source.namespace.as_deref());
            let ready = ready.map(|ready| readiness(&source, &ready, entry.wait));
            let object = self.evidence(target.scope, Source::Object(source), &own)?;
            let wait = (is_absent || !fields["status"].is_null()).then_some(WAIT);
            let (title, test) = match fields.as_object().is_some_and(serde_json::Map::is_empty) {
                _ if is_absent => (format!("There is no {what}"), Test::Absent { object, what }),
                true => (format!("{what} exists"), Test::Fits { object, fields, what: Some(what) }),
                // Other entries may ask more of the same object.
                false if entry.points.is_some() => {
                    let title = format!("{what} has the right {}", innermost_keys(&fields).join(", "));
                    (title, Test::Fits { object, fields, what: Some(what) })
                }
                false => (format!("{what} is as the task asks"), Test::Fits { object, fields, what: Some(what) }),
            };
            let plain =
                Check { wait, look: Some(look), ..Check::new(target.id_of_part(written), title, target.scope, test) };
            self.step.checks.push(self.worded(entry, place, plain));
            if ready.is_some() && self.folder.files.contains_key("checks/ready.yaml") {
                let why = "`ready` is the built-in check of that name, which the lab's checks/ready.yaml hides";
                own.at("ready").problem(why, "give that file another name");
            } else if let Some(with) = ready {
                let id = target.id_of_part(&format!("{written} ready"));
                self.add_reusable("ready", &with, &id, &own.at("ready"), target.caller);
            }
        }
        Some(())
    }

    /// The evidence for the one object of a manifest.
    pub(in crate::lab) fn manifest_source(&self, path: &str, place: &Place) -> Option<Source> {
        let paths = || self.step.manifests.iter().map(|manifest| manifest.path.as_str());
        let Some(manifest) = self.step.manifest(path) else {
            place.problem(format!("`{path}` is not one of this step's manifests"), text::suggest(path, paths()));
            return None;
        };
        let [object] = manifest.objects.as_slice() else {
            place.problem(
                format!("{path} holds several objects"),
                "check one of them with `file` evidence that names its `object`",
            );
            return None;
        };
        let shape = if manifest.apply == Apply::Never { Shape::Yaml } else { Shape::Applied };
        Some(Source::File(FileSource { path: path.to_owned(), shape, object: Some(object.clone()), columns: None }))
    }

    pub(super) fn add_manifest(&mut self, entry: &CheckEntry, place: &Place, target: &mut Target) -> Option<()> {
        let path = entry.manifest.as_ref()?;
        let source = self.manifest_source(path, &place.at("manifest"))?;
        let Some(fields) = entry.has.clone().filter(Value::is_object) else {
            place.problem("the check does not say what the manifest must hold", "add `has:`, with the object's fields");
            return None;
        };
        if let Some(root) = self.root_of(&source) {
            validate_fields(root.objections(&fields), &place.at("has"));
        }
        let test = Test::Fits { object: self.evidence(target.scope, source, place)?, fields, what: None };
        let id = target.only_id(place, place.raw()["manifest"].as_str()?);
        let plain = Check::new(id, format!("{path} is as the task asks"), target.scope, test);
        self.step.checks.push(self.worded(entry, place, plain));
        Some(())
    }

    /// The schema of evidence that is one whole object. A manifest's kind is known from its solution, which only `lint` reads.
    pub(in crate::lab) fn root_of(&self, source: &Source) -> Option<Field> {
        match source {
            Source::Object(object) if object.name.is_some() && object.subresource.is_none() && !object.errors => {
                Some(kinds::root(&object.api_version, &object.kind))
            }
            Source::File(FileSource { path, object: Some(object), .. }) if self.problems.thorough => {
                let solution = self.files.get(&self.step.own(&format!("solution/{path}")))?;
                let found = crate::record::find_object(solution, object).ok()?.value;
                Some(kinds::root(found["apiVersion"].as_str()?, found["kind"].as_str()?))
            }
            _ => None,
        }
    }
}

/// The keys of `fields`, below those that every kind has.
fn innermost_keys(fields: &Value) -> Vec<&str> {
    let is_wrapper = |key: &str| ["spec", "status", "metadata", "template", "jobTemplate"].contains(&key);
    let entries = fields.as_object().into_iter().flatten().filter(|(key, _)| *key != "apiVersion");
    entries
        .flat_map(
            |(key, value)| {
                if is_wrapper(key) && value.is_object() { innermost_keys(value) } else { vec![key.as_str()] }
            },
        )
        .collect()
}

/// The parameters of the reusable check `ready`.
fn readiness(workload: &ObjectSource, ready: &Value, wait: Option<u64>) -> indexmap::IndexMap<String, Value> {
    let reference = format!("{}/{}", workload.kind, workload.name.as_deref().unwrap_or_default());
    let given = [
        ("workload", json!(reference)),
        ("replicas", json!(ready.as_u64())),
        ("namespace", json!(workload.namespace)),
        ("wait", json!(wait)),
    ];
    given.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.to_owned(), value)).collect()
}

/// A field that no object has would fail every learner, or pass every one if it must be absent.
pub(in crate::lab) fn validate_fields(objections: impl IntoIterator<Item = Objection>, place: &Place) {
    for objection in objections {
        let place = objection.path.into_iter().fold(*place, |place, segment: Segment| place.at(segment));
        place.problem(objection.message, objection.fix);
    }
}
