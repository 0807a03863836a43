//! Deep linking: an instructor picks an assignment, and the platform makes a link and a line item for it.

use jsonwebtoken::{DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::claims::{Claims, VERSION, refused};
use super::{LAUNCH_PATH, Registration, now};
use crate::error::{Context, Error, Result};
use crate::serve::class::Assignment;
use crate::serve::classroom::Classroom;
use crate::serve::secrets::new_secret;

const RESOURCE_LINK: &str = "ltiResourceLink";
/// How long the instructor may take to choose, in seconds.
const TICKET_LIFE: i64 = 3600;

/// The platform's request, which the page holds meanwhile. In a frame it cannot be signed in.
#[derive(Serialize, Deserialize)]
struct Ticket {
    issuer: String,
    client_id: String,
    deployment: String,
    return_url: String,
    data: Option<Value>,
    exp: i64,
}

#[derive(Deserialize)]
pub struct Choice {
    ticket: String,
    assignment: String,
}

/// With the points of hidden checks, as in the mark.
fn points(assignment: &Assignment) -> u32 {
    assignment.lab.steps_for("").iter().map(|step| step.points).sum()
}

impl Classroom {
    pub(super) fn offer_assignments(&self, registration: &Registration, claims: Claims) -> Result<Value> {
        let settings = claims.deep_linking.ok_or_else(|| refused("the launch has no settings for deep linking"))?;
        if !settings.accept_types.iter().any(|kind| kind == RESOURCE_LINK) {
            return Err(Error::usage("the LMS takes no link to an assignment in this place"));
        }
        let return_url = registration.service_url(&settings.deep_link_return_url);
        let ticket = Ticket {
            issuer: registration.issuer.0.clone(),
            client_id: registration.client_id.0.clone(),
            deployment: claims.deployment,
            return_url: return_url.ok_or_else(|| refused("the LMS's return address is not https"))?.into(),
            data: settings.data,
            exp: now() + TICKET_LIFE,
        };
        let key = EncodingKey::from_secret(self.lti.ticket_secret.as_bytes());
        let ticket = key.and_then(|key| jsonwebtoken::encode(&Header::default(), &ticket, &key));
        let assignments = Vec::from_iter(
            self.class
                .assignments
                .iter()
                .map(|one| json!({ "id": one.id, "title": one.lab.title, "mode": one.mode, "points": points(one) })),
        );
        let ticket = ticket.context("offer the assignments")?;
        Ok(json!({ "title": self.class.title, "ticket": ticket, "assignments": assignments }))
    }

    /// Gives the `jwt` that the page must post, and the `url` to post it to.
    pub(in crate::serve) async fn lti_pick(&self, Choice { ticket, assignment }: Choice) -> Result<Value> {
        let key = DecodingKey::from_secret(self.lti.ticket_secret.as_bytes());
        let ticket = key.and_then(|key| jsonwebtoken::decode::<Ticket>(&ticket, &key, &Validation::default()));
        let expired = |_| Error::usage("this list has expired").with_help("close it, and open it again in the LMS");
        let (ticket, assignment) = (ticket.map_err(expired)?.claims, self.class.assignment(Some(&assignment))?);
        let item = json!({
            "type": RESOURCE_LINK,
            "title": assignment.lab.title,
            "url": format!("{}{LAUNCH_PATH}?assignment={}", self.url()?, assignment.id),
            "custom": { "assignment": assignment.id },
            "lineItem": { "scoreMaximum": points(assignment), "label": assignment.lab.title, "resourceId": assignment.id },
            "window": { "targetName": "_blank" },
        });
        let mut response = json!({
            "iss": ticket.client_id,
            "aud": ticket.issuer,
            "nonce": new_secret()?,
            "https://purl.imsglobal.org/spec/lti/claim/message_type": "LtiDeepLinkingResponse",
            "https://purl.imsglobal.org/spec/lti/claim/version": VERSION,
            "https://purl.imsglobal.org/spec/lti/claim/deployment_id": ticket.deployment,
            "https://purl.imsglobal.org/spec/lti-dl/claim/content_items": [item],
        });
        if let Some(data) = ticket.data {
            response["https://purl.imsglobal.org/spec/lti-dl/claim/data"] = data;
        }
        Ok(json!({ "url": ticket.return_url, "jwt": self.lti.key.sign(response).await? }))
    }
}
