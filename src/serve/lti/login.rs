//! The first half of a launch: OpenID Connect's login, which the platform begins.
//!
//! The browser keeps a secret, and `state` and `nonce` are digests of it. So only that browser can finish the launch,
//! and the server remembers nothing of a login.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{LAUNCH_PATH, Registration};
use crate::error::{Error, Result};
use crate::serve::classroom::Classroom;
use crate::serve::secrets::{digest, new_secret};
use crate::text::shorten;

#[derive(Deserialize)]
pub struct Login {
    iss: String,
    client_id: Option<String>,
    login_hint: String,
    lti_message_hint: Option<String>,
}

impl Registration {
    pub(super) fn state(&self, secret: &str) -> String {
        digest(&json!(["state", self.issuer.0, self.client_id.0, secret]).to_string())
    }

    pub(super) fn nonce(&self, secret: &str) -> String {
        digest(&json!(["nonce", self.issuer.0, self.client_id.0, secret]).to_string())
    }
}

impl Classroom {
    /// Gives the `url` to send the browser to, and the `secret` that it must show when it comes back with `state`.
    pub(in crate::serve) fn lti_login(&self, login: &Login) -> Result<Value> {
        let (registration, secret) = (self.registration_for(login)?, new_secret()?);
        let (mut url, state) = (registration.auth_url.clone(), registration.state(&secret));
        url.query_pairs_mut()
            .extend_pairs([
                ("scope", "openid"),
                ("response_type", "id_token"),
                ("response_mode", "form_post"),
                ("prompt", "none"),
                ("client_id", &registration.client_id.0),
                ("redirect_uri", &(self.url()? + LAUNCH_PATH)),
                ("login_hint", &login.login_hint),
                ("state", &state),
                ("nonce", &registration.nonce(&secret)),
            ])
            .extend_pairs(login.lti_message_hint.iter().map(|hint| ("lti_message_hint", hint)));
        Ok(json!({ "url": url.as_str(), "state": state, "secret": secret }))
    }

    fn registration_for(&self, Login { iss, client_id, .. }: &Login) -> Result<&Registration> {
        let fits = |one: &&Registration| one.issuer.0 == *iss && client_id.iter().all(|id| one.client_id.0 == *id);
        match Vec::from_iter(self.class.lti.iter().filter(fits))[..] {
            [only] => Ok(only),
            [] => {
                let client = client_id.as_ref().map(|id| format!(" and the client id `{}`", shorten(id, 100)));
                let (issuer, client) = (shorten(iss, 200), client.unwrap_or_default());
                Err(Error::usage(format!("this class has no registration with the issuer `{issuer}`{client}"))
                    .with_help("the instructor can add one under `lti` in the class file"))
            }
            _ => {
                Err(Error::usage("the LMS sent no client id, and this class has several registrations with its issuer"))
            }
        }
    }
}
