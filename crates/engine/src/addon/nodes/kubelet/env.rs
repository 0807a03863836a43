//! The variables that a container gets.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::container::Container;
use super::run_id::Fault;
use super::world::{CONFIG_MAP, Look, SECRET, decoded, fields, not_found};
use crate::addon::control::Kind;
use crate::addon::object::{amount, items, namespace, text};
use crate::lab::simulate::NeededVariables;
use crate::text::matches_glob;

/// Values can refer to each other, and so double with every line. Only this many bytes of each are kept.
const MAX_VALUE: usize = 4096;

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\$|\$\(([^)]*)\)").expect("the pattern is valid"));

pub type Variables = HashMap<String, String>;

/// The container's variables, or why it cannot be made.
pub fn resolve<'a>(look: &Look<'a>, container: &Container<'a>) -> Result<Variables, String> {
    let mut variables = Variables::new();
    for source in items(&container.spec["envFrom"]) {
        for (kind, key) in [(CONFIG_MAP, "configMapRef"), (SECRET, "secretRef")] {
            for (name, value) in fields(data(look, kind, &source[key])?.unwrap_or(&Value::Null)) {
                variables.insert(format!("{}{name}", text(&source["prefix"])), plain(kind, value));
            }
        }
    }
    for variable in items(&container.spec["env"]) {
        let from = &variable["valueFrom"];
        let value = if from["configMapKeyRef"].is_object() {
            key_of(look, CONFIG_MAP, &from["configMapKeyRef"])?
        } else if from["secretKeyRef"].is_object() {
            key_of(look, SECRET, &from["secretKeyRef"])?
        } else if from["fieldRef"].is_object() {
            Some(field(look, text(&from["fieldRef"]["fieldPath"])))
        } else if from["resourceFieldRef"].is_object() {
            Some(resource(look, container, &from["resourceFieldRef"]))
        } else {
            Some(expand(text(&variable["value"]), &variables))
        };
        variables.extend(value.map(|value| (text(&variable["name"]).to_owned(), value)));
    }
    for mount in items(&container.spec["volumeMounts"]) {
        let names = REFERENCE.captures_iter(text(&mount["subPathExpr"])).filter_map(|found| found.get(1));
        let is_unset = |name: &&str| variables.get(*name).is_none_or(String::is_empty);
        let mut missing: Vec<_> = names.map(|name| name.as_str()).filter(is_unset).collect();
        missing.sort_unstable();
        missing.dedup();
        if !missing.is_empty() {
            return Err(format!("missing value for {}", missing.join(", ")));
        }
    }
    Ok(variables)
}

/// The first variable that the program needs and does not get.
pub fn fault(needed: &NeededVariables, variables: &Variables) -> Option<Fault> {
    needed.patterns().iter().enumerate().find_map(|(index, (name, pattern))| {
        match variables.get(*name).filter(|value| !value.is_empty() || pattern.is_empty()) {
            None => Some(Fault::UnsetVariable(index)),
            Some(value) => (!matches_glob(pattern, value)).then_some(Fault::WrongVariable(index)),
        }
    })
}

/// Fills in `$(NAME)`, and leaves one that is not set as it is.
pub fn expand(value: &str, variables: &Variables) -> String {
    let mut room = MAX_VALUE;
    let filled = REFERENCE.replace_all(value, |found: &Captures| {
        let part = found.get(1).map_or("$", |name| variables.get(name.as_str()).map_or(&found[0], String::as_str));
        let part = cut(part, room);
        room -= part.len();
        part
    });
    cut(&filled, MAX_VALUE)
}

fn cut(value: &str, most: usize) -> String {
    value[..value.floor_char_boundary(most)].to_owned()
}

/// The `data` of the object that `reference` names. There is none if that is optional and absent.
fn data<'a>(look: &Look<'a>, kind: Kind, reference: &'a Value) -> Result<Option<&'a Value>, String> {
    let name = text(&reference["name"]);
    match look.find(kind, name) {
        None if reference.is_object() && reference["optional"] != true => Err(not_found(kind, name)),
        found => Ok(found.map(|object| &object["data"])),
    }
}

fn key_of<'a>(look: &Look<'a>, kind: Kind, reference: &'a Value) -> Result<Option<String>, String> {
    let key = text(&reference["key"]);
    match data(look, kind, reference)?.and_then(|data| data.get(key)) {
        None if reference["optional"] != true => Err(format!(
            "couldn't find key {key} in {} {}/{}",
            kind.kind,
            namespace(look.pod),
            text(&reference["name"])
        )),
        found => Ok(found.map(|value| plain(kind, value))),
    }
}

fn plain(kind: Kind, value: &Value) -> String {
    if kind == SECRET { cut(&decoded(value), MAX_VALUE) } else { cut(text(value), MAX_VALUE) }
}

/// A field of the Pod, as the downward API gives it.
fn field(look: &Look, path: &str) -> String {
    let keyed = path.strip_suffix("']").and_then(|path| path.split_once("['"));
    let (path, key) = keyed.map_or((path, None), |(path, key)| (path, Some(key)));
    let value = match path {
        "status.podIP" | "status.podIPs" => return look.address.clone(),
        "status.hostIP" | "status.hostIPs" => look.world.host_address(),
        _ => path.split('.').chain(key).fold(look.pod, |value, key| &value[key]),
    };
    cut(text(value), MAX_VALUE)
}

/// A request or a limit, as the downward API gives it. With no limit, that is all that the node has.
fn resource(look: &Look, own: &Container, reference: &Value) -> String {
    let (bound, resource) = text(&reference["resource"]).split_once('.').unwrap_or_default();
    let named = items(&look.pod["spec"]["containers"]).iter().find(|it| it["name"] == reference["containerName"]);
    let set = amount(resource, &named.unwrap_or(own.spec)["resources"][bound][resource]);
    let whole = amount(resource, &look.world.node["status"]["allocatable"][resource]).filter(|_| bound == "limits");
    let unit = if resource == "cpu" { 1000 } else { 1 };
    let divisor = amount(resource, &reference["divisor"]).filter(|divisor| *divisor > 0).unwrap_or(unit);
    ((set.or(whole).unwrap_or(0) + divisor - 1) / divisor).to_string()
}
