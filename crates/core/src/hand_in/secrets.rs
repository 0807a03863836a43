//! Keeping Secrets that have nothing to do with the task out of a hand-in.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::kubernetes::{Route, secrets_read_by};
use crate::lab::{Source, Step};
use crate::record::{Fact, Facts};

/// By the name of each Secret that is read, its keys that are. `None` among them is all.
type Read = HashMap<String, HashSet<Option<String>>>;

/// A check lists all Secrets under such a name when it needs only what a workload in its other evidence reads.
fn route(evidence_name: &str) -> Option<Route> {
    match evidence_name {
        "secrets_of_variables" => Some(Route::Variables),
        "secrets_of_files" => Some(Route::Files),
        _ => None,
    }
}

/// A list that the step also has under another name stays whole.
pub(super) fn drop_unused(step: &Step, facts: &mut Facts) {
    let mut needed: HashMap<&Source, Read> = HashMap::new();
    for scope in &step.scopes {
        for (list, route) in scope.evidence.iter().filter_map(|(name, list)| Some((list, route(name)?))) {
            let read = needed.entry(list).or_default();
            for source in scope.evidence.values() {
                let Some(Fact::Found(found)) = facts.get(source) else { continue };
                for (name, key) in secrets_read_by(&found.document.value, route) {
                    read.entry(name.to_owned()).or_default().insert(key.map(str::to_owned));
                }
            }
        }
    }
    let declared = || step.scopes.iter().flat_map(|scope| &scope.evidence);
    needed.retain(|list, _| declared().all(|(name, source)| source != *list || route(name).is_some()));
    for (list, read) in needed {
        if let Some(Fact::Found(found)) = facts.get_mut(list)
            && let Value::Array(secrets) = &mut found.document.value
        {
            *secrets = secrets.iter().filter_map(|secret| part_read(secret, &read)).collect();
        }
    }
}

/// The other keys keep their names, which a message lists. An annotation may hold a copy of the data, so none is kept.
fn part_read(secret: &Value, read: &Read) -> Option<Value> {
    let name = secret["metadata"]["name"].as_str()?;
    let keys = read.get(name)?;
    let is_read = |key: &String| keys.contains(&None) || keys.contains(&Some(key.clone()));
    let data = secret["data"].as_object().into_iter().flatten();
    let data: Value = data.map(|(key, value)| (key, if is_read(key) { value.clone() } else { "".into() })).collect();
    Some(json!({ "metadata": { "name": name }, "data": data }))
}
