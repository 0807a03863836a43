//! What a platform says in a launch's token, and verifying that it did.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;
use serde_json::Value;

use super::Platform;
use crate::error::{Error, Result};
use crate::text::shorten;

/// For clocks that differ, in seconds.
pub const LEEWAY: u32 = 60;
pub const VERSION: &str = "1.3.0";
/// The roles in a course. Those in an institution or a system have other prefixes, and count for nothing.
const MEMBERSHIP: &str = "http://purl.imsglobal.org/vocab/lis/v2/membership#";

#[derive(Deserialize)]
pub struct Claims {
    pub sub: String,
    aud: Value,
    azp: Option<String>,
    pub exp: f64,
    pub nonce: String,
    pub name: Option<String>,
    pub email: Option<String>,
    pub email_verified: Option<bool>,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/version")]
    version: String,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/message_type")]
    pub message_type: MessageType,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/deployment_id")]
    pub deployment: String,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/roles")]
    roles: Vec<String>,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/context")]
    course: Option<Identified>,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti/claim/target_link_uri")]
    pub target: Option<String>,
    #[serde(default, rename = "https://purl.imsglobal.org/spec/lti/claim/custom")]
    pub custom: Value,
    #[serde(default, rename = "https://purl.imsglobal.org/spec/lti/claim/lis")]
    pub lis: Value,
    #[serde(default, rename = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint")]
    pub grade_service: Value,
    #[serde(rename = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings")]
    pub deep_linking: Option<DeepLinkingSettings>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum MessageType {
    LtiResourceLinkRequest,
    LtiDeepLinkingRequest,
}

#[derive(Deserialize)]
struct Identified {
    id: String,
}

#[derive(Deserialize)]
pub struct DeepLinkingSettings {
    pub deep_link_return_url: String,
    pub accept_types: Vec<String>,
    pub data: Option<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Instructor,
    Learner,
}

impl Claims {
    pub fn role(&self) -> Result<Role> {
        let has = |name| self.roles.iter().any(|role| role.strip_prefix(MEMBERSHIP) == Some(name));
        if has("Instructor") || has("Administrator") {
            Ok(Role::Instructor)
        } else if has("Learner") {
            Ok(Role::Learner)
        } else {
            Err(Error::usage("the LMS says that you are neither a learner nor an instructor in this course"))
        }
    }
}

pub fn refused(why: impl std::fmt::Display) -> Error {
    Error::usage(why).with_help("open the assignment in the LMS again, and tell your instructor if that does not help")
}

fn explain(error: jsonwebtoken::errors::Error) -> Error {
    match error.kind() {
        ErrorKind::InvalidSignature => refused("the launch's signature is wrong"),
        ErrorKind::InvalidIssuer => refused("the launch is from another issuer"),
        ErrorKind::InvalidAudience => refused("the launch is for another tool"),
        ErrorKind::ExpiredSignature => refused("the launch has expired"),
        ErrorKind::ImmatureSignature => refused("the launch is not valid yet"),
        _ => refused(format!("the launch cannot be read: {}", shorten(&error.to_string(), 200))),
    }
}

impl Platform {
    /// The claims, if this platform signed them lately, for labrun and for a course of this class.
    pub(super) async fn verify(&self, token: &str) -> Result<Claims> {
        let registration = &self.registration;
        let header = jsonwebtoken::decode_header(token).ok().filter(|header| header.alg == Algorithm::RS256);
        let header = header.ok_or_else(|| refused("the launch is not signed with RS256"))?;
        let key = self.keys.find(&registration.jwks_url, header.kid.as_deref()).await?;
        let key = key.ok_or_else(|| refused("the launch is signed with a key that the LMS does not publish"))?;

        let mut validation = Validation::new(Algorithm::RS256);
        validation.set_required_spec_claims(&["iss", "aud", "sub", "exp"]);
        validation.set_issuer(&[&registration.issuer.0]);
        validation.set_audience(&[&registration.client_id.0]);
        validation.leeway = LEEWAY.into();
        validation.validate_nbf = true;
        let key = DecodingKey::from_jwk(&key).map_err(explain)?;
        let claims: Claims = jsonwebtoken::decode(token, &key, &validation).map_err(explain)?.claims;

        let has_other_audience = claims.aud.as_array().is_some_and(|audiences| audiences.len() > 1);
        if claims.azp.as_ref().map_or(has_other_audience, |party| *party != registration.client_id.0) {
            return Err(refused("the launch is for another tool"));
        }
        if claims.version != VERSION {
            return Err(refused(format!("the launch is not of LTI {VERSION}")));
        }
        if claims.sub.is_empty() {
            return Err(refused("the launch does not say who you are"));
        }
        let course = claims.course.as_ref().ok_or_else(|| refused("the launch is not from a course"))?;
        for (what, id, listed) in [
            ("deployment", &claims.deployment, &registration.deployments),
            ("course", &course.id, &registration.courses),
        ] {
            if !listed.iter().any(|known| known.0 == *id) {
                let id = shorten(id, 255);
                return Err(Error::usage(format!("the LMS's {what} `{id}` is not one of this class's")).with_help(
                    format!("to connect it, add that id to `{what}s` in the class file, and restart labrun"),
                ));
            }
        }
        Ok(claims)
    }
}
