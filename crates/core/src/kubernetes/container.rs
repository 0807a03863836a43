//! The resources and the security context that are in force for a container.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::workload::{Workload, all_containers, capital};
use super::{Judged, bad_parameter, because, differs, ensure_alike, entries, items, listed, one_or_more, or, text};
use crate::expr::quantity;
use crate::text::brief;

#[derive(Deserialize)]
pub struct Resources {
    workload: Value,
    container: Option<String>,
    requests: Map<String, Value>,
    limits: Map<String, Value>,
}

impl Resources {
    pub fn judge(&self) -> Judged {
        let workload = Workload::new(&self.workload)?;
        if self.requests.is_empty() && self.limits.is_empty() {
            return bad_parameter("give `requests` or `limits`");
        }
        let containers = items(&workload.spec()["containers"]);
        // What a Pod has for all of its containers is its only one's.
        let shared = if containers.len() == 1 { &workload.spec()["resources"] } else { &Value::Null };
        for container in workload.choose(self.container.as_deref(), containers.iter())? {
            let (own, whose) = (&container["resources"], workload.naming(container));
            for (name, wanted) in &self.requests {
                let found = [own, shared].map(|resources| or(&resources["requests"][name], &resources["limits"][name]));
                ensure_amount(&format!("The {name} request of {whose}"), or(found[0], found[1]), wanted)?;
            }
            for (name, wanted) in &self.limits {
                let found = or(&own["limits"][name], &shared["limits"][name]);
                ensure_amount(&format!("The {name} limit of {whose}"), found, wanted)?;
            }
        }
        Ok(())
    }
}

fn ensure_amount(what: &str, found: &Value, wanted: &Value) -> Judged {
    let is_set = quantity(found).is_some_and(|amount| amount > 0.0);
    match wanted {
        Value::Null if is_set => because(format!("{what} is {}, and the task asks for none.", brief(found))),
        Value::Null => Ok(()),
        _ if wanted == "any" && is_set => Ok(()),
        _ if wanted == "any" => differs(what, found, &"one above zero".into()),
        _ if quantity(wanted).is_none() => bad_parameter(format!("{} is not a quantity", brief(wanted))),
        _ => ensure_alike(what, found, wanted),
    }
}

#[derive(Deserialize)]
pub struct Security {
    workload: Value,
    container: Option<String>,
    /// By the names of their fields.
    settings: Value,
    add: Value,
    drop: Value,
}

fn capabilities(list: &Value) -> BTreeSet<String> {
    let plain = |name: &Value| text(name).to_ascii_uppercase().trim_start_matches("CAP_").to_owned();
    one_or_more(list).iter().map(plain).collect()
}

impl Security {
    pub fn judge(&self) -> Judged {
        let workload = Workload::new(&self.workload)?;
        if entries(&self.settings).all(|(_, wanted)| wanted.is_null()) && self.add.is_null() && self.drop.is_null() {
            return bad_parameter("give a setting to check, such as `run_as_user`");
        }
        for container in workload.choose(self.container.as_deref(), all_containers(workload.spec()))? {
            let (own, whose) = (&container["securityContext"], workload.naming(container));
            self.ensure_settings(own, &workload.spec()["securityContext"], &whose)?;
            self.ensure_capabilities(own, &capital(&whose))?;
        }
        Ok(())
    }

    fn ensure_settings(&self, own: &Value, pod: &Value, whose: &str) -> Judged {
        let set = |field: &str| or(&own[field], &pod[field]);
        for (field, wanted) in entries(&self.settings) {
            let found = match field.as_str() {
                "seccompProfile" if own["privileged"] == true && !wanted.is_null() && wanted != "Unconfined" => {
                    return because(format!("{} is privileged, so no seccomp profile confines it.", capital(whose)));
                }
                "seccompProfile" => &set(field)["type"],
                "allowPrivilegeEscalation" => or(set(field), &Value::Bool(true)),
                "privileged" | "readOnlyRootFilesystem" | "runAsNonRoot" => or(set(field), &Value::Bool(false)),
                _ => set(field),
            };
            let overrides = !own[field].is_null() && !pod[field].is_null();
            let note = if overrides { ", where the container's overrides the Pod's," } else { "" };
            ensure_alike(&format!("For {whose}, {field}{note}"), found, wanted)?;
        }
        if self.settings["runAsNonRoot"] == true && *set("runAsUser") == 0 {
            return because(format!("For {whose}, runAsUser is 0, so with runAsNonRoot it cannot start."));
        }
        Ok(())
    }

    /// A runtime heeds `ALL` first, then the other additions, then the other drops.
    fn ensure_capabilities(&self, own: &Value, whose: &str) -> Judged {
        let (add, drop) = (capabilities(&self.add), capabilities(&self.drop));
        let dropped = capabilities(&own["capabilities"]["drop"]);
        let added = &capabilities(&own["capabilities"]["add"]) - &dropped;
        if own["privileged"] == true && !drop.is_empty() {
            return because(format!("{whose} is privileged, so it keeps every capability."));
        }
        let is_dropped = |name: &&String| dropped.contains(*name) || dropped.contains("ALL") && !added.contains(*name);
        if let Some(kept) = drop.iter().find(|name| !is_dropped(name)) {
            return because(format!("{whose} does not drop the capability {kept}."));
        }
        if (!self.add.is_null() || drop.contains("ALL")) && added != add {
            let found = match added.len() {
                0 => "no capability".to_owned(),
                1 => format!("the capability {}", listed(added)),
                _ => format!("the capabilities {}", listed(added)),
            };
            return because(format!("{whose} adds {found}, and the task asks for {}.", listed(add)));
        }
        Ok(())
    }
}
