//! Telling an API server that does not work from one that refuses a request.

use std::time::Duration;

use http::StatusCode;

use crate::error::{Error, Result};

pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// Fails if an answer is about the server's own state, and so is no refusal.
pub(super) fn ensure_server_works(code: u16, message: &str) -> Result<()> {
    // A 500 can be the server's honest answer about an object, unless it is about its own storage.
    let storage_failed = code == 500 && ["etcdserver:", "rpc error:"].iter().any(|sign| message.contains(sign));
    if storage_failed || matches!(code, 401 | 429 | 502..=504) {
        let code = StatusCode::from_u16(code).map_or(code.to_string(), |known| known.to_string());
        return Err(Error::environment(format!("the API server is not working ({code}): {message}")));
    }
    Ok(())
}
