//! Values that nobody can guess.

use crate::error::{Error, Result};

/// `bytes` random bytes from the operating system, in hexadecimal.
pub fn hex(bytes: usize) -> Result<String> {
    let mut buffer = vec![0; bytes];
    getrandom::fill(&mut buffer).map_err(unavailable)?;
    Ok(hex::encode(buffer))
}

/// A random number from 0 to 1.
pub fn fraction() -> Result<f64> {
    Ok(f64::from(getrandom::u32().map_err(unavailable)?) / f64::from(u32::MAX))
}

fn unavailable(error: getrandom::Error) -> Error {
    Error::environment(format!("cannot get random bytes: {error}"))
}
