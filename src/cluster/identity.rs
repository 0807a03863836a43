//! Who talks to the API server, and the keys that prove it.

use std::collections::BTreeMap;
use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Result};
use crate::lab::Need;
use crate::store;

/// An API user. The history tells the learner's work from everyone else's by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum User {
    Learner,
    /// The lab's own set-up.
    Lab,
    /// labrun looking at the cluster. It is left out of the history.
    Checker,
    /// A learner's script under test, which may only read. It is left out of the history.
    Reader,
    Controller,
    Addon(Need),
}

impl User {
    /// What a lab calls this user in `by`.
    pub fn role(self) -> &'static str {
        match self {
            Self::Learner => "learner",
            Self::Lab => "lab",
            Self::Checker => "checker",
            Self::Reader => "reader",
            Self::Controller => "controller",
            Self::Addon(need) => need.name(),
        }
    }

    /// What the API server calls this user.
    pub fn name(self) -> String {
        format!("labrun:{}", self.role())
    }

    /// The role of whoever the audit log calls `name`. Kubernetes' own users are all controllers.
    pub fn role_of(name: &str) -> &str {
        let own = name.starts_with("system:serviceaccount:kube-system:")
            || (name.starts_with("system:") && !name.starts_with("system:serviceaccount:"));
        name.strip_prefix("labrun:").unwrap_or(if own { Self::Controller.role() } else { name })
    }

    pub(super) fn all(needs: &[Need]) -> Vec<Self> {
        let fixed = [Self::Learner, Self::Lab, Self::Checker, Self::Reader, Self::Controller];
        fixed.into_iter().chain(needs.iter().copied().map(Self::Addon)).collect()
    }
}

/// A bearer token for each user. Tokens, unlike client certificates, do not expire.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tokens(BTreeMap<String, String>);

impl Tokens {
    /// Draws a token for each of `users` that has none.
    pub fn add(&mut self, users: &[User]) -> Result<()> {
        for user in users {
            self.0.entry(user.name()).or_insert(store::random_hex(24)?);
        }
        Ok(())
    }

    pub fn of(&self, user: User) -> Result<&str> {
        let token = self.0.get(&user.name()).map(String::as_str);
        token.ok_or_else(|| Error::environment(format!("this cluster was made without the user {}", user.name())))
    }

    /// The file for the API server's `--token-auth-file`.
    pub fn csv(&self) -> String {
        let mut csv = String::new();
        for (name, token) in &self.0 {
            let group = if *name == User::Reader.name() { "" } else { ",system:masters" };
            let _ = writeln!(csv, "{token},{name},{name}{group}");
        }
        csv
    }
}

/// Where an API server listens, and the certificate to trust it by.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Endpoint {
    pub port: u16,
    /// In PEM.
    pub authority: String,
}

impl Endpoint {
    pub(super) fn kubeconfig(&self, token: &str, namespace: &str) -> serde_json::Value {
        let cluster = json!({
            "server": format!("https://127.0.0.1:{}", self.port),
            "certificate-authority-data": STANDARD.encode(&self.authority),
        });
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "labrun",
            "clusters": [{ "name": "labrun", "cluster": cluster }],
            "users": [{ "name": "labrun", "user": { "token": token } }],
            "contexts": [{ "name": "labrun", "context": { "cluster": "labrun", "user": "labrun", "namespace": namespace } }],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn audit_names_become_roles() {
        for (name, role) in [
            ("labrun:learner", "learner"),
            ("system:kube-scheduler", "controller"),
            ("system:serviceaccount:kube-system:horizontal-pod-autoscaler", "controller"),
            ("system:serviceaccount:team:robot", "system:serviceaccount:team:robot"),
        ] {
            assert_eq!(User::role_of(name), role);
        }
    }
}
