//! Posting one score to a platform's Assignment and Grade Services.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use reqwest::header::CONTENT_TYPE;
use reqwest::{StatusCode, Url};
use serde::Deserialize;
use serde_json::json;

use super::Platform;
use super::client::{self, Reply};
use super::outbox::Points;
use super::tool_key::ToolKey;
use crate::error::{Context, Error};
use crate::seat::lock;
use crate::serve::secrets::new_secret;

pub const SCORE_SCOPE: &str = "https://purl.imsglobal.org/spec/lti-ags/scope/score";
/// In seconds. It is also the life of a token that states none.
const MAX_TOKEN_LIFE: u32 = 3600;

#[derive(Default)]
pub struct GradeService {
    /// The access token, and until when it is used.
    token: Mutex<Option<(String, Instant)>>,
}

pub struct Failure {
    pub error: Error,
    /// The platform is down, is throttling or gives no token, so other scores would fare no better.
    pub is_general: bool,
    /// In seconds.
    pub retry_after: Option<u32>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, is_general: true, retry_after: None }
    }
}

#[derive(Deserialize)]
struct Grant {
    access_token: String,
    expires_in: Option<u32>,
}

/// Canvas throttles with 403 too. From Moodle, that means a line item that is gone.
fn is_overloaded(Reply { status, body, .. }: &Reply) -> bool {
    matches!(status.as_u16(), 429 | 502..=504)
        || *status == StatusCode::FORBIDDEN && body.contains("Rate Limit Exceeded")
}

/// Moodle's line items have a query, which stays at the end.
fn scores_url(mut line_item: Url) -> Url {
    line_item.set_path(&format!("{}/scores", line_item.path().trim_end_matches('/')));
    line_item
}

impl Platform {
    pub(super) async fn post_score(
        &self,
        key: &ToolKey,
        line_item: &str,
        user: &str,
        points: Points,
        time: Timestamp,
    ) -> Result<(), Failure> {
        let what = "send the score";
        let Some(url) = self.registration.service_url(line_item).map(scores_url) else {
            let error = Error::environment(format!("cannot {what}: the line item's address is not https"));
            return Err(Failure { error, is_general: false, retry_after: None });
        };
        let score = json!({
            "userId": user,
            "scoreGiven": points.score,
            "scoreMaximum": points.max_score,
            "timestamp": time.strftime("%Y-%m-%dT%H:%M:%S%.3f+00:00").to_string(),
            "activityProgress": "Completed",
            // Under any other, Canvas and Moodle clear the grade or hold it for a person.
            "gradingProgress": "FullyGraded",
            // Or else each would use up an attempt, and one sent after the due date would be late.
            "https://canvas.instructure.com/lti/submission": { "new_submission": false },
        });
        let token = self.access_token(key).await?;
        let reply = client::send(what, |client| {
            let request = client.post(url).header(CONTENT_TYPE, "application/vnd.ims.lis.v1.score+json");
            request.bearer_auth(token).body(score.to_string())
        })
        .await?;
        if reply.status.is_success() {
            return Ok(());
        }
        if reply.status == StatusCode::UNAUTHORIZED {
            *lock(&self.grades.token) = None;
        }
        Err(Failure { error: reply.refusal(what), is_general: is_overloaded(&reply), retry_after: reply.retry_after })
    }

    async fn access_token(&self, key: &ToolKey) -> Result<String, Failure> {
        if let Some((token, _)) = lock(&self.grades.token).as_ref().filter(|(_, until)| Instant::now() < *until) {
            return Ok(token.clone());
        }
        let what = "get an access token";
        let (client_id, url) = (&self.registration.client_id.0, &self.registration.token_url);
        let assertion = json!({ "iss": client_id, "sub": client_id, "aud": url.as_str(), "jti": new_secret()? });
        let form = [
            ("grant_type", "client_credentials"),
            ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
            ("client_assertion", &key.sign(assertion).await?),
            ("scope", SCORE_SCOPE),
        ];
        let reply = client::send(what, |client| client.post(url.clone()).form(&form)).await?;
        if !reply.status.is_success() {
            return Err(Failure { error: reply.refusal(what), is_general: true, retry_after: reply.retry_after });
        }
        let Grant { access_token, expires_in } = serde_json::from_str(&reply.body).context(what)?;
        let life = Duration::from_secs(expires_in.unwrap_or(MAX_TOKEN_LIFE).min(MAX_TOKEN_LIFE).into());
        *lock(&self.grades.token) = Some((access_token.clone(), Instant::now() + life / 2));
        Ok(access_token)
    }
}
