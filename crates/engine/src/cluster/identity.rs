//! Where an API server is, and the tokens that its users prove themselves with.

use std::collections::BTreeMap;
use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Result};
use crate::record::User;

/// A bearer token for each user. Tokens, unlike client certificates, do not expire.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tokens(BTreeMap<String, String>);

impl Tokens {
    /// Draws a token for each of `users` that has none.
    pub fn add(&mut self, users: &[User]) -> Result<()> {
        for user in users {
            self.0.entry(user.name()).or_insert(crate::random::hex(24)?);
        }
        Ok(())
    }

    pub fn of(&self, user: User) -> Result<&str> {
        let token = self.0.get(&user.name()).map(String::as_str);
        token.ok_or_else(|| Error::environment(format!("this cluster was made without the user {}", user.name())))
    }

    pub fn all(&self) -> Vec<String> {
        self.0.values().cloned().collect()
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
