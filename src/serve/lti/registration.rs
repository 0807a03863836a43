//! The class file's `lti` key.

use std::net::IpAddr;

use reqwest::Url;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::serve::class_file::Places;
use crate::text::{Segment, shorten};

/// All hosted Canvas schools share one issuer, so it takes the client id too to name one.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an `issuer`, a `client_id` and the platform's addresses")]
pub struct Registration {
    pub issuer: Id,
    pub client_id: Id,
    pub deployments: Vec<Id>,
    /// The ids of the platform's courses whose members belong to this class.
    #[serde(default)]
    pub courses: Vec<Id>,
    #[serde(deserialize_with = "endpoint")]
    pub auth_url: Url,
    #[serde(deserialize_with = "endpoint")]
    pub token_url: Url,
    #[serde(deserialize_with = "endpoint")]
    pub jwks_url: Url,
}

/// Text, which YAML takes for a number if it has only digits.
#[derive(Clone, PartialEq)]
pub struct Id(pub String);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) if !text.trim().is_empty() => Ok(Self(text.trim().to_owned())),
            Value::Number(number) if number.is_u64() => Ok(Self(number.to_string())),
            _ => Err(D::Error::custom("write the id as the platform shows it, between quotes")),
        }
    }
}

fn endpoint<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    let written = String::deserialize(deserializer)?;
    let url = Url::parse(&written).ok().filter(|url| url.scheme() == "https" || is_on_this_machine(url));
    url.ok_or_else(|| D::Error::custom(format!("{} is not an https:// address", shorten(&written, 100))))
}

pub(super) fn is_on_this_machine(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let is_loopback = host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback());
    matches!(url.scheme(), "http" | "https") && (is_loopback || host == "localhost")
}

impl Registration {
    /// An address from one of the platform's messages. Only a platform on this machine may name another there.
    pub(super) fn service_url(&self, text: &str) -> Option<Url> {
        Url::parse(text).ok().filter(|url| match is_on_this_machine(url) {
            true => is_on_this_machine(&self.token_url),
            false => url.scheme() == "https",
        })
    }
}

pub fn ensure_distinct(registrations: &[Registration], places: &Places) -> Result<()> {
    for (index, one) in registrations.iter().enumerate() {
        if registrations[..index].iter().any(|other| other.issuer == one.issuer && other.client_id == one.client_id) {
            let error = Error::usage("an earlier registration has the same `issuer` and `client_id`")
                .with_help("list all their deployments and courses in one");
            return Err(places.blame(&["lti".into(), Segment::Index(index)], error));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_platform_elsewhere_can_name_only_https_addresses_elsewhere() {
        let url = "https://lms.example.edu/";
        let written = json!({
            "issuer": url, "client_id": 7, "deployments": [], "auth_url": url, "token_url": url, "jwks_url": url,
        });
        let registration: Registration = serde_json::from_value(written).unwrap();
        assert!(registration.service_url("https://school.example.edu/items/1?type_id=2").is_some());
        for url in ["http://lms.example.edu/", "https://localhost/", "http://[::1]/", "javascript:alert(1)", "/items"] {
            assert_eq!(registration.service_url(url), None, "{url}");
        }
    }
}
