//! Keeping Secrets that have nothing to do with the task out of a hand-in.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::kubernetes::secrets_named_by;
use crate::lab::{Source, Step};
use crate::record::{Fact, Facts};

/// A check lists all Secrets under this name when it needs only those that a workload in its other evidence names.
const IN_USE: &str = "secrets_in_use";

/// A list that the step also has under another name stays whole.
pub(super) fn drop_unused(step: &Step, facts: &mut Facts) {
    let declared = || step.scopes.iter().flat_map(|scope| &scope.evidence);
    let mut needed: HashMap<&Source, HashSet<String>> = HashMap::new();
    for scope in &step.scopes {
        let Some(list) = scope.evidence.get(IN_USE) else { continue };
        let names = needed.entry(list).or_default();
        for source in scope.evidence.values() {
            if let Some(Fact::Found(found)) = facts.get(source) {
                names.extend(secrets_named_by(&found.document.value).into_iter().map(str::to_owned));
            }
        }
    }
    needed.retain(|list, _| declared().all(|(name, source)| source != *list || name == IN_USE));
    for (list, names) in needed {
        if let Some(Fact::Found(found)) = facts.get_mut(list)
            && let Value::Array(secrets) = &mut found.document.value
        {
            secrets.retain(|secret| secret["metadata"]["name"].as_str().is_some_and(|name| names.contains(name)));
        }
    }
}
