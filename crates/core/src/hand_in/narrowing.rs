//! A history that a record lacks, picked out of a wider one that it has. So a lab may ask for less than its last version did.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use crate::lab::format::HistorySource;
use crate::lab::{Source, Step};
use crate::record::Missing;
use crate::record::history::is_wanted;

pub(super) fn add_histories(step: &Step, recorded: &mut HashMap<Source, Result<Value, Missing>>) {
    for source in step.sources() {
        let (Source::History(wanted), false) = (source, recorded.contains_key(source)) else { continue };
        let least = HistorySource { ok: wanted.ok || is_only_for_happened(step, source), ..wanted.clone() };
        let wider = recorded.iter().filter_map(|(of, said)| match (of, said) {
            (Source::History(wider), Ok(Value::Array(entries))) if covers(wider, &least) => Some(entries),
            _ => None,
        });
        let filter = HistorySource { namespace: Some("*".to_owned()), ..wanted.clone() };
        let picked = wider.map(|entries| Vec::from_iter(entries.iter().filter(|entry| is_wanted(&filter, "", entry))));
        if let Some(entries) = picked.max_by_key(Vec::len) {
            let entries = entries.into_iter().cloned().collect();
            recorded.insert(source.clone(), Ok(entries));
        }
    }
}

/// There, refusals and dry runs only add to a message.
fn is_only_for_happened(step: &Step, source: &Source) -> bool {
    step.scopes.iter().all(|scope| {
        let mut names = scope.evidence.iter().filter(|(_, own)| *own == source).map(|(name, _)| name);
        names.all(|name| name.starts_with('_') && scope.happenings.iter().any(|happening| happening.requests == *name))
    })
}

/// Whether `wider` has every entry that `wanted` would.
fn covers(wider: &HistorySource, wanted: &HistorySource) -> bool {
    let by = |history: &HistorySource| history.by.clone().unwrap_or_else(|| "learner".to_owned());
    let has_dry_runs = |history: &HistorySource| !history.ok && !history.verbs.iter().any(|verb| verb == "write");
    (wider.resource == wanted.resource || wanted.resource.split('.').next() == Some(&wider.resource))
        && wider.namespace == wanted.namespace
        && by(wider) == by(wanted)
        && (wider.name == wanted.name || wider.name.as_deref().is_none_or(|name| name == "*"))
        && (wider.subresource == wanted.subresource || wider.subresource.as_deref() == Some("*"))
        && (wider.verbs.is_empty() || !wanted.verbs.is_empty() && verbs(wanted).is_subset(&verbs(wider)))
        && (wanted.ok || !wider.ok)
        && (has_dry_runs(wider) || !has_dry_runs(wanted))
}

fn verbs(history: &HistorySource) -> BTreeSet<&str> {
    let spelt = history.verbs.iter().map(|verb| if verb == "write" { "create update patch" } else { verb });
    spelt.flat_map(str::split_whitespace).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::lab::{Lab, LabSource};

    /// The `n` of each entry that a step gets, from a record of the learner's writes to Pods and their subresources.
    fn narrowed(step: &str) -> Option<Vec<u64>> {
        let lab = format!("format: 1\nid: t\nnamespace: t\nsteps: [{{ id: s, {step} }}]");
        let files = [("lab.yaml", &*lab), ("text/en/lab.md", "# T"), ("text/en/s.md", "# S")];
        let step = Lab::load(&LabSource::of(files), "", "en").unwrap().steps.remove(0);
        let entries = [("a", "", true), ("a", "status", true), ("b", "", true), ("a", "", false)];
        let entries = entries.into_iter().enumerate().map(|(n, (name, subresource, ok))| {
            json!({ "n": n, "by": "learner", "verb": "patch", "resource": "pods", "group": "", "namespace": "t",
                "name": name, "subresource": subresource, "ok": ok, "dryRun": false })
        });
        let wider = json!({ "history": { "resource": "pods", "subresource": "*", "verbs": ["write"] } });
        let mut recorded = HashMap::from([(serde_json::from_value(wider).unwrap(), Ok(entries.collect()))]);
        add_histories(&step, &mut recorded);
        let entries = recorded.get(step.sources()[0])?.as_ref().ok()?.as_array()?;
        entries.iter().map(|entry| entry["n"].as_u64()).collect()
    }

    #[test]
    fn a_wider_history_serves_only_if_it_holds_all_that_is_wanted() {
        for (history, entries) in [
            ("write: pods/a", Some(vec![0])),
            ("write: pods/a/*", Some(vec![0, 1])),
            ("resource: pods, name: a, verbs: [write]", Some(vec![0, 3])),
            ("resource: pods, name: a, verbs: [patch]", None),
            ("resource: pods", None),
            ("delete: pods/a", None),
            ("write: pods/a, by: lab", None),
            ("write: pods/a, namespace: other", None),
            ("write: secrets/a", None),
        ] {
            let step =
                format!("evidence: {{ h: {{ history: {{ {history} }} }} }}, checks: [{{ title: A, that: h != h }}]");
            assert_eq!(narrowed(&step), entries, "{history}");
        }
        assert_eq!(narrowed("checks: [{ happened: { write: pods/a/status } }]"), Some(vec![1]));
    }
}
