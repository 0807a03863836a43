//! Where an Ingress sends a request.

use serde::Deserialize;
use serde_json::Value;

use super::{
    Judged, because, ensure_named, ensure_stays, items, listed, name, number, or, plain, service, text, title,
};

#[derive(Deserialize)]
pub struct Route {
    ingress: Value,
    services: Vec<Value>,
    host: Option<String>,
    path: String,
    to: Option<String>,
    port: Value,
    strict: bool,
    path_type: Value,
    class: Value,
    tls: Value,
}

/// How closely a rule's host fits, if it does. A wildcard stands for one label.
fn host_fit(rule: &str, host: &str) -> Option<u8> {
    let is_under = |domain| host.split_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(domain));
    match rule.strip_prefix("*.") {
        _ if rule.is_empty() => Some(0),
        Some(domain) => is_under(domain).then_some(1),
        None => rule.eq_ignore_ascii_case(host).then_some(2),
    }
}

/// The length that matched, and whether it is exact. A prefix matches whole elements.
fn path_fit(entry: &Value, path: &str) -> Option<(usize, bool)> {
    let own = text(&entry["path"]);
    let prefix = own.trim_end_matches('/');
    if entry["pathType"] == "Exact" {
        return (own == path).then_some((prefix.len(), true));
    }
    path.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with('/')).map(|_| (prefix.len(), false))
}

fn in_words((host, entry): (&str, &Value)) -> String {
    format!("{}{} ({})", if host.is_empty() { "*" } else { host }, text(&entry["path"]), text(&entry["pathType"]))
}

impl Route {
    fn rules(&self) -> impl Iterator<Item = (&str, &Value)> {
        let rules = items(&self.ingress["spec"]["rules"]).iter();
        rules.flat_map(|rule| items(&rule["http"]["paths"]).iter().map(|entry| (text(&rule["host"]), entry)))
    }

    pub fn judge(&self) -> Judged {
        let (title, spec, host) =
            (title(&self.ingress), &self.ingress["spec"], self.host.as_deref().unwrap_or_default());
        ensure_stays(&self.ingress)?;
        let request = format!("{host}{}", self.path);
        let fitting = self
            .rules()
            .filter_map(|(own, entry)| Some(((host_fit(own, host)?, path_fit(entry, &self.path)?), (own, entry))));
        // Of two that fit alike, the first counts.
        let rule = fitting.min_by_key(|(fit, _)| std::cmp::Reverse(*fit)).map(|(_, rule)| rule);
        let backend = rule.map_or(&spec["defaultBackend"], |(_, entry)| &entry["backend"]);
        let taker =
            rule.map_or_else(|| "its default backend".to_owned(), |rule| format!("its rule {}", in_words(rule)));
        let found = backend["service"]["name"]
            .as_str()
            .map_or_else(|| "a resource".to_owned(), |name| format!("Service/{name}"));
        let said = format!("{title} sends {request} to {found}, by {taker}");
        let Some(to) = self.to.as_deref().map(|to| to.rsplit('/').next().unwrap_or(to)) else {
            return if backend.is_null() {
                Ok(())
            } else {
                because(format!("{said}. The task asks that nothing takes it."))
            };
        };
        if backend.is_null() {
            return because(format!(
                "No rule of {title} matches {request}. Its rules: {}.",
                listed(self.rules().map(in_words))
            ));
        }
        if backend["service"]["name"] != to {
            return because(format!("{said}. The task asks for Service/{to}."));
        }
        let is_very = |(own, entry): (&str, &Value)| {
            own.eq_ignore_ascii_case(host)
                && text(&entry["path"]).trim_end_matches('/') == self.path.trim_end_matches('/')
        };
        if self.strict && !rule.is_some_and(is_very) {
            return because(format!("{said}. The task asks for a rule with just that host and path."));
        }
        let path_type = rule.map_or(&Value::Null, |(_, entry)| &entry["pathType"]);
        ensure_named(&format!("The pathType by which {title} takes {request}"), path_type, &self.path_type)?;
        self.ensure_port(to, &backend["service"]["port"])?;
        let class =
            or(&spec["ingressClassName"], &self.ingress["metadata"]["annotations"]["kubernetes.io/ingress.class"]);
        ensure_named(&format!("The class of {title}"), class, &self.class)?;
        self.ensure_tls(host)
    }

    fn ensure_port(&self, to: &str, port: &Value) -> Judged {
        let title = title(&self.ingress);
        let Some(service) = self.services.iter().find(|service| name(service) == to) else {
            return because(format!("{title} sends the request to Service/{to}, which does not exist."));
        };
        ensure_stays(&serde_json::json!({ "kind": "Service", "metadata": service["metadata"] }))?;
        let port = or(&port["number"], &port["name"]);
        let is_as_written = self.port.is_null() || plain(port) == plain(&self.port);
        match items(&service["spec"]["ports"]).iter().find(|own| service::is_port(own, port)) {
            Some(own) if is_as_written || service::is_port(own, &self.port) => Ok(()),
            None if is_as_written && service["spec"]["type"] == "ExternalName" && number(port).is_some() => Ok(()),
            Some(_) => super::differs(&format!("The port of Service/{to} that {title} uses"), port, &self.port),
            None => because(format!(
                "{title} sends the request to the port {} of Service/{to}, whose ports are {}. An Ingress names the Service's port, and not the Pod's.",
                plain(port),
                listed(items(&service["spec"]["ports"]).iter().map(|own| plain(&own["port"])))
            )),
        }
    }

    fn ensure_tls(&self, host: &str) -> Judged {
        let title = title(&self.ingress);
        let covers = |entry: &&Value| {
            let hosts = items(&entry["hosts"]);
            hosts.is_empty()
                || host.is_empty()
                || hosts.iter().any(|own| text(own) == host || host_fit(text(own), host).is_some())
        };
        let secrets: Vec<&Value> =
            items(&self.ingress["spec"]["tls"]).iter().filter(covers).map(|entry| &entry["secretName"]).collect();
        match (&self.tls, secrets.first()) {
            (Value::Null, _) | (Value::Bool(false), None) | (Value::Bool(true), Some(_)) => Ok(()),
            (Value::Bool(false), Some(_)) => {
                because(format!("{title} has TLS for that host, and the task asks for none."))
            }
            (_, None) => because(format!("No entry under spec.tls of {title} covers that host.")),
            (wanted, Some(_)) if secrets.contains(&wanted) => Ok(()),
            (wanted, Some(first)) => super::differs(&format!("The Secret for TLS of {title}"), first, wanted),
        }
    }
}
