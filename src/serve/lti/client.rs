//! Requests to a platform, each bounded in time and size.

use std::time::Duration;

use reqwest::{Client, RequestBuilder, StatusCode, redirect};
use tokio::sync::OnceCell;

use crate::error::{Context, Error, Result};
use crate::text::shorten;

const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_BODY: usize = 1 << 20;

pub struct Reply {
    pub status: StatusCode,
    /// In seconds.
    pub retry_after: Option<u32>,
    pub body: String,
}

impl Reply {
    /// `what` completes "cannot …".
    pub fn refusal(&self, what: &str) -> Error {
        let said = shorten(&Vec::from_iter(self.body.split_whitespace()).join(" "), 200);
        let said = if said.is_empty() { said } else { format!(": {said}") };
        Error::environment(format!("cannot {what}: the LMS answered {}{said}", self.status))
    }
}

pub async fn send(what: &str, request: impl FnOnce(&Client) -> RequestBuilder) -> Result<Reply> {
    static CLIENT: OnceCell<Client> = OnceCell::const_new();
    let build = async || {
        let agent = concat!("labrun/", env!("CARGO_PKG_VERSION"));
        Client::builder().user_agent(agent).timeout(TIMEOUT).redirect(redirect::Policy::none()).build()
    };
    let mut response = request(CLIENT.get_or_try_init(build).await.context(what)?).send().await.context(what)?;
    let retry_after = labrun_engine::retry_after(response.headers(), jiff::Timestamp::now());
    let retry_after = retry_after.map(|wait| wait.as_secs_f64().ceil() as u32);
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.context(what)? {
        body.extend(chunk);
        if body.len() > MAX_BODY {
            return Err(Error::environment(format!("cannot {what}: the answer has over {} MiB", MAX_BODY >> 20)));
        }
    }
    Ok(Reply { status: response.status(), retry_after, body: String::from_utf8_lossy(&body).into_owned() })
}
