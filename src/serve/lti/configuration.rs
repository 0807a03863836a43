//! What an LMS's administrator needs in order to register labrun. None of it is secret, or depends on a registration.

use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::grade_service::SCORE_SCOPE;
use super::{JWKS_PATH, LAUNCH_PATH, LOGIN_PATH, PICK_PATH};
use crate::error::{Context, Result};
use crate::serve::classroom::Classroom;

#[derive(Clone, Copy, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Lms {
    /// The JSON for a developer key
    Canvas,
    /// The fields of an external tool
    Moodle,
}

impl Classroom {
    pub(in crate::serve) fn lti_configuration(&self, lms: Lms) -> Result<String> {
        match lms {
            Lms::Canvas => canvas(&self.url()?),
            Lms::Moodle => Ok(moodle(&self.url()?)),
        }
    }
}

fn canvas(url: &str) -> Result<String> {
    let placements = ["assignment_selection", "link_selection"].map(|placement| {
        json!({
            "placement": placement,
            "message_type": "LtiDeepLinkingRequest",
            "target_link_uri": format!("{url}{PICK_PATH}"),
            "selection_width": 720,
            "selection_height": 560,
        })
    });
    let configuration = json!({
        "title": "labrun",
        "description": "Hands-on Kubernetes labs",
        "oidc_initiation_url": format!("{url}{LOGIN_PATH}"),
        "target_link_uri": format!("{url}{LAUNCH_PATH}"),
        "public_jwk_url": format!("{url}{JWKS_PATH}"),
        "scopes": [SCORE_SCOPE],
        "custom_fields": { "canvas_user_id": "$Canvas.user.id" },
        "extensions": [{
            "platform": "canvas.instructure.com",
            "domain": Url::parse(url).context("read the class's address")?.authority(),
            "privacy_level": "public",
            "settings": { "text": "labrun", "placements": placements },
        }],
    });
    Ok(format!("{configuration:#}\n"))
}

fn moodle(url: &str) -> String {
    let fields = [
        ("Tool name", "labrun"),
        ("Tool URL", &format!("{url}{LAUNCH_PATH}")),
        ("LTI version", "LTI 1.3"),
        ("Public key type", "Keyset URL"),
        ("Public keyset", &format!("{url}{JWKS_PATH}")),
        ("Initiate login URL", &format!("{url}{LOGIN_PATH}")),
        ("Redirection URI(s)", &format!("{url}{LAUNCH_PATH}")),
        ("Default launch container", "New window"),
        ("Supports Deep Linking", "Yes"),
        ("Content Selection URL", &format!("{url}{PICK_PATH}")),
        ("IMS LTI Assignment and Grade Services", "Use this service for grade sync only"),
        ("Share launcher's name with tool", "Always"),
        ("Share launcher's email with tool", "Always"),
        ("Accept grades from the tool", "Always"),
    ];
    fields.iter().map(|(name, value)| format!("{name:39}{value}\n")).collect()
}
