//! The nodes that a workload's own rules let its Pods onto.

use serde::Deserialize;
use serde_json::{Value, json};

use super::selector::{admits, in_words, selects};
use super::workload::Workload;
use super::{Judged, Work, bad_parameter, because, entries, items, listed, name, number, one_or_more, plain, text};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
const HOSTNAME: &str = "kubernetes.io/hostname";
/// Stands for a node's name among the keys of labels, none of which has a space.
const NODE_NAME: &str = "node name";

#[derive(Deserialize)]
pub struct Placement {
    workload: Value,
    nodes: Vec<Value>,
    only_on: Option<serde_json::Map<String, Value>>,
    never_on: Option<serde_json::Map<String, Value>>,
    tolerates: Value,
    spread: Value,
}

/// Requirements that must all hold. A Pod may go where any one of its terms does.
type Term = Vec<Value>;

fn terms(spec: &Value, work: &Work) -> Judged<Vec<Term>> {
    let equal = |key: &str, value: &Value| json!({ "key": key, "operator": "In", "values": [value] });
    let mut always: Term = entries(&spec["nodeSelector"]).map(|(key, value)| equal(key, value)).collect();
    always.extend(spec.get("nodeName").map(|name| equal(NODE_NAME, name)));
    let Some(required) = spec["affinity"]["nodeAffinity"].get(REQUIRED) else { return Ok(vec![always]) };
    let mut terms = Vec::new();
    for term in items(&required["nodeSelectorTerms"]) {
        work.read(&spec["nodeSelector"])?;
        let on_name =
            |field: &Value| json!({ "key": NODE_NAME, "operator": field["operator"], "values": field["values"] });
        let fields = items(&term["matchFields"]).iter().map(on_name);
        let own: Term = items(&term["matchExpressions"]).iter().cloned().chain(fields).collect();
        // An empty term matches no node.
        if !own.is_empty() {
            terms.push([own, always.clone()].concat());
        }
    }
    Ok(terms)
}

fn fits(term: &Term, node: &Value) -> bool {
    term.iter().all(|requirement| {
        let key = text(&requirement["key"]);
        admits(requirement, if key == NODE_NAME { Some(name(node)) } else { node["metadata"]["labels"][key].as_str() })
    })
}

/// A list is any of its values, and null any value at all.
fn is_asked(asked: &Value, value: Option<&str>) -> bool {
    value.is_some_and(|value| asked.is_null() || one_or_more(asked).iter().any(|own| plain(own) == value))
}

/// Whether the term lets a label have a value that is asked, and one that is not. Only values that something names can differ.
fn lets_label_be(term: &Term, key: &str, asked: &Value, work: &Work) -> Judged<(bool, bool)> {
    let own: Vec<&Value> = term.iter().filter(|requirement| requirement["key"] == key).collect();
    let named = || own.iter().flat_map(|requirement| items(&requirement["values"])).chain(one_or_more(asked));
    let beside = named().filter_map(number).flat_map(|bound| [bound.saturating_sub(1), bound.saturating_add(1)]);
    let values = named().map(plain).chain(beside.map(|value| value.to_string())).chain(["any other".to_owned()]);
    let (mut right, mut wrong) = (false, false);
    for value in values.map(Some).chain([None]) {
        own.iter().try_for_each(|requirement| work.read(requirement))?;
        if own.iter().all(|requirement| admits(requirement, value.as_deref())) {
            *(if is_asked(asked, value.as_deref()) { &mut right } else { &mut wrong }) = true;
        }
    }
    Ok((right, wrong))
}

impl Placement {
    pub fn judge(&self, work: &Work) -> Judged {
        let workload = Workload::new(&self.workload)?;
        if self.only_on.is_none() && self.never_on.is_none() && self.tolerates.is_null() && self.spread.is_null() {
            return bad_parameter("give `only_on`, `never_on`, `tolerates` or `spread`");
        }
        for (labels, is_wanted) in [(&self.only_on, true), (&self.never_on, false)] {
            if let Some(labels) = labels {
                self.ensure_nodes(workload, &labels.clone().into(), is_wanted, work)?;
            }
        }
        one_or_more(&self.tolerates).iter().try_for_each(|taint| ensure_tolerates(workload, text(taint)))?;
        match &self.spread {
            Value::Bool(true) => ensure_spread(workload, HOSTNAME),
            Value::String(key) => ensure_spread(workload, key),
            Value::Null => Ok(()),
            _ => bad_parameter("`spread` must be true or a topology key"),
        }
    }

    fn ensure_nodes(&self, workload: Workload, labels: &Value, is_wanted: bool, work: &Work) -> Judged {
        let (title, mut spec) = (workload.title(), workload.spec().clone());
        // The scheduler writes nodeName too, and a Pod that it has placed by luck has no rule.
        let conditions = &workload.template["status"]["conditions"];
        let managers = items(&workload.template["metadata"]["managedFields"]);
        let is_own_choice = managers.iter().any(|manager| manager["fieldsV1"]["f:spec"].get("f:nodeName").is_some());
        if !conditions.is_null() && !is_own_choice {
            spec.as_object_mut().map(|spec| spec.remove("nodeName"));
        }
        let terms = terms(&spec, work)?;
        let is_right = |node: &Value| {
            is_wanted == entries(labels).all(|(key, asked)| is_asked(asked, node["metadata"]["labels"][key].as_str()))
        };
        // A control-plane node that keeps it off is no choice. Any other taint may be the learner's way round the task.
        let is_reserved = |node: &&Value| {
            items(&node["spec"]["taints"]).iter().any(|taint| taint["key"] == CONTROL_PLANE)
                && ensure_tolerates(workload, &format!("{CONTROL_PLANE}:NoSchedule")).is_err()
                && !(is_wanted && is_right(node))
        };
        let nodes: Vec<&Value> = self.nodes.iter().filter(|node| !is_reserved(node)).collect();
        let mut allowed = Vec::new();
        for &node in &nodes {
            terms.iter().flatten().try_for_each(|requirement| work.read(requirement))?;
            allowed.extend(Some(node).filter(|node| terms.iter().any(|term| fits(term, node))));
        }
        let goal = format!("{} nodes with {}", if is_wanted { "on" } else { "off" }, in_words(labels));
        let is_preferred =
            spec["affinity"]["nodeAffinity"].get("preferredDuringSchedulingIgnoredDuringExecution").is_some();
        let note = if is_preferred { " A preferred affinity is only a wish." } else { "" };
        let wrong: Vec<&str> = allowed.iter().filter(|node| !is_right(node)).map(|node| name(node)).collect();
        if !wrong.is_empty() {
            return because(format!(
                "The rules of {title} let it run on {}, and must keep it {goal}.{note}",
                listed(wrong)
            ));
        }
        let right = nodes.iter().filter(|node| is_right(node)).count();
        if terms.is_empty() || allowed.is_empty() && right > 0 {
            return because(format!("No node fits the rules of {title}, which must keep it {goal}."));
        }
        if 0 < right && right < nodes.len() {
            return Ok(());
        }
        // These nodes cannot tell a rule from none.
        for term in &terms {
            let lets = entries(labels)
                .map(|(key, asked)| lets_label_be(term, key, asked, work))
                .collect::<Judged<Vec<_>>>()?;
            let names_node = |it: &Value| it["operator"] == "In" && (it["key"] == NODE_NAME || it["key"] == HOSTNAME);
            let is_pinned = !allowed.is_empty() && term.iter().any(names_node);
            let holds = if is_wanted {
                lets.iter().all(|it| *it == (true, false))
            } else {
                lets.iter().any(|(asked, _)| !asked)
            };
            if !holds && !is_pinned {
                return because(format!("No nodeSelector or required node affinity keeps {title} {goal}.{note}"));
            }
        }
        Ok(())
    }
}

/// `taint` is written as for `kubectl taint`.
fn ensure_tolerates(workload: Workload, taint: &str) -> Judged {
    let (label, effect) = taint.split_once(':').unwrap_or_default();
    if !["NoSchedule", "PreferNoSchedule", "NoExecute"].contains(&effect) {
        return bad_parameter("write a taint as key=value:Effect or key:Effect");
    }
    let (key, value) = label.split_once('=').unwrap_or((label, ""));
    let tolerates = |toleration: &Value| {
        let is_open_or = |field: &str, wanted: &str| ["", wanted].contains(&text(&toleration[field]));
        let has_value = toleration["operator"] == "Exists" || text(&toleration["value"]) == value;
        is_open_or("effect", effect) && is_open_or("key", key) && has_value
    };
    if items(&workload.spec()["tolerations"]).iter().any(tolerates) {
        return Ok(());
    }
    because(format!("No toleration of {} matches the taint {taint} in its key, value and effect.", workload.title()))
}

fn ensure_spread(workload: Workload, key: &str) -> Judged {
    let (spec, title) = (workload.spec(), workload.title());
    let namespace = &workload.object["metadata"]["namespace"];
    let is_for_own_namespace = |term: &&Value| {
        let (listed, selector) = (items(&term["namespaces"]), &term["namespaceSelector"]);
        listed.is_empty() && selector.is_null()
            || listed.contains(namespace)
            || selects(selector, &json!({ "kubernetes.io/metadata.name": namespace }))
    };
    let is_even = |rule: &&Value| rule["maxSkew"] == 1 && rule["whenUnsatisfiable"] == "DoNotSchedule";
    let apart = items(&spec["affinity"]["podAntiAffinity"][REQUIRED]).iter().filter(is_for_own_namespace);
    let even = items(&spec["topologySpreadConstraints"]).iter().filter(is_even);
    let rules: Vec<&Value> = apart.chain(even).filter(|rule| rule["topologyKey"] == key).collect();
    let counts_own_pods =
        |rule: &&Value| selects(&rule["labelSelector"], workload.labels()) && rule["mismatchLabelKeys"].is_null();
    if rules.iter().any(counts_own_pods) || workload.kind() == "DaemonSet" && key == HOSTNAME {
        Ok(())
    } else if rules.is_empty() {
        because(format!(
            "Nothing makes {title} spread its Pods by {key}. That takes a required podAntiAffinity, \
             or a topology spread constraint with maxSkew 1 and DoNotSchedule."
        ))
    } else {
        because(format!(
            "The labelSelector by which {title} spreads does not select its own Pods, whose labels are {}.",
            in_words(workload.labels())
        ))
    }
}
