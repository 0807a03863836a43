//! Values that nobody can guess.

use crate::error::{Error, Result};

/// `bytes` random bytes from the operating system, in hexadecimal.
pub fn hex(bytes: usize) -> Result<String> {
    let mut buffer = vec![0; bytes];
    getrandom::fill(&mut buffer).map_err(|error| Error::environment(format!("cannot get random bytes: {error}")))?;
    Ok(hex::encode(buffer))
}
