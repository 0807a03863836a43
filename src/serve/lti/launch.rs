//! The second half of a launch: the platform's token, and where it leads.

use reqwest::Url;
use rusqlite::params;
use serde::Deserialize;
use serde_json::Value;

use super::claims::{Claims, LEEWAY, MessageType, Role, refused};
use super::grade_service::SCORE_SCOPE;
use super::{Registration, now};
use crate::error::{Error, Result};
use crate::serve::class::Assignment;
use crate::serve::classroom::Classroom;
use crate::serve::secrets::Holder;
use crate::text::shorten;

#[derive(Deserialize)]
pub struct Launch {
    id_token: String,
    state: String,
    /// What this browser kept from the login, if it made one.
    secret: Option<String>,
}

pub enum Launched {
    SignedIn {
        holder: Holder,
        path: String,
    },
    /// What the deep linking page shows.
    Picking(Value),
}

impl Classroom {
    pub(in crate::serve) async fn lti_launch(&self, Launch { id_token, state, secret }: Launch) -> Result<Launched> {
        let elsewhere = || refused("this launch did not begin in this browser window");
        let secret = secret.ok_or_else(elsewhere)?;
        let platform = self.lti.platforms.iter().find(|platform| platform.registration.state(&secret) == state);
        let platform = platform.ok_or_else(elsewhere)?;
        let (claims, registration) = (platform.verify(&id_token).await?, &platform.registration);
        if claims.nonce != registration.nonce(&secret) {
            return Err(elsewhere());
        }
        let role = claims.role()?;
        self.use_nonce(&claims)?;
        match (claims.message_type, role) {
            (MessageType::LtiDeepLinkingRequest, Role::Instructor) => {
                self.offer_assignments(registration, claims).map(Launched::Picking)
            }
            (MessageType::LtiDeepLinkingRequest, Role::Learner) => {
                Err(Error::usage("only an instructor of the course can add an assignment to it"))
            }
            (MessageType::LtiResourceLinkRequest, Role::Instructor) => {
                let fragment = self.launched_assignment(&claims)?.map(|assignment| format!("#{}", assignment.id));
                let path = format!("/class{}", fragment.unwrap_or_default());
                Ok(Launched::SignedIn { holder: Holder::Instructor, path })
            }
            (MessageType::LtiResourceLinkRequest, Role::Learner) => self.admit_learner(registration, &claims),
        }
    }

    fn use_nonce(&self, claims: &Claims) -> Result<()> {
        let is_new = self.database.transaction(|database| {
            // Twice the leeway, so that none goes while its token is being verified.
            database.execute("DELETE FROM lti_nonces WHERE expires < ?", [now() - 2 * i64::from(LEEWAY)])?;
            let sql = "INSERT INTO lti_nonces (nonce, expires) VALUES (?, ?) ON CONFLICT DO NOTHING";
            Ok(database.execute(sql, params![claims.nonce, claims.exp as i64])? == 1)
        })?;
        if is_new { Ok(()) } else { Err(refused("this launch has been used already")) }
    }

    /// The custom parameter comes first, since the platform keeps it with the link, as it does the line item.
    fn launched_assignment(&self, claims: &Claims) -> Result<Option<&Assignment>> {
        let in_target = || {
            let target = Url::parse(claims.target.as_ref()?).ok()?;
            target.query_pairs().find(|(name, _)| name == "assignment").map(|(_, id)| id.into_owned())
        };
        let named = claims.custom["assignment"].as_str().map(str::to_owned).or_else(in_target);
        match (self.class.assignment(named.as_deref()), named) {
            (Ok(assignment), _) => Ok(Some(assignment)),
            (Err(_), None) => Ok(None),
            (Err(_), Some(id)) => Err(Error::usage(format!("this class has no assignment `{}`", shorten(&id, 100)))
                .with_help("the instructor can pick another for this link in the LMS")),
        }
    }

    fn admit_learner(&self, registration: &Registration, claims: &Claims) -> Result<Launched> {
        let assignment = self.launched_assignment(claims)?;
        let learner = self.learner_of(registration, claims)?;
        let service = &claims.grade_service;
        let takes_scores = service["scope"].as_array().is_some_and(|scopes| scopes.contains(&SCORE_SCOPE.into()));
        if let Some((assignment, line_item)) = assignment.zip(service["lineitem"].as_str()).filter(|_| takes_scores) {
            self.database.add_line_item(learner, &assignment.id, &registration.client_id.0, line_item)?;
            // Only the custom parameter is surely the instructor's choice.
            if claims.custom["assignment"].is_string()
                && self.database.move_line_item(&assignment.id, &registration.client_id.0, line_item)?
            {
                self.scores_changed();
            }
            self.seat_of(assignment, learner).inspect(|seat| self.score_changed(seat));
        }
        let path = assignment.map_or("/".to_owned(), |assignment| format!("/lab/{}", assignment.id));
        Ok(Launched::SignedIn { holder: Holder::Learner(learner), path })
    }
}
