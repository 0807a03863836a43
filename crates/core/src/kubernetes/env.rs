//! The environment that a kubelet gives a container.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::configuration::{Content, Sources};
use super::workload::{Workload, capital};
use super::{Judged, Work, because, items, listed, text};
use crate::text::nearest;

pub type Environment = IndexMap<String, Content>;

#[derive(Deserialize)]
pub struct GetsEnv {
    workload: Value,
    #[serde(flatten)]
    sources: Sources,
    container: Option<String>,
    name: String,
    value: Value,
    from: Option<String>,
    key: Value,
}

impl GetsEnv {
    pub fn judge(&self, work: &Work) -> Judged {
        let (workload, name) = (Workload::new(&self.workload)?, &self.name);
        let is_close = |container: &Value| {
            container["envFrom"].is_array() || items(&container["env"]).iter().any(|own| own["name"] == **name)
        };
        workload.in_some_container(self.container.as_deref(), is_close, |container| {
            let environment = environment(workload, container, &self.sources, work)?;
            let whose = workload.naming(container);
            let Some(content) = environment.get(name) else {
                let names = || environment.keys().map(String::as_str);
                let others = match nearest(name, names()) {
                    Some(near) => format!(" It gets {near}, which is not the same name."),
                    None if environment.is_empty() => String::new(),
                    None => format!(" It gets {}.", listed(names())),
                };
                return because(format!("{} gets no variable {name}.{others}", capital(&whose)));
            };
            let what = format!("The variable {name} of {whose}");
            content.ensure_from(&what, self.from.as_deref(), &self.key)?;
            content.ensure_is(&what, &self.value, |text| text)
        })
    }
}

/// Each source overrides those before it, and `env` overrides `envFrom`.
pub fn environment(workload: Workload, container: &Value, sources: &Sources, work: &Work) -> Judged<Environment> {
    let user = format!("{} cannot start, because it", capital(&workload.naming(container)));
    let mut environment = Environment::new();
    for source in items(&container["envFrom"]) {
        let (kind, reference) = match &source["secretRef"] {
            Value::Null => ("ConfigMap", &source["configMapRef"]),
            secret => ("Secret", secret),
        };
        let Some(store) = sources.find(kind, reference, &user, work)? else { continue };
        for key in store.keys(false) {
            work.read(&source["prefix"])?;
            let name = format!("{}{key}", text(&source["prefix"]));
            environment.extend(store.get(key, false, work)?.map(|content| (name, content)));
        }
    }
    for variable in items(&container["env"]) {
        let source = &variable["valueFrom"];
        let keyed = [("ConfigMap", &source["configMapKeyRef"]), ("Secret", &source["secretKeyRef"])];
        let content = match keyed.into_iter().find(|(_, reference)| reference.is_object()) {
            Some((kind, reference)) => {
                let Some(store) = sources.find(kind, reference, &user, work)? else { continue };
                let key = text(&reference["key"]);
                match store.get(key, false, work)? {
                    Some(content) => content,
                    None if reference["optional"] == true => continue,
                    None => return store.lacks(key, &user),
                }
            }
            None if source.is_object() => Content::of_field(source, workload),
            None => expand(text(&variable["value"]), &environment, work)?,
        };
        work.spend(content.text.as_ref().map_or(0, |text| text.len() / 8))?;
        environment.insert(text(&variable["name"]).to_owned(), content);
    }
    Ok(environment)
}

/// Fills in each `$(NAME)` that is known. `$$` is one `$`, and all else stays as it is written.
pub fn expand(mut rest: &str, environment: &Environment, work: &Work) -> Judged<Content> {
    let (mut whole, mut content, mut is_known) = (String::new(), Content::default(), true);
    while let Some((before, after)) = rest.split_once('$') {
        whole.push_str(before);
        let reference = after.strip_prefix('(').map(|inner| inner.split_once(')'));
        if matches!(reference, Some(None)) {
            work.spend(after.len() / 8)?;
        }
        let Some((name, after)) = reference.flatten() else {
            whole.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        rest = after;
        let Some(found) = environment.get(name) else {
            whole.extend(["$(", name, ")"]);
            continue;
        };
        let text = found.text.as_deref().unwrap_or_default();
        work.spend(text.len() / 8 + 8 * found.origins.len())?;
        whole.push_str(text);
        is_known &= found.text.is_some();
        content.origins.extend(found.origins.iter().cloned());
    }
    content.text = is_known.then(|| whole + rest);
    Ok(content)
}
