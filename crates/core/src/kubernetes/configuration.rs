//! ConfigMaps, Secrets and a Pod's own fields, as the sources of variables and files.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::Value;

use super::workload::Workload;
use super::{Judged, Work, because, entries, items, listed, name, plain, text};
use crate::hand_in::Redactor;
use crate::text::shorten;

#[derive(Deserialize)]
pub struct Sources {
    config_maps: Vec<Value>,
    secrets: Vec<Value>,
}

/// What a variable or a file holds.
#[derive(Clone, Default)]
pub struct Content {
    /// Nothing if only a running Pod could tell.
    pub text: Option<String>,
    /// Each as `Secret/db` with the key, or as a field's path with no key.
    pub origins: BTreeSet<(String, String)>,
}

/// A ConfigMap or a Secret.
#[derive(Clone, Copy)]
pub struct Store<'a> {
    kind: &'static str,
    object: &'a Value,
}

impl Sources {
    /// Gives nothing for one that is missing and optional. `user` starts the sentence about one that is not.
    pub fn find(&self, kind: &'static str, reference: &Value, user: &str, work: &Work) -> Judged<Option<Store<'_>>> {
        let objects = if kind == "Secret" { &self.secrets } else { &self.config_maps };
        let wanted = text(super::or(&reference["name"], &reference["secretName"]));
        work.spend(objects.len())?;
        match objects.iter().find(|object| name(object) == wanted) {
            None if reference["optional"] != true => {
                because(format!("{user} needs {kind}/{wanted}, which does not exist."))
            }
            found => Ok(found.map(|object| Store { kind, object })),
        }
    }
}

impl<'a> Store<'a> {
    /// A ConfigMap's `binaryData` makes files, and no variables.
    pub fn keys(self, with_binary: bool) -> impl Iterator<Item = &'a str> {
        let binary = entries(&self.object["binaryData"]).filter(move |_| with_binary);
        entries(&self.object["data"]).chain(binary).map(|(key, _)| key.as_str())
    }

    pub fn get(self, key: &str, with_binary: bool, work: &Work) -> Judged<Option<Content>> {
        let binary = self.object["binaryData"].get(key).filter(|_| with_binary);
        let Some(stored) = self.object["data"].get(key).or(binary) else { return Ok(None) };
        work.read(stored)?;
        let decoded = || String::from_utf8_lossy(&STANDARD.decode(text(stored)).unwrap_or_default()).into_owned();
        let text = if self.kind == "Secret" || binary.is_some() { decoded() } else { plain(stored) };
        Ok(Some(Content { text: Some(text), origins: [(self.title(), key.to_owned())].into() }))
    }

    pub fn lacks<T>(self, key: &str, user: &str) -> Judged<T> {
        because(format!("{user} needs the key {key} of {}, whose keys are {}.", self.title(), listed(self.keys(true))))
    }

    fn title(self) -> String {
        format!("{}/{}", self.kind, name(self.object))
    }
}

impl Content {
    /// What a `fieldRef` or a `resourceFieldRef` in `source` gives.
    pub fn of_field(source: &Value, workload: Workload) -> Self {
        let path = text(super::or(&source["fieldRef"]["fieldPath"], &source["resourceFieldRef"]["resource"]));
        let entry = path.strip_prefix("metadata.").and_then(|rest| rest.strip_suffix("']")?.split_once("['"));
        let text = match (path, entry) {
            (_, Some((map, key))) => workload.template["metadata"][map][key].as_str(),
            ("metadata.namespace", _) => workload.object["metadata"]["namespace"].as_str(),
            ("spec.serviceAccountName", _) => workload.spec()["serviceAccountName"].as_str().or(Some("default")),
            _ if workload.kind() == "Pod" => path.split('.').fold(workload.object, |value, key| &value[key]).as_str(),
            _ => None,
        };
        Self { text: text.map(str::to_owned), origins: [(path.to_owned(), String::new())].into() }
    }

    /// `what` starts the sentence, as in "The variable COLOUR of Deployment/web".
    pub fn ensure_from(&self, what: &str, from: Option<&str>, key: &Value) -> Judged {
        let fits = |(origin, own): &(String, String)| {
            from.is_none_or(|from| origin.eq_ignore_ascii_case(from)) && (key.is_null() || *own == plain(key))
        };
        if from.is_none() && key.is_null() || self.origins.iter().any(fits) {
            return Ok(());
        }
        let in_words = |origin: &str, key: &str| {
            if key.is_empty() { origin.to_owned() } else { format!("the key {key} of {origin}") }
        };
        let found = if self.origins.is_empty() {
            "is written into the Pod's spec".to_owned()
        } else {
            format!("comes from {}", listed(self.origins.iter().map(|(origin, key)| in_words(origin, key))))
        };
        let wanted = in_words(from.unwrap_or("a ConfigMap or a Secret"), &plain(key));
        because(format!("{what} {found}, and the task asks that it comes from {wanted}."))
    }

    /// Compares the two texts as `trim` leaves them.
    pub fn ensure_is(&self, what: &str, wanted: &Value, trim: fn(&str) -> &str) -> Judged {
        if wanted.is_null() {
            return Ok(());
        }
        let wanted = plain(wanted);
        let Some(found) = &self.text else {
            let origins = listed(self.origins.iter().map(|(origin, _)| origin));
            return because(format!("{what} depends on {origins}, and the task asks for a fixed value."));
        };
        // In a hand-in a key or a token has been replaced, by letters that follow from it.
        if trim(found) == trim(&wanted) || trim(found) == trim(&Redactor::default().text(&wanted)) {
            return Ok(());
        }
        if found.trim_end_matches(['\r', '\n']) == wanted {
            return because(format!("{what} has a line break at its end. `echo` adds one, and `echo -n` does not."));
        }
        if self.origins.iter().any(|(origin, _)| origin.starts_with("Secret/")) {
            return because(format!("{what} comes from a Secret, and is not the value that the task asks for."));
        }
        let [found, wanted] = [found, &wanted].map(|text| shorten(&Redactor::default().text(text), 120));
        because(format!("{what} is {found:?}, and the task asks for {wanted:?}."))
    }
}

/// How a Secret gets into a container.
#[derive(Clone, Copy)]
pub enum Route {
    Variables,
    Files,
}

/// Each Secret that an object reads by this route, if it is a workload, with the key unless it reads them all.
pub fn secrets_read_by(object: &Value, route: Route) -> Vec<(&str, Option<&str>)> {
    let Ok(workload) = Workload::new(object) else { return Vec::new() };
    let mut read = Vec::new();
    // A `subPathExpr` is made from variables.
    let has_variable_path =
        |container: &Value| items(&container["volumeMounts"]).iter().any(|it| it["subPathExpr"].is_string());
    let containers = super::workload::all_containers(workload.spec());
    for container in containers.filter(|container| matches!(route, Route::Variables) || has_variable_path(container)) {
        let keyed = items(&container["env"]).iter().map(|variable| &variable["valueFrom"]["secretKeyRef"]);
        read.extend(keyed.map(|reference| (&reference["name"], reference["key"].as_str())));
        read.extend(items(&container["envFrom"]).iter().map(|source| (&source["secretRef"]["name"], None)));
    }
    let volumes = items(&workload.spec()["volumes"]).iter().filter(|_| matches!(route, Route::Files));
    for source in volumes.flat_map(|volume| std::iter::once(volume).chain(items(&volume["projected"]["sources"]))) {
        let (secret, chosen) = (&source["secret"], items(&source["secret"]["items"]));
        let name = super::or(&secret["name"], &secret["secretName"]);
        read.extend(chosen.iter().map(|item| (name, item["key"].as_str())));
        read.extend(chosen.is_empty().then_some((name, None)));
    }
    read.into_iter().filter_map(|(name, key)| Some((name.as_str()?, key))).collect()
}
