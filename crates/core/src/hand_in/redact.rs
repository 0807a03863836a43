//! Taking keys and tokens out of what is handed in.
//!
//! Each is replaced by letters that come from its digest, of the same length and in the same place. So two that were
//! equal stay equal, in a file and in the cluster, and a check that compares them or reads a token's claims still works.

use std::borrow::Cow;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::{Captures, Regex};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::record::Missing;

/// A Secret may hold a kubeconfig, which holds a key, each in base64.
const MAX_WRAPPING: usize = 3;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static PRIVATE_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----)(.*?)(-----END|\z)"));
/// In a key's body: a line break as JSON writes it, or a line's letters.
static KEY_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\+[nr]|([A-Za-z0-9+/]{16,})"));
/// A JSON Web Token, such as a ServiceAccount's. Without its signature it opens nothing.
static WEB_TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(eyJ[A-Za-z0-9_-]+\.[A-Za-z0-9_-]+\.)([A-Za-z0-9_-]{16,})"));
static BASE64: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9+/]{40,}={0,2}"));

#[derive(Default)]
pub struct Redactor {
    /// Those that cannot be told by their form: the cluster's own.
    pub tokens: Vec<String>,
}

fn stand_in(secret: &str) -> String {
    hex::encode(Sha256::digest(secret)).chars().cycle().take(secret.len()).collect()
}

impl Redactor {
    pub fn text(&self, text: &str) -> String {
        self.redact(text, MAX_WRAPPING)
    }

    pub(super) fn value(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.text(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.value(item)).collect(),
            Value::Object(map) => map.into_iter().map(|(key, value)| (key, self.value(value))).collect(),
            other => other,
        }
    }

    pub(super) fn missing(&self, missing: Missing) -> Missing {
        Missing { message: self.text(&missing.message), found: missing.found.map(|line| self.text(&line)), ..missing }
    }

    fn redact(&self, text: &str, wrapping: usize) -> String {
        let key_line =
            |line: &Captures| line.get(1).map_or_else(|| line[0].to_owned(), |letters| stand_in(letters.as_str()));
        let text = PRIVATE_KEY.replace_all(text, |key: &Captures| {
            format!("{}{}{}", &key[1], KEY_LINE.replace_all(&key[2], key_line), &key[3])
        });
        let mut text = WEB_TOKEN.replace_all(&text, |token: &Captures| format!("{}{}", &token[1], stand_in(&token[2])));
        for token in &self.tokens {
            if text.contains(token) {
                text = Cow::Owned(text.replace(token, &stand_in(token)));
            }
        }
        let unwrapped = |found: &Captures| {
            let inner = STANDARD
                .decode(&found[0])
                .ok()
                .filter(|_| wrapping > 0)
                .and_then(|bytes| String::from_utf8(bytes).ok());
            inner.map_or_else(|| found[0].to_owned(), |inner| STANDARD.encode(self.redact(&inner, wrapping - 1)))
        };
        BASE64.replace_all(&text, unwrapped).into_owned()
    }
}
