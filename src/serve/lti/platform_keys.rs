//! A platform's public keys, fetched again when it rotates them.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use jsonwebtoken::jwk::{Jwk, JwkSet};
use reqwest::Url;

use super::client;
use crate::error::{Context, Result};
use crate::seat::lock;
use crate::serve::http::rate::Rate;

/// A key that the platform has withdrawn counts for no longer than this.
const MAX_AGE: Duration = Duration::from_secs(3600);
const WHAT: &str = "fetch the LMS's keys";

pub struct PlatformKeys {
    /// The last set that was fetched, and when.
    cached: Mutex<Option<(JwkSet, Instant)>>,
    /// Held during a fetch. It says when the last one ended, and how.
    fetching: tokio::sync::Mutex<Option<(Instant, Result<()>)>>,
    /// Anyone can send a token that names an unknown key.
    fetches: Rate,
}

impl Default for PlatformKeys {
    fn default() -> Self {
        Self { cached: Mutex::default(), fetching: Default::default(), fetches: Rate::new(3, Duration::from_secs(10)) }
    }
}

impl PlatformKeys {
    /// A token need not name its key if the platform has only one.
    pub async fn find(&self, url: &Url, id: Option<&str>) -> Result<Option<Jwk>> {
        if let Some(key) = self.cached(id) {
            return Ok(Some(key));
        }
        let asked = Instant::now();
        let mut last = self.fetching.lock().await;
        // Those who waited for a fetch share its outcome.
        if last.as_ref().is_none_or(|(ended, _)| *ended < asked) && self.fetches.allows(Instant::now()) {
            let fetched = fetch(url).await.map(|keys| *lock(&self.cached) = Some((keys, Instant::now())));
            *last = Some((Instant::now(), fetched));
        }
        match (self.cached(id), &*last) {
            (None, Some((_, Err(error)))) => Err(error.clone()),
            (key, _) => Ok(key),
        }
    }

    fn cached(&self, id: Option<&str>) -> Option<Jwk> {
        let cached = lock(&self.cached);
        let (set, _) = cached.as_ref().filter(|(_, fetched)| fetched.elapsed() < MAX_AGE)?;
        match (id, &set.keys[..]) {
            (Some(id), _) => set.find(id).cloned(),
            (None, [only]) => Some(only.clone()),
            (None, _) => None,
        }
    }
}

async fn fetch(url: &Url) -> Result<JwkSet> {
    let reply = client::send(WHAT, |client| client.get(url.clone())).await?;
    if !reply.status.is_success() {
        return Err(reply.refusal(WHAT));
    }
    serde_json::from_str(&reply.body).context(WHAT)
}
